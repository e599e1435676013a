"""The default semi-supervised SVM's poll and refit, put together from their parts in many ways.

Some variants lack a part that the default has. Others add a safeguard that it does without.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score

from incremental.datasets import Batch
from incremental.experiments import Experiment
from incremental.experiments.beyond.unlabeled_streams import GENERATED, TABLES, draw
from incremental.experiments.steps import taught
from incremental.semisupervised import KernelSVM, SemiSupervisedSVC
from incremental.semisupervised.consensus import step
from incremental.semisupervised.consensus.poll import PRIOR, Poll, pool
from incremental.semisupervised.consensus.state import Consensus

DISCOUNT = 0.2
"""The cost of a sure pseudo-label, as a share of a true label's."""
VETO = 0.9
"""The SVM's weight from which no pseudo-label is used."""
CAUTION = 20
"""The number of labels at which a blend is half the revised SVM and half that of the labels."""


def variants(memory: Consensus, rules: step.Rules) -> dict[str, Consensus]:
    """The same rows, labeled and fitted in each way."""
    memory, held_out = step.fit_anchors(memory, rules)
    opinions, anchors = step.ask_views(memory, held_out, rules.views), memory.rows.anchors

    def without(*views: str) -> Poll:
        return pool(memory.rows, {name: p for name, p in opinions.items() if name not in views})

    def fitted(poll: Poll, discount: float = 1, by_lead: bool = True) -> Consensus:
        labeled = step.relabeled(memory, poll, number=0)
        trust = np.where(anchors, 1, discount * (labeled.rows.trust if by_lead else 1))
        return step.refitted(labeled.with_rows(trust=trust), rules)

    def blended(revised: Consensus) -> Consensus:
        share = anchors.sum() / (anchors.sum() + CAUTION)
        ours, alone = revised.machine, memory.machine
        alphas = share * ours.alphas + (1 - share) * alone.alphas
        biases = share * ours.biases + (1 - share) * alone.biases
        return replace(revised, machine=KernelSVM(alphas, biases))

    poll, unweighted = without(), replace(memory, store=memory.store.unweighted())
    default, cheap, vetoed = fitted(poll), fitted(poll, DISCOUNT), poll.weights["svm"] >= VETO
    return {
        "labels only": memory,
        "default": default,
        **{f"no {view}": fitted(without(view)) for view in rules.views},
        "no views": fitted(without(*rules.views)),
        "no column weights": step.revise(unweighted, 0, rules).memory,
        "equal weights": fitted(pool(memory.rows, opinions, dict.fromkeys(PRIOR, 1e9))),
        "equal costs": fitted(poll, by_lead=False),
        "with a discount": cheap,
        "with a veto": memory if vetoed else default,
        "with a blend": blended(default),
        "with all three": memory if vetoed else blended(cheap),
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
    "The default semi-supervised SVM, with parts taken out and safeguards put in",
    run,
    runs=10,
    cases=("faces", *TABLES, *GENERATED),
    check="rings",
)
