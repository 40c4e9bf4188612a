"""The parts that a report is put together from."""

from typing import NamedTuple

from replication.report.grid import Grid


class Picture(NamedTuple):
    file: str
    description: str
    png: bytes


class Section(NamedTuple):
    title: str
    pictures: list[Picture]
    grids: list[Grid]
