"""The faults of a single voice: its range, its leaps, and the notes that it must resolve."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from replication.checking.chords import dissonance_name, key_served
from replication.checking.faults import Finding
from replication.checking.harmonies import GERMAN_SIXTH, Harmony, Sung, steps
from replication.score.model import RANGES, SATB
from replication.score.pitch import Key, note_name
from replication.theory import voice_leading as rules
from replication.theory.chords import (
    FOURTH,
    MAJOR_SEVENTH,
    MINOR_SECOND,
    SHARP_FOURTH,
    Chord,
    spell,
)
from replication.theory.voice_leading import ALTO, BASS, CHROMATIC, OCTAVE, SOPRANO, TENOR

_INTERVALS = ("unison", "second", "third", "fourth", "fifth", "sixth", "seventh", "octave")
_CIRCLE = [FOURTH, SHARP_FOURTH, FOURTH]


class _Progression(NamedTuple):
    """One chord and the next, with each voice's last note in the one and first in the other."""

    left: Chord
    reached: Chord
    key: Key
    tick: int
    moves: dict[int, tuple[Sung, Sung]]


def melodic_faults(harmonies: Sequence[Harmony]) -> Iterator[Finding]:
    yield from _notes(harmonies)
    for left, reached in pairwise(harmonies):
        if not (left.chord and reached.chord and reached.moments[0].is_joined):
            continue
        parts = enumerate(zip(left.members, reached.members, strict=True))
        moves = {voice: (old[-1], new[0]) for voice, (old, new) in parts if old and new}
        change = _Progression(left.chord, reached.chord, left.key, reached.onset, moves)
        yield from _false_relations(change)
        # While the root stays, a leading tone or a seventh may pass to another voice.
        if left.chord.root != reached.chord.root:
            yield from _leading_tones(change, left.modal_notes)
            if left.has_true_dissonance():
                yield from _sevenths(change, left.onset)
        elif _loses_seventh(left, reached):
            yield from _sevenths(change, left.onset)


def _loses_seventh(left: Harmony, reached: Harmony) -> bool:
    """Whether a dominant seventh is struck on a pulse, and is a plain triad on the next."""
    if not (left.chord and reached.chord):
        return False
    first = left.moments[0]
    is_struck = len(first.struck()) > 2 and rules.dissonance(left.chord) in first.names
    is_lost = (left.chord.quality, reached.chord.quality) == ("7", "maj")
    return is_lost and is_struck and left.is_on_pulse and reached.is_on_pulse


def _notes(harmonies: Sequence[Harmony]) -> Iterator[Finding]:
    last: dict[int, tuple[Sung, Chord | None]] = {}
    for harmony in harmonies:
        for moment in harmony.moments:
            for voice, sung in enumerate(moment.voices):
                if sung is None or sung.note.onset != moment.onset:
                    continue
                if sung.before != sung.tone and rules.is_out_of_range(voice, sung.tone.midi):
                    yield _range(voice, sung)
                if sung.before and moment.is_joined:
                    earlier, chord = last[voice]
                    yield from _leap(
                        voice, earlier, sung, chord if chord == harmony.chord else None
                    )
                last[voice] = sung, harmony.chord


def _range(voice: int, sung: Sung) -> Finding:
    is_high = sung.tone.midi > RANGES[voice][-1]
    limit = spell(RANGES[voice][-1 if is_high else 0], (0,), Key(0)).pitch
    where = "above its highest" if is_high else "below its lowest"
    message = f"The {SATB[voice]}'s {sung.tone.pitch} is {where} note, {limit}."
    return Finding("range", sung.note.onset, message, [(voice, sung)])


def _leap(voice: int, earlier: Sung, later: Sung, within: Chord | None) -> Iterator[Finding]:
    """The fault in the interval between two notes, which may be sung `within` one chord."""
    first, second = earlier.tone, later.tone
    span = second.staff_position - first.staff_position
    if rules.is_augmented(first, second) and abs(span) < len(_INTERVALS):
        if within and {first.fifths, second.fifths} <= set(within.names):
            return
        # An inner voice may leap up a tritone to a leading tone, if it then resolves.
        resolves = later.after is not None and later.after.midi == second.midi + 1
        if voice in (ALTO, TENOR) and span == 3 and resolves:
            return
        # A bass that goes round the circle of fifths must cross a tritone somewhere.
        line = filter(None, (earlier.before, first, second, later.after))
        if voice == BASS and [b.fifths - a.fifths for a, b in pairwise(line)] == _CIRCLE:
            return
        rule, size = "augmented-interval", f"an augmented {_INTERVALS[abs(span)]}"
    elif rules.is_wide_leap(first, second):
        is_seventh = abs(second.midi - first.midi) < OCTAVE
        rule, size = "wide-leap", "a seventh" if is_seventh else "more than an octave"
    else:
        return
    way = "rises" if span > 0 else "falls"
    message = f"The {SATB[voice]} {way} {size}, from {first.pitch} to {second.pitch}."
    yield Finding(rule, later.note.onset, message, [(voice, earlier), (voice, later)])


