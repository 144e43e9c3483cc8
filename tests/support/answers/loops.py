"""Right answers in another style: plain loops, with lists for results."""

from helpers import least_squares, sigmoid
from helpers import logistic_loss as compute_loss  # notebook 2 gives a function of this name


def true_negative(sensitivity, specificity, prior):
    says_zero = 1 - (sensitivity * prior + (1 - specificity) * (1 - prior))
    return specificity * (1 - prior) / says_zero


def split_train_test(X, t, ratio):
    cut = len(t) - int(ratio * len(t) + 0.5)
    rows, labels = [list(row) for row in X], list(t)
    return [rows[cut:], labels[cut:], rows[:cut], labels[:cut]]


def detection_error_loss(t_hat, t):
    return len([1 for a, b in zip(t_hat, t) if a != b]) / len(t)


def cost_loss(t_hat, t, false_alarm=10, miss=3):
    total = 0
    for guess, truth in zip(t_hat, t):
        if guess != truth:
            total += miss if truth else false_alarm
    return total / len(t)


def design_matrix(X, order=None):
    return [[1] + list(row)[:order] for row in X]


def linear_combiner(A, theta):
    return [sum(a * w for a, w in zip(row, theta)) for row in A]


def mse_loss(t_hat, t):
    return sum((a - b) ** 2 for a, b in zip(t_hat, t)) / len(t)


def mse_vs_order(X_train, t_train, X_test, t_test):
    result = []
    while len(result) <= len(X_train[0]):
        theta = least_squares(design_matrix(X_train, len(result)), t_train)
        result.append(mse_loss(linear_combiner(design_matrix(X_test, len(result)), theta), t_test))
    return result


def gradient_step(A, y, weights, rate, objective="mse"):
    slopes = []
    for label, p in zip(y.tolist(), sigmoid(A.dot(weights)).tolist()):
        d = label - p
        if objective == "mse":
            d *= 2 * p * (1 - p)
        slopes.append(d)
    return [w + rate * total / len(y) for w, total in zip(weights, A.T.dot(slopes).tolist())]


def standardise(X, reference):
    import statistics

    columns = list(zip(*reference))
    means = [statistics.mean(column) for column in columns]
    deviations = [statistics.stdev(column) or 1 for column in columns]
    return [[(v - m) / s for v, m, s in zip(row, means, deviations)] for row in X]


def descend(A, y, start, rate, steps, objective="mse"):
    record = []
    for step in range(steps + 1):
        if step:
            start = gradient_step(A, y, start, rate, objective)
        record += [compute_loss(A, y, start, objective)]
    return list(start), record


def should_stop(losses, window=10, tolerance=0.01):
    steps = len(losses) - 1
    if steps >= window:
        return -tolerance <= (losses[steps] - losses[steps - window]) / losses[0] <= tolerance
    return False


def best_start(train_mse, test_mse):
    index = list(train_mse).index(min(train_mse))
    return [index, test_mse[index]]


def row_by_row_pass(A, y, weights, rate, objective="mse"):
    for i in range(len(y)):
        weights = gradient_step(A[i : i + 1], y[i : i + 1], weights, rate / len(y), objective)
    return list(weights)


def normal_equations(A, y):
    columns = list(zip(*A))
    rows = [[sum(a * b for a, b in zip(u, v)) for v in columns + [y]] for u in columns]
    for i in range(len(rows)):
        rows[i] = [v / rows[i][i] for v in rows[i]]
        for k in set(range(len(rows))) - {i}:
            rows[k] = [a - rows[k][i] * b for a, b in zip(rows[k], rows[i])]
    return [row[-1] for row in rows]


def rss(A, y, beta):
    return sum((label - sum(row * beta)) ** 2 for row, label in zip(A, y))


def classify(scores, threshold=0.5):
    return [0 if score < threshold else 1 for score in scores]


def ridge_cost(A, y, theta, lam):
    m = len(y)
    errors = [score - label for score, label in zip(A.dot(theta).tolist(), y.tolist())]
    gradient = [total / m for total in A.T.dot(errors).tolist()]
    for j in range(1, len(theta)):
        gradient[j] += lam * theta[j] / m
    return (sum(e * e for e in errors) + lam * sum(w * w for w in theta[1:])) / 2 / m, gradient


