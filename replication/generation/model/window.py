"""What the sliding window holds: the music just made, and what is settled ahead of it.

Every array has a row for each hypothesis of the search, or in training for each example. A shape
below is that of one row, and is a single number where none is given. Times are in quarters of a
pulse.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from replication.generation.model.network import pack
from replication.generation.model.outline import OPEN, Mask, Outline
from replication.generation.model.slots import ON_PULSE, Slot
from replication.generation.model.vocabulary import MEMBERS, UNSET_CHORD
from replication.score.model import SATB
from replication.score.performance import Integers
from replication.theory.keys import tonic_class
from replication.theory.voice_leading import BASS, SOPRANO

MIDDLES = (69, 64, 59, 52)
"""The middle of each voice's range, from which it makes its first move."""

_PAST_NOTES, _PAST_LENGTHS, _PAST_CHORDS, _COMING_NOTES = 8, 4, 4, 5
_NEVER = 99
_OUT_OF_VIEW = 2
"""The third value of the column `sung`, beside no and yes."""

PLACE = (
    *("minor", "meter", "beat", "strength", "phase", "length", "sung"),
    *("since", "until", "line", "lines_left"),
)
"""The names of the columns of `Ahead.place`."""


class Past(NamedTuple):
    """The slots already made. Along an axis of notes or chords, the latest comes first."""

    notes: Integers
    """(voices, 8): each voice's last pitches."""
    lengths: Integers
    """(voices, 4): how long they have lasted."""
    earlier: Integers
    """(voices,): the pitches in the slot before the last."""
    chords: Integers
    """(4,): the last different chords."""
    chord_length: Integers
    since_sounded: Integers
    """(12,): the time since each pitch class sounded."""
    activity: NDArray[np.float64]
    """(voices,): an exponential moving average of moving between the pulses."""
    high: Integers
    """The soprano's highest note in this phrase."""
    low: Integers
    """The soprano's lowest note in the piece."""
    pulses: Integers
    """The pulses so far, but for those under a phrase's last note."""
    quick_notes: Integers
    """(voices,): the notes that have begun between the pulses."""
    suspensions: Integers
    """The pulses at which a voice has stayed on a note outside the chord."""

    @classmethod
    def blank(cls, rows: int = 1) -> "Past":
        """Before the first slot there is no chord, and each voice is in the middle of its range."""
        middles = np.tile(MIDDLES, (rows, 1))
        return cls(
            notes=np.repeat(middles[..., None], _PAST_NOTES, axis=2),
            lengths=np.zeros((rows, len(SATB), _PAST_LENGTHS), np.int64),
            earlier=middles,
            chords=np.full((rows, _PAST_CHORDS), UNSET_CHORD),
            chord_length=np.zeros(rows, np.int64),
            since_sounded=np.full((rows, 12), _NEVER),
            activity=np.full((rows, len(SATB)), 0.3),
            high=np.zeros(rows, np.int64),
            low=np.full(rows, _NEVER),
            pulses=np.zeros(rows, np.int64),
            quick_notes=np.zeros_like(middles),
            suspensions=np.zeros(rows, np.int64),
        )

    def after(self, now: "Now", ahead: "Ahead") -> "Past":
        """The window moved on by one slot. A silent voice is taken to hold its last note."""
        last = self.notes[:, :, 0]
        pitches = np.where(now.pitches > OPEN, now.pitches, last)
        lengths = _pushed(self.lengths, np.zeros_like(last), now.struck)
        lengths[:, :, 0] += ahead.length[:, None]
        is_new = now.chord != self.chords[:, 0]
        since_sounded = self.since_sounded + ahead.length[:, None]
        since_sounded[np.arange(len(since_sounded))[:, None], pitches % 12] = 0
        change = 0.08 * (now.struck - self.activity) * ahead.is_offbeat[:, None]
        is_suspended = (pitches == last) & (MEMBERS[now.chord[:, None], pitches % 12] == 0)
        return Past(
            notes=_pushed(self.notes, pitches, now.struck),
            lengths=lengths,
            earlier=last,
            chords=_pushed(self.chords, now.chord, is_new),
            chord_length=self.chord_length * ~is_new + ahead.length,
            since_sounded=since_sounded,
            activity=self.activity + change,
            high=np.maximum(self.high, pitches[:, SOPRANO]) * ~ahead.ends_phrase,
            low=np.minimum(self.low, pitches[:, SOPRANO]),
            pulses=self.pulses + (~ahead.is_offbeat & (ahead.place[:, PLACE.index("until")] > 0)),
            quick_notes=self.quick_notes + (now.struck & ahead.is_offbeat[:, None]),
            suspensions=self.suspensions + (is_suspended.any(axis=1) & ~ahead.is_offbeat),
        )


def _pushed(recent: Integers, latest: Integers, where: Mask) -> Integers:
    shifted = np.concatenate([latest[..., None], recent[..., :-1]], axis=-1)
    return np.where(where[..., None], shifted, recent)


class Now(NamedTuple):
    """The slot being made, as far as it is known. `pitches` and `struck` are (voices,)."""

    chord: Integers
    pitches: Integers
    struck: Mask


