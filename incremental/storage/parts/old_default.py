"""Reading the default of formats 1 and 2: its Gaussian components, histograms and networks."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag

from incremental.bayes.bins import bin_width
from incremental.inputs.arrays import ratio
from incremental.inputs.moments import Moments
from incremental.inputs.schema import Schema
from incremental.inputs.table import Table
from incremental.networks.mlps import Networks, network_inputs
from incremental.storage.trees import Record

_BLOCK = 128  # columns covaried only within blocks of this many
_REACH = 1.15  # a new text lies this much farther out than a draw, which keeps to its axes


def class_totals(sketch: Record) -> NDArray[np.float64]:
    """(2, C) Each class's rows, and their weight."""
    return np.array([[own[f].sum() for own in sketch["classes"]] for f in ("rows", "weights")])


def category_counts(sketch: Record, schema: Schema) -> NDArray[np.float64]:
    """(C, K)"""
    return np.array([own["rows"] @ _shares(own, schema)[1] for own in sketch["classes"]])


def drawn_table(
    ensemble: Record, n_drawn: NDArray, schema: Schema, kept: NDArray, rng: np.random.Generator
) -> Table:
    """So many rows of each class in turn. The schema's categories are the old ones `kept`."""
    sketch, numbers, codes = ensemble["sketch"], [], []
    histograms, plain = sketch["histograms"], slice(schema.n_slots, None)
    left, right = _bin_bounds(histograms)
    for own, in_bins, n in zip(sketch["classes"], histograms["in_bins"], n_drawn, strict=True):
        bounds = np.cumsum(own["weights"] / own["weights"].sum())[:-1]
        chosen = np.searchsorted(bounds, (np.arange(n) + 0.5) / n)
        values = own["means"][chosen] + _noise(own, chosen, schema.n_slots, rng)
        gaps, categories = _shares(own, schema, kept)
        values[:, plain] = _matched(values[:, plain], in_bins[plain], left[plain], right[plain])
        numbers.append(np.where(rng.random(values.shape) < gaps[chosen], np.nan, values))
        codes.append(_drawn_codes(categories[chosen], schema, rng))
    values = np.vstack(numbers)
    if tails := ensemble["tails"]:
        values = tails["center"] + tails["scale"] * np.sinh(values)
    # A standing code, such as −999, must come back exactly.
    values = np.where(np.isclose(values, values.round(), 1e-12, 0), values.round(), values)
    return Table(values, np.vstack(codes), schema.category_columns, schema.n_slots)


def network_answers(ensemble: Record, table: Table, kept: NDArray) -> NDArray[np.float64]:
    """(n, C) The networks' mean outputs, squared to be as sharp as the old vote, as shares."""
    numbers, p = table.numbers, table.numbers.shape[1]
    if tails := ensemble["tails"]:
        numbers = np.arcsinh(ratio(numbers - tails["center"], tails["scale"]))
    inputs = network_inputs(Moments(**ensemble["moments"].fields), replace(table, numbers=numbers))
    networks = Networks(**ensemble["networks"].fields)
    networks = networks.take_inputs(np.append(np.arange(p), p + kept), np.zeros(0))
    odds = (networks.outputs(inputs).mean(axis=0) + 1e-4) ** 2
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _shares(own: Record, schema: Schema, kept: NDArray | None = None) -> tuple[NDArray, NDArray]:
    """Of each component's rows: those with a gap in each number, and those in each category."""
    kept = np.arange(len(schema.categories)) if kept is None else kept
    p = own["means"].shape[1]
    # A class has no place for the categories that came after its last row.
    shares = np.pad(own["shares"], ((0, 0), (0, kept.max(initial=0) + 1)))
    return shares[:, :p], shares[:, p + kept]


def _noise(own: Record, chosen: NDArray, n_slots: int, rng: np.random.Generator) -> NDArray:
    """With each chosen component's covariance, along as many axes as its draws can show."""
    p, n_blocks = own["means"].shape[1], n_slots // _BLOCK
    noise = np.zeros((len(chosen), p))
    for component, n in zip(*np.unique(chosen, return_counts=True), strict=True):
        roots = list(_block_roots(own["covariances"][component], p))
        if n_slots:
            roots[:n_blocks] = [_text_root(block_diag(*roots[:n_blocks]), n - 1)]
        parts = [_white(n, min(n - 1, len(root)), rng) @ root[: n - 1] for root in roots]
        noise[chosen == component] = np.hstack([np.zeros((n, 0)), *parts])
    return noise


def _block_roots(flat: NDArray, p: int) -> Iterator[NDArray]:
    """The principal axes of each block, the longest first, from their stored upper triangles."""
    for start in range(0, p, _BLOCK):
        block = np.zeros((min(_BLOCK, p - start),) * 2)
        upper = np.triu_indices(len(block))
        block[upper], flat = np.split(flat, [len(upper[0])])
        variances, axes = np.linalg.eigh(block, "U")
        yield (axes * np.sqrt(variances.clip(0))).T[::-1]


def _text_root(axes: NDArray, n: int) -> NDArray[np.float64]:
    """The n longest axes of all blocks, stretched to stand for the rest.

    Blocks that were drawn apart would correlate by chance, and the sketch would keep just that.
    """
    variances = (axes**2).sum(axis=1)
    kept = np.argsort(-variances)[:n]
    return np.asarray(_REACH * np.sqrt(ratio(variances.sum(), variances[kept].sum())) * axes[kept])


def _white(n: int, p: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """(n, p) Of mean 0 and covariance I exactly, so that drawing adds no error to the moments."""
    columns = np.hstack([np.ones((n, 1)), rng.standard_normal((n, p))])
    return np.asarray(np.linalg.qr(columns)[0][:, 1:] * n**0.5)


def _bin_bounds(histograms: Record) -> tuple[NDArray, NDArray]:
    """(p, B) The least and the greatest value of each bin. A lone outer bin is a single value."""
    grid, is_used = histograms["bins"], histograms["in_bins"].any(axis=0)
    low, high = np.nan_to_num([grid["low"], grid["high"]])[:, :, None]
    width = bin_width(low, high, grid["n_bins"])
    edges = np.clip((np.floor(low / width) + np.arange(grid["n_bins"] + 1)) * width, low, high)
    left, right = edges[:, :-1], edges[:, 1:]
    beside = np.pad(is_used, ((0, 0), (1, 1)))
    lone = ~(beside[:, :-2] | beside[:, 2:])
    return np.where(lone & (right == high), high, left), np.where(lone & (left == low), low, right)


def _matched(values: NDArray, in_bins: NDArray, left: NDArray, right: NDArray) -> NDArray:
    """Each value moves into the bin that its rank in its column calls for, and no further."""
    levels, matched = (values.argsort(axis=0).argsort(axis=0) + 0.5) / len(values), values.copy()
    for column in np.flatnonzero(in_bins.any(axis=1)):
        below = np.cumsum(in_bins[column])
        bins = np.searchsorted(below, levels[:, column] * below[-1])
        matched[:, column] = values[:, column].clip(left[column, bins], right[column, bins])
    return matched


def _drawn_codes(chances: NDArray, schema: Schema, rng: np.random.Generator) -> NDArray[np.intp]:
    """(n, q) What a column's chances leave over is a gap."""
    codes = np.empty((len(chances), len(schema.coded_columns)), dtype=np.intp)
    for column in range(codes.shape[1]):
        own = np.flatnonzero(schema.category_columns == column)
        passed = np.cumsum(chances[:, own], axis=1) <= rng.random((len(chances), 1))
        codes[:, column] = np.append(own, -1)[passed.sum(axis=1)]
    return codes
