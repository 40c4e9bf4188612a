"""The penalties of the search: the rules of part-writing, and the user's constraints.

A penalty is in nats, and is subtracted from a log probability. None is infinite, so the search
finishes whatever it is given. `weights` has their sizes, and `theory.voice_leading` the rules.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from replication.generation.model.method import Method
from replication.generation.model.outline import OPEN, Constraint, Outline
from replication.generation.model.slots import ON_PULSE, Slot, slot_at
from replication.generation.model.vocabulary import (
    CHORD_QUALITIES,
    PITCH_CLASSES,
    UNSET_CHORD,
    chord_in_key,
    chord_number,
    nearest_chord,
    tonic_chord,
)
from replication.generation.search.cadences import approaches
from replication.generation.search.weights import WeightSet, weights_of
from replication.score.model import SATB
from replication.score.pitch import Key
from replication.theory import voice_leading as leading
from replication.theory.beats import WEAK
from replication.theory.cadences import is_dominant, is_phrygian_close
from replication.theory.chords import FIFTH, FOURTH, MINOR_THIRD, ROOT, SECOND, pitch_class, spell
from replication.theory.keys import tonic_class
from replication.theory.voice_leading import BASS, SOPRANO, Dyad

_TESSITURAS = (range(60, 80), range(55, 74), range(48, 68), range(41, 61))
"""The pitches at which each voice is comfortable."""


class SlotVoicing(NamedTuple):
    """A slot's chord, and each voice's pitch, `OPEN` or `REST`."""

    chord: int
    pitches: Sequence[int]


SILENCE = SlotVoicing(UNSET_CHORD, (OPEN,) * len(SATB))
"""What comes before the first slot."""


class SlotPenalties:
    """The penalties in one slot of an outline, whichever way the window slides."""

    def __init__(self, outline: Outline, index: int, method: Method) -> None:
        slots, self._method, self._weights = outline.slots, method, weights_of(method)
        self._slot = slot = slots[index]
        self._constraint = outline.constraints.get(index)
        self._settled = outline.pitches[index].tolist()
        in_time = sorted(slots[max(0, index - 1) : index + 1], key=lambda each: each.onset)
        self._in_phrase = len(in_time) == 2 and in_time[0].phrase == in_time[1].phrase
        self._follows_offbeat = self._in_phrase and in_time[0].phase > slot.phase == ON_PULSE
        following = index - 1 if method.proposals.backward else index + 1
        self._is_cadence = not 0 <= following < len(slots) or slots[following].phrase != slot.phrase
        self._is_final = self._is_cadence and slot.phrases_left == 0
        self._final_root = _final_root(outline, index) if self._is_final else None
        self._is_penultimate = slot.phrases_left == 0 and slot.until > 0 >= slots[following].until
        is_whole_pulse = slot.is_sung and slot.phase == ON_PULSE and slot.duration >= slot.pulse
        is_block_chord = method.style == "hymn" and is_whole_pulse
        self._is_exposed = is_block_chord or _starts_long_note(slots, index)
        is_quick = slot.phase != ON_PULSE and 3 * slot.duration <= slot.pulse
        self._is_passing = is_quick and slot.since > 0
        self._nearby = _names_nearby(outline, index)
        self._written = [outline.names.get((index, voice)) for voice in range(len(SATB))]
        goal = outline.cadences[slot.phrase]
        # Within the piece, the first half of the last pulse may prepare a cadence, as ii does V.
        may_prepare = slot.phrases_left > 0 and slot.until > 0 and slots[following].until > 0
        self._approaches = None if goal == UNSET_CHORD or may_prepare else approaches(slot, goal)

    def chord(self, last: SlotVoicing, chord: int) -> float:
        """The penalty for a chord, with the notes that are settled in its slot."""
        weights, constraint = self._weights, self._constraint
        penalty = _chord_against(constraint, chord, weights) if constraint else 0.0
        if not self._method.rules:
            return penalty
        if not constraint:
            penalty += self._free_chord(last, chord)
        if self._approaches is not None:
            penalty += weights["no-cadence"] * (chord not in self._approaches)
        for voice, midi in enumerate(self._settled):
            if midi > OPEN and midi % 12 not in PITCH_CLASSES[chord]:
                penalty += weights["settled-note-outside-cadence"] * self._is_cadence
                penalty += weights["settled-note-outside-chord"] * self._is_exposed
            # The user's own notes need not obey, but a chord under which they do is better.
            if midi > OPEN and (share := weights["settled-note-fault-share"]):
                penalty += share * self._move(last, chord, voice, midi)
        return penalty

    def _free_chord(self, last: SlotVoicing, chord: int) -> float:
        """The penalties that a chord which the user has written is spared."""
        weights, key, notes = self._weights, self._slot.key, PITCH_CLASSES[chord]
        quality = CHORD_QUALITIES[chord % len(CHORD_QUALITIES)]
        penalty = weights["offbeat-chord-change"] * (self._is_passing and chord != last.chord)
        if self._is_cadence and quality not in ("maj", "min"):
            penalty += weights["final-not-triad" if self._is_final else "cadence-not-triad"]
        if self._is_final:
            may_be_minor = notes[0] == tonic_class(key) and key.mode == "minor"
            is_right = notes[0] == self._final_root and (quality == "maj" or may_be_minor)
            penalty += weights["wrong-final-chord"] * (not is_right)
        if last.chord == UNSET_CHORD:
            is_usual = chord in (tonic_chord(key), chord_number(pitch_class(key.tonic + 1), "maj"))
            penalty += weights["unusual-opening"] * (not is_usual)
        elif self._in_phrase:
            ends = (chord, last.chord) if self._method.proposals.backward else (last.chord, chord)
            penalty += _progression(*ends, key, weights)
        if self._nearby:
            added = set(chord_in_key(chord, key).names) - self._nearby
            clashes = any(abs(a - b) == leading.CHROMATIC for a in added for b in self._nearby)
            penalty += weights["chromatic-clash"] * clashes
        return penalty

    def note(
        self, before: Sequence[int], last: SlotVoicing, now: SlotVoicing, voice: int, midi: int
    ) -> float:
        """The penalty for a voice's note beside those in `now`. `before` is two slots back."""
        weights, constraint, pitches = self._weights, self._constraint, list(now.pitches)
        pitches[voice] = midi
        penalty = self._note_against(constraint, pitches, voice) if constraint else 0.0
        if not self._method.rules:
            return penalty
        penalty += self._move(last, now.chord, voice, midi)
        penalty += weights["range"] * leading.is_out_of_range(voice, midi)
        penalty += weights["tessitura"] * (midi not in _TESSITURAS[voice])
        notes = PITCH_CLASSES[now.chord]
        if midi % 12 not in notes and not (constraint and midi % 12 in constraint.notes):
            penalty += weights["non-chord-tone"] + weights["dissonant-cadence"] * self._is_cadence
            if self._approaches and self._slot.phrases_left == 0:
                # Only a suspension may decorate the last cadence.
                is_suspended = midi == last.pitches[voice] and self._slot.phase == ON_PULSE
                penalty += weights["dissonant-cadence"] * (not is_suspended)
        if voice == BASS and not constraint:
            penalty += self._inversion(notes[0], midi)
            is_diminished = chord_in_key(now.chord, self._slot.key).quality == "dim"
            if is_diminished and midi % 12 == notes[0] and self._slot.phase == ON_PULSE:
                penalty += weights["diminished-root-position"]
        if self._slot.phase == ON_PULSE or self._method.strict:
            penalty += _doubling(now.chord, tuple(pitches), voice, self._slot.key, weights)
        penalty += weights["clash"] * self._clashes(last, now.chord, pitches, voice)
        for other, theirs in enumerate(now.pitches):
            if theirs <= OPEN or other == voice:
                continue
            upper, lower = (other, voice) if other < voice else (voice, other)
            dyad = pitches[upper], pitches[lower]
            penalty += _spacing(upper, lower, dyad, weights)
            if self._slot.until <= 0:
                penalty += weights["crossed-cadence"] * leading.are_crossed(dyad)
            if min(left := (last.pitches[upper], last.pitches[lower])) > OPEN:
                dyads = (dyad, left) if self._method.proposals.backward else (left, dyad)
                penalty += _motion(upper, lower, *dyads, self._in_phrase, weights)
            if self._follows_offbeat and leading.are_parallel((before[upper], before[lower]), dyad):
                penalty += weights["disguised-parallels"]
        return penalty

    def _clashes(self, last: SlotVoicing, chord: int, pitches: Sequence[int], voice: int) -> bool:
        """Whether a voice sounds the sharp or flat of another's note."""
        return any(
            abs(own - theirs) == leading.CHROMATIC
            for other, midi in enumerate(pitches)
            if midi > OPEN and (midi - pitches[voice]) % 12 in (1, 11)
            for own in self._names(last, chord, voice, pitches[voice])
            for theirs in self._names(last, chord, other, midi)
        )

    def _names(self, last: SlotVoicing, chord: int, voice: int, midi: int) -> list[int]:
        """How a note may be written. One that is held keeps its name from the chord before."""
        if (written := self._written[voice]) is not None:
            return [written]
        key, chords = (
            self._slot.key,
            [chord, last.chord] if last.pitches[voice] == midi else [chord],
        )
        return [spell(midi, chord_in_key(each, key).names, key).fifths for each in chords]

    def across_repeat(self, far: SlotVoicing, now: SlotVoicing, voice: int, midi: int) -> float:
        """The penalty for parallels with a slot that a repeat makes this one's neighbour."""
        parallels = sum(
            leading.are_parallel((far.pitches[voice], their_far), (midi, theirs))
            for their_far, theirs in zip(far.pitches, now.pitches, strict=True)
            if min(their_far, theirs) > OPEN
        )
        return self._weights["parallels-across-repeat"] * parallels if self._method.rules else 0.0

    def _move(self, last: SlotVoicing, chord: int, voice: int, midi: int) -> float:
        if last.chord == UNSET_CHORD or last.pitches[voice] <= OPEN:
            return 0.0
        ends = [(last.chord, last.pitches[voice]), (chord, midi)]
        earlier, later = ends[::-1] if self._method.proposals.backward else ends
        return _melodic(voice, *earlier, *later, self._slot.key, self._in_phrase, self._weights)

    def _inversion(self, root: int, bass: int) -> float:
        weights, slot, above_root = self._weights, self._slot, (bass - root) % 12
        penalty = weights["six-four"] * (above_root == leading.PERFECT_FIFTH)
        # A planned cadence has its chord for the whole of the last note.
        if above_root and (self._is_cadence or (self._approaches and slot.until <= 0)):
            penalty += weights["inverted-final" if self._is_final else "inverted-cadence"]
        elif above_root and slot.beat == 0 and slot.phase == ON_PULSE:
            penalty += weights["inverted-downbeat"]
        if self._is_penultimate and (above_root or root == tonic_class(slot.key)):
            penalty += weights["weak-penultimate"]
        return penalty

    def _note_against(self, constraint: Constraint, pitches: Sequence[int], voice: int) -> float:
        weights, note, is_new = self._weights, pitches[voice] % 12, constraint.is_new
        weight = weights["constraint-at-onset" if is_new else "constraint-after-onset"]
        sung = {midi % 12 for midi in pitches if midi > OPEN}
        unchosen = sum(now == OPEN == own for now, own in zip(pitches, self._settled, strict=True))
        missing = max(0, len(constraint.needed - sung) - unchosen)
        penalty = missing * (weight if is_new else weights["constraint-loses-note"])
        if note not in constraint.notes:
            # Two notes may pass at once in thirds or sixths, but not a step apart.
            steps = {(note + semitones) % 12 for semitones in (-2, -1, 1, 2)}
            clashes = bool(steps & (sung - constraint.notes))
            penalty += weight + weights["clashing-passing-notes"] * clashes
        if is_new and constraint.bass not in (None, pitch_class(constraint.names[0])):
            # An inverted chord has no note to spare, though its figures name only some.
            missing = max(0, len(constraint.notes - sung) - unchosen)
            penalty += weights["incomplete-inversion"] * missing
        if voice == BASS and constraint.bass is not None:
            penalty += weight * (note != constraint.bass)
        elif voice == BASS and is_new and note != constraint.root:
            name = "unwritten-inverted-cadence" if self._is_cadence else "unwritten-inversion"
            penalty += weights[name]
        return penalty


