"""A slice of each experiment on rehearsal. Training magnifies rounding, so scores may move."""

import numpy as np
import pytest

from incremental import SFLClassifier
from incremental.experiments import load_results
from incremental.experiments.beyond import budgets, not_forgetting_ablation, parts
from incremental.experiments.contest import problems


def test_the_ablation_of_one_table():
    stored = load_results("not_forgetting_ablation").query("case == 'car' and seed == 0")
    fresh = not_forgetting_ablation.run("car", 0)
    assert fresh["variant"].tolist() == stored["variant"].tolist()
    assert fresh["sketch"].tolist() == pytest.approx(stored["sketch"].tolist(), abs=2)
    assert fresh["pool"].tolist() == pytest.approx(stored["pool"].tolist(), abs=4)


def test_the_smallest_budgets():
    stored = load_results("budgets").query("case == 'optdigits'")
    split = problems.split("optdigits", 0)
    ours, kept = (rows.iloc[0] for _, rows in stored.groupby("estimator"))
    for fresh, row in (
        (budgets.ours("optdigits", ours["max_megabytes"], *split, 0), ours),
        (budgets.reservoir("optdigits", int(kept["rows"]), *split, 0), kept),
    ):
        assert fresh["score"] == pytest.approx(row["score"], abs=0.02)
        assert fresh["bytes"] == pytest.approx(row["bytes"], rel=0.1)


def test_the_assembled_parts_answer_as_the_estimator_does():
    train, test = problems.split("car", 0)
    stream, model = problems.stream("car", train, 0), SFLClassifier(random_state=0)
    for X, y in stream:
        model.partial_fit(X, y)
    answers = parts.Assembled(train).learn(stream).answers(test.X)
    assert np.mean(answers["pool"] == model.predict(test.X)) > 0.93
