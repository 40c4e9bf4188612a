"""Training the extended method's classifiers on a corpus, or taking them from the cache."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np
from threadpoolctl import threadpool_limits

from replication.corpus.chorales import Entry, as_written, read_chorales
from replication.corpus.dataset import Cells, Dataset, Identity
from replication.corpus.features import Column
from replication.corpus.options import CorpusOptions
from replication.corpus.sources import checksum, find_sources, unread_scores
from replication.engine.engine import Engine
from replication.engine.jobs import Training
from replication.errors import ReplicationError
from replication.generation.model.examples import AnalysedPiece, all_examples, analysed
from replication.generation.model.fitting import Hyperparameters, fit
from replication.generation.model.method import (
    CHORD,
    ROOT,
    SIXTEENTH,
    TUNE,
    TWO_SIDED,
    VOICE,
    Method,
)
from replication.generation.model.network import Examples, Network, Trained, shipped
from replication.learners.table import Table

ALL_CHORALES = CorpusOptions(selection="all")
"""The corpus of the shipped model of Bach's style."""

MOST_ROWS = 40_000
"""Any learner but the network gets a sample of this many rows, or it would take many minutes."""

# These were chosen by the log loss with whole tunes held out, which `benchmarks.log_loss` gives.
_SETTINGS = {
    TUNE: Hyperparameters(width=192, epochs=30, decay=1),
    CHORD: Hyperparameters(width=192, epochs=15, decay=0.7),
    VOICE: Hyperparameters(width=256, epochs=8, decay=0.7, batch=512),
    TWO_SIDED: Hyperparameters(width=256, epochs=20, decay=1, batch=512),
    ROOT: Hyperparameters(width=192, epochs=30, decay=1, dropout=0.45),
    SIXTEENTH: Hyperparameters(width=48, epochs=3, decay=0.3, batch=512),
}
_FOR_THE_PLAN = Hyperparameters(width=24, epochs=15, decay=1, batch=64, rate=0.008)


def fit_networks(
    datasets: Mapping[str, Examples], step: Callable[[], None], *, effort: float = 1
) -> dict[str, Network]:
    """The network for each dataset. `effort` multiplies the epochs, and `step` follows each."""
    networks = {}
    # The matrices are too small for threads to help, and their sums would vary with the cores.
    with threadpool_limits(1):
        for name, examples in datasets.items():
            settings = _SETTINGS.get(name, _FOR_THE_PLAN)
            networks[name] = fit(examples, settings._replace(epochs=settings.epochs * effort))
            step()
    return networks


def read_pieces(options: CorpusOptions) -> tuple[dict[str, AnalysedPiece], list[Entry]]:
    """The pieces of a corpus by name, and what became of each of its files."""
    chorales, entries = read_chorales(find_sources(options), as_written(options))
    return {chorale.name: analysed(chorale) for chorale in chorales}, entries


def _read_examples(
    options: CorpusOptions, method: Method
) -> tuple[Mapping[str, Examples], list[Entry]]:
    pieces, entries = read_pieces(options)
    try:
        return all_examples(list(pieces.values()), method), entries
    except ReplicationError as error:
        raise ReplicationError(f"{options.folder}: {error}") from None


def train(
    options: CorpusOptions | None, method: Method, engine: Engine
) -> tuple[Trained, Sequence[Entry]]:
    """The method's models. Without a corpus, its networks are the shipped ones."""
    corpus = options or ALL_CHORALES
    read = cache(lambda: _read_examples(corpus, method))
    cache_key = [
        checksum(find_sources(corpus)),
        unread_scores(corpus),
        method.style,
        repr(method.proposals),
        method.resamples,
    ]

    def networks() -> tuple[Mapping[str, Network], list[Entry]]:
        datasets, entries = read()
        with engine.progress("Training", len(datasets)) as step:
            return fit_networks(datasets, step), entries

    def tables() -> dict[str, Table]:
        # WEKA refuses a dataset of one class, which leaves nothing to learn.
        datasets = read()[0].items()
        return {name: table_of(name, each) for name, each in datasets if np.ptp(each.labels)}

    if options:
        trained, entries = engine.cache.get_or_build(["networks", *cache_key], networks)
    else:
        trained, entries = shipped(method.style), []
    if not method.has_other_learners:
        return trained, entries
    trainings = [
        Training(learner, table)
        for name, table in engine.cache.get_or_build(["tables", *cache_key], tables).items()
        if (learner := method.learner_for(name))
    ]
    saved = zip(trainings, engine.models(trainings), strict=True)
    return {**trained, **{each.table.name: model for each, model in saved}}, entries


def table_of(name: str, examples: Examples) -> Table:
    """The examples as any learner is given them. A group's columns are named as in `gaps.0`."""
    rows = np.sort(np.random.default_rng(0).permutation(len(examples.labels))[:MOST_ROWS])
    groups = examples.rows.columns
    names = [f"{group}.{n}" for group, array in groups.items() for n in range(array[0].size)]
    cells = examples.rows.matrix(list(groups))[rows].T.tolist()
    columns = (*map(Column, names), Column("class", order=int))
    dataset = Dataset(
        Identity(name), columns, [*map(Cells, cells), Cells(map(str, examples.labels[rows]))]
    )
    return Table(name, dataset.arff)
