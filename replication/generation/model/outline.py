"""A piece slot by slot, with whatever is settled in it. The search fills in the rest.

Any note of any voice, and any chord, may be settled. A chorale of the corpus is an outline with
nothing left open, and so is what the search returns.
"""

from bisect import bisect
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from replication.generation.model.slots import ON_PULSE, Slot, slot_at
from replication.generation.model.vocabulary import MEMBERS, UNSET_CHORD
from replication.score.cutting import sounding
from replication.score.model import SATB, Bar, Note
from replication.score.performance import Integers
from replication.score.repeats import playing_order
from replication.score.ties import merge_ties
from replication.theory.chords import Tone, pitch_class
from replication.theory.voice_leading import BASS

Mask = NDArray[np.bool_]

OPEN, REST = 0, -1
"""In place of a pitch: a note that the search is to choose, and silence."""


_MOTION_BINS = ((0.04, 0.12, 0.22, 0.35), (0.26, 0.34, 0.42, 0.5), (0.05, 0.1, 0.15, 0.22))


class Texture(NamedTuple):
    """How florid a piece is, in notes for each pulse. A voice's are those between the pulses."""

    soprano: float
    alto: float
    tenor: float
    bass: float
    suspensions: float


class Constraint(NamedTuple):
    """What a chord symbol, a numeral or a figure asks of a slot. Names are in fifths above C."""

    names: tuple[int, ...]
    """The notes that may sound."""
    needed: frozenset[int]
    """The pitch classes that must."""
    root: int | None
    bass: int | None
    """These two are pitch classes, where they are stated."""
    is_new: bool = True
    """Whether it begins in this slot. Later, the voices may pass through other notes."""

    @property
    def notes(self) -> frozenset[int]:
        """The pitch classes that may sound."""
        return frozenset(map(pitch_class, self.names))

    def is_complete(self, pitches: Integers) -> bool:
        return self.needed <= set((pitches % 12).tolist())


