"""A hand-in as a PDF: Markdown with formulas, tables and figures, under the student's name."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from coursework.display.configuration import get_configuration
from coursework.display.execution_guard import refuse_if_stale, stop_if
from coursework.display.text import plain, say
from coursework.report.checksum import save_report

PLACEHOLDERS = ("Write your discussion here.", "Sample discussion: replace it with your own.")


class Heading(str):
    """A key of a dict of parts."""


def write_report(
    path: str | Path,
    title: str,
    *parts: Any,
    one_page: bool = False,
    name: str | None = None,
    student_number: str | int = "",
    missing_items: Iterable[str] = (),
    is_sample: Callable[[str], bool] = lambda text: False,
) -> None:
    """Write a PDF from Markdown texts, tables, figures and {heading: parts}.

    It is marked as a draft if `name` is empty, if there are `missing_items`, or if a text has one
    of the PLACEHOLDERS or satisfies `is_sample`, which gets it with its whitespace collapsed.
    """
    refuse_if_stale()
    if not get_configuration().writes_reports:
        say("An export writes no PDF. Run the notebook to write the report.")
        return
    from coursework.report.document import Document  # slow to import, and seldom needed

    flat_parts = list(_flatten_parts(parts))
    missing = " and ".join(_list_missing_items(flat_parts, name, missing_items, is_sample))
    byline = [" ".join(str(line).split()) for line in (name, student_number) if line]
    document = Document(title, byline, f"DRAFT. Still missing: {missing}." if missing else "")
    for part, next_part in itertools.pairwise([*flat_parts, None]):
        if isinstance(part, Heading):
            document.add_heading(part, next_part)
        else:
            document.add_part(part)
    stop_if(
        one_page and document.page > 1,
        "The report does not fit on one page, so it was not written. Shorten the discussion by "
        f"about {document.count_lines_after_first_page()} lines and run the cell again.",
    )
    path = Path(os.path.expanduser(str(path)))  # noqa: PTH111 (Path's raises on ~nobody)
    stop_if(not path.name, "Give the report a file name, such as report.pdf.")
    written_path = save_report(bytes(document.output()), path, title)
    unit = "page" if document.page == 1 else "pages"
    message = f"Wrote **{plain(written_path.name)}** ({document.page} {unit})."
    if written_path != path:
        message += f" {plain(path.name)} was made or changed elsewhere, so it was left alone."
    if missing:
        message += f" It is marked as a **draft** until it has {missing}."
    say(f"{message} If the PDF is open in a tab, close the tab and open it again.")


def _flatten_parts(parts: Iterable[Any]) -> Iterator[Any]:
    for part in parts:
        if isinstance(part, dict):
            yield from _flatten_parts([Heading(key), section] for key, section in part.items())
        elif isinstance(part, list | tuple):
            yield from _flatten_parts(part)
        else:
            yield part


def _list_missing_items(
    parts: list[Any], name: str | None, other_items: Iterable[str], is_sample: Callable[[str], bool]
) -> list[str]:
    texts = [" ".join(part.split()) for part in parts if isinstance(part, str)]
    items = list(other_items)
    if name is not None and not str(name).strip():
        items.insert(0, "your name")
    has_placeholder = any(placeholder in text for text in texts for placeholder in PLACEHOLDERS)
    if has_placeholder or any(map(is_sample, texts)) or (name is not None and "" in texts):
        items.append("your discussion")
    return items
