"""`SFLClassifier.drifting()` forgets what is contradicted, and keeps what is merely absent."""

from copy import copy

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.metrics import log_loss, recall_score

from incremental import SFLClassifier, save
from tests.estimators import fruit, refused, reloaded

TRADE = {"apple": "cherry", "cherry": "apple"}


def traded(*classes, **options):
    X, y = fruit(*classes, **options)
    return X, np.array([TRADE.get(label, label) for label in y], dtype=object)


def taught(batches, model=None, **changes):
    model = model or SFLClassifier.drifting(random_state=0, **changes)
    for batch in batches:
        model.partial_fit(*batch)
    return model


@pytest.fixture(scope="module")
def before():
    return taught(fruit(size=25, seed=seed) for seed in range(12))


@pytest.fixture(scope="module")
def after(before):
    """Two classes have traded labels, and the plums have been away since."""
    batches = (traded("apple", "cherry", "lemon", size=30, seed=20 + s) for s in range(4))
    return taught(batches, copy(before))


TEST = traded(size=50, seed=99)


def test_a_trade_is_followed_and_an_absent_class_is_kept(after):
    assert after.score(*TEST) > 0.97
    unwrapped = copy(after).set_params(short_term=False).partial_fit(*fruit("lemon", seed=50))
    assert unwrapped.score(*TEST) < 0.6


def test_classes_that_go_away_after_a_trade_keep_their_new_meanings(after):
    model = taught([fruit("lemon", "plum", size=100, seed=40)], copy(after))
    assert model.score(*traded("apple", "cherry", size=50, seed=99)) > 0.9


def test_a_trade_is_still_followed_once_columns_have_been_dropped(after):
    gone = ["width", "height"]
    assert copy(after).drop_columns(gone).score(TEST[0].drop(columns=gone), TEST[1]) > 0.97


@pytest.mark.parametrize("size", [5, 25, 100])
def test_recovery_is_counted_in_rows(before, size):
    X, y = traded(size=75, seed=30)
    rows = np.random.default_rng(0).permutation(300).reshape(-1, size)
    assert taught(((X.iloc[at], y[at]) for at in rows), copy(before)).score(*TEST) > 0.97


@pytest.mark.parametrize("size", [200, 1000])
def test_a_batch_that_every_member_gets_wrong_is_followed_at_once(size):
    X = np.random.default_rng(0).normal(size=(4, size, 3))
    y = (X[:, :, 0] > 0) ^ (np.arange(4)[:, None] >= 2)
    assert taught(zip(X[:3], y[:3], strict=True)).score(X[3], y[3]) > 0.8


def test_one_small_batch_is_learned_as_well_as_with_more_epochs():
    X, y = load_digits(return_X_y=True)
    few, many = (taught([(X[:300], y[:300])], max_epochs=n) for n in (4, 10))
    losses = [log_loss(y[300:], model.predict_proba(X[300:])) for model in (few, many)]
    assert losses[0] < 1.1 * losses[1]


def test_a_label_that_was_given_up_stays_so_through_a_pause(before):
    batches = [fruit(size=25, seed=seed) for seed in range(50, 56)]
    model = taught(((X, np.where(y == "plum", "lemon", y)) for X, y in batches), copy(before))
    model.partial_fit(*fruit("apple", "cherry", "lemon", size=70, seed=60))
    assert (model.predict(fruit("plum", seed=99)[0]) == "lemon").all()


def test_a_file_that_is_sorted_by_class_loses_none():
    X, y = load_digits(return_X_y=True)
    batches = np.array_split(np.argsort(y[:1400], kind="stable"), 20)
    model = taught((X[rows], y[rows]) for rows in batches)
    assert recall_score(y[1400:], model.predict(X[1400:]), average=None).min() > 0.6


def overlapping(seed, n, rare_share=0.15):
    rng = np.random.default_rng(seed)
    y = (rng.random(n) < rare_share).astype(int)
    return rng.normal(1.1 * y[:, None], size=(n, 2)), y


def test_a_batch_of_the_rare_class_does_not_contradict_the_common_one():
    model = taught([*(overlapping(seed, 400) for seed in range(4)), overlapping(4, 400, 1)])
    assert model._state.learned.short_term.presence.absent.tolist() == [True, False]
    assert model.score(*overlapping(5, 2000)) > 0.8


def test_a_common_class_is_followed_under_a_new_name():
    def renamed(seed, n):
        X, y = overlapping(seed, n)
        return X, np.where(y == 0, 2, y)

    model = taught(overlapping(seed, 200) for seed in range(10))
    for seed in range(10, 16):
        model.partial_fit(*renamed(seed, 200))
        assert seed < 11 or model.score(*renamed(99, 1000)) > 0.8


def test_merges_do_not_wear_a_rare_class_away():
    def rows(seed, n):
        X = np.random.default_rng(seed).integers(4, size=(n, 4))
        return X, X.sum(axis=1) > 8

    model = taught(rows(seed, 200) for seed in range(6))
    for seed in range(10, 13):
        model = model.merge(taught([rows(seed, 20)]))
    X, y = rows(99, 2000)
    assert recall_score(y, model.predict(X)) > 0.9


def test_classes_that_come_one_at_a_time_are_all_kept():
    names = ["apple", "cherry", "lemon", "plum"]
    batches = [fruit(name, size=100, seed=seed) for name in names for seed in range(2)]
    assert taught(batches).score(*fruit(size=50, seed=99)) > 0.97


