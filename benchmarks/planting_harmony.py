"""Faults of harmony to plant in a clean exercise: wrong notes, chords, numerals and figures.

As in `planting`, nothing comes from the checker or from `theory`. A planter yields every way to
make its fault at one place, and leaves out the changes that happen to be good harmony.
"""

import random
from collections.abc import Callable, Collection, Iterator

from benchmarks.planting import CHORDS, LENGTH, SCALES, ChordNote, Exercise, Voicing
from replication.score.model import QUARTER
from replication.score.pitch import STEPS, Key, Pitch, note_name
from replication.score.symbols import BassFigure, FiguredBass, Numeral, Symbol

NEED_NOTATION = ("clash", "misspelling", "wrong-numeral", "wrong-figure")
"""The faults that lie in spelling or labels, which a MIDI file lacks."""

_NUMERALS = {
    "major": {"vii6": "viio6", "V/V": "V65/V", "V/ii": "V6/ii"},
    "minor": {
        "I": "i", "I6": "i6", "I64": "i64", "ii6": "iio6", "ii65": "iiø65", "IV": "iv", "vi": "VI",
        "vii6": "viio6", "V/V": "V65/V", "V/iv": "V65/iv",
    },
}  # fmt: skip
"""How a pupil writes the chords whose names in `CHORDS` are not their numerals."""

_DOMINANTS = ("V", "V6", "V7", "V65")
_LAST_IN_SIGNATURE = {"major": ("B", "F"), "minor": ("D", "Ab")}
"""In C, the degree that has the last sharp of a sharp key, and the last flat of a flat one."""
_BASS, _LAST = 3, LENGTH - 1


def plant_harmony(
    exercise: Exercise, generator: random.Random
) -> Iterator[tuple[str, Exercise, int]]:
    """For each rule that it can break, the exercise with that fault at a random place."""
    for rule, planter in PLANTERS.items():
        for place in generator.sample(range(1, LENGTH), _LAST):
            if ways := list(planter(exercise, place)):
                yield rule, generator.choice(ways), place
                break


def _note(name: str, step: int) -> ChordNote:
    return ChordNote(Pitch.parse(f"{name}{step // 7}").midi, step, name, False, -1)


def _fifths(name: str) -> int:
    return Pitch.parse(f"{name}4").fifths


def _altered(note: ChordNote, sharps: int) -> ChordNote:
    return _note(note_name(_fifths(note.name) + 7 * sharps), note.step)


def _in_scale(exercise: Exercise, step: int) -> ChordNote:
    return _note(SCALES[exercise.mode].split()[step % 7], step)


def _with_note(voicing: Voicing, voice: int, note: ChordNote) -> Voicing:
    return (*voicing[:voice], note, *voicing[voice + 1 :])


def _with_chord(exercise: Exercise, place: int, voicing: Voicing) -> Exercise:
    voicings = list(exercise.voicings)
    voicings[place] = voicing
    return exercise._replace(voicings=voicings)


def _revoiced(exercise: Exercise, place: int, degrees: str) -> Exercise:
    """With the chord on these letters, from the bass up, each near to the note that it replaces."""
    notes: list[ChordNote] = []
    for old, letter in zip(exercise.voicings[place], reversed(degrees), strict=True):
        step = old.step + (STEPS.index(letter) - old.step + 3) % 7 - 3
        if len(notes) == _BASS and step > min(each.step for each in notes):
            step -= 7
        notes.append(_note("B", step) if letter == "B" else _in_scale(exercise, step))
    return _with_chord(exercise, place, tuple(notes))


def _is_tertian(steps: Collection[int]) -> bool:
    """Whether staff positions make a triad or seventh chord, or a part of one."""
    stacks = ({(step - root) % 7 for step in steps} for root in steps)
    return any(stack <= {0, 2, 4, 6} for stack in stacks)


def _is_whole(voicing: Voicing) -> bool:
    """Whether notes make a triad or seventh chord that lacks at most its fifth."""
    stacks = ({(note.step - root.step) % 7 for note in voicing} for root in voicing)
    return any({0, 2} <= stack <= {0, 2, 4, 6} for stack in stacks)


def _clash(exercise: Exercise, place: int) -> Iterator[Exercise]:
    voicing = exercise.voicings[place]
    for voice, note in enumerate(voicing):
        if sum(other.name == note.name for other in voicing) > 1:
            sharps = 1 if _fifths(note.name) < 2 else -1
            yield _with_chord(exercise, place, _with_note(voicing, voice, _altered(note, sharps)))


