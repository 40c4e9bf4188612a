"""Music as keys pressed and released: what a MIDI file holds, and all that harmony needs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from replication.score.model import UNMARKED_TEMPO, Bar, Score
from replication.score.ties import merge_ties

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

NOTE = np.dtype(
    [("onset", "f8"), ("end", "f8"), ("pitch", "i8"), ("velocity", "i8"), ("track", "i8")]
)
"""Times are in quarter notes from the start of the file, and the pitch is a MIDI key."""

Notes = NDArray[np.void]

_SCORE_VELOCITY = 80


@dataclass(frozen=True, eq=False)
class Performance:
    """Unspelled notes in order of onset, with the bars that the file's signatures imply."""

    notes: Notes
    track_names: tuple[str, ...]
    bars: tuple[Bar, ...]
    resolution: int
    """Of the bars, in ticks a quarter."""
    tempos: tuple[tuple[float, float], ...]
    """From which quarter note on there are how many a minute. The first is at 0."""
    notated: bool = False
    """Whether the bar lines are known. A MIDI file's may have nothing to do with the music."""

    @classmethod
    def of(cls, score: Score) -> "Performance":
        """A track for each voice, with ties merged. Repeats stay as the score has them."""
        unit = score.resolution
        rows = sorted(
            (note.onset / unit, note.end / unit, note.pitch.midi, _SCORE_VELOCITY, track)
            for track, voice in enumerate(score.voices)
            for note in merge_ties(voice.notes)
            if note.pitch
        )
        tempos = {0.0: UNMARKED_TEMPO} | {onset / unit: speed for onset, speed in score.tempos}
        names = tuple(voice.name for voice in score.voices)
        notes = np.array(rows, NOTE)
        return cls(notes, names, score.bars, unit, tuple(tempos.items()), not score.transcribed)

    def implied_pickup(self) -> float:
        """The shortest upbeat, in quarters, that puts the last bass note on a strong beat.

        It is 0 unless the music starts at once, in a full bar, and keeps to one meter.
        """
        notes, meter = self.notes, self.bars[0].meter if self.bars else None
        if not (meter and {(bar.meter, bar.offset) for bar in self.bars} == {(meter, 0)}):
            return 0
        closing = notes[notes["end"] > notes["end"].max() - 0.5]
        onset, end, *_ = closing[closing["pitch"].argmin()].tolist()
        strong = 4 * meter.beats / meter.beat_type / (2 if meter.beats in {4, 6, 12} else 1)
        unit = min(1, 4 / meter.beat_type)
        on_grid = round(onset / unit) * unit
        is_plain = max(notes["onset"][0], abs(onset - on_grid)) < 0.1 and end - onset > 0.75
        return float(on_grid % strong) if is_plain else 0

    def seconds(self, quarters: Floats) -> Floats:
        onsets, speeds = np.array(self.tempos).T
        elapsed = np.append(0, np.cumsum(np.diff(onsets) * 60 / speeds[:-1]))
        place = np.searchsorted(onsets, quarters, side="right") - 1
        return np.asarray(elapsed[place] + (quarters - onsets[place]) * 60 / speeds[place])
