"""Wrong accidentals: clashes, unraised leading tones, and notes that stray from the key."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from replication.checking.faults import Finding, whose
from replication.checking.harmonies import Harmony, Sung, is_chord, steps
from replication.checking.modes import key_name
from replication.checking.tonicization import next_chord, tonicized_notes
from replication.score.pitch import Key, note_name
from replication.theory.chords import (
    FIFTH,
    FLAT_SIXTH,
    FOURTH,
    MAJOR_SEVENTH,
    MAJOR_THIRD,
    MINOR_SECOND,
    MINOR_SEVENTH,
    MINOR_THIRD,
    SECOND,
    SHAPES,
    SHARP_FOURTH,
    SHARP_SIXTH,
    SIXTH,
    Chord,
)
from replication.theory.keys import scale, signature_notes
from replication.theory.voice_leading import CHROMATIC, SOPRANO, dissonance, leading_tone

_NATURALS = signature_notes(Key(0))
_NEARBY = 2
"""An ornament may share an accidental with so many chords on either side."""


def accidental_faults(harmonies: Sequence[Harmony], home: Key) -> Iterator[Finding]:
    yield from _clashes(harmonies)
    yield from _unraised_leading_tones(harmonies, home)
    yield from _stray_notes(harmonies, home)
    yield from _stray_ornaments(harmonies, home)


def _clashes(harmonies: Sequence[Harmony]) -> Iterator[Finding]:
    for moment in (moment for harmony in harmonies for moment in harmony.moments):
        singing = [(voice, sung) for voice, sung in enumerate(moment.voices) if sung]
        for pair in combinations(singing, 2):
            (_, upper), (_, lower) = pair
            is_new = moment.onset in (upper.note.onset, lower.note.onset)
            if is_new and abs(upper.tone.fifths - lower.tone.fifths) == CHROMATIC:
                message = f"The {whose(*pair[1])} sounds against the {whose(*pair[0])}."
                yield Finding("clash", moment.onset, message, pair)
                break


def _unraised_leading_tones(harmonies: Sequence[Harmony], home: Key) -> Iterator[Finding]:
    """The dominants of a minor key that have its natural seventh degree."""
    # A tune that has the note over another chord is modal there, and keeps it.
    in_tune = {
        (each.chord.root, sung.tone.fifths)
        for each in harmonies
        if each.chord
        for sung in each.members[SOPRANO]
    }
    for place, harmony in enumerate(harmonies):
        key = harmony.key if harmony.key.mode == "minor" else home
        if key.mode != "minor" or harmony.modal_notes or not harmony.chord:
            continue
        name, goal = key.tonic + MINOR_SEVENTH, next_chord(harmonies, place)
        notes = [
            (voice, own[-1])
            for voice, own in enumerate(harmony.members)
            if own and own[-1].tone.fifths == name
        ]
        if not notes:
            continue
        roots = {name, name - FIFTH} - {harmony.chord.root}
        is_modal = notes[0][0] == SOPRANO and any((root, name) in in_tune for root in roots)
        if goal is None:
            is_fault = not is_modal and _is_half_close(harmonies[max(0, place - 1)], harmony, key)
        else:
            should_lead = any(_should_lead(sung, harmony, goal, key) for _, sung in notes)
            is_fault = should_lead and (goal.ends_phrase or not is_modal)
        if is_fault:
            right = note_name(key.tonic + MAJOR_SEVENTH)
            message = f"The {whose(*notes[0])} should be {right}, the leading tone of {key}."
            yield Finding("unraised-leading-tone", harmony.onset, message, notes)


def _is_minor_dominant(chord: Chord | None, key: Key) -> bool:
    return (
        chord is not None and chord.root == key.tonic + FIFTH and chord.quality in ("min", "min7")
    )


def _is_half_close(before: Harmony, harmony: Harmony, key: Key) -> bool:
    """Whether a phrase ends on v with no sign of closing in the key of v."""
    is_in_key = harmony.key == key and all(each.names <= scale(key) for each in before.moments)
    is_close = harmony.ends_phrase and harmony.inversion == 0 and before.chord != harmony.chord
    return is_close and is_in_key and _is_minor_dominant(harmony.chord, key)


def _should_lead(subtonic: Sung, harmony: Harmony, goal: Harmony, key: Key) -> bool:
    """Whether v goes to i or VI, or VII6 to i, other than with a falling or chromatic line."""
    assert goal.chord
    tone = subtonic.tone
    then = subtonic.ahead[0] if subtonic.ahead else tone
    rises = then.fifths == key.tonic and steps(tone, then)
    # A major chord on the tonic is a Picardy third, or else the dominant of another key.
    is_home = goal.chord.root == key.tonic and (goal.chord.quality == "min" or goal.ends_phrase)
    if not _is_minor_dominant(harmony.chord, key):
        is_vii6 = harmony.chord == Chord(tone.fifths, SHAPES["maj"]) and harmony.inversion == 1
        return is_vii6 and is_home and rises and harmony.key == key
    if is_home:
        return rises or not (steps(tone, then) or then.fifths == tone.fifths + CHROMATIC)
    is_deceptive = goal.chord.root == key.tonic + FLAT_SIXTH and harmony.inversion == 0
    return is_deceptive and rises and harmony.key == key


def _stray_notes(harmonies: Sequence[Harmony], home: Key) -> Iterator[Finding]:
    """The notes of chords that lie outside the key, with no tonicization to account for them."""
    told: Chord | None = None
    for place, explained in enumerate(tonicized_notes(harmonies, home)):
        harmony, goal = harmonies[place], next_chord(harmonies, place)
        if not harmony.chord or harmony.chord == told:
            continue  # A repeated chord is marked once.
        told = None
        main = harmony.main_notes()
        names = frozenset(sung.tone.fifths for sung in main.values())
        for name in sorted(names - _own_notes(harmony, home)):
            notes = [(voice, sung) for voice, sung in main.items() if sung.tone.fifths == name]
            if not _is_excused(name, names, harmony, goal, is_tonicizing=name in explained):
                yield _stray(notes, harmony.onset, harmony)
                told = harmony.chord
                break


def _is_excused(
    name: int, names: frozenset[int], harmony: Harmony, goal: Harmony | None, *, is_tonicizing: bool
) -> bool:
    """Whether one of a chord's `names` may stand although it lies outside the key."""
    notes = [sung for sung in harmony.main_notes().values() if sung.tone.fifths == name]
    is_slip = _is_slip(name, harmony)
    if not is_chord(names):
        # Unless the key's own note mends the chord, the fault is not in the accidental.
        is_mended = is_chord(names - {name} | {_in_signature(name, harmony)})
        return not is_mended or (not is_slip and all(map(_is_chromatic_line, notes)))
    if is_slip and _is_unlikely(name, names, harmony):
        return False
    # The note may sink to the key's own. In a passing key, only a raised note has to rise.
    moves = {tone.fifths - name for sung in notes for tone in sung.ahead[:1]}
    is_free = name < harmony.key.fifths or moves & {MINOR_SECOND, SECOND}
    is_led = -CHROMATIC in moves or (is_tonicizing and is_free)
    if is_slip and not is_led and _goes_astray(name, harmony, goal):
        return False
    is_melodic = any(_is_melodic(sung, harmony) for sung in notes)
    return is_tonicizing or is_melodic or _is_borrowed(name, names, harmony)


