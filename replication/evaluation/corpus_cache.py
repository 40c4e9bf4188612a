"""Built corpora, kept so that a cached run need not read the scores again."""

import pickle
import sys
from functools import cache

from replication.datasets.corpus import Corpus, build_corpus, checksum
from replication.datasets.reading import Reading
from replication.datasets.sources import find_sources
from replication.evaluation.cache import Cache, fingerprint
from replication.files import source_digest


@cache
def code_digest() -> str:
    """Of the code and models that read and label scores."""
    return source_digest(
        "score/**/*.py", "harmony/**/*.py", "harmony/trained/*", "datasets/**/*.py"
    )


def load_corpus(reading: Reading, store: Cache) -> Corpus:
    sources = find_sources(reading)
    key = fingerprint("corpus", checksum(sources), repr(reading), code_digest(), sys.version)
    if (entry := store.get(key)) is not None:
        found: Corpus = pickle.loads(entry)
        return found
    corpus = build_corpus(sources, reading)
    for dataset in corpus.datasets.values():
        _ = dataset.arff  # Once computed, it is stored with the dataset.
    store.put(key, pickle.dumps(corpus))
    return corpus
