"""The mixture's log likelihoods as compiled loops, over the components of all classes at once.

They stand in for `mixture.student_log_density`. Functions that call each other stay in this one
file, because numba's cache does not notice edits to another.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from incremental.compiled import compiled

_TILE = 192  # rows that are worked on side by side, and stay in the cache
_ABREAST = 64  # components, likewise
_LANES = 8  # a loop over a multiple of these leaves nothing to slow single steps
_FEW = 8  # fewer are solved one by one
_NARROW = 32  # columns, up to which components are factored side by side
_LEAST_PIVOT = 1e-12  # of the variance
_FARTHEST = 1e50  # units, whose square is still a number
_NEGLIGIBLE = -40.0  # nats below the best component, which a sum of doubles can't feel


class Stack(NamedTuple):
    """J components of C classes, over p numbers in B blocks."""

    starts: NDArray[np.intp]
    """(C + 1,) Each class's first component."""
    centers: NDArray[np.float64]
    """(C, p)"""
    units: NDArray[np.float64]
    """(C, p)"""
    means: NDArray[np.float64]
    """(J, p) From the class's center, in its units."""
    roots: NDArray[np.float64]
    """(J, pairs) As `factor` leaves them."""
    heights: NDArray[np.float64]
    """(J,) The log of a component's share of its class, less its log volume."""
    log_chances: NDArray[np.float64]
    """(outcomes, J)"""
    telling: NDArray[np.bool_]
    """(outcomes,) The others' log chances are 0."""
    edges: NDArray[np.intp]
    """(B + 1,) Each block's first column."""
    says: NDArray[np.float64]
    """(p,) What each column's log density counts for, which is the same within a block."""
    degrees: float


@compiled
def _dot(a: NDArray, b: NDArray) -> float:
    total = 0.0
    for k in range(len(a)):
        total += a[k] * b[k]
    return total


@compiled
def _factor_block(flat: NDArray, size: int, upper: NDArray, row: NDArray) -> None:
    """Fill `upper` with the transposed factor, whose rows are worked on whole, four at a time.

    It and `row` are padded to `_LANES`. What lands in `row` left of the diagonal goes unused.
    """
    start = 0
    for i in range(size):
        # Unsigned, or the test for a negative index keeps the loops from being vectorized.
        first, last = np.uintp(i - i % _LANES), np.uintp(size + -size % _LANES)
        for t in range(i, size):
            row[t] = flat[start + t - i]
        for k in range(0, i - 3, 4):
            a, b, c, d = upper[k, i], upper[k + 1, i], upper[k + 2, i], upper[k + 3, i]
            for t in range(first, last):
                row[t] -= (a * upper[k, t] + b * upper[k + 1, t]) + (
                    c * upper[k + 2, t] + d * upper[k + 3, t]
                )
        for k in range(i - i % 4, i):
            a = upper[k, i]
            for t in range(first, last):
                row[t] -= a * upper[k, t]
        pivot = math.sqrt(max(row[i], _LEAST_PIVOT * flat[start]))
        scale = 1 / pivot
        for t in range(np.uintp(i), np.uintp(size)):
            upper[i, t] = row[t] * scale
        upper[i, i], start = pivot, start + size - i


@compiled
def _factor_singly(roots: NDArray, edges: NDArray) -> None:
    width = (edges[1] + -edges[1] % _LANES) | _LANES  # the cache takes a large power of 2 badly
    upper, row = np.zeros((width, width)), np.zeros(width)
    for flat in roots:
        base = 0
        for block in range(len(edges) - 1):
            size = edges[block + 1] - edges[block]
            _factor_block(flat[base:], size, upper, row)
            for i in range(size):
                for j in range(i):
                    flat[base + j] = upper[j, i]
                flat[base + i], base = 1 / upper[i, i], base + i + 1


@compiled
def _factor_side_by_side(roots: NDArray, size: int) -> None:
    """For one narrow block, whose loops are long enough only if they run over the components."""
    n, start, lower = len(roots), 0, np.empty((roots.shape[1], len(roots)))
    for j in range(size):
        row_j = j * (j + 1) // 2
        for i in range(j, size):
            row_i = i * (i + 1) // 2
            for t in range(n):
                lower[row_i + j, t] = roots[t, start + i - j]
            entry = lower[row_i + j]
            for k in range(j):
                for t in range(n):
                    entry[t] -= lower[row_i + k, t] * lower[row_j + k, t]
            for t in range(n if i == j else 0):
                entry[t] = 1 / math.sqrt(max(entry[t], _LEAST_PIVOT * roots[t, start]))
            for t in range(n if i > j else 0):
                entry[t] *= lower[row_j + j, t]
        start += size - j
    for t in range(n):
        for at in range(len(lower)):
            roots[t, at] = lower[at, t]


