"""Each written answer goes to its own question, and no text of a student's is dropped."""

import copy
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coursework.course import Course
from coursework.grading.answers import AnswerExtractor
from coursework.grading.scoring import get_handout
from tests.support.submission_factory import (
    build_blank_copy,
    create_cell,
    find_cell,
    read_released_copy,
    write_answer,
)

PROMPT = "*Your answer:*"


def extract_texts(notebook):
    """Return the answers' texts by question id, and the other texts."""
    match = Course().identify(notebook)
    extractor = AnswerExtractor(notebook, match.items, get_handout(match.assignment))
    answers, other_cells = extractor.extract_answers()
    return {name: answers[name].text for name in answers}, [c.source for c in other_cells]


def read_blank_copy(version, number):
    if version == "current":
        return build_blank_copy(number)
    notebook = read_released_copy(version, number)
    for cell in notebook.cells:
        if PROMPT in cell.source:
            cell.source = cell.source.partition(PROMPT)[0] + PROMPT
        cell.source = cell.source.replace("My answer to discussion.", "Write your discussion here.")
    return notebook


def insert_below(notebook, cell, *new_cells):
    index = notebook.cells.index(cell) + 1
    notebook.cells[index:index] = new_cells


@pytest.mark.parametrize("number", range(1, 6))
@pytest.mark.parametrize("version", [1, 2, "current"])
def test_each_answer_goes_to_its_own_question(version, number):
    notebook = read_blank_copy(version, number)
    answers, other_texts = extract_texts(notebook)
    assert not any(answers.values()) and not other_texts
    answer_cells = [cell for cell in notebook.cells if PROMPT in cell.source]
    for index, cell in enumerate(answer_cells):
        cell.source += f" **Answer**\n\n**{index}**"
        insert_below(notebook, cell, create_cell("markdown", "# Also"))
    for cell in notebook.cells:
        cell.source = cell.source.replace("Write your discussion here.", r"$\theta$")
    answers, other_texts = extract_texts(notebook)
    assert answers.pop("discussion", r"$\theta$") == r"$\theta$" and not other_texts
    expected = [f"**Answer**\n\n**{index}**\n\n# Also" for index in range(len(answer_cells))]
    assert list(dict.fromkeys(answers.values())) == expected  # in format 1, two ids share a cell


def test_answer_is_found_after_the_teacher_rewords_its_question():
    notebook = write_answer(build_blank_copy(1), "task-9", "Mine.")
    question = notebook.cells[notebook.cells.index(find_cell(notebook, "task-9")) - 1]
    question.source = question.source.replace("**", "**Once: ", 1)
    assert extract_texts(notebook)[0]["task-9"] == "Mine."


@pytest.mark.parametrize("replace_id", [lambda: None, lambda: uuid.uuid4().hex])
def test_answers_are_found_without_ids_or_metadata(replace_id):
    notebook = write_answer(build_blank_copy(3), "task-2", "Mine.")
    insert_below(notebook, find_cell(notebook, "task-2"), create_cell("raw", "More."))
    for cell in notebook.cells:
        cell.update(id=replace_id(), metadata={})
    answers, other_texts = extract_texts(notebook)
    assert {name: text for name, text in answers.items() if text} == {"task-2": "Mine.\n\nMore."}
    assert not other_texts


@pytest.mark.parametrize(
    ("cell_type", "source", "replaces_given_cell"),
    [
        ("code", "DISCUSSION = (\n  'It\\'s one. '\n  r\"\\theta\"\n)", False),
        ("code", 'DISCUSSION = """It\'s one. """\nDISCUSSION += "\\theta"', False),
        ("markdown", "It's one. \\theta", False),
        ("markdown", "It's one. \\theta", True),
        ("markdown", 'DISCUSSION = r"""\nIt\'s one. \\theta\n"""', True),
        ("code", 'DISCUSSION = r"""\nIt\'s one. \\theta\n', True),
        ("code", 'DISCUSSION = r"""\n"""\nIt\'s one. \\theta', True),
    ],
)
def test_discussion_however_it_is_written(cell_type, source, replaces_given_cell):
    notebook = build_blank_copy(3)
    given_cell = next(cell for cell in notebook.cells if cell.source.startswith("DISCUSSION"))
    insert_below(notebook, given_cell, create_cell(cell_type, source))
    if replaces_given_cell:
        notebook.cells.remove(given_cell)
    assert extract_texts(notebook)[0]["discussion"] == "It's one. \\theta"


@pytest.mark.parametrize("version", [2, "current"])
@pytest.mark.parametrize("copied_offset", [-1, 0], ids=["question", "answer"])
def test_copied_cell_that_kept_its_id_is_part_of_the_answer(version, copied_offset):
    notebook = write_answer(read_blank_copy(version, 3), "task-2", "First.")
    answer = find_cell(notebook, "task-2")
    duplicate = copy.deepcopy(notebook.cells[notebook.cells.index(answer) + copied_offset])
    duplicate.source = "Second."
    insert_below(notebook, answer, duplicate)
    assert extract_texts(notebook)[0]["task-2"] == "First.\n\nSecond."


def test_copy_of_the_answer_cell_elsewhere_and_a_quoted_question_are_kept():
    notebook = build_blank_copy(1)
    answer = find_cell(notebook, "task-9")
    question = notebook.cells[notebook.cells.index(answer) - 1].source
    notebook.cells.insert(9, create_cell("markdown", "Other.", metadata=answer.metadata))
    answer.source += f" Mine. {question}"
    assert extract_texts(notebook)[0]["task-9"] == f"Mine. {question}\n\nOther."


def test_quoted_question_in_the_first_cell_keeps_the_text_before_it():
    notebook = build_blank_copy(1)
    answer = find_cell(notebook, "task-9")
    question = notebook.cells.pop(notebook.cells.index(answer) - 1).source
    answer.source += f" Before. {question} After."
    answers, other_texts = extract_texts(notebook)
    assert "After." in answers["task-9"] and other_texts == [" Before. "]


@given(
    st.lists(
        st.tuples(st.sampled_from(["add", "copy", "append", "replace"]), st.integers(0, 500)),
        min_size=1,
        max_size=6,
    )
)
def test_no_text_is_dropped(edits):
    notebook = build_blank_copy(3)
    for number, (edit, position) in enumerate(edits):
        text_cells = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
        cell, text = text_cells[position % len(text_cells)], f"<text {number}>"
        index = position * 7 % len(notebook.cells)
        if edit == "add":
            notebook.cells.insert(index, create_cell("markdown", text))
        elif edit == "copy":
            notebook.cells.insert(index, create_cell(**copy.deepcopy(cell) | {"source": text}))
        else:
            cell.source = f"{cell.source}\n{text}" if edit == "append" else text
    answers, other_texts = extract_texts(notebook)
    extracted = " ".join([*answers.values(), *other_texts])
    for number in range(len(edits)):
        written_count = sum(f"<text {number}>" in cell.source for cell in notebook.cells)
        assert extracted.count(f"<text {number}>") == written_count
