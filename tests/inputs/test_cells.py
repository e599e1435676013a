"""However a table is written, it gives its clean twin's result or a refusal that says why."""

import csv
import datetime as dt
import io
import unicodedata
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from incremental import AdditiveNB
from incremental.datasets import load_table
from tests.estimators import ALL, each, fruit, refused

X, y = fruit()
GAPS = ["", " ", "\u00a0", "?", "NA", "N/A", "null", "NaN", "#N/A", "None"]
PADS = ["", " ", "\t", "\u00a0", "\u200b"]


def read(values, **options):
    """The kind of one column, and its rows as a learner gets them."""
    frame = pd.DataFrame({"x": values}) if isinstance(values, list) else values
    model = AdditiveNB(**options).fit(frame, ["a"] * len(frame))
    return model.column_kinds_["x"], model._read(model._state, frame)


def orchard(seed):
    rows, labels = fruit(seed=seed)
    rng = np.random.default_rng(seed)
    rows = rows.replace({"color": {"green": "écru"}}).assign(
        ripe=rng.random(len(rows)) < 0.5,
        picked=pd.Timestamp("1990") + pd.to_timedelta(rng.integers(0, 10**9, len(rows)), "s"),
    )
    return rows.astype(object).mask(rng.random(rows.shape) < 0.1, None), labels


def as_people_write(rows, rng):
    def cell(value):
        if value is None:
            return rng.choice(GAPS)
        text = str(value).upper() if rng.random() < 0.2 else str(value)
        if isinstance(value, float):
            text = text.replace("-", rng.choice(["-", "−"]))
        text = unicodedata.normalize(rng.choice(["NFC", "NFD"]), text)
        return rng.choice(PADS) + text + rng.choice(PADS)

    written = rows.map(lambda value: str(cell(value)))
    return written.rename(columns={"width": "\ufeffwidth", "color": " color "})


def records(rows):
    return [{key: v for key, v in row.items() if v is not None} for row in rows.to_dict("records")]


CONTAINERS = [
    lambda rows: rows.infer_objects(),
    lambda rows: rows.convert_dtypes(),
    lambda rows: rows.to_dict("list"),
    lambda rows: pl.DataFrame(rows.to_dict("list")),
    lambda rows: pa.table(rows.to_dict("list")),
    lambda rows: pa.record_batch(rows.to_dict("list")),
    lambda rows: csv.DictReader(io.StringIO(rows.to_csv(index=False))),
    lambda rows: rows.to_dict("records"),
]


@each(ALL)
def test_one_table_written_in_many_ways_gives_one_model(make):
    (first, labels), (second, _), rng = orchard(0), orchard(1), np.random.default_rng(0)
    expected = make().fit(first, labels).partial_fit(second, labels).predict_proba(first)

    def written(rows, container):
        return container(as_people_write(rows, rng) if rng.random() < 0.6 else rows)

    for one, other in rng.permutation(CONTAINERS).reshape(-1, 2):
        model = make().fit(written(first, one), labels)
        model.partial_fit(written(second[second.columns[::-1]], other), labels)
        assert_allclose(model.predict_proba(written(first, other)), expected, atol=1e-9)
    assert_allclose(model.predict_proba(records(first)), expected, atol=1e-9)
    kinds = ["number", "number", "category", "number", "number", "date"]
    assert model.column_kinds_ == dict(zip(first.columns, kinds, strict=True))


@each(ALL)
def test_a_single_row_is_read_as_it_is_among_others(make):
    rows, labels = orchard(0)
    model = make().fit(rows, labels)
    expected, messy = model.predict_proba(rows), as_people_write(rows, np.random.default_rng(0))
    for at in range(0, len(rows), 6):
        for row in records(rows)[at], rows.infer_objects()[at : at + 1], messy[at : at + 1]:
            assert_allclose(model.predict_proba(row)[0], expected[at], atol=1e-5)


