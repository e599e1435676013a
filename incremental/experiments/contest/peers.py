"""The peers of each kind of problem. They get their columns prepared from all training rows."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, normalize
from sklearn.svm import SVC, LinearSVC

from incremental.datasets import Batch
from incremental.experiments.contest import problems, sums
from incremental.experiments.contest.sums import Answers

NO_ROWS, SAMPLE, ALL_ROWS = KEEPS = "no rows", "a sample", "all rows"
SMALL_SAMPLE, LARGE_SAMPLE = 200, 2000
RATES = [0.01, 0.03, 0.1, 0.3, 0.6]
"""Of boosting, which has 100 rounds."""

Peers = Iterator[tuple[str, str, Answers]]
"""What each keeps, its name, and its answers, which are computed only when they are read."""


def balanced_sample(y: NDArray, n_rows: int, seed: int) -> NDArray[np.intp]:
    """Equally many rows of each class, and more of the others where one runs out, as in GDumb."""
    order = np.random.default_rng(seed).permutation(len(y))
    turns = pd.Series(order).groupby(y[order]).cumcount().to_numpy()
    return order[np.argsort(turns, kind="stable")[:n_rows]]


def _grid(model: Any, name: str, values: list, X: Any, y: NDArray, asked: Any) -> Answers:
    for value in values:
        yield value, clone(model).set_params(**{name: value}).fit(X, y).predict(asked)


def _vectors(train: Batch, test: Batch) -> tuple[NDArray, NDArray]:
    """Standardized numbers with compressed tails, and one-hot categories."""
    numbers = make_pipeline(
        SimpleImputer(add_indicator=True), StandardScaler(), FunctionTransformer(np.arcsinh)
    )
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    known, asked = (pd.DataFrame(batch.X).rename(columns=str) for batch in (train, test))
    filled = known.columns[known.notna().any()]
    X = columns.fit_transform(known[filled])
    center, radius = X.mean(axis=0), np.sqrt(X.var(axis=0).sum())
    return (X - center) / radius, (columns.transform(asked[filled]) - center) / radius


def _of_table(train: Batch, test: Batch, seed: int, is_small: bool) -> Peers:
    (X, asked), y = _vectors(train, test), train.truth
    yield NO_ROWS, "streaming LDA", sums.streaming_lda(X, y, asked)
    yield NO_ROWS, "random ridge", sums.random_ridge(X, y, asked, 1000 if is_small else 2000, seed)
    svc, costs = SVC(class_weight="balanced"), [0.01, 0.1, 1, 10, 100, 1000]
    trees = HistGradientBoostingClassifier(
        l2_regularization=1, class_weight="balanced", early_stopping=False, random_state=seed
    )
    kept = balanced_sample(y, SMALL_SAMPLE if is_small else LARGE_SAMPLE, seed)
    for keeps, rows in (SAMPLE, kept), (ALL_ROWS, slice(None)):
        if is_small:
            yield keeps, "SVC", _grid(svc, "C", costs, X[rows], y[rows], asked)
        yield keeps, "boosting", _grid(trees, "learning_rate", RATES, X[rows], y[rows], asked)


def _of_images(train: Batch, test: Batch, seed: int) -> Peers:
    X, y, asked = train.X.to_numpy(), train.truth, test.X.to_numpy()
    yield NO_ROWS, "nearest mean", sums.streaming_lda(X, y, asked, [1])
    yield NO_ROWS, "streaming LDA", sums.streaming_lda(X, y, asked)
    yield NO_ROWS, "FeCAM", sums.fecam(X, y, asked)
    yield NO_ROWS, "random ridge", sums.random_ridge(X, y, asked, 3000, seed)
    linear, costs = LogisticRegression(max_iter=300), [0.3, 3, 30, 300]
    for keeps, rows in (SAMPLE, balanced_sample(y, LARGE_SAMPLE, seed)), (ALL_ROWS, slice(None)):
        yield keeps, "linear model", _grid(linear, "C", costs, X[rows], y[rows], asked)


def _of_stories(train: Batch, test: Batch, seed: int) -> Peers:
    texts, y, new_texts = train.X["text"], train.truth, test.X["text"]
    words = TfidfVectorizer(sublinear_tf=True)
    X, asked = words.fit_transform(texts), words.transform(new_texts)
    bayes = MultinomialNB(fit_prior=False)
    yield NO_ROWS, "naive Bayes", _grid(bayes, "alpha", [0.001, 0.01, 0.03, 0.1, 1], X, y, asked)
    counts = map(HashingVectorizer(n_features=1024, norm=None).transform, (texts, new_texts))
    slots, new_slots = (normalize(np.arcsinh(found.toarray())) for found in counts)
    yield NO_ROWS, "streaming LDA", sums.streaming_lda(slots, y, new_slots)
    linear, costs = LinearSVC(class_weight="balanced", random_state=seed), [0.003, 0.03, 0.3, 3]
    for keeps, rows in (SAMPLE, balanced_sample(y, LARGE_SAMPLE, seed)), (ALL_ROWS, slice(None)):
        yield keeps, "linear model", _grid(linear, "C", costs, X[rows], y[rows], asked)


def _terms(payment: Any) -> list[str]:
    size = f"amount={np.round(2 * np.arcsinh(payment.amount))}"
    values = [f"{name}={getattr(payment, name)}" for name in ("merchant", "card", "department")]
    return [size, *values, *str(payment.merchant).split()]


def _online(X: Any, y: NDArray, asked: Any, seed: int) -> Answers:
    """One pass in time order, with every class announced."""
    for rate in 0.03, 0.1, 0.3, 1:
        model = SGDClassifier(
            "log_loss", alpha=1e-7, learning_rate="constant", eta0=rate, shuffle=False
        ).set_params(random_state=seed)
        yield rate, model.partial_fit(X, y, np.unique(y)).predict(asked)


def _of_ledger(train: Batch, test: Batch, seed: int) -> Peers:
    terms = TfidfVectorizer(analyzer=_terms, use_idf=False, norm=None)
    X, y = terms.fit_transform(train.X.itertuples()), train.truth
    asked = terms.transform(test.X.itertuples())
    alphas = [0.001, 0.01, 0.03, 0.1, 1]
    yield NO_ROWS, "naive Bayes", _grid(MultinomialNB(), "alpha", alphas, X, y, asked)
    yield NO_ROWS, "online linear model", _online(X, y, asked, seed)
    linear, costs = LinearSVC(dual=True, tol=0.1, random_state=seed), [0.03, 0.2, 1]
    for keeps, rows in (SAMPLE, slice(-LARGE_SAMPLE, None)), (ALL_ROWS, slice(None)):
        yield keeps, "linear model", _grid(linear, "C", costs, X[rows], y[rows], asked)


_SPECIAL: dict[str, Callable[[Batch, Batch, int], Peers]] = {
    "cifar": _of_images,
    "news": _of_stories,
    "cards": _of_ledger,
}


def peers(case: str, train: Batch, test: Batch, seed: int) -> Peers:
    if case in _SPECIAL:
        return _SPECIAL[case](train, test, seed)
    return _of_table(train, test, seed, case in problems.SMALL)


def run(case: str, seed: int) -> pd.DataFrame:
    """A row for each peer and each of its settings."""
    train, test = problems.split(case, seed)
    return pd.DataFrame(
        {"keeps": keeps, "estimator": name, "setting": setting}
        | problems.scored(case, predicted, test.truth)
        for keeps, name, answers in peers(case, train, test, seed)
        for setting, predicted in answers
    )
