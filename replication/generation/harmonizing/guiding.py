"""A prior on chords from models that see the whole tune, where the window sees little."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from replication.analysis.models.files import load_model
from replication.analysis.models.recurrent.model import RecurrentModel
from replication.generation.harmonizing.given import Given
from replication.generation.model.method import ROOT, Method
from replication.generation.model.network import Classifiers
from replication.generation.model.outline import OPEN, Mask, Outline
from replication.generation.model.roots import root_rows
from replication.generation.model.slots import Slot
from replication.generation.model.vocabulary import (
    CHORD_QUALITIES,
    CHORDS,
    PITCH_CLASSES,
    chord_number,
)
from replication.generation.search.weights import weights_of
from replication.score.cutting import sounding
from replication.score.model import Score
from replication.score.performance import Floats, Performance
from replication.score.pitch import Key
from replication.score.ties import merge_ties
from replication.theory.chords import pitch_class
from replication.theory.keys import signature_notes, tonic_class
from replication.theory.voice_leading import SOPRANO


def with_guide(outline: Outline, given: Given, classifiers: Classifiers, method: Method) -> Outline:
    """The outline with a cost on each chord, by how little its root is expected.

    Bach's style heeds the analyser, and only on long notes and at the ends of phrases. A hymn also
    heeds its own classifier of roots, and keeps to its tune's mode. It has one chord under an
    appoggiatura that ends a phrase, and under a broken chord that fills a compound bar.
    """
    slots, key = outline.slots, given.lead.key
    is_one_key = all(slot.key == key for slot in slots)
    if (outline.pitches[:, SOPRANO] == OPEN).any() or not (key and is_one_key):
        return outline
    weights, chords = weights_of(method), outline.chords.copy()
    expected = _root_probabilities(given.lead, key, slots, is_hymn=True)
    # A dotted pulse has more slots in which the classifiers score, so it counts double.
    pulses = np.array([[s.duration / s.pulse * (2 if s.is_compound else 1)] for s in slots])
    if method.style == "bach":
        pulses *= _is_sustained(given.lead, slots)[:, None]
    else:
        by_degree = np.exp(classifiers[ROOT].log_probabilities(root_rows(outline)))
        expected = (expected + np.roll(by_degree, tonic_class(key), axis=1)) / 2
        # Lead sheets have plainer chords than hymn books.
        in_song = _root_probabilities(given.lead, key, slots, is_hymn=False)
        share = weights["lead-sheet-share"]
        expected = (1 - share) * expected + share * in_song
        for indices, root in _broken_chords(outline, in_song, given.lead):
            expected[indices] = np.arange(12) == root
        for indices, chord in _appoggiaturas(outline, in_song, key):
            chords[indices] = chord
    worth = expected * pulses
    shortfall = np.repeat(worth.max(axis=1, keepdims=True) - worth, len(CHORD_QUALITIES), axis=1)
    costs = weights["unexpected-root"] * shortfall
    costs += weights["outside-mode"] * _leaves_the_mode(outline, key)
    return replace(outline, chords=chords, chord_costs=costs)


def _root_probabilities(tune: Score, key: Key, slots: Sequence[Slot], *, is_hymn: bool) -> Floats:
    """Each root's probability in a hymn book, or else in a lead sheet, in the shape (slots, 12)."""
    model = load_model("melody")
    assert isinstance(model, RecurrentModel)
    expected = model.chord_probabilities(Performance.of(tune), key, is_hymn=is_hymn)
    # The analyser's frames are not the slots, so each probability is averaged over the slot's time.
    areas = expected.probabilities.sum(axis=2) * np.diff(expected.edges)[:, None]
    totals = np.vstack([np.zeros(12), np.cumsum(areas, axis=0)])
    times = np.array([(slot.onset, slot.end) for slot in slots]) / tune.resolution
    bounds = np.stack([np.interp(times, expected.edges, root) for root in totals.T], axis=2)
    probabilities: Floats = (bounds[:, 1] - bounds[:, 0]) / np.diff(times)
    return probabilities


