"""Classifiers trained on a whole table: printed, stored, and asked about new rows."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import jpype
import numpy as np
from numpy.typing import NDArray

from replication.learners.instances import load
from replication.learners.jvm import java_errors
from replication.learners.learner import Learner
from replication.learners.releases import Java, release
from replication.learners.table import Table
from replication.learners.training import untrained

T = TypeVar("T")

Cell = str | float | None

_DEEP_STACK = 256 * 2**20


def _trained(learner: Learner, table: Table) -> Java:
    classifier = untrained(learner)
    loaded = load(table, classic=learner.is_classic)
    classifier.buildClassifier(loaded.release.find("weka.core.Instances")(loaded.instances))
    return classifier


def describe(learner: Learner, table: Table) -> str:
    """The model as WEKA prints it."""
    with java_errors(f"{learner.name} on {table.name}"):
        return str(_trained(learner, table).toString())


def _with_deep_stack(call: Callable[[], T]) -> T:
    """Java serialises NNge's linked list of thousands of exemplars by recursion."""
    usual = threading.stack_size(_DEEP_STACK)
    try:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(call).result()
    finally:
        threading.stack_size(usual)


def serialize(learner: Learner, table: Table) -> bytes:
    """The trained classifier and its header, as in a model file that WEKA saves."""
    with java_errors(f"{learner.name} on {table.name}"):
        loaded = load(table, classic=learner.is_classic)
        header = loaded.release.find("weka.core.Instances")(loaded.instances, 0)
        objects = jpype.JArray(jpype.JObject)([_trained(learner, table), header])
        stream = jpype.JClass("java.io.ByteArrayOutputStream")()
        helper = loaded.release.find("weka.core.SerializationHelper")
        _with_deep_stack(lambda: helper.writeAll(stream, objects))
        return bytes(memoryview(stream.toByteArray()))


class Model:
    """A classifier brought back from `serialize`."""

    def __init__(self, learner: Learner, serialized: bytes) -> None:
        self._name = learner.name
        with java_errors(self._name):
            self._release = release(classic=learner.is_classic)
            stream = jpype.JClass("java.io.ByteArrayInputStream")(serialized)
            helper = self._release.find("weka.core.SerializationHelper")
            self._classifier, self._header = _with_deep_stack(lambda: helper.readAll(stream))
        columns = list(map(self._header.attribute, range(self._header.numAttributes())))
        *self._codes, classes = (
            {column.value(place): place for place in range(column.numValues())}
            for column in columns
        )
        self.features: list[str] = [column.name() for column in columns[:-1]]
        self.classes: list[str] = list(classes)

    def distribution(self, features: Sequence[Cell]) -> dict[str, float]:
        """Each class's probability, in header order."""
        return dict(zip(self.classes, self.distributions([features])[0].tolist(), strict=True))

    def distributions(self, rows: Sequence[Sequence[Cell]]) -> NDArray[np.float64]:
        """A row of probabilities for each row of features. A label never seen counts as missing."""
        columns = [
            [codes.get(cell) for cell in column] if codes else column
            for codes, column in zip(self._codes, zip(*rows, strict=True), strict=True)
        ]
        values = np.array([*columns, [None] * len(rows)], np.float64).T.copy()
        with java_errors(self._name):
            instances = self._release.gather(self._header, self._release.instances(values))
            return self._release.distributions(self._classifier, instances)
