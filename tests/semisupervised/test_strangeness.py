from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.datasets import make_blobs

from incremental import SemiSupervisedSVC, load, save
from incremental.semisupervised.kernel.rows import latest_sample
from incremental.semisupervised.kernel.strangeness import STIFFNESS, patch_distance, strangeness
from tests.estimators import fruit

CENTERS = [[0, 0, 0], [5, 0, 0], [0, 5, 0]]
MAKERS = [
    SemiSupervisedSVC,
    SemiSupervisedSVC.drifting,
    lambda: SemiSupervisedSVC.paper(scaling="auto"),
]


def blobs(n, seed):
    return make_blobs(n, centers=CENTERS, random_state=seed)


def test_an_odd_row_that_often_recurs_does_not_hide_strangers():
    X, y = blobs(300, 0)
    X[:30], y[:30] = -12, 0
    model = SemiSupervisedSVC(random_state=0).fit(X, y)
    assert np.mean(model.novelty(blobs(60, 1)[0] + [0, 0, 6]) > 0.95) > 0.9


def test_patch_distance_by_hand():
    # Neighbors at (−1, 1) and (1, 1) get half each: 1² + 0.1 × (2/4 + 2/4). Alone, one gives 2.2.
    offsets = np.tile(2 * np.eye(2), (2, 1, 1))
    usable = np.array([[True, True], [True, False]])
    assert patch_distance(offsets, usable) ** 2 == pytest.approx([1.1, 2.2])


@pytest.mark.parametrize(("step", "used"), [(-0.6, [0, 2, 4, 6]), (0.2, [0, 4, 6])])
def test_strangeness_is_the_least_cost_over_the_nearest_class_less_near_copies(step, used):
    held = np.random.default_rng(0).normal(size=(8, 3))
    labels, x = np.arange(8) % 2, held[2] + step
    own = held[used] - x

    def cost(free):
        w = np.append(free, 1 - free.sum())
        return np.sum((w @ own) ** 2) + STIFFNESS * w**2 @ np.sum(own**2, axis=1)

    found = strangeness(x[None] @ held.T, np.array([x @ x]), held @ held.T, labels, np.arange(8))
    assert found**2 == pytest.approx(minimize(cost, np.zeros(len(used) - 1)).fun, rel=1e-4)


@pytest.mark.parametrize("make", MAKERS)
def test_after_one_fit_novelty_is_calibrated_and_finds_a_new_class(make):
    model, fresh = make().fit(*blobs(450, 0)), blobs(1500, 1)[0]
    assert 0.02 < np.mean(model.novelty(fresh) > 0.95) < 0.09
    assert np.mean(model.novelty(fresh)) == pytest.approx(0.5, abs=0.05)
    strangers = fresh[:60] + np.array([0, 0, 9])
    assert np.mean(model.novelty(strangers) > 0.95) > 0.9
    assert "strangers" in " ".join(model.partial_fit(strangers).history_[-1].alarms)


def test_it_stays_calibrated_once_the_budget_is_full():
    model = SemiSupervisedSVC(max_rows=200, random_state=0)
    for seed in range(12):
        model.partial_fit(*blobs(100, seed))
    assert 0.02 < np.mean(model.novelty(blobs(1500, 99)[0]) > 0.95) < 0.09


def test_a_pseudo_label_makes_no_stranger_familiar_and_a_label_does():
    model = SemiSupervisedSVC(random_state=0).fit(*blobs(150, 0))
    strangers = np.random.default_rng(0).normal([-6, 0, 0], 0.5, (120, 3))
    assert len(model.partial_fit(strangers[:60]).pseudo_labels_) > 10
    assert np.median(model.novelty(strangers[60:])) > 0.95
    assert np.median(model.partial_fit(strangers[:60], [3] * 60).novelty(strangers[60:])) < 0.5


def test_copies_of_one_row_and_a_single_row():
    model = SemiSupervisedSVC(scaling=None).fit([[1.0, 1.0]], [0])
    with pytest.raises(ValueError, match="one more batch"):
        model.novelty([[1, 1]])
    same, other = model.partial_fit(np.ones((40, 2)), [0] * 40).novelty([[1, 1], [1, 30]])
    assert same == pytest.approx(0.5)
    assert other > 0.95


@pytest.mark.parametrize("name", ["svm", "svm-drifting", "svm-soft-start", "svm-waiting"])
def test_a_model_of_format_1_tells_at_once(name):
    folder = Path(__file__).parents[1] / "saved" / "format1"
    model, rows = load(folder / f"{name}.npz"), fruit("apple", "cherry", "lemon", seed=9)[0]
    far = fruit("plum", seed=9)[0]
    assert np.median(model.novelty(rows)) < 0.8 < 0.95 < np.median(model.novelty(far))


def test_the_published_method_goes_on_when_cleaning_has_dropped_every_true_label(tmp_path):
    rng, centers = np.random.default_rng(0), np.repeat([[-1.0, 0], [1, 0]], 30, axis=0)
    model = SemiSupervisedSVC.paper(scaling=None, gamma=0.1, soft_start=0, rho=1000, max_rows=1)
    model.fit([[-2.5, 0], [-2.6, 0], [2.5, 0], [2.6, 0]], [0, 0, 1, 1])
    for _ in range(6):
        model.partial_fit(rng.normal(centers, 0.2))
    assert len(model.pseudo_labels_) == len(model.training_rows_)
    assert model.predict([[-1, 0], [1, 0]]).tolist() == [0, 1]
    save(model, tmp_path / "model.npz")
    familiar, strange = load(tmp_path / "model.npz").novelty([[1, 0], [0, 9]])
    assert familiar < 0.95 < strange


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("correction", [0, 0.01])
def test_a_batch_that_comes_three_times_leaves_novelty_calibrated(make, correction):
    model, (X, y) = make(), blobs(300, 0)
    for turn in range(3):
        model.partial_fit(X + turn * correction, y)
    assert 0.02 < np.mean(model.novelty(blobs(1500, 1)[0]) > 0.95) < 0.09


@pytest.mark.parametrize("make", MAKERS)
def test_one_noisy_batch_hides_strangers_only_until_others_have_come(make):
    model, (X, y) = make().fit(*blobs(300, 0)), blobs(150, 1)
    model.partial_fit(X + np.random.default_rng(0).normal(0, 4, X.shape), y)
    for seed in 2, 3:
        model.partial_fit(*blobs(300, seed))
    assert 0.02 < np.mean(model.novelty(blobs(1500, 4)[0]) > 0.95) < 0.09


def test_the_latest_rows_of_a_sorted_batch_are_not_its_last():
    labels, batches = np.tile([0, 0, 0, 1], 500), np.repeat([1, 2], 1000)
    sample = latest_sample(labels, batches, 200, 200)
    assert np.bincount(labels[sample]).tolist() == [150, 50]
    assert sample.min() >= 1000
    assert sample.mean() == pytest.approx(1500, abs=60)
