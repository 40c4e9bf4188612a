"""The verdicts on both papers, from a run and the folders beside it."""

from pathlib import Path
from typing import NamedTuple

from replication.composition.study.records import load_study
from replication.evaluation.claims import paper
from replication.evaluation.harmony_claims import judge_harmony
from replication.evaluation.harmony_results import harmony_of
from replication.evaluation.records import ClaimRow
from replication.evaluation.results import Results, load_related
from replication.evaluation.verdicts import judge_all
from replication.report.proposals import study_beside, with_verdict_on_names


class Verdicts(NamedTuple):
    lichtenwalter: list[ClaimRow]
    held_out: list[ClaimRow]
    """Those about accuracy once more, with whole settings held out."""
    do_chong: list[ClaimRow]


def verdicts(results: Results, folder: Path | None) -> Verdicts:
    second = judge_harmony(harmony_of(results, folder)) if folder else []
    if not results.fits_paper:
        return Verdicts([], [], second)
    related = load_related(results, folder) if folder else {}
    first = judge_all(results, related)
    if folder and (study := study_beside(results, folder)):
        first = with_verdict_on_names(first, load_study(study))
    about_accuracy = {claim.id for claim in paper().claims if claim.is_about_accuracy}
    unseen = [
        row
        for row in judge_all(results, related, "held-out")
        if row.id in about_accuracy and row.verdict != "not testable"
    ]
    return Verdicts(first, unseen, second)
