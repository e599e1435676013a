import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.datasets import make_blobs
from sklearn.neighbors import NearestNeighbors

from incremental.core import queries
from incremental.semisupervised.consensus import budget, poll, views
from incremental.semisupervised.consensus.window import expired, lost_classes
from incremental.semisupervised.kernel import kernels, probabilities, scaling


def test_soft_clip_by_hand():
    # asinh(4/3) = ln(4/3 + 5/3)
    assert scaling.soft_clip(np.array([0, 4, -4])) == pytest.approx(np.log(27) * np.r_[0, 1, -1])


def test_robust_scales_are_numpys_median_and_clipped_deviation():
    numbers = np.random.default_rng(0).standard_t(4, (60, 4))
    numbers[:19, 1] = numbers[-9:, [0, 2, 3]] = np.nan
    low, center, high = np.nanquantile(numbers, [0.05, 0.5, 0.95], axis=0, method="nearest")
    expected = center, np.nanstd(numbers.clip(low, high), axis=0)
    np.testing.assert_allclose(scaling.robust_scales(numbers), expected)


def test_spreads_ignore_an_outlier_and_gaps_and_treat_a_flag_as_a_category():
    ramp = np.arange(21.0)
    columns = [ramp, np.where(ramp == 20, 1e9, ramp), ramp % 2, 0 * ramp, ramp * np.nan]
    pulled_in = np.std([1, *range(1, 20), 19])
    expected = [pulled_in, np.std([1, *range(1, 19), 18]), 0.5**0.5, 0, 0]
    assert scaling.robust_scales(np.column_stack(columns))[1] == pytest.approx(expected)


def test_similar_columns_share_a_spread():
    shared = scaling.shared_spreads(np.array([0.001, 0.8, 1, 1.5, 900, 0]))
    assert shared == pytest.approx([0.001, 1, 1, 1, 900, 0])


def test_kernel_width_by_hand():
    squares = cdist(*[[[0], [1], [3]]] * 2, "sqeuclidean")  # 1, 9 and 4
    assert kernels.kernel_width(squares, np.array([0, 1, 0])) == pytest.approx(3 / 7)
    assert kernels.kernel_width(squares, np.array([0, 0, 1])) == 1
    assert kernels.kernel_width(squares, None) == pytest.approx(3 / 14)


def test_rounding_error_picks_no_neighbor():
    grid = np.indices((6, 6)).reshape(2, -1).T
    dots = 1.0 * grid @ grid.T
    noisy = dots * np.random.default_rng(0).normal(1, 1e-14, dots.shape)
    graphs = (views.neighbor_graph(given, k=3).toarray() for given in (noisy, dots))
    np.testing.assert_allclose(*graphs)


def test_nearest_rows_are_scikit_learns_across_several_strips():
    X = np.random.default_rng(0).normal(size=(150, 3))
    distances, expected = NearestNeighbors(n_neighbors=4).fit(X).kneighbors()
    nearest, squares = views.nearest_rows(X @ X.T, 4)
    assert (nearest == expected).all()
    assert squares == pytest.approx(distances**2)


def test_neighbor_graph_by_hand():
    # 0 and 1 choose each other; 3 chooses 1, and the radii are 1, 1 and 2.
    graph = views.neighbor_graph(np.outer([0.0, 1, 3], [0, 1, 3]), k=1).toarray()
    near, far = 2 * np.exp(-2), np.exp(-4)
    a, b = np.sqrt(np.array([near, far]) / (near + far))
    assert graph == pytest.approx(np.array([[0, a, 0], [a, 0, b], [0, b, 0]]))


def test_spreading_sums_the_powers_of_the_graph():
    X = np.random.default_rng(0).normal(size=(30, 2))
    graph, seeds = views.neighbor_graph(X @ X.T), np.zeros((1, 30, 2))
    seeds[0, [0, 1, 2], [0, 0, 1]] = 1
    step = views.REACH * graph.toarray()
    mass = sum(np.linalg.matrix_power(step, t) for t in range(views.STEPS + 1)) @ seeds[0] / [2, 1]
    assert views.spread_labels(graph, seeds)[0] == pytest.approx(mass / mass.sum(1)[:, None])