def _final_root(outline: Outline, index: int) -> int:
    """The tonic, unless a settled bass, a half cadence or a Phrygian one asks for another root."""
    key, bass = outline.slots[index].key, int(outline.pitches[index, BASS])
    if bass > OPEN:
        thirds = (3, 4) if key.mode == "minor" else (4,)
        return tonic_class(key) if (bass - tonic_class(key)) % 12 in thirds else bass % 12
    sung = [outline.written(at, SOPRANO) for at in range(index + 1) if outline.struck[at, SOPRANO]]
    *_, before, last = [None, None, *sung]
    if last is None or outline.pitches[index, SOPRANO] <= OPEN:
        return tonic_class(key)
    is_half = (last.midi - tonic_class(key)) % 12 in (2, 11)
    return pitch_class(key.tonic + (is_half or is_phrygian_close(before, last, key)))


def _names_nearby(outline: Outline, index: int) -> set[int]:
    """The notes that the user has written within two pulses of a slot."""
    slot, span = outline.slots[index], 2 * outline.slots[index].pulse
    first, last = (slot_at(outline.slots, slot.onset + ticks) for ticks in (-span, span))
    places = product(range(first, last + 1), range(outline.pitches.shape[1]))
    return {outline.names[place] for place in places if place in outline.names}


