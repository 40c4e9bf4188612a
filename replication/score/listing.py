"""A score as rows, one for each written note."""

from collections.abc import Iterator

from replication.score.model import Score
from replication.score.ties import merge_ties

COLUMNS = ("file", "voice", "onset", "duration", "pitch", "midi")


def note_rows(file: str, score: Score) -> Iterator[tuple[str, str, float, float, str, int]]:
    """Voice by voice, without rests. Times are in quarter notes. A MIDI note is one row."""
    for voice in score.voices:
        notes = merge_ties(voice.notes) if score.transcribed else voice.notes
        for onset, duration, pitch, *_ in notes:
            if pitch:
                times = (onset / score.resolution, duration / score.resolution)
                yield file, voice.name, *times, str(pitch), pitch.midi
