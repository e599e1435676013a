"""A text counts as far as it tells the classes apart."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_wine
from sklearn.linear_model import LinearRegression

from incremental import SFLClassifier
from incremental.datasets import load_table
from incremental.rehearsal.coordinates import with_slot_length
from incremental.rehearsal.encoding import SLOT_LENGTH
from incremental.rehearsal.relevance import explained_shares, text_share
from tests.estimators import reloaded

X, y = load_wine(return_X_y=True, as_frame=True)


def noted(topics=0):
    """The wines with a note of random words. `topics` (n,) shifts each row's vocabulary."""
    drawn = np.random.default_rng(0).zipf(1.3, (9, len(X))) % 3000 + 5000 * np.asarray(topics)
    return X.assign(note=[" ".join(f"w{word}" for word in own) for own in drawn.T])


def learned(rows, labels):
    return SFLClassifier(text_features=["note"], random_state=0).fit(rows, labels)


def length(model):
    return model._state.learned.learner.encoding.slot_length


def test_the_explained_share_is_the_adjusted_r_squared():
    classes = pd.get_dummies(y, drop_first=True)
    plain = [LinearRegression().fit(classes, X[name]).score(classes, X[name]) for name in X]
    adjusted = 1 - (1 - np.array(plain)) * (len(X) - 1) / (len(X) - 3)
    moments = (values.groupby(y).mean().to_numpy() for values in (X, X**2))
    assert_allclose(explained_shares(np.bincount(y), *moments), adjusted)


@pytest.mark.parametrize(
    ("explained", "share"),
    [([0.28, 1, 0.03], 0.25), ([0.01, -0.02, 0.9], 0.02), ([0.01, -0.02, -0.01], 1)],
)
def test_the_share_of_two_slots_beside_one_number(explained, share):
    """In the first case, 1.28 / 128 stands against 0.03."""
    assert text_share(np.array(explained), 2) == pytest.approx(share)


def test_an_idle_note_costs_little():
    rows, without = noted(), SFLClassifier(random_state=0).fit(X[::2], y[::2])
    model = learned(rows[::2], y[::2])
    assert model.score(rows[1::2], y[1::2]) >= without.score(X[1::2], y[1::2]) - 0.03
    assert length(model) < SLOT_LENGTH / 3


@pytest.mark.parametrize("telling", [0, 0.3])
def test_a_note_that_tells_little_leaves_a_table_of_rules_as_easy(telling):
    rows, labels = load_table("car")
    rng, glosses = np.random.default_rng(0), load_table("glosses")[0]["text"]
    notes = rng.choice(glosses, len(rows)) + np.where(
        rng.random(len(rows)) < telling, " " + labels, ""
    )
    train = rng.random(len(rows)) < 0.6
    without = SFLClassifier(random_state=0).fit(rows[train], labels[train])
    both = rows.assign(note=notes)
    found = learned(both[train], labels[train]).score(both[~train], labels[~train])
    assert found > without.score(rows[~train], labels[~train]) - 0.02


def test_a_note_that_comes_to_tell_the_classes_counts_again(tmp_path):
    model = reloaded(learned(noted()[::4], y[::4]), tmp_path)
    assert length(model) < SLOT_LENGTH / 30
    # It counts in full once the numbers have little to add.
    labels = np.random.default_rng(0).permutation(y) + 3
    assert length(model.partial_fit(noted(labels), labels)) > SLOT_LENGTH / 2


def test_another_length_leaves_the_network_as_it_was():
    model = learned(noted(), y)
    learner, table = model._state.learned.learner, model._read(model._state, noted())
    longer = with_slot_length(learner, 2 * length(model))
    assert_allclose(*(own.opinions(table).logs[..., 0] for own in (learner, longer)), atol=1e-3)
    means = [own.sketch.means[:, : table.n_slots].astype(float) for own in (learner, longer)]
    assert_allclose(2 * means[0], means[1], atol=1e-6)


def test_sites_whose_notes_count_unequally_merge():
    ours, theirs = learned(noted()[::3], y[::3]), learned(noted(y)[1::3], y[1::3])
    assert length(ours) < length(theirs) / 2
    assert ours.merge(theirs).score(noted(y)[2::3], y[2::3]) > 0.9
