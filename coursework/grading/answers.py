"""Extracting the written answers from a submitted notebook, so that none of its text is lost."""

import itertools
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from coursework.assignment import Assignment
from coursework.course import FORMAT_VERSION
from coursework.items import DISCUSSION, Item
from coursework.notebook import (
    NUMBERED_CELL_ID,
    Node,
    get_coursework_metadata,
    get_parameter,
    get_tags,
)
from coursework.practice_cells import YOUR_ANSWER, YOUR_DISCUSSION, build_practice_cells

PLACEHOLDERS = [YOUR_ANSWER, YOUR_DISCUSSION, "YOUR ANSWER HERE"]  # and nbgrader's
POINTS_LABEL = r"\A \*\(.*? marks?\)\*"
PLACEHOLDER = re.compile("|".join([POINTS_LABEL, *map(re.escape, PLACEHOLDERS)]))
DISCUSSION_ASSIGNMENT = re.compile(r"^DISCUSSION\s*\+?=\s*r?", re.MULTILINE)
SECTION_HEADING = re.compile(r"^##? ", re.MULTILINE)


@dataclass(frozen=True)
class Answer:
    cells: list[Node]  # the student's, without question or placeholder
    outputs: list[Node]  # the stored outputs that the question is about

    @cached_property
    def text(self) -> str:
        """Typed marks are stored under a digest of this, so its form must not change."""
        return "\n\n".join(cell.source for cell in self.cells).strip()

    @property
    def attachments(self) -> list[Node]:
        return [cell.attachments for cell in self.cells if cell.get("attachments")]


class Handout:
    """The text of the practice copy, in any release of this format, which is not the student's."""

    def __init__(self, assignment: Assignment) -> None:
        self.version, self.items = FORMAT_VERSION, assignment.items
        self.sources = {cell.source for cell in build_practice_cells(assignment)}
        self.sources.update(assignment.replaced_sources)
        self.first_lines = {source.partition("\n")[0] for source in self.sources} - {""}
        self.lines = {line for source in self.sources for line in source.split("\n")}


