"""Columns of free text: their features, how they are told from categories, and their life."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from incremental import AdditiveNB, SemiSupervisedSVC, SFLClassifier, distributed
from incremental.inputs.text import pieces, text_features, text_vectors, words
from tests.estimators import ALL, each, fruit, refused, reloaded

EDITABLE = {name: ALL[name] for name in ("nb", "sfl", "svm")}
TOPICS = {
    "card": "card stolen blocked replacement plastic",
    "loan": "loan interest mortgage borrowing repayment",
    "login": "password login locked username reset",
}
FILLER = "please can you help with my the today again about need why is not"
LONG_NAMES = ["sent back by the customer", "lost on the way there", "held up at the border"]


def requests(size=12, seed=0):
    """Sentences of three words on their topic and three on none, the classes taking turns."""
    rng, y = np.random.default_rng(seed), np.array(list(TOPICS) * size, dtype=object)
    chosen = [[*rng.choice(TOPICS[k].split(), 3), *rng.choice(FILLER.split(), 3)] for k in y]
    return pd.DataFrame({"text": [" ".join(rng.permutation(row)) for row in chosen]}), y


X, y = requests()
LATER, _ = requests(seed=1)
NOISE = np.random.default_rng(0).normal(size=len(y))


def is_text(model):
    return "text" in model.column_kinds_.values()


def test_words_ignore_case_form_and_punctuation_but_keep_marks_and_symbols():
    assert words("CAFE\u0301, \uff21\uff22?! 5€") == ["café", "ab", "5", "€"]
    assert words("किताब है") == ["किताब", "है"]


def test_the_features_of_a_short_text_by_hand():
    assert pieces("top") == pytest.approx(
        {"<to": 0.65, "<top": 0.65, "top": 0.52, "top>": 0.52, "op>": 0.416}
    )
    assert set(pieces("银行卡")) == {"银", "行", "卡", "银行", "行卡"}
    assert set(text_features("a b a")) == {"<a>", "<b>", " a", " b", "a b", "b a"}


def test_vectors_keep_the_cosines_of_the_features():
    exact = pd.DataFrame(map(text_features, X.text)).fillna(0).to_numpy()
    exact = exact / np.linalg.norm(exact, axis=1, keepdims=True)
    vectors = text_vectors(list(X.text))
    errors = vectors @ vectors.T - exact @ exact.T
    assert errors.std() < 1.3 / np.sqrt(vectors.shape[1])


@each(ALL)
def test_sentences_are_learned_without_being_named(make):
    assert make().fit(X, y).score(LATER, y) > 0.9


@pytest.mark.parametrize("first", [0x4E00, 0x0E01, 0xAC00], ids=["Chinese", "Thai", "Korean"])
def test_scripts_without_spaces_are_learned(first):
    table = {ord("a") + i: first + i for i in range(26)} | {ord(" "): None}
    rows, later = (frame.map(lambda text: text.translate(table)) for frame in (X, LATER))
    assert ALL["svm"]().fit(rows, y).score(later, y) > 0.9


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (LONG_NAMES * 12, False),
        ([f"https://example.org/a/b/{i}" for i in range(36)], False),
        ([f"2020-01-01 10:00:{i:02} UTC" for i in range(36)], False),
        (pd.Categorical(X.text), True),
        ([f"SHOP{i % 20} UK RETAIL" for i in range(36)], False),
        ([f'{{"a":{i},"b":7,"c":3}}' for i in range(36)], False),
        ([f"a{i}@x.org;b{i}@x.org;c{i}@x.org" for i in range(36)], False),
        ([None, *X.text[1:]], True),
        *((X.text.str.replace(" ", comma), True) for comma in ",;|"),
    ],
)
def test_what_is_taken_for_text(values, expected):
    assert is_text(AdditiveNB().fit(X.assign(text=values), y)) == expected


@each(EDITABLE)
def test_text_features_settles_it(make):
    assert not is_text(make(text_features=[]).fit(X, y))
    assert is_text(make(text_features=["text"]).fit(X.assign(text=LONG_NAMES * 12), y))
    refused(make(text_features=["body"]), "'body'", X, y)
    refused(make(text_features=["text"], categorical_features=["text"]), "Both.*'text'", X, y)
    model = make(text_features=[]).fit(X, y).set_params(text_features=["text"])
    assert is_text(model.partial_fit(X, y))


@each(EDITABLE)
def test_a_stream_of_single_rows_finds_its_text(make):
    model = make().fit(pd.DataFrame({"text": ["hi"]}), ["card"])
    for row in range(15):
        model.partial_fit(X[row : row + 1], y[row : row + 1])
    assert model.partial_fit(X[15:], y[15:]).score(LATER, y) > 0.9


def test_long_names_stay_categories_row_by_row():
    model = AdditiveNB()
    for name, label in zip(LONG_NAMES * 12, y, strict=True):
        model.partial_fit({"status": name}, [label])
    assert not is_text(model)


@each(ALL)
def test_sentences_after_a_first_batch_of_placeholders_are_text(make):
    model = make().fit(X.assign(text="no comment"), y)
    assert is_text(model.partial_fit(X, y))
    assert model.partial_fit(*requests(seed=2)).score(LATER, y) > 0.8


def test_a_long_text_counts_its_words_and_not_their_pieces():
    features = text_features("loan " * 200 + "card")
    assert set(features) == {" loan", " card"}
    assert features[" loan"] / features[" card"] == pytest.approx(1 + np.log(200))


@each({name: ALL[name] for name in ("sfl", "svm")})
def test_idle_text_does_not_drown_the_numbers(make):
    (rows, labels), (later, _) = fruit(size=9), fruit(size=9, seed=1)
    model = make().fit(rows[["width", "height"]].join(X), labels)
    assert model.score(later[["width", "height"]].join(LATER), labels) > 0.9


@each(EDITABLE)
def test_text_can_be_added_saved_and_dropped(make, tmp_path):
    model = make().fit(pd.DataFrame({"age": NOISE}), y).add_columns("text")
    model.partial_fit(X.assign(age=NOISE), y).partial_fit(requests(seed=2)[0].assign(age=NOISE), y)
    later = LATER.assign(age=NOISE[::-1], text=[None, *LATER.text[1:]])
    assert model.score(later, y) > 0.85
    assert_array_equal(reloaded(model, tmp_path).predict_proba(later), model.predict_proba(later))
    assert model.drop_columns("age").score(LATER, y) > 0.9
    assert not is_text(model.add_columns("age").drop_columns("text"))


def test_models_of_text_merge_whatever_the_order_of_their_columns():
    rows = X.assign(age=NOISE, reply=LATER.text)
    whole, ours = AdditiveNB().fit(rows, y), AdditiveNB().fit(rows[:18], y[:18])
    merged = ours.merge(AdditiveNB().fit(rows[18:][rows.columns[::-1]], y[18:]))
    assert_allclose(merged.predict_proba(rows), whole.predict_proba(rows), atol=1e-9)
    with pytest.raises(ValueError, match="'text' is of the kind text in one model"):
        ours.merge(AdditiveNB().fit(rows.assign(text=y), y))


def test_dask_partitions_of_text():
    frame = dd.from_pandas(X.assign(label=y), npartitions=3)
    model = distributed.learn_and_merge(AdditiveNB(), frame, "label")
    predicted = distributed.predict(model, dd.from_pandas(LATER, npartitions=2)).compute()
    assert_array_equal(predicted, AdditiveNB().fit(X, y).predict(LATER))


@pytest.mark.parametrize("learner", [SFLClassifier, SemiSupervisedSVC])
def test_text_alarms_only_when_it_changes_and_is_never_rescaled(learner):
    model = learner(random_state=0)
    for seed in range(3):
        assert model.partial_fit(*requests(seed=seed)).history_[-1].alarms == ()
    model.partial_fit(X.assign(text="this field is no longer filled in"), y)
    alarms = " ".join(model.history_[-1].alarms)
    assert "error has risen" in alarms
    assert "scale" not in alarms


def test_fixed_bins_need_no_edges_for_text():
    model = AdditiveNB(bin_edges={"age": [-1, 0, 1]}).fit(X.assign(age=NOISE), y)
    assert model.score(LATER.assign(age=NOISE), y) > 0.9