def _leading_tones(change: _Progression, modal_notes: frozenset[int]) -> Iterator[Finding]:
    left, reached = change.left, change.reached
    key = key_served(left, reached, change.key)
    # A tonic that is the seventh of the next chord is no resolution.
    if key.tonic not in reached.names[:3] or key.tonic + MAJOR_SEVENTH in modal_notes:
        return
    for voice, (old, new) in change.moves.items():
        if old.tone.fifths != key.tonic + MAJOR_SEVENTH or _is_allowed(voice, change):
            continue
        # The note may resolve at once, or by way of an ornament.
        ways = filter(None, (new.tone, old.after))
        if all(rules.leaves_leading_tone(voice, old.tone, way, left, reached, key) for way in ways):
            message = (
                f"The {SATB[voice]}'s leading tone, {old.tone.pitch}, goes to {new.tone.pitch} "
                f"instead of rising a semitone to {note_name(key.tonic)}."
            )
            notes = [(voice, old), (voice, new)]
            yield Finding("unresolved-leading-tone", change.tick, message, notes)


def _is_allowed(voice: int, change: _Progression) -> bool:
    """Whether a voice leaves its leading tone in one of the ways that textbooks allow."""
    old, new = change.moves[voice]
    move, tonic = new.tone.midi - old.tone.midi, old.tone.midi + 1
    if move == -1:
        return True  # It sinks chromatically, as in a chain of dominant sevenths.
    walks_down = move == -2 and old.before is not None and old.before.midi == tonic
    if voice == BASS:
        return walks_down
    if voice == SOPRANO:  # The scale must go on to the fifth, as in the Old Hundredth.
        return walks_down and new.after is not None and new.after.midi == tonic - 5
    above = change.moves.get(voice - 1)
    return move == -2 or (above is not None and above[1].tone.midi == tonic)


def _sevenths(change: _Progression, start: int) -> Iterator[Finding]:
    """The sevenths that a chord leaves unresolved. It began at the tick `start`."""
    left, reached = change.left, change.reached
    for voice, (old, new) in change.moves.items():
        if old.note.onset > start and old.before == old.after and steps(old.tone, old.after):
            continue  # It is only a neighbour note.
        ways = filter(None, (new.tone, old.after))
        if not all(rules.leaves_seventh(old.tone, way, left, reached) for way in ways):
            continue
        # A seventh may be held while a six-four delays its chord of resolution. A diminished one
        # is then raised to the six-four's own note.
        is_raised = left.quality == "dim7" and new.tone.fifths == old.tone.fifths + CHROMATIC
        if (
            new.tone == old.tone
            or is_raised
            or left.shape == GERMAN_SIXTH
            or _rises_in_tenths(voice, change)
        ):
            continue
        message = (
            f"The {SATB[voice]}'s {old.tone.pitch}, the {dissonance_name(left)}, goes to "
            f"{new.tone.pitch} instead of falling by step."
        )
        yield Finding("unresolved-seventh", change.tick, message, [(voice, old), (voice, new)])


def _rises_in_tenths(voice: int, change: _Progression) -> bool:
    """Whether a seventh steps up as the bass steps up to its resolution, as from V43 to I6."""
    if BASS not in change.moves:
        return False
    seventh, seventh_to = (sung.tone.staff_position for sung in change.moves[voice])
    bass, bass_to = (sung.tone.staff_position for sung in change.moves[BASS])
    return seventh_to - seventh == bass_to - bass == 1 and (seventh - bass) % 7 == 2


def _false_relations(change: _Progression) -> Iterator[Finding]:
    # The Neapolitan chord's root may be contradicted by the dominant that follows it.
    if change.left.root == change.key.tonic + MINOR_SECOND:
        return
    for voice, (own, new) in change.moves.items():
        if not rules.makes_false_relation(own.tone, new.tone, change.left, change.reached):
            continue
        holders = {
            other: (old, then)
            for other, (old, then) in change.moves.items()
            if abs(old.tone.fifths - new.tone.fifths) == CHROMATIC
            and old.note.end >= new.note.onset
        }
        # Where the note is doubled, it is enough that one voice makes the chromatic step.
        if holders and all(then.tone.fifths != new.tone.fifths for _, then in holders.values()):
            other = min(holders)
            old, _ = holders[other]
            message = (
                f"The {SATB[voice]}'s {new.tone.pitch} contradicts the {SATB[other]}'s "
                f"{old.tone.pitch} in the chord before."
            )
            yield Finding("false-relation", change.tick, message, [(other, old), (voice, new)])