def test_a_saved_model_goes_on_as_its_twin_does(after, tmp_path):
    twins = [taught([traded(seed=40)], m) for m in (copy(after), reloaded(after, tmp_path))]
    np.testing.assert_array_equal(*(model.predict_proba(TEST[0]) for model in twins))


def test_the_trade_outlives_changes_of_classes_and_columns(after):
    X, y = TEST
    model = copy(after).relabel({"apple": "pome", "lemon": "other", "plum": "other"})
    assert model.score(X, np.select([y == "apple", y == "cherry"], ["pome", y], "other")) > 0.97
    assert copy(after).retire("lemon").score(X[y != "lemon"], y[y != "lemon"]) > 0.97
    model = copy(after).drop_columns("seeds").add_columns("weight")
    X = X.drop(columns="seeds").assign(weight=np.linspace(0, 1, len(X)))
    assert model.score(X, y) > 0.97
    assert model.partial_fit(X[::2], y[::2]).score(X, y) > 0.97


def test_the_trade_outlives_a_merge(after):
    other = taught([fruit("lemon", size=40, seed=7)])
    assert min(after.merge(other).score(*TEST), other.merge(after).score(*TEST)) > 0.97


def test_no_site_of_a_merge_overrules_the_other_in_its_own_region():
    X = np.random.default_rng(0).uniform(0, 4, (3000, 2))
    y, west = X.astype(int).sum(axis=1) % 2, X[:, 0] < 2
    sites = [np.array_split(np.flatnonzero(own[:2000]), 8) for own in (west, ~west)]
    one, other = (taught((X[at], y[at]) for at in batches) for batches in sites)
    right = (one.merge(other).predict(X) == y)[2000:]
    assert min(right[west[2000:]].mean(), right[~west[2000:]].mean()) > 0.9


def test_a_merged_model_knows_both_sites_and_follows_a_trade():
    sites = taught([fruit("apple", "cherry", size=40)]), taught([fruit("lemon", "plum", size=40)])
    model = sites[0].merge(sites[1])
    assert model.score(*fruit(seed=1)) > 0.97
    assert taught((traded(size=25, seed=s) for s in range(2, 6)), model).score(*TEST) > 0.97


def test_every_member_is_shown(after):
    lines = after.explain(TEST[0][:1]).loc[0]
    names = ["confusion", "young forest", "old forest", "Kalman filter", "linear filter"]
    assert list(lines.index[-5:]) == names
    assert lines.loc["young forest", "vote"] == "cherry" != lines.loc["sketch", "vote"]


def test_a_second_pass_is_no_test_of_the_members(after):
    once = taught([traded(size=25, seed=60)], copy(after))
    twice = taught([traded(size=25, seed=60)], copy(once))
    assert twice.impact_weights_.equals(once.impact_weights_)


def test_the_file_is_within_its_bound_and_too_low_a_bound_is_refused(tmp_path):
    rng = np.random.default_rng(0)
    noise = [(rng.normal(size=(500, 5)), rng.integers(9, size=500)) for _ in range(4)]
    save(taught(noise, max_megabytes=0.5), tmp_path / "model.npz")
    assert (tmp_path / "model.npz").stat().st_size < 0.5e6
    refused(SFLClassifier.drifting(max_megabytes=0.2), "max_megabytes", *noise[0])


def test_the_filter_does_not_give_away_the_only_row_of_a_class():
    X, y = np.random.default_rng(0).normal(size=(200, 40)), np.arange(200) % 2
    y[0] = 2
    learned = taught([(X, y)])._state.learned
    rule = learned.short_term.filter
    # The precision times a class's weights is the sum of its rows' features. The inputs come last.
    found = np.linalg.solve(rule.covariance, rule.weights[:, 2])[-40:]
    true = learned.learner.encoding.scales.scaled(X[:1])[0]
    assert 0.5 < np.corrcoef(found, true)[0, 1] < 0.95


def test_the_linear_filter_follows_a_wide_rule_that_turns_round():
    rng = np.random.default_rng(0)
    X, rule = rng.normal(size=(2000, 25)), rng.normal(size=25)
    y = (X @ rule > 0) ^ (np.arange(2000) >= 1000)
    model = SFLClassifier.drifting(random_state=0)
    for rows in np.split(np.arange(1400), 14):
        model.partial_fit(X[rows], y[rows])
    right = (model.member_outputs(X[1400:]).argmax(axis=2) == y[1400:]).mean(axis=1)
    assert model.impact_weights_.index[right.argmax()] == "linear filter"
    assert model.score(X[1400:], y[1400:]) > 0.85


def test_a_rule_in_a_column_of_many_categories_is_followed():
    rng = np.random.default_rng(0)
    shops, rules = rng.integers(40, size=3000), rng.integers(2, size=(2, 40))
    X = pd.DataFrame({"shop": np.char.add("shop ", shops.astype(str)), "x": rng.normal(size=3000)})
    y = rules[(np.arange(3000) >= 2000).astype(int), shops]
    model = taught((X.iloc[rows], y[rows]) for rows in np.split(np.arange(2600), 26))
    assert model.score(X[2600:], y[2600:]) > 0.9


def test_the_end_of_a_long_batch_counts_most():
    X = np.random.default_rng(0).normal(size=(3000, 3))
    y = (X[:, 0] > 0) ^ (np.arange(3000) >= 1500)
    model = taught([(X[:2000], y[:2000])])
    young = model.impact_weights_.index.get_loc("young forest")
    assert np.mean(model.member_outputs(X[2000:])[young].argmax(axis=1) == y[2000:]) > 0.9
