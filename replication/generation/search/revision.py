"""Searching again around each fault that `check` marks in a draft.

The search's penalties see two or three slots, and trust the chords that it has chosen. The checker
hears keys and dissonances as a reader of the score does. So the stretch around each mark is opened
again between its settled neighbours, and its new notes are kept if they have fewer marks.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from replication.checking import marking
from replication.checking.faults import HARMONY_RULES, Fault
from replication.generation.model.method import Method
from replication.generation.model.network import Classifiers
from replication.generation.model.outline import OPEN, Mask, Outline
from replication.generation.model.slots import slot_at
from replication.generation.model.vocabulary import CHORDS, MEMBERS, PITCH_CLASSES
from replication.generation.search.beam import GumbelNoise
from replication.generation.search.voices import draw_sixteenths, search
from replication.generation.search.weights import weights_of
from replication.score.model import SATB, Score
from replication.score.performance import Integers

_ROUNDS = 3
_BEFORE, _AFTER = 3, 2
"""The slots that are opened on each side of a fault."""

_MARGIN = 2
"""A stretch answers for the marks in so many slots on each side of it."""

_GRAVE = {
    *HARMONY_RULES,
    *("parallel-fifths", "parallel-octaves", "false-relation"),
    *("augmented-interval", "missing-third"),
}
"""These outweigh all other marks, and only these are worth a search in a new piece.

Bach takes the other liberties far more often.
"""

_UNMET, _GRAVE_MARK, _SLIGHT = range(3)
"""The ranks of what counts against a draft, from the worst."""


class SlotMark(NamedTuple):
    slot: int
    """The index of the slot in which the fault arrives."""
    fault: Fault


class Draft(NamedTuple):
    """A filled outline, the score that it makes, and what `check` says of that."""

    made: Outline
    sixteenths: Integers
    score: Score
    marks: list[SlotMark]


class Reviser(NamedTuple):
    """What is needed to finish the drafts of one outline."""

    outline: Outline
    may_divide: Mask
    """Where a sixteenth may be added, in the shape (slots, voices)."""
    write: Callable[[Outline, Integers], Score]
    """From a filled outline and its sixteenths to the score."""
    classifiers: Classifiers
    method: Method
    noise: GumbelNoise
    unlike: Sequence[Outline] = ()

    def finished(self, made: Outline) -> Draft:
        """The draft with its sixteenths, and with as few marks as a few more searches leave."""
        draft, wanted = self._drafted(made, self._sixteenths(made)), self.outline
        for _ in range(_ROUNDS if self.method.rules and self.method.revises else 0):
            marks = [each for each in draft.marks if self._is_worth_a_search(each)]
            if not marks:
                break
            wanted = avoiding(wanted, draft.made, marks, self.method)
            revised = self._revised(wanted, draft, marks)
            draft = min(draft, revised, key=self._tally)
        return draft

    def _sixteenths(self, made: Outline) -> Integers:
        return draw_sixteenths(made, self.may_divide, self.classifiers, self.method, self.noise)

    def _drafted(self, made: Outline, sixteenths: Integers) -> Draft:
        score = self.write(made, sixteenths)
        sings = all(sum(bool(note.pitch) for note in voice.notes) > 2 for voice in score.voices)
        faults = marking.mark(score).faults if sings else []
        ticks = (round(fault.onset * score.resolution) for fault in faults)
        indices = (slot_at(made.slots, tick) for tick in ticks)
        return Draft(made, sixteenths, score, list(map(SlotMark, indices, faults)))

    def _is_worth_a_search(self, mark: SlotMark) -> bool:
        if mark.fault.rule in HARMONY_RULES:
            # Other chords may make sense even of a settled note.
            return OPEN in self.outline.pitches[mark.slot]
        return (self.method.strict or mark.fault.rule in _GRAVE) and blames_open(self.outline, mark)

    def _revised(self, wanted: Outline, draft: Draft, marks: Sequence[SlotMark]) -> Draft:
        """The draft with those stretches replaced that one more search makes better."""
        is_opened, is_near = np.zeros((2, len(wanted.slots)), bool)
        for index, _ in marks:
            is_opened[max(0, index - _BEFORE) : index + _AFTER + 1] = True
            is_near[max(0, index - _BEFORE - _MARGIN) : index + _AFTER + _MARGIN + 1] = True
        opened = _spliced(wanted, draft.made, ~is_opened)
        made = search(opened, self.classifiers, self.method, self.noise, self.unlike, view=wanted)
        # A sixteenth depends on the slot that follows it.
        is_redrawn = (is_opened | np.roll(is_opened, -1))[:, None]
        other = self._drafted(made, np.where(is_redrawn, self._sixteenths(made), draft.sixteenths))

        stretches = np.where(is_near, np.cumsum(np.diff(is_near, prepend=False) & is_near), 0)
        old, new = (self._tallies(each, stretches) for each in (draft, other))
        better = [number for number in range(1, len(old)) if new[number] < old[number]]
        if len(better) == stretches.max():
            return other
        if not better:
            return draft
        is_better = np.isin(stretches, better)
        sixteenths = np.where(is_better[:, None], other.sixteenths, draft.sixteenths)
        return self._drafted(_spliced(draft.made, made, is_better), sixteenths)

    def _flaws(self, draft: Draft) -> Iterator[tuple[int, list[int]]]:
        """The rank and the slots of each thing that counts against a draft."""
        for index in self.outline.unmet_in(draft.made):
            yield _UNMET, [index]
        for index, fault in draft.marks:
            yield _GRAVE_MARK if fault.rule in _GRAVE else _SLIGHT, [index]
        for later, earlier in self.outline.reprises.items():
            if (draft.made.pitches[later] != draft.made.pitches[earlier]).any():
                yield _SLIGHT, [later, earlier]

    def _tallies(self, draft: Draft, stretches: Integers) -> list[list[int]]:
        """For each stretch, its flaws of each rank. `stretches` has each slot's number."""
        tallies = [[0, 0, 0] for _ in range(stretches.max() + 1)]
        for rank, indices in self._flaws(draft):
            for number in set(stretches[indices].tolist()):
                tallies[number][rank] += 1
        return tallies

    def _tally(self, draft: Draft) -> list[int]:
        return self._tallies(draft, np.zeros(len(self.outline.slots), np.int64))[0]


