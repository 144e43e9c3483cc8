"""Rare shared passages are found, and what the reference or much of the class shares is not."""

import random

import pytest

from coursework.grading.pages.similarity import FUNCTION, Corpus, find_shared_passages

SENTENCE = "my grandmother sorts her buttons by colour and never once by size, so neither should we"
FUNCTION_SOURCE = """def rss(A, y, beta):
    total = 0.0
    for index in reversed(range(len(y))):
        error = y[index] - sum(A[index, k] * beta[k] for k in range(len(beta)))
        total = total + abs(error) ** 2
    return float(total)"""


def find_pairs(documents, is_code=False, reference="", class_size=20):
    rng = random.Random(0)
    words = [f"word{index}" for index in range(50)]
    others = {f"z{index}": " ".join(rng.choices(words, k=30)) for index in range(class_size)}
    others = dict(list(others.items())[len(documents) :])
    if is_code:
        others = dict.fromkeys(
            others, "def rss(A, y, beta):\n    return ((y - A @ beta) ** 2).sum()"
        )
    passages = find_shared_passages(Corpus("item", is_code, [reference], documents | others))
    return {passage.students: passage for passage in passages}


def test_shared_sentence_is_quoted_as_each_student_wrote_it():
    pairs = find_pairs({"a": f"First, {SENTENCE}. Yes.", "b": f"{SENTENCE.upper()}! No."})
    assert list(pairs) == [("a", "b")]
    assert pairs["a", "b"].excerpts == (SENTENCE, SENTENCE.upper())
    assert pairs["a", "b"].token_count == len(SENTENCE.split())


@pytest.mark.parametrize(("word_count", "is_listed"), [(11, False), (12, True)])
def test_minimum_shared_word_count(word_count, is_listed):
    text = " ".join(SENTENCE.split()[:word_count])
    assert bool(find_pairs({"a": text, "b": text})) == is_listed


def test_renamed_variables_and_changed_docstring_do_not_hide_shared_code():
    renamed = FUNCTION_SOURCE.replace("total", "s").replace("index", "i").replace("error", "e")
    renamed = renamed.replace("beta):\n", 'beta):\n    """Mine."""\n', 1)
    assert list(find_pairs({"a": FUNCTION_SOURCE, "b": renamed}, is_code=True)) == [("a", "b")]


@pytest.mark.parametrize(("text", "is_code"), [(SENTENCE, False), (FUNCTION_SOURCE, True)])
def test_reference_does_not_count(text, is_code):
    assert not find_pairs({"a": text, "b": text}, is_code, reference=f"x\n{text}\ny")


@pytest.mark.parametrize(
    ("class_size", "sharing_count", "pair_count"),
    [(2, 2, 1), (5, 3, 0), (20, 4, 6), (20, 5, 0), (120, 6, 15), (120, 7, 0)],
)
def test_what_much_of_the_class_shares_does_not_count(class_size, sharing_count, pair_count):
    documents = {f"a{index}": SENTENCE for index in range(sharing_count)}
    assert len(find_pairs(documents, class_size=class_size)) == pair_count


def test_function_pattern_ends_at_next_top_level_statement():
    source = "def f(\n    x,\n):\n\n# why\n    return x\nf = checked(f)\ndef g(): pass"
    functions = {match[1]: match[0] for match in FUNCTION.finditer(source)}
    assert functions == {"f": source.partition("\nf =")[0], "g": "def g(): pass"}
