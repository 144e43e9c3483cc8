"""The bundled checks accept every right answer, and name each known mistake and no other."""

import inspect
import json
from pathlib import Path

import pytest

import helpers
from coursework.checking.answer import decode_request
from coursework.checking.evaluation import evaluate_calls
from coursework.checking.runner import run_cases
from helpers.practice import check
from tests.support.answers import loops, vectors
from tests.support.checks import ASSIGNMENTS, check_function, check_source
from tests.support.mistake_cases import MISTAKE_CASES

# Model-written without sight of the checks. `named` is the message that fits `mistake`, or "".
BEGINNER_ANSWERS = json.loads(
    (Path(__file__).parents[1] / "support/beginner_answers.json").read_bytes()
)


def get_record(name, seed=0):
    return ASSIGNMENTS[name].record_task(name, seed)


def check_edited_answer(name, right, wrong):
    source, namespace = inspect.getsource(getattr(vectors, name)), dict(vars(vectors))
    assert right in source
    exec(source.replace(right, wrong), namespace)
    result = check(namespace[name])
    assert not result.is_complete
    messages = [mistake.message for mistake in get_record(name).load_mistakes()]
    return result, [message for message in messages if f"mistake: {message}" in str(result)]


@pytest.mark.slow
@pytest.mark.parametrize("style", [loops, vectors], ids=["loops", "vectors"])
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_right_answers_pass(name, style):
    for seed in range(3):
        result = check_function(getattr(style, name), name, seed)
        assert result.is_complete and result.credit == 1, str(result)


@pytest.mark.parametrize("name", [name for name in ASSIGNMENTS if hasattr(helpers, name)])
def test_each_library_function_agrees_with_its_task(name):
    for record in (get_record(name, seed) for seed in range(3)):
        result = evaluate_calls(record, run_cases(getattr(helpers, name), record.cases), [])
        assert result.is_complete, str(result)


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_walkthroughs_solution_borrows_nothing(name):
    assert check_function(ASSIGNMENTS[name].load_function(name), name).is_complete


@pytest.mark.slow
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_each_declared_mistake_gets_its_own_message_and_no_other(name):
    tested = set()
    for _, right, wrong, words in (case for case in MISTAKE_CASES if case[0] == name):
        result, messages = check_edited_answer(name, right, wrong)
        assert len(messages) == 1 and words in messages[0], (wrong, str(result))
        tested.update(messages)
    for answer in (answer for answer in BEGINNER_ANSWERS if answer["task"] == name):
        result = check_source(answer["source"], name)
        message = str(result).partition("Likely mistake: ")[2].partition("\n")[0]
        assert not result.is_complete and message == answer["named"], answer["mistake"]
        tested.update(filter(None, [message]))
    declared = {mistake.message for mistake in get_record(name).load_mistakes()}
    assert tested == declared or get_record(name).by_hand  # those share their functions' mistakes


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("ridge_cost", "np.r_[0, theta[1:]]", "theta * (np.arange(len(theta)) == 1)"),
        ("should_stop", "losses[-window - 1] -", "losses[0] -"),
        ("gradient_step", "(slope @ A)", "(slope @ A if objective == 'mse' else A @ slope)"),
    ],
)
def test_an_unknown_mistake_is_not_given_a_name(name, right, wrong):
    assert check_edited_answer(name, right, wrong)[1] == []


@pytest.mark.parametrize(
    ("name", "right", "wrong", "credit"),
    [
        ("mse_loss", ".mean()", ".sum()", 0.5),  # a named mistake
        ("mse_loss", ".mean()", ".max()", 0),
        ("ridge_cost", "(2 * m)", "(3 * m)", 0.5),  # one of two parts
        ("ridge_cost", "cost, (", "7.0, 0 * (", 0),
        ("gradient_step", "weights - rate", "weights + rate", 0.5),
        ("gradient_step", "2 * p *", "p *", 1),  # right for the NLL
    ],
)
def test_partial_credit(name, right, wrong, credit):
    assert check_edited_answer(name, right, wrong)[0].credit == credit


@pytest.mark.parametrize("name", [name for name in ASSIGNMENTS if not name.startswith("answer_")])
def test_a_memorised_answer_earns_nothing(name):
    answer = get_record(name).expected[0].output
    result = check_function(lambda *arguments: answer, name)
    assert result.status in ("wrong value", "wrong shape") and result.credit == 0


@pytest.mark.parametrize("name", ["answer_1b", "answer_2e"])
def test_a_request_holds_no_expected_value(name):
    request = decode_request(get_record(name).build_request())
    assert request["cases"] == [[]] and request["output_prototype"] in (0, (0, 0, 0))
    assert "0.161" not in str(request) and "0.075" not in str(request)
