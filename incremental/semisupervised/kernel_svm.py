"""Kernels built from dot products, and a one-against-one SVM kept as plain arrays."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any
from warnings import catch_warnings, filterwarnings

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.svm import SVC

from incremental.compiled import compiled

WALKOVER = 1e3  # the decision value against a class that has no rows
ROUNDING = 2e-13  # the relative error of two dot products
MOST_ITERATIONS = 10**6
_QUICK_ROWS = 3000  # libsvm solves this many in about a second
_PAIR_VALUES = 2**22  # one-against-one values held at a time
_CACHED_VALUES = 2**15  # which stay in the processor's cache from one pass to the next
_MANY_CLASSES = 32  # beyond this a class has too few rows for a matrix product to pay
_ROWS_ABREAST = 128  # scored together, so that each multiplier is fetched once for all of them
_CLASSES_ABREAST = 8  # whose entries in a row of a matrix fill one line of the cache


def unit_length(rows: ArrayLike) -> np.ndarray:
    """Gao et al.'s equation 20 (reconstructed): each row over its length. Zeros stay zeros."""
    rows = np.asarray(rows, dtype=float)
    lengths = np.sqrt(squared_lengths(rows))[..., None]
    return rows / np.where(lengths > 0, lengths, 1.0)


def dot_products(rows: ArrayLike, others: ArrayLike) -> np.ndarray:
    """Gao et al.'s equation 1 (reconstructed): l_ij, for row i of `rows` and j of `others`."""
    return np.asarray(rows, dtype=float) @ np.asarray(others, dtype=float).T


