"""Tables and labels from other libraries and other files, for every public estimator."""

import io
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

from incremental import AdditiveNB
from tests.estimators import ALL, CHEAPEST, each, fruit, refused, reloaded

X, y = fruit()
X = X.assign(
    seeds=X["seeds"].astype("Int64").mask(X.index == 3), color=X["color"].mask(X.index == 5)
)


def queried(frame, query="SELECT * FROM fruit"):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("fruit", database, index=False)
        database.row_factory = sqlite3.Row
        return database.execute(query).fetchall()


SOURCES = {
    "polars": pl.from_pandas,
    "arrow": lambda frame: pa.Table.from_pandas(frame, preserve_index=False),
    "records": lambda frame: pl.from_pandas(frame).to_dicts(),
    "columns": lambda frame: pl.from_pandas(frame).to_dict(as_series=False),
    "named tuples": lambda frame: list(frame.itertuples(index=False)),
    "series": lambda frame: [row for _, row in frame.iterrows()],
    "database": queried,
}


@each(CHEAPEST)
@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_any_frame_is_matched_by_name(make, source):
    backward = X[X.columns[::-1]]
    expected = make(categorical_features=["seeds"]).fit(X, y).partial_fit(X, y).predict_proba(X)
    model = make(categorical_features=["seeds"]).fit(source(X), y).partial_fit(source(backward), y)
    assert model.feature_names_in_.tolist() == X.columns.tolist()
    for rows in backward, source(backward):
        assert_allclose(model.predict_proba(rows), expected, atol=1e-9)


def test_named_rows_that_lack_a_column_or_repeat_one_are_refused():
    model = AdditiveNB().fit(X, y)
    refused(model, "missing: 'seeds'", queried(X.drop(columns="seeds")), y)
    refused(model, "duplicated columns: 'seeds'", queried(X, "SELECT *, seeds FROM fruit"), y)
    refused(model, "each value of the X argument", [X] * len(y), y)


def test_rows_that_lack_names_go_by_position():
    rows = X.rename(columns={"seeds": "number of seeds"})
    model = AdditiveNB().fit(rows, y)
    for nameless in rows.itertuples(index=False), map(pd.Series, rows.to_numpy()):
        assert_allclose(model.predict_proba(nameless), model.predict_proba(rows))


@each(ALL)
def test_one_dict_is_one_row(make):
    model, row = make().fit(X, y), {"seeds": 1, "color": "red", "height": 3.0, "width": None}
    assert model.predict(row).tolist() == ["cherry"]
    assert model.partial_fit(row, "cherry").history_[-1].n_rows == 1
    refused(model, "unexpected: 'Width'.*add_columns", row | {"Width": 1}, "cherry")
    refused(model, "missing: 'seeds'.*drop_columns", X.drop(columns="seeds"), y)


def test_polars_categories_and_labels_are_read():
    frame = pl.DataFrame({"code": ["1", "2", None]}, schema={"code": pl.Categorical})
    model = AdditiveNB().fit(frame, pl.Series(["a", "b", "a"]))
    assert model.predict(frame[:2]).tolist() == ["a", "b"]


@each(CHEAPEST)
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("codes", [("01234", "00077"), ("TRUE", "false")])
def test_codes_are_the_same_whether_or_not_a_file_parsed_them(make, order, codes, tmp_path):
    text, labels = "code\n" + "\n".join(codes * 15), ["a", "b"] * 15
    one, other = [pd.read_csv(io.StringIO(text), dtype=dtype) for dtype in (None, str)][::order]
    model = reloaded(make(categorical_features=["code"]).fit(one, labels), tmp_path)
    assert model.score(other, labels) == 1
    assert len(model.partial_fit(other, labels)._state.schema.categories) == 2


def test_codes_that_came_as_different_texts_stay_apart():
    model = (
        AdditiveNB(categorical_features=[0])
        .fit([["1.1"]], ["old"])
        .partial_fit([["1.10"]], ["new"])
    )
    assert model.predict([["1.1"], ["1.10"]]).tolist() == ["old", "new"]
    long = (
        AdditiveNB(categorical_features=[0]).fit([[2**60]], ["a"]).partial_fit([[2**60 + 1]], ["b"])
    )
    assert long.predict([[2**60], [2**60 + 1]]).tolist() == ["a", "b"]


@each(CHEAPEST)
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (np.array([1]), np.array([2**64 - 1, 2**64 - 2], dtype=np.uint64)),
        (np.array([1]), np.array([1e19, 2.0])),
        (np.array([1.0]), np.array([2**60, 2**60 + 1])),
    ],
)
def test_large_labels_stay_exact(make, first, second):
    model = make().fit(X[:15], first.repeat(15)).partial_fit(X[15:45], second.repeat(15))
    assert model.predict(X[7:45:15]).tolist() == first.tolist() + second.tolist()


@each(CHEAPEST)
def test_what_no_type_can_hold_is_refused_plainly(make):
    model = make().fit(X, y)
    refused(make(), "64-bit", X[:2], [10**400, 1])
    refused(make(), "64-bit", X[:2], [2**64 - 1, -2])
    refused(model, "'width'.*beyond", X.assign(width=pd.Series([10**400] * 60, dtype=object)), y)
    refused(model, "sample_weight", X, y, sample_weight=np.full(60, 1e308))
    refused(model, "sample_weight", X, y, sample_weight=[10**400] * 60)


def test_a_lazy_frame_is_refused_with_the_remedy():
    refused(AdditiveNB(), r"collect\(\)", pl.from_pandas(X).lazy(), y)


@each({name: ALL[name] for name in ("nb", "sfl", "sfl-paper")})
@pytest.mark.parametrize(("n_classes", "n_columns"), [(1000, 2048), (100, 20_000)])
def test_too_many_classes_times_columns_are_refused_with_the_limit(make, n_classes, n_columns):
    refused(make(), "limit of [0-9,]+", np.eye(n_classes, n_columns), np.arange(n_classes))
