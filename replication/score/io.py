"""Scores in files."""

from pathlib import Path

from replication.errors import ReplicationError
from replication.files import read_bytes
from replication.score.model import Score
from replication.score.musicxml.document import MAX_BYTES
from replication.score.musicxml.reader import read_musicxml
from replication.score.repeats import play_repeats

SUFFIXES = (".mxl", ".musicxml", ".xml")


def read_score(path: Path | str, *, repeats: bool = False) -> Score:
    """Read a MusicXML file, plain or zipped: as written, or with its `repeats` played out."""
    content = read_bytes(Path(path), limit=MAX_BYTES)
    try:
        score = read_musicxml(content)
        return play_repeats(score) if repeats else score
    except ReplicationError as error:
        raise ReplicationError(f"{path}: {error}") from None


def score_files(score: Score) -> dict[str, bytes]:
    """The score as MusicXML and as MIDI, by file suffix."""
    from replication.score.midi_writer import write_midi
    from replication.score.musicxml.writer import write_musicxml

    return {".musicxml": write_musicxml(score), ".mid": write_midi(score)}
