"""The `Score` of a performance, put together from its rhythms, voices, spellings and words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from replication.errors import ReplicationError
from replication.score.cutting import tied_across
from replication.score.lines import filled
from replication.score.model import (
    MAX_NOTES,
    PLACES_IN_WORD,
    QUARTER,
    Bar,
    Note,
    Score,
    Syllable,
    Tempo,
    Voice,
)
from replication.score.performance import Integers, Performance, nearest
from replication.score.pitch import Pitch
from replication.score.texture import name_voices
from replication.score.transcription.spelling import spell_lines
from replication.score.transcription.streams import Sound, streams
from replication.score.transcription.timing import quantise

_Verses = tuple[Syllable, ...]

_EARLIEST_SYLLABLE = 0.75
"""How many quarters before its note a karaoke file may show a syllable."""


def transcribe(performance: Performance) -> Score:
    """A performance as a score, with a staff for each track.

    Times stay those of the file, so a pickup that was padded with silence starts with rests.
    """
    notes = performance.notes
    if not len(notes):
        return Score("", (), (), transcribed=True)
    onsets, ends = quantise(notes)
    sounds = list(map(Sound, onsets.tolist(), ends.tolist(), notes["pitch"].tolist()))
    lines = list(_lines(sounds, notes["track"].tolist()))
    bars = _ending_at(performance.bars, int(ends.max()))
    if len(lines) * len(bars) > MAX_NOTES:
        raise ReplicationError(f"more than the limit of {MAX_NOTES:,} notes and rests")

    names = spell_lines(performance, [line for _, line in lines])
    words = _words(performance, onsets)
    bar_lines = [bar.onset for bar in bars]
    voices = []
    for track, line in lines:
        written: list[Note] = []
        for place in line:
            onset, end, midi = sounds[place]
            # The lines come from the top down, so a chord's highest line takes the syllable.
            lyrics = words.pop((track, onset), ())
            note = Note(onset, end - onset, Pitch.spell(midi, names[place]), lyrics=lyrics)
            written += tied_across(bar_lines, note)
        name = performance.track_names[track] or f"track {track + 1}"
        voices.append(Voice(name, filled(written, bars), track, performance.programs.get(track)))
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


def _words(performance: Performance, onsets: Integers) -> dict[tuple[int, int], _Verses]:
    """The syllables by track and written onset. Each goes to the note that starts nearest."""
    notes = performance.notes
    words: dict[tuple[int, int], dict[str, Syllable]] = defaultdict(dict)
    for track in {lyric.track for lyric in performance.lyrics}:
        lyrics = [lyric for lyric in performance.lyrics if lyric.track == track]
        places = np.flatnonzero(notes["track"] == track)
        times = np.array([lyric.onset for lyric in lyrics])
        sung_to = places[nearest(notes["onset"][places], times)]
        for (time, _, syllable), place in zip(lyrics, sung_to.tolist(), strict=True):
            # Titles and credits are often stored as lyrics, well away from any note.
            if notes["onset"][place] - _EARLIEST_SYLLABLE <= time < notes["end"][place]:
                verses = words[track, int(onsets[place])]
                verses[syllable.verse] = _joined(verses.get(syllable.verse), syllable)
    return {note: tuple(verses.values()) for note, verses in words.items()}


def _joined(first: Syllable | None, second: Syllable) -> Syllable:
    """Two syllables of one verse as one, since a note holds only one."""
    if first is None:
        return second
    space = "" if first.joins_after else " "
    place = PLACES_IN_WORD[first.joins_before, second.joins_after]
    return Syllable(first.verse, first.text + space + second.text, place)


def _ending_at(bars: Sequence[Bar], end: int) -> tuple[Bar, ...]:
    """The last bar ends with the last note, wherever quantising has moved that."""
    *kept, last = (bar for bar in bars if bar.onset < end)
    return (*kept, last._replace(duration=end - last.onset))