class AnswerExtractor:
    def __init__(self, notebook: Node, items: list[Item], handout: Handout) -> None:
        self.cells: list[Node] = notebook.cells
        self.questions, self.handout = [item for item in items if item.question], handout
        # Only in a copy of this very handout can we tell which lines the student has typed.
        version = get_coursework_metadata(notebook).get("format")
        self.is_same_handout = (version, items) == (handout.version, handout.items)
        self.added_indices = self._find_added_cells()
        self.indices_by_grade_id = defaultdict(list)
        for index, cell in enumerate(self.cells):
            self.indices_by_grade_id[str(_get_grade_id(cell))].append(index)
        sources = [cell.source for cell in self.cells]
        self.asking_indices = {
            item.name: [index for index, source in enumerate(sources) if item.question in source]
            for item in self.questions
        }
        self.start_indices = {item.name: self._find_start(item) for item in self.questions}
        self.used_indices: set[int] = set()
        self.text_before_questions: dict[int, str] = {}  # by cell index

    def extract_answers(self) -> tuple[dict[str, Answer], list[Node]]:
        """Return the answers by item name, and the student's text that belongs to no question."""
        cells = {item.name: self._take_cells_below_question(item) for item in self.questions}
        answers = {}
        for item in self.questions:
            if item.question == DISCUSSION:
                cells[item.name] += self._take_discussion()
            cells[item.name] += self._take_copied_cells(item)
            answers[item.name] = Answer(cells[item.name], self._find_outputs(item))
        return answers, self._find_other_text()

    def _find_added_cells(self) -> set[int]:
        """Return the indices of the cells that the student created or copied."""
        indices_by_number = defaultdict(list)
        for index, cell in enumerate(self.cells):
            if match := NUMBERED_CELL_ID.fullmatch(str(cell.get("id"))):
                indices_by_number[int(match[1])].append(index)
        if not indices_by_number:  # the front end has dropped or replaced the ids
            return {i for i, cell in enumerate(self.cells) if not self._resembles_handout(cell)}
        original_indices, previous_index = set(), -1
        for _, indices in sorted(indices_by_number.items()):
            # A copy may keep its id. The original has the handout's text, or follows in sequence.
            ranks = [(not self._has_handout_opening(i), i < previous_index, i) for i in indices]
            previous_index = min(ranks)[-1]
            original_indices.add(previous_index)
        return {
            index
            for index, cell in enumerate(self.cells)
            if index not in original_indices and cell.source not in self.handout.sources
        }

    def _has_handout_opening(self, index: int) -> bool:
        return _get_first_line(self.cells[index]) in self.handout.first_lines

    def _resembles_handout(self, cell: Node) -> bool:
        return _get_first_line(cell) in self.handout.first_lines or cell.source.startswith("## ")

    def _find_start(self, item: Item) -> int | None:
        """Return the index of the question's cell or, if that is missing, of the answer's."""
        asking, answering = self.asking_indices[item.name], self.indices_by_grade_id[item.name]
        for answer_index in answering:  # a copy of the answer's cell may lie above the question
            if above := [index for index in asking if index < answer_index]:
                return above[-1]
        originals = [index for index in asking if index not in self.added_indices]
        return next(iter(answering or originals or asking), None)

    def _take_cells_below_question(self, item: Item) -> list[Node]:
        if (start := self.start_indices[item.name]) is None:
            return []

        def is_part_of_answer(index: int) -> bool:
            cell = self.cells[index]
            if index in self.start_indices.values() or _is_discussion_cell(cell):
                return False
            is_answer = _get_grade_id(cell) == item.name or cell.source.startswith(YOUR_ANSWER)
            return is_answer or index in self.added_indices

        below = itertools.takewhile(is_part_of_answer, range(start + 1, len(self.cells)))
        return [self._take_text_after_question(start, item), *map(self._take_cell, below)]

    def _take_discussion(self) -> list[Node]:
        """Return the value of DISCUSSION, and the text cells added below its last assignment."""
        indices = [index for index, cell in enumerate(self.cells) if _is_discussion_cell(cell)]
        if not indices:
            return []
        self.used_indices.update(indices)
        sources = [self.cells[index].source for index in indices]
        text = PLACEHOLDER.sub("", get_parameter(sources, "DISCUSSION"))
        if not text.strip():  # the quotes may be broken, or the text may lie outside them
            text = DISCUSSION_ASSIGNMENT.sub("", PLACEHOLDER.sub("", "\n".join(sources)))
            text = text.replace('"""', "").strip("\"' \n")

        def is_added_text(index: int) -> bool:
            is_unused = index in self.added_indices and index not in self.used_indices
            return is_unused and self.cells[index].cell_type != "code"

        below = itertools.takewhile(is_added_text, range(indices[-1] + 1, len(self.cells)))
        return [Node(cell_type="markdown", source=text), *map(self._take_cell, below)]

    def _take_copied_cells(self, item: Item) -> list[Node]:
        """Return the text in copies of the question's or the answer's cell, wherever they lie."""
        asking = self.asking_indices[item.name]
        indices = {index for index in asking if self.cells[index].source.startswith(item.question)}
        indices.update(self.indices_by_grade_id[item.name])
        copies = [
            self._take_text_after_question(index, item)
            for index in sorted(indices - self.used_indices)
            if self.cells[index].cell_type != "code"
        ]
        return [cell for cell in copies if cell.source.strip()]

    def _take_text_after_question(self, index: int, item: Item) -> Node:
        self.used_indices.add(index)
        *before, after = self.cells[index].source.split(item.question, 1)
        self.text_before_questions[index] = "".join(before)
        return Node(self.cells[index], source=PLACEHOLDER.sub("", after))

    def _take_cell(self, index: int) -> Node:
        self.used_indices.add(index)
        return Node(self.cells[index], source=PLACEHOLDER.sub("", self.cells[index].source))

    def _find_other_text(self) -> list[Node]:
        """Return the added text cells that are in no answer, and lines typed into the handout's."""
        other_cells = []
        for index, cell in enumerate(self.cells):
            if cell.cell_type == "code" or cell.source in self.handout.sources:
                continue
            is_used = index in self.used_indices
            source = self.text_before_questions.get(index, "") if is_used else cell.source
            if index in self.added_indices or source.startswith(YOUR_ANSWER):
                other_cells.append(Node(cell, source=PLACEHOLDER.sub("", source)))
            elif self.is_same_handout:
                lines = [line for line in source.split("\n") if line not in self.handout.lines]
                other_cells.append(Node(cell, source="\n".join(lines)))
        return [cell for cell in other_cells if cell.source.strip()]

    def _find_outputs(self, item: Item) -> list[Node]:
        """Return the outputs above the question in its section; for a discussion, all figures."""
        start = self.start_indices[item.name]
        if item.question == DISCUSSION:
            outputs = [output for cell in self.cells[:start] for output in _get_results(cell)]
            return list(filter(_is_figure, outputs))
        outputs = []
        for index in reversed(range(0 if start is None else start + 1)):
            cell = self.cells[index]
            if outputs and index in self.start_indices.values():
                break
            outputs[:0] = _get_results(cell)
            if cell.cell_type == "markdown" and SECTION_HEADING.search(cell.source):
                break
        return outputs


def _is_figure(output: Node) -> bool:
    return any(mime_type.startswith("image/") for mime_type in output.get("data", {}))


def _get_grade_id(cell: Node) -> object:
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def _get_results(cell: Node) -> list[Node]:
    """A cell with a grade_id is a task's check, whose output is no result."""
    return [] if _get_grade_id(cell) else cell.get("outputs") or []


def _get_first_line(cell: Node) -> str:
    return cell.source.partition("\n")[0]


def _is_discussion_cell(cell: Node) -> bool:
    return "discussion" in get_tags(cell) or bool(DISCUSSION_ASSIGNMENT.search(cell.source))
