"""The search for chords and voices: in each slot a chord, and then a note for each voice.

As in the 2009 paper's loop (section 3), the chord comes first, and each choice enters the windows
of those that follow. Whatever the outline has settled is kept. `log_probs` has the shape
(hypotheses, classes).
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from replication.generation.model import features
from replication.generation.model.features import HOLD, MOVES, REPEATED, VOICE_ORDER, class_of
from replication.generation.model.method import CHORD, SIXTEENTH, VOICE, Method
from replication.generation.model.network import Classifiers, Float32s
from replication.generation.model.outline import OPEN, REST, Mask, Outline
from replication.generation.model.sixteenths import SIXTEENTH_MOVES, divisible_slots, sixteenth_rows
from replication.generation.model.vocabulary import (
    ABOVE_TONIC,
    CHORDS,
    PITCH_CLASSES,
    UNSET_CHORD,
    chord_in_key,
)
from replication.generation.model.window import Ahead, Now, look_ahead, take_rows
from replication.generation.search.beam import Beam, GumbelNoise, truncated
from replication.generation.search.penalties import SILENCE, SlotPenalties, SlotVoicing
from replication.generation.search.texture import with_texture
from replication.generation.search.weights import weights_of
from replication.score.model import SATB
from replication.score.performance import Integers
from replication.theory import voice_leading as leading
from replication.theory.beats import WEAK
from replication.theory.chords import spell
from replication.theory.voice_leading import BASS

_SCORED_AFTER_OPEN = 3
"""For this many slots after an open note, settled notes are scored too, to rank the hypotheses."""

_IMPROBABLE = np.float32(-7)
"""Below this log probability, a classifier has seen too few examples to be trusted."""


def search(
    outline: Outline,
    classifiers: Classifiers,
    method: Method,
    noise: GumbelNoise,
    unlike: Sequence[Outline] = (),
    view: Outline | None = None,
) -> Outline:
    """Return the outline with everything settled. Likeness to any in `unlike` is penalised.

    The classifiers and the penalties read `view`, if that has less settled than the outline.
    """
    ordered = outline.backward() if method.proposals.backward else outline
    view = view or ordered
    ahead, beam = look_ahead(view), Beam(method.beam, noise)
    is_open = (ordered.pitches == OPEN).any(axis=1) | (ordered.chords == UNSET_CHORD)
    for index in range(len(ordered.slots)):
        at = slice(index, index + 1)
        here = take_rows(ahead, at)
        if is_open[max(0, index - _SCORED_AFTER_OPEN) : index + 1].any():
            penalties = SlotPenalties(view, index, method)
            _SlotSearch(ordered, index, here, beam, classifiers, method, penalties, unlike).run()
        else:
            beam.pass_slot(Now(ordered.chords[at], ordered.pitches[at], ordered.struck[at]), here)
    chords, pitches, struck = beam.drawn()
    made = replace(ordered, chords=chords, pitches=pitches, struck=struck)
    made = made.backward() if method.proposals.backward else made
    return replace(outline, chords=made.chords, pitches=made.pitches, struck=made.struck)


def _voicings(now: Now) -> list[SlotVoicing]:
    return list(map(SlotVoicing, now.chord.tolist(), now.pitches.tolist()))


class _SlotSearch:
    """The choices in one slot. A list of voicings is indexed by `beam.origins`."""

    def __init__(
        self,
        outline: Outline,
        index: int,
        ahead: Ahead,
        beam: Beam,
        classifiers: Classifiers,
        method: Method,
        penalties: SlotPenalties,
        unlike: Sequence[Outline],
    ) -> None:
        self._outline, self._index, self._ahead, self._beam = outline, index, ahead, beam
        self._classifiers, self._method, self._penalties = classifiers, method, penalties
        self._slot, self._settled = outline.slots[index], outline.pitches[index]
        self._weights = weights_of(method)
        self._before = beam.past.earlier.tolist()
        self._last = [SILENCE]
        if index:
            self._last = _voicings(beam.made_at(index - 1))
        self._far = [_voicings(beam.made_at(other)) for other in outline.jumps.get(index, ())]
        reprise = outline.reprises.get(index)
        self._reprise = None if reprise is None else _voicings(beam.made_at(reprise))
        # Having to differ at every step would force an alternative into strange chords.
        heeded = unlike if self._slot.is_sung and self._slot.strength != WEAK else ()
        taken = (SlotVoicing(each.chords[index], each.pitches[index]) for each in heeded)
        self._taken = [each for each in taken if each.chord != UNSET_CHORD]
        self._avoided = outline.avoided.get(index)

    def run(self) -> None:
        now = self._with_chord()
        for voice in VOICE_ORDER:
            if self._settled[voice] == REST:
                now.pitches[:, voice] = REST
            elif self._ahead.pitches[0, voice] == OPEN:
                now = self._with_voice(now, voice)
            elif self._index and self._outline.pitches[self._index - 1, voice] == OPEN:
                now = self._with_settled(now, voice)
        # Recombination keeps the beam varied. A new piece goes without it, since its hypotheses
        # still differ in the earlier notes that the classifiers see.
        states = None
        if self._method.strict:
            last = [self._last[origin].pitches for origin in self._beam.origins]
            pairs = zip(_voicings(now), last, strict=True)
            states = [(chord, *pitches, *before) for (chord, pitches), before in pairs]
        self._beam.finish_slot(now, self._ahead, states)

    def _likeness(self, matches: Iterable[bool]) -> float:
        """The penalty for doing as earlier alternatives did. It grows slowly with their number."""
        return self._weights["same-as-alternative"] * math.sqrt(sum(matches))

    def _with_chord(self) -> Now:
        beam, ahead, planned = self._beam, self._ahead, self._outline.chords[self._index]
        classes = self._classifiers[CHORD].log_probabilities(features.chord_rows(beam.past, ahead))
        log_probs = classes[:, ABOVE_TONIC[ahead.tonic[0], :CHORDS]]
        log_probs = truncated(log_probs, self._weights["improbable-choice"])
        if planned != UNSET_CHORD:
            log_probs -= self._weights["unplanned-chord"] * (np.arange(CHORDS) != planned)
        if self._outline.chord_costs is not None:
            log_probs -= self._outline.chord_costs[self._index]
        origins = beam.origins.tolist()

        def penalty(row: int, chord: int) -> float:
            cost = self._penalties.chord(self._last[origins[row]], chord)
            if self._reprise:
                is_new = chord != self._reprise[origins[row]].chord
                return cost + self._weights["reprise-new-chord"] * is_new
            root = PITCH_CLASSES[chord][0]
            return cost + self._likeness(PITCH_CLASSES[it.chord][0] == root for it in self._taken)

        _, chords = beam.extend(log_probs, penalty)
        count = len(chords)
        return Now(chords, ahead.pitches.repeat(count, axis=0), ahead.struck.repeat(count, axis=0))

    def _with_voice(self, now: Now, voice: int) -> Now:
        beam, settled = self._beam, self._settled
        last, origins = beam.past.notes[:, voice, 0], beam.origins.tolist()
        if settled[voice] > OPEN:
            return self._with_settled(now, voice)
        log_probs = self._log_probs(now, voice)
        must_strike = self._outline.must_strike[self._index]
        if must_strike or self._method.style == "hymn":
            # The words decide whether a pitch that stays is sung again or held.
            kept, lost = (REPEATED, HOLD) if must_strike else (HOLD, REPEATED)
            log_probs[:, kept] = np.logaddexp(log_probs[:, kept], log_probs[:, lost])
            log_probs[:, lost] = -np.inf
        if self._index in self._outline.constraints:
            # A classifier that has never met a written chord must not outvote it.
            rare = (log_probs < _IMPROBABLE) & np.isfinite(log_probs)
            share = self._weights["improbable-note-share"]
            log_probs[rare] = _IMPROBABLE + share * (log_probs[rare] - _IMPROBABLE)
        # The rules know the settled notes of every voice, even where the classifiers do not.
        voicings = _voicings(now._replace(pitches=np.where(settled > OPEN, settled, now.pitches)))
        reached = (last[:, None] + MOVES).tolist()

        def penalty(row: int, label: int) -> float:
            return self._note_penalty(origins[row], voicings[row], voice, reached[row][label])

        rows, classes = beam.extend(log_probs, penalty)
        now = take_rows(now, rows)
        now.pitches[:, voice], now.struck[:, voice] = last[rows] + MOVES[classes], classes != HOLD
        return now

    def _log_probs(self, now: Now, voice: int) -> Float32s:
        past = self._beam.past
        rows = features.voice_rows(past, now, self._ahead, voice)
        log_probs = self._classifiers[VOICE].log_probabilities(rows)
        texture, gain = self._outline.texture, self._weights["texture-gain"]
        log_probs = with_texture(log_probs, past, now.chord, voice, self._slot, texture, gain)
        return truncated(log_probs, self._weights["improbable-choice"])

    def _note_penalty(self, origin: int, now: SlotVoicing, voice: int, midi: int) -> float:
        last = self._last[origin]
        cost = self._penalties.note(self._before[origin], last, now, voice, midi)
        for far in self._far:
            cost += self._penalties.across_repeat(far[origin], now, voice, midi)
        if self._avoided and self._settled[voice] == OPEN:
            pitches = [*now.pitches[:voice], midi, *now.pitches[voice + 1 :]]
            cost += self._weights["same-as-redone"] * (pitches == self._avoided)
        if self._reprise:
            is_new = midi != self._reprise[origin].pitches[voice]
            return cost + self._weights["reprise-new-note"] * is_new
        if voice == BASS:
            cost += self._likeness((each.pitches[BASS] - midi) % 12 == 0 for each in self._taken)
        elif self._settled[BASS] != OPEN or self._index in self._outline.constraints:
            # Where the bass has little choice, an alternative can differ only in its voicing.
            cost += self._likeness(each.pitches[voice] == midi for each in self._taken)
        return cost

    def _with_settled(self, now: Now, voice: int) -> Now:
        """Add a settled note, and score each hypothesis by how well it leads to that note."""
        outline, index, beam = self._outline, self._index, self._beam
        midi, is_struck = int(self._settled[voice]), outline.struck[index, voice]
        moves: Integers = midi - beam.past.notes[:, voice, 0]
        if self._ahead.pitches[0, voice] != OPEN:
            # No classifier predicts a note that is in view, so the nearer is simply the better.
            weight = np.float32(self._weights["semitone-to-settled-note"])
            log_probs: Float32s = -weight * np.abs(moves, dtype=np.float32)[:, None]
        elif (outline.pitches[max(0, index - _SCORED_AFTER_OPEN) : index + 1] == OPEN).any():
            classes = class_of(moves, is_struck | (moves != 0))
            log_probs = self._log_probs(now, voice)[np.arange(len(classes)), classes, None]
        else:
            log_probs = np.zeros((len(moves), 1), np.float32)
        origins, voicings = beam.origins.tolist(), _voicings(now)
        rows, _ = beam.extend(
            log_probs, lambda row, _: self._note_penalty(origins[row], voicings[row], voice, midi)
        )
        now = take_rows(now, rows)
        # A note cannot be held over from another pitch.
        now.pitches[:, voice], now.struck[:, voice] = midi, is_struck | (moves[rows] != 0)
        return now


def draw_sixteenths(
    outline: Outline, is_open: Mask, classifiers: Classifiers, method: Method, noise: GumbelNoise
) -> Integers:
    """The move to a further note within each slot, or 0, in the shape (slots, voices)."""
    moves, at = np.zeros_like(outline.pitches), divisible_slots(outline)
    if not len(at) or SIXTEENTH not in classifiers:
        return moves
    for voice in VOICE_ORDER:
        rows = sixteenth_rows(outline, at, moves[at], voice)
        log_probs = classifiers[SIXTEENTH].log_probabilities(rows)
        drawn = SIXTEENTH_MOVES[noise.perturbed(log_probs).argmax(axis=1)]
        may_move = is_open[at, voice] & outline.struck[at + 1, voice] & (drawn != 0)
        for index, move in zip(at[may_move].tolist(), drawn[may_move].tolist(), strict=True):
            moves[index, voice] = move
            if method.rules and not _obeys_rules(outline, index, moves[index], voice):
                moves[index, voice] = 0
    return moves


def _obeys_rules(outline: Outline, index: int, moves: Integers, voice: int) -> bool:
    """Whether a quick note moves by step, and makes no clash, crossing or parallel."""
    now, after = outline.pitches[index : index + 2]
    moments: Sequence[list[int]] = [each.tolist() for each in (now, now + moves, after)]
    key = outline.slots[index].key
    names = chord_in_key(int(outline.chords[index]), key).names
    tones = [spell(moment[voice], names, key) for moment in moments]
    is_stepwise = all(leading.is_step(*pair) for pair in pairwise(tones))
    if leading.is_out_of_range(voice, tones[1].midi) or not is_stepwise:
        return False
    for other in set(range(len(SATB))) - {voice}:
        theirs = outline.written(index, other) or spell(moments[1][other], names, key)
        if abs(tones[1].fifths - theirs.fifths) == leading.CHROMATIC:
            return False
        dyads = [(moment[min(voice, other)], moment[max(voice, other)]) for moment in moments]
        if leading.are_crossed(dyads[1]) or any(leading.are_parallel(*d) for d in pairwise(dyads)):
            return False
    return True
