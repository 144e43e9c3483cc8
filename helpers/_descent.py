"""Many runs of gradient descent at once. This is `logistic.gradient_step`, rearranged for speed.

Multiply each row of A by +1 or −1, for the label 1 or 0. Its score is then the margin m, and the
probability of the wrong label is q = 1 / (1 + eᵐ). So the labels drop out of the inner loop:

    objective   loss of a row    −d loss / dm
    "mse"       q²               2q²(1 − q)
    "nll"       log(1 + e⁻ᵐ)     q
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from helpers._threads import get_thread_controller

# Margins computed at a time. With fewer, threads wait for the GIL; with more, they miss the cache.
BLOCK_SIZE = 120_000
MIN_MARGINS_PER_THREAD = 40_000
MIN_RUNS_PER_THREAD = 8


@dataclass(frozen=True)
class DescentResult:
    """The record of one run, or of several, in which case each field has a leading axis of runs."""

    path: np.ndarray  # (steps + 1, k): the weights at the start and after each step
    losses: np.ndarray  # (steps + 1,): the training objective at each of those

    @property
    def weights(self) -> np.ndarray:
        """The weights after the last step."""
        return self.path[..., -1, :]

    @property
    def diverged(self) -> np.ndarray:
        """Whether the weights overflowed, or the objective rose by more than rounding error."""
        has_risen = self.losses[..., -1] > self.losses[..., 0] * (1 + 1e-12)
        return has_risen | ~np.isfinite(self.weights).all(axis=-1)

    def stopped_by(self, rule: Callable[[np.ndarray], bool]) -> tuple[int | np.ndarray, np.ndarray]:
        """Return the step at which `rule(losses so far)` ends each run, and its weights there."""
        last = self.losses.shape[-1] - 1
        steps = [
            next((step for step in range(1, last) if rule(losses[: step + 1])), last)
            for losses in np.atleast_2d(self.losses)
        ]
        if self.losses.ndim == 1:
            return steps[0], self.path[steps[0]]
        return np.array(steps), self.path[np.arange(len(steps)), steps]


def run_descent(
    A: np.ndarray, y: np.ndarray, start: np.ndarray, rate: float, steps: int, objective: str
) -> DescentResult:
    """Run from each row of `start`. A large batch of runs is divided among threads."""
    starts = np.atleast_2d(start)
    signed_rows = A * (2 * y - 1)[:, np.newaxis]
    path = np.empty((steps + 1, *starts.shape))
    path[0] = starts
    losses = np.zeros((steps + 1, len(starts)))
    cancelled = threading.Event()

    def advance(runs: slice) -> None:
        advance_runs(signed_rows, path[:, runs], losses[:, runs], rate, objective, cancelled)

    thread_count = min(
        os.cpu_count() or 1,
        len(starts) // MIN_RUNS_PER_THREAD,
        len(starts) * len(A) // MIN_MARGINS_PER_THREAD,
    )
    if thread_count < 2:
        advance(slice(None))
    else:
        groups = [slice(first, None, thread_count) for first in range(thread_count)]
        with get_thread_controller().limit(limits=1), ThreadPoolExecutor(thread_count) as pool:
            try:
                list(pool.map(advance, groups))
            finally:
                cancelled.set()  # after Ctrl+C, the pool would wait for all the remaining steps
    path, losses = path.swapaxes(0, 1), losses.T / len(A)
    return DescentResult(path, losses) if start.ndim == 2 else DescentResult(path[0], losses[0])


# eᵐ may overflow to ∞, which correctly gives q = 0. If the weights do, `diverged` reports it.
@np.errstate(over="ignore", invalid="ignore")
def advance_runs(
    signed_rows: np.ndarray,
    path: np.ndarray,
    losses: np.ndarray,
    rate: float,
    objective: str,
    cancelled: threading.Event,
) -> None:
    """Fill in `path` (steps + 1, runs, k) from path[0], and add up `losses` (steps + 1, runs)."""
    run_count = path.shape[1]
    block_rows = min(max(BLOCK_SIZE // run_count, 64), len(signed_rows))
    blocks = [signed_rows[i : i + block_rows] for i in range(0, len(signed_rows), block_rows)]
    buffers = np.empty((2, run_count * block_rows))
    evaluate = evaluate_mse if objective == "mse" else evaluate_nll
    step_size = rate / len(signed_rows) * (2 if objective == "mse" else 1)
    for step, weights in enumerate(path):
        if cancelled.is_set():
            return
        updated = path[step + 1 : step + 2]  # empty after the last step
        updated[:] = weights
        for block in blocks:
            margins, slopes = buffers[:, : run_count * len(block)].reshape(2, run_count, -1)
            np.matmul(weights, block.T, out=margins)
            losses[step] += evaluate(margins, slopes)
            if len(updated):
                updated += step_size * (slopes @ block)


def evaluate_mse(margins: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """Return each run's Σq², and write q²(1 − q) to `slopes`. Overwrites `margins`."""
    q = np.exp(margins, out=margins)
    q += 1
    np.divide(1, q, out=q)
    losses = np.vecdot(q, q)
    np.square(q, out=slopes)
    slopes *= np.subtract(1, q, out=q)
    return losses


def evaluate_nll(margins: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """Return each run's Σ log(1 + e⁻ᵐ), and write q to `slopes`."""
    odds = np.exp(np.minimum(-margins, 40))  # beyond 40, q rounds to 1 and the loss to −m
    np.divide(odds, 1 + odds, out=slopes)
    return np.maximum(np.log1p(odds), -margins).sum(axis=1)
