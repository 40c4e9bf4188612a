"""A table inside Java: its rows, its cross-validation folds and its information gains."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import jpype
import numpy as np
from numpy.typing import NDArray

from replication.errors import ReplicationError
from replication.learners.jvm import java_errors
from replication.learners.releases import Java, release
from replication.learners.table import Table

Rows = NDArray[np.intp]
"""Places in a table, counted from 0."""


class Split(NamedTuple):
    train: Rows
    test: Rows


class LoadedTable:
    """A table as one WEKA release has parsed it."""

    def __init__(self, table: Table, *, classic: bool) -> None:
        self.release = release(classic=classic)
        self.instances = self.release.read_arff(table.arff.decode())
        if not self.instances.classAttribute().isNominal():
            raise ReplicationError(
                f"{table.source}: the last attribute, {self.instances.classAttribute().name()!r}, "
                "is the class and must be nominal"
            )
        self.size: int = self.instances.numInstances()

    @cached_property
    def classes(self) -> NDArray[np.int32]:
        """Each row's class as its place in the header, or -1 where it is missing."""
        column = np.array(self.instances.attributeToDoubleArray(self.instances.classIndex()))
        return np.where(np.isnan(column), -1, column).astype(np.int32)

    @cached_property
    def weights(self) -> NDArray[np.float64]:
        return np.array([row.weight() for row in self._labelled])

    @cached_property
    def _labelled(self) -> list[Java]:
        return list(map(self.instances.instance, range(self.size)))

    @cached_property
    def _unlabelled(self) -> list[Java]:
        copies = [row.copy() for row in self._labelled]
        for row in copies:
            row.setClassMissing()
        return copies

    def for_training(self, rows: Rows) -> Java:
        return self.release.gather(self.instances, [self._labelled[row] for row in rows.tolist()])

    def for_testing(self, rows: Rows) -> Java:
        """These rows with their classes hidden, as WEKA's own evaluation hides them."""
        return self.release.gather(self.instances, [self._unlabelled[row] for row in rows.tolist()])


@lru_cache(maxsize=64)
def load(table: Table, *, classic: bool = False) -> LoadedTable:
    with java_errors(table.source):
        return LoadedTable(table, classic=classic)


def stratified_splits(table: Table, *, seed: int, folds: int) -> list[Split]:
    """The Experimenter's folds for run `seed`, with the training rows in its order.

    WEKA deals out a stand-in that holds only each row's place and class.
    """
    loaded = load(table)
    with java_errors(table.name):
        labels = ",".join(map(str, range(loaded.instances.numClasses())))
        rows = (f"{row},{'?' if c < 0 else c}" for row, c in enumerate(loaded.classes.tolist()))
        header = f"@relation folds\n@attribute row numeric\n@attribute class {{{labels}}}\n@data\n"
        places = loaded.release.read_arff(header + "\n".join(rows))
        random = jpype.JClass("java.util.Random")(seed)
        places.randomize(random)
        places.stratify(folds)
        # One generator shuffles every fold's training rows in turn, so all are made together.
        return [
            Split(_places(places.trainCV(folds, fold, random)), _places(places.testCV(folds, fold)))
            for fold in range(folds)
        ]


def _places(instances: Java) -> Rows:
    return np.array(instances.attributeToDoubleArray(0)).astype(np.intp)


def information_gain(table: Table) -> dict[str, float]:
    """Each feature's gain in bits, by WEKA's `InfoGainAttributeEval` with its defaults."""
    instances = load(table).instances
    with java_errors(table.name):
        from weka.attribute_selection import ASEvaluation

        evaluator = ASEvaluation("weka.attributeSelection.InfoGainAttributeEval").jobject
        evaluator.buildEvaluator(instances)
        return {
            instances.attribute(column).name(): float(evaluator.evaluateAttribute(column))
            for column in range(instances.classIndex())
        }
