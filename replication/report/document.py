"""What the report says and in which order, whatever form it then takes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from replication.evaluation.claims import paper
from replication.evaluation.harmony_claims import judge_harmony
from replication.evaluation.harmony_results import harmony_of
from replication.evaluation.records import ClaimRow
from replication.evaluation.results import Results, load_related
from replication.evaluation.verdicts import judge_all
from replication.report import accuracy_tables, detail_tables, figures, proposals, prose
from replication.report.grid import Grid
from replication.report.harmony import harmony_section
from replication.report.section import Picture, Section


@dataclass(frozen=True)
class Document:
    title: str
    verdict: list[str]
    caveats: list[str]
    headline: Grid
    sections: list[Section]
    claims: list[ClaimRow]
    held_out_claims: list[ClaimRow]


def _pictures(file: str, description: str, png: bytes | None) -> list[Picture]:
    return [Picture(file, description, png)] if png else []


def _claims(
    results: Results, related: Mapping[str, Results]
) -> tuple[list[ClaimRow], list[ClaimRow]]:
    """Under the paper's protocol, and those about accuracy once more with settings held out."""
    if not results.fits_paper:
        return [], []
    about_accuracy = {claim.id for claim in paper().claims if claim.is_about_accuracy}
    unseen = judge_all(results, related, "held-out")
    return judge_all(results, related), [
        row for row in unseen if row.id in about_accuracy and row.verdict != "not testable"
    ]


def assemble(results: Results, folder: Path) -> Document:
    related, harmony = load_related(results, folder), harmony_of(results, folder)
    claims, unseen = _claims(results, related)
    harmony_claims = judge_harmony(harmony)
    study = proposals.study_beside(results, folder) if results.pieces else None
    run = accuracy_tables.protocols(results)
    sections = [
        Section("Claims", [], [detail_tables.claims(claims, unseen)]),
        Section(
            "The paper's protocol",
            _pictures(
                "figure5.png", "Bars of accuracy by task and learner", figures.figure_5(results)
            ),
            [accuracy_tables.by_dataset(results, each) for each in run if each == "paper"],
        ),
        Section(
            "Unseen music",
            _pictures(
                "held-out.png", "Bars of accuracy under both protocols", figures.held_out(results)
            ),
            [accuracy_tables.by_dataset(results, each) for each in run if each != "paper"],
        ),
        Section(
            "Differences and twins",
            [],
            [accuracy_tables.leads(results), detail_tables.twins(results)],
        ),
        Section(
            "Sensitivity",
            [],
            [
                *accuracy_tables.other_readings(results, related),
                accuracy_tables.other_learners(results, related),
            ],
        ),
        Section("Information gain", [], [detail_tables.gains(results)]),
        Section("Confusions", [], [detail_tables.confusions(results)]),
        Section("Rules", [], [detail_tables.paper_rules(results)]),
        *(proposals.sections(study) if study else []),
        harmony_section(harmony, harmony_claims),
        Section(
            "Data and choices",
            [],
            [
                detail_tables.choices(results),
                detail_tables.datasets(results),
                detail_tables.files(results),
            ],
        ),
    ]
    filled = (
        section._replace(grids=[grid for grid in section.grids if grid.rows])
        for section in sections
    )
    experiment = results.provenance.experiment
    corpus = f" on {experiment.corpus.folder.name}" if experiment.corpus.folder else ""
    return Document(
        title=f"Lichtenwalter et al. (2009): the experiment “{experiment.name}”{corpus}",
        verdict=prose.verdict(results, claims),
        caveats=prose.caveats(results),
        headline=accuracy_tables.headline(results),
        sections=[section for section in filled if section.grids or section.pictures],
        claims=claims + harmony_claims,
        held_out_claims=unseen,
    )
