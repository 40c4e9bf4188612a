"""Faults in the choice of chords: inversions, backward progressions and the last cadence."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from replication.checking.faults import Finding
from replication.checking.harmonies import Harmony, Sung, is_triad
from replication.score.pitch import Key, note_name
from replication.theory.cadences import is_dominant
from replication.theory.chords import (
    FIFTH,
    FLAT_SIXTH,
    FOURTH,
    MAJOR_SEVENTH,
    SECOND,
    Chord,
    interval_number,
)
from replication.theory.keys import scale

_DOMINANT_NOTES = (FIFTH, MAJOR_SEVENTH, SECOND, FOURTH, FLAT_SIXTH)
"""The notes of V7 and vii°7, in fifths above the tonic."""
_SHORTEST_PHRASE, _SHORTEST_PIECE = 4, 8
"""In chords. A shorter fragment needs no cadence, and a shorter drill may end deceptively."""


class _Step(NamedTuple):
    """A chord over one bass note, for as long as it is held or repeated."""

    chord: Chord
    bass: Sung
    first: Harmony
    last: Harmony

    @property
    def inversion(self) -> int | None:
        return self.first.inversion

    @property
    def is_plain(self) -> bool:
        """Whether the chord sounds as it is struck, and is not just inferred from ornaments."""
        return self.first.moments[0].names <= set(self.chord.names)

    def finding(self, rule: str, message: str) -> Finding:
        return Finding(rule, self.first.onset, message, list(self.first.main_notes().items()))


def progression_faults(harmonies: Sequence[Harmony], home: Key) -> Iterator[Finding]:
    steps = list(_steps(harmonies))
    for before, step, after in zip([None, *steps], steps, [*steps[1:], None], strict=False):
        if step is None:
            continue
        yield from _six_four(before, step, after)
        yield from _diminished(before, step, after)
        if before and not before.last.ends_phrase:
            yield from _backward(before, step)
    chords = [step for step in steps if step]
    if len(chords) >= _SHORTEST_PHRASE:
        yield from _final_cadence(chords, home)


def _steps(harmonies: Sequence[Harmony]) -> Iterator[_Step | None]:
    """The chords in turn, with None where fewer than three voices sing."""
    for _, group in groupby(harmonies, key=lambda each: (each.chord, each.inversion)):
        first, *others = group
        last = others[-1] if others else first
        yield _Step(first.chord, first.bass, first, last) if first.chord and first.bass else None


def _bass_move(earlier: _Step | None, later: _Step | None) -> int | None:
    """The bass's move in steps of the scale, whatever the octave, with any passing note counted."""
    if not (earlier and later):
        return None
    start, end = earlier.bass.tone, later.bass.tone
    ways = [start]
    if later.bass.before and later.bass.note.onset == later.first.onset:
        ways.append(later.bass.before)
    return min(((end.staff_position - way.staff_position + 3) % 7 - 3 for way in ways), key=abs)


def _six_four(before: _Step | None, step: _Step, after: _Step | None) -> Iterator[Finding]:
    is_triad = step.chord.quality in ("maj", "min")
    if not (is_triad and step.inversion == 2 and step.is_plain and step.first.is_on_pulse):
        return
    into, out = _bass_move(before, step), _bass_move(step, after)
    is_cadential = after is not None and (out == 0 or (out == -1 and after.inversion == 3))
    # The bass may also pass through the fifth of a chord that goes on.
    is_smooth = [
        other is not None and (move in (-1, 0, 1) or other.chord.root == step.chord.root)
        for other, move in ((before, into), (after, out))
    ]
    resolves_within = any(
        moment.names != step.last.moments[0].names
        and any(sung and sung.tone == step.bass.tone for sung in moment.voices)
        and step.chord.root not in moment.names
        for moment in step.last.moments
    )
    passes = all(is_smooth) and not (before and after and _skips_dominant(before, step, after))
    if not (is_cadential or passes or resolves_within):
        message = (
            f"The six-four chord over {step.bass.tone.pitch} is not cadential, passing or pedal."
        )
        yield step.finding("six-four", message)
    elif after and into and not resolves_within and _is_upbeat_to_dominant(step, after):
        message = (
            f"The cadential six-four over {step.bass.tone.pitch} is on a weaker beat than the "
            "chord that resolves it."
        )
        yield step.finding("six-four", message)


def _skips_dominant(before: _Step, six_four: _Step, after: _Step) -> bool:
    """Whether the bass rises from the fourth degree, as at a cadence, and then leaps to I."""
    tonic = six_four.first.key.tonic
    is_home = six_four.chord.root == after.bass.tone.fifths == after.chord.root == tonic
    return is_home and before.bass.tone.fifths == tonic + FOURTH


def _is_upbeat_to_dominant(six_four: _Step, after: _Step) -> bool:
    is_resolution = after.chord.root == six_four.bass.tone.fifths and after.inversion == 0
    return is_resolution and after.first.starts_bar and not six_four.first.starts_bar


