"""The report as one HTML file that needs no network."""

import base64
from pathlib import Path
from typing import NamedTuple

import jinja2
import verovio

from replication.evaluation.records import PieceRow
from replication.evaluation.results import Results
from replication.report import detail_tables
from replication.report.document import Document
from replication.score.io import read_score
from replication.score.model import Score
from replication.score.musicxml.writer import write_musicxml
from replication.score.ties import merge_ties

_ENGRAVING = {
    "pageWidth": 2300,
    "pageHeight": 60000,
    "adjustPageHeight": True,
    "svgViewBox": True,
    "header": "none",
    "footer": "none",
    "xmlIdSeed": 1,
}


class ShownPiece(NamedTuple):
    caption: str
    image: str
    notes: list[tuple[float, float, int]]
    """Onset and length in quarter notes, and MIDI key."""


def _data_uri(content: bytes, kind: str = "image/png") -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def engrave(score: Score) -> str:
    """As SVG."""
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions(_ENGRAVING)
    toolkit.loadData(write_musicxml(score).decode())
    return str(toolkit.renderToSVG(1))


def _show(row: PieceRow, folder: Path) -> ShownPiece:
    score = read_score(folder / "pieces" / f"{row.piece}.musicxml")
    notes = [
        (note.onset / score.resolution, note.duration / score.resolution, note.pitch.midi)
        for voice in score.voices
        for note in merge_ties(voice.notes)
        if note.pitch
    ]
    how = ", always taking the likeliest duration" if row.piece == "undrawn" else ""
    caption = f"{score.title}{how}. Different rhythms among its inner bars: {row.rhythms}."
    # As an image, each engraving keeps its ids and styles to itself.
    return ShownPiece(caption, _data_uri(engrave(score).encode(), "image/svg+xml"), notes)


def render_page(document: Document, results: Results, folder: Path) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("replication.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["data_uri"] = _data_uri
    return templates.get_template("report.html").render(
        document=document,
        rules=detail_tables.rules(results),
        pieces=[_show(row, folder) for row in results.pieces],
        provenance=detail_tables.provenance(results),
    )
