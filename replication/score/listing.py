"""A score as rows, one for each written note."""

from collections.abc import Iterator

from replication.score.model import Score

COLUMNS = ("file", "voice", "onset", "duration", "pitch", "midi")


def note_rows(file: str, score: Score) -> Iterator[tuple[str, str, float, float, str, int]]:
    """Voice by voice, without rests. Times are in quarter notes."""
    for voice in score.voices:
        for onset, duration, pitch, *_ in voice.notes:
            if pitch:
                times = (onset / score.resolution, duration / score.resolution)
                yield file, voice.name, *times, str(pitch), pitch.midi
