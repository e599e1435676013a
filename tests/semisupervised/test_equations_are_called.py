"""The published SVM runs on the functions that the chapters derive, and on nothing of ours."""

import inspect
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from incremental import PublishedSVC, semisupervised

EQUATIONS = [
    name for name in semisupervised.__all__ if inspect.isfunction(getattr(semisupervised, name))
]
X, y = make_blobs(600, 5, centers=3, cluster_std=4, random_state=0)


def life():
    """Through the soft start, the relaxed tests, a correction and a cleaning."""
    model = PublishedSVC(rho=1.5).fit(X[:60], y[:60])
    for rows in np.split(X[60:480], 7):
        model.partial_fit(rows)
    model.partial_fit(X[480:540], y[480:540]).partial_fit(X[540:570]).clean()
    return model.training_rows_[["batch", "row", "label"]], model.decision_function(X[570:])


def a_fifth_wrong(function):
    """A number comes out 20% too large, and every fifth yes or no is turned around.

    In an array only every other number does. The method can't notice a factor that all distances
    or all margins share, since it compares them only with each other.
    """
    answered = 0

    def wrong(*arguments, **options):
        nonlocal answered
        right = np.asarray(function(*arguments, **options))
        turns = answered + np.arange(right.size).reshape(right.shape)
        answered += right.size
        if right.dtype == bool:
            return right ^ (turns % 5 == 4)
        return right * (1 + 0.2 * (turns % 2 if right.ndim else 1))

    return wrong


@pytest.fixture(scope="module")
def as_written():
    return life()


@pytest.mark.filterwarnings("ignore:libsvm stopped early")  # wrong dot products make no kernel
@pytest.mark.parametrize("name", EQUATIONS)
def test_a_wrong_equation_changes_what_is_learned_or_predicted(name, as_written, monkeypatch):
    function = getattr(semisupervised, name)
    wrong = a_fifth_wrong(function)
    for module in [m for at, m in sys.modules.items() if at.startswith(semisupervised.__name__)]:
        if getattr(module, name, None) is function:
            monkeypatch.setattr(module, name, wrong)
    rows, scores = life()
    assert not rows.equals(as_written[0]) or np.abs(scores - as_written[1]).max() > 0.01


def test_left_alone_it_learns_the_same_again(as_written):
    rows, scores = life()
    assert rows.equals(as_written[0])
    assert np.array_equal(scores, as_written[1])


@pytest.mark.parametrize("folder", ["paper", "kernel"])
def test_the_published_method_imports_nothing_of_the_default(folder):
    for path in (Path(semisupervised.__file__).parent / folder).glob("*.py"):
        assert "semisupervised.consensus" not in path.read_text(encoding="utf-8")
