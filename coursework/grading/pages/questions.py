"""The content of each written question's page: the class's answers, identical ones together."""

from dataclasses import dataclass, field
from operator import attrgetter

from coursework.grading.attempts import Attempt
from coursework.grading.grouping import group_by
from coursework.grading.scoring import AnswerScore
from coursework.items import Item


@dataclass(frozen=True)
class Response:
    attempt: Attempt
    score: AnswerScore
    has_other_attempts: bool

    @property
    def has_blank_to_review(self) -> bool:
        """Whether a blank has a mark or a history, or the answer may be somewhere else."""
        score, attempt = self.score, self.attempt
        has_record = score.mark or score.comment or score.override or score.earlier_answers
        may_be_elsewhere = attempt.score.other_text or attempt.pdfs
        return bool(score.item.points and (has_record or may_be_elsewhere))


@dataclass
class Question:
    assignment_id: str
    item: Item
    responses: list[Response] = field(default_factory=list)

    @property
    def groups(self) -> list[list[Response]]:
        """Identical answers with the same mark and comment. The unmarked come first."""
        answered = [response for response in self.responses if response.score.answer.text]
        groups = group_by(answered, attrgetter("score.key", "score.location", "score.override"))
        return sorted(groups.values(), key=lambda group: not group[0].score.is_unmarked)

    @property
    def blanks(self) -> list[Response]:
        return [response for response in self.responses if not response.score.answer.text]

    @property
    def unmarked_count(self) -> int:
        return len({each.score.key for each in self.responses if each.score.is_unmarked})


def collect_questions(attempts: list[Attempt]) -> list[Question]:
    """A question has the teacher's present wording, if the teacher's copy still has it."""
    questions: dict[tuple[str, str], Question] = {}
    for selected in attempts:
        if selected.match is None:
            continue
        assignment = selected.match.assignment
        for item in [*assignment.items, *selected.match.items]:
            if item.question and (assignment.id, item.name) not in questions:
                questions[assignment.id, item.name] = Question(assignment.id, item)
        for attempt in selected.versions:
            for score in attempt.score.answers:
                response = Response(attempt, score, bool(selected.alternatives))
                questions[assignment.id, score.item.name].responses.append(response)
    return [question for question in questions.values() if question.responses]