def _no_chord(exercise: Exercise, place: int) -> Iterator[Exercise]:
    """A note that is a step out, unless that leaves a suspension which duly falls."""
    before, voicing = exercise.voicings[place - 1 : place + 1]
    after = exercise.voicings[min(place + 1, _LAST)]
    for voice, note in enumerate(voicing):
        for step in (note.step - 1, note.step + 1):
            wrong = _with_note(voicing, voice, _in_scale(exercise, step))
            resolved = (
                _with_note(wrong, part, then)
                for part, (was, now, then) in enumerate(zip(before, wrong, after, strict=True))
                if was.midi == now.midi and now.step == then.step + 1
            )
            if not (_is_tertian([each.step for each in wrong]) or any(map(_is_whole, resolved))):
                yield _with_chord(exercise, place, wrong)


def _forgetting(exercise: Exercise, place: int, name: str, sharps: int) -> Iterator[Exercise]:
    voicing = exercise.voicings[place]
    wrong = tuple(_altered(note, sharps) if note.name == name else note for note in voicing)
    if wrong != voicing:
        yield _with_chord(exercise, place, wrong)


def _missing_accidental(exercise: Exercise, place: int) -> Iterator[Exercise]:
    """The signature's last sharp or flat is forgotten, where that makes no good chromatic chord."""
    signature = exercise.fifths + Key.on(0, exercise.mode).fifths
    if signature == 0 or place == _LAST:
        return
    numeral, following = exercise.numerals[place : place + 2]
    name = _LAST_IN_SIGNATURE[exercise.mode][signature < 0]
    moves = zip(*exercise.voicings[place : place + 2], strict=True)
    rises = [new.step == old.step + 1 for old, new in moves if old.name == name]
    if signature > 0:
        is_good = name == "D" and numeral in ("ii6", "ii65")  # It is a Neapolitan chord.
    elif exercise.mode == "major":
        # The supertonic becomes an applied dominant.
        is_good = numeral.startswith("ii") and following in (*_DOMINANTS, "V42", "V/V", "I64")
    else:
        # A raised sixth degree is right if it rises, or belongs to the dominant's key.
        is_good = rises == [True] or following == "V/V"
    if not is_good:
        yield from _forgetting(exercise, place, name, 1 if signature < 0 else -1)


def _unraised(exercise: Exercise, place: int) -> Iterator[Exercise]:
    if exercise.mode == "minor" and exercise.numerals[place] in (*_DOMINANTS, "V42", "vii6"):
        yield from _forgetting(exercise, place, "B", -1)


def _misspelling(exercise: Exercise, place: int) -> Iterator[Exercise]:
    """A black key under its other name."""
    voicing = exercise.voicings[place]
    for voice, note in enumerate(voicing):
        sung = _fifths(note.name) + exercise.fifths
        if 6 <= sung <= 10 or -6 <= sung <= -2:
            way = 1 if sung > 0 else -1
            twin = _note(note_name(_fifths(note.name) - 12 * way), note.step + way)
            yield _with_chord(exercise, place, _with_note(voicing, voice, twin))


def _six_four(exercise: Exercise, place: int) -> Iterator[Exercise]:
    """A triad's fifth in the bass, which leaps to it or from it and does not stay."""
    if place == _LAST or exercise.numerals[place] not in ("I", "I6", "ii", "IV", "V", "V6", "vi"):
        return
    before, voicing, after = exercise.voicings[place - 1 : place + 2]
    root = voicing[_BASS].step - 2 * voicing[_BASS].member
    for step in (root - 3, root + 4):
        wrong = _with_note(voicing, _BASS, _in_scale(exercise, step))
        into, out = ((step - each[_BASS].step) % 7 for each in (before, after))
        is_whole = {0, 1} <= {note.member for note in wrong} and step <= voicing[2].step
        is_repeated = exercise.numerals[place - 1] == "I64" or exercise.numerals[place + 1] in (
            "V42",
            "I64",
        )
        if is_whole and out and not is_repeated and not {into, out} <= {0, 1, 6}:
            yield _with_chord(exercise, place, wrong)


def _ornamented(
    exercise: Exercise, place: int, first: Voicing, second: Voicing
) -> Iterator[Exercise]:
    """With two voicings in one beat, if they are not both chords."""
    if not all(_is_tertian([note.step for note in each]) for each in (first, second)):
        yield _with_chord(exercise, place, first)._replace(halves={place: second})


def _unprepared(exercise: Exercise, place: int) -> Iterator[Exercise]:
    """A leap to the note above a chord's own, on the beat."""
    before, voicing = exercise.voicings[place - 1 : place + 1]
    for voice, note in enumerate(voicing[:_BASS]):
        above = _in_scale(exercise, note.step + 1)
        if 1 < abs(above.step - before[voice].step) < 6 and above.midi - note.midi <= 2:
            yield from _ornamented(exercise, place, _with_note(voicing, voice, above), voicing)


