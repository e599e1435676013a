"""Carrying the sketch and the network into new coordinates: other scales, or other columns."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from incremental.inputs.arrays import ratio, rearranged
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.table import Table
from incremental.rehearsal.density import BLUR
from incremental.rehearsal.encoding import SLOT_LENGTH, Encoding
from incremental.rehearsal.learner import Learner, Summary
from incremental.rehearsal.recalibration import recalibrated
from incremental.rehearsal.relevance import (
    beyond_chance,
    explained_shares,
    joint_moments,
    row_moments,
    sketch_moments,
    text_share,
)
from incremental.rehearsal.scales import Scales
from incremental.rehearsal.sketch import Sketch
from incremental.rehearsal.training import draw_rows

SAMPLE = 1000
"""Scales are fitted to this many of a batch's rows, and as many drawn ones."""
NEWS = 1 / 2
"""They are fitted anew for a batch that is this share of the average class."""
BACKFILL_PRIOR_ROWS = 5


def adapted(learner: Learner, batch: CheckedBatch, rng: np.random.Generator) -> Learner:
    """With scales that suit the batch too, and a place for each of its categories and gaps."""
    before, old, table = learner, learner.encoding, batch.table
    numbers = table.numbers[:, old.plain]
    # Every class counts alike, or a rare one would be squeezed into a tail.
    totals = learner.sketch.class_weights + batch.class_totals[1]
    weights = batch.weights / totals[batch.labels]
    is_due = weights.sum() >= NEWS * len(totals) or _crosses_a_power(learner.n_rows, len(table))
    if numbers.size and (is_due or old.scales.are_outgrown(numbers, weights)):
        some, weights = _sample(weights, rng)
        earlier = ratio(learner.sketch.class_weights, totals)
        learner = rescaled(learner, numbers[some], weights, batch.labels[some], earlier, rng)
    new = learner.encoding.covering(table)
    if new.width != old.width:
        learner = moved(learner, new, *new.grown_from(old))
    if is_due and len(table) and new.n_slots:
        moments = joint_moments(learner.sketch, learner.encoding.vectors(table), batch.labels)
        learner = with_earned_length(learner, moments)
    return with_first_values(before, learner, batch)


def with_first_values(before: Learner, learner: Learner, batch: CheckedBatch) -> Learner:
    """With its sketch `backfilled` in the columns that had no value `before` this batch."""
    old, new, table = before.encoding, learner.encoding, batch.table
    numbers = np.append(_first_slots(learner, table), new.scales.is_set & ~old.scales.is_set)
    gaps = numbers[new.n_slots + new.gappy]
    fresh = np.concatenate([numbers, _first_categories(learner, table), gaps])
    if not (fresh.any() and learner.n_rows):
        return learner
    learner = learner.with_sketch(backfilled(learner, fresh, batch))
    if fresh[: new.n_slots].any():  # made-up rows would hide what the text tells
        of_batch = row_moments(new.vectors(table), batch.labels, learner.sketch.n_classes)
        learner = with_earned_length(learner, of_batch + ~fresh * sketch_moments(learner.sketch))
    return recalibrated(before, learner)


def _first_slots(learner: Learner, table: Table) -> NDArray[np.bool_]:
    """Those that this table is the first to fill."""
    slots = slice(table.n_slots)
    first = np.asarray(table.numbers[:, slots].any(axis=0))
    first &= ~learner.sketch.means[:1, slots].any(axis=0)
    first[first] = ~learner.sketch.means[:, slots][:, first].any(axis=0)
    return first


def _first_categories(learner: Learner, table: Table) -> NDArray[np.bool_]:
    """(K,) Those of the columns that this table is the first to fill."""
    columns, start = table.category_columns, learner.encoding.n_numbers
    held = learner.sketch.means[:, start : start + len(columns)]
    first = np.asarray((table.codes >= 0).any(axis=0))
    for clusters in held[:1], held:  # the first as a rule settles it
        if first.any():
            first[columns[clusters.any(axis=0)]] = False
    return np.asarray(first[columns])


def _crosses_a_power(n_before: int, n_more: int) -> bool:
    """Of 4, so that small batches too renew the scales, ever more rarely."""
    return (n_before + n_more).bit_length() // 2 > n_before.bit_length() // 2


