"""A one-against-one SVM that libsvm fits, kept as plain arrays."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from warnings import warn

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import _libsvm

from incremental.semisupervised.kernel.kernels import rbf_kernel

WALKOVER = 1e3  # the decision value against a class that has no rows
_MOST_ITERATIONS = 10**6  # huge kernel values or costs can stall libsvm; it warns instead
_QUICK_ROWS = 3000  # libsvm solves this many in about a second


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

    def placed(self, rows: np.ndarray) -> "KernelSVM":
        """The same machine over more rows, of which this mask marks its own."""
        alphas = np.zeros((len(rows), len(self.biases)))
        alphas[rows] = self.alphas
        return KernelSVM(alphas, self.biases)

    def with_classes(self, sources: np.ndarray) -> "KernelSVM":
        """The machine whose class c was class `sources[c]`, or is new if that is −1."""
        known = sources >= 0
        biases = np.where(
            np.outer(known, known), self.biases[np.ix_(sources, sources)], walkovers(known)
        )
        return KernelSVM(self.alphas[:, sources] * known, biases)


def walkovers(present: np.ndarray) -> np.ndarray:
    """The biases under which a class without rows loses to every class that has some."""
    return WALKOVER * np.subtract.outer(present.astype(float), present)


def among(matrix: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The rows and columns of a mask."""
    return matrix if chosen.all() else matrix[chosen].compress(chosen, axis=1)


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

    vectors, coefficients, intercepts = _solved(among(kernel, used), labels[used], costs[used])
    support = np.flatnonzero(used)[vectors]

    # libsvm lists a vector's rivals in order, leaving out its own class.
    slots = np.arange(len(classes) - 1)
    own = np.searchsorted(classes, labels[support])
    rivals = classes[slots + (slots >= own[:, None])]
    alphas[support[:, None], rivals] = np.abs(coefficients.T)

    first, second = (classes[side] for side in np.triu_indices(len(classes), 1))
    biases[first, second], biases[second, first] = intercepts, -intercepts
    return KernelSVM(alphas, biases)


def _solved(
    kernel: np.ndarray, labels: np.ndarray, costs: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By the binding under `SVC`, whose checks take several times as long as a small problem."""
    _libsvm.set_verbosity_wrap(0)
    problem = np.ascontiguousarray(kernel), labels.astype(float)
    options = {"kernel": "precomputed", "sample_weight": costs, "max_iter": _MOST_ITERATIONS}
    if len(labels) <= _QUICK_ROWS:
        found = _libsvm.fit(*problem, **options)
    else:  # Ctrl-C doesn't reach libsvm, but it does reach a caller that only waits for it
        pool = ThreadPoolExecutor(1)
        solving = pool.submit(_libsvm.fit, *problem, **options)
        pool.shutdown(wait=False)
        found = solving.result()
    support, _, _, coefficients, intercepts, _, _, stalled, *_ = found
    if stalled:
        warn("libsvm stopped early. Scale the columns, or lower C.", ConvergenceWarning, 2)
    return support, coefficients, intercepts


def class_scores(machine: KernelSVM, kernel: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each class's smallest decision value against a rival, (rows, C); (−f, f) for two classes.

    `kernel` has a column for each training row, and `labels` are those rows' classes. The
    highest score names the predicted class, and is the row's margin.
    """
    n_classes, support = len(machine.biases), np.flatnonzero(machine.support)
    support = support[np.argsort(labels[support], kind="stable")]
    starts = np.searchsorted(labels[support], np.arange(n_classes + 1))
    alphas, columns = machine.alphas[support], np.ascontiguousarray(kernel.T[support])
    scores = np.full((n_classes, len(kernel)), WALKOVER)
    places = np.arange(len(support))
    for c in range(n_classes - 1):
        # Class c's duels with every later class: equation 4 over its own rows, less their pulls.
        own, later, end = slice(starts[c], starts[c + 1]), slice(c + 1, None), starts[c + 1]
        values = decision_values(alphas[own, later].T, columns[own], machine.biases[c, later, None])
        rivals = alphas[end:, c], places[: len(support) - end], starts[later] - end
        values -= csr_array(rivals, (len(values), len(support) - end)) @ columns[end:]
        np.minimum(scores[c], values.min(axis=0), out=scores[c])
        np.minimum(scores[later], np.negative(values, out=values), out=scores[later])
    return np.ascontiguousarray(scores.T)


def training_margins(
    dots: np.ndarray, labels: np.ndarray, machine: KernelSVM, gamma: float
) -> np.ndarray:
    """Gao et al.'s equation 19 (reconstructed): the training rows' margins, from the kept l_ij.

    A margin is taken toward the row's own label, so it is negative for a misclassified row.
    """
    support, lengths = machine.support, dots.diagonal()
    kernel = rbf_kernel(dots[:, support], lengths, lengths[support], gamma)
    scores = class_scores(machine.take(support), kernel, labels[support])
    return scores[np.arange(len(labels)), labels]
