"""What a default learner of format 2 passes on to today's, beyond its sketch."""

from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose

from incremental import load
from incremental.inputs.table import Table
from incremental.storage.parts.old_default import _REACH, _noise, network_answers
from incremental.storage.trees import Record


def test_the_old_networks_answer_by_their_squared_outputs():
    # Mean 10 and spread 2. One hidden node gives 1/2 at 10, and 3/4 at 10 + 2 ln 3.
    moments = {"count": np.array([4.0]), "mean": np.array([10.0]), "squares": np.array([16.0])}
    # So the first output goes from 1/2 to 3/4, and the second stays at 1/2.
    outputs = np.log(3) * np.array([[[4, -2], [0, 0]]])
    networks = {"hidden_weights": np.array([[[1.0, 0]]]), "output_weights": outputs}
    parts = {"moments": Record("", moments), "networks": Record("", networks), "tails": None}
    table = Table.of_numbers(np.array([[10], [10 + 2 * np.log(3)]]))
    answers = network_answers(Record("", parts), table, np.zeros(0, dtype=int))
    assert_allclose(answers, [[1 / 2, 1 / 2], [9 / 13, 4 / 13]], atol=1e-3)


def test_draws_of_a_text_have_its_longest_axes_and_no_chance_correlation():
    variances = np.zeros(256)
    variances[[0, 1, 128, 129]] = 4, 1, 3, 2
    flat = np.hstack([np.diag(block)[np.triu_indices(128)] for block in np.split(variances, 2)])
    own = Record("", {"means": np.zeros((1, 256)), "covariances": flat[None]})
    noise = _noise(own, np.zeros(4, dtype=int), 256, np.random.default_rng(0))
    variances[1] = 0  # four draws span three axes, which held 9 of 10
    assert_allclose(noise.T @ noise / 4, np.diag(variances) * 10 / 9 * _REACH**2, atol=1e-12)


def test_a_drifting_model_does_not_go_back_to_a_meaning_that_it_had_given_up():
    # Format 2 wrote it after 3,000 rows with class k around (4k, 4k), and then 100 rows in which
    # classes 0 and 1 had traded places. It scored 0.99.
    model, rng = load(Path(__file__).with_name("sfl-after-a-trade.npz")), np.random.default_rng(1)
    y = rng.integers(0, 4, 400)
    places = np.array([4, 0, 8, 12])[y]
    assert model.score(rng.normal(size=(400, 2)) + places[:, None], y) > 0.97