def _starts_long_note(slots: Sequence[Slot], index: int) -> bool:
    slot, following = slots[index], slots[index + 1 : index + 5]
    end = next((each.onset for each in following if each.is_sung), slots[index : index + 5][-1].end)
    return slot.is_sung and slot.strength != WEAK and end - slot.onset >= 2 * slot.pulse


@cache
def _chord_against(constraint: Constraint, chord: int, weights: WeightSet) -> float:
    """A symbol names its chord. A figure may be of a suspension, so it only points to one."""
    notes = constraint.notes
    if constraint.root is not None:
        return weights["chord-against-symbol"] * (chord != nearest_chord(notes, constraint.root))
    missing = len(notes.difference(PITCH_CLASSES[chord]))
    return weights["chord-against-figure"] * missing if constraint.is_new else 0.0


@lru_cache(maxsize=2**17)
def _progression(earlier: int, later: int, key: Key, w: WeightSet) -> float:
    """The penalty for V before IV or ii, ii before I, and a minor dominant before the tonic."""
    left, reached = chord_in_key(earlier, key), chord_in_key(later, key)
    degrees = left.root - key.tonic, reached.root - key.tonic
    is_minor = left.root + MINOR_THIRD in left.names
    if is_dominant(left, key.tonic):
        is_backward = degrees[1] in (FOURTH, SECOND) and reached.quality != "7"
    else:
        is_backward = degrees == (SECOND, ROOT) and is_minor
    is_unraised = degrees == (FIFTH, ROOT) and is_minor
    return w["backward-progression"] * is_backward + w["unraised-leading-tone"] * is_unraised


