"""Holding a piece to the texture of its plan, by feedback.

A model that is fed its own output drifts toward plain and average music (exposure bias; Ranzato et
al., 2016). So the odds of a quick note or a suspension rise while a piece has had fewer than its
plan asks for, and fall while it has had more. `log_probs` has the shape (decisions, classes).
"""

import numpy as np

from replication.generation.model.features import HOLD, REPEATED
from replication.generation.model.network import Float32s
from replication.generation.model.outline import Texture
from replication.generation.model.slots import ON_PULSE, Slot
from replication.generation.model.vocabulary import MEMBERS
from replication.generation.model.window import Past
from replication.score.performance import Floats, Integers
from replication.softmax import log_softmax
from replication.theory.voice_leading import SOPRANO

_MOST = 2.0
"""The correction is at most so many nats, since some passages have no room to make up a lack."""

USUAL_TEXTURE = Texture(0.12, 0.29, 0.3, 0.35, 0.11)
"""The average of Bach's chorales, for a piece that has no plan."""


def with_quick_notes(log_probs: Float32s, nats: Floats | float) -> Float32s:
    """A voice's log probabilities between the pulses, with a new note so much likelier."""
    log_probs[:, HOLD] -= np.clip(nats, -_MOST, _MOST)
    return log_softmax(log_probs)


def with_suspensions(
    log_probs: Float32s, nats: Floats | float, last: Integers, chords: Integers
) -> Float32s:
    """The same on a pulse, for staying on a `last` note that is outside the chord."""
    correction = np.clip(nats, -_MOST, _MOST) * (MEMBERS[chords, last % 12] == 0)
    log_probs[:, [HOLD, REPEATED]] += correction[:, None]
    return log_softmax(log_probs)


def with_texture(
    log_probs: Float32s,
    past: Past,
    chords: Integers,
    voice: int,
    slot: Slot,
    texture: Texture | None,
    gain: float,
) -> Float32s:
    """A voice's log probabilities in the search, corrected by `gain` nats for each note owed."""
    texture = texture or USUAL_TEXTURE
    if slot.phase != ON_PULSE:
        owed = texture[voice] * past.pulses - past.quick_notes[:, voice]
        return with_quick_notes(log_probs, gain * owed)
    owed = (texture.suspensions * past.pulses - past.suspensions) * (voice != SOPRANO)
    return with_suspensions(log_probs, gain * owed, past.notes[:, voice, 0], chords)
