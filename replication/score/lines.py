"""Telling voices apart: from the notes on a staff to lines of one note at a time."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from statistics import fmean
from typing import NamedTuple

from replication.errors import ReplicationError
from replication.score.model import Bar, Note, Syllable
from replication.score.pitch import Pitch

MAX_LINES = 64
"""The most notes that may sound at once on one staff."""


class Stroke(NamedTuple):
    """A `Note`, with the staff and voice that the file put it in."""

    onset: int
    duration: int
    pitch: Pitch | None
    tied: bool
    fermata: bool
    written: bool
    lyrics: tuple[Syllable, ...]
    staff: str
    voice: str


def height(notes: Iterable[Note | Stroke]) -> float:
    """The mean pitch, or 0 if there are only rests."""
    return fmean([note.pitch.midi for note in notes if note.pitch] or [0])


def by_staff(strokes: Sequence[Stroke]) -> list[list[Stroke]]:
    """The strokes of a part, staff by staff. A voice that visits another staff stays at home."""
    voices: dict[str, list[Stroke]] = {}
    for stroke in strokes:
        voices.setdefault(stroke.voice, []).append(stroke)
    staves: dict[str, list[Stroke]] = {}
    for voice in voices.values():
        # Some programs number the voices of each staff from 1.
        if _overlaps(voice):
            for stroke in voice:
                staves.setdefault(stroke.staff, []).append(stroke)
        else:
            visited = [stroke.staff for stroke in voice]
            staves.setdefault(max(sorted(set(visited)), key=visited.count), []).extend(voice)
    return [staves[name] for name in sorted(staves, key=lambda name: (len(name), name))]


def _overlaps(strokes: Sequence[Stroke]) -> bool:
    return any(a.onset + a.duration > b.onset for a, b in pairwise(strokes))


def separate(strokes: Sequence[Stroke]) -> list[list[Note]]:
    """The lines of one staff, from the top down, whether written as voices or as chords."""
    if not _overlaps(strokes):
        return [[Note(*stroke[:-2]) for stroke in strokes]]
    rank = _ranks(strokes)
    lines: list[list[Note]] = [[] for _ in range(min(2, len(rank)))]
    sounding = sorted(
        (stroke for stroke in strokes if stroke.pitch),
        key=lambda s: (s.onset, rank[s.voice], -s.pitch.midi if s.pitch else 0),
    )
    # Each written voice has the first claim on its own line, with the outer note of any chord.
    outer, inner = [], []
    for (_, voice), together in groupby(sounding, key=lambda stroke: (stroke.onset, stroke.voice)):
        chord = list(together)
        if rank[voice] < len(lines):
            outer.append(chord.pop(-rank[voice]))
        inner += chord
    for stroke in [*outer, *inner]:
        note = Note(*stroke[:-2])
        insort(_free_line(lines, note, rank[stroke.voice]), note, key=_onset)
    rests: list[list[Stroke]] = [[] for _ in lines]
    for stroke in strokes:
        if stroke.pitch is None and rank[stroke.voice] < len(lines):
            rests[rank[stroke.voice]].append(stroke)
    lines = [_with_rests(line, own) for line, own in zip(lines, rests, strict=True)]
    return [line for line in lines if any(note.pitch for note in line)] or lines[:1]


def _ranks(strokes: Sequence[Stroke]) -> dict[str, int]:
    """The line that each of the file's voices aims for. The two fullest take the first two."""
    voices: dict[str, list[Stroke]] = {}
    for stroke in strokes:
        voices.setdefault(stroke.voice, []).append(stroke)
    fullest = sorted(voices, key=lambda name: -sum(bool(s.pitch) for s in voices[name]))
    main = fullest[:2]
    # Only the moments that both share show which is on top: one may also hold chords elsewhere.
    shared = set.intersection(*({s.onset for s in voices[name] if s.pitch} for name in main))
    main.sort(key=lambda name: (-height(s for s in voices[name] if s.onset in shared), name))
    return {name: place for place, name in enumerate([*main, *fullest[2:]])}


def _onset(note: Note) -> int:
    return note.onset


def _has_room(line: Sequence[Note], note: Note) -> bool:
    before = bisect_left(line, note.end, key=_onset)
    return before == 0 or line[before - 1].end <= note.onset


def _free_line(lines: list[list[Note]], note: Note, wanted: int) -> list[Note]:
    for line in [*lines[wanted:], *reversed(lines[:wanted])]:
        if _has_room(line, note):
            return line
    if len(lines) == MAX_LINES:
        raise ReplicationError(f"more than the limit of {MAX_LINES} notes at once on a staff")
    lines.append([])
    return lines[-1]


def _with_rests(line: list[Note], rests: Sequence[Stroke]) -> list[Note]:
    """Add the rests that no note of the line runs into."""
    for rest in sorted((Note(*rest[:-2]) for rest in rests), key=_onset):
        if _has_room(line, rest):
            insort(line, rest, key=_onset)
    return line


def filled(line: Sequence[Note], bars: Sequence[Bar]) -> tuple[Note, ...]:
    """The line with an unwritten rest in each gap, cut at the bar lines."""
    notes: list[Note] = []
    remaining = iter(line)
    note = next(remaining, None)
    for bar in bars:
        now, end = bar.onset, bar.end
        while note is not None and note.onset < end:
            if note.onset > now:
                notes.append(Note(now, note.onset - now, None, written=False))
            notes.append(note)
            now = note.onset + note.duration
            note = next(remaining, None)
        if now < end:
            notes.append(Note(now, end - now, None, written=False))
    return tuple(notes)
