"""A four-part score as it sounds: four lines, and the slices across them."""

from collections.abc import Sequence
from typing import NamedTuple

from replication.errors import ReplicationError
from replication.score.model import MAX_BARS, Note, Score
from replication.score.pitch import Pitch
from replication.score.texture import four_parts
from replication.score.ties import merge_ties

MAX_QUARTERS = 4 * MAX_BARS
"""Repeats are sought on a grid of sixteenths, so length costs memory however few the notes."""

Line = Sequence[Note]


class Slice(NamedTuple):
    """What sounds from a change in any voice until the next, from the soprano down."""

    onset: int
    notes: tuple[Note, ...]

    @property
    def pitches(self) -> list[Pitch]:
        return [note.pitch for note in self.notes if note.pitch]

    @property
    def strikes(self) -> int:
        """How many voices begin a note here."""
        return sum(note.onset == self.onset for note in self.notes if note.pitch)


def sung_span(score: Score) -> tuple[int, int]:
    """When the first note begins and the last ends."""
    sung = [note for voice in score.voices for note in voice.notes if note.pitch]
    start = min((note.onset for note in sung), default=0)
    return start, max((note.end for note in sung), default=0)


def as_chorale(score: Score) -> Score:
    """The four parts alone, or an error that says why they cannot be graded."""
    score = four_parts(score)
    for voice in score.voices:
        if not any(note.pitch for note in voice.notes):
            raise ReplicationError(f"the {voice.name} has no notes")
    if score.quarters(score.bars[-1].end) > MAX_QUARTERS:
        raise ReplicationError(f"longer than the limit of {MAX_QUARTERS:,} quarter notes")
    return score


def sung_lines(score: Score) -> list[Line]:
    """Soprano to bass with ties merged, less the silence that fills out the outer bars."""
    score = as_chorale(score)
    start, end = sung_span(score)
    return [
        [note for note in merge_ties(voice.notes) if note.end > start and note.onset < end]
        for voice in score.voices
    ]


def slices_of(lines: Sequence[Line]) -> list[Slice]:
    entries: dict[int, list[tuple[int, Note]]] = {}
    for place, line in enumerate(lines):
        for note in line:
            entries.setdefault(note.onset, []).append((place, note))
    current = [Note(0, 0, None)] * len(lines)
    slices: list[Slice] = []
    for onset in sorted(entries):
        # A rest that follows a rest changes nothing.
        changed = any(note.pitch or current[place].pitch for place, note in entries[onset])
        for place, note in entries[onset]:
            current[place] = note
        if changed:
            slices.append(Slice(onset, tuple(current)))
    return slices
