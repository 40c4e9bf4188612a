"""How well `check` marks, and how often it marks Bach. docs/findings/tools.md has the figures.

python -m benchmarks.checking              # planted faults, false alarms, and Bach's harmony
python -m benchmarks.checking --pupils 30  # the time to mark a class
python -m benchmarks.checking --music21    # parallels in Bach, beside music21's
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks.planting import clean_exercise, plant
from benchmarks.planting_harmony import NEED_NOTATION, PLANTERS, figures, numerals, plant_harmony
from replication.checking.faults import HARMONY_RULES, bach_rates
from replication.checking.marking import mark
from replication.corpus.sources import chorales
from replication.score.io import parse_score, read_score
from replication.score.midi.writer import write_midi
from replication.score.model import SATB, Score
from replication.score.musicxml.writer import write_musicxml

Parallel = tuple[str, float, tuple[str, ...]]
"""A rule, an onset and two voices."""


class Trial(NamedTuple):
    planted: Counter[str]
    found: Counter[str]
    """A fault is found if its rule is named at its chord."""
    clean_chords: int
    false_alarms: int


def trial(
    exercises: int, seed: int, *, as_midi: bool = False, decorated: bool = False, tied: bool = False
) -> Trial:
    """Mark clean exercises, and each again with a fault of every kind that it can take."""

    def marked(score: Score) -> list[tuple[str, float]]:
        file = write_midi(score) if as_midi else write_musicxml(score, short=True)
        return [(fault.rule, fault.onset) for fault in mark(parse_score(file)).faults]

    generator = random.Random(seed)
    planted: Counter[str] = Counter()
    found: Counter[str] = Counter()
    chords = false_alarms = 0
    for _ in range(exercises):
        exercise = clean_exercise(generator)
        chords += len(exercise.voicings)
        places = set(range(len(exercise.voicings) - 1) if decorated else ())
        labels = generator.choice([numerals, figures])(exercise)
        false_alarms += len(marked(exercise._replace(symbols=labels).score(places, tied=tied)))
        for rule, faulty, place in (
            *plant(exercise, generator),
            *plant_harmony(exercise, generator),
        ):
            if as_midi and rule in NEED_NOTATION:
                continue
            planted[rule] += 1
            # A passing note just before the fault might mend it.
            beside = {place - 1, place} if rule in PLANTERS else {place - 1}
            marks = marked(faulty.score(places - beside, tied=tied))
            found[rule] += (rule, place) in {(name, int(onset)) for name, onset in marks}
    return Trial(planted, found, chords, false_alarms)


def our_parallels(path: Path) -> set[Parallel]:
    faults = mark(read_score(path)).faults
    return {(f.rule, f.onset, f.voices) for f in faults if f.rule.startswith("parallel")}


def music21_parallels(path: Path) -> Iterator[tuple[Parallel, str]]:
    """The parallels that music21 reads and finds, each with any reason to let it pass."""
    from music21 import converter, expressions, voiceLeading

    parts = converter.parse(path).getElementsByClass("Part")
    voices = [list(part.flatten().notesAndRests) for part in parts]
    pauses = {
        note.offset + note.quarterLength
        for voice in voices
        for note in voice
        if any(isinstance(each, expressions.Fermata) for each in note.expressions)
    }
    moves = [
        {
            new.offset: (old, new)
            for old, new in pairwise(n for n in voice if n.quarterLength)
            if old.isNote and new.isNote
        }
        for voice in voices
    ]
    for upper, lower in combinations(range(len(SATB)), 2):
        for onset in moves[upper].keys() & moves[lower].keys():
            (old, new), (low, low_to) = moves[upper][onset], moves[lower][onset]
            quartet = voiceLeading.VoiceLeadingQuartet(old, new, low, low_to)
            if quartet.parallelFifth() or quartet.parallelUnisonOrOctave():
                rule = "parallel-fifths" if quartet.parallelFifth() else "parallel-octaves"
                reason = (
                    "fermata" if onset in pauses else "same notes" if old.name == new.name else ""
                )
                yield (rule, float(onset), (SATB[upper], SATB[lower])), reason


def _compare_with_music21() -> None:
    tally: Counter[str] = Counter()
    for source in chorales():
        ours, theirs = our_parallels(source.path), dict(music21_parallels(source.path))
        for parallel in ours | theirs.keys():
            if parallel not in theirs:
                tally[f"only ours: {source.name} {parallel}"] += 1
            elif parallel in ours:
                tally["both"] += 1
            else:
                tally[f"only music21: {theirs[parallel] or (source.name, parallel)}"] += 1
    for kind, count in tally.most_common():
        print(f"{count:5} {kind}")


def _report_bach() -> None:
    rates = bach_rates()
    rate = sum(rates[rule] for rule in HARMONY_RULES)
    print(f"Bach: {rate:.1f} marks for harmony in 1,000 chords")


def _time_class(pupils: int, seed: int) -> None:
    """Time the command from its start, on exercises of sixteen chords with a fault in each."""
    generator = random.Random(seed)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for pupil in range(pupils):
            _, faulty, _ = generator.choice(list(plant(clean_exercise(generator), generator)))
            music = faulty._replace(symbols=numerals(faulty)).score()
            (folder / f"pupil {pupil}.musicxml").write_bytes(write_musicxml(music, short=True))
        command = [sys.executable, "-m", "replication", "check", name, "--out", f"{name}/marked"]
        began = time.monotonic()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds, used = time.monotonic() - began, os.times()
    cpu = used.children_user + used.children_system
    print(f"{pupils} pupils: {seconds:.1f} s, and {cpu:.1f} s of CPU time")


def _report_trials(exercises: int, seed: int) -> None:
    kinds = {
        "MusicXML": {},
        "With passing notes": {"decorated": True},
        "With common tones tied": {"tied": True},
        "MIDI": {"as_midi": True},
    }
    for kind, options in kinds.items():
        planted, found, chords, false_alarms = trial(exercises, seed, **options)
        print(f"{kind}: {found.total()} of {planted.total()} found")
        print(f"  {false_alarms} false alarms in {chords} clean chords")
        for rule, missed in (planted - found).items():
            print(f"  {rule}: {missed} of {planted[rule]} missed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--music21", action="store_true")
    parser.add_argument("--pupils", type=int)
    parser.add_argument("--exercises", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.music21:
        _compare_with_music21()
    elif arguments.pupils:
        _time_class(arguments.pupils, arguments.seed)
    else:
        _report_trials(arguments.exercises, arguments.seed)
        _report_bach()


if __name__ == "__main__":
    main()
