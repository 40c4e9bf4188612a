"""The paper's proposals as a study. Its results are a run's own, or lie in the folder beside it."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from replication.report.document import Block, Composition, Section
from replication.report.table import TextTable
from replication.results.claims import ClaimsFile
from replication.results.folder import Results
from replication.results.verdicts import ClaimRow, NotMeasuredError, Quantity
from replication.runs.study import Study
from replication.score.pitch import MODES
from replication.studies.lichtenwalter2009.quantities import is_replication
from replication.studies.proposals.tables import ABOUT, NETWORK, ProposalResults, SeparationRow

_FOLDER = "extended"
_SEPARATE = f"from the separate run “{_FOLDER}”"
_NEEDS_STUDY = "needs the command “study”"
_LEAST_PIECES = 30
"""A study that composes fewer pieces of each variant than the committed one gives no verdict."""
_Z_95 = 1.96
"""A difference of this many standard errors is significant at 5%."""


@cache
def _claims() -> ClaimsFile:
    return ClaimsFile.load(Path(__file__).with_name("claims.toml"))


def _source(results: Results) -> Results | None:
    """The run that holds the study. The replication draws on a study of the same scores."""
    if ABOUT in results.files:
        return results
    other = results.beside(_FOLDER) if is_replication(results) else None
    if other is None or ABOUT not in other.files:
        return None
    return other if other.provenance.corpus_sha256 == results.provenance.corpus_sha256 else None


def _applies(results: Results) -> bool:
    is_on_bach = results.provenance.experiment.corpus.fits_paper
    return results.fits_paper or (ABOUT in results.files and is_on_bach)


def _quantity(results: Results, words: list[str]) -> Quantity:
    source = _source(results)
    if source is None:
        raise NotMeasuredError(_NEEDS_STUDY)
    match words:
        case ["naming"]:
            found = _naming(ProposalResults.of(source))
        case ["cured", before, after]:
            found = _cured(ProposalResults.of(source), before, after)
        case _:
            raise ValueError(f"no such quantity: {' '.join(words)}")
    return found if source is results else found._replace(scope=f"{found.scope}, {_SEPARATE}")


def _naming(study: ProposalResults) -> Quantity:
    named = [factor for (_, labels), factor in study.naming_factors().items() if labels != "chord"]
    if not named:
        raise NotMeasuredError(_NEEDS_STUDY)
    return Quantity(max(named), 2, scope="both modes, one repetition")


def _cured(study: ProposalResults, before: str, after: str) -> Quantity:
    whole = {row.system: row for row in study.music if row.path == "whole"}
    if not whole.keys() >= {before, after, "Bach"}:
        raise NotMeasuredError(_NEEDS_STUDY)
    excess = whole[before].thin - whole["Bach"].thin
    if excess <= 0:
        raise NotMeasuredError("there are no more thin chords than Bach's to cure")
    pieces = whole[after].pieces
    scope = f"{pieces} pieces by the extended method's learners, with no rule imposed"
    share = 100 * (whole[before].thin - whole[after].thin) / excess
    return Quantity(share, 0, scope=scope, is_provisional=pieces < _LEAST_PIECES)


def _tables(results: Results) -> list[TextTable]:
    if ABOUT not in results.files:
        return []
    from replication.studies.proposals.sections import tables

    return tables(ProposalResults.of(results))


def _grades(study: ProposalResults) -> str:
    """Sentences on what the extended method is, its grade, and how easily it is told apart."""
    text = "The extended method adds the paper's proposals, a search and rules of part-writing."
    if any(row.classifier == NETWORK for row in study.predictions):
        text += (
            " It predicts with small neural networks in place of WEKA's learners, and hand-set "
            "penalties steer its choices."
        )
    grades = {row.system: row.grade for row in study.music if row.path == "matched"}
    if grades.keys() >= {"extended", "paper", "Bach"}:
        text += (
            f" At matched length its median grade is {grades['extended']:.1f}, against "
            f"{grades['paper']:.1f} for the paper's method and {grades['Bach']:.1f} for Bach's own "
            "chorales. Lower is nearer to Bach's average, which is not the same as better."
        )
    return text + _told_apart(study.separations)


def _told_apart(tests: Sequence[SeparationRow]) -> str:
    """Sentences on the extended method's AUC, and on that of the peer that comes nearest Bach."""
    ours = next((row for row in tests if row.system == "extended"), None)
    if ours is None:
        return ""
    text = (
        f" A classifier tells its pieces from Bach's with an AUC of {ours.auc:.2f}, "
        "where 0.5 is guessing and 1 is certainty."
    )
    if peers := [row for row in tests if row.system.startswith("peer/")]:
        rival = min(peers, key=lambda row: row.auc)
        is_noise = abs(rival.auc - ours.auc) <= _Z_95 * math.hypot(rival.spread, ours.spread)
        text += (
            f" Its strongest rival here, {rival.system.removeprefix('peer/')}, gets "
            f"{rival.auc:.2f}, and the difference is {'within' if is_noise else 'beyond'} noise."
        )
    return text


def _sections(results: Results, _: Sequence[ClaimRow]) -> Iterator[Section]:
    source = _source(results)
    if source is None:
        return
    origin = "" if source is results else f"This section comes {_SEPARATE}."
    lead = f"{_grades(ProposalResults.of(source))} {origin}".strip()
    blocks: list[Block] = [lead, *_tables(source)]
    yield Section("Future work", "What are the paper's proposals worth?", blocks, place=70)

    caption = "With the paper's proposals, a search and rules of part-writing"
    caption += "." if source is results else f", {_SEPARATE}."
    pieces = [
        Composition(f"The extended method, in {mode}", caption, source.files[file])
        for mode in MODES
        if (file := f"pieces/{mode}.musicxml") in source.files
    ]
    yield Section("Pieces", "What does it compose?", pieces, place=40)


STUDY = Study(
    claims=_claims,
    applies=_applies,
    owns=lambda results: is_replication(results) or ABOUT in results.files,
    quantity=_quantity,
    sections=_sections,
    summary=_tables,
)
