"""A tiny course that is not about machine learning, as a teacher would write it."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

CHECKS = """
from coursework import Task

TEXTS = [("",), ("to be",), ("To be or not to be",)]


def define_tasks(reference):
    return {
        "split_words": Task(
            examples=TEXTS, mistakes={"the letter case is kept.": lambda text: text.split()}
        ),
        "classify": Task(
            examples=TEXTS,
            generate_inputs=lambda rng, count, _: [" ".join(rng.choice(["a", "b", "c"], count))],
        ),
        "sort_words": Task(
            examples=[(["bb", "a"], len), (["ab", "ba", "c"], lambda word: word[-1])],
            measure=lambda words, _, key: ([key(word) for word in words], sorted(words)),
        ),
    }
"""
SOLUTIONS = {
    "split_words": 'def split_words(text):\n    """Return the words."""\n    return SECRET(text)\n'
    "def SECRET(text): return text.lower().split()",
    "classify": 'def classify(text):\n    """Count each word."""\n'
    "    return dict(collections.Counter(split_words(text)))  # SECRET",
    "sort_words": "def sort_words(words, key):\n    return sorted(words, key=key)  # SECRET",
}
ANSWERS = {
    "split_words": "def split_words(text): return [word.lower() for word in text.split()]",
    "classify": "def classify(text):\n    words = split_words(text)\n"
    "    return {word: words.count(word) for word in words}",
    "sort_words": "def sort_words(words, key): return sorted(words[::-1], key=key)",
}


def build_walkthrough():
    tags = {"tags": ["solution", "points:3"]}
    return new_notebook(
        cells=[
            new_markdown_cell("# Counting words"),
            new_code_cell("import collections"),
            *(new_code_cell(source, metadata=tags) for source in SOLUTIONS.values()),
            new_code_cell('print(classify("Tea for two, two for tea"))'),
            new_markdown_cell(
                "**Why lower case?**\n\nSECRET", metadata={"tags": ["answer", "points:1"]}
            ),
        ]
    )


def write_assignment(directory, notebook=None, checks=CHECKS):
    (directory / "checks").mkdir(parents=True, exist_ok=True)
    (directory / "checks" / "words.py").write_text(checks, "utf-8")
    nbformat.write(notebook or build_walkthrough(), directory / "words.ipynb")
    return directory / "words.ipynb"
