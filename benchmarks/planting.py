"""Clean four-part exercises, and the same with a fault planted, to measure `check` on.

Nothing here comes from the checker or from `theory`. The writer of an exercise knows its key and
chords, so the rules can be stated bare, with none of the checker's allowances.
"""

import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, combinations, product
from typing import NamedTuple

from replication.score.model import QUARTER, SATB, Bar, Meter, Note, Score, Voice
from replication.score.pitch import STEPS, Key, Mode, Pitch
from replication.score.symbols import Symbol
from replication.score.transposition import nearest_interval, transpose

PLANTED = (
    *("parallel-fifths", "parallel-octaves", "hidden-fifths", "hidden-octaves", "crossing"),
    *("overlap", "spacing", "range", "missing-third", "doubled-leading-tone"),
    *("unresolved-leading-tone", "unresolved-seventh", "augmented-interval", "false-relation"),
)

# Each chord is its root, third, fifth and any seventh, in C. `^` marks a leading tone, and `_` the
# bass if that is not the root.
CHORDS = {
    "major": {
        "I": "C E G", "I6": "C _E G", "ii": "D F A", "ii6": "D _F A", "ii65": "D _F A C",
        "IV": "F A C", "V": "G ^B D", "V6": "G _^B D", "V7": "G ^B D F", "V65": "G _^B D F",
        "V42": "G ^B D _F", "vi": "A C E", "vii6": "^B _D F", "V/V": "D _^F# A C",
        "V/vi": "E ^G# B", "V/ii": "A _^C# E", "I64": "C E _G",
    },
    "minor": {
        "I": "C Eb G", "I6": "C _Eb G", "ii6": "D _F Ab", "ii65": "D _F Ab C", "IV": "F Ab C",
        "V": "G ^B D", "V6": "G _^B D", "V7": "G ^B D F", "V65": "G _^B D F", "V42": "G ^B D _F",
        "vi": "Ab C Eb", "vii6": "^B _D F", "V/V": "D _^F# A C", "V/iv": "C _^E G Bb",
        "I64": "C Eb _G",
    },
}  # fmt: skip
_NEXT = {
    "I": "IV ii6 ii65 vi V V6 V65 vii6 V/vi V/ii V/iv", "I6": "IV ii6 ii65 ii V",
    "ii": "V V7 V65", "ii6": "V V7 V42 V/V I64", "ii65": "V V7", "IV": "V V7 V42 V/V I I64",
    "V": "I I6 vi", "V6": "I", "V7": "I vi", "V65": "I", "V42": "I6", "vi": "IV ii6 ii65",
    "vii6": "I I6", "V/V": "V", "V/vi": "vi", "V/ii": "ii", "V/iv": "IV", "I64": "V V7",
}  # fmt: skip
SCALES = {"major": "C D E F G A B", "minor": "C D Eb F G Ab Bb"}
LENGTH = 16

# A clean note lies in a textbook's range. One out of range lies a fourth or more beyond it.
_COMPASS = ((60, 79), (55, 74), (48, 67), (40, 60))
_BEYOND = 5


class ChordNote(NamedTuple):
    midi: int
    step: int
    """The staff position, in diatonic steps."""
    name: str
    leads: bool
    member: int
    """0 for the root, 1 for the third, 2 for the fifth and 3 for the seventh."""


Voicing = tuple[ChordNote, ...]


