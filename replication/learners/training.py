"""Training a classifier on some rows of a table and testing it on others."""

import time
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from replication.learners.instances import Split, load
from replication.learners.jvm import java_errors
from replication.learners.learner import Learner
from replication.learners.releases import Java, release
from replication.learners.table import Table


class Tested(NamedTuple):
    distributions: NDArray[np.float64]
    """A row for each test row, and a column for each class in header order."""
    weka_seconds: float


@cache
def _template(learner: Learner) -> Java:
    return release(classic=learner.is_classic).untrained(learner)


def untrained(learner: Learner) -> Java:
    """A new classifier. WEKA checks the class and the options here."""
    with java_errors(f"classifier {learner.name!r}"):
        weka = release(classic=learner.is_classic)
        return weka.copy(_template(learner))


def train_and_test(learner: Learner, table: Table, split: Split) -> Tested:
    classifier = untrained(learner)
    loaded = load(table, classic=learner.is_classic)
    with java_errors(f"{learner.name} on {table.name}"):
        train, test = loaded.for_training(split.train), loaded.for_testing(split.test)
        began = time.perf_counter()
        classifier.buildClassifier(train)
        distributions = loaded.release.distributions(classifier, test)
        return Tested(distributions, time.perf_counter() - began)