@compiled
def factor(roots: NDArray, edges: NDArray) -> None:
    """Turn flat covariances (J, pairs) into their Cholesky factors, in place.

    Each block's lower triangle lies row by row, with the reciprocal on its diagonal.
    """
    if edges[-1] > _NARROW:
        _factor_singly(roots, edges)
    else:
        for start in range(0, len(roots), _ABREAST):
            _factor_side_by_side(roots[start : start + _ABREAST], edges[-1])


@compiled
def _log_volumes(roots: NDArray, edges: NDArray, says: NDArray) -> NDArray:
    """(J,) Half the log determinants, each block's times its say."""
    volumes = np.zeros(len(roots))
    for j in range(len(roots)):
        at, product = -1, 1.0
        for block in range(len(edges) - 1):
            size = edges[block + 1] - edges[block]
            for i in range(size):
                at += i + 1
                product *= roots[j, at]
                if i == size - 1 or not 1 / _FARTHEST < product < _FARTHEST:
                    volumes[j] -= says[edges[block]] * math.log(product)
                    product = 1.0
    return volumes


@compiled
def correlate(noise: NDArray, components: NDArray, roots: NDArray, edges: NDArray) -> None:
    """In place, multiply each row of `noise` (n, p) by the Cholesky factor of its component."""
    for row, component in enumerate(components):
        base = 0
        for block in range(len(edges) - 1):
            white = noise[row, edges[block] : edges[block + 1]]
            for i in range(len(white) - 1, -1, -1):
                root = roots[component, base + i * (i + 1) // 2 :]
                white[i] = _dot(root[:i], white[:i]) + white[i] / root[i]
            base += len(white) * (len(white) + 1) // 2


@compiled
def finish(stack: Stack, shares: NDArray, outcomes: NDArray) -> NDArray:
    """Finish a stack that has plain means, covariances for roots, and no heights yet.

    Returns (C,) the mean log likelihood of rows at the centers of each class's components.
    """
    starts, centers, units, means = stack.starts, stack.centers, stack.units, stack.means
    factor(stack.roots, stack.edges)
    volumes, typical = _log_volumes(stack.roots, stack.edges, stack.says), np.zeros(len(centers))
    for k in range(len(centers)):
        log_unit = 0.0
        for i, say in enumerate(stack.says):
            log_unit += say * math.log(units[k, i])
        for j in range(starts[k], starts[k + 1]):
            height = stack.heights[j] = math.log(max(shares[j], 1e-300)) - volumes[j] - log_unit
            typical[k] += shares[j] * (height + _dot(outcomes[j], stack.log_chances[:, j]))
            for i in range(means.shape[1]):
                means[j, i] = (means[j, i] - centers[k, i]) / units[k, i]
    return typical


@compiled
def shortfalls(likelihoods: NDArray, typical: NDArray) -> NDArray:
    """(n,) It stands in for `mixture.strangeness`."""
    found = np.full(len(likelihoods), np.inf)
    for row in range(len(found)):
        for k in range(len(typical)):
            found[row] = min(found[row], typical[k] - likelihoods[row, k])
    return found


@compiled
def _distance(point: NDArray, mean: NDArray, root: NDArray, white: NDArray) -> float:
    """D² of one row in one block, by forward substitution."""
    total, at = 0.0, np.uintp(0)
    for i in range(np.uintp(len(mean))):
        left = point[i] - mean[i]
        for j in range(i):
            left -= root[at + j] * white[j]
        white[i] = left = left * root[at + i]
        total, at = total + left * left, at + i + np.uintp(1)
    return total


@compiled
def _substitute_four(root: NDArray, i: int, white: NDArray) -> None:
    """Take from rows i to i + 3 of `white` the part of all rows before i, a multiple of 4.

    Each number that is loaded then serves four rows, which halves the time of a large block.
    """
    ra = root[i * (i + 1) // 2 :]
    rb, rc, rd = ra[i + 1 :], ra[2 * i + 3 :], ra[3 * i + 6 :]
    la, lb, lc, ld = white[i], white[i + 1], white[i + 2], white[i + 3]
    for j in range(0, i, 4):
        w0, w1, w2, w3 = white[j], white[j + 1], white[j + 2], white[j + 3]
        a0, a1, a2, a3 = ra[j], ra[j + 1], ra[j + 2], ra[j + 3]
        b0, b1, b2, b3 = rb[j], rb[j + 1], rb[j + 2], rb[j + 3]
        c0, c1, c2, c3 = rc[j], rc[j + 1], rc[j + 2], rc[j + 3]
        d0, d1, d2, d3 = rd[j], rd[j + 1], rd[j + 2], rd[j + 3]
        for t in range(len(la)):
            x0, x1, x2, x3 = w0[t], w1[t], w2[t], w3[t]
            la[t] -= a0 * x0 + a1 * x1 + a2 * x2 + a3 * x3
            lb[t] -= b0 * x0 + b1 * x1 + b2 * x2 + b3 * x3
            lc[t] -= c0 * x0 + c1 * x1 + c2 * x2 + c3 * x3
            ld[t] -= d0 * x0 + d1 * x1 + d2 * x2 + d3 * x3


@compiled
def _distances(points: NDArray, mean: NDArray, root: NDArray, white: NDArray, out: NDArray) -> None:
    """The same for the rows that are the columns of `points`."""
    n, at = len(out), 0
    out[:] = 0
    for i in range(len(mean)):
        left, given, center = white[i], points[i], mean[i]
        for t in range(n):
            left[t] = given[t] - center
    for i in range(len(mean)):
        left, in_four = white[i], i < len(mean) - len(mean) % 4
        if in_four and i % 4 == 0:
            _substitute_four(root, i, white)
        for j in range(0, 0 if in_four else i - 3, 4):
            a, b, c, d = root[at + j], root[at + j + 1], root[at + j + 2], root[at + j + 3]
            wa, wb, wc, wd = white[j], white[j + 1], white[j + 2], white[j + 3]
            for t in range(n):
                left[t] -= a * wa[t] + b * wb[t] + c * wc[t] + d * wd[t]
        for j in range(i - i % 4, i):
            a, wa = root[at + j], white[j]
            for t in range(n):
                left[t] -= a * wa[t]
        a = root[at + i]
        for t in range(n):
            left[t] *= a
            out[t] += left[t] * left[t]
        at += i + 1


@compiled
def _in_units(columns: NDArray, center: NDArray, unit: NDArray, points: NDArray) -> None:
    """Fill `points` (b, n) with some columns in a class's units. A gap is the class's mean."""
    for i in range(len(center)):
        given, point, middle, size = columns[i], points[i], center[i], unit[i]
        for t in range(len(given)):
            value = (given[t] - middle) / size
            value = value if value == value else 0.0
            value = value if value < _FARTHEST else _FARTHEST
            point[t] = value if value > -_FARTHEST else -_FARTHEST


@compiled
def _add_numbers(columns: NDArray, stack: Stack, k: int, terms: NDArray) -> None:
    """Add to `terms` (n, components of class k) what the number `columns` (p, n) say."""
    n, base = columns.shape[1], 0
    widest = stack.edges[min(1, len(stack.edges) - 1)]
    points, white, found = np.empty((widest, n)), np.empty((widest, n)), np.empty(n)
    flat = white.reshape(-1)
    for block in range(len(stack.edges) - 1):
        first, last = stack.edges[block], stack.edges[block + 1]
        at, power = slice(first, last), stack.says[first] * (stack.degrees + last - first) / 2
        _in_units(columns[at], stack.centers[k, at], stack.units[k, at], points)
        by_row = np.ascontiguousarray(points[:, : _FEW * (n < _FEW)].T)
        for j in range(terms.shape[1]):
            component = stack.starts[k] + j
            mean, root = stack.means[component, at], stack.roots[component, base:]
            if n < _FEW:
                for t in range(n):
                    found[t] = _distance(by_row[t], mean, root, flat)
            else:
                _distances(points, mean, root, white, found)
            for t in range(n):
                terms[t, j] -= power * math.log(1 + found[t] / stack.degrees)
        base += (last - first) * (last - first + 1) // 2


@compiled
def _outcomes(numbers: NDArray, codes: NDArray, telling: NDArray) -> NDArray:
    """(n, m) The places of the rows' discrete outcomes, in the order of `outcome_shares`."""
    (n, p), q, m = numbers.shape, codes.shape[1], 0
    found = np.empty((n, p + q), dtype=np.intp)
    for column in range(p):
        if telling[column] or telling[p + column]:
            for t in range(n):
                found[t, m] = column + p * (numbers[t, column] == numbers[t, column])
            m += 1
    for column in range(q):
        for t in range(n):
            code = codes[t, column]
            found[t, m + column] = len(telling) - q + column if code < 0 else 2 * p + code
    return found[:, : m + q]


@compiled
def log_likelihoods(numbers: NDArray, codes: NDArray, stack: Stack) -> NDArray:
    """(n, C) Of rows given by their numbers (n, p) and codes (n, q)."""
    found = np.empty((len(numbers), len(stack.centers)))
    for start in range(0, len(numbers), _TILE):
        tile = numbers[start : start + _TILE]
        outcomes = _outcomes(tile, codes[start : start + _TILE], stack.telling)
        columns = np.ascontiguousarray(tile.T)
        for k in range(len(stack.centers)):
            first, last = stack.starts[k], stack.starts[k + 1]
            terms = np.empty((len(tile), last - first))
            for t in range(len(tile)):
                row = terms[t]
                for j in range(len(row)):
                    row[j] = stack.heights[first + j]
                for outcome in outcomes[t]:
                    chances = stack.log_chances[outcome, first:last]
                    for j in range(len(row)):
                        row[j] += chances[j]
            _add_numbers(columns, stack, k, terms)
            for t in range(len(tile)):
                best, total = -np.inf, 0.0
                for term in terms[t]:
                    best = max(best, term)
                for term in terms[t]:
                    total += math.exp(term - best) if term - best > _NEGLIGIBLE else 0.0
                found[start + t, k] = best + math.log(total)
    return found
