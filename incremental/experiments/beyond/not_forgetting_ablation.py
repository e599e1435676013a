"""The default learner with one part of rehearsal left out at a time, under shifting classes."""

import pandas as pd

from incremental.experiments import Experiment
from incremental.experiments.beyond import parts
from incremental.experiments.contest import problems

SMALL = problems.SUITES["small"]
LARGE = "adult", "connect-4", "diamonds", "king-rook", "magic"
VARIANTS = {
    "all parts": parts.as_default,
    "no drawn rows": parts.no_drawn_rows,
    "no real rows": parts.no_real_rows,
    "no offsets": parts.no_offsets,
    "no distillation": parts.no_distillation,
    "no averaging": parts.no_averaging,
    "no distillation or averaging": parts.no_trust,
}


def run(case: str, seed: int) -> pd.DataFrame:
    """For each variant, the mean recall in percent of each member and of the pool."""
    train, test = problems.split(case, seed)
    stream, rows = problems.stream(case, train, seed), []
    for name, rehearse in VARIANTS.items():
        model = parts.Assembled(train, rehearse, seed=seed).learn(stream)
        weights = pd.Series(model.learner.pool.weights, parts.MEMBERS).add_suffix("_weight")
        rows.append({"variant": name, **model.recalls(test).mean(), **weights})
    return pd.DataFrame(rows)


EXPERIMENT = Experiment("What each part of rehearsal is worth", run, 2, (*LARGE, *SMALL))