def _stray_ornaments(harmonies: Sequence[Harmony], home: Key) -> Iterator[Finding]:
    """The non-chord tones that lack the signature's sharp or flat, and lead to no other key."""
    for place, harmony in enumerate(harmonies):
        if not harmony.chord:
            continue
        near = harmonies[max(0, place - _NEARBY) : place + _NEARBY + 1]
        later = harmonies[place + 1 : place + _NEARBY + 1]
        for moment in harmony.moments[1:]:
            for voice, sung in enumerate(moment.voices):
                if not sung or sung.note.onset != moment.onset:
                    continue
                name = sung.tone.fifths
                if name in _own_notes(harmony, home) or not _is_slip(name, harmony):
                    continue
                is_shared = any(
                    name in scale(each.key) or name in each.moments[0].names for each in near
                )
                leads = sung.after is not None and sung.after.midi == sung.tone.midi + 1
                # It may be the seventh of a dominant that resolves soon.
                is_seventh = any(each.chord and each.chord.root + FOURTH == name for each in later)
                if not (is_shared or leads or is_seventh or _is_melodic(sung, harmony)):
                    yield _stray([(voice, sung)], moment.onset, harmony)


def _stray(notes: Sequence[tuple[int, Sung]], tick: int, harmony: Harmony) -> Finding:
    own = note_name(_in_signature(notes[0][1].tone.fifths, harmony))
    key = key_name(harmony.key, harmony.modal_notes)
    message = f"The {whose(*notes[0])} should be {own}, as in {key}."
    return Finding("missing-accidental", tick, message, notes)


def _own_notes(harmony: Harmony, home: Key) -> frozenset[int]:
    """The notes that need no explanation. A passing key may take either third."""
    key = harmony.key
    thirds = {key.tonic + MINOR_THIRD, key.tonic + MAJOR_THIRD} if key.tonic != home.tonic else ()
    return scale(key).union(scale(home), harmony.modal_notes, thirds)


def _in_signature(name: int, harmony: Harmony) -> int:
    """The note of the same letter in the local key or the church mode."""
    notes = harmony.modal_notes or signature_notes(harmony.key)
    return next(own for own in notes if (own - name) % CHROMATIC == 0)