def _abandoned(exercise: Exercise, place: int) -> Iterator[Exercise]:
    """A suspension that leaps away, or a passing note that leaps on in the same direction."""
    before, voicing = exercise.voicings[place - 1 : place + 1]
    after = exercise.voicings[min(place + 1, _LAST)]
    for voice, note in enumerate(voicing[:_BASS]):
        held = before[voice]
        is_outside = all(other.name[0] != held.name[0] for other in voicing)
        if is_outside and abs(held.step - note.step) > 1 and after[voice].step != held.step - 1:
            yield from _ornamented(exercise, place, _with_note(voicing, voice, held), voicing)
        leap = after[voice].step - note.step
        if abs(leap) > 2:
            passing = _in_scale(exercise, note.step + (1 if leap > 0 else -1))
            if abs(passing.midi - note.midi) <= 2:
                yield from _ornamented(
                    exercise, place, voicing, _with_note(voicing, voice, passing)
                )


def _backward(exercise: Exercise, place: int) -> Iterator[Exercise]:
    numeral = exercise.numerals[place - 1]
    if numeral in ("V", "V7") and place < _LAST:
        yield _revoiced(exercise, place, "FACF")
        yield _revoiced(exercise, place, "FAFD")
    if numeral in ("ii", "ii6"):
        yield _revoiced(exercise, place, "CGEC")


def _diminished(exercise: Exercise, place: int) -> Iterator[Exercise]:
    if exercise.numerals[place] in ("V6", "V65", "vii6"):
        yield _revoiced(exercise, place, "BDFD")
    if exercise.numerals[place] == "ii6" and exercise.mode == "minor":
        yield _revoiced(exercise, place, "DAFF")


def _final_cadence(exercise: Exercise, place: int) -> Iterator[Exercise]:
    """An end on I6, I64, vi, IV or V7, or on a tonic that follows vi or ii."""
    if place == _LAST:
        for letters in ("EGCC", "GGEC", "ACEC", "FAFC", "GBFD"):
            yield _revoiced(exercise, place, letters)
        for letters in ("ACEC", "DAFD"):
            yield _revoiced(exercise, place - 1, letters)


def numerals(exercise: Exercise) -> tuple[Symbol, ...]:
    written = _NUMERALS[exercise.mode]
    return tuple(
        Numeral(QUARTER * place, written.get(name, name))
        for place, name in enumerate(exercise.numerals)
    )


def figures(exercise: Exercise) -> tuple[Symbol, ...]:
    """The bass with a figure for every interval of each chord."""
    scale, signature = SCALES[exercise.mode].split(), Key.on(0, exercise.mode).fifths
    basses = []
    for place, numeral in enumerate(exercise.numerals):
        bass = exercise.voicings[place][_BASS]
        stack = []
        for member in CHORDS[exercise.mode][numeral].split():
            name = member.strip("_^")
            degree = STEPS.index(name[0])
            if name != bass.name:
                sharps = (_fifths(name) - _fifths(scale[degree])) // 7
                stack.append(BassFigure((degree - bass.step) % 7 + 1, sharps))
        rows = tuple(sorted(stack, reverse=True))
        basses.append(FiguredBass(QUARTER * place, QUARTER, _fifths(bass.name), signature, rows))
    return tuple(basses)


def _wrong_numeral(exercise: Exercise, place: int) -> Iterator[Exercise]:
    for other in CHORDS[exercise.mode]:
        if other != exercise.numerals[place]:
            named = [*exercise.numerals[:place], other, *exercise.numerals[place + 1 :]]
            yield exercise._replace(symbols=numerals(exercise._replace(numerals=named)))


def _wrong_figure(exercise: Exercise, place: int) -> Iterator[Exercise]:
    right = figures(exercise)
    bass, voicing = right[place], exercise.voicings[place]
    assert isinstance(bass, FiguredBass)
    sung = {(note.step - voicing[_BASS].step) % 7 + 1 for note in voicing} - {1}
    for numbers in ((5, 3), (6, 3), (6, 4), (7, 5, 3), (6, 5, 3), (6, 4, 2)):
        # A chord with no fifth is still the same chord.
        if not sung <= set(numbers) or 7 in set(numbers) - sung:
            wrong = bass._replace(figures=tuple(map(BassFigure, numbers)))
            yield exercise._replace(symbols=(*right[:place], wrong, *right[place + 1 :]))


PLANTERS: dict[str, Callable[[Exercise, int], Iterator[Exercise]]] = {
    "clash": _clash,
    "no-chord": _no_chord,
    "missing-accidental": _missing_accidental,
    "unraised-leading-tone": _unraised,
    "misspelling": _misspelling,
    "six-four": _six_four,
    "unprepared-dissonance": _unprepared,
    "abandoned-dissonance": _abandoned,
    "backward-progression": _backward,
    "diminished-root-position": _diminished,
    "final-cadence": _final_cadence,
    "wrong-numeral": _wrong_numeral,
    "wrong-figure": _wrong_figure,
}
