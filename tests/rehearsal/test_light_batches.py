"""A batch whose weights are all small counts as fewer rows."""

import numpy as np
import pytest
from sklearn.datasets import make_classification

from incremental import SFLClassifier
from tests.estimators import ALL, each

X, y = make_classification(1500, 8, n_informative=6, n_classes=4, class_sep=2, random_state=0)
PARTS, TEST = np.split(np.arange(1000), 8), slice(1000, None)


@pytest.mark.parametrize(("usual", "now", "worth"), [(1, 0.1, 0.1), (0.5, 0.1, 0.2), (9, 1, 1)])
def test_worth_by_hand(usual, now, worth):
    learner = SFLClassifier().fit(X[:99], y[:99], np.full(99, usual))._state.learned.learner
    assert learner.worth(np.full(5, now)) == pytest.approx(worth)


@each({name: ALL[name] for name in ("sfl", "sfl-drifting", "sfl-semi")})
@pytest.mark.parametrize("weight", [0.01, 1e-30])
def test_light_batches_of_wrong_labels_do_no_harm(make, weight):
    model = make()
    for rows in PARTS[:4]:
        model.partial_fit(X[rows], y[rows])
    before = model.score(X[TEST], y[TEST])
    for rows in PARTS[4:]:
        model.partial_fit(X[rows], (y[rows] + 1) % 4, sample_weight=np.full(len(rows), weight))
    assert model.score(X[TEST], y[TEST]) > before - 0.02


def test_a_new_class_is_learned_from_a_light_batch():
    first, later = np.flatnonzero(y[:500] > 0), slice(500, 1000)
    models = [
        ALL["sfl"]().fit(X[first], y[first]).partial_fit(X[later], y[later], sample_weight=weight)
        for weight in (1, 1e-6)
    ]
    full, light = (model.score(X[TEST], y[TEST]) for model in models)
    assert light > full - 0.02
