"""The entries of feedback.zip, named so that each importer finds the student."""

import html
import re

from bs4 import BeautifulSoup, Tag

from coursework.grading.download.submissions import Problem, Submission
from coursework.grading.storage import build_zip
from coursework.notebook import Node, serialise_notebook

ZipEntry = tuple[str, bytes]

# JupyterLab drops MathML tags from an untrusted notebook, which would turn 1/m into 1m.
MATHML_TEMPLATES = {
    "mfrac": "({})/({})",
    "mroot": "({})<sup>1/{}</sup>",
    "msub": "{}<sub>{}</sub>",
    "msup": "{}<sup>{}</sup>",
    "msubsup": "{}<sub>{}</sub><sup>{}</sup>",
    "munder": "{}<sub>{}</sub>",
    "mover": "{}<sup>{}</sup>",
    "munderover": "{}<sub>{}</sub><sup>{}</sup>",
}
MATHML_SEPARATORS = {"mtable": "; ", "mtr": ", "}


def create_moodle_entry(name: str, platform_id: str, feedback_html: str) -> ZipEntry:
    """Return the page under `platform_id`, which is a participant's or a group's."""
    # Moodle splits at `_`, and ignores names that start with `.` or `~`.
    name = re.sub(r'[_/\\:*?"<>|]', " ", name)
    directory = f"{name.lstrip('.~ ') or 'Participant'}_{platform_id}_assignsubmission_file"
    return f"{directory}/feedback.html", feedback_html.encode(errors="replace")


def create_canvas_entry(submissions: list[Submission], feedback_html: str) -> ZipEntry | None:
    """Return the feedback in the type of a submitted file, whose name Canvas will give it."""
    for submission in submissions:
        owner = submission.owner
        if not (owner.attachment_id and submission.file):
            continue
        ids = f"_{owner.platform_id}_{owner.attachment_id}_"
        attachment = next(part for part in submission.file.split("/") if ids in part)
        prefix = attachment.partition(ids)[0] + ids
        fields = owner.platform_name.split("_")
        # Canvas takes the first two all-digit fields for the ids, even the 1 of `group_1`.
        if any(field.isdecimal() for field in fields):
            prefix = "group" + prefix.removeprefix(owner.platform_name)
        if attachment.lower().endswith(".zip"):
            page = feedback_html.encode(errors="replace")
            return f"{prefix}feedback.zip", build_zip({"feedback.html": page})
        if submission.problem is not Problem.NO_NOTEBOOK:
            return f"{prefix}feedback.ipynb", _build_feedback_notebook(feedback_html)
    return None


def _build_feedback_notebook(feedback_html: str) -> bytes:
    """Return a notebook with the page as an output. In Markdown, students' text could be markup."""
    page = BeautifulSoup(feedback_html, "html.parser")
    for element in page(["head", "title", "style"]):
        element.extract()
    for formula in page("math"):
        formula.replace_with(BeautifulSoup(_convert_mathml_to_html(formula), "html.parser"))
    body = page.body or page
    data = {"text/html": body.decode_contents(), "text/plain": body.get_text()}
    cell = Node(
        cell_type="code",
        source="# Feedback on your submission. Running this cell clears it.",
        metadata={"editable": False},
        execution_count=None,
        outputs=[{"output_type": "display_data", "data": data, "metadata": {}}],
    )
    # Without a kernel, JupyterLab would open a dialog over the feedback.
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    return serialise_notebook(Node(cells=[cell], metadata=metadata, nbformat=4, nbformat_minor=4))


def _convert_mathml_to_html(formula: Tag) -> str:
    """Return the formula on one line, with no tags but `sub` and `sup`."""
    converted: dict[int, str] = {}
    # Children come first. A student's formula may be nested past the recursion limit.
    for element in [*reversed(formula.find_all()), formula]:
        parts = [converted.pop(id(child)) for child in element.find_all(recursive=False)]
        converted[id(element)] = _format_mathml_element(element, parts)
    return converted[id(formula)]


def _format_mathml_element(element: Tag, parts: list[str]) -> str:
    if not parts:
        return html.escape(element.get_text())
    template = MATHML_TEMPLATES.get(element.name, "")
    if template.count("{}") == len(parts):
        return template.format(*parts)
    content = MATHML_SEPARATORS.get(element.name, "").join(parts)
    return f"√({content})" if element.name == "msqrt" else content
