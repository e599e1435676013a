"""The default semi-supervised SVM's poll and refit, put together from their parts in many ways."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score

from incremental.datasets import Batch
from incremental.experiments import Experiment
from incremental.experiments.beyond.unlabeled_streams import GENERATED, TABLES, draw
from incremental.experiments.steps import taught
from incremental.semisupervised import SemiSupervisedSVC
from incremental.semisupervised.consensus import step
from incremental.semisupervised.consensus.poll import PRIOR, Poll, pool
from incremental.semisupervised.consensus.state import Consensus


def variants(memory: Consensus, rules: step.Rules) -> dict[str, Consensus]:
    """The same rows, labeled and fitted in each way."""
    memory, held_out = step.fit_anchors(memory, rules)
    opinions, anchors = step.ask_views(memory, held_out, rules.views), memory.rows.anchors

    def without(*views: str) -> Poll:
        return pool(memory.rows, {name: p for name, p in opinions.items() if name not in views})

    def fitted(poll: Poll, by_lead: bool = True) -> Consensus:
        labeled = step.relabeled(memory, poll, number=0)
        trust = np.where(anchors, 1, labeled.rows.trust if by_lead else 1)
        return step.refitted(labeled.with_rows(trust=trust), rules)

    poll, unweighted = without(), replace(memory, store=memory.store.unweighted())
    return {
        "labels only": memory,
        "default": fitted(poll),
        **{f"no {view}": fitted(without(view)) for view in rules.views},
        "no views": fitted(without(*rules.views)),
        "no column weights": step.revise(unweighted, 0, rules).memory,
        "equal weights": fitted(pool(memory.rows, opinions, dict.fromkeys(PRIOR, 1e9))),
        "equal costs": fitted(poll, by_lead=False),
    }


def scores(stream: list[Batch], test: Batch) -> dict[str, float]:
    model = taught(SemiSupervisedSVC(random_state=0), stream)
    state, found = model._state, {}
    for name, learned in variants(state.learned, model._rules).items():
        model._state = replace(state, learned=learned)
        found[name] = balanced_accuracy_score(test.truth, model.predict(test.X))
    return found


def run(case: str, seed: int) -> pd.DataFrame:
    found = scores(*draw(case, seed, n_rows=600, n_batches=1))
    return pd.DataFrame({"estimator": found.keys(), "mean_recall": found.values()})


EXPERIMENT = Experiment(
    "The default semi-supervised SVM, with parts taken out",
    run,
    runs=10,
    cases=("faces", *TABLES, *GENERATED),
    check="rings",
)
