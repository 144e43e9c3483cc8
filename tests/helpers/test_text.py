"""Word counts, against CountVectorizer and a character-by-character tokeniser."""

import unicodedata
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

import helpers as h
from tests.benchmarks.measure import measure_peak_memory


@given(st.lists(st.text("ab É1_.$\n", max_size=12), max_size=6))
def test_counts_match_count_vectorizer(texts):
    texts = [*texts, "b a b"]
    vectorizer = CountVectorizer(token_pattern=r"\w+")
    expected = vectorizer.fit_transform(texts).toarray()
    counts, words = h.count_words(texts)
    assert words == list(vectorizer.get_feature_names_out())
    assert_array_equal(counts.toarray(), expected)
    chosen = h.count_words(texts, ["b", "a"])[0].toarray()
    assert_array_equal(chosen, expected[:, [words.index("b"), words.index("a")]])


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_words_keep_combining_marks(form):
    words = sorted(["किताब", "कुतुब", "résumé", "كِتَاب", "தமிழ்", "שָׁלוֹם", "tiếng"])
    words = [unicodedata.normalize("NFC", word) for word in words]
    counts, actual = h.count_words([unicodedata.normalize(form, ", ".join(words)), "RÉSUMÉ!"])
    assert actual == words and counts.sum(axis=1).tolist() == [7, 1]


def split_by_character(text):
    words = [""]
    for character in unicodedata.normalize("NFC", text.lower()):
        is_mark = unicodedata.category(character)[0] == "M" or character in "\u200c\u200d"
        if character.isalnum() or character == "_" or (is_mark and words[-1]):
            words[-1] += character
        else:
            words.append("")
    return [word for word in words if word]


ALPHABET = "aE1 ^=\0\n’—ÿİΣ中😀\u00a0\u0301\u0338\u093f\u200d\ufe0f\ud800"


@given(st.lists(st.lists(st.sampled_from(ALPHABET), max_size=20).map("".join), min_size=1))
def test_counts_match_a_character_by_character_tokeniser(texts):
    counts, words = h.count_words(texts)
    expected = [Counter(split_by_character(text)) for text in texts]
    assert words == sorted(set().union(*expected))
    assert counts.toarray().tolist() == [[row[word] for word in words] for row in expected]


def test_many_texts_need_little_more_memory_than_count_vectorizer():
    texts = [text for text in h.load_subjects().text if text.isascii()]
    vectorizer = CountVectorizer(token_pattern=r"\w+")
    expected, vectorizer_peak = measure_peak_memory(lambda: vectorizer.fit_transform(texts))
    (counts, _), peak = measure_peak_memory(lambda: h.count_words(texts))
    assert abs(counts - sparse.csr_array(expected)).sum() == 0
    assert peak <= 1.5 * vectorizer_peak


@pytest.mark.parametrize(
    ("texts", "vocabulary", "message"),
    [
        ([], None, "texts is empty"),
        ("a b", None, "texts must be a list"),
        (["a", np.nan], None, "row 1 is nan"),
        (["a"], ["a", "A"], "vocabulary has a word twice"),
    ],
)
def test_invalid_arguments_are_refused(texts, vocabulary, message):
    with pytest.raises(ValueError, match=message):
        h.count_words(texts, vocabulary)
