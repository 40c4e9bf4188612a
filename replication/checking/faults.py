"""The names of the rules, and the record of a broken one."""

import csv
from collections.abc import Collection, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from replication.checking.harmonies import Sung
from replication.errors import unknown
from replication.score.model import SATB, Score

REASONS = {
    "parallel-fifths": "Voices a fifth apart blend, and lose their independence if they move so.",
    "parallel-octaves": "The two voices sound as one, which leaves only three parts.",
    "disguised-parallels": "The ear hears the parallels through the ornament.",
    "hidden-fifths": "The leap exposes a bare interval in the outer voices, as parallels do.",
    "hidden-octaves": "The leap exposes a bare interval in the outer voices, as parallels do.",
    "crossing": "The ear cannot follow two lines that change places.",
    "overlap": "The new note is heard as part of the other voice's line.",
    "spacing": "A gap between upper voices keeps the chord from blending.",
    "range": "A choir cannot sing it with ease.",
    "missing-third": "Without it the chord is hollow, and neither major nor minor.",
    "doubled-leading-tone": "Each must rise to the tonic, which would make parallel octaves.",
    "doubled-seventh": "Each must fall by step, which would make parallel octaves.",
    "unresolved-leading-tone": "The ear expects the tonic in that voice.",
    "unresolved-seventh": "A dissonance that does not fall is left hanging.",
    "augmented-interval": "It is hard to sing in tune, and breaks the line.",
    "wide-leap": "It is hard to pitch, and breaks the line.",
    "false-relation": "A chromatic change sounds like a wrong note unless one voice makes it.",
    "clash": "Two forms of one note cannot belong to one chord, so one sounds wrong.",
    "no-chord": "A note that neither belongs to the chord nor leads into it sounds wrong.",
    "missing-accidental": "A note outside the key sounds wrong unless it leads to another key.",
    "unraised-leading-tone": "Only the raised seventh degree pulls to the tonic of a minor key.",
    "misspelling": "The spelling should show a singer the note's place in its chord and key.",
    "six-four": (
        "Its fourth is a dissonance, which must resolve from a strong beat, unless the bass "
        "holds or passes by step."
    ),
    "unprepared-dissonance": "A dissonance is harsh unless it is held over or reached by step.",
    "abandoned-dissonance": "A dissonance sounds like a wrong note unless it resolves by step.",
    "backward-progression": "Harmony loses its drive unless it goes on through V to the tonic.",
    "diminished-root-position": "Its tritone is harsh against the bass, so put the third there.",
    "final-cadence": "Without a cadence onto a root-position triad, the music does not end.",
    "wrong-numeral": "A numeral must name the root, quality and inversion that sound.",
    "wrong-figure": "The figures must give the intervals that sound above the bass.",
}
"""Why each rule's fault is one. A mark ends with this sentence."""

RULES = tuple(REASONS)
HARMONY_RULES = RULES[RULES.index("clash") :]
"""The rules on the chords themselves. The others are on part-writing."""

BACH_TABLE = Path(__file__).parent / "bach.csv"
"""Each chorale's chords and faults. `benchmarks/maintenance/bach_faults.py` writes it."""

_PARTS_OF_A_BEAT = {"0": "", "1/2": "½", "1/3": "⅓", "2/3": "⅔", "1/4": "¼", "3/4": "¾"}
_FINEST_PART = 24
"""A place is given to the nearest fraction of a beat with at most this denominator."""


class Fault(NamedTuple):
    """A broken rule, at the chord or note that is arrived at."""

    rule: str
    onset: float
    """Quarter notes from the start of the score as it is written."""
    bar: int | str
    """The bar's number in the score, which is text only if it is not a plain number."""
    beat: float
    """The first beat of a full bar is 1. A compound meter has dotted beats."""
    voices: tuple[str, ...]
    message: str
    """A sentence on what is wrong, and one on why that is a fault."""

    @property
    def place(self) -> str:
        """Such as `Bar 3, beat 1⅔`."""
        beat, part = divmod(Fraction(self.beat).limit_denominator(_FINEST_PART), 1)
        fraction = _PARTS_OF_A_BEAT.get(str(part), f" + {part}")
        return f"Bar {self.bar}, beat {beat}{fraction}"

    def record(self) -> dict[str, object]:
        """The fault in plain values, for JSON."""
        return self._asdict() | {"voices": list(self.voices)}


class Finding(NamedTuple):
    """A fault in the checker's own terms: a time in ticks, and the notes to blame by voice."""

    rule: str
    tick: int
    message: str
    notes: Sequence[tuple[int, Sung]]

    def placed(self, score: Score) -> Fault:
        bar = score.bars[score.bar_index(self.tick)]
        quarters = score.quarters(self.tick - bar.onset + bar.offset)
        is_plain = bar.number.isdecimal() and len(bar.number) < 10
        return Fault(
            rule=self.rule,
            onset=self.tick / score.resolution,
            bar=int(bar.number) if is_plain else bar.number,
            beat=round(1 + float(quarters / (bar.meter.beat if bar.meter else 1)), 3),
            voices=tuple(SATB[voice] for voice in sorted({voice for voice, _ in self.notes})),
            message=f"{self.message} {REASONS[self.rule]}",
        )


def bach_rates() -> dict[str, float]:
    """The faults under each rule in 1,000 chords of Bach's four-part chorales."""
    rows = list(csv.DictReader(BACH_TABLE.read_text(encoding="utf-8").splitlines()))
    chords = sum(int(row["chords"]) for row in rows)
    return {rule: 1000 * sum(int(row[rule]) for row in rows) / chords for rule in RULES}


def require_rules(names: Collection[str]) -> None:
    for name in names:
        if name not in RULES:
            raise unknown("rule", name, RULES)


def subject(voices: Sequence[int]) -> str:
    """The opening of a sentence on two or more voices: `The soprano, alto and bass`."""
    *others, last = (SATB[voice] for voice in voices)
    return f"The {', '.join(others)} and {last}"


def whose(voice: int, sung: Sung) -> str:
    """A note as it is written, with its voice: `alto's F#4`."""
    return f"{SATB[voice]}'s {sung.note.pitch}"
