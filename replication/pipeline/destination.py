"""Where a run writes, and what it must not write over."""

from pathlib import Path

from replication.errors import ReplicationError
from replication.evaluation.experiment import Experiment
from replication.evaluation.folds import FOLDS
from replication.evaluation.plan import Plan
from replication.evaluation.provenance import Provenance
from replication.evaluation.results import PROVENANCE, load_provenance

PAPER_RESULTS = Path("results", "paper")


def default_folder(experiment: Experiment, *, quick: bool) -> Path:
    corpus = experiment.corpus.folder
    words = [experiment.name, corpus and corpus.resolve().name, quick and "quick"]
    return Path("results", "-".join(word for word in words if word))


def arff_folder(out: Path) -> Path:
    """The paper's datasets lie at the top of the project, and any others with their results."""
    return Path("arff") if out == PAPER_RESULTS else out / "arff"


def require_outside(out: Path, corpus: Path | None) -> None:
    if corpus and out.resolve().is_relative_to(corpus.resolve()):
        raise ReplicationError(
            f"{out}: lies inside the corpus, where new pieces would join it: choose another --out"
        )


def require_inputs_safe(plan: Plan, arff: Path) -> None:
    targets = {(arff / f"{name}.arff").resolve() for name in plan.corpus.datasets}
    for file in plan.files.values():
        if file.resolve() in targets:
            raise ReplicationError(f"{file}: an input that this run would overwrite: rename it")


def full_run_in(out: Path) -> Provenance | None:
    if not (out / PROVENANCE).is_file():
        return None
    found = load_provenance(out)
    is_full = found.command == "run_all" and found.folds == FOLDS and not found.failures
    return found if is_full else None


def require_no_loss(out: Path, plan: Plan, folds: int, command: str) -> None:
    """Only a run of at least the same extent, on the same reading, replaces a full one."""
    if (full := full_run_in(out)) is None:
        return
    old, new = full.experiment, plan.experiment
    planned = {"/".join(series.name) for series in plan.series}
    covers = (
        command == full.command
        and folds == full.folds
        and new.corpus == old.corpus
        and new.repetitions >= old.repetitions
        and set(new.stages) >= set(old.stages)
        and all(name in planned for name in full.series if not name.startswith("as-written/"))
    )
    if not covers:
        raise ReplicationError(
            f"{out}: holds a full run that this one would not make again: "
            "choose another --out, add to it with --extend, or delete it"
        )
