"""Marking a whole exercise. docs/guides/checking.md says what is marked and what is let pass."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from statistics import mode
from typing import NamedTuple

from replication.checking.accidentals import accidental_faults
from replication.checking.chords import chord_faults
from replication.checking.dissonances import dissonance_faults
from replication.checking.faults import RULES, Fault, Finding
from replication.checking.harmonies import Harmony, Verticality, find_harmonies
from replication.checking.labels import label_faults
from replication.checking.melody import melodic_faults
from replication.checking.modes import key_name, signed_key
from replication.checking.motion import motion_faults
from replication.checking.progressions import progression_faults
from replication.checking.spelling import misspellings, respelled
from replication.grading.preparation import as_chorale
from replication.score.cutting import sounding
from replication.score.model import SATB, Score
from replication.score.musicxml.note_writer import Flags, Lines
from replication.score.pitch import Key

_RULES_OF_MELODY = ("range", "augmented-interval", "wide-leap")
_PARALLELS = ("parallel-fifths", "parallel-octaves", "disguised-parallels")
_WRONG_NOTES = ("clash", "no-chord", "missing-accidental", "unraised-leading-tone")
_CAUSES = {
    "no-chord": ("clash", "missing-accidental"),
    "missing-accidental": ("clash", "unraised-leading-tone"),
    "unraised-leading-tone": ("clash",),
    "doubled-leading-tone": ("missing-accidental",),
    "six-four": ("no-chord", "final-cadence"),
    "unprepared-dissonance": _WRONG_NOTES,
    "abandoned-dissonance": (*_WRONG_NOTES, "unresolved-seventh"),
    "diminished-root-position": _WRONG_NOTES,
    "final-cadence": _WRONG_NOTES,
    "wrong-numeral": _WRONG_NOTES,
    "wrong-figure": _WRONG_NOTES,
}
"""For a rule, the others that explain its fault if they blame one of the same notes."""


class Marking(NamedTuple):
    """An exercise's four voices, and what is wrong with them."""

    score: Score
    key: Key
    """The key in which it opens and closes, or else that of most of its chords."""
    key_name: str
    """That key for people to read, or the church mode that stands for it: `D Dorian`."""
    chords: int
    faults: list[Fault]
    flags: Flags
    """The notes to colour, with the rules' names where the faults arrive."""
    numbered_flags: Flags
    """The same notes, with the faults' numbers from 1 in place of the names."""
    lines: Lines
    """The notes that move in parallel."""

    @property
    def summary(self) -> str:
        """Such as `2 faults in 16 chords, in G major`."""
        count = len(self.faults)
        total = f"{count or 'no'} fault{'' if count == 1 else 's'}"
        return f"{total} in {self.chords} chords, in {self.key_name}"

    def record(self) -> dict[str, object]:
        """The marking in plain values, for JSON."""
        faults = [fault.record() for fault in self.faults]
        return {"key": str(self.key), "chords": self.chords, "faults": faults}


def mark(score: Score, *, key: Key | None = None, ignore: Collection[str] = ()) -> Marking:
    """Find the faults of a four-part score, in order. A `key` stands in for the local keys."""
    score = as_chorale(score)
    harmonies = find_harmonies(score, key)
    misspelt = list(misspellings(harmonies))
    if misspelt:
        # The other rules judge the notes that were meant.
        harmonies = find_harmonies(respelled(score, misspelt), key)
    home = harmonies[-1].key if signed_key(score) else mode(each.key for each in harmonies)
    found = [
        *(each.finding() for each in misspelt if not score.transcribed),
        *accidental_faults(harmonies, home),
        *dissonance_faults(harmonies),
        *progression_faults(harmonies, home),
        *label_faults(score, harmonies, key),
        *chord_faults(harmonies),
        *melodic_faults(harmonies),
        *motion_faults(harmonies, is_spelled=not score.transcribed),
    ]
    in_unison = _unison_passages(harmonies)
    found = [each for each in found if each.tick not in in_unison or each.rule in _RULES_OF_MELODY]
    found = _each_mistake_once([each for each in found if each.rule not in ignore])
    found.sort(key=lambda each: (each.tick, RULES.index(each.rule)))
    faults = [each.placed(score) for each in found]
    names = _flags(score, found, [each.rule.replace("-", " ") for each in found])
    numbers = _flags(score, found, [f"({place})" for place in range(1, len(found) + 1)])
    name = key_name(home, harmonies[0].modal_notes)
    return Marking(score, home, name, len(harmonies), faults, names, numbers, _lines(score, found))


def _unison_passages(harmonies: Sequence[Harmony]) -> set[int]:
    """The onsets at which the whole choir sings one tune, and so has no parts to keep apart."""

    def names(moment: Verticality) -> set[int | None]:
        return {sung.tone.fifths if sung else None for sung in moment.voices}

    onsets = set()
    for earlier, later in pairwise(moment for each in harmonies for moment in each.moments):
        old, new = names(earlier), names(later)
        if len(old) == len(new) == 1 and None not in old | new:
            onsets |= {earlier.onset, later.onset}
    return onsets


def _each_mistake_once(found: Sequence[Finding]) -> list[Finding]:
    """Leave out the faults that only follow from another in the same notes."""
    blamed = {(each.rule, note) for each in found for note in each.notes}

    def follows(finding: Finding) -> bool:
        if finding.rule == "hidden-octaves":
            # It does not matter how an octave is approached if it must go anyway.
            return all(("doubled-leading-tone", note) in blamed for note in finding.notes[2:])
        causes = _CAUSES.get(finding.rule, ())
        return any((cause, note) in blamed for cause in causes for note in finding.notes)

    return [each for each in found if not follows(each)]


def _flags(score: Score, found: Sequence[Finding], labels: Sequence[str]) -> Flags:
    flags: dict[tuple[str, int], list[str]] = {}
    for finding, label in zip(found, labels, strict=True):
        for voice, sung in finding.notes:
            for note in sounding(score.voices[voice].notes, sung.note.onset, sung.note.end):
                flags.setdefault((SATB[voice], note.onset), [])
        voice, sung = max(finding.notes, key=lambda each: (each[1].note.onset, -each[0]))
        if label not in flags[SATB[voice], sung.note.onset]:
            flags[SATB[voice], sung.note.onset].append(label)
    return flags


def _lines(score: Score, found: Sequence[Finding]) -> Lines:
    lines = set()
    for finding in found:
        if finding.rule not in _PARALLELS:
            continue
        for (voice, old), (_, new) in zip(finding.notes[:2], finding.notes[2:], strict=True):
            # A line starts from the last of several tied notes.
            *_, last = score.voices[voice].between(old.note.onset, old.note.end)
            lines.add((SATB[voice], last.onset, new.note.onset))
    return lines
