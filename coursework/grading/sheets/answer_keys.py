"""The keys that tie a typed mark to the answer that it was given for.

A key is `k<owner>-<content>`, two digests that no spreadsheet alters, as it may a name. The owner
is a question and a student, or the question alone if identical answers share the key. Teachers'
sheets store keys, so no digest here may change.
"""

import hashlib
import re

from coursework.grading.attempts import Attempt
from coursework.grading.scoring import AnswerScore

# Equal texts that point to a picture or a PDF are not equal answers.
FILE_REFERENCE = re.compile(r"\]\((?!data:|https?:)|<img\b|\bpdf\b|\battach", re.IGNORECASE)
TRUNCATED_LENGTH = 20_000


def compute_digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:10]


def compute_keys(attempt: Attempt, score: AnswerScore) -> list[str]:
    """Return the keys under which the answer's mark may be stored, in order of precedence.

    New sheets use the last. Those before it are the student's under earlier names, and those of
    sheets that have a row for each student.
    """
    owners, text = compute_student_owners(attempt, score), score.answer.text
    keys = [f"{owner}-{_compute_text_digest(attempt, text)}" for owner in owners]
    if FILE_REFERENCE.search(text):
        return keys + [f"{owner}-{_compute_files_digest(attempt, score)}" for owner in owners]
    if text:
        normalised_text = " ".join(text.split())
        keys.append(f"{_compute_owner('', attempt, score)}-{compute_digest(normalised_text)}")
    return keys


def compute_student_owners(attempt: Attempt, score: AnswerScore) -> list[str]:
    """Return the owner for each name that the student has had. The last is for the present one."""
    names = [*attempt.submission.owner.aliases, attempt.student]
    return [_compute_owner(name, attempt, score) for name in names]


def _compute_owner(student: str, attempt: Attempt, score: AnswerScore) -> str:
    assignment_id = attempt.score.assignment_id
    is_number = re.fullmatch("[1-9][0-9]*", assignment_id)
    notebook = int(assignment_id) if is_number else assignment_id
    return f"k{compute_digest(student, notebook, score.item.name)}"


def _compute_text_digest(attempt: Attempt, text: str) -> str:
    """Sheets with a row for each student were keyed by a long answer's beginning."""
    if len(text) > TRUNCATED_LENGTH:
        text = f"{text[:TRUNCATED_LENGTH]}… (The rest is in {attempt.submission.file}.)"
    return compute_digest(text)


def _compute_files_digest(attempt: Attempt, score: AnswerScore) -> str:
    """Cover the answer's pasted pictures or, if it has none, the student's PDFs."""
    images = [sorted(attachments.items()) for attachments in score.answer.attachments]
    pdfs = [] if images else attempt.pdfs.values()
    pdf_digests = sorted(hashlib.sha256(content).hexdigest() for content in pdfs)
    return compute_digest(score.answer.text, images, pdf_digests)
