"""Naive Bayes and the published ensembles, in a file."""

from typing import Any

from incremental.baselines.learnpp import Committee, Committees, LearnPPReport, LearnPPUDNC
from incremental.bayes.bins import FixedBins, Grid
from incremental.bayes.classifier import AdditiveNB
from incremental.bayes.counts import Counts
from incremental.networks.mlps import Networks
from incremental.sfl.classifier import PublishedSFL
from incremental.sfl.ensemble import Ensemble
from incremental.sfl.powers import POWERS
from incremental.sfl.reports import PublishedSFLReport
from incremental.storage.parts.common import REPORT, check_moments
from incremental.storage.shapes import Sizes, fit, require

RECORDS: dict[str, tuple[type, str]] = {
    "Grid": (Grid, "low high width n_bins"),
    "FixedBins": (FixedBins, "edges"),
    "Counts": (Counts, "bins in_bins in_categories"),
    "Networks": (Networks, "hidden_weights output_weights"),
    "Committee": (Committee, "networks weights class_counts"),
    "Committees": (Committees, "moments committees counts"),
    "LearnPPReport": (LearnPPReport, f"{REPORT} n_new_networks n_discarded n_networks n_epochs"),
    "PublishedEnsemble": (
        Ensemble,
        "moments networks counts confusions coverage class_weights power_losses calibration",
    ),
    "PublishedSFLReport": (
        PublishedSFLReport,
        f"{REPORT} trained n_new_networks coverage n_epochs training_error n_updates "
        "best_weight most_trusted members impact_weights",
    ),
}


def check_counts(counts: Counts, sizes: Sizes) -> None:
    if isinstance(counts.bins, Grid):
        fit(counts.bins, "low high width", sizes.numbers)
    else:
        plain = [edges.ndim == 1 and edges.dtype == float for edges in counts.bins.edges]
        require(len(plain) == sizes.numbers and all(plain), "the edges of the bins")
    fit(counts, "in_bins", sizes.classes, sizes.numbers, counts.bins.n_bins)
    fit(counts, "in_categories", sizes.classes, sizes.categories)


def check_networks(networks: Networks, sizes: Sizes) -> None:
    count, n_hidden = networks.hidden_weights.shape[:2]
    fit(networks, "hidden_weights", count, n_hidden, sizes.width + 1)
    fit(networks, "output_weights", count, sizes.classes, n_hidden + 1)


def check_committees(learned: Committees, sizes: Sizes) -> None:
    check_moments(learned.moments, sizes)
    check_counts(learned.counts, sizes)
    for committee in learned.committees:
        check_networks(committee.networks, sizes)
        fit(committee, "weights", len(committee.networks), sizes.classes)
        fit(committee, "class_counts", sizes.classes)


def check_ensemble(ensemble: Ensemble, sizes: Sizes) -> None:
    check_moments(ensemble.moments, sizes)
    check_counts(ensemble.counts, sizes)
    check_networks(ensemble.networks, sizes)
    n_members = len(ensemble.networks) + ensemble.has_bayes
    fit(ensemble, "confusions", n_members, sizes.classes, sizes.classes)
    fit(ensemble, "coverage", n_members)
    fit(ensemble, "class_weights", sizes.classes)
    fit(ensemble, "power_losses", len(POWERS))
    fit(ensemble.calibration, "scores", len(ensemble.calibration))


ESTIMATORS: dict[str, tuple[Any, type, Any]] = {
    "PublishedSFL": (PublishedSFL, Ensemble, check_ensemble),
    "AdditiveNB": (AdditiveNB, Counts, check_counts),
    "LearnPPUDNC": (LearnPPUDNC, Committees, check_committees),
}
