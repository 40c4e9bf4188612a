"""The rules for ornaments: which notes may stand outside the chord, and against what."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from replication.composition.extended import part_writing
from replication.composition.extended.part_writing import RANGES
from replication.datasets.extended.chords import Tone
from replication.datasets.extended.frames import Frame
from replication.datasets.extended.reduction import BASS, SOPRANO, Step

_SECONDS_AND_SEVENTHS = (1, 2, 10, 11)


class Figure(NamedTuple):
    """The notes of one voice in one frame."""

    onsets: tuple[int, ...]
    tones: tuple[Tone, ...]
    tied: bool
    """Whether the first is held over from the frame before."""

    def at(self, tick: int) -> Tone:
        return self.tones[bisect_right(self.onsets, tick) - 1]


class Passage(NamedTuple):
    """A frame, with the four voices before it (none at the start), in it and after it."""

    frame: Frame
    step: Step
    before: Sequence[Figure]
    now: Sequence[Figure]
    after: Sequence[Figure]
    is_joined: bool
    """Whether a note may be held over from the frame before."""


def is_sound(figure: Figure, voice: int, passage: Passage) -> bool:
    others = (other for other in range(len(passage.now)) if other != voice)
    return (
        all(tone.midi in RANGES[voice] for tone in figure.tones)
        and _is_singable(figure, voice, passage)
        and _is_full(figure, voice, passage)
        and all(_agrees(figure, voice, other, passage) for other in others)
    )


def _is_step(first: Tone, second: Tone) -> bool:
    return abs(first.line - second.line) == 1 and abs(first.midi - second.midi) <= 2


def _is_singable(figure: Figure, voice: int, passage: Passage) -> bool:
    """Each note outside the chord is a suspension, an anticipation, or comes and goes by step."""
    chord, main = passage.step.chord, passage.step.tones[voice]
    previous = passage.before[voice].tones[-1] if passage.before else main
    line = (previous, *figure.tones, passage.after[voice].tones[0])
    if figure.tones[0] != main:
        came_plainly = passage.is_joined and len(passage.before[voice].tones) == 1
        is_suspended = passage.is_joined and previous == figure.tones[0]
        is_passing = came_plainly and previous.line - main.line in (2, -2)
        if not (is_suspended or is_passing) or not _is_step(figure.tones[0], main):
            return False
    if figure.tied and figure.tones == (main,) and voice != SOPRANO:
        # A short note is not tied to a longer one, and the bass strikes the dominant of a cadence.
        return len(passage.before[voice].tones) == 1 and (voice != BASS or passage.frame.until > 1)
    must_resolve = (
        part_writing.dissonance(chord),
        part_writing.leading_tone(chord, passage.frame.key),
    )
    if figure.tones[-1] != main and main.fifths in must_resolve and line[-2] != line[-1]:
        return False
    for place, (came, tone, goes) in enumerate(zip(line, line[1:], line[2:], strict=False)):
        if place and (tone == came or part_writing.interval(voice, came, tone)):
            return False
        if tone.fifths in chord.names:
            continue
        is_suspension = place == 0 and came == tone and _is_step(tone, goes) and goes < tone
        is_anticipation = voice == SOPRANO and passage.frame.until == 1 and goes == tone
        if not (
            is_suspension or (_is_step(came, tone) and (_is_step(tone, goes) or is_anticipation))
        ):
            return False
    if len(figure.tones) > 2 and not _is_step(line[-2], line[-1]):
        return False  # Sixteenths run on by step.
    return line[-2] == main or not part_writing.interval(voice, line[-2], line[-1])


def _is_full(figure: Figure, voice: int, passage: Passage) -> bool:
    """Three different notes throughout, and no leap to a six-four or from the only third."""
    others = [each for other, each in enumerate(passage.now) if other != voice]
    chord, main, last = passage.step.chord, passage.step.tones[voice], figure.tones[-1]
    if last != main and last.fifths in chord.names:
        has_third = any(each.tones[-1].fifths in chord.names[1:2] for each in (figure, *others))
        if not has_third or (voice == BASS and part_writing.is_six_four(chord, last)):
            return False
    return all(
        len({each.at(tick).midi % 12 for each in (figure, *others)}) >= 3 for tick in figure.onsets
    )


def _agrees(figure: Figure, voice: int, other: int, passage: Passage) -> bool:
    """With one other voice: no crossing, clash or parallel, and no resolution forestalled."""
    theirs, main = passage.now[other], passage.step.tones[voice]
    ticks = sorted({*figure.onsets, *theirs.onsets})
    pairs = [(figure.at(tick), theirs.at(tick)) for tick in ticks]
    for tick, (own, their) in zip(ticks, pairs, strict=True):
        if own == main and tick == ticks[0]:
            continue
        gap = own.midi - their.midi if voice < other else their.midi - own.midi
        is_struck_together = tick != ticks[0] and tick in figure.onsets and tick in theirs.onsets
        if own != main and (gap < 2 or abs(own.fifths - their.fifths) == 7):
            return False
        if gap < 0 or (is_struck_together and gap % 12 in _SECONDS_AND_SEVENTHS):
            return False
    if figure.tones[0] != main and other != BASS and theirs.tones[0].fifths == main.fifths:
        return False
    before = (
        [(passage.before[voice].tones[-1], passage.before[other].tones[-1])]
        if passage.before
        else []
    )
    after = (passage.after[voice].tones[0], passage.after[other].tones[0])
    return not any(
        part_writing.are_parallel(own.midi, their.midi, own_to.midi, their_to.midi)
        for (own, their), (own_to, their_to) in pairwise([*before, *pairs, after])
    )
