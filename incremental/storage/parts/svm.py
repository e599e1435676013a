"""The semi-supervised SVMs, in a file. It holds their rows, and no dot product."""

from dataclasses import replace
from typing import Any

import numpy as np

from incremental.inputs.arrays import ratio
from incremental.inputs.labels import UNLABELED
from incremental.semisupervised import KernelSVM, PublishedSVC, SemiSupervisedSVC, SVMReport
from incremental.semisupervised.consensus.state import Consensus
from incremental.semisupervised.kernel.memory import Memory
from incremental.semisupervised.kernel.rows import HeldRows, Vectors
from incremental.semisupervised.kernel.scaling import SCALINGS, Scaler
from incremental.semisupervised.kernel.store import SETTLED, RowStore
from incremental.semisupervised.paper.state import Published
from incremental.storage.parts.common import REPORT
from incremental.storage.shapes import Sizes, fit, index, require
from incremental.storage.trees import Record, Tree

_MEMORY = "store gamma machine temperature class_weights"

RECORDS: dict[str, tuple[type, str]] = {
    "Scaler": (Scaler, "kind centers spreads missing late n_slots n_rows"),
    "Vectors": (Vectors, "blocks gaps codes heights weights"),
    "Rows": (HeldRows, "vectors labels pseudo anchors weights trust batches positions joined"),
    "RowStore": (RowStore, "scaler rows coded_since buffers"),
    "KernelSVM": (KernelSVM, "alphas biases"),
    "Consensus": (Consensus, f"{_MEMORY} totals shares"),
    "Published": (Published, f"{_MEMORY} assistant n_rounds admitted_at magnitudes"),
    "SVMReport": (
        SVMReport,
        f"{REPORT} phase distrust retried admitted buffered rejected corrected cleaned kept "
        "views view_weights",
    ),
}

_SHARED_ARGUMENTS = (
    "C gamma class_weight scaling max_rows "
    "unlabeled categorical_features text_features random_state"
)
_PUBLISHED_ARGUMENTS = (
    "degree gate margin_rule soft_start rho radius_rule buffers correction max_seconds"
)


def from_format_2(tree: Tree) -> Tree:
    """One estimator with three methods becomes two, which keep their machines as they were."""
    if tree.estimator != "SemiSupervisedSVC":
        return tree
    old, schema = tree.state["learned"], tree.state["schema"]
    published = old.name == "Published"
    scaler = _scaler(old["scaler"], schema)
    rows = _rows(old["rows"], old["scaler"], schema, windowed=old.name == "Sliding")
    machine, waiting_outside = old["machine"], old.fields.get("buffers", ())
    buffers = tuple(_rows(buffer["rows"], old["scaler"], schema) for buffer in waiting_outside)
    if waiting := old.fields.get("waiting"):
        waiting = _rows(waiting["rows"], old["scaler"], schema)
        rows = _joined(rows, waiting.changed(joined=0 * waiting["joined"]))
        idle = np.zeros((len(waiting["labels"]), len(machine["biases"])))
        machine = machine.changed(alphas=np.vstack([machine["alphas"], idle]))
    fields = {name: old[name] for name in ("gamma", "temperature", "class_weights")}
    store = Record("RowStore", {"scaler": scaler, "rows": rows, "buffers": buffers})
    store = store.changed(coded_since=np.ones(len(schema["text_columns"]), dtype=np.intp))
    learned = Record("Published" if published else "Consensus", fields)
    learned = learned.changed(store=store, machine=machine)
    if published:
        kept = {name: old[name] for name in ("assistant", "n_rounds", "admitted_at")}
        learned = learned.changed(magnitudes=None, **kept)
    else:
        totals, shares = _shares(rows, len(machine["biases"]))
        learned = learned.changed(totals=totals, shares=shares)

    names = f"{_SHARED_ARGUMENTS} {_PUBLISHED_ARGUMENTS if published else 'window'}".split()
    parameters, settings = (
        {name: value for name, value in given.items() if name in names}
        for given in (tree.parameters, tree.state["settings"])
    )
    return replace(
        tree,
        estimator="PublishedSVC" if published else tree.estimator,
        parameters=parameters,
        state=tree.state.changed(learned=learned, settings=settings),
    )


