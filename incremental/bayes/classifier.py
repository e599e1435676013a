"""The naive Bayes classifier that cannot forget."""

import warnings
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from incremental.bayes.bins import ONE_BIN, FixedBins, Grid
from incremental.bayes.counts import Counts
from incremental.bayes.screening import check_units, plain_numbers, screened, without_codes
from incremental.core.editing import EditableClassifier
from incremental.core.merging import Side, merged_state
from incremental.core.metrics import log_odds
from incremental.core.parameters import check_count, check_number
from incremental.core.reports import Report, batch_facts
from incremental.core.state import State
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.layouts import Relayout
from incremental.inputs.schema import Schema
from incremental.inputs.table import Table

N_BINS = 32
SMOOTHING = 1.0
# bin_edges is for plain numbers.
_SLOT_EDGES = np.linspace(-0.1, 0.1, 7)  # three spreads each way
_DATE_EDGES = np.r_[-9:-1, -1:1:0.25, 1:4]  # for sines and cosines, and decades since 2000


class AdditiveNB(EditableClassifier[Counts]):
    """Naive Bayes with equal priors, from counts that add.

    Batch by batch, in any order, it learns the same model as from all rows at once. A gap is
    left out of the counts and of the product, and so is a code such as −999 far outside its
    column's range. A stray value, far beyond all others, counts in the outermost bin. A batch
    in other units is refused.

    Parameters
    ----------
    n_bins : int
        The most equal-width bins that a number column gets. They widen as its range does.
    bin_edges : array, list of arrays or dict, optional
        Fixed, increasing edges instead: one array for all number columns, a list with an array
        for each, or a dict by column name. The outermost bins also take the values beyond them.
    smoothing : float
        Imaginary rows of each class, spread evenly over a column's bins or categories.
    categorical_features : list of names or positions, optional
        Columns to read as categories even though they hold numbers.
    text_features : list of names or positions, optional
        The columns of free text. By default, those that plainly hold sentences.

    Examples
    --------
    >>> model = AdditiveNB().partial_fit([["red", 1.0]], ["cherry"])
    >>> model.partial_fit([["yellow", 9.0]], ["banana"]).predict([["red", None]]).tolist()
    ['cherry']
    """

    _max_categories = 2**16  # a count costs little

    def __init__(
        self,
        *,
        n_bins: int = N_BINS,
        bin_edges: Any = None,
        smoothing: float = SMOOTHING,
        categorical_features: Any = None,
        text_features: Any = None,
    ) -> None:
        self.n_bins = n_bins
        self.bin_edges = bin_edges
        self.smoothing = smoothing
        self.categorical_features = categorical_features
        self.text_features = text_features

    def merge(self, other: "AdditiveNB") -> Self:
        """A new model, equal to one that learned the rows of both. They need the same bins,
        and the same units.
        """
        if not isinstance(other, AdditiveNB):
            raise TypeError(f"Only another AdditiveNB can be merged, not {type(other).__name__}.")
        merged = copy(self)
        merged._state = merged_state(self._fitted(), other._fitted(), _joined, self._max_categories)
        return merged

    def _check_parameters(self) -> None:
        check_count(self.n_bins, "n_bins", least=2)
        check_number(self.smoothing, "smoothing", positive=True)

    def _learn(
        self, learned: Counts | None, batch: CheckedBatch, rng: np.random.Generator
    ) -> tuple[Counts, Report]:
        counts = learned or Counts.empty(self._first_bins(batch.schema), len(batch.classes))
        batch = screened(batch, counts)
        return counts.add(batch.table, batch.labels, batch.weights), Report(**batch_facts(batch))

    def _take_classes(self, learned: Counts, source: NDArray[np.intp]) -> Counts:
        return learned.take_classes(source)

    def _probabilities(self, learned: Counts, table: Table) -> NDArray[np.float64]:
        return learned.posterior(without_codes(table, learned.bins), self.smoothing)

    def _scores(self, learned: Counts, table: Table) -> NDArray[np.float64]:
        return log_odds(learned.evidence(without_codes(table, learned.bins), self.smoothing))

    def _fixed_names(self, learned: Counts) -> set[str]:
        return {"n_bins", "bin_edges"}

    def _join_classes(self, state: State[Counts], groups: NDArray[np.intp]) -> Counts:
        return state.learned.joined_classes(groups)

    def _moved(self, change: Relayout) -> Self:
        """`bin_edges` follows its columns. Though fixed, it may have gained some for new ones."""
        state = self._fitted()
        fixed, wanted = (
            _moved_edges(edges, state.schema, change)
            for edges in (state.settings["bin_edges"], self.bin_edges)
        )
        if isinstance(fixed, dict) and isinstance(wanted, dict):
            fixed = wanted | fixed
        state = replace(state, settings=state.settings | {"bin_edges": fixed})
        edited = self._with({"bin_edges": wanted, "_state": state})
        self.__dict__.update(vars(EditableClassifier._moved(edited, change)))
        return self

    def _take_columns(self, state: State[Counts], change: Relayout) -> Counts:
        counts = state.learned.take_columns(change)
        if isinstance(counts.bins, Grid) or (change.numbers >= 0).all():
            return counts
        pairs = zip(counts.bins.edges, _read_edges(self.bin_edges, change.schema), strict=True)
        bins = FixedBins(tuple(new if old is ONE_BIN else old for old, new in pairs))
        if (bins.bins_used[change.numbers < 0] == 1).any():
            message = (
                "bin_edges has no edges for a new column, so only categories in it will count."
            )
            warnings.warn(message, stacklevel=6)
        extra = (0, 0), (0, 0), (0, bins.n_bins - counts.in_bins.shape[2])
        return replace(counts, bins=bins, in_bins=np.pad(counts.in_bins, extra))

    def _first_bins(self, schema: Schema) -> Grid | FixedBins:
        if self.bin_edges is None:
            return Grid.empty(len(schema.number_columns), int(self.n_bins))
        return FixedBins(_read_edges(self.bin_edges, schema))


