"""Classifiers trained on a whole table: printed, stored, and asked about one row at a time."""

import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import jpype

from replication.learners.instances import load
from replication.learners.jvm import java_errors
from replication.learners.learner import Learner
from replication.learners.releases import Java, release
from replication.learners.table import Table
from replication.learners.training import untrained

T = TypeVar("T")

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
        self._attributes = list(map(self._header.attribute, range(self._header.classIndex())))
        target = self._header.classAttribute()
        self._classes: list[str] = list(map(target.value, range(target.numValues())))

    def distribution(self, features: Sequence[str | float | None]) -> dict[str, float]:
        """Each class's probability, in header order. A label never seen counts as missing."""
        values = [
            _encode(attribute, value)
            for attribute, value in zip(self._attributes, features, strict=True)
        ]
        with java_errors(self._name):
            instance = self._release.instance([*values, math.nan])
            instance.setDataset(self._header)
            probabilities = memoryview(self._classifier.distributionForInstance(instance)).tolist()
        return dict(zip(self._classes, probabilities, strict=True))


def _encode(attribute: Java, value: str | float | None) -> float:
    if isinstance(value, str):
        place = attribute.indexOfValue(value)
        return math.nan if place < 0 else float(place)
    return math.nan if value is None else float(value)
