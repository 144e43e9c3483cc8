"""The pages: feedback for each student, and for the teacher the class and each question."""

import re
from pathlib import Path

from coursework.assignment import Assignment
from coursework.grading.attempts import Attempt
from coursework.grading.cache import JsonCache
from coursework.grading.grouping import group_by
from coursework.grading.pages.class_statistics import (
    compute_histogram,
    count_mistakes,
    count_task_outcomes,
)
from coursework.grading.pages.model_answers import build_model_answers
from coursework.grading.pages.questions import Question, collect_questions
from coursework.grading.pages.rendering import Renderer
from coursework.grading.pages.similarity import find_similar_pairs
from coursework.grading.sheets.answer_keys import compute_digest
from coursework.grading.storage import write_file
from coursework.templating import render_template

GENERATED_PAGE = re.compile(
    rb"<!doctype html>\s*<html lang=\"en\">.*?default-src 'none'", re.DOTALL
)
FEEDBACK_PAGE_NAME = re.compile(r"[\w-]*-[0-9a-f]{6}\.html")
QUESTION_PAGE_NAME = re.compile(r"[\w-]+-[\w-]+\.html")
STORED_FILE_NAME = re.compile(r"[0-9a-f]{20}\.\w+")


class PageWriter:
    def __init__(self, attempts: list[Attempt], output_directory: Path, cache: JsonCache) -> None:
        self.attempts, self.output_directory, self.cache = attempts, output_directory, cache
        self.renderer = Renderer(cache, output_directory / "questions")
        self.written_paths: set[Path] = set()

    def write_feedback_pages(self) -> dict[str, bytes]:
        """Return each student's page."""
        by_student = group_by(self.attempts, lambda attempt: attempt.student)
        return {
            student: self._write_page(
                get_feedback_url(student), "feedback", f"Feedback for {student}", attempts=attempts
            )
            for student, attempts in by_student.items()
        }

    def write_teacher_pages(self, warnings: list[str]) -> None:
        by_assignment = group_by(self.attempts, lambda attempt: attempt.marked_assignment)
        sections, pairs = [], []
        for assignment in sorted(filter(None, by_assignment), key=lambda assignment: assignment.id):
            attempts = by_assignment[assignment]
            scores, questions = [each.score for each in attempts], collect_questions(attempts)
            warnings += self._write_question_pages(assignment, questions)
            pairs += find_similar_pairs(assignment, attempts, self.cache)
            sections.append(
                {
                    "assignment_id": assignment.id,
                    "scores": scores,
                    "outcomes": count_task_outcomes(scores),
                    "histogram": compute_histogram(scores),
                    "mistakes": count_mistakes(scores),
                    "questions": questions,
                }
            )
        self._write_page("similarity.html", "similarity", "Shared code and text", pairs=pairs)
        values = {"attempts": self.attempts, "sections": sections, "pair_count": len(pairs)}
        self._write_page("index.html", "class", "The class", warnings=warnings, **values)

    def remove_stale_pages(self) -> None:
        """Delete what earlier runs generated and this one did not. Keep the teacher's files."""
        patterns = {"feedback": FEEDBACK_PAGE_NAME, "questions": QUESTION_PAGE_NAME}
        for directory_name, pattern in patterns.items():
            for path in set(self.output_directory.glob(f"{directory_name}/*")) - self.written_paths:
                if pattern.fullmatch(path.name) and GENERATED_PAGE.match(path.read_bytes()[:500]):
                    path.unlink()
        for path in self.renderer.files_directory.glob("*"):
            if STORED_FILE_NAME.fullmatch(path.name) and path.name not in self.renderer.file_names:
                path.unlink()

    def _write_question_pages(self, assignment: Assignment, questions: list[Question]) -> list[str]:
        """Return warnings."""
        model_answers, warnings = build_model_answers(assignment, self.cache)
        for question in questions:
            title = f"Notebook {assignment.id}, {question.item.name}"
            values = {"question": question, "model": model_answers.get(question.item.name)}
            self._write_page(get_question_url(question), "question", title, **values)
        return warnings

    def _write_page(self, url: str, template: str, title: str, **values: object) -> bytes:
        content = render_template(
            f"grading/pages/templates/{template}.html.j2",
            title=title,
            renderer=self.renderer,
            get_feedback_url=get_feedback_url,
            get_question_url=get_question_url,
            **values,
        ).encode(errors="replace")
        path = self.output_directory / url
        write_file(path, content)
        self.written_paths.add(path)
        return content


def get_feedback_url(student: str) -> str:
    """The digest distinguishes names that a file system would not, such as Ab and AB."""
    return f"feedback/{_slugify(student)[:40].strip('-')}-{compute_digest(student)[:6]}.html"


def get_question_url(question: Question) -> str:
    return f"questions/{_slugify(question.assignment_id)}-{question.item.name}.html"


def _slugify(name: str) -> str:
    return re.sub(r"\W+", "-", name)
