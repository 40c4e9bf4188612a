"""What a learner is given: a named ARFF text. Nothing here starts Java."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True, eq=False)
class Table:
    """ARFF in UTF-8. Tables are equal when their content is, whatever their names."""

    name: str
    arff: bytes = field(repr=False)
    file: str = ""

    @property
    def source(self) -> str:
        """What an error in it should point to."""
        return self.file or self.name

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.arff).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)
