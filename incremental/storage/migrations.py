"""From each format to the next. A migration knows the file's names, and nothing of the code."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from incremental.storage.parts import common, monitoring, published_formats, rehearsal_formats, svm
from incremental.storage.trees import Record, Tree, each_record

FORMAT_VERSION = 3

_PARSED = re.compile(r"True|False|-?(0|[1-9]\d*)(\.\d*[1-9])?")


def upgraded(tree: Tree, version: int) -> Tree:
    """The tree of a file of that version, as the present format would have it."""
    for older in range(version, FORMAT_VERSION):
        tree = MIGRATIONS[older](tree)
    return tree


def from_format_1(tree: Tree) -> Tree:
    state = each_record(tree.state, _with_format_2_fields)
    learned, settings = state["learned"], dict(tree.parameters)
    # An argument that was set after the last batch had not come into force.
    if learned.name == "Memory":
        settings |= {"method": learned["method"], "scaling": learned["scaler"]["kind"]}
        settings["class_weight"] = None
        learned = _one_method(learned, windowed=bool(settings["window"]))
        if learned.name != "Published":
            settings["window"] = settings["window"] if learned.name == "Sliding" else None
    if learned.name == "Ensemble":
        settings |= {name: learned[name] for name in ("sharpness", "temperature")}
        settings |= {"mixture": learned["mixture_votes"], "naive_bayes": bool(learned["counts"])}
    state = state.changed(learned=learned, listed=state["classes"], settings=settings)
    return replace(tree, state=state.changed(watch=None, warned=()))


def _with_format_2_fields(record: Record) -> Record:
    match record.name:
        case "Schema":
            # How a category came was not kept. These are the spellings that a parsed one was given.
            parsed = [bool(_PARSED.fullmatch(category)) for category in record["categories"]]
            # 32 values end a column's trial, so its categories stay categories.
            tried = np.where(record["undecided"], 0, 32)
            return record.changed(parsed=np.array(parsed, dtype=bool), tried=tried, sparse_width=0)
        case "Ensemble":
            masses = _class_weights(record)
            pool = {"weights": np.array([1.0, 0, 0, 0, 1, 0]), "precision": 10 * np.eye(6)}
            return record.changed(
                pool=Record("Pool", pool | {"masses": np.array([masses, masses])}),
                calibration=Record("Calibration", {"scores": np.zeros(0)}),
                follower=None,
                student=None,
                untaught=np.zeros((2, len(masses))),
            )
        case "Tails":
            return record.changed(revised=np.zeros(len(record["scale"]), dtype=bool))
        case "Scaler":
            never = np.zeros_like(record["counts"])
            return record.changed(revised_at=never, added_after=never, fixed=never.astype(bool))
        case "Sketch":
            shape = record["histograms"]["in_bins"].shape[:2]
            return record.changed(apart=np.zeros(shape[0], dtype=bool), unrecorded=np.zeros(shape))
        case "Report" | "SFLReport" | "SVMReport" | "LearnPPReport":
            unscored: dict[str, Any] = dict.fromkeys(
                ["accuracy_before", "log_loss_before", "stranger_share"]
            )
            if record.name == "SFLReport":
                reasons = (f"n_declined_as_{why}" for why in ("strange", "unsure", "surplus"))
                unscored |= dict.fromkeys([*reasons, "n_corrected"]) | {"guessed": ()}
            return record.changed(
                recall_before=(None,) * len(record["classes"]), alarms=(), **unscored
            )
    return record


def _class_weights(ensemble: Record) -> np.ndarray:
    """Of all rows so far, from the sketch, or else from the member with the longest record."""
    if ensemble["sketch"]:
        return np.array([part["weights"].sum() for part in ensemble["sketch"]["classes"]])
    records = ensemble["network_record"], ensemble["additive_record"]
    return np.concatenate([record["confusions"] for record in records]).sum(axis=2).max(axis=0)


def _one_method(memory: Record, windowed: bool) -> Record:
    """Format 1 had one record for the SVM's three methods."""

    def bare(holder: Record) -> Record:
        return holder.changed(rows=holder["rows"].changed(without=("margins",)))

    rows, held_out = memory["rows"], memory["held_out"]
    buffers = tuple(map(bare, memory["buffers"]))
    own = "method", "assistant", "buffers", "n_rounds", "held_out"
    weights = np.ones(len(memory["machine"]["biases"]))
    shared = bare(memory).changed(without=own, class_weights=weights, calibration=None).fields
    if memory["method"] == "published":
        return Record("Published", shared).changed(
            assistant=memory["assistant"],
            buffers=buffers,
            n_rounds=memory["n_rounds"],
            admitted_at=rows["margins"],
        )
    # `window` may have been set after the last batch, so the state is asked too.
    waiting = next((buffer for buffer in buffers if len(buffer["dots"])), None)
    sliding = windowed and waiting is None
    anchors = rows["trust"] > 0 if sliding else ~rows["pseudo"]
    shared["held_out"] = (
        held_out if held_out is not None and len(held_out) == anchors.sum() else None
    )
    if sliding:
        return Record("Sliding", shared)
    return Record("Revising", shared).changed(labels_only=memory["assistant"], waiting=waiting)


def from_format_2(tree: Tree) -> Tree:
    """The shared records change last, so that a learner's step reads them as they were saved."""
    for part in published_formats, svm, rehearsal_formats, monitoring, common:
        tree = part.from_format_2(tree)
    return tree


MIGRATIONS: dict[int, Callable[[Tree], Tree]] = {1: from_format_1, 2: from_format_2}
