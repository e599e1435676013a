"""Pseudo-labels for a batch's unlabeled rows, from what the true labels alone have taught."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.tree import DecisionTreeRegressor

from incremental.inputs.arrays import ratio
from incremental.inputs.batch import CheckedBatch
from incremental.inputs.labels import UNLABELED
from incremental.rehearsal.learner import Learner
from incremental.rehearsal.training import Rows, rows_like

MOST_ROWS = 4000
"""Of the unlabeled ones, that one batch uses. It bounds the time."""
TREES = 30
DRAWS_A_LABEL = 3
"""More would only show the forest the sketch's own shape."""
DOUBT = 0.02
"""Added to each opinion: from few labels, neither can rule a class out."""
NEIGHBORS = 7
REACH = 0.8
"""The share of a row's belief that comes from its neighbors."""
STRANGE_ALONE, STRANGE_AROUND = 0.99, 0.75
"""A row's own novelty, and that spread over its neighbors, which for known rows is near a half."""

_FOREST_ROWS, _FOREST_VALUES = 2000, 2**22
_SPREAD_STEPS, _POINTS_AT_ONCE = 10, 256
_LEAST_POINTS = 4 * NEIGHBORS  # among fewer, the nearest are not near


class Guesses(NamedTuple):
    """What became of a batch's unlabeled rows, and of earlier ones."""

    rows: NDArray[np.intp]
    """Those that got a pseudo-label, by their place in the batch."""
    labels: NDArray[np.intp]
    n_strange: int = 0
    n_unsure: int = 0
    n_surplus: int = 0
    n_corrected: int = 0


def joint_opinion(teacher: NDArray, forest: NDArray) -> NDArray[np.float64]:
    """(n, C) The product of two opinions under equal priors. A forest's is timid, so is squared."""
    product = (teacher + DOUBT) * (forest + DOUBT) ** 2
    return np.asarray(product / product.sum(axis=1, keepdims=True))


def spread_beliefs(graph: csr_array | NDArray, beliefs: NDArray, fixed: NDArray) -> NDArray:
    """(n, C) Each row's belief, mixed again and again with the mean of its neighbors'."""
    spread, degrees = beliefs, graph @ np.ones((len(beliefs), 1))
    for _ in range(_SPREAD_STEPS):
        mixed = (1 - REACH) * beliefs + REACH * (graph @ spread) / degrees
        spread = np.where(fixed[:, None], beliefs, mixed)
    return spread


def guessed(teacher: Learner, batch: CheckedBatch, rng: np.random.Generator) -> Guesses:
    """Takes a teacher that has learned the batch's labeled rows."""
    hidden = np.flatnonzero(batch.labels == UNLABELED)
    if not (len(hidden) and len(teacher.reference)):
        return Guesses(hidden[:0], hidden[:0], n_strange=len(hidden))
    asked, (real, drawn) = rng.permutation(hidden)[:MOST_ROWS], _examples(teacher, batch, rng)
    both = real.joined(drawn)
    forest, parts = grown_forest(both, len(batch.classes), rng), []
    for chunk in batch.table[asked].chunks():
        opinions = teacher.opinions(chunk)
        own = teacher.log_probabilities(opinions)
        novelty = teacher.novelty(chunk, opinions)
        chances = joint_opinion(np.exp(own), forest(opinions.vectors))
        chances, around = with_neighbors(opinions.vectors, chances, novelty, real)
        strange = (novelty > STRANGE_ALONE) | (around > STRANGE_AROUND)
        parts.append((chances.argmax(axis=1), chances.max(axis=1) > 0.5, strange))
    labels, sure, strange = map(np.concatenate, zip(*parts, strict=True))
    used, declined = sure & ~strange, (int(strange.sum()), int((~sure & ~strange).sum()))
    return Guesses(asked[used], labels[used], *declined, n_surplus=len(hidden) - len(asked))


