"""Each explorer on the bundled data, for the tests and the benchmark."""

import numpy as np

import helpers
from helpers import teaching


def create_threshold_explorer():
    table = helpers.load_heart()
    X, t, X_test, t_test = helpers.split_train_test(table.iloc[:, :13], table.target, 0.7)
    return teaching.explore_threshold(
        helpers.fill_gaps(X, X), t, helpers.fill_gaps(X_test, X), t_test
    )


def create_descent_explorer():
    cars = helpers.load_auto()
    X = cars[["horsepower", "weight", "year"]].assign(e=cars.origin == 2, j=cars.origin == 3)
    A, y = helpers.design_matrix(helpers.standardise(X, X)), (cars.mpg >= 23).to_numpy(int)
    return teaching.explore_descent(A[::2], y[::2], A[1::2], y[1::2], np.full(6, 0.3))


def create_line_explorer():
    train = helpers.load_red_blue()[0].to_numpy()
    return teaching.explore_line(train[:, :2], train[:, 2], train[:200, :2] + [20, -3])


def create_ridge_explorer():
    train, validation, _ = helpers.load_curve()
    return teaching.explore_ridge(*train.to_numpy().T, *validation.to_numpy().T)


def create_subject_explorer():
    table = helpers.load_subjects()
    counts, words = helpers.count_words(table.text)
    return teaching.explore_subject(
        helpers.fit_multinomial(counts, table.label), words, "ham", "spam"
    )


EXPLORERS = {
    "threshold": create_threshold_explorer,
    "descent": create_descent_explorer,
    "line": create_line_explorer,
    "ridge": create_ridge_explorer,
    "subject": create_subject_explorer,
    "test": teaching.explore_test,
}