def _sample(weights: NDArray, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """About `SAMPLE` rows, the heavy ones surely; and weights that make up for the others."""
    chances = np.minimum(SAMPLE * weights / weights.sum(), 1) if len(weights) > SAMPLE else 1
    rows = np.flatnonzero(rng.random(len(weights)) < chances)
    return rows, (weights / np.maximum(chances, np.finfo(float).tiny))[rows]


def rescaled(
    learner: Learner,
    numbers: NDArray,
    weights: NDArray,
    labels: NDArray,
    earlier: NDArray,
    rng: np.random.Generator,
) -> Learner:
    """On scales fitted to these numbers, and to the sketch with these class weights."""
    old = learner.encoding
    if not learner.n_rows:
        new = replace(old, scales=old.scales.fitted(numbers, weights, labels))
        return replace(learner, summary=Summary(new, learner.sketch))
    vectors, classes, _ = draw_rows(learner.sketch, old, SAMPLE, rng)
    drawn, shares = old.numbers(vectors), earlier[classes] / np.bincount(classes)[classes]
    both = np.vstack([numbers, drawn]), np.append(weights, shares), np.append(labels, classes)
    scales = old.scales.fitted(*both)
    return on_scales(learner, scales, vectors, drawn)


def on_scales(learner: Learner, scales: Scales, vectors: NDArray, numbers: NDArray) -> Learner:
    """The network keeps its answers on some drawn `vectors`, which stand for these `numbers`."""
    inputs, before = learner.network.inputs, learner.encoding
    learner = with_late_codes(learner, scales.codes)
    old, new = learner.encoding, replace(learner.encoding, scales=scales)
    vectors = rearranged(vectors, old.sources(before, *old.grown_from(before)), axis=1)

    def move(scaled: NDArray) -> NDArray:
        return np.where(scales.is_set, scales.scaled(old.scales.unscaled(scaled)), 0)

    moved_vectors, scaled = vectors.copy(), scales.scaled(numbers)
    moved_vectors[:, old.plain] = np.nan_to_num(scaled)
    moved_vectors[:, old.flags] = np.isnan(scaled[:, old.gappy])
    gaps = np.zeros((len(learner.sketch.rows), len(scales.knots)))
    gaps[:, old.gappy] = learner.sketch.means[:, old.flags]
    return replace(
        learner,
        summary=Summary(new, learner.sketch.carried(move, old.plain, gaps)),
        network=learner.network.carried(inputs(vectors, old), inputs(moved_vectors, new)),
    )


def share_at(level: NDArray, means: NDArray, variances: NDArray) -> NDArray[np.float64]:
    """The most of a cluster that can lie at a level, by Cantelli; exact if the rest is alike."""
    return np.asarray(variances / (variances + (level - means) ** 2))


def with_late_codes(learner: Learner, codes: NDArray) -> Learner:
    """Where a code (p,) has been learned as a value, the sketch gets gaps in its place.

    Or else the earlier classes would seem never to have it, and lose their rows that do.
    """
    old = learner.encoding
    levels = old.scales.scaled(codes[None])[0]
    if not len(late := np.flatnonzero(old.scales.is_set & ~np.isnan(levels))):
        return learner
    new = replace(old, gappy=np.union1d(old.gappy, late))
    learner = moved(learner, new, *new.grown_from(old))
    at, levels = old.n_slots + late, levels[late]
    means, variances = learner.sketch.means.copy(), learner.sketch.variances.copy()
    centers, spreads = means[:, at].astype(float), variances[:, at].astype(float)
    shares = share_at(levels, centers, spreads + BLUR)
    means[:, at] = rest = centers - shares * levels
    variances[:, at] = (spreads + centers**2 - shares * levels**2 - rest**2).clip(0)
    flags = new.flags.start + np.searchsorted(new.gappy, late)
    means[:, flags] = np.minimum(means[:, flags] + shares, 1)
    return learner.with_sketch(replace(learner.sketch, means=means, variances=variances))


def with_earned_length(learner: Learner, moments: NDArray) -> Learner:
    """Its texts count by their `text_share` in rows that have these moments."""
    share = text_share(explained_shares(*moments[:3]), learner.encoding.n_slots)
    return with_slot_length(learner, SLOT_LENGTH * share)


def with_slot_length(learner: Learner, length: float) -> Learner:
    """The sketch is stretched to match, and the network keeps its function."""
    encoding, (first, *others) = learner.encoding, learner.network.layers
    if (factor := length / encoding.slot_length) == 1:
        return learner
    first = first.copy()
    first[1 : 1 + encoding.n_slots] /= factor
    sketch = learner.sketch.stretched(slice(encoding.n_slots), factor)
    summary = Summary(replace(encoding, slot_length=length), sketch)
    return replace(
        learner, summary=summary, network=replace(learner.network, layers=(first, *others))
    )


def moved(learner: Learner, new: Encoding, numbers: NDArray, categories: NDArray) -> Learner:
    """In a layout whose number columns and categories have these sources."""
    source = new.sources(learner.encoding, numbers, categories)
    summary = Summary(new, learner.sketch.take_columns(source, new.n_numbers))
    network = learner.network.take_columns(source, learner.encoding, new)
    return replace(learner, summary=summary, network=network)


def backfilled(learner: Learner, fresh: NDArray, batch: CheckedBatch) -> Sketch:
    """Earlier rows are taken to be like this batch's in the `fresh` entries, which they lacked.

    A class that the batch lacks is like the batch as a whole, so the other columns decide.
    """
    sketch, new = learner.sketch, learner.encoding
    values, n_numbers = new.vectors(batch.table)[:, fresh], int(fresh[: new.n_numbers].sum())
    counts = batch.class_counts[:, None]
    membership = batch.labels == np.arange(sketch.n_classes)[:, None]
    sums, squares = membership @ values, membership @ values**2
    # In hundreds of slots, chance alone would set the classes apart.
    trust, slots = np.ones(values.shape[1]), slice(int(fresh[: new.n_slots].sum()))
    trust[slots] = beyond_chance(counts, sums[:, slots], squares[:, slots])
    mean, square = (
        usual + trust * (own - counts * usual) / (counts + BACKFILL_PRIOR_ROWS)
        for own, usual in [(sums, values.mean(axis=0)), (squares, (values**2).mean(axis=0))]
    )
    means, variances = sketch.means.copy(), sketch.variances.copy()
    means[:, fresh] = mean[sketch.classes]
    variances[:, fresh[: new.n_numbers]] = (square - mean**2).clip(0)[sketch.classes, :n_numbers]
    return replace(sketch, means=means, variances=variances)