def _diminished(before: _Step | None, step: _Step, after: _Step | None) -> Iterator[Finding]:
    if step.chord.quality != "dim" or step.inversion != 0:
        return
    # A note that comes later may make it part of a seventh chord.
    is_whole = all(moment.names == set(step.chord.names) for moment in step.first.moments)
    is_struck = step.first.is_on_pulse and len(step.first.moments[0].struck()) > 1
    goes_on = any(
        each and set(step.chord.names) <= set(each.chord.names) for each in (before, after)
    )
    if is_whole and is_struck and not goes_on:
        message = f"The diminished triad on {note_name(step.chord.root)} is in root position."
        yield step.finding("diminished-root-position", message)


def _backward(before: _Step, step: _Step) -> Iterator[Finding]:
    key, last = step.first.key, before.last.moments[-1].names
    sung = last | before.first.moments[0].names | step.first.moments[0].names
    is_in_key = before.last.key == key and sung <= scale(key) and not step.first.modal_notes
    # A late note may put another chord between the two, as when V turns into iii6, or ii into vii°.
    leading = key.tonic + MAJOR_SEVENTH
    late = last.difference(before.chord.names)
    is_replaced = late and (before.chord.root not in last or leading in late or is_triad(last))
    returns = is_dominant(before.chord, key.tonic) and leading in step.first.moments[-1].names
    if is_replaced or returns or not (is_in_key and before.is_plain and step.is_plain):
        return
    left, reached = before.chord.root - key.tonic, step.chord.root - key.tonic
    is_minor = key.mode == "minor"
    if is_dominant(before.chord, key.tonic) and reached == FOURTH and step.inversion == 0:
        names = "V goes back to iv" if is_minor else "V goes back to IV"
    elif is_dominant(before.chord, key.tonic) and reached == SECOND and step.inversion in (0, 1):
        names = "V goes back to ii°" if is_minor else "V goes back to ii"
    elif (left, reached) == (SECOND, 0) and step.inversion == 0 and before.inversion in (0, 1):
        names = "ii° goes back to i" if is_minor else "ii goes back to I"
    else:
        return
    yield step.finding("backward-progression", f"In {key}, {names}.")


def _final_cadence(steps: Sequence[_Step], home: Key) -> Iterator[Finding]:
    last = steps[-1]
    root = note_name(last.chord.root)
    earlier = [
        step for step in steps[:-1] if step.chord.root != last.chord.root or _turns_dominant(step)
    ]
    if last.chord.quality not in ("maj", "min"):
        message = f"The last chord, on {root}, is a dissonance."
    elif last.inversion:
        position = "in first inversion" if last.inversion == 1 else "a six-four"
        message = f"The last chord, on {root}, is {position}."
    elif earlier and not _closes(earlier[-1], last, home, is_piece=len(steps) >= _SHORTEST_PIECE):
        roots = f"{note_name(earlier[-1].chord.root)} and {root}"
        message = f"The last two chords, on {roots}, make no closing cadence in {home}."
    else:
        return
    yield last._replace(first=last.last).finding("final-cadence", message)


def _turns_dominant(step: _Step) -> bool:
    """Whether it is a six-four that resolves before the next beat."""
    leading = step.chord.root + MAJOR_SEVENTH
    return step.inversion == 2 and leading in step.last.moments[-1].names


def _closes(before: _Step, last: _Step, home: Key, *, is_piece: bool) -> bool:
    """Whether two chords make an authentic, plagal, half or modal cadence."""
    left, root, key = before.chord, last.chord.root, last.first.key
    tonics = {home.tonic, key.tonic}
    if last.first.modal_notes and root == key.tonic:
        return True
    sounds = [moment.names for moment in before.last.moments]
    dominant = {root + degree for degree in _DOMINANT_NOTES}
    is_authentic = left.root == root + FIFTH
    leading = (names for names in sounds if root + MAJOR_SEVENTH in names)
    # A dominant may have its thirteenth in place of its fifth, or be held over the tonic.
    is_on_fifth = before.bass.tone.fifths == root + FIFTH
    if any(is_authentic or is_on_fifth or names - {root} <= dominant for names in leading):
        # I to IV is no cadence, unless a note of the new key makes I its dominant.
        is_in_key = all(names <= scale(home) for names in sounds)
        return root in tonics or root != home.tonic + FOURTH or not is_in_key
    is_added_sixth = left.root == root + SECOND and before.inversion == 1 and len(left.shape) == 4
    is_plagal = left.root == root + FOURTH or is_added_sixth
    # A dominant that lacks its leading tone is another rule's fault.
    if root in tonics and (is_authentic or is_plagal):
        return True
    relative = Key(home.fifths, "minor").tonic
    is_half = last.chord.quality == "maj" and root - FIFTH in {*tonics, relative}
    is_deceptive = is_dominant(left, key.tonic) and interval_number(root - left.root) == 2
    return is_half or (is_deceptive and not is_piece)
