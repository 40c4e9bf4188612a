"""The report's sentences. Every number and conclusion in them comes from the results."""

import math
from collections.abc import Sequence

from replication.datasets.reading import Reading
from replication.evaluation.claims import paper
from replication.evaluation.folds import FOLDS
from replication.evaluation.records import ClaimRow
from replication.evaluation.results import Results
from replication.learners.learner import BASELINES, VOTE
from replication.report.accuracy_tables import TASK_FAMILIES, classifiers
from replication.report.detail_tables import twin_shares


def caveats(results: Results) -> list[str]:
    """What a reader must know before any figure."""
    record, experiment = results.provenance, results.provenance.experiment
    found = []
    if record.folds < FOLDS:
        found.append(
            f"Provisional: a quick run, on fold 1 of seed 1 alone. A full run has {FOLDS} folds "
            "for each seed."
        )
    elif experiment.repetitions != 10:
        found.append(f"Repetitions: {experiment.repetitions}, where the paper has 10.")
    if record.failures:
        found.append(
            f"Folds that failed: {len(record.failures)}. Any average over one reads “failed”. "
            f"The first: {record.failures[0]}"
        )
    if results.fits_paper and experiment.corpus.repeats == Reading().repeats:
        found.append(
            "The corpus is the four-part chorales up to BWV 244 with repeats played out. The paper "
            "states neither: this reading was chosen because it fits the published figures."
        )
    return found


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _best(results: Results, protocol: str) -> dict[str, tuple[str, float]]:
    """For each task, the single learner with the highest average, and that average."""
    best = {}
    for task, datasets in TASK_FAMILIES.items():
        means = {
            name: mean
            for name in classifiers(results)
            if name not in {VOTE, *BASELINES}
            and (mean := results.accuracies.mean(protocol, datasets, name)) is not None
            and not math.isnan(mean)
        }
        if means:
            best[task] = max(means.items(), key=lambda item: item[1])
    return best


def _leaders(best: dict[str, tuple[str, float]]) -> str:
    return _listed(
        [f"{name} on {task.lower()} ({mean:.1f}%)" for task, (name, mean) in best.items()]
    )


def verdict(results: Results, claims: Sequence[ClaimRow]) -> list[str]:
    """Up to three sentences: what the paper's protocol gives, what unseen music gives, and why."""
    mixed, unseen = _best(results, "paper"), _best(results, "held-out")
    sentences = []
    if mixed:
        sentences.append(_replication(claims, mixed))
    if unseen:
        sentences.append(_generalisation(results, mixed, unseen))
    if mixed.keys() & unseen.keys():
        sentences += _cause(results, mixed, unseen)
    return sentences


def _replication(claims: Sequence[ClaimRow], mixed: dict[str, tuple[str, float]]) -> str:
    tested = [row for row in claims if row.verdict != "not testable"]
    labels = {row.label for row in paper().accuracies}
    accuracies = [row for row in tested if row.claim in labels]
    if not accuracies:
        return f"Under the paper's protocol the most accurate is {_leaders(mixed)}."
    near, held = (sum(row.verdict == "reproduced" for row in rows) for rows in (accuracies, tested))
    return (
        f"Under the paper's protocol {near} of its {len(accuracies)} published accuracies are "
        f"reproduced within {paper().tolerances['points']:g} points, "
        f"{held} of {len(tested)} testable claims hold, and the most accurate is {_leaders(mixed)}."
    )


def _generalisation(
    results: Results, mixed: dict[str, tuple[str, float]], unseen: dict[str, tuple[str, float]]
) -> str:
    deposed = [
        f"{mixed[task][0]} scores {mean:.1f}% on {task.lower()}"
        for task in unseen
        if task in mixed and mixed[task][0] != unseen[task][0]
        if (mean := results.accuracies.mean("held-out", TASK_FAMILIES[task], mixed[task][0]))
        is not None
    ]
    ending = f", while {_listed(deposed)}" if deposed else ""
    return f"On pieces held out from training the most accurate is {_leaders(unseen)}{ending}."


def _cause(
    results: Results, mixed: dict[str, tuple[str, float]], unseen: dict[str, tuple[str, float]]
) -> list[str]:
    def drop(task: str) -> float:
        name, mean = mixed[task]
        return mean - (results.accuracies.mean("held-out", TASK_FAMILIES[task], name) or mean)

    task = max((task for task in mixed if task in unseen), key=drop)
    name = mixed[task][0]
    before, after = (
        twin_shares(results, each, TASK_FAMILIES[task], name) for each in ("paper", "held-out")
    )
    if before is None or after is None:
        return []
    sentence = (
        f"Under the paper's protocol {before.twinned:.0f}% of {task.lower()} test rows have an "
        f"exact twin in training, against {after.twinned:.0f}% when pieces are held out"
    )
    if before.with_twin is not None and before.without_twin is not None:
        sentence += (
            f", and {name} gets {before.with_twin:.0f}% of those right and "
            f"{before.without_twin:.0f}% of the rest"
        )
    return [f"{sentence}."]
