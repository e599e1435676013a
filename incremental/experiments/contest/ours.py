"""The default SFL on one problem, with no setting chosen for it but the prior."""

import pandas as pd

from incremental.experiments.contest import problems
from incremental.experiments.steps import file_bytes, taught
from incremental.rehearsal.classifier import SFLClassifier


def run(case: str, seed: int) -> pd.DataFrame:
    train, test = problems.split(case, seed)
    prior = "observed" if case in problems.BY_ACCURACY else "equal"
    model = SFLClassifier(prior=prior, random_state=seed)
    taught(model, problems.stream(case, train, seed))
    found = problems.scored(case, model.predict(test.X), test.truth)
    return pd.DataFrame([found | {"file_bytes": file_bytes(model)}])
