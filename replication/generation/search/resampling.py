"""Drawing the lower voices of a draft again, by pseudo-Gibbs sampling (Hadjeres et al., 2017).

The search chooses each note without knowing the next, and the bass without the inner voices. Here a
voice is drawn a pulse at a time, given the chords and all the other notes. Pulses that are not
neighbours are drawn together. A change that adds to the penalties is kept only by chance, as in the
Metropolis algorithm.
"""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from replication.generation.model.features import HOLD, MOVES
from replication.generation.model.method import TWO_SIDED, Method
from replication.generation.model.network import Classifiers
from replication.generation.model.outline import OPEN, Outline, Texture, texture_of
from replication.generation.model.two_sided import LOWER_VOICES, last_notes, two_sided_rows
from replication.generation.model.window import look_ahead
from replication.generation.search.beam import GumbelNoise, truncated
from replication.generation.search.penalties import SILENCE, SlotPenalties, SlotVoicing
from replication.generation.search.texture import USUAL_TEXTURE, with_quick_notes, with_suspensions
from replication.generation.search.weights import weights_of
from replication.score.performance import Integers

_SWEEPS = 4

_SPAN = 32
"""The texture's feedback counts the notes owed in so many pulses, however long the piece."""


def resampled(
    outline: Outline, draft: Outline, classifiers: Classifiers, method: Method, noise: GumbelNoise
) -> Outline:
    """A draft that the search has made of `outline`, with new lower voices over the same chords."""
    sampler = _Sampler(outline, draft, classifiers, method, noise)
    for _ in range(_SWEEPS):
        for voice in LOWER_VOICES:
            sampler.redraw(voice, 0)
            sampler.redraw(voice, 1)
    return sampler.draft


class _Sampler:
    def __init__(
        self,
        outline: Outline,
        draft: Outline,
        classifiers: Classifiers,
        method: Method,
        noise: GumbelNoise,
    ) -> None:
        self.draft = replace(draft, pitches=draft.pitches.copy(), struck=draft.struck.copy())
        self._classifier, self._weights = classifiers[TWO_SIDED], weights_of(method)
        self._ahead, self._noise = look_ahead(draft), noise
        self._pulses = np.cumsum(~self._ahead.is_offbeat)
        self._penalties = cache(partial(SlotPenalties, outline, method=method))
        self._jumps = {later: list(earlier) for later, earlier in outline.jumps.items()}
        for later, earlier in outline.jumps.items():
            for index in earlier:
                self._jumps.setdefault(index, []).append(later)

    def redraw(self, voice: int, parity: int) -> None:
        """Draw a voice again in the even pulses or in the odd ones."""
        pitches, struck = self.draft.pitches, self.draft.struck
        former, formerly_struck = pitches.copy(), struck.copy()
        is_chosen = self._pulses % 2 == parity
        for is_offbeat in (False, True):
            if len(at := np.flatnonzero(is_chosen & (self._ahead.is_offbeat == is_offbeat))):
                self._draw(at, voice, is_offbeat=is_offbeat)
        for pulse in np.unique(self._pulses[pitches[:, voice] != former[:, voice]]):
            start, end = np.searchsorted(self._pulses, [pulse, pulse + 1]).tolist()
            # The move out of the pulse counts too.
            affected = range(start, min(end + 1, len(pitches)))
            costs = [self._penalty(each, affected, voice) for each in (former, pitches)]
            if costs[1] > costs[0] and self._noise.perturbed(-np.array(costs)).argmax() == 0:
                pitches[start:end], struck[start:end] = (
                    former[start:end],
                    formerly_struck[start:end],
                )
        struck[1:, voice] |= np.diff(pitches[:, voice]) != 0

    def _draw(self, at: Integers, voice: int, *, is_offbeat: bool) -> None:
        draft, last = self.draft, last_notes(self.draft, at)[:, voice]
        rows = two_sided_rows(draft, self._ahead, at, voice)
        log_probs = self._classifier.log_probabilities(rows)
        owed = _SPAN * np.subtract(draft.texture or USUAL_TEXTURE, texture_of(draft))
        nats = Texture(*self._weights["texture-gain"] * owed)
        if is_offbeat:
            log_probs = with_quick_notes(log_probs, nats[voice])
        else:
            log_probs = with_suspensions(log_probs, nats.suspensions, last, draft.chords[at])
        log_probs = truncated(log_probs, self._weights["improbable-choice"])
        log_probs[draft.must_strike[at], HOLD] = -np.inf
        classes = self._noise.perturbed(log_probs).argmax(axis=1)
        draft.pitches[at, voice] = last + MOVES[classes]
        draft.struck[at, voice] = classes != HOLD

    def _penalty(self, pitches: Integers, indices: range, voice: int) -> float:
        def voicing(index: int) -> SlotVoicing:
            if index < 0:
                return SILENCE
            return SlotVoicing(self.draft.chords.item(index), pitches[index].tolist())

        total = 0.0
        for index in indices:
            penalties, now = self._penalties(index), voicing(index)
            midi = now.pitches[voice]
            before, last = voicing(index - 2).pitches, voicing(index - 1)
            total += penalties.note(before, last, now, voice, midi)
            others = now._replace(pitches=[*now.pitches[:voice], OPEN, *now.pitches[voice + 1 :]])
            for far in self._jumps.get(index, ()):
                total += penalties.across_repeat(voicing(far), others, voice, midi)
        return total
