import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from incremental.semisupervised.kernel import kernels
from incremental.semisupervised.kernel import machine as svm
from incremental.semisupervised.kernel.rows import Vectors

ROWS = np.array([[1.0, 0.0], [1.0, 2.0]])


def gram(X, Z, gamma=0.5):
    return np.exp(-gamma * cdist(X, Z, "sqeuclidean"))


def blobs(n_classes):
    return make_blobs(90, centers=n_classes, cluster_std=3, random_state=0)


def test_dot_products_by_hand():
    assert kernels.dot_products(ROWS, ROWS).tolist() == [[1, 1], [1, 5]]


def test_rbf_kernel_by_hand():
    kernel = kernels.rbf_kernel([[1, 1], [1, 5]], [1, 5], [1, 5], gamma=0.25)
    assert kernel == pytest.approx(np.array([[1, 1 / np.e], [1 / np.e, 1]]))


@pytest.mark.parametrize("seed", range(5))
def test_rbf_kernel_matches_explicit_differences_and_is_one_for_duplicates(seed):
    X = np.random.default_rng(seed).normal(size=(20, 300))
    lengths = kernels.squared_lengths(X)
    kernel = kernels.rbf_kernel(kernels.dot_products(X, X), lengths, lengths, 0.01)
    assert kernel == pytest.approx(gram(X, X, 0.01))
    assert (kernel.diagonal() == 1).all()


def test_polynomial_kernel_by_hand():
    assert kernels.polynomial_kernel([[1, 5]], 2).tolist() == [[4, 36]]


def test_decision_values_by_hand():
    assert svm.decision_values([[0.5, 0.25]], [2, -2], 0.1) == pytest.approx([0.6])


def test_support_vector_bias_by_hand():
    assert svm.support_vector_bias([1, 0.25], [2, -2], 1) == pytest.approx(-0.5)


def test_every_free_support_vector_gives_the_solvers_bias():
    X, y = blobs(2)
    kernel, signs = gram(X, X), 2 * y - 1
    machine = svm.fit_svm(kernel, y, np.full(90, 10.0), 2)
    alphas = machine.alphas.sum(axis=1)
    free = np.flatnonzero((alphas > 0) & (alphas < 10))
    biases = [svm.support_vector_bias(kernel[i], alphas * signs, signs[i]) for i in free]
    assert biases == pytest.approx([machine.biases[1, 0]] * len(free), abs=2e-3)


def test_unit_length_by_hand():
    assert kernels.unit_length([[3, 4], [0, 0]]).tolist() == [[0.6, 0.8], [0, 0]]


@pytest.mark.parametrize("n_classes", [2, 3, 40])
def test_decision_values_match_scikit_learn(n_classes):
    X, y = blobs(n_classes)
    weights = np.random.default_rng(0).uniform(0.5, 2, 90)
    machine = svm.fit_svm(gram(X, X), y, 10 * weights, n_classes)
    peer = SVC(C=10, gamma=0.5, decision_function_shape="ovo").fit(X, y, weights)
    duels = np.full((90, n_classes, n_classes), np.inf)
    first, second = np.triu_indices(n_classes, 1)
    values = peer.decision_function(X + 0.3).reshape(90, -1) * (-1 if n_classes == 2 else 1)
    duels[:, first, second], duels[:, second, first] = values, -values
    found = svm.class_scores(machine, gram(X + 0.3, X), y)
    assert found == pytest.approx(duels.min(axis=2), abs=1e-6)


def test_a_class_scores_its_worst_duel():
    biases = np.array([[0, 2, 0.5], [-2, 0, 1], [-0.5, -1, 0]])
    machine = svm.KernelSVM(np.zeros((1, 3)), biases)
    assert svm.class_scores(machine, np.ones((1, 1)), np.array([0])).tolist() == [[0.5, -2, -1]]


def test_a_class_without_rows_never_wins_and_changes_no_other_score():
    X, y = blobs(2)
    kernel, costs = gram(X, X), np.ones(90)
    two = svm.fit_svm(kernel, y, costs, 2)
    for three in svm.fit_svm(kernel, 2 * y, costs, 3), two.with_classes(np.array([0, -1, 1])):
        scores = svm.class_scores(three, kernel, 2 * y)
        assert scores[:, [0, 2]] == pytest.approx(svm.class_scores(two, kernel, y))
        assert (scores.argmax(axis=1) != 1).all()


def test_a_problem_that_stalls_the_solver_ends_with_a_warning():
    X, y = np.random.default_rng(0).normal(0, 1e3, (30, 2)), np.arange(30) % 2
    with pytest.warns(ConvergenceWarning):
        svm.fit_svm(kernels.polynomial_kernel(X @ X.T, 2), y, np.full(30, 10.0), 2)


def test_a_large_problem_solved_in_a_thread_gives_the_same_machine(monkeypatch):
    X, y = make_blobs(40, random_state=0)
    problem = X @ X.T, y, np.ones(40), 3
    expected = svm.fit_svm(*problem).alphas
    monkeypatch.setattr(svm, "_QUICK_ROWS", 10)
    assert np.array_equal(svm.fit_svm(*problem).alphas, expected)


def test_codes_have_the_dot_products_of_one_hot_columns():
    rng = np.random.default_rng(0)
    numbers, heights = rng.normal(size=(9, 2)), rng.uniform(size=9)
    codes = np.column_stack([rng.choice([-1, 0, 1], 9), rng.choice([-1, 2, 3], 9)])
    vectors = Vectors((numbers[:4], numbers[4:]), numbers > 9, codes, heights, np.ones(4))
    plain = np.hstack([numbers, (codes[:, :, None] == np.arange(4)).sum(1) * heights[:, None]])
    chosen = np.arange(9) % 3 > 0
    assert vectors.dots(vectors, chosen) == pytest.approx(plain @ plain[chosen].T)
    assert vectors.lengths == pytest.approx((plain**2).sum(axis=1))
    assert vectors.written_out() == pytest.approx(plain)