class Ahead(NamedTuple):
    """What is known of a slot before the search reaches it.

    A voice is in view in the phrases in which all its notes are settled. Elsewhere it is `OPEN`.
    """

    place: Integers
    """The columns of `PLACE`."""
    tonic: Integers
    length: Integers
    is_offbeat: Mask
    ends_phrase: Mask
    pitches: Integers
    struck: Mask
    """These two are (voices,)."""
    soprano: Integers
    """(5,): the soprano's next pitches."""
    waits: Integers
    """(2,): the time until each of the first two."""
    bass: Integers
    """(2,): the bass's next pitches."""
    until_sounds: Integers
    """(12,): the time until a voice in view has each pitch class."""
    goal: Integers
    """(3,): the soprano's last pitch in the phrase, its pitch before that, and the bass's last."""
    goal_chord: Integers
    peak: Integers
    """The soprano's highest note in the phrase."""
    motion: Integers
    """(3,): the outline's `motion`."""

    @property
    def minor(self) -> Integers:
        """(1,): 1 in a minor key, and otherwise 0."""
        return self.place[:, :1]


Record = TypeVar("Record", Past, Now, Ahead)


def take_rows(record: Record, rows: Integers | Mask | slice) -> Record:
    if isinstance(rows, np.ndarray) and rows.dtype != bool:
        # The search does this thousands of times a piece, and `take` is thrice as quick.
        arrays: list[Any] = [array.take(rows, axis=0) for array in record]
    else:
        arrays = [array[rows] for array in record]
    return type(record)(*arrays)


def concatenate(records: Sequence[Record]) -> Record:
    arrays: list[Any] = list(map(np.concatenate, zip(*records, strict=True)))
    return type(records[0])(*arrays)


def _place(slot: Slot, length: int, sung: int) -> tuple[int, ...]:
    beats = slot.beats if slot.beats <= 4 else 3 if slot.beats % 3 == 0 else 4
    meter = pack(slot.is_compound, beats, 5)
    beat = pack(beats, slot.beat % beats, 4) if beats else 0
    return (
        slot.key.mode == "minor",
        meter,
        beat,
        slot.strength,
        slot.phase,
        min(length, 9),
        sung,
        min(slot.since, 9),
        min(slot.until, 18),
        min(slot.phrase, 4),
        min(slot.phrases_left, 3),
    )


def look_ahead(outline: Outline) -> Ahead:
    """What is known ahead at each slot of an outline, with a row for each."""
    slots, count = outline.slots, len(outline.slots)
    length = np.array([max(1, round(4 * slot.duration / slot.pulse)) for slot in slots])
    times = np.cumsum(length) - length
    pitches = outline.pitches.copy()
    for phrase in outline.phrases:
        pitches[phrase] *= (pitches[phrase] != OPEN).all(axis=0)
    pitches = pitches.clip(OPEN)
    struck = outline.struck & (pitches > OPEN)
    tune = np.where(pitches[:, SOPRANO] > OPEN, struck[:, SOPRANO], _OUT_OF_VIEW)
    soprano, onsets = _next_notes(pitches[:, SOPRANO], struck[:, SOPRANO], _COMING_NOTES)
    goal, peak = np.full((count, 3), OPEN), np.full(count, OPEN)
    goal_chord, ends_phrase = np.full(count, UNSET_CHORD), np.zeros(count, bool)
    for phrase in outline.phrases:
        in_time = sorted(phrase, key=lambda index: slots[index].onset)
        sung = [pitches[index, SOPRANO] for index in in_time if slots[index].is_sung]
        *_, before, last = [OPEN, OPEN, *sung]
        goal[phrase] = last, before, pitches[in_time[-1], BASS]
        goal_chord[phrase], peak[phrase] = (
            outline.chords[in_time[-1]],
            pitches[phrase, SOPRANO].max(),
        )
        ends_phrase[phrase[-1]] = True
    until_sounds = np.full((count + 1, 12), np.inf)
    for voice in pitches.T:
        sounds = np.flatnonzero(voice)
        until_sounds[sounds, voice[sounds] % 12] = times[sounds]
    until_sounds = np.minimum.accumulate(until_sounds[::-1])[::-1][:-1] - times[:, None]
    return Ahead(
        place=np.array(list(map(_place, slots, length.tolist(), tune.tolist()))),
        tonic=np.array([tonic_class(slot.key) for slot in slots]),
        length=length,
        is_offbeat=np.array([slot.phase != ON_PULSE for slot in slots]),
        ends_phrase=ends_phrase,
        pitches=pitches,
        struck=struck,
        soprano=soprano,
        waits=((times[onsets] - times[:, None]).clip(0, 17) * (soprano > OPEN))[:, :2],
        bass=_next_notes(pitches[:, BASS], struck[:, BASS], 2)[0],
        until_sounds=until_sounds.clip(0, _NEVER).astype(np.int64),
        goal=goal,
        goal_chord=goal_chord,
        peak=peak,
        motion=np.tile(outline.motion, (count, 1)),
    )


def _next_notes(pitches: Integers, struck: Mask, count: int) -> tuple[Integers, Integers]:
    """The notes that a voice strikes after each slot, and their slots."""
    starts = np.flatnonzero(struck | (pitches == OPEN))
    firsts = np.searchsorted(starts, np.arange(len(pitches)), side="right")
    wanted = firsts[:, None] + np.arange(count)
    slots = np.append(starts, 0)[wanted.clip(max=len(starts))]
    return pitches[slots] * (wanted < len(starts)) * (pitches[:, None] > OPEN), slots