def test_principal_scores_keep_the_distances_of_a_narrow_table():
    X = np.random.default_rng(0).normal(5, 1, size=(60, 6))
    points = views.principal_scores(X @ X.T)
    assert points.shape == (60, 6)
    assert cdist(points, points) == pytest.approx(cdist(X, X), abs=1e-6)


def test_gaussian_scores_match_scipy():
    points, means = np.random.default_rng(0).normal(size=(2, 3, 2))
    covariance, halfway = np.array([[3.0, 1], [1, 1]]), [[2.5, 0.5], [0.5, 1.5]]
    scores = views.gaussian_scores(points, means[None], covariance[None], 0.5)[0]
    expected = [multivariate_normal(mean, halfway).logpdf(points) for mean in means]
    assert softmax(scores, axis=0) == pytest.approx(softmax(expected, axis=0))


def test_em_moves_a_boundary_that_the_labels_misplace():
    X, y = make_blobs(300, centers=[[-2, 0], [2, 0]], random_state=0)
    seeds = np.zeros((1, 300, 2))
    for label in 0, 1:  # the rightmost rows of each class
        seeds[0, np.argsort(np.where(y == label, X[:, 0], -9))[-4:], label] = 1
    before, after = (
        np.mean(views.mixture_scores(X - X.mean(0), seeds, 0.3, steps)[0].argmax(1) == y)
        for steps in (0, 20)
    )
    assert before < 0.9 < 0.95 < after


def test_stacking_weights_by_hand():
    # Each row is explained by one view alone, so the weights are counts plus the prior.
    likelihoods = np.array([[1.0, 1, 1, 0], [0, 0, 0, 1]])
    assert poll.stacking_weights(likelihoods, np.ones(2)) == pytest.approx([4 / 6, 2 / 6])


def test_the_temperature_that_made_the_labels_is_found():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(4000, 3))
    labels = (scores / 0.5 + rng.gumbel(size=scores.shape)).argmax(axis=1)
    assert probabilities.fit_temperature(scores, labels) == pytest.approx(0.5, rel=0.1)


def test_no_fold_holds_out_a_whole_class():
    assert probabilities.assign_folds(np.array([1, 0, 2, 0, 2])).tolist() == [-1, 0, 3, 1, 4]


@given(st.lists(st.integers(0, 3), min_size=1, max_size=30), st.integers(0, 30))
def test_no_class_pays_while_another_is_larger(labels, excess):
    labels = np.array(labels)
    gone = budget.stalest(labels, np.arange(len(labels)) % 7, excess)
    left = np.bincount(labels[~gone], minlength=4)
    assert gone.sum() == min(excess, len(labels))
    assert (left[labels[gone]] >= left.max() - 1).all()


def test_lost_classes_by_hand():
    labels = np.repeat([0, 1, 2], [4, 2, 7])
    predicted = np.array([1, 1, 1, 0, 0, 0, 0, 0, 0, 2, 2, 2, 2])
    scores = 2 * np.eye(3)[predicted] - 1
    assert lost_classes(scores, labels).tolist() == [0]
    assert lost_classes(scores / 2, labels).tolist() == []


def test_a_class_whose_name_went_to_no_other_rows_is_not_lost():
    assert lost_classes(np.tile([-1, 1], (6, 1)), np.repeat([0, 1], 3)).tolist() == []


def test_a_twin_of_a_picked_row_is_picked_last():
    vectors, worth = np.array([[0.0], [0.0], [5.0]]), np.array([1, 0.9, 0.2])
    assert queries.diverse_picks(vectors, worth, 1.0, 9).tolist() == [0, 2, 1]


def test_matching_temperature_by_hand():
    # A lead of 2 gives odds of 9 to 1 at T = 2 / ln 9.
    found = probabilities.matching_temperature(np.array([[1.0, -1.0]]), 0.9)
    assert found == pytest.approx(2 / np.log(9), rel=0.01)


def test_a_window_by_hand():
    labels, batches = np.array([0, 1, 0, 0, 0]), np.array([1, 1, 2, 3, 3])
    assert expired(labels, batches, window=1).tolist() == [True, False, True, False, False]


def test_rounding_error_gives_a_flag_no_tiny_spread():
    flag = np.array([0, 0, 0, 1e-17, -1e-17, 2e-17, 1, 1.0])
    assert scaling.robust_scales(flag[:, None])[1] == pytest.approx(0.5**0.5)
