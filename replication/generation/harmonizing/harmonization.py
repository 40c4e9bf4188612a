"""Filling in the voices around what is given, and saying where that could not be done cleanly."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from replication.generation import HARMONIZING_TEMPERATURE
from replication.generation.harmonizing.given import Given
from replication.generation.harmonizing.guiding import is_aeolian, with_guide
from replication.generation.harmonizing.outlining import outline_for
from replication.generation.model.method import Method, Style
from replication.generation.model.network import Classifiers
from replication.generation.model.outline import OPEN, Outline
from replication.generation.model.vocabulary import nearest_chord
from replication.generation.search.beam import GumbelNoise
from replication.generation.search.notation import with_rests, write_voice
from replication.generation.search.revision import Draft, Reviser, blames_open
from replication.generation.search.voices import search
from replication.generation.search.weights import weights_of
from replication.learners.learner import Learner
from replication.score.model import Score
from replication.score.performance import Integers
from replication.theory.voice_leading import BASS, SOPRANO

_BEAM = 40
"""A given tune is worth a wider search than one piece among many."""

_DIFFERENT = 0.1
"""An alternative should differ from each other one in at least this share of its slots."""


class Harmonization(NamedTuple):
    score: Score
    remarks: list[str]
    """The bars that could not be set cleanly, or otherwise than they were."""


class _Attempt(NamedTuple):
    made: Outline
    score: Score
    flaws: list[str]
    unchanged: set[int]
    """The indices of the redone bars that came out as they were."""


def harmonizing_method(style: Style, learner: Learner | None = None) -> Method:
    """A given tune is set under the strict rules."""
    return Method(
        style=style, beam=_BEAM, strict=True, chord_learner=learner, pitch_learner=learner
    )


def harmonize(
    given: Given,
    classifiers: Classifiers,
    method: Method,
    *,
    seed: int = 1,
    temperature: float = HARMONIZING_TEMPERATURE,
    count: int = 1,
    is_guided: bool = True,
) -> list[Harmonization]:
    """Each harmonisation after the first avoids the chords and the notes of those before it.

    Redone bars also avoid what stood there. A guided harmonisation has the analyser's prior on
    the chords.
    """
    outline = outline_for(given, method.style)
    if is_guided:
        outline = with_guide(outline, given, classifiers, method)
        if method.style == "hymn" and is_aeolian(outline, given.score):
            # Unless the score names its mode, a reader takes v for a dominant that lacks its sharp.
            given = given._replace(score=replace(given.score, church_mode="aeolian"))
    weights = weights_of(method)
    noise = GumbelNoise(seed, temperature * weights["temperature-share"])
    former = _former_outline(outline, given)
    may_divide = outline.pitches == OPEN
    may_divide[list(outline.constraints)] = False
    made: list[Outline] = []

    def attempt(wanted: Outline) -> _Attempt:
        unlike, write = [former, *made], partial(_written, given, outline)
        reviser = Reviser(wanted, may_divide, write, classifiers, method, noise, unlike)
        draft = reviser.finished(search(wanted, classifiers, method, noise, unlike=unlike))
        flaws = [*_unmet(draft.score, outline, draft.made), *_faults(draft, outline)]
        return _Attempt(draft.made, draft.score, flaws, _unchanged_bars(former, draft.made, given))

    harmonizations = []
    for _ in range(count):
        best = attempt(outline)
        if best.unchanged:
            bars = (given.score.bar_index(slot.onset) for slot in outline.slots)
            indices = (index for index, bar in enumerate(bars) if bar in best.unchanged)
            avoided = {index: former.pitches[index].tolist() for index in indices}
            other = attempt(replace(outline, avoided=avoided))
            if len(other.unchanged) < len(best.unchanged) and set(other.flaws) <= set(best.flaws):
                best = other
        made.append(best.made)
        if len(made) == 1 and outline.chord_costs is not None:
            # The first has had the expected chords, and the others may stray from them.
            costs = weights["alternative-prior-share"] * outline.chord_costs
            outline = replace(outline, chord_costs=costs)
        unchanged = _unchanged_remarks(outline, best.unchanged, given.score)
        remarks = [*_likeness(made), *unchanged, *best.flaws]
        harmonizations.append(Harmonization(best.score, remarks))
    return harmonizations


def _written(given: Given, outline: Outline, made: Outline, sixteenths: Integers) -> Score:
    voices = []
    for place, voice in enumerate(given.score.voices):
        new = write_voice(given.lead, outline, made, sixteenths, place)
        if place == SOPRANO:
            words = {note.onset: note.lyrics for note in given.lead.voices[0].notes}
            new = [note._replace(lyrics=words.get(note.onset, ())) for note in new]
        voices.append(replace(voice, notes=with_rests(given.lead, new, voice.notes)))
    return replace(given.score, voices=tuple(voices))


def _likeness(made: Sequence[Outline]) -> Iterator[str]:
    """A remark if the latest alternative hardly differs from an earlier one."""
    *earlier, latest = made
    for number, other in enumerate(earlier, start=1):
        if (other.pitches != latest.pitches).any(axis=1).mean() < _DIFFERENT:
            yield f"it hardly differs from alternative {number}, since so little is left open"
            return


def _unmet(score: Score, outline: Outline, made: Outline) -> Iterator[str]:
    """A remark on the symbols and figures that lack a note, or stand on another bass."""
    remarks = []
    for index in outline.unmet_in(made):
        bar = score.bars[score.bar_index(outline.slots[index].onset)].number
        if outline.constraints[index].is_complete(made.pitches[index]):
            remarks.append(f"bar {bar}: a written chord has another bass, as its own breaks a rule")
        else:
            remarks.append(f"bar {bar}: a written chord lacks a note, for which no room was found")
    yield from dict.fromkeys(remarks)


def _faults(draft: Draft, outline: Outline) -> Iterator[str]:
    """What `check` marks in the new notes."""
    rules: dict[int | str, list[str]] = {}
    for mark in draft.marks:
        if blames_open(outline, mark):
            rules.setdefault(mark.fault.bar, []).append(mark.fault.rule.replace("-", " "))
    for bar, names in rules.items():
        yield f"bar {bar} could not be set cleanly: {', '.join(dict.fromkeys(names))}"


def _former_outline(outline: Outline, given: Given) -> Outline:
    """The outline with the notes that are being replaced, and their chords where all four sang."""
    former = Outline.blank(outline.slots)
    for place, voice in enumerate(given.former):
        former = former.with_voice(place, voice.notes)
    chords = former.chords.copy()
    for index, pitches in enumerate(former.pitches.tolist()):
        if min(pitches) > OPEN and OPEN in outline.pitches[index]:
            notes = frozenset(midi % 12 for midi in pitches)
            chords[index] = nearest_chord(notes, pitches[BASS] % 12)
    return replace(former, chords=chords)


def _unchanged_bars(former: Outline, made: Outline, given: Given) -> set[int]:
    """The indices of the redone bars in which every slot has its former notes."""
    differs = (former.pitches != made.pitches).any(axis=1)
    onsets = (slot.onset for slot, is_new in zip(made.slots, differs, strict=True) if is_new)
    return set(given.redone) - set(map(given.score.bar_index, onsets))


def _unchanged_remarks(outline: Outline, bars: Collection[int], score: Score) -> Iterator[str]:
    onsets = (s.onset for s, row in zip(outline.slots, outline.pitches, strict=True) if OPEN in row)
    open_bars = set(map(score.bar_index, onsets))
    for index in sorted(bars):
        reason = "no other notes were found that fit as cleanly"
        if index not in open_bars:
            reason = "all its notes are kept, tied to other bars or rests"
        yield f"bar {score.bars[index].number} is unchanged: {reason}"
