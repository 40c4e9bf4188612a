"""What to compose, and with which learners."""

import re
from dataclasses import dataclass

from replication.errors import ReplicationError
from replication.score.model import Meter
from replication.score.pitch import Key, Mode, Pitch

_KEY = re.compile(r"([a-g])(#|♯|b|♭|[- ]?sharp|[- ]?flat|)[ :-]?(m|min|minor|maj|major|)")


@dataclass(frozen=True)
class Request:
    """The default learners are the paper's best for each task (section 4.1)."""

    key: Key
    meter: Meter
    bars: int = 16
    seed: int = 1
    draw: bool = True
    """Draw each duration from its distribution (section 3.4), or take the likeliest."""
    duration_learner: str = "J48"
    chord_learner: str = "NNge"
    pitch_learner: str = "NNge"


def parse_meter(text: str) -> Meter:
    match = re.fullmatch(r"\s*([1-9][0-9]?)\s*[/-]\s*([1-9][0-9]?)\s*", text)
    if match is None:
        raise ReplicationError(f"{text!r} is not a meter such as 4/4")
    return Meter(int(match[1]), int(match[2]))


def parse_key(text: str | None, mode: Mode | None) -> Key:
    """From `G`, `Bb`, `F#m`, `G minor` or `G:min`, and a mode that must not contradict it."""
    if text is None:
        return Key(0, mode or "major")
    match = _KEY.fullmatch(text.strip().lower())
    if match is None:
        raise ReplicationError(f"{text!r} is not a key such as G, Bb or 'F# minor'")
    letter, sign, quality = match.groups()
    stated: Mode = "major" if quality.startswith("maj") or text.endswith("M") else "minor"
    if quality and mode and stated != mode:
        raise ReplicationError(f"the key {text!r} is not {mode}")
    alter = 0 if not sign else 1 if sign.endswith(("#", "♯", "sharp")) else -1
    key = Key.on(Pitch(letter.upper(), alter, 4).fifths, stated if quality else mode or "major")
    if abs(key.fifths) > 7:
        raise ReplicationError(f"{key} has no key signature: use its enharmonic twin")
    return key