SAVED = {
    "windows": lambda rows: "\ufeff" + rows.to_csv(index=False, lineterminator="\r\n"),
    "quoted": lambda rows: rows.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "spaced": lambda rows: rows.to_csv(index=False).replace(",", ", "),
    "gaps": lambda rows: rows.to_csv(index=False, na_rep="?"),
    "floats": lambda rows: rows.to_csv(index=False, float_format="%.10e"),
}
READERS = {
    "pandas": lambda text: pd.read_csv(io.StringIO(text)),
    "polars": lambda text: pl.read_csv(text.encode(), infer_schema=False),
    "arrow": lambda text: pyarrow.csv.read_csv(io.BytesIO(text.encode())),
    "csv": lambda text: list(csv.DictReader(io.StringIO(text))),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("reader", READERS)
def test_a_bundled_table_saved_again_gives_the_clean_result(saved, reader):
    rows, labels = (part[:100] for part in load_table("vehicle"))
    rows = rows.mask(np.eye(*rows.shape, dtype=bool)) / 4
    rows = rows.assign(size=pd.qcut(rows.iloc[:, 0], 2, ["small", "large"]).astype(object))
    again, expected = READERS[reader](SAVED[saved](rows)), AdditiveNB().fit(rows, labels)
    assert_allclose(
        AdditiveNB().fit(again, labels).predict_proba(again), expected.predict_proba(rows)
    )


@pytest.mark.parametrize(
    ("values", "kind", "numbers"),
    [
        (["1.5", "n/a", "-", "−2", "+3e2", "１２"], "number", [1.5, np.nan, np.nan, -2, 300, 12]),
        (["TRUE", "false", True, "Missing"], "number", [1, 0, 1, np.nan]),
        ([Decimal("1.25"), Decimal("NaN"), b"2"], "number", [1.25, np.nan, 2]),
        ([dt.time(1, 2, 3), "01:02:03", "1:02", None], "duration", [3723, 3723, 3720, np.nan]),
        ([dt.timedelta(1, 60), "1 days 00:01:00", "P1DT1M"], "duration", [86460] * 3),
        ([np.timedelta64(2, "h"), pd.NaT], "duration", [7200, np.nan]),
    ],
)
def test_what_cells_say(values, kind, numbers):
    found, table = read(values)
    assert found == kind
    assert_array_equal(table.numbers[:, 0], numbers)


def test_minutes_and_seconds_beside_hours_are_refused():
    with pytest.raises(ValueError, match=r"'45:30'.*hours:minutes:seconds"):
        read(["7:58", "45:30", "1:02:10"])


@pytest.mark.parametrize(
    "values",
    [
        ["01234", "12345"],
        ["2", "3", "4", "5more"],
        ["1st", "2nd", "3rd", "crew", "10-19", "A1"],
        ["7590-VHVEG", "5575-GNVDE"],
        ["36 months", "60 months"],
        ["<=50K", ">50K"],
        ["1.2.3", "192.168.100.200"],
        ["1_2", "3_4"],
        ["NA", "EU", "AS"],
        ["none", "unknown", "some"],
        ["AA", "Aa", "aa"],
        [uuid.UUID(int=1), uuid.UUID(int=2)],
    ],
)
def test_codes_stay_distinct_categories(values):
    kind, table = read(values)
    assert kind == "category"
    assert sorted(table.codes[:, 0]) == list(range(len(values)))


@pytest.mark.parametrize(
    "dress",
    str.split(
        "1,{}00.5|3,{}|{}%|{} kg|{}mm|${}|{} €|EUR {}|1\u00a0{}00|({}.5)|1'{}00|R$ {}|<{}", "|"
    ),
)
def test_numbers_dressed_for_people_are_refused(dress):
    values = [dress.format(row % 9 + 1 if "00" in dress else row % 25) for row in range(len(X))]
    for make in ALL.values():
        refused(make(), r"'price' holds numbers, but .*\d", X.assign(price=values), y)
    assert read(values, categorical_features=["x"])[0] == "category"


@pytest.mark.parametrize("values", [["12%"], ["$3"], ["999", "1,000"], ["1.5", "2.5", "3", "abc"]])
def test_a_few_such_values_are_enough(values):
    refused(AdditiveNB(), repr(values[-1]).replace("$", r"\$"), {"x": values}, ["a"] * len(values))


@each(ALL)
def test_a_masked_cell_is_a_gap(make):
    numbers = X.drop(columns="color").to_numpy(float)
    mask = np.arange(numbers.size).reshape(numbers.shape) % 7 == 0
    masked, gappy = (
        np.ma.array(np.where(mask, 99, numbers), mask=mask),
        np.where(mask, np.nan, numbers),
    )
    assert_allclose(
        make().fit(masked, y).predict_proba(masked), make().fit(gappy, y).predict_proba(gappy)
    )


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (["2", "4", "more", "2"], "category"),
        (["12345", "01234"], "category"),
        (["-", "15"], "number"),
        (["unknown", "2020-01-02"], "date"),
        ([None, "red"], "category"),
    ],
)
def test_single_rows_end_with_the_kind_of_the_whole_column(values, kind):
    for make in ALL.values():
        model = make()
        for at, value in enumerate(values):
            model.partial_fit({"x": value, "width": at / 2}, ["ab"[at % 2]])
        assert model.column_kinds_["x"] == kind == read(values)[0]


