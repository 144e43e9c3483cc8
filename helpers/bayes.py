"""Bayes' rule for a diagnostic test."""

from fractions import Fraction

from helpers._validation import check_count, check_probability


def true_negative(sensitivity: float, specificity: float, prior: float) -> float:
    """Return P(t = 0 | the test is negative), the negative predictive value.

    sensitivity = P(positive | t = 1), specificity = P(negative | t = 0),
    and prior = P(t = 1).
    """
    rates = _check_rates(sensitivity=sensitivity, specificity=specificity, prior=prior)
    detection, rejection, prevalence = map(Fraction, rates)
    healthy = rejection * (1 - prevalence)
    ill = (1 - detection) * prevalence
    return _compute_posterior(healthy, ill, rates)


def posterior(sensitivity: float, specificity: float, prior: float, positives: int = 1) -> float:
    """Return P(ill | `positives` positive tests in a row), where prior = P(ill).

    sensitivity = P(positive | ill) and specificity = P(negative | healthy).
    The tests are independent given the patient's state.
    """
    rates = _check_rates(sensitivity=sensitivity, specificity=specificity, prior=prior)
    positives = check_count("positives", positives)
    detection, rejection, prevalence = map(Fraction, rates)
    ill = prevalence * detection**positives
    healthy = (1 - prevalence) * (1 - rejection) ** positives
    return _compute_posterior(ill, healthy, rates)


def _check_rates(**rates: float) -> list[float]:
    return [check_probability(name, rate) for name, rate in rates.items()]


def _compute_posterior(joint: Fraction, alternative: Fraction, rates: list[float]) -> float:
    """Normalise two joint probabilities. As fractions they cannot underflow to 0/0."""
    if joint + alternative == 0:
        raise ValueError("with this sensitivity, specificity and prior, that result never occurs")
    probability = joint / (joint + alternative)
    if any(isinstance(rate, float) for rate in rates):
        return float(probability)
    return probability  # type: ignore[return-value]  # exact arguments give an exact result