@lru_cache(maxsize=2**17)
def _melodic(
    voice: int,
    left: int,
    was: int,
    reached: int,
    midi: int,
    key: Key,
    in_phrase: bool,
    w: WeightSet,
) -> float:
    """The penalty for a voice's move from `was` in the chord `left` to `midi` in `reached`."""
    chords = chord_in_key(left, key), chord_in_key(reached, key)
    tones = spell(was, chords[0].names, key), spell(midi, chords[1].names, key)
    penalty = w["wide-leap"] * leading.is_wide_leap(*tones)
    if leading.is_augmented(*tones):
        penalty += w["augmented-interval" if in_phrase else "augmented-between-phrases"]
    if not in_phrase or was == midi:
        return penalty
    leaps = abs(midi - was) > 2
    for tone, chord in zip(tones, chords, strict=True):
        penalty += w["leap-at-dissonance"] * (leaps and tone.fifths not in chord.names)
    if chords[0].root != chords[1].root:
        if voice == BASS and leaps and (midi - was) % 12:
            penalty += w["leap-at-six-four"] * any(map(leading.is_six_four, chords, tones))
        if leading.leaves_leading_tone(voice, *tones, *chords, key):
            penalty += w["unresolved-leading-tone"]
    penalty += w["unresolved-seventh"] * leading.leaves_seventh(*tones, *chords)
    return penalty + w["false-relation"] * leading.makes_false_relation(*tones, *chords)


@lru_cache(maxsize=2**17)
def _doubling(number: int, pitches: tuple[int, ...], voice: int, key: Key, w: WeightSet) -> float:
    """The penalty for what a voice doubles, and for what the last to be chosen leaves out."""
    chord = chord_in_key(number, key)
    names = [spell(midi, chord.names, key).fifths for midi in pitches if midi > OPEN]
    own = [name for name in names if pitch_class(name) == pitches[voice] % 12]
    penalty = w["doubled-leading-tone"] * leading.doubles_leading_tone(chord, own, key)
    penalty += w["doubled-seventh"] * leading.doubles_seventh(chord, own)
    if len(names) == len(pitches):
        is_consonant = set(names) <= set(chord.names)
        penalty += w["missing-third"] * (is_consonant and leading.lacks_third(chord, names))
        penalty += w["thin-chord"] * (len(set(names)) < 3)
    return penalty


@cache
def _spacing(upper: int, lower: int, dyad: Dyad, w: WeightSet) -> float:
    is_wide = lower == upper + 1 and leading.are_too_far_apart(upper, dyad)
    return w["crossing"] * leading.are_crossed(dyad) + w["spacing"] * is_wide


@lru_cache(maxsize=2**17)
def _motion(upper: int, lower: int, left: Dyad, dyad: Dyad, in_phrase: bool, w: WeightSet) -> float:
    interval = "fifths" if (dyad[0] - dyad[1]) % 12 else "octaves"
    if leading.are_parallel(left, dyad):
        return w[f"parallel-{interval}" if in_phrase else "parallels-between-phrases"]
    if lower == upper + 1 and leading.overlap(left, dyad):
        return w["overlap" if in_phrase else "overlap-between-phrases"]
    is_outer = (upper, lower) == (SOPRANO, BASS)
    return w[f"hidden-{interval}"] * (is_outer and in_phrase and leading.are_hidden(left, dyad))