def avoiding(outline: Outline, made: Outline, marks: Sequence[SlotMark], method: Method) -> Outline:
    """The outline with a penalty on the marked notes, and on each chord that is marked."""
    costs = np.zeros((len(made.slots), CHORDS))
    for index, fault in marks:
        if fault.rule in HARMONY_RULES:
            # The same chord with a seventh would only hide the fault.
            includes_it = MEMBERS[:CHORDS, PITCH_CLASSES[made.chords[index]]].all(axis=1)
            costs[index, includes_it] = weights_of(method)["marked-chord"]
    costs += 0 if outline.chord_costs is None else outline.chord_costs
    avoided = {index: made.pitches[index].tolist() for index, _ in marks}
    return replace(outline, chord_costs=costs, avoided={**outline.avoided, **avoided})


def blames_open(outline: Outline, mark: SlotMark) -> bool:
    """Whether a mark is on a voice that was left to the search, there or in the slot before."""
    voices = [SATB.index(name) for name in mark.fault.voices]
    return OPEN in outline.pitches[max(0, mark.slot - 1) : mark.slot + 1, voices]


def _spliced(outline: Outline, other: Outline, where: Mask) -> Outline:
    """The outline with the other's chords and notes in some slots."""
    return replace(
        outline,
        chords=np.where(where, other.chords, outline.chords),
        pitches=np.where(where[:, None], other.pitches, outline.pitches),
        struck=np.where(where[:, None], other.struck, outline.struck),
    )