def with_neighbors(
    vectors: NDArray, chances: NDArray, novelty: NDArray, labeled: Rows
) -> tuple[NDArray, NDArray]:
    """Both, once spread among these rows and the labeled ones. A row keeps a say of its own."""
    (n, n_classes), points = chances.shape, np.vstack([vectors, labeled.vectors])
    if len(points) <= _LEAST_POINTS:
        return chances, np.zeros(n)
    sure = labeled.labels[:, None] == np.arange(n_classes + 1)
    beliefs = np.vstack([np.column_stack([chances, novelty]), sure])
    spread = spread_beliefs(_neighbor_graph(points), beliefs, np.arange(len(points)) >= n)[:n]
    product = np.sqrt(chances) * spread[:, :-1]
    return product / product.sum(axis=1, keepdims=True), spread[:, -1]


def grown_forest(
    rows: Rows, n_classes: int, rng: np.random.Generator
) -> Callable[[NDArray], NDArray[np.float64]]:
    """A random forest, as a function from vectors to probabilities (n, C) under equal priors.

    A tree predicts a shuffled numbering of the classes, so its cost doesn't grow with their number.
    scikit-learn's own forest would reset the warning filters, which all threads share.
    """
    trees, chances = [], rows.weights / rows.weights.sum()
    tried = min(2 / rows.vectors.shape[1] ** 0.5, 1.0)  # twice the usual, for rules on few columns
    for seed in rng.integers(2**31, size=TREES).tolist():
        bag = rng.choice(len(chances), len(chances), p=chances)
        vectors, labels = rows.vectors[bag], rows.labels[bag]
        tree = DecisionTreeRegressor(max_features=tried, random_state=seed)
        tree.fit(vectors, rng.permutation(n_classes)[labels].astype(float), check_input=False)
        leaves = tree.apply(vectors, check_input=False)
        shares, shape = 1 / np.bincount(leaves)[leaves], (tree.tree_.node_count, n_classes)
        trees.append((tree, csr_array((shares, (leaves, labels)), shape)))

    def probabilities(vectors: NDArray) -> NDArray[np.float64]:
        sums = sum(of[tree.apply(vectors, check_input=False)].toarray() for tree, of in trees)
        votes = ratio(np.asarray(sums), np.bincount(rows.labels, chances, n_classes))
        return ratio(votes, votes.sum(axis=1, keepdims=True))

    return probabilities


def _neighbor_graph(points: NDArray) -> csr_array:
    """Links each point, both ways, with its nearest others."""
    n, halves, found = len(points), (points**2).sum(axis=1) / 2, []
    for rows in np.array_split(np.arange(n), 1 + n // _POINTS_AT_ONCE):
        distances = halves - points[rows] @ points.T
        distances[np.arange(len(rows)), rows] = np.inf
        found.append(np.argpartition(distances, NEIGHBORS)[:, :NEIGHBORS].flatten())
    links = np.repeat(np.arange(n), NEIGHBORS), np.concatenate(found)
    graph = csr_array((np.ones(n * NEIGHBORS), links), (n, n))
    return graph + graph.T


def _examples(teacher: Learner, batch: CheckedBatch, rng: np.random.Generator) -> tuple[Rows, Rows]:
    """Of each class, the batch's labeled rows; and drawn rows, which stand for the earlier ones."""
    sketch, encoding, counts = teacher.sketch, teacher.encoding, batch.class_counts
    most = max(min(_FOREST_ROWS, _FOREST_VALUES // encoding.width) // len(counts), DRAWS_A_LABEL)
    own = (rng.permutation(np.flatnonzero(batch.labels == k))[:most] for k in range(len(counts)))
    real = batch.take(np.concatenate(list(own)))
    weights = real.weights / (sketch.class_weights / sketch.class_rows)[real.labels]
    earlier = np.round(DRAWS_A_LABEL * (sketch.class_rows - counts)).clip(counts == 0, most)
    labels = np.repeat(np.arange(len(counts)), earlier.astype(int))
    drawn = rows_like(sketch, encoding, labels, rng)
    return Rows(encoding.vectors(real.table), real.labels, weights), drawn