def _is_sustained(tune: Score, slots: Sequence[Slot]) -> Mask:
    """Whether each slot lies under a long note or the last of a phrase."""
    notes = merge_ties(tune.voices[0].notes)

    def is_long(slot: Slot) -> bool:
        return sounding(notes, slot.onset, slot.onset + 1)[0].duration > 2 * slot.pulse

    return np.array([is_long(slot) or slot.until <= 0 for slot in slots])


def _appoggiaturas(
    outline: Outline, probabilities: Floats, key: Key
) -> Iterator[tuple[list[int], int]]:
    """The slots of each appoggiatura that ends a phrase, with its resolution, and their triad.

    Hymn books nearly always put an accented note in its chord, so the classifier never tries this.
    """
    slots, tune = outline.slots, outline.pitches[:, SOPRANO].tolist()
    for phrase in outline.phrases:
        sung = [index for index in phrase if slots[index].is_sung]
        if len(sung) < 2 or slots[phrase[-1]].phrases_left == 0:
            continue
        appoggiatura, last = sung[-2:]
        indices = phrase[phrase.index(appoggiatura) :]
        is_fall = tune[appoggiatura] - tune[last] in (1, 2)
        is_accented = slots[appoggiatura].strength > slots[last].strength
        is_free = (
            not outline.constraints and (outline.pitches[indices, SOPRANO + 1 :] == OPEN).all()
        )
        root = int(probabilities[indices].min(axis=0).argmax())
        if not (is_fall and is_accented and is_free and probabilities[indices, root].min() > 0.5):
            continue
        for chord in (chord_number(root, "maj"), chord_number(root, "min")):
            notes = set(PITCH_CLASSES[chord])
            if notes <= _scale(key) and tune[last] % 12 in notes:
                yield indices, chord


def _broken_chords(
    outline: Outline, probabilities: Floats, tune: Score
) -> Iterator[tuple[list[int], int]]:
    """The slots of each compound bar whose tune only spells out a triad, and that triad's root.

    It is the root that lead sheets would give the whole bar. The analyser judges each pulse apart,
    and may prefer for one of them a chord that the rest of the bar leaves.
    """
    slots = outline.slots
    for _, bar in groupby(range(len(slots)), key=lambda index: tune.bar_index(slots[index].onset)):
        indices = list(bar)
        sung = set((outline.pitches[indices, SOPRANO] % 12).tolist())
        root, *others = set(probabilities[indices].argmax(axis=1).tolist())
        triads = (PITCH_CLASSES[chord_number(root, kind)] for kind in ("maj", "min"))
        is_broken = len(sung) > 1 and any(map(sung.issubset, triads))
        if slots[indices[0]].is_compound and is_broken and not others:
            yield indices, root


def _scale(key: Key) -> set[int]:
    """The pitch classes of the signature."""
    return set(map(pitch_class, signature_notes(key)))


def _sung(outline: Outline) -> set[int]:
    return {midi % 12 for midi in outline.pitches[outline.pitches > OPEN].tolist()}


def _is_modal(outline: Outline, key: Key) -> bool:
    """Whether the tune has the note a whole tone below its tonic, and never the leading tone."""
    subtonic, leading_tone = pitch_class(key.tonic - 2), pitch_class(key.tonic + 5)
    return _sung(outline) & {subtonic, leading_tone} == {subtonic}


def is_aeolian(outline: Outline, score: Score) -> bool:
    """Whether a tune of no named mode ends on a minor key's tonic, and keeps to its signature."""
    key, *others = {slot.key for slot in outline.slots}
    is_signed = score.key is not None and score.key.fifths == key.fifths
    if others or score.church_mode or key.mode != "minor" or not is_signed:
        return False
    ends_on_tonic = outline.pitches[-1, SOPRANO] % 12 == tonic_class(key)
    notes = _sung(outline).union(*(each.notes for each in outline.constraints.values()))
    return bool(ends_on_tonic) and _is_modal(outline, key) and notes <= _scale(key)


def _leaves_the_mode(outline: Outline, key: Key) -> Mask:
    """For each chord, whether it brings an accidental to a modal tune."""
    if not _is_modal(outline, key):
        return np.zeros(CHORDS, bool)
    mode = _scale(key) | _sung(outline)
    return np.array([not mode.issuperset(notes) for notes in PITCH_CLASSES])