def _joined(*sides: Side[Counts]) -> Counts:
    ours, theirs = (counts.take_columns(way).take_classes(source) for counts, way, source in sides)
    check_units(ours, theirs, sides[0][1].schema)
    return ours.joined(theirs)


def _is_shared(given: Any) -> bool:
    return not isinstance(given, Mapping) and all(map(np.isscalar, given))


def _edges_by_name(given: Any, schema: Schema) -> Mapping[Any, Any]:
    names = list(map(schema.name, schema.number_columns[plain_numbers(schema)]))
    if isinstance(given, Mapping):
        return given
    if _is_shared(given):
        return dict.fromkeys(names, given)
    if len(given) == len(names):
        return dict(zip(names, given, strict=True))
    if len(given) == schema.n_columns:
        return {schema.name(position): edges for position, edges in enumerate(given)}
    raise ValueError(f"bin_edges has {len(given)} arrays for {len(names)} number columns.")


def _moved_edges(given: Any, old: Schema, change: Relayout) -> Any:
    """Those that go by column, under the columns' new names or positions."""
    if given is None or _is_shared(given):
        return given
    edges, stay = dict(_edges_by_name(given, old)), np.flatnonzero(change.columns >= 0)
    own = [edges.pop(old.name(at), None) for at in range(old.n_columns)]
    moved = {change.schema.name(at): own[change.columns[at]] for at in stay.tolist()}
    return {name: kept for name, kept in moved.items() if kept is not None} | edges


def _read_edges(given: Any, schema: Schema) -> tuple[NDArray[np.float64], ...]:
    """One checked array of edges for each number column."""
    plain, by_name = plain_numbers(schema), _edges_by_name(given, schema)
    positions = schema.number_columns[plain]
    names = [schema.name(position) for position in positions]
    checked = [_SLOT_EDGES] * schema.n_slots
    checked += [_DATE_EDGES] * (len(schema.number_columns) - schema.n_slots)
    for place, name, undecided in zip(plain, names, schema.undecided[positions], strict=True):
        edges = by_name.get(name)
        # A column that is still empty may turn out to hold text, so it needs no edges.
        edges = np.array(ONE_BIN if edges is None and undecided else edges, dtype=float)
        if edges.ndim != 1 or len(edges) < 2 or not (edges[1:] > edges[:-1]).all():
            raise ValueError(f"bin_edges needs two or more increasing edges for column {name!r}.")
        checked[place] = edges
    return tuple(checked)
