"""Changes that no batch brings: classes that go or join, columns that move, two sites in one."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from incremental.core.merging import Side, other_units
from incremental.inputs.arrays import rearranged, summed_by
from incremental.inputs.codes import is_usual_code
from incremental.inputs.kinds import Kind
from incremental.inputs.layouts import Relayout
from incremental.inputs.schema import Schema
from incremental.inputs.table import Table
from incremental.rehearsal.budget import LEAST_HIDDEN, Budget
from incremental.rehearsal.coordinates import (
    SAMPLE,
    moved,
    on_scales,
    with_earned_length,
    with_slot_length,
)
from incremental.rehearsal.counts import Tally, pruned
from incremental.rehearsal.distillation import Answers, distilled, drawn_answers
from incremental.rehearsal.encoding import Encoding
from incremental.rehearsal.learner import Learner
from incremental.rehearsal.learning import Settings, room_of, taken_bytes
from incremental.rehearsal.network import Network
from incremental.rehearsal.novelty import Reference
from incremental.rehearsal.recalibration import recalibrated, reclassed
from incremental.rehearsal.relevance import sketch_moments, sketch_relevance
from incremental.rehearsal.sketch import Clusters, Sketch, joined, regrouped
from incremental.rehearsal.training import draw_rows

OTHER_UNITS, OTHER_UNITS_OF_OTHER_CLASSES = 5, 200
"""A column that is this many times larger at one site, in every class, is in other units."""


def take_classes(learner: Learner, source: NDArray) -> Learner:
    """Class k was class `source[k]`, or is new where that is -1."""
    places = np.full(learner.sketch.n_classes, -1)
    places[source[source >= 0]] = np.flatnonzero(source >= 0)
    taken = _with_classes(learner, source, places)
    return reclassed(learner, taken, places) if (places < 0).any() else taken


def join_classes(
    learner: Learner, groups: NDArray, like: Table, settings: Settings, rng: np.random.Generator
) -> Learner:
    """Class k becomes class `groups[k]`, which others may become too."""
    members = (np.flatnonzero(groups == group).tolist() for group in np.unique(groups))
    parts = [[learner.sketch[k] for k in own] for own in members]
    first = _with_classes(learner, np.unique(groups, return_index=True)[1], groups)
    both = _with_clusters(first, parts, like, settings, rng)
    weights = learner.sketch.class_weights
    vectors, chances = drawn_answers(learner, weights / summed_by(weights, groups)[groups], rng)
    answers = Answers(vectors, summed_by(chances, groups, axis=1))
    return reclassed(learner, distilled(both, answers, settings.max_epochs, rng), groups)


def laid_out(
    learner: Learner, change: Relayout, settings: Settings, rng: np.random.Generator
) -> Learner:
    """If columns go, the network learns to give from the rest what it gave from them all."""
    if not change.loses_values:
        return take_columns(learner, change)
    taken = _with_columns(learner, change)
    vectors, chances = drawn_answers(learner, np.ones(learner.sketch.n_classes), rng)
    source = taken.encoding.sources(learner.encoding, change.numbers, change.categories)
    answers = Answers(rearranged(vectors, source, axis=1), chances)
    return recalibrated(learner, distilled(taken, answers, settings.max_epochs, rng))


def take_columns(learner: Learner, change: Relayout) -> Learner:
    taken = _with_columns(learner, change)
    widths = tuple(part.shape[1] for part in change.before.parts)
    is_as_wide = widths == (len(change.numbers), len(change.coded))
    return taken if is_as_wide else recalibrated(learner, taken)


def _with_columns(learner: Learner, change: Relayout) -> Learner:
    encoding = learner.encoding.take(change.numbers, change.schema.empty_table)
    taken = moved(learner, encoding, change.numbers, change.categories)
    places = change.places[[tally.column for tally in learner.tallies]].tolist()
    kept = [at for at, place in enumerate(places) if place >= 0]
    tallies = tuple(replace(learner.tallies[at], column=places[at]) for at in kept)
    return taken.with_tallies(tallies, kept)


def within(
    learner: Learner, budget: Budget, settings: Settings, rng: np.random.Generator
) -> Learner:
    """Cut down to a budget that has been lowered, or that more classes or columns now share."""
    n_hidden, sketch = budget.n_hidden(settings.n_hidden), learner.sketch
    is_too_wide = len(learner.network.layers[-1]) > n_hidden
    if not is_too_wide and taken_bytes(learner, budget) + sketch.n_bytes <= budget.spare:
        return learner
    if is_too_wide:  # with room to grow, so that this stays rare
        n_hidden = min(max(int(0.8 * n_hidden), LEAST_HIDDEN), n_hidden)
        network = Network.initial(learner.encoding, n_hidden, sketch.n_classes, rng)
        answers = drawn_answers(learner, np.ones(sketch.n_classes), rng)
        learner = distilled(replace(learner, network=network), answers, settings.max_epochs, rng)
    tallies = pruned(learner.tallies, budget.n_counts, sketch.class_rows, rng)
    parts = [[sketch[k]] for k in range(sketch.n_classes)]
    return _with_clusters(replace(learner, tallies=tallies), parts, budget.like, settings, rng)


def merged(sides: list[Side[Learner]], settings: Settings, rng: np.random.Generator) -> Learner:
    """The sketches and the counts of two sites, and a new network that learns from both theirs."""
    schema, like = sides[0][1].schema, sides[0][1].schema.empty_table
    sites = [take_classes(take_columns(own, way), source) for own, way, source in sides]
    sites = _in_common_coordinates(sites, schema, rng)
    if like.n_slots:
        moments = sketch_moments(sites[0].sketch) + sketch_moments(sites[1].sketch)
        sites = [with_earned_length(site, moments) for site in sites]
    sketches = [site.sketch for site in sites]
    totals = sketches[0].class_weights + sketches[1].class_weights

    tallies: dict[tuple[int, str], Tally] = {}
    for t in (*sites[0].tallies, *sites[1].tallies):
        so_far = tallies.get((t.column, t.kind), Tally.empty(t.column, t.kind, len(totals)))
        tallies[t.column, t.kind] = so_far.plus(t.keys, t.classes, t.counts, t.rows)
    budget = Budget(settings.n_bytes, like, len(totals))
    class_rows = sketches[0].class_rows + sketches[1].class_rows
    kept = pruned(tuple(tallies.values()), budget.n_counts, class_rows, rng)

    n_hidden = budget.n_hidden(settings.n_hidden)
    both = replace(
        sites[0],
        network=Network.initial(sites[0].encoding, n_hidden, len(totals), rng),
        n_rows=sites[0].n_rows + sites[1].n_rows,
    ).with_tallies(kept, [at if at < len(sites[0].tallies) else -1 for at in range(len(kept))])
    parts = [[sketch[k] for sketch in sketches] for k in range(len(totals))]
    both = _with_clusters(both, parts, like, settings, rng)
    each = [drawn_answers(site, site.sketch.class_weights / totals, rng) for site in sites]
    answers = Answers(*map(np.vstack, zip(*each, strict=True)))
    both, reference = distilled(both, answers, settings.max_epochs, rng), Reference.empty()
    for site in sites:  # the smaller site gives fewer scores
        shares = np.full(len(totals), 2 * site.n_rows / both.n_rows)
        reference += recalibrated(site, both).reference.latest(shares)
    return replace(both, reference=reference)


def _in_common_coordinates(
    sites: list[Learner], schema: Schema, rng: np.random.Generator
) -> list[Learner]:
    """Two learners of the same classes and columns, on scales that are fitted to both."""
    length = max(site.encoding.slot_length for site in sites)
    sites = [with_slot_length(site, length) for site in sites]
    samples = [draw_rows(site.sketch, site.encoding, SAMPLE, rng) for site in sites]
    numbers = [s.encoding.numbers(rows.vectors) for s, rows in zip(sites, samples, strict=True)]
    one, other = (site.encoding for site in sites)
    totals = sites[0].sketch.class_weights + sites[1].sketch.class_weights
    weights = [
        (site.sketch.class_weights / totals)[labels] / np.bincount(labels)[labels]
        for site, (_, labels, _) in zip(sites, samples, strict=True)
    ]
    scales = replace(one.scales, codes=np.fmin(one.scales.codes, other.scales.codes))
    classes = [rows.labels for rows in samples]
    scales = scales.fitted(np.vstack(numbers), np.concatenate(weights), np.concatenate(classes))
    # A code has no units, even where it marks a class.
    values = [np.where(scales.gaps(own) | is_usual_code(own), np.nan, own) for own in numbers]
    _check_units(schema, sites, values, classes)

    unset = [~site.encoding.scales.is_set for site in sites]
    sites = [
        on_scales(site, scales, rows.vectors, own)
        for site, rows, own in zip(sites, samples, numbers, strict=True)
    ]
    encoding = replace(one, scales=scales, gappy=np.union1d(*(s.encoding.gappy for s in sites)))
    sites = [moved(site, encoding, *encoding.grown_from(site.encoding)) for site in sites]
    return [
        own.with_sketch(_filled(own.sketch, other.sketch, encoding, numbers))
        for own, other, numbers in zip(sites, sites[::-1], unset, strict=True)
    ]


def _filled(own: Sketch, other: Sketch, encoding: Encoding, unset: NDArray) -> Sketch:
    """In the columns that a site has never had, its rows are like all of the other's.

    `unset` marks the plain numbers among those.
    """
    columns, p = encoding.category_columns, encoding.n_numbers
    lacking, coded = np.asarray(~own.means.any(axis=0)), slice(p, p + len(columns))
    lacking[coded] = ~np.isin(columns, columns[~lacking[coded]])
    lacking[encoding.plain], lacking[encoding.flags] = unset, unset[encoding.gappy]
    shares = other.weights / other.weights.sum()
    mean = shares @ other.means
    variance = shares @ (other.variances + (other.means[:, :p] - mean[:p]) ** 2)
    means = np.where(lacking, mean.astype(np.float16), own.means)
    variances = np.where(lacking[:p], variance.astype(np.float16), own.variances)
    return replace(own, means=means, variances=variances)


def _with_classes(learner: Learner, source: NDArray, places: NDArray) -> Learner:
    """Class k has the clusters and the output of `source[k]`. Counts and scores go to `places`."""
    return replace(
        learner.with_sketch(learner.sketch.take_classes(source)),
        network=learner.network.take_classes(source),
        tallies=tuple(tally.regrouped(places, len(source)) for tally in learner.tallies),
        reference=learner.reference.regrouped(places),
    )


def _with_clusters(
    learner: Learner,
    parts: list[list[Clusters]],
    like: Table,
    settings: Settings,
    rng: np.random.Generator,
) -> Learner:
    """Each class gets the clusters of its parts, as far as there is room."""
    classes = list(map(joined, parts))
    class_rows = np.array([clusters.rows.sum() for clusters in classes])
    most, rank = room_of(learner, class_rows, Budget(settings.n_bytes, like, len(classes)))
    relevance = sketch_relevance(learner.sketch.with_classes(enumerate(classes), rank))
    changed = ((k, regrouped(own, most[k], rank, rng, relevance)) for k, own in enumerate(classes))
    return learner.with_sketch(learner.sketch.with_classes(changed, rank))


def _check_units(
    schema: Schema, sites: list[Learner], numbers: list[NDArray], labels: list[NDArray]
) -> None:
    """Compare the sites' usual sizes, class by class if they have classes in common."""
    sizes, rows = [], np.array([site.sketch.class_rows for site in sites])
    for values, own in zip(numbers, labels, strict=True):
        medians = pd.DataFrame(np.abs(values)).groupby(own).median().reindex(range(rows.shape[1]))
        sizes.append(np.log(medians.where(medians > 0).to_numpy()))
    if (shared := rows.min(axis=0) >= 10).any():
        lags = (sizes[0] - sizes[1])[shared]
        bound = np.log(OTHER_UNITS) + 4 / np.sqrt(rows.min(axis=0)[shared].sum())
    elif ((rows >= 10).sum(axis=1) > 1).all():
        ours, theirs = (size[own >= 10] for size, own in zip(sizes, rows, strict=True))
        lags = np.array(
            [ours.min(axis=0) - theirs.max(axis=0), ours.max(axis=0) - theirs.min(axis=0)]
        )
        bound = np.log(OTHER_UNITS_OF_OTHER_CLASSES)
    else:
        return
    odd = schema.n_slots + np.flatnonzero((lags > bound).all(axis=0) | (lags < -bound).all(axis=0))
    if len(odd := np.setdiff1d(odd, schema.places[Kind.DATE])):
        raise other_units(schema, odd)