def _scaler(old: Record, schema: Record) -> Record:
    """Text slots stand first among the numbers, and several belong to one column."""
    owners = schema["number_columns"]
    slots = (np.bincount(owners)[owners] > 1) | old["fixed"]
    fields = {
        "kind": old["kind"],
        "centers": np.where(slots, 0, np.where(old["counts"] > 0, old["centers"], np.nan)),
        "spreads": old["spreads"],
        "missing": np.full(len(owners), np.nan),
        "late": np.zeros(len(owners), dtype=bool),
        "n_slots": int(slots.sum()),
        "n_rows": 1 if old["rows_wanted"] else SETTLED,
    }
    return Record("Scaler", fields)


def _rows(old: Record, scaler: Record, schema: Record, windowed: bool = False) -> Record:
    """Format 2 wrote the one-hot categories out."""
    numbers, hot = np.split(np.vstack(old["blocks"]), [len(scaler["centers"])], axis=1)
    codes = np.full((len(hot), len(schema["text_columns"])), -1, dtype=np.intp)
    rows, categories = np.nonzero(hot)
    codes[rows, schema["category_columns"][categories]] = categories
    heights = hot.max(axis=1, initial=0)
    vectors = {
        "blocks": (np.ascontiguousarray(numbers),),
        "gaps": np.tile(scaler["counts"] == 0, (len(hot), 1)),
        "codes": codes,
        "heights": np.where(heights > 0, heights, 1.0),
        "weights": np.ones(numbers.shape[1] + codes.shape[1]),
    }
    anchors = old["trust"] > 0 if windowed else ~old["pseudo"]
    return old.changed(without=("blocks",), vectors=Record("Vectors", vectors), anchors=anchors)


def _shares(rows: Record, n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    """The totals and the last shares. Format 2 knew them from the held rows alone."""
    own = (rows["labels"] == np.arange(n_classes)[:, None]) & rows["anchors"]
    by_then = rows["anchors"] & (rows["batches"] <= (own * rows["batches"]).max(axis=1)[:, None])
    return own @ rows["weights"], ratio(own @ rows["weights"], by_then @ rows["weights"])


def _joined(first: Any, second: Any) -> Any:
    if isinstance(first, Record):
        return first.changed(**{name: _joined(first[name], second[name]) for name in first.fields})
    return first + second if isinstance(first, tuple) else np.concatenate([first, second])


def check_rows(rows: HeldRows, sizes: Sizes, least_label: int) -> None:
    n_rows = len(rows.labels)
    blocks = rows.vectors.blocks
    wide = all(block.shape[1:] == (sizes.numbers,) and block.dtype == float for block in blocks)
    require(blocks and wide and sum(map(len, blocks)) == n_rows, "the held rows")
    fit(rows.vectors, "gaps", n_rows, sizes.numbers, dtype=np.bool_)
    fit(rows.vectors, "codes", n_rows, sizes.coded, dtype=np.intp)
    fit(rows.vectors, "heights", n_rows)
    fit(rows.vectors, "weights", sizes.numbers + sizes.coded)
    require(bool((rows.vectors.weights >= 1).all()), "the columns' weights")
    index(rows, "labels", n_rows, sizes.classes, least_label)
    fit(rows, "weights trust", n_rows)
    fit(rows, "pseudo anchors", n_rows, dtype=np.bool_)
    fit(rows, "batches positions joined", n_rows, dtype=np.intp)


def check_memory(memory: Memory, sizes: Sizes) -> None:
    n_rows, scaler = len(memory.rows), memory.store.scaler

    def check_machine(machine: KernelSVM) -> KernelSVM:
        fit(machine, "alphas", n_rows, sizes.classes)
        fit(machine, "biases", sizes.classes, sizes.classes)
        return machine

    check_rows(memory.rows, sizes, 0)
    for buffer in memory.store.buffers:
        check_rows(buffer, sizes, UNLABELED)
    require(scaler.kind in SCALINGS and 0 <= scaler.n_slots <= sizes.numbers, "the scaling")
    fit(scaler, "centers spreads missing", sizes.numbers)
    fit(scaler, "late", sizes.numbers, dtype=np.bool_)
    fit(memory.store, "coded_since", sizes.coded, dtype=np.intp)
    fit(memory, "class_weights", sizes.classes)
    memory.with_machines(check_machine)
    if isinstance(memory, Consensus):
        fit(memory, "totals shares", sizes.classes)
    if isinstance(memory, Published):
        fit(memory, "admitted_at", n_rows)
        if memory.magnitudes is not None:
            fit(memory, "magnitudes", 2, sizes.numbers)


ESTIMATORS: dict[str, tuple[Any, type, Any]] = {
    "SemiSupervisedSVC": (SemiSupervisedSVC, Consensus, check_memory),
    "PublishedSVC": (PublishedSVC, Published, check_memory),
}
