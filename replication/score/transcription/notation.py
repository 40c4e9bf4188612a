"""Putting rhythms, voices and spellings together as a `Score`."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from replication.errors import ReplicationError
from replication.score.lines import filled
from replication.score.model import MAX_NOTES, QUARTER, Bar, Note, Score, Tempo, Voice
from replication.score.performance import Performance
from replication.score.pitch import Pitch
from replication.score.texture import name_voices
from replication.score.transcription.spelling import spell
from replication.score.transcription.streams import Sound, streams
from replication.score.transcription.timing import quantise


def transcribe(performance: Performance) -> Score:
    """Each track is a staff. Times stay those of the file, so a padded pickup starts with rests."""
    notes = performance.notes
    if not len(notes):
        return Score("", (), (), transcribed=True)
    onsets, ends = quantise(notes)
    sounds: list[Sound] = list(
        zip(onsets.tolist(), ends.tolist(), notes["pitch"].tolist(), strict=True)
    )
    lines = list(_lines(sounds, notes["track"].tolist()))
    bars = _ending_at(performance.bars, int(ends.max()))
    if len(lines) * len(bars) > MAX_NOTES:
        raise ReplicationError(f"more than the limit of {MAX_NOTES:,} notes and rests")

    next_steps = np.zeros(len(notes), np.int64)
    for _, line in lines:
        next_steps[line[:-1]] = np.diff(notes["pitch"][line])
    names = spell(notes["pitch"], next_steps, bars[0].key and bars[0].key.fifths).tolist()

    bar_lines = [bar.onset for bar in bars]
    voices = []
    for track, line in lines:
        written = [note for place in line for note in _tied(sounds[place], names[place], bar_lines)]
        name = performance.track_names[track] or f"track {track + 1}"
        voices.append(Voice(name, filled(written, bars), track))
    tempos = tuple(Tempo(round(onset * QUARTER), speed) for onset, speed in performance.tempos)
    return Score("", name_voices(voices), bars, tempos=tempos, transcribed=True)


def _lines(sounds: Sequence[Sound], tracks: Sequence[int]) -> Iterator[tuple[int, list[int]]]:
    """Each line's track, and its places in `sounds`."""
    members: dict[int, list[int]] = {}
    for place, track in enumerate(tracks):
        members.setdefault(track, []).append(place)
    for track, places in sorted(members.items()):
        for line in streams([sounds[place] for place in places]):
            yield track, [places[place] for place in line]


def _ending_at(bars: Sequence[Bar], end: int) -> tuple[Bar, ...]:
    """The last bar ends with the last note, wherever quantising has moved that."""
    *kept, last = (bar for bar in bars if bar.onset < end)
    return (*kept, last._replace(duration=end - last.onset))


def _tied(sound: Sound, fifths: int, bar_lines: Sequence[int]) -> Iterator[Note]:
    onset, end, key = sound
    crossed = bar_lines[bisect_right(bar_lines, onset) : bisect_left(bar_lines, end)]
    for start, stop in pairwise([onset, *crossed, end]):
        yield Note(start, stop - start, Pitch.spell(key, fifths), tied=stop < end)
