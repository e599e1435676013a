"""`max_megabytes` bounds the saved model."""

import io

import numpy as np
import pandas as pd
import pytest

from incremental import SFLClassifier, save
from tests.estimators import refused
from tests.rehearsal.streams import learned


def megabytes(model):
    save(model, file := io.BytesIO())
    return len(file.getvalue()) / 1e6


def batch(seed, n=1500, n_classes=5, width=24, **columns):
    rng = np.random.default_rng(seed)
    y = rng.integers(n_classes, size=n)
    X = pd.DataFrame(rng.normal(y[:, None] % 5, size=(n, width))).add_prefix("x")
    return X.assign(**{name: column(n, rng) for name, column in columns.items()}), y


def shops(n, rng):
    return [f"{value * 7919**5:x} limited" for value in rng.integers(3000, size=n).tolist()]


def notes(n, rng):
    return [" ".join(f"w{word}" for word in row) for row in rng.integers(9000, size=(n, 12))]


def ids(n, rng):
    return [f"id{value}" for value in rng.integers(2**62, size=n)]


@pytest.mark.parametrize(
    ("bound", "table", "arguments"),
    [
        (0.2, {}, {}),
        (0.2, {"n": 6000, "width": 4, "id": ids}, {}),
        (0.3, {"shop": shops}, {}),
        (0.4, {"n": 300, "note": notes}, {}),
        (0.4, {"n_classes": 200}, {}),
        (0.3, {}, {"self_training": True}),
        (0.6, {}, {"short_term": True}),
    ],
    ids=["numbers", "identifiers", "categories", "text", "classes", "self-training", "drifting"],
)
def test_the_file_fills_much_of_the_bound_and_no_more(bound, table, arguments):
    model = SFLClassifier(max_megabytes=bound, max_epochs=1, random_state=0, **arguments)
    for X, y in (batch(seed, **table) for seed in range(3)):
        hidden = model.self_training & (np.arange(len(y)) % 2 == 0)
        assert megabytes(model.partial_fit(X, np.where(hidden, np.nan, y))) <= bound
    assert megabytes(model) > 0.4 * bound


@pytest.mark.parametrize(("bound", "table"), [(0.25, {"shop": shops}), (0.5, {})])
def test_a_lowered_bound_holds_from_the_next_batch(bound, table):
    model = learned(batch(0, 4000, **table), max_epochs=2, short_term=not table)
    assert megabytes(model) > bound
    model.set_params(max_megabytes=bound).partial_fit(*batch(1, 5, **table))
    assert megabytes(model) <= bound
    assert model.score(*batch(2, **table)) > 0.9


def test_a_lowered_bound_leaves_the_sketch_the_room_that_the_network_gives_up():
    first, second = batch(0), batch(1, 5)
    lowered = learned(first, max_epochs=2).set_params(max_megabytes=0.2).partial_fit(*second)
    twin = learned(first, second, max_epochs=2, max_megabytes=0.2)
    ours, its = (len(model._state.learned.learner.sketch.rows) for model in (lowered, twin))
    assert ours > 0.8 * its


def test_the_network_narrows_for_classes_that_come_later():
    model = learned(batch(0, n_classes=2), batch(1, n_classes=400), max_megabytes=0.4, max_epochs=1)
    assert megabytes(model) <= 0.4


def test_a_table_too_wide_is_refused_with_a_bound_that_would_do():
    X, y = np.random.default_rng(0).normal(size=(6, 600)), np.arange(6) % 2
    with pytest.raises(ValueError, match="Raise it to") as caught:
        SFLClassifier(max_megabytes=0.1).fit(X, y)
    enough = float(str(caught.value).split("Raise it to ")[1].split()[0])
    assert megabytes(learned((X, y), max_megabytes=enough, max_epochs=1)) <= enough


def test_100_000_columns_are_refused():
    refused(SFLClassifier(), "max_megabytes", np.ones((2, 100_000)), [0, 1])


def test_columns_past_the_bound_are_refused_when_added():
    model = learned(batch(0, 30), max_megabytes=0.1, max_epochs=1)
    with pytest.raises(ValueError, match="max_megabytes"):
        model.add_columns([f"z{n}" for n in range(500)])
