"""How far a row lies from the patch that its labeled neighbors span."""

import numpy as np

NEIGHBORS = 10
"""Enough to span a class's main directions nearby. Twenty do no better."""
STIFFNESS = 0.1
"""What it costs to lean on a far neighbor. At 0, ten rows would span all of a narrow table."""
NEAR_COPY = 0.05
"""A neighbor within this share of the farthest one's squared distance has no say. Or else rows that
came again with a correction would vouch for each other, and make every fresh row strange."""

_COPY = 1e-11  # of a row's squared length: a squared distance that only rounding can leave
_RIDGE = 1e-12  # of the largest squared distance, so that duplicate rows leave a solution


def patch_distance(offsets: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """The root of the least ‖Σ_a w_a (x_a − x)‖² + λ Σ_a w_a² ‖x_a − x‖², where Σ_a w_a = 1.

    `offsets` (n, k, k) holds each row's (x_a − x)·(x_b − x), and `usable` (n, k) marks the
    neighbors that may have a weight. After Vincent and Bengio (2001).
    """
    squares = np.einsum("naa->na", offsets)
    ridge = _RIDGE * squares.max(axis=1, keepdims=True) + np.finfo(float).tiny ** 0.5
    system = offsets * (usable[:, :, None] & usable[:, None, :])
    np.einsum("naa->na", system)[:] += STIFFNESS * squares + ridge
    weights = np.linalg.solve(system, usable[:, :, None].astype(float))
    return np.asarray(np.abs(weights.sum(axis=(1, 2))) ** -0.5)


def strangeness(
    dots: np.ndarray, lengths: np.ndarray, held: np.ndarray, labels: np.ndarray, known: np.ndarray
) -> np.ndarray:
    """Each row's `patch_distance`, over those of its neighbors that share the nearest one's class.

    `held` are the held rows' dot products, and `known` the positions of those that count. `dots`
    has a column for each of these, and −∞ for those that a row may not lean on.
    """
    squares = lengths[:, None] + held.diagonal()[known] - 2 * dots
    k = min(NEIGHBORS, len(known))
    nearest = np.argpartition(squares, k - 1, axis=1)[:, :k]
    squares, rows = np.take_along_axis(squares, nearest, axis=1).clip(0), known[nearest]
    allowed = np.isfinite(squares)
    closest = np.take_along_axis(labels[rows], squares.argmin(axis=1)[:, None], axis=1)
    # Rounding must neither tell exact copies apart nor leave their system indefinite.
    copies = (squares.min(axis=1) <= _COPY * lengths) | ~allowed.any(axis=1)
    squares[~allowed], own = 0, held.diagonal()[rows]
    between = own[:, :, None] + own[:, None, :] - 2 * held[rows[:, :, None], rows[:, None, :]]
    offsets = (squares[:, :, None] + squares[:, None, :] - between) / 2
    offsets[copies] = np.eye(k)
    usable = (labels[rows] == closest) & allowed
    usable &= squares >= NEAR_COPY * (squares * usable).max(axis=1, keepdims=True)
    return patch_distance(offsets, usable | copies[:, None]) * ~copies


def usual_strangeness(
    held: np.ndarray, labels: np.ndarray, known: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """The `strangeness` of these `rows` among the known ones, each left out in turn.

    Its copies are left out with it, or a batch that came twice would make any fresh row strange.
    But a row with many, such as an empty text, recurs by nature and would set the bar for all.
    """
    dots, lengths = held[rows][:, known], held.diagonal()[rows]
    same = lengths[:, None] + held.diagonal()[known] - 2 * dots <= _COPY * lengths[:, None]
    dots[same & (same.sum(axis=1, keepdims=True) <= NEIGHBORS)] = -np.inf
    return strangeness(dots, lengths, held, labels, known)