@dataclass(frozen=True)
class Outline:
    """`pitches` and `struck` have the shape (slots, voices), and the other arrays (slots,)."""

    slots: Sequence[Slot]
    pitches: Integers
    struck: Mask
    """Whether the note begins in the slot."""
    chords: Integers
    must_strike: Mask
    """Whether every voice must begin a note, as it must for a new phrase or a syllable."""
    texture: Texture | None = None
    names: Mapping[tuple[int, int], int] = field(default_factory=dict)
    """The spelling of each note that the user wrote, by slot and voice."""
    constraints: Mapping[int, Constraint] = field(default_factory=dict)
    jumps: Mapping[int, Sequence[int]] = field(default_factory=dict)
    """For a slot, the earlier ones that a repeat makes its neighbours in performance."""
    reprises: Mapping[int, int] = field(default_factory=dict)
    """For a slot, the earlier one that it should be set like."""
    avoided: Mapping[int, Sequence[int]] = field(default_factory=dict)
    """For a slot, four notes that should not all be chosen again."""
    chord_costs: NDArray[np.float64] | None = None
    """A penalty in nats, in the shape (slots, chords)."""

    @classmethod
    def blank(cls, slots: Sequence[Slot]) -> "Outline":
        shape = (len(slots), len(SATB))
        ends = [None, *(slot.end for slot in slots)]
        starts = [s.since == 0 or s.onset != end for s, end in zip(slots, ends, strict=False)]
        chords = np.full(len(slots), UNSET_CHORD)
        return cls(slots, np.full(shape, OPEN), np.zeros(shape, bool), chords, np.array(starts))

    def with_voice(self, voice: int, notes: Sequence[Note]) -> "Outline":
        """The outline with these notes and rests settled. Where there are none it stays open."""
        pitches, struck, names = self.pitches.copy(), self.struck.copy(), dict(self.names)
        merged = merge_ties(notes)
        for index, slot in enumerate(self.slots):
            for note in sounding(merged, slot.onset, slot.onset + 1):
                pitches[index, voice] = note.pitch.midi if note.pitch else REST
                if note.pitch:
                    struck[index, voice] = not index or note.onset > self.slots[index - 1].onset
                    names[index, voice] = note.pitch.fifths
        return replace(self, pitches=pitches, struck=struck, names=names)

    def masked(self, voices: Collection[int], *, planned: bool) -> "Outline":
        """The outline with only these voices settled, and if `planned` its cadences and texture."""
        is_shown = np.isin(range(len(SATB)), list(voices))
        closes = np.zeros(len(self.slots), bool)
        closes[[phrase[-1] for phrase in self.phrases]] = planned
        return replace(
            self,
            pitches=np.where(is_shown, self.pitches, OPEN),
            struck=self.struck & is_shown,
            chords=np.where(closes, self.chords, UNSET_CHORD),
            texture=self.texture if planned else None,
        )

    def backward(self) -> "Outline":
        """The outline in reverse. A note is then struck where it ended."""
        struck, must_strike = (
            np.roll(each[::-1], 1, axis=0) for each in (self.struck, self.must_strike)
        )
        slots, pitches, chords = self.slots[::-1], self.pitches[::-1], self.chords[::-1]
        return Outline(slots, pitches, struck, chords, must_strike, self.texture)

    @property
    def motion(self) -> list[int]:
        """The texture as bins for the tune, the lower voices and suspensions, or else zeros."""
        if self.texture is None:
            return [0] * len(_MOTION_BINS)
        tune, *lower, suspensions = self.texture
        rates = tune, sum(lower) / len(lower), suspensions
        return [1 + bisect(bins, rate) for bins, rate in zip(_MOTION_BINS, rates, strict=True)]

    @cached_property
    def phrases(self) -> list[list[int]]:
        """The indices of each phrase's slots."""
        indices = range(len(self.slots))
        return [list(phrase) for _, phrase in groupby(indices, key=lambda i: self.slots[i].phrase)]

    @cached_property
    def cadences(self) -> dict[int, int]:
        """The last chord of each phrase, by the phrase's number. It may be `UNSET_CHORD`."""
        in_time = sorted(range(len(self.slots)), key=lambda index: self.slots[index].onset)
        return {self.slots[index].phrase: int(self.chords[index]) for index in in_time}

    def unmet_in(self, made: "Outline") -> Iterator[int]:
        """The slots where the search left out a written chord's note, or changed its bass."""
        for index, constraint in self.constraints.items():
            is_open, pitches = self.pitches[index] == OPEN, made.pitches[index]
            if constraint.is_new and is_open.any():
                has_other_bass = is_open[BASS] and constraint.bass not in (None, pitches[BASS] % 12)
                if has_other_bass or not constraint.is_complete(pitches):
                    yield index

    def written(self, index: int, voice: int) -> Tone | None:
        """The note as the user spelled it, if the user wrote it."""
        name = self.names.get((index, voice))
        return None if name is None else Tone(int(self.pitches[index, voice]), name)


def texture_of(piece: Outline) -> Texture:
    """The texture of an outline in which everything is settled."""
    on_pulse = np.array([slot.phase == ON_PULSE for slot in piece.slots])
    pulses = max(1, sum(slot.phase == ON_PULSE and slot.until > 0 for slot in piece.slots))
    stays = piece.pitches == np.roll(piece.pitches, 1, axis=0)
    is_outside = MEMBERS[piece.chords[:, None], piece.pitches % 12] == 0
    suspensions = (stays & is_outside)[on_pulse].any(axis=1).sum()
    counts = np.append(piece.struck[~on_pulse].sum(axis=0), suspensions)
    return Texture(*(counts / pulses).tolist())


def with_jumps(outline: Outline, bars: Sequence[Bar]) -> Outline:
    """The outline with the slots that follow each other only when the repeats are played."""
    jumps: dict[int, list[int]] = {}
    for before, after in sorted(set(pairwise(playing_order(bars)))):
        left = slot_at(outline.slots, bars[before].end - 1)
        reached = slot_at(outline.slots, bars[after].onset - 1) + 1
        if after != before + 1 and left >= 0 and reached < len(outline.slots) and left != reached:
            jumps.setdefault(max(left, reached), []).append(min(left, reached))
    return replace(outline, jumps=jumps)