def fit_ridge(A, y, lam):
    # Centring takes the intercept out. With too few rows this picks another minimiser than ours.
    n, means, level = len(A[0]) - 1, sum(A)[1:] / len(y), sum(y) / len(y)
    rows = [list(row[1:] - means) for row in A]
    rows += [[lam**0.5 * (i == j) for j in range(n)] for i in range(n)]
    slopes = least_squares(rows, [v - level for v in y] + [0] * n)
    return [level - sum(means * slopes)] + list(slopes)


def learning_curve(A, y, A_val, y_val, lam):
    thetas = [fit_ridge(A[: i + 1], y[: i + 1], lam) for i in range(len(y))]
    seen = [ridge_cost(A[: i + 1], y[: i + 1], w, 0)[0] for i, w in enumerate(thetas)]
    return seen, [ridge_cost(A_val, y_val, w, 0)[0] for w in thetas]


def poly_features(x, degree):
    return [[value ** (k + 1) for k in range(degree)] for value in x]


def validation_curve(A, y, A_val, y_val, lams):
    seen, unseen = [], []
    for lam in lams:
        seen.append(ridge_cost(A, y, fit_ridge(A, y, lam), 0)[0])
        unseen.append(ridge_cost(A_val, y_val, fit_ridge(A, y, lam), 0)[0])
    return seen, unseen


def precision_recall(t_hat, t):
    flagged = [truth for guess, truth in zip(t_hat, t) if guess]
    real = [guess for guess, truth in zip(t_hat, t) if truth]
    return [sum(group) / len(group) if group else 0 for group in (flagged, real)]


def posterior(sensitivity, specificity, prior, positives=1):
    for _ in range(positives):
        prior = prior * sensitivity / (prior * sensitivity + (1 - prior) * (1 - specificity))
    return prior


def bernoulli_theta(counts, smoothing=0):
    columns = counts.T.tolist()
    return [(sum(map(bool, c)) + smoothing) / (len(c) + 2 * smoothing) for c in columns]


def bernoulli_likelihood(theta, document):
    chance = 1
    for p, count in zip(theta, document):
        chance *= p if count else 1 - p
    return chance


def multinomial_theta(counts, smoothing=0):
    bag = [sum(column) + smoothing for column in counts.T.tolist()]
    total = sum(bag)
    return [each / total for each in bag]


def multinomial_likelihood(theta, document):
    chance, position = 1, 0
    for p, count in zip(theta, document):
        for repeat in range(1, int(count) + 1):
            position += 1
            chance *= p * position / repeat
    return chance


def logistic_mse(A, y, weights):
    return sum(
        (label - p) ** 2 for label, p in zip(y.tolist(), sigmoid(A.dot(weights)).tolist())
    ) / len(y)


def dummies(codes, levels):
    return [[1 if code == level else 0 for level in levels] for code in codes]


def random_halves(n, rng):
    rows = list(range(n))
    rng.shuffle(rows)
    return rows[: n - n // 2], rows[n - n // 2 :]


def descend_until(A, y, start, rate, tolerance, limit, objective="mse"):
    import numpy

    record = [compute_loss(A, y, start, objective)]
    for _ in range(limit):
        start = numpy.array(gradient_step(A, y, start, rate, objective))
        record.append(compute_loss(A, y, start, objective))
        if should_stop(record, 10, tolerance):
            break
    return start, record


def try_starts(trainer, starts, A_test, y_test):
    runs = [trainer(start) for start in starts]
    return [run[1][-1] for run in runs], [logistic_mse(A_test, y_test, run[0]) for run in runs]


def add_ones(X):
    return [[1, *point] for point in X]


def line_points(beta):
    if beta[2] == 0:
        return [((0.5 - beta[0]) / beta[1], x2) for x2 in (0, 1)]
    return [(x1, (0.5 - beta[0] - beta[1] * x1) / beta[2]) for x1 in (0, 1)]


def error_rate(z, z_hat):
    return sum(abs(a - b) for a, b in zip(z, z_hat)) / len(z)


def answer_1a():
    return 0.059


def answer_1b():
    return 0.161


def answer_1c():
    return 0.785


def answer_2c():
    return [0.281, 0.141, 0.667]


def answer_2d():
    return [0.222, 0.148, 0.6]


def answer_2e():
    return [0.0755, 0.00205, 0.974]


def answer_2f():
    return [0.0788, 0.00403, 0.951]