class Exercise(NamedTuple):
    """A chord a quarter note, in C. It is sung `fifths` fifths higher."""

    mode: Mode
    fifths: int
    numerals: Sequence[str]
    voicings: Sequence[Voicing]
    halves: Mapping[int, Voicing] = {}
    """What is sung in the second half of a beat, where that differs."""
    symbols: tuple[Symbol, ...] = ()

    def score(self, decorated: Collection[int] = (), *, tied: bool = False) -> Score:
        """The exercise, with a passing note after each `decorated` chord that has room for one.

        With `tied`, no voice strikes a note that it already has.
        """
        passing = {place: self._with_passing_note(place) for place in decorated} | dict(self.halves)
        key, meter = Key.on(0, self.mode), Meter(4, 4)
        bars = [
            Bar(str(n + 1), 4 * QUARTER * n, 4 * QUARTER, meter, key) for n in range(LENGTH // 4)
        ]
        voices = []
        for voice, name in enumerate(SATB):
            notes: list[Note] = []
            for place, voicing in enumerate(self.voicings):
                sung = dict.fromkeys([voicing[voice], passing.get(place, voicing)[voice]])
                length = QUARTER // len(sung)
                for half, note in enumerate(sung):
                    pitch = Pitch.parse(f"{note.name}{note.step // 7}")
                    if tied and notes and notes[-1].pitch == pitch:
                        notes[-1] = notes[-1]._replace(tied=True)
                    notes.append(Note(QUARTER * place + half * length, length, pitch))
            voices.append(Voice(name, tuple(notes)))
        in_c = Score("Exercise", tuple(voices), tuple(bars), symbols=self.symbols)
        moved = transpose(in_c, nearest_interval(self.fifths))
        # A student's file seldom states its mode.
        signature = Key(key.fifths + self.fifths)
        return replace(moved, bars=tuple(bar._replace(key=signature) for bar in bars))

    def _with_passing_note(self, place: int) -> Voicing:
        """A chord with one voice halfway through a third, if that can be done without a fault."""
        old, new = self.voicings[place : place + 2]
        for voice, (was, now) in enumerate(zip(old, new, strict=True)):
            step = (was.step + now.step) // 2
            name = SCALES[self.mode].split()[step % 7]
            note = ChordNote(Pitch.parse(f"{name}{step // 7}").midi, step, name, False, -1)
            is_stepwise = max(abs(note.midi - was.midi), abs(note.midi - now.midi)) <= 2
            if abs(was.step - now.step) == 2 and is_stepwise and not was.leads:
                moved = (*old[:voice], note, *old[voice + 1 :])
                if not any(_in_move(moved, new)):
                    return moved
        return old

    @property
    def shift(self) -> int:
        return nearest_interval(self.fifths).semitones

    def choices(self, place: int, voice: int, beyond: int = 0) -> list[ChordNote]:
        """The notes of the chord at `place` that a voice can reach."""
        low, high = _COMPASS[voice]
        members = CHORDS[self.mode][self.numerals[place]].split()
        bass = next((n for n, member in enumerate(members) if "_" in member), 0)
        notes = []
        for (n, member), octave in product(enumerate(members), range(1, 7)):
            name = member.strip("_^")
            midi = Pitch.parse(f"{name}{octave}").midi
            if low - beyond <= midi + self.shift <= high + beyond and (voice < 3 or n == bass):
                notes.append(
                    ChordNote(midi, 7 * octave + STEPS.index(name[0]), name, "^" in member, n)
                )
        return notes


def clean_exercise(generator: random.Random) -> Exercise:
    """Sixteen chords that break no rule, in a key of up to four sharps or flats."""
    modes: tuple[Mode, Mode] = ("major", "minor")
    mode = generator.choice(modes)
    fifths = generator.randint(-4, 4) + 3 * (mode == "minor")
    following = {old: [n for n in new.split() if n in CHORDS[mode]] for old, new in _NEXT.items()}
    while True:
        numerals = ["I"]
        while len(numerals) < LENGTH:
            numerals.append(generator.choice(following[numerals[-1]]))
        is_accented = "I64" not in numerals[1::2]
        if is_accented and numerals[-2:] in (["V", "I"], ["V7", "I"]):
            exercise = _voiced(Exercise(mode, fifths, numerals, []), generator)
            if exercise:
                return exercise


def _voiced(exercise: Exercise, generator: random.Random) -> Exercise | None:
    voicings: list[Voicing] = []
    for place in range(LENGTH):
        choices = [exercise.choices(place, voice) for voice in range(4)]
        if voicings:
            choices = [
                [n for n in notes if abs(n.midi - old.midi) <= 7]
                for notes, old in zip(choices, voicings[-1], strict=True)
            ]
        candidates = list(product(*choices))
        generator.shuffle(candidates)
        whole = {note.member for note in exercise.choices(place, 0)} - {2}
        for voicing in candidates:
            if not whole <= {note.member for note in voicing}:
                continue
            broken = chain(
                _in_chord(voicing, exercise.shift),
                *(_in_move(old, voicing) for old in voicings[-1:]),
            )
            is_prepared = exercise.numerals[place] != "ii65" or all(
                new.midi == old.midi
                for old, new in zip(voicings[-1], voicing, strict=True)
                if new.member == 3
            )
            if is_prepared and not any(broken):
                voicings.append(voicing)
                break
        else:
            return None
    return exercise._replace(voicings=voicings)


def plant(exercise: Exercise, generator: random.Random) -> Iterator[tuple[str, Exercise, int]]:
    """For each rule that it can break, the exercise with one chord changed, and that chord's place.

    The chord is a random one, and the change is one of those that break the fewest other rules.
    """
    old, wanted = exercise.voicings, set(PLANTED)
    for place in generator.sample(range(1, LENGTH), LENGTH - 1):
        ways: dict[str, list[tuple[int, float, Voicing]]] = {}
        for voicing in _changes(exercise, place):
            broken = [*_in_chord(voicing, exercise.shift), *_in_move(old[place - 1], voicing)]
            for rule in sorted(wanted.intersection(broken)):
                ways.setdefault(rule, []).append((len(broken), generator.random(), voicing))
        for rule in ways:
            *_, voicing = min(ways[rule])
            wanted.remove(rule)
            voicings = [*old[:place], voicing, *old[place + 1 :]]
            yield rule, exercise._replace(voicings=voicings), place
        if not wanted:
            return


def _changes(exercise: Exercise, place: int) -> Iterator[Voicing]:
    """The voicings that differ in one or two voices, and keep the root and any seventh."""
    old = exercise.voicings[place]
    kept = {note.member for note in old} & {0, 3}
    choices = [exercise.choices(place, voice, _BEYOND + 2) for voice in range(4)]
    for pair in combinations(range(4), 2):
        for voicing in product(*(choices[n] if n in pair else [old[n]] for n in range(4))):
            if kept <= {note.member for note in voicing}:
                yield voicing


def _in_chord(voicing: Voicing, shift: int) -> Iterator[str]:
    soprano, alto, tenor, bass = (note.midi for note in voicing)
    if not soprano >= alto >= tenor >= bass:
        yield "crossing"
    if soprano - alto > 12 or alto - tenor > 12:
        yield "spacing"
    for note, (low, high) in zip(voicing, _COMPASS, strict=True):
        if not low - _BEYOND < note.midi + shift < high + _BEYOND:
            yield "range"
    if all(note.member != 1 for note in voicing):
        yield "missing-third"
    if sum(note.leads for note in voicing) > 1:
        yield "doubled-leading-tone"
    if sum(note.member == 3 for note in voicing) > 1:
        yield "doubled-seventh"


def _in_move(old: Voicing, new: Voicing) -> Iterator[str]:
    moves = [now.midi - was.midi for was, now in zip(old, new, strict=True)]
    for upper, lower in combinations(range(4), 2):
        before, after = old[upper].midi - old[lower].midi, new[upper].midi - new[lower].midi
        name = {0: "octaves", 7: "fifths"}.get(after % 12) if after >= 0 else None
        if name and before % 12 == after % 12 and moves[upper] % 12:
            yield f"parallel-{name}"
        elif name and (upper, lower) == (0, 3) and abs(moves[0]) > 2 and moves[0] * moves[3] > 0:
            yield f"hidden-{name}"
        passes = new[upper].midi < old[lower].midi or new[lower].midi > old[upper].midi
        if lower == upper + 1 and after >= 0 and passes:
            yield "overlap"
    for voice, (was, now, move) in enumerate(zip(old, new, moves, strict=True)):
        if was.leads and move != 1 and voice in (0, 3):
            yield "unresolved-leading-tone"
        elif was.leads and move not in (1, -4):
            yield "inner leading tone"
        if was.member == 3 and move not in (-1, -2):
            yield "unresolved-seventh"
        if (abs(now.step - was.step), abs(move)) in ((1, 3), (3, 6), (4, 8)):
            yield "augmented-interval"
        if abs(move) in (10, 11) or abs(move) > 12:
            yield "wide-leap"
        contradicted = [
            n for n, note in enumerate(old) if note.name[0] == now.name[0] and note.name != now.name
        ]
        if contradicted and all(new[n].name != now.name for n in contradicted):
            yield "false-relation"
