"""A column's kind gives way to better evidence, but not to one odd batch."""

import numpy as np
import pandas as pd
import pytest

from incremental import AdditiveNB, SFLClassifier
from tests.estimators import refused

RNG = np.random.default_rng(0)
Y = np.arange(100) % 2
WORDS = np.array(["no", "yes"])[Y]


def taught(name, *columns):
    model = AdditiveNB()
    for values in columns:
        model.partial_fit(rows(name, values), Y)
    return model


def rows(name, values):
    return pd.DataFrame({name: values, "other": RNG.random(100)})


def test_numbers_in_a_settled_flag_are_refused():
    model = taught("plan", WORDS, WORDS)
    refused(model, "'plan' has held the categories 'no', 'yes'", rows("plan", RNG.random(100)), Y)


def test_stand_ins_give_way_to_numbers_however_long_they_have_come():
    stand_ins = np.array(["pending", "unknown"])[Y]
    model = taught("price", stand_ins, stand_ins, RNG.random(100))
    assert model.column_kinds_["price"] == "number"


def test_one_batch_of_error_messages_passes_but_sentences_that_go_on_are_text():
    first, second = (
        [f"the lookup of request {n} has failed" for n in range(at, at + 100)] for at in (0, 100)
    )
    model = taught("plan", WORDS, WORDS, first, WORDS)
    assert model.column_kinds_["plan"] == "category"
    assert model.score(rows("plan", WORDS), Y) == 1
    assert model.partial_fit(rows("plan", second), Y).column_kinds_["plan"] == "text"


@pytest.mark.parametrize(
    ("name", "first", "later", "kind"),
    [
        ("store_id", 7 + Y, RNG.integers(30, size=100), "category"),
        ("store_id", "unknown", RNG.integers(30, size=100), "category"),
        ("invoice_no", "unknown", RNG.permutation(100), "identifier"),
        ("created_at", "unknown", 1_700_000_000 + RNG.integers(10**6, size=100), "date"),
    ],
)
def test_a_name_still_counts_after_a_meager_first_batch(name, first, later, kind):
    later = [later + 100 * n * (kind == "identifier") for n in range(3)]
    assert taught(name, first, *later).column_kinds_[name] == kind


@pytest.mark.parametrize("values", [np.linspace(0, 1, 7), list("abc")], ids=["numbers", "words"])
def test_a_column_that_begins_within_a_batch_is_no_mark_of_a_class_that_had_ended(values):
    rng = np.random.default_rng(0)

    def batch(classes, filled):
        labels = rng.choice(classes, 200)
        late = pd.Series(rng.choice(values, 200)).where(np.full(200, filled))
        return pd.DataFrame({"x": rng.normal(labels, 0.4), "late": late}), pd.Series(labels)

    model = SFLClassifier(random_state=0).fit(*batch([0, 1, 2], False))
    model.partial_fit(
        *map(pd.concat, zip(batch([0, 1, 2], False), batch([1, 2], True), strict=True))
    )
    assert model.column_kinds_["late"] == "empty"
    assert model.partial_fit(*batch([1, 2], True)).column_kinds_["late"] != "empty"
    assert model.score(*batch([0], True)) > 0.8


def test_a_column_that_only_the_last_class_fills_is_learned_at_once():
    model = AdditiveNB().fit({"x": [0, 1], "refund": [None, None]}, [0, 1])
    model.partial_fit({"x": [0] * 60, "refund": [None] * 30 + [5] * 30}, [0] * 30 + [1] * 30)
    assert model.column_kinds_["refund"] == "number"
