"""The key of a piece whose file does not give one."""

from statistics import correlation

from replication.score.model import Score
from replication.score.pitch import MODES, Key

# The share of passages that use each scale degree in the Kostka-Payne corpus (Temperley, 2007).
_PROFILES = {
    "major": (0.748, 0.060, 0.488, 0.082, 0.670, 0.460, 0.096, 0.715, 0.104, 0.366, 0.057, 0.400),
    "minor": (0.712, 0.084, 0.474, 0.618, 0.049, 0.460, 0.105, 0.747, 0.404, 0.067, 0.133, 0.330),
}
_FINAL_BASS_BONUS = 0.2
_SIGNATURE_BONUS = 0.1


def resolve_key(score: Score) -> tuple[Key, bool]:
    """The key, and whether it had to be inferred. The paper trusts the file (section 2.2)."""
    if score.key and score.key.mode:
        return score.key, False
    return infer_key(score), True


def infer_key(score: Score) -> Key:
    """The key whose profile fits best, favouring the final bass note and the signature.

    A modal signature is a sharp or flat away from the key's own, so those keys compete too.
    """
    time = [0] * 12
    last = (0, 0)
    for voice in score.voices:
        for note in voice.notes:
            if note.pitch:
                time[note.pitch.midi % 12] += note.duration
                last = max(last, (note.end, -note.pitch.midi))
    final_bass = -last[1] % 12

    def fit(key: Key) -> float:
        tonic = 7 * key.tonic % 12
        degrees = time[tonic:] + time[:tonic]
        return (
            (correlation(degrees, _PROFILES[key.mode or "major"]) if len(set(time)) > 1 else 0)
            + _FINAL_BASS_BONUS * (tonic == final_bass)
            + _SIGNATURE_BONUS * (score.key is not None and key.fifths == score.key.fifths)
        )

    # An empty signature may only mean that nobody entered one.
    signature = score.key.fifths if score.key else 0
    near = range(signature - 1, signature + 2) if signature else range(-6, 6)
    return max((Key(fifths, mode) for fifths in near for mode in MODES), key=fit)
