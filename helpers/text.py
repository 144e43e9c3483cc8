"""From texts to a matrix of word counts."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

_JOINERS = "\u200c\u200d"  # invisible, and part of a word's spelling in Persian and Indic scripts
_CHUNK_SIZE = 20_000  # characters tokenised at a time, which bounds the memory used
_PUNCTUATION = bytes(code for code in range(128) if not re.match(r"\w", chr(code)))
# Punctuation becomes a space. The byte FF, which is never UTF-8, becomes the start of a text.
_TRANSLATION = bytes.maketrans(_PUNCTUATION + b"\xff", b" " * len(_PUNCTUATION) + b"^")


def count_words(
    texts: Iterable[str], vocabulary: Sequence[str] | None = None
) -> tuple[sparse.csr_array, list[str]]:
    """Return sparse counts (texts, words) and the vocabulary that names their columns.

    A word is a run of letters and digits, with their accents and vowel signs, in lower case.
    Given a vocabulary, other words are ignored; otherwise it is every word found, sorted.
    """
    texts = _check_texts("texts", texts)
    if not texts:
        raise ValueError("texts is empty")
    # Splitting at ASCII punctuation is fast, and an ASCII token is then a word. The slow Unicode
    # rules see each other token only once, and (texts × tokens) @ (tokens × words) adds them up.
    token_counts, tokens = _count_tokens(texts)
    token_indices, words = _split_tokens(tokens)
    if vocabulary is None:
        vocabulary = spellings = sorted(dict.fromkeys(words))
    else:
        vocabulary = _check_texts("vocabulary", vocabulary)
        spellings = [unicodedata.normalize("NFC", word.lower()) for word in vocabulary]
    column_of = {word: column for column, word in enumerate(spellings)}
    if len(column_of) < len(spellings):
        raise ValueError("vocabulary has a word twice (letter case makes no difference)")
    columns = np.array([column_of.get(word, -1) for word in words], np.int32)
    is_known = columns >= 0
    entries = np.ones(is_known.sum(), np.int32), (token_indices[is_known], columns[is_known])
    counts = token_counts @ sparse.csr_array(entries, (len(tokens), len(vocabulary)))
    counts.sort_indices()
    counts.data = counts.data.astype(float)
    return counts, vocabulary


def _check_texts(name: str, texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise ValueError(f"{name} must be a list of texts, but is a single text")
    texts = list(texts)
    for row, text in enumerate(texts):
        if not isinstance(text, str):
            raise ValueError(f"{name} must hold only text, but row {row} is {text!r}")
    return texts


def _count_tokens(texts: list[str]) -> tuple[sparse.csr_array, list[str]]:
    """Return counts (texts, tokens) and the distinct lower-case tokens. Token 0 is "^"."""
    index_of: dict[str, int] = defaultdict(itertools.count().__next__)
    step = 1 + _CHUNK_SIZE * len(texts) // (1 + sum(map(len, texts)))
    chunks = []
    for start in range(0, len(texts), step):
        encoded = [text.lower().encode("utf-8", "replace") for text in texts[start : start + step]]
        tokens = b" \xff ".join([b"", *encoded]).translate(_TRANSLATION).decode().split()
        chunks.append(np.fromiter(map(index_of.__getitem__, tokens), np.int32, len(tokens)))
    indices = np.concatenate(chunks)
    row_starts = np.append(np.flatnonzero(indices == 0), len(indices)).astype(np.int32)
    return sparse.csr_array((np.ones_like(indices), indices, row_starts)), list(index_of)


def _split_tokens(tokens: list[str]) -> tuple[np.ndarray, list[str]]:
    """Return every word in `tokens`, with the index of the token that it came from."""
    indices = [index for index in range(1, len(tokens)) if tokens[index].isascii()]
    words = [tokens[index] for index in indices]
    others = {
        index: unicodedata.normalize("NFC", token)
        for index, token in enumerate(tokens)
        if not token.isascii()
    }
    # Python's \w excludes combining marks, so add those that occur.
    marks = [char for char in set("".join(others.values())) if unicodedata.category(char)[0] == "M"]
    pattern = re.compile(rf"\w[\w{_JOINERS}{''.join(sorted(marks))}]*")
    for index, token in others.items():
        for word in pattern.findall(token):
            indices.append(index)
            words.append(word)
    return np.array(indices, np.int32), words
