"""Notebook 5: its values, what follows from an edit, and its filter on other texts."""

import re
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import BernoulliNB, MultinomialNB

import helpers
from coursework.errors import UserError
from coursework.notebook import find_tagged_cells, get_tags
from tests.support.in_process import (
    assert_output_contains,
    find_uncovered_branches,
    read_walkthrough,
    run_notebook,
    run_scikit_learn_block,
)

pytestmark = pytest.mark.slow
SAMPLE = helpers.load_subjects()[::20]  # where the filter is not under test


def create_texts(row_count, get_word=lambda row, rng: f"w{rng.integers(30)}", labels="ab"):
    rng = np.random.default_rng(0)
    texts = [" ".join(get_word(row, rng) for _ in range(4)) for row in range(row_count)]
    return pd.DataFrame({"text": texts, "label": np.resize(list(labels), row_count)})


@pytest.fixture(scope="module")
def default_run(tmp_path_factory):
    return run_notebook(5, tmp_path_factory.mktemp("run"))


@pytest.fixture
def run_edited(tmp_path):
    def run(edits=None, table=SAMPLE, **settings):
        return run_notebook(5, tmp_path, edits, table, **settings)

    return run


def get_spam_probabilities(run):
    """Return P(spam) as shown for parts c, d, e and f."""
    calls = [f"answer_2{part}()[-1]" for part in "cdef"]
    shown = [re.search(r"= \*\*.*?([\d.]+)\*\*", run.get_output(call))[1] for call in calls]
    return list(map(float, shown))


def compute_accuracy(run, classifier):
    """Repeat the page's cross-validation with a scikit-learn classifier."""
    counts, labels = run.variables["word_counts"], run.variables["labels"]
    folds = np.random.default_rng(run.variables["SEED"]).permutation(len(labels)) % 5
    correct_count = 0
    for fold in range(5):
        train, test = folds != fold, folds == fold
        totals = pd.Series(counts[train].sum(axis=0))
        known = counts[:, totals[totals > 0].nlargest(run.variables["VOCABULARY_SIZE"]).index]
        predicted = classifier.fit(known[train], labels[train]).predict(known[test])
        correct_count += np.sum(predicted == labels[test])
    return correct_count / len(labels)


def assert_filter_matches(run, classifier):
    """Compare the multinomial accuracy and the explorer's probability with `classifier`."""
    variables = run.variables
    assert f"multinomial | {compute_accuracy(run, classifier):.3f}" in run.text
    subject = "free free linux money"
    counts, _ = helpers.count_words([subject], variables["vocabulary"])
    expected = classifier.fit(variables["counts"], variables["labels"]).predict_proba(counts)[0, 1]
    frame = run.get_explorer_frame("explore_subject(", subject=subject)
    assert f"P(spam) = {expected:.3f}" in frame


def test_examples_show_the_expected_values(default_run):
    expected = [
        "P(+) = **59/1000",
        "one positive) = **19/118",
        "two positives) = **361/460",
        "P(two positives) = 23/2000 = 0.0115, and P(+)² = 3481/1000000",
        "One at a time: 361/460",
        "Both at once: 361/460",
        "ill, positive, 19 points",
        "healthy, positive, 99 points",
        "ill, negative, 1 points",
        "healthy, negative, 1881 points",
        *("| 9/32 =", "| 9/64 =", "| 2/9 ≈", "| 4/27 ≈"),
        *("| 0.075549", "| 0.002052", "= 0.07875", "= 0.004032"),
        "most unequal for `b`",
        "given `b c`) = **0**",
        "given `b c`) = **162/287",
        "Multinomial, for the original example: 405/416",
    ]
    assert_output_contains(default_run, expected)
    for part, fraction in zip("cdef", ["2/3", "3/5", "405/416", "625/657"], strict=True):
        output = default_run.get_output(f"answer_2{part}()[-1]")
        assert f"= **{fraction} " in output
        assert f"original example: {fraction} " in output


def test_likelihoods_by_hand_equal_those_of_the_functions(default_run):
    variables = default_run.variables
    parts = {"c": ("bernoulli", "C", 0), "d": ("bernoulli", "C", 1)}
    parts |= {"e": ("multinomial", "E", 0), "f": ("multinomial", "E", 1)}
    for part, (model, email, smoothing) in parts.items():
        (document,) = variables["count_vocabulary"]([variables[f"EMAIL_{email}"]])
        expected = [
            variables[f"{model}_likelihood"](variables[f"{model}_theta"](rows, smoothing), document)
            for rows in np.split(variables["email_counts"], 2)
        ]
        assert list(map(float, variables[f"answer_2{part}"]()[:2])) == pytest.approx(expected)


