import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import confusion_matrix, recall_score

from incremental import AdditiveNB, PublishedSFL

CENTERS = {"a": (0, 0), "b": (0, 1), "c": (1, 1), "d": (1, 0)}


def batch(classes, size=40, seed=0):
    y = np.repeat(list(classes), size)
    noise = np.random.default_rng(seed).normal(0, 0.15, (len(y), 2))
    return np.array([CENTERS[label] for label in y]) + noise, y


@pytest.fixture
def model():
    return PublishedSFL(random_state=0).fit(*batch("bc"))


def reserved(report):
    return [i for i, name in enumerate(report.members[:-1]) if name not in report.trained]


def test_the_first_batch_trains_all_networks_and_later_ones_half(model):
    model.partial_fit(*batch("ad"))
    assert [len(report.trained) for report in model.history_] == [10, 5]


def test_lost_classes_are_still_recalled(model):
    X, y = batch("abcd", seed=1)
    predicted = model.partial_fit(*batch("ad")).predict(X)
    assert recall_score(y, predicted, average=None).min() > 0.85


def test_reserved_networks_keep_their_outputs_while_the_scale_changes(model):
    X, _ = batch("abcd", seed=1)
    before = model.member_outputs(X)
    rows, labels = batch("ad")
    kept = reserved(model.partial_fit(1000 * rows, labels).history_[-1])
    assert_allclose(model.member_outputs(X)[kept][..., 1:3], before[kept], atol=1e-9)


def test_confusions_accumulate_unless_the_network_was_retrained(model):
    X, y = batch("abd", size=30)
    report = model.partial_fit(X, y).history_[-1]
    totals, coverage = np.full(11, 90.0), np.full(11, 3 / 4)
    totals[[*reserved(report), 10]], coverage[[*reserved(report), 10]] = 170, 1
    assert_array_equal(model.confusions_.sum(axis=(1, 2)), totals)
    assert_array_equal(model.coverage_, coverage)
    trained = report.members.index(report.trained[0])
    votes = model.classes_[model.member_outputs(X)[trained].argmax(axis=1)]
    assert_array_equal(model.confusions_[trained], confusion_matrix(y, votes, labels=list("abcd")))


def test_a_new_network_is_made_when_none_can_be_taken():
    model = PublishedSFL(n_networks=1, random_state=0).fit(*batch("bc"))
    report = model.partial_fit(*batch("ad")).history_[-1]
    assert (report.trained, report.n_new_networks) == (("MLP 2",), 1)


def test_the_last_member_is_additive_naive_bayes(model):
    alone = AdditiveNB().fit(*batch("bc")).partial_fit(*batch("ad"))
    X, _ = batch("abcd", seed=1)
    assert_allclose(model.partial_fit(*batch("ad")).member_outputs(X)[-1], alone.predict_proba(X))


def test_probabilities_are_the_normalized_weighted_vote(model):
    X, _ = batch("abcd", size=2)
    outputs = model.partial_fit(*batch("ad")).member_outputs(X)
    weights = model.impact_weights_.to_numpy()
    vote = np.array([np.average(outputs[..., k], 0, weights[:, k]) for k in range(4)]).T
    assert_allclose(model.predict_proba(X), vote / vote.sum(axis=1, keepdims=True))


def test_explain_accounts_for_each_prediction(model):
    X, _ = batch("abcd", size=2)
    lines = model.partial_fit(*batch("ad")).explain(X)
    assert_array_equal(lines["prediction"].groupby("row").first(), model.predict(X))
    assert_allclose(lines["share"].groupby("row").sum(), 1)
    line = lines.loc[(0, "NB")]
    assert line["vote"] == "a"
    assert line["weight"] == model.impact_weights_.loc["NB", "a"]


def test_explain_keeps_a_frames_index():
    X = pd.DataFrame({"size": [1, 9, 2]}, index=["c", "a", "c"])
    lines = PublishedSFL(n_networks=1, random_state=0).fit(X, [0, 1, 0]).explain(X)
    assert lines.index.get_level_values("row").tolist() == list("ccaacc")


def test_verbose_shows_progress_and_changes_nothing(model, capsys):
    X, y = batch("bc")
    loud = PublishedSFL(random_state=0, verbose=True).fit(X, y)
    assert "Batch 1" in capsys.readouterr().err
    assert_array_equal(loud.predict_proba(X), model.predict_proba(X))


@pytest.mark.parametrize(
    "change", [{"diversity": 2}, {"n_networks": 0}, {"sampling": "x"}, {"learning_rate": np.nan}]
)
def test_a_bad_argument_is_named(change):
    with pytest.raises(ValueError, match=next(iter(change))):
        PublishedSFL(**change).fit(*batch("ab"))


def test_a_prior_multiplies_the_vote_at_once(model):
    X, _ = batch("bc", size=3)
    expected = model.predict_proba(X) * [3, 1]
    for prior in {"c": 0.25, "b": 0.75}, [3, 1]:
        found = model.set_params(prior=prior).predict_proba(X)
        assert_allclose(found, expected / expected.sum(axis=1, keepdims=True))


def test_the_rows_worth_labeling_lie_between_classes(model):
    assert model.worth_labeling([[0, 1], [0.5, 1], [1, 1]], 1).tolist() == [1]


def test_novelty_flags_about_one_ordinary_row_in_twenty(model):
    for seed in range(1, 5):
        model.partial_fit(*batch("bc", size=100, seed=seed))
    assert 0.01 < np.mean(model.novelty(batch("bc", size=500, seed=9)[0]) > 0.95) < 0.1
    assert model.novelty([[0.5, 1]]) > 0.95


def test_the_votes_of_two_rows_are_no_measure_for_novelty_after_hundreds():
    model = PublishedSFL(max_epochs=5, random_state=0).fit(*batch("bc", size=1))
    with pytest.raises(ValueError, match="one more batch"):
        model.partial_fit(*batch("bc", size=300, seed=1)).novelty([[0.5, 1]])
    assert model.partial_fit(*batch("bc", size=100, seed=2)).novelty([[0.5, 1]]) > 0.95


def test_the_observed_prior_serves_accuracy_without_drowning_the_vote():
    rng = np.random.default_rng(0)
    y = (rng.random(3000) < 0.08).astype(int)
    X, model = rng.normal(2.5 * y)[:, None], PublishedSFL(max_epochs=5, random_state=0)
    for rows in np.split(np.arange(1500), 5):
        model.partial_fit(X[rows], y[rows])
    # Bayes's rule cuts at 1.25 + ln(0.92 / 0.08) / 2.5.
    best = np.mean((X[1500:, 0] > 2.227) == y[1500:])
    assert model.score(X[1500:], y[1500:]) < best - 0.01
    assert model.set_params(prior="observed").score(X[1500:], y[1500:]) > best - 0.01