@each(ALL)
def test_naming_a_column_later_makes_it_categorical(make):
    model = make().fit(X, y).set_params(categorical_features=["seeds"])
    assert model.partial_fit(X.assign(seeds="few"), y).column_kinds_["seeds"] == "category"
    assert model.score(X.assign(seeds="few"), y) > 0.9


MOMENT, SPAN = dt.datetime(2020, 1, 2, 3), dt.timedelta(hours=1)
TYPES = {
    "number": (
        1,
        [pl.Int8, pl.UInt64, pl.Int128, pl.Float32, pl.Boolean, pl.Decimal(5, 2)],
        [pa.int8(), pa.uint64(), pa.float16(), pa.bool_(), pa.decimal256(40, 2)],
    ),
    "category": (
        "a",
        [pl.String, pl.Categorical, pl.Enum(["a"]), pl.Binary],
        [pa.large_string(), pa.string_view(), pa.binary(1), pa.dictionary(pa.int8(), pa.string())],
    ),
    "date": (
        MOMENT,
        [pl.Date, pl.Datetime("ns"), pl.Datetime("ms", "Asia/Tokyo")],
        [pa.date32(), pa.date64(), pa.timestamp("ns"), pa.timestamp("s", "Europe/Paris")],
    ),
    "duration": (SPAN, [pl.Duration("ns")], [pa.duration("s"), pa.duration("ns")]),
    "empty": (None, [pl.Null], [pa.null()]),
}


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize("n_rows", [1, 600])
def test_every_type_of_polars_and_arrow_is_read(kind, n_rows):
    value, polars_types, arrow_types = TYPES[kind]
    for values in [value] * n_rows, [value] * n_rows + [None]:
        frames = [pl.DataFrame({"x": values}).cast(t) for t in polars_types]
        tables = [pa.table({"x": pa.array(values).cast(t)}) for t in arrow_types]
        backed = [table.to_pandas(types_mapper=pd.ArrowDtype) for table in tables]
        for frame in *frames, *tables, *backed:
            assert read(frame)[0] == kind


@pytest.mark.parametrize("value", [[1], {"a": 1}, b"\xff"])
@pytest.mark.parametrize("frame", [pl.DataFrame, pa.table, pd.DataFrame])
@pytest.mark.parametrize("n_rows", [1, 600])
def test_nested_and_binary_cells_are_refused_by_name(value, frame, n_rows):
    refused(AdditiveNB(), "Column 'x'", frame({"x": [value] * n_rows}), ["a"] * n_rows)


@each(ALL)
@pytest.mark.parametrize("code", [-999, 9999])
def test_a_code_that_first_comes_in_prediction_is_a_gap(make, code):
    model, rows = make().fit(*fruit()), fruit(seed=1)[0]
    coded, blank = (model.predict_proba(rows.assign(width=cell)) for cell in (code, np.nan))
    np.testing.assert_array_equal(coded, blank)


@pytest.mark.parametrize("words", [("no", "yes"), ("N", "Y"), ("f", "t")])
@pytest.mark.parametrize("later", [(False, True), (0, 1), ("FALSE", "TRUE")])
def test_a_flag_in_words_is_found_by_its_truth(words, later):
    model = AdditiveNB().fit({"flag": words * 3}, [0, 1] * 3)
    assert model.score({"flag": later}, [0, 1]) == 1
    assert model.partial_fit({"flag": later}, [0, 1])._state.schema.categories == words


@pytest.mark.parametrize(("cells", "stray"), [("12345" * 300, "x"), (["true", "false"], "yes")])
def test_a_stray_word_does_not_undo_a_settled_column_of_numbers(cells, stray):
    model = AdditiveNB().fit({"rating": list(cells)}, np.arange(len(cells)) % 2)
    refused(model, "'rating' holds numbers", {"rating": [cells[0], stray]}, [0, 1])