def _is_slip(name: int, harmony: Harmony) -> bool:
    """Whether a note is a natural that the key sharpens or flattens. Any other is a choice."""
    return name in _NATURALS and _in_signature(name, harmony) not in _NATURALS


def _is_unlikely(name: int, names: frozenset[int], harmony: Harmony) -> bool:
    """Whether a note makes vii° of the dominant in root position, or spoils V itself."""
    assert harmony.chord
    degree = name - harmony.key.tonic
    if degree == SHARP_FOURTH:
        is_whole = all(moment.names == names for moment in harmony.moments)
        is_diminished = harmony.chord == Chord(name, SHAPES["dim"]) and harmony.inversion == 0
        return is_diminished and is_whole and harmony.is_on_pulse
    if degree == MINOR_SEVENTH and _is_minor_dominant(harmony.chord, harmony.key):
        notes = (sung for sung in harmony.main_notes().values() if sung.tone.fifths == name)
        return all(sung.after and sung.after.fifths == harmony.key.tonic for sung in notes)
    return degree == MINOR_SECOND and harmony.key.tonic + MAJOR_SEVENTH in names


def _goes_astray(name: int, harmony: Harmony, goal: Harmony | None) -> bool:
    """Whether a note makes a chromatic chord that does not go where such a chord leads."""
    chord, key = harmony.chord, harmony.key
    if not (chord and goal and goal.chord and harmony.is_on_pulse):
        return False
    reached = set(goal.chord.names)
    is_cadential = goal.chord.root == key.tonic and goal.inversion == 2
    if chord == Chord(key.tonic + MINOR_SECOND, SHAPES["maj"]):
        # The Neapolitan leads to the dominant, perhaps through a six-four or vii°7 of V.
        return not (is_cadential or reached & {key.tonic + MAJOR_SEVENTH, key.tonic + SHARP_FOURTH})
    is_active = name in (leading_tone(chord, key), dissonance(chord))
    is_applied = is_active and chord.quality in ("maj", "7")
    is_melodic_minor = key.mode == "minor" and name == key.tonic + SIXTH
    goals = goal.chord.names if is_cadential else goal.chord.names[:2]
    goes_on = chord.root + FOURTH in goals or name in reached
    return is_applied and not (is_melodic_minor or goes_on)


def _is_borrowed(name: int, names: frozenset[int], harmony: Harmony) -> bool:
    """Whether a note is in an augmented sixth, N6 or bVII, or is the parallel minor's as in iv."""
    tonic = harmony.key.tonic
    is_on_lowest = harmony.bass is not None and harmony.bass.tone.fifths == min(names)
    if max(names) - min(names) == SHARP_SIXTH and is_on_lowest:
        return True
    if harmony.chord == Chord(tonic + MINOR_SECOND, SHAPES["maj"]):
        return True
    if harmony.chord == Chord(tonic + MINOR_SEVENTH, SHAPES["maj"]):
        return harmony.inversion == 0 and not _is_slip(name, harmony)
    is_augmented = harmony.chord is not None and harmony.chord.quality == "aug"
    is_minor = names <= scale(Key.on(tonic, "minor"))
    return is_minor and tonic + FLAT_SIXTH in names and not is_augmented


def _is_melodic(sung: Sung, harmony: Harmony) -> bool:
    """Whether a note's own line accounts for its accidental."""
    name, key = sung.tone.fifths, harmony.key
    then = sung.ahead[0] if sung.ahead and steps(sung.tone, sung.ahead[0]) else None
    # The melodic minor raises its sixth degree on the way to the seventh, or back from it.
    beside = {tone.fifths - key.tonic for tone in (sung.before, *sung.ahead[:1]) if tone}
    is_sixth = name == key.tonic + SIXTH and bool(beside & {MINOR_SEVENTH, MAJOR_SEVENTH})
    if is_sixth and then and then < sung.tone and _is_slip(name, harmony):
        # A scale that falls from the natural seventh to the fifth has the signature's sixth.
        is_sixth = beside != {MINOR_SEVENTH, FIFTH}
    rises_to_sharp = (
        then is not None and then.midi > sung.tone.midi and then.fifths > name > key.fifths
    )
    is_seventh = harmony.chord == Chord(name - MINOR_SEVENTH, SHAPES["7"]) and then is not None
    return is_sixth or rises_to_sharp or is_seventh or _is_chromatic_line(sung)


def _is_chromatic_line(sung: Sung) -> bool:
    """Whether a note passes between its own natural and the next step, as in F, F#, G."""
    if not (sung.before and sung.ahead):
        return False
    moves = sung.tone.midi - sung.before.midi, sung.ahead[0].midi - sung.tone.midi
    return moves in ((1, 1), (-1, -1))