def test_three_objectives_equal_the_training_loss(default_run):
    variables = default_run.variables
    for name, weights in variables["trials"].items():
        expected = helpers.logistic_loss(variables["A"], variables["y"], weights, "nll")
        assert list(variables["objectives"][name]) == pytest.approx([expected] * 3)


def test_filter_matches_scikit_learn(default_run):
    assert_filter_matches(default_run, MultinomialNB())
    assert f"Bernoulli | {compute_accuracy(default_run, BernoulliNB()):.3f}" in default_run.text
    accuracy = default_run.variables["multinomial"].mean()
    assert accuracy == pytest.approx(0.86, abs=0.01)
    assert default_run.variables["inflated"] > accuracy + 0.015


def test_scikit_learn_block_repeats_the_smoothed_answers(default_run):
    variables = run_scikit_learn_block(default_run)
    assert (variables["part_d"], variables["part_f"]) == pytest.approx((3 / 5, 625 / 657))


def test_only_parts_3d_to_3f_are_optional():
    cells = find_tagged_cells(read_walkthrough(5), "optional")
    assert [cell.metadata.nbgrader.grade_id for cell in cells] == ["part-3d", "part-3e", "part-3f"]


def test_practice_cells_do_not_show_the_parts_of_1a(default_run):
    for index, outputs in default_run.outputs.items():
        if "answer" not in get_tags(default_run.notebook.cells[index]):
            assert not re.search(r"(19|99)/2000|positive: (19|99)", "\n".join(outputs))


@pytest.mark.parametrize("prevalence", ["Fraction(2, 100)", "0.02"])
def test_edited_prevalence_reaches_every_answer(prevalence, run_edited):
    run = run_edited({"PREVALENCE = Fraction(1, 100)": f"PREVALENCE = {prevalence}"})
    expected = ["**17/250 ", "**19/68 ", "**361/410 ", "at once: 361/410", "ill, positive, 38 "]
    assert_output_contains(run, [*expected, f"given 1 positive) = {19 / 68:.4f}"])


def test_prevalence_edited_in_the_solutions_alone_still_runs(run_edited):
    run = run_edited(
        {
            "return caught + false_alarm": "return 0.068",
            "return SENSITIVITY * PREVALENCE / answer_1a()": "return 0.279",
        }
    )
    assert_output_contains(run, ["ill, positive, 38 points", "healthy, positive, 98 points"])


def test_edited_rates_reach_the_explorer(run_edited):
    run = run_edited(
        {
            "SENSITIVITY = Fraction(95, 100)": "SENSITIVITY = Fraction(2, 5)",
            "SPECIFICITY = Fraction(95, 100)": "SPECIFICITY = Fraction(999, 1000)",
        }
    )
    assert_output_contains(run, ["**400/499 ", f"given 1 positive) = {400 / 499:.4f}"])


def test_fifth_spam_reaches_every_posterior(run_edited):
    run = run_edited({'"b a d b e d a b"]': '"b a d b e d a b", "b b c"]'})
    peer = run_scikit_learn_block(run)
    part_c, part_d, _, part_f = get_spam_probabilities(run)
    assert part_c == pytest.approx(0.577, abs=0.0005)
    assert (part_d, part_f) == pytest.approx((peer["part_d"], peer["part_f"]), abs=1e-4)


@pytest.mark.parametrize("word", ["d", "e", "unseen"])
def test_fourth_word_reaches_every_posterior(word, run_edited):
    run = run_edited({'["a", "b", "c"]': f'["a", "b", "c", "{word}"]'})
    peer = run_scikit_learn_block(run)
    _, part_d, _, part_f = get_spam_probabilities(run)
    assert (part_d, part_f) == pytest.approx((peer["part_d"], peer["part_f"]), abs=1e-4)
    assert_output_contains(run, [f"θ for {word}"])
    assert ("`b c` is impossible under both classes" in run.text) == (word != "unseen")


def test_longest_email_has_the_right_posterior(run_edited):
    run = run_edited({'"a b b d e b b c c"': '"a b " + "c " * 98'})
    odds = Fraction(5, 11) * Fraction(9, 3)  # c is equally common in both classes
    assert get_spam_probabilities(run)[2] == pytest.approx(odds / (1 + odds), abs=1e-4)