def among(matrix: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The rows and columns of a mask, several times as fast as `np.ix_` picks them."""
    if chosen.all():
        return matrix
    places = np.flatnonzero(chosen)
    picked = np.empty((len(places), len(places)))
    _pick(matrix, places, picked)
    return picked


@compiled
def _pick(matrix: np.ndarray, places: np.ndarray, picked: np.ndarray) -> None:
    for i in range(len(places)):
        row = matrix[places[i]]
        for j in range(len(places)):
            picked[i, j] = row[places[j]]


def squared_lengths(rows: np.ndarray) -> np.ndarray:
    """Each row's dot product with itself, l_ii."""
    return np.vecdot(rows, rows)


def squared_distances(dots: ArrayLike, row_dots: ArrayLike, column_dots: ArrayLike) -> np.ndarray:
    """l_ii + l_jj − 2 l_ij, and exactly 0 for two rows that differ only by rounding."""
    dots, row_dots = np.asarray(dots), np.asarray(row_dots, dtype=float)[:, None]
    squares, column_dots = np.empty(dots.shape), np.array(column_dots)
    step = max(1, _CACHED_VALUES // max(dots.shape[1], 1))
    for start in range(0, len(dots), step):
        block, own = squares[start : start + step], row_dots[start : start + step]
        np.multiply(dots[start : start + step], -2.0, out=block)
        block += own
        block += column_dots
        block[block <= ROUNDING * own] = 0.0
    return squares


def rbf_kernel(
    dots: ArrayLike, row_dots: ArrayLike, column_dots: ArrayLike, gamma: float
) -> np.ndarray:
    """Gao et al.'s equation 2 (reconstructed): the main kernel, from dot products alone.

    `dots` holds l_ij, `row_dots` l_ii and `column_dots` l_jj; `gamma` is 1 / 2σ².
    """
    exponents = squared_distances(dots, row_dots, column_dots)
    exponents *= -gamma
    return np.exp(exponents, out=exponents)


def polynomial_kernel(dots: ArrayLike, degree: int) -> np.ndarray:
    """Gao et al.'s equation 3 (reconstructed): the assistant's kernel, (l_ij + 1)^degree."""
    return (np.asarray(dots, dtype=float) + 1.0) ** degree


def decision_values(kernel: ArrayLike, coefficients: ArrayLike, bias: ArrayLike) -> np.ndarray:
    """Gao et al.'s equation 4 (reconstructed): f(x) = Σ_i α_i y_i k(x_i, x) + b.

    `kernel` has a row for each x and a column for each x_i; `coefficients` holds α_i y_i.
    """
    return np.asarray(kernel) @ np.asarray(coefficients) + np.asarray(bias)


def support_vector_bias(kernel_row: ArrayLike, coefficients: ArrayLike, sign: float) -> float:
    """Gao et al.'s equation 5 (reconstructed): the b that puts a support vector on its margin.

    `kernel_row` and `sign` (±1) are those of a support vector with 0 < α < C. libsvm returns
    the mean of this value over all such vectors.
    """
    return float(sign - decision_values(kernel_row, coefficients, 0.0))


@dataclass(frozen=True, eq=False)
class KernelSVM:
    """One two-class SVM for each pair of classes, over n training rows and C classes.

    `alphas[i, j]` is row i's multiplier in the machine that sets its own class against class
    j. `biases[c, j]` is the bias of the machine in which c is positive and j negative.
    """

    alphas: np.ndarray
    biases: np.ndarray

    @property
    def support(self) -> np.ndarray:
        """Which training rows are support vectors of some pair."""
        return np.asarray(self.alphas.any(axis=1))

    def take(self, rows: np.ndarray) -> "KernelSVM":
        """The machine over the chosen rows: the same one, if they include the support."""
        return KernelSVM(self.alphas[rows], self.biases)

    def padded(self, n_rows: int) -> "KernelSVM":
        """The same machine over `n_rows` rows, of which the added ones have no say."""
        return KernelSVM(np.pad(self.alphas, ((0, n_rows - len(self.alphas)), (0, 0))), self.biases)

    def with_classes(self, sources: np.ndarray) -> "KernelSVM":
        """The machine whose class c was class `sources[c]`, or is new if that is −1."""
        known = sources >= 0
        biases = np.where(
            np.outer(known, known), self.biases[np.ix_(sources, sources)], walkovers(known)
        )
        return KernelSVM(self.alphas[:, sources] * known, biases)


Solver = Callable[[np.ndarray, np.ndarray, np.ndarray], KernelSVM]
"""From a kernel, labels and costs to a machine."""


def walkovers(present: np.ndarray) -> np.ndarray:
    """The biases under which a class without rows loses to every class that has some."""
    return WALKOVER * np.subtract.outer(present.astype(float), present)


@compiled
def class_pairs(n_classes: int) -> np.ndarray:
    """Every (c, j) with c < j, in an order that finds entries [c, j] and [j, c] in the cache."""
    pairs, place = np.empty((n_classes * (n_classes - 1) // 2, 2), dtype=np.uint32), 0
    for first in range(0, n_classes, _CLASSES_ABREAST):
        for j in range(first + 1, n_classes):
            for c in range(first, min(first + _CLASSES_ABREAST, j)):
                pairs[place, 0], pairs[place, 1], place = c, j, place + 1
    return pairs


def _solved(kernel: np.ndarray, labels: np.ndarray, costs: np.ndarray) -> SVC:
    # Huge kernel values or costs can stall libsvm. It warns instead.
    solver = SVC(kernel="precomputed", max_iter=MOST_ITERATIONS, random_state=0)
    with config_context(assume_finite=True, skip_parameter_validation=True), catch_warnings():
        # Many classes of few rows each make scikit-learn suspect a regression target.
        filterwarnings("ignore", "The number of unique classes")
        return interruptible(len(labels), solver.fit, kernel, labels, costs)


def interruptible(n_rows: int, solve: Callable[..., Any], *arguments: Any) -> Any:
    """Ctrl-C doesn't reach a compiled solver, but it does reach a caller that only waits for it."""
    if n_rows <= _QUICK_ROWS:
        return solve(*arguments)
    pool = ThreadPoolExecutor(1)
    solving = pool.submit(solve, *arguments)
    pool.shutdown(wait=False)
    return solving.result()


def fit_svm(kernel: np.ndarray, labels: np.ndarray, costs: np.ndarray, n_classes: int) -> KernelSVM:
    """Solve every pair's problem with libsvm.

    `labels` are class indices, and `costs` each row's bound on α: C times the row's weight.
    A row of cost 0 is left out, and a class without rows loses to every other.
    """
    used = costs != 0
    present = np.bincount(labels[used], minlength=n_classes) > 0
    alphas, biases = np.zeros((len(labels), n_classes)), walkovers(present)
    classes = np.flatnonzero(present)
    if len(classes) < 2:
        return KernelSVM(alphas, biases)

    solver = _solved(among(kernel, used), labels[used], costs[used])
    support = np.flatnonzero(used)[solver.support_]

    # libsvm lists a vector's rivals in order, leaving out its own class.
    slots = np.arange(len(classes) - 1)
    own = np.searchsorted(classes, labels[support])
    rivals = classes[slots + (slots >= own[:, None])]
    alphas[support[:, None], rivals] = np.abs(solver.dual_coef_.T)

    first, second = (classes[side] for side in np.triu_indices(len(classes), 1))
    # With two classes, and only then, scikit-learn makes the second one positive.
    biases[first, second] = solver.intercept_ * (-1 if len(classes) == 2 else 1)
    biases[second, first] = -biases[first, second]
    return KernelSVM(alphas, biases)


def pairwise_values(machine: KernelSVM, kernel: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Equation 4 for every pair: entry [row, c, j] is positive where class c beats class j.

    `kernel` has a column for each training row, and `labels` are those rows' classes.
    """
    support = machine.support
    pulls = np.empty((len(kernel), *machine.biases.shape))
    for label, biases in enumerate(machine.biases):
        own = support & (labels == label)
        pulls[:, label] = decision_values(kernel[:, own], machine.alphas[own], biases / 2)
    return pulls - pulls.transpose(0, 2, 1)


def class_scores(machine: KernelSVM, kernel: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each class's smallest decision value against a rival, (rows, C); (−f, f) for two classes.

    The highest score names the predicted class, and is the row's margin.
    """
    n_classes = len(machine.biases)
    scores = np.empty((len(kernel), n_classes))
    if n_classes > _MANY_CLASSES:
        support = np.flatnonzero(machine.support)
        support = support[np.argsort(labels[support], kind="stable")]
        starts = np.searchsorted(labels[support], np.arange(n_classes + 1))
        alphas, biases = machine.alphas[support], np.ascontiguousarray(machine.biases)
        pairs = class_pairs(n_classes)
        for start in range(0, len(kernel), _ROWS_ABREAST):
            rows = slice(start, start + _ROWS_ABREAST)
            columns = np.ascontiguousarray(kernel[rows, support].T)
            scores[rows] = _least_values(columns, alphas, biases, starts, pairs).T
        return scores
    rivals = ~np.eye(n_classes, dtype=bool)
    step = max(1, _PAIR_VALUES // n_classes**2)
    for start in range(0, len(kernel), step):
        values = pairwise_values(machine, kernel[start : start + step], labels)
        scores[start : start + step] = values.min(axis=2, where=rivals, initial=WALKOVER)
    return scores


@compiled
def _least_values(
    kernel: np.ndarray,
    alphas: np.ndarray,
    biases: np.ndarray,
    starts: np.ndarray,
    pairs: np.ndarray,
) -> np.ndarray:
    """`class_scores`, transposed, without the array of all pairs. `kernel` is (support, rows), and
    class c's support vectors are those from `starts[c]` to `starts[c + 1]`.
    """
    n_classes, n_rows = len(biases), kernel.shape[1]
    least, values = np.full((n_classes, n_rows), WALKOVER), np.empty(n_rows)
    vectors, pulls = np.zeros(len(kernel) + 3, dtype=np.uintp), np.zeros(len(kernel) + 3)
    for place in range(len(pairs)):
        c, j = pairs[place, 0], pairs[place, 1]
        n = 0
        for side in range(2):
            own, rival, sign = (j, c, -1.0) if side else (c, j, 1.0)
            for i in range(starts[own], starts[own + 1]):
                if alphas[i, rival] != 0:
                    vectors[n], pulls[n], n = i, sign * alphas[i, rival], n + 1
        bias = biases[c, j]
        for row in range(n_rows):
            values[row] = bias
        for t in range(n, n + 3):
            pulls[t] = 0
        for t in range(0, n, 4):  # four at a time, since a pass costs more than its arithmetic
            p, q, r, s = pulls[t], pulls[t + 1], pulls[t + 2], pulls[t + 3]
            w, x, y, z = vectors[t], vectors[t + 1], vectors[t + 2], vectors[t + 3]
            for row in range(n_rows):
                near = p * kernel[w, row] + q * kernel[x, row]
                values[row] += near + r * kernel[y, row] + s * kernel[z, row]
        for row in range(n_rows):
            value, first, second = values[row], least[c, row], least[j, row]
            least[c, row] = value if value < first else first
            least[j, row] = -value if -value < second else second
    return least
