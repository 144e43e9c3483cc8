"""The inputs and known mistakes of each task in the notebook of the same name."""

from typing import Any

from coursework import Task


def define_tasks(reference: Any) -> dict[str, Task]:
    """`reference` holds the notebook's solutions. Lists of numbers are passed as numpy arrays."""
    return {
        "compute_distance": Task(
            # A tuple of arguments for each call, smallest first. The rest is optional.
            examples=[([0.0], [3.0]), ([1.0, 2.0], [4.0, 6.0])],
            # Random arguments. Marking draws new ones, so a memorised answer fails.
            generate_inputs=lambda rng, row_count, column_count: rng.normal(size=(2, column_count)),
            mistakes={
                "the square root is missing.": lambda a, b: reference.compute_distance(a, b) ** 2,
            },
        ),
        "find_nearest": Task(
            examples=[([[0.0], [5.0]], [4.0]), ([[0.0, 3.0], [2.0, 2.0], [9.0, 0.0]], [0.0, 0.0])],
            generate_inputs=lambda rng, row_count, column_count: (
                rng.normal(size=(row_count, column_count)),
                rng.normal(size=column_count),
            ),
        ),
    }