def test_edited_prior_reaches_every_posterior(run_edited):
    run = run_edited({"SPAM_PRIOR = 1 / 2": "SPAM_PRIOR = 0.1"})
    odds = [Fraction(2), Fraction(3, 2), Fraction(405, 11), Fraction(625, 32)]
    expected = [float(ratio / (9 + ratio)) for ratio in odds]
    assert get_spam_probabilities(run) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "edits",
    [{"SMOOTHING = 1": "SMOOTHING = 50"}, {"(axis=0) + smoothing": "(axis=0) + 50 * smoothing"}],
    ids=["setting", "estimator"],
)
def test_edited_smoothing_reaches_the_filter_and_its_explorer(edits, run_edited):
    assert_filter_matches(run_edited(edits), MultinomialNB(alpha=50))


def test_edited_score_reaches_the_filter_and_its_explorer(run_edited):
    run = run_edited({"return np.log(model.prior) + ": "return np.log([0.9, 0.1]) + "})
    assert_filter_matches(run, MultinomialNB(class_prior=[0.9, 0.1]))


def test_edited_vocabulary_size_and_seed_reach_the_filter(run_edited):
    run = run_edited({"VOCABULARY_SIZE = 2000": "VOCABULARY_SIZE = 100"}, SEED=7)
    assert len(run.variables["vocabulary"]) == 100
    assert_filter_matches(run, MultinomialNB())


def test_large_file_is_sampled_across_its_rows(run_edited):
    run = run_edited({"MAX_TEXTS = 20_000": "MAX_TEXTS = 50"}, SAMPLE.sort_values("label"))
    assert_output_contains(run, ["**50** texts"])
    assert set(run.variables["labels"]) == {"ham", "spam"}


def test_columns_setting_maps_other_names(run_edited):
    table = SAMPLE.set_axis(["Headline", "Folder"], axis=1).assign(Sender="nobody")
    run = run_edited(table=table, COLUMNS={"Headline": "text", "Folder": "label"})
    assert sorted(run.variables["labels"]) == sorted(SAMPLE["label"])


def test_three_classes(run_edited):
    run = run_edited(table=create_texts(60, labels="abc"))
    assert_output_contains(run, [f"Bernoulli | {compute_accuracy(run, BernoulliNB()):.3f}"])


def test_markup_in_texts_and_labels_stays_text(run_edited, tmp_path):
    labels = ["$a", "b$", "<i>"]
    rows = [f"<b>{label}</b> $x^{{{k}$ 語;{label}" for label in labels for k in range(5)]
    (tmp_path / "mine.csv").write_text("\n".join(["Review;Sentiment", *rows[:-1]]), "utf-8")
    run = run_edited(table=None, rasterise=True, DATA_FILE="mine.csv")
    assert_output_contains(run, ["**14** texts", "votes for **&lt;i&gt;**"])


def test_duplicates_are_reported(default_run, run_edited):
    run = run_edited(table=create_texts(20, lambda row, rng: "xy"[row % 2]))
    assert_output_contains(run, ["Duplicate texts: 18", "multinomial | 1.000"])
    assert find_uncovered_branches([default_run, run]) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"table": create_texts(20, labels="a")}, "same label"),
        ({"table": create_texts(20, lambda row, rng: "a!"[row > 3])}, "Fewer than ten"),
        ({"SEED": None}, "SEED must be"),
        ({"SEED": -1}, "SEED must be"),
        ({"table": None, "DATA_FILE": "mistyped.csv"}, "no file .*mistyped.csv"),
        ({"edits": {"SMOOTHING = 1": "SMOOTHING = 0"}}, "use some smoothing"),
        ({"edits": {"FOLD_COUNT = 5": "FOLD_COUNT = 1"}}, "at least two folds"),
        ({"edits": {"Fraction(1, 100)": "0", "FICITY = Fraction(95, 100)": "FICITY = 1"}}, "never"),
        ({"edits": {"SPAM_PRIOR = 1 / 2": "SPAM_PRIOR = 50"}}, "SPAM_PRIOR must be"),
        ({"edits": {'"a b b d e b b c c"': '"a b c " * 300'}}, "Cut EMAIL_E"),
    ],
)
def test_unusable_input_stops_with_one_line(arguments, message, run_edited):
    with pytest.raises(UserError, match=message) as error:
        run_edited(**arguments)
    assert len(error.value._render_traceback_()) == 1
