"""Finding pairs of students who share code or text that is rare in the class.

Each document is cut into overlapping n-grams of tokens. An n-gram counts only if it is absent from
the reference material and few students have it.
"""

import dataclasses
import functools
import itertools
import keyword
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from coursework.assignment import Assignment
from coursework.grading.attempts import Attempt
from coursework.grading.cache import JsonCache
from coursework.grading.grouping import group_by

# A top-level `def` line, and the lines after it that are indented, empty, comments or a bracket.
FUNCTION = re.compile(r"^def (\w+)\b.*(?:\n(?:[ \t#)].*)?$)*", re.MULTILINE)
CODE_TOKEN = re.compile(r'(?s:"{3}.*?"{3})|#.*|\w+|[^\w\s]')
WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|\w+")  # Chinese and Japanese have no spaces
DATA_URL = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]*")
CODE_NGRAM_LENGTH, TEXT_NGRAM_LENGTH = 16, 6
MIN_SHARED_CODE_TOKENS, MIN_SHARED_WORDS = 40, 12
MAX_DOCUMENT_CHARACTERS = 20_000
# Up to this many students, or this fraction of a larger class, share an n-gram that is still rare.
RARE_STUDENT_COUNT, RARE_CLASS_FRACTION = 4, 0.05

NGram = tuple[str, ...]


@dataclass(frozen=True)
class Corpus:
    """The class's work on one task or question."""

    item_name: str
    is_code: bool
    references: list[str]
    documents: dict[str, str]  # by student


@dataclass(frozen=True)
class SharedPassage:
    students: tuple[str, str]
    item_name: str
    is_code: bool
    token_count: int
    excerpts: tuple[str, str]  # from the first shared token to the last, as each student wrote it


@dataclass(frozen=True)
class SimilarPair:
    assignment_id: str
    students: tuple[str, ...]
    passages: list[SharedPassage]

    @property
    def token_count(self) -> int:
        return sum(passage.token_count for passage in self.passages)


@dataclass(frozen=True)
class _Document:
    text: str
    spans: list[tuple[int, int]]
    ngrams: list[NGram]  # by index of the first token


def find_similar_pairs(
    assignment: Assignment, attempts: list[Attempt], cache: JsonCache
) -> list[SimilarPair]:
    """Return the pairs among `attempts` that share anything rare, those with the most first."""
    corpora = _generate_corpora(assignment, attempts)
    passages = [passage for corpus in corpora for passage in _search_corpus(corpus, cache)]
    groups = group_by(passages, lambda passage: tuple(passage.students))
    pairs = [SimilarPair(assignment.id, *entry) for entry in groups.items()]
    return sorted(pairs, key=lambda pair: (-pair.token_count, pair.students))


def _search_corpus(corpus: Corpus, cache: JsonCache) -> list[SharedPassage]:
    def search() -> list[object]:
        return list(map(dataclasses.astuple, find_shared_passages(corpus)))

    return [SharedPassage(*fields) for fields in cache.get_or_compute(corpus, search)]


def _generate_corpora(assignment: Assignment, attempts: list[Attempt]) -> Iterator[Corpus]:
    documents: dict[tuple[str, bool], dict[str, str]] = defaultdict(dict)
    references: dict[str, set[str]] = defaultdict(set)  # each format has its own wording
    for attempt in attempts:
        matches = FUNCTION.finditer("\n".join(attempt.submission.code))
        functions = {match[1]: match[0] for match in matches}
        for task in attempt.score.tasks:
            documents[task.item.name, True][attempt.student] = functions.get(task.item.name, "")
        for score in attempt.score.answers:
            documents[score.item.name, False][attempt.student] = score.answer.text
        for item_score in attempt.score.item_scores:
            references[item_score.item.name] |= {item_score.item.source, item_score.item.question}
    walkthrough = "\n\n".join(cell.source for cell in assignment.notebook.cells)
    for (name, is_code), texts in documents.items():
        yield Corpus(name, is_code, [*sorted(references[name]), walkthrough], texts)


def find_shared_passages(corpus: Corpus) -> Iterator[SharedPassage]:
    documents = {
        student: _tokenise(DATA_URL.sub("", text)[:MAX_DOCUMENT_CHARACTERS], corpus.is_code)
        for student, text in corpus.documents.items()
    }
    references = [_find_ngrams(text, corpus.is_code) for text in corpus.references]
    minimum = MIN_SHARED_CODE_TOKENS if corpus.is_code else MIN_SHARED_WORDS
    for students, ngrams in _find_rare_ngrams(documents, references).items():
        first, second = (documents[student] for student in students)
        first_indices, second_indices = _find_tokens(first, ngrams), _find_tokens(second, ngrams)
        token_count = min(len(first_indices), len(second_indices))
        if token_count >= minimum:
            excerpts = _get_excerpt(first, first_indices), _get_excerpt(second, second_indices)
            yield SharedPassage(students, corpus.item_name, corpus.is_code, token_count, excerpts)


def _find_rare_ngrams(
    documents: dict[str, _Document], references: list[set[NGram]]
) -> dict[tuple[str, str], set[NGram]]:
    """Return the rare n-grams that each pair of students has in common."""
    holders = defaultdict(list)
    for student, document in sorted(documents.items()):
        for ngram in set(document.ngrams).difference(*references):
            holders[ngram].append(student)
    class_size = len(documents)
    rare_count = max(RARE_STUDENT_COUNT, RARE_CLASS_FRACTION * class_size)
    max_holder_count = max(2, min(rare_count, class_size / 2))
    shared = defaultdict(set)
    for ngram, students in holders.items():
        if len(students) <= max_holder_count:
            for pair in itertools.combinations(students, 2):
                shared[pair].add(ngram)
    return shared


@functools.lru_cache(maxsize=64)  # every item of an assignment has the walkthrough as a reference
def _find_ngrams(text: str, is_code: bool) -> set[NGram]:
    return set(_tokenise(text, is_code).ngrams)


def _tokenise(text: str, is_code: bool) -> _Document:
    pattern, length = (CODE_TOKEN, CODE_NGRAM_LENGTH) if is_code else (WORD, TEXT_NGRAM_LENGTH)
    matches = [match for match in pattern.finditer(text) if not match[0].startswith('"""')]
    tokens = [match[0].casefold() for match in matches]
    if is_code:
        tokens = list(_mask_variable_names(tokens))
    ngrams = [tuple(tokens[index : index + length]) for index in range(len(tokens) - length + 1)]
    return _Document(text, [match.span() for match in matches], ngrams)


def _mask_variable_names(tokens: list[str]) -> Iterator[str]:
    """Renaming variables must not hide a match. Keywords, attributes and calls are kept."""
    for previous, token, following in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        is_name = token.isidentifier() and not keyword.iskeyword(token)
        yield "variable" if is_name and previous != "." and following != "(" else token


def _find_tokens(document: _Document, ngrams: set[NGram]) -> set[int]:
    """Return the indices of the tokens of `document` that lie in one of `ngrams`."""
    return {
        index
        for start, ngram in enumerate(document.ngrams)
        if ngram in ngrams
        for index in range(start, start + len(ngram))
    }


def _get_excerpt(document: _Document, indices: Iterable[int]) -> str:
    return document.text[document.spans[min(indices)][0] : document.spans[max(indices)][1]]
