"""The drifting SFL on streams in time order, whole and without each of its members."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import softmax

from incremental.experiments import Experiment
from incremental.experiments.beyond import live_streams
from incremental.rehearsal.classifier import SFLClassifier
from incremental.rehearsal.drift.memory import MEMBERS
from incremental.rehearsal.drift.stacking import Stack

OPINIONS = ["long-term memory", *MEMBERS]
KEPT = {f"without the {name}": np.array(OPINIONS) != name for name in OPINIONS}
KEPT["long-term memory alone"] = np.arange(len(OPINIONS)) == 0


class Ablations:
    """A drifting SFL, and stacks that are fitted beside its own with some opinions silenced."""

    def __init__(self, seed: int) -> None:
        self.model = SFLClassifier.drifting(random_state=seed)
        self.stacks = {name: Stack.empty(len(OPINIONS)) for name in KEPT}

    @property
    def classes_(self) -> NDArray:
        return self.model.classes_

    def _opinions(self, X: Any) -> NDArray:
        state = self.model._state
        table = self.model._read(state, X)
        return state.learned.recent(table, state.learned.learner.opinions(table))

    def partial_fit(self, X: Any, y: NDArray) -> None:
        if hasattr(self.model, "classes_") and (known := np.isin(y, self.classes_)).any():
            opinions, labels = self._opinions(X)[known], np.searchsorted(self.classes_, y[known])
            whole = self.model._state.learned.short_term
            assert whole
            test = labels, np.ones(len(labels)), whole.presence.usual
            for name, stack in self.stacks.items():
                self.stacks[name] = stack.learn(opinions * KEPT[name], *test)
        self.model.partial_fit(X, y)

    def answers(self, X: Any) -> dict[str, NDArray]:
        opinions, whole = self._opinions(X), self.model._state.learned.short_term
        assert whole
        found = {"SFL, drifting": self.model.predict_proba(X)}
        for name, stack in self.stacks.items():
            part = replace(whole, stack=replace(stack, weights=stack.weights * KEPT[name]))
            heard = np.append(True, KEPT[name][1:])  # the first still answers for absent classes
            found[name] = softmax(part.log_probabilities(opinions * heard), axis=1)
        return found


def run(case: str, seed: int) -> pd.DataFrame:
    model, stream = Ablations(seed), live_streams.STREAMS[case]()
    lines = [
        live_streams.scored(chances, y, model.classes_).assign(estimator=name)
        for _, (X, y) in live_streams.due(model, stream, live_streams.LATE_LABELS.get(case, 0))
        for name, chances in model.answers(X).items()
    ]
    scores = pd.concat(lines).groupby("estimator", sort=False)[["accuracy", "log_loss"]]
    return scores.mean().reset_index()


EXPERIMENT = Experiment(
    "The drifting SFL on streams in time order, whole and without each member",
    run,
    runs=1,
    cases=tuple(live_streams.STREAMS),
    check=live_streams.QUICK,
)
