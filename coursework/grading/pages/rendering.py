"""Cells and stored outputs as inert HTML. Typesetting is slow, so its results are cached."""

import base64
import hashlib
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from markupsafe import Markup

from coursework.grading.cache import JsonCache
from coursework.grading.pages.questions import Response
from coursework.grading.storage import write_file
from coursework.markup import render_omission, render_untrusted_markdown
from coursework.notebook import Node
from coursework.outputs import render_preformatted, render_untrusted_output

FILES_DIRECTORY = "files"
FIGURE_SUFFIXES = {"image/png": ".png", "image/jpeg": ".jpg"}
FIGURE_LINK = Markup('<a href="{0}"><img src="{0}" alt="Stored figure" loading="lazy"></a>')
MAX_OUTPUT_COUNT, MAX_STREAM_LENGTH = 30, 10_000


class Renderer:
    """Figures and PDFs become files beside the questions' pages, named by their content."""

    def __init__(self, cache: JsonCache, questions_directory: Path) -> None:
        self.cache, self.files_directory = cache, questions_directory / FILES_DIRECTORY
        self.file_names: set[str] = set()
        self.figure_urls: dict[str, str] = {}  # by base64 text

    def render_markdown(self, source: str, attachments: Node | None = None) -> Markup:
        inputs = source, attachments
        return Markup(self.cache.get_or_compute(inputs, lambda: render_untrusted_markdown(*inputs)))

    def render_cells(self, cells: list[Node]) -> Markup:
        """Return self-contained HTML, since a feedback page is sent on its own."""
        return Markup().join(self._render_cell(cell) for cell in cells if cell.source.strip())

    def render_outputs(self, outputs: list[Node]) -> Markup:
        """Return HTML for a question's page, which links to the figures."""
        parts = [
            self._link_figure(output) or self._render_output(output)
            for output in outputs[:MAX_OUTPUT_COUNT]
        ]
        if (omitted_count := len(outputs) - MAX_OUTPUT_COUNT) > 0:
            parts.append(render_preformatted(f"{omitted_count} more outputs are in the notebook."))
        return Markup().join(parts)

    def group_by_outputs(self, responses: list[Response]) -> dict[Markup, list[str]]:
        """Return the students of `responses` by the HTML of their stored outputs, if any."""
        students = defaultdict(list)
        for response in responses:
            if html := self.render_outputs(response.score.answer.outputs):
                students[html].append(response.attempt.student)
        return students

    def store_file(self, content: bytes, suffix: str) -> str:
        """Return the file's URL, relative to a question's page."""
        name = hashlib.sha256(content).hexdigest()[:20] + suffix
        if name not in self.file_names:
            self.file_names.add(name)
            write_file(self.files_directory / name, content)
        return f"{FILES_DIRECTORY}/{name}"

    def _render_cell(self, cell: Node) -> Markup:
        if cell.cell_type != "code":
            return self.render_markdown(cell.source, cell.get("attachments"))
        outputs = map(self._render_output, (cell.get("outputs") or [])[:MAX_OUTPUT_COUNT])
        return Markup("<pre>{}</pre>").format(cell.source) + Markup().join(outputs)

    def _render_output(self, output: Node) -> Markup:
        if len(text := output.get("text", "")) > MAX_STREAM_LENGTH:
            return render_preformatted(f"{text[:MAX_STREAM_LENGTH]}… (continued in the notebook)")
        try:
            html = self.cache.get_or_compute(output, lambda: render_untrusted_output(output))
        except (TypeError, AttributeError):  # the notebook's schema is not enforced
            return render_omission("a malformed output")
        return Markup(html)

    def _link_figure(self, output: Node) -> Markup | None:
        for mime_type, suffix in FIGURE_SUFFIXES.items():
            if isinstance(encoded := output.get("data", {}).get(mime_type), str):
                with suppress(ValueError):
                    if encoded not in self.figure_urls:
                        url = self.store_file(base64.b64decode(encoded), suffix)
                        self.figure_urls[encoded] = url
                    return FIGURE_LINK.format(self.figure_urls[encoded])
        return None
