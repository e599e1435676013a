"""The streams of Gao et al.'s two experiments and their stand-ins, with rows of unit length."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from sklearn.svm import SVC

from incremental.datasets import Batch, load_faces, load_mstar, load_table
from incremental.semisupervised import PublishedSVC, unit_length

# The paper's count of each vehicle's chips at 17°. The public release has a few more.
CHIPS = {"c21": 232, "9563": 191, "9566": 191, "132": 232, "812": 191, "s7": 191}
ONE_CLASS_SERIAL = "c21"

# Rows of each class in each batch, and whether their labels are hidden.
MSTAR_SCHEDULE = [(61, False), *[(50, True)] * 6, (53, False), *[(50, True)] * 4]
FACES_SCHEDULE = [(50, False), *[(34, True)] * 10]

CHANGED_CLASS = "other"
"""In `faces` and `new_digit`, the class whose rows change after the labeled batch."""
HARD_START = 0.6, 0.8
"""The first SVM's accuracy in `new_digit`. The paper's starts under 80%; near 50%, no row of the
changed class is recognized, and self-training has nothing to build on."""


def deal(
    X: np.ndarray, y: np.ndarray, queues: Sequence[np.ndarray], schedule: list[tuple[int, bool]]
) -> list[Batch]:
    """Each batch takes the next rows from every class's queue of row numbers."""
    stream, start = [], 0
    for size, hidden in schedule:
        if any(len(queue) < start + size for queue in queues):
            raise ValueError(f"The schedule needs at least {start + size} rows of each class.")
        rows = np.concatenate([queue[start : start + size] for queue in queues])
        stream.append(Batch(X[rows], y[rows], hidden))
        start += size
    return stream


def compact(X: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Shorter rows with the same lengths, and the same dot products with every training row.

    They are the coordinates in the training rows' span, then the length of what lies outside.
    """
    inside = X @ np.linalg.qr(X[training].T).Q
    outside = (X**2).sum(axis=1) - (inside**2).sum(axis=1)
    return np.column_stack([inside, np.where(training, 0, np.sqrt(np.maximum(outside, 0)))])


@cache
def _chips(full_rows: bool) -> tuple[np.ndarray, ...]:
    chips = load_mstar()
    used = np.isin(chips.target, ["BMP2", "T72"])
    X = unit_length(chips.images[used].reshape(used.sum(), -1))
    training = chips.depression[used] == 17
    rows = X if full_rows else compact(X, training)
    return rows, chips.target[used], chips.serial[used], training


def mstar(seed: int, full_rows: bool = False) -> tuple[list[Batch], Batch]:
    """The stream at 17°, and all BMP2 and T72 chips at 15° to test on."""
    X, y, serials, training = _chips(full_rows)
    rng = np.random.default_rng(seed)
    drawn = [rng.permutation(np.flatnonzero(training & (serials == s)))[: CHIPS[s]] for s in CHIPS]
    rows = rng.permutation(np.concatenate(drawn))
    queues = [rows[y[rows] == target] for target in ("BMP2", "T72")]
    return deal(X, y, queues, MSTAR_SCHEDULE), Batch(X[~training], y[~training])


def one_class_rows() -> np.ndarray:
    """Which of `mstar`'s test rows make up the paper's test set."""
    _, _, serials, training = _chips(False)
    return serials[~training] == ONE_CLASS_SERIAL


def faces(seed: int) -> tuple[list[Batch], None]:
    """Labeled faces and B1 non-faces, then faces and B5 non-faces. Each batch is its own test."""
    images, rng = load_faces(), np.random.default_rng(seed)
    face, old, new = (np.flatnonzero(images.group == group) for group in ("face", "B1", "B5"))
    queues = [
        np.r_[old[:50], rng.permutation(new[:340])],
        np.r_[face[:50], rng.permutation(face[50:390])],
    ]
    X = unit_length(images.images.reshape(len(images.group), -1))
    y = np.where(images.group == "face", "face", CHANGED_CLASS)
    return deal(X, y, queues, FACES_SCHEDULE), None


@cache
def _digits() -> tuple[np.ndarray, np.ndarray]:
    table, digit = load_table("optdigits")
    return unit_length(table), digit


def new_digit(seed: int) -> tuple[list[Batch], None]:
    """The faces' schedule on bundled data, with a change that hurts as much as the paper's.

    One digit stands for the faces, a second for the labeled non-faces and a third for the later
    ones. The three are drawn until an SVM on the labeled batch scores within `HARD_START`.
    """
    (X, digit), rng, paper = _digits(), np.random.default_rng(seed), PublishedSVC()
    while True:
        kept, old, new = (
            rng.permutation(np.flatnonzero(digit == d)) for d in rng.permutation(10)[:3]
        )
        y = np.where(digit == digit[kept[0]], "digit", CHANGED_CLASS)
        first, *later = deal(X, y, [np.r_[old[:50], new], kept], FACES_SCHEDULE)
        svm = SVC(C=paper.C, gamma=paper.gamma).fit(*first)
        if HARD_START[0] < np.mean([svm.score(b.X, b.truth) for b in later]) < HARD_START[1]:
            return [first, *later], None


def digits(seed: int) -> tuple[list[Batch], Batch]:
    """MSTAR's schedule on bundled data: odd digits against even, with 1,000 other rows to test."""
    X, digit = _digits()
    y = np.where(digit % 2, "odd", "even")
    test, rows = np.split(np.random.default_rng(seed).permutation(len(y)), [1000])
    queues = [rows[y[rows] == parity] for parity in ("even", "odd")]
    return deal(X, y, queues, MSTAR_SCHEDULE), Batch(X[test], y[test])
