"""The default learner, in a file."""

from typing import Any

import numpy as np

from incremental.rehearsal.classifier import SFLClassifier
from incremental.rehearsal.counts import TERMS, Tally
from incremental.rehearsal.encoding import SLOT_LENGTH, Encoding
from incremental.rehearsal.learner import Learner, Summary
from incremental.rehearsal.memory import Memory
from incremental.rehearsal.network import Network
from incremental.rehearsal.novelty import Reference
from incremental.rehearsal.pooling import Pool
from incremental.rehearsal.reports import RehearsalReport
from incremental.rehearsal.scales import SHARES, Scales
from incremental.rehearsal.sketch import Sketch
from incremental.storage.parts import drift
from incremental.storage.parts.common import REPORT
from incremental.storage.shapes import Sizes, fit, index, require

RECORDS: dict[str, tuple[type, str]] = drift.RECORDS | {
    "Rehearsal": (Memory, "learner student short_term"),
    "Learner": (Learner, "summary network tallies pool reference n_rows"),
    "Summary": (Summary, "encoding sketch"),
    "Encoding": (Encoding, "n_slots scales category_columns gappy slot_length"),
    "Scales": (Scales, "knots ties codes"),
    "Sketch": (Sketch, "classes rows weights means variances axes"),
    "Network": (Network, "layers n_ramps"),
    "Tally": (Tally, "column kind keys classes counts rows"),
    "Pool": (Pool, "weights precision"),
    "Reference": (Reference, "scores classes"),
    "RehearsalReport": (
        RehearsalReport,
        f"{REPORT} clusters members impact_weights guessed n_declined_as_strange "
        "n_declined_as_unsure n_declined_as_surplus",
    ),
}


def check_learner(learner: Learner, sizes: Sizes) -> None:
    encoding, sketch, network = learner.encoding, learner.sketch, learner.network
    n_plain, count = sizes.numbers - encoding.n_slots, len(sketch.classes)
    fit(encoding.scales, "knots", n_plain, len(SHARES))
    fit(encoding.scales, "ties", n_plain, len(SHARES), dtype=np.bool_)
    fit(encoding.scales, "codes", n_plain)
    fit(encoding, "category_columns", sizes.categories, dtype=np.intp)
    index(encoding, "gappy", len(encoding.gappy), n_plain)
    require(0 < encoding.slot_length <= SLOT_LENGTH, "the length of a text")
    index(sketch, "classes", count, sizes.classes)
    fit(sketch, "rows weights", count)
    fit(sketch, "means", count, encoding.width, dtype=np.float16)
    fit(sketch, "variances", count, sizes.numbers, dtype=np.float16)
    fit(sketch, "axes", sizes.classes, sketch.axes.shape[1], sizes.numbers, dtype=np.float16)
    require(sketch.n_clusters.all() and (np.diff(sketch.classes) >= 0).all(), "the clusters")
    n_inputs, n_hidden = 1 + encoding.width + n_plain * network.n_ramps, len(network.layers[-1])
    shapes = [(n_inputs, n_hidden), (n_hidden, n_hidden), (n_hidden, sizes.classes)]
    require([weights.shape for weights in network.layers] == shapes, "the network")
    require(all(weights.dtype == np.float32 for weights in network.layers), "the network")
    for tally in learner.tallies:
        fit(tally, "keys", len(tally.keys), dtype=np.uint32)
        fit(tally, "classes", len(tally.keys), dtype=np.uint16)
        fit(tally, "counts", len(tally.keys), dtype=np.float32)
        fit(tally, "rows", sizes.classes)
        require(tally.kind in TERMS and (tally.classes < sizes.classes).all(), "the counts")
    n_members = 2 + len(learner.tallies)
    fit(learner.pool, "weights", n_members)
    fit(learner.pool, "precision", n_members, n_members)
    fit(learner.reference, "scores", 3, len(learner.reference))
    index(learner.reference, "classes", len(learner.reference), sizes.classes)


def check_memory(memory: Memory, sizes: Sizes) -> None:
    for learner in filter(None, [memory.learner, memory.student]):
        check_learner(learner, sizes)
    if memory.short_term:
        drift.check_short_term(memory.short_term, sizes)


ESTIMATORS: dict[str, tuple[Any, type, Any]] = {
    "SFLClassifier": (SFLClassifier, Memory, check_memory),
}
