"""The parts that a report is put together from."""

import io
from typing import NamedTuple

from matplotlib.figure import Figure

from replication.report.grid import Grid


class Picture(NamedTuple):
    file: str
    description: str
    png: bytes


def png(figure: Figure, dpi: int = 140) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=dpi, metadata={"Software": None})
    return image.getvalue()


class Section(NamedTuple):
    title: str
    pictures: list[Picture]
    grids: list[Grid]
