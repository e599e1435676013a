import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex, to_rgb
from sklearn.neighbors import KNeighborsClassifier

from incremental.plots import class_colors, plot_decision_regions, plot_rows

AWKWARD = ["$5_$", "<b>x</b>", "_x"]


def test_small_whole_labels_keep_their_color_whatever_the_company():
    assert class_colors([3, 1])[3] == class_colors([0, 1, 2, 3])[3] == class_colors([3.0])[3]
    assert len(set(class_colors("abcdefghij").values())) == 10


def test_regions_lie_where_the_model_puts_them():
    X, y = [[0, 0], [1, 0], [0, 1], [1, 1]], ["a", "b", "c", "d"]
    _, given = plt.subplots()
    ax = plot_decision_regions(KNeighborsClassifier(1).fit(X, y), X, y, resolution=2, ax=given)
    assert ax is given
    assert ax.images[0].origin == "lower"
    tints = ax.images[0].get_array().reshape(4, 4)[:, :3]
    colors = np.array([to_rgb(color) for color in class_colors(y).values()])
    np.testing.assert_allclose(1 - tints, 0.22 * (1 - colors))


def test_labels_and_column_names_show_as_typed():
    X = pd.DataFrame({"$a_$": [0.0, 1, 2], "_b": [0.0, 1, 0]})
    ax = plot_decision_regions(KNeighborsClassifier(1).fit(X, AWKWARD), X, AWKWARD, resolution=5)
    ax.figure.canvas.draw()  # would fail on $5_$ read as TeX
    assert [text.get_text() for text in ax.get_legend().get_texts()] == AWKWARD
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("$a_$", "_b")


@pytest.mark.filterwarnings("error")
def test_a_legend_of_many_classes_leaves_room_for_the_plot():
    ax = plot_rows(np.arange(402).reshape(-1, 2), [*range(200), None])
    ax.figure.canvas.draw()
    assert [text.get_text() for text in ax.get_legend().get_texts()][-2:] == [
        "178 more",
        "unlabeled",
    ]
    assert ax.get_position().width > 0.3


def test_gaps_are_unlabeled_and_absent_classes_keep_their_colors():
    ax = plot_rows([[0, 0], [1, 1], [2, 2]], ["c", None, "c"], classes="abc")
    labeled, unlabeled = ax.collections
    assert labeled.get_offsets().tolist() == [[0, 0], [2, 2]]
    assert to_hex(labeled.get_facecolor()[0]) == class_colors("abc")["c"]
    assert unlabeled.get_offsets().tolist() == [[1, 1]]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["c", "unlabeled"]


def test_three_features_are_refused():
    with pytest.raises(ValueError, match="two features, but X has 3"):
        plot_rows(np.zeros((2, 3)))
