"""Using a model trained on a whole dataset: reading it, or composing with it."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from replication.composition.composer import compose_pieces, trainings_for
from replication.composition.request import Request
from replication.datasets.corpus import Entry
from replication.datasets.reading import Reading
from replication.evaluation.corpus_cache import load_corpus
from replication.evaluation.experiment import is_arff
from replication.evaluation.jobs import Training
from replication.evaluation.plan import read_table
from replication.evaluation.records import RuleRow
from replication.evaluation.rules import read_rules, rules_text
from replication.files import require_writable, write_atomically
from replication.learners.learner import Learner
from replication.learners.table import Table
from replication.pipeline.destination import require_outside
from replication.pipeline.resources import Resources
from replication.score.io import score_files


class Explained(NamedTuple):
    text: str
    rules: list[RuleRow]
    entries: list[Entry]


class Written(NamedTuple):
    paths: list[Path]
    by_chance: bool
    entries: list[Entry]


def explain_model(
    name: str, classifier: str, reading: Reading, resources: Resources, *, jars: Sequence[Path] = ()
) -> Explained:
    """An ARFF file's rules get no reading, since what its attributes mean is not known."""
    learner = Learner.parse(classifier, jars)
    with resources.engine(jars) as engine:
        if is_arff(name):
            (text,) = engine.descriptions([Training(learner, read_table(Path(name)))])
            return Explained(rules_text(text, []), [], [])
        corpus = load_corpus(reading, engine.cache)
        dataset = corpus.dataset(name)
        (text,) = engine.descriptions([Training(learner, Table(name, dataset.arff))])
    rules = read_rules(text, dataset) if learner.classname.endswith(".JRip") else []
    return Explained(rules_text(text, rules), rules, corpus.entries)


def write_pieces(
    request: Request, count: int, out: Path, reading: Reading, resources: Resources
) -> Written:
    """Pieces are named by mode and seed, as in `minor-7.musicxml`."""
    require_outside(out, reading.folder)
    with resources.engine() as engine:
        corpus = load_corpus(reading, engine.cache)
        trainings_for(request, corpus)  # A request that cannot be met leaves no folder behind.
        require_writable(out)
        pieces = compose_pieces(request, count, corpus, engine)
    paths = [
        path
        for seed, piece in enumerate(pieces, start=request.seed)
        for path in _save(score_files(piece.score), out / f"{request.key.mode}-{seed}")
    ]
    return Written(paths, any(piece.by_chance for piece in pieces), corpus.entries)


def _save(files: dict[str, bytes], stem: Path) -> list[Path]:
    """Never over another piece, which may be one that the user has edited since."""
    for copy in itertools.count(1):
        named = {
            Path(f"{stem}{f'_{copy}' * (copy > 1)}{suffix}"): files[suffix] for suffix in files
        }
        if all(not path.exists() or path.read_bytes() == named[path] for path in named):
            break
    for path, content in named.items():
        write_atomically(path, content)
    return list(named)
