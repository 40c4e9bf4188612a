"""How near `harmonize` comes to a hymn book on its test tunes, and how well it realises figures.

python -m benchmarks.harmonizing --hymnal FOLDER [--figured FOLDER]
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from replication import grading
from replication.analysis.analysis import analyze
from replication.analysis.labels.labelled import splits
from replication.checking.marking import mark
from replication.errors import ReplicationError
from replication.generation.harmonizing.given import Given, Keeping, find_given
from replication.generation.harmonizing.harmonization import harmonize, harmonizing_method
from replication.generation.model.method import STYLES, Style
from replication.generation.model.network import shipped
from replication.score.cutting import sounding
from replication.score.io import parse_padded, read_score
from replication.score.model import SATB, Score
from replication.score.pitch import Key
from replication.score.texture import four_parts
from replication.theory.chords import pitch_class
from replication.theory.keys import tonic_class
from replication.theory.spans import places_at
from replication.theory.voice_leading import BASS, SOPRANO

_PRIMARY_ROOTS = {2: 7, 10: 7, 11: 7, 5: 5, 8: 5, 9: 5}
"""For a degree in semitones, the root of V or IV. Any other degree gets the tonic."""

_SET_BY_BACH = {
    "awake-my-soul-and-with-the-sun-old-100th",  # BWV 326
    "blessed-jesus-at-thy-word-liebster-jesu-wir-sind-hier",  # BWV 373
    "comfort-comfort-ye-my-people-freu-dich-sehr-o-meine-seele",  # BWV 70.7
    "out-of-the-deep-i-cry-to-thee-aus-tiefer-not-luther",  # BWV 38.6
    "praise-god-from-whom-all-blessings-flow-old-100th",  # BWV 326
    "praise-to-the-lord-the-almighty-lobe-den-herren",  # BWV 57.8
    "the-mouth-of-fools-doth-god-confess-es-spricht-der-unweisen-",  # BWV 308
    "the-people-that-in-darkness-sat-lobt-gott-ihr-christen-allzu",  # BWV 376
}
"""The test hymns whose tunes both styles have met, in some form, among Bach's chorales."""


def _set(given: Given, style: Style) -> Score:
    return harmonize(given, shipped(style), harmonizing_method(style))[0].score


def _roots(score: Score, ticks: list[int]) -> list[int]:
    chords = analyze(score, "chorale").chords
    return [chords[place].root for place in places_at(chords, np.array(ticks) / score.resolution)]


def _in_four_parts(folder: Path, names: list[str]) -> Iterator[tuple[str, Score]]:
    for name in names:
        try:
            yield name, four_parts(parse_padded((folder / f"{name}.mxl").read_bytes()))
        except ReplicationError as error:
            print(f"{name} is left out: it {error}")


def _print_shares(hymns: list[dict[str, int]], which: str) -> None:
    """Each hymn gives, for each system, the number of sixteenths that have the book's root."""
    time = sum(hymn["the book"] for hymn in hymns)
    for name in hymns[0]:
        share = sum(hymn[name] for hymn in hymns) / time
        print(f"{name}: the book's root for {share:.1%} of {len(hymns)} {which}")


def against_the_book(folder: Path) -> None:
    """The roots are those that the analyser finds, at every sixteenth of the tune."""
    names = [name for name, use in splits("hymnal").items() if use == "test"]
    books = dict(_in_four_parts(folder, names))
    same: dict[str, dict[str, int]] = {}
    made: dict[str, list[Score]] = {"the book": list(books.values())}
    made |= {style: [] for style in STYLES}
    for hymn, book in books.items():
        given = find_given(replace(book, voices=book.voices[:1]))
        step, tonic = book.resolution // 4, tonic_class(given.lead.key or Key(0))
        degrees = {
            tick: (note.pitch.midi - tonic) % 12
            for note in book.voices[SOPRANO].notes
            if note.pitch
            for tick in range(note.onset + step // 4, note.end, step)
        }
        roots = {"the book": _roots(book, list(degrees))}
        roots["I, IV or V"] = [(tonic + _PRIMARY_ROOTS.get(d, 0)) % 12 for d in degrees.values()]
        for style in STYLES:
            made[style].append(_set(given, style))
            roots[style] = _roots(made[style][-1], list(degrees))
        same[hymn] = {name: np.equal(each, roots["the book"]).sum() for name, each in roots.items()}
    _print_shares(list(same.values()), "hymns")
    unmet = [counts for hymn, counts in same.items() if hymn not in _SET_BY_BACH]
    _print_shares(unmet, "hymns whose tunes Bach did not set")
    for name, scores in made.items():
        parallels = grading.summarise(list(map(grading.measure, scores))).rates.parallels
        faults = sum(len(mark(score).faults) for score in scores)
        print(f"{name}: {parallels:.1f} parallels in 1,000 notes; `check` marks {faults} faults")


def figures_realised(folder: Path) -> None:
    """A figure is realised if every note that it names sounds as it begins."""
    scores = [read_score(path) for path in sorted(folder.glob("*.mxl"))]
    for voices, obeyed in (([SOPRANO, BASS], True), ([BASS], True), ([SOPRANO, BASS], False)):
        met: list[bool] = []
        for score in scores:
            made = _set(find_given(score, keeping=Keeping(voices=voices, symbols=obeyed)), "bach")
            for chord in find_given(score).chords:
                notes = (
                    n for v in made.voices for n in sounding(v.notes, chord.onset, chord.onset + 1)
                )
                sounded = {note.pitch.midi % 12 for note in notes if note.pitch}
                named = {pitch_class(name) for name in chord.needed if name != chord.bass}
                met += [named <= sounded] if named and sounded else []
        kept = " and ".join(SATB[voice] for voice in voices)
        if not obeyed:
            kept += ", figures ignored"
        print(f"{kept}: {np.mean(met):.1%} of {len(met)} figures in {len(scores)} chorales")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hymnal", type=Path, help="The Open Hymnal, as MusicXML.")
    parser.add_argument("--figured", type=Path, help="Chorales with figured bass.")
    arguments = parser.parse_args()
    if arguments.hymnal:
        against_the_book(arguments.hymnal)
    if arguments.figured:
        figures_realised(arguments.figured)


if __name__ == "__main__":
    main()
