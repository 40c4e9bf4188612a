"""The small values of MusicXML: numbers, pitches, keys, meters and directions."""

import re
from fractions import Fraction
from functools import lru_cache
from math import lcm

from replication.errors import ReplicationError
from replication.score.model import Meter, Sign, Syllable
from replication.score.musicxml.document import Element
from replication.score.pitch import STEPS, Interval, Key, Mode, Pitch

MAX_RESOLUTION = 10**12

_DECIMAL = re.compile(r"\s*[+-]?([0-9]{1,12}(\.[0-9]{0,20})?|\.[0-9]{1,20})\s*")
_MODES: dict[str, Mode] = {
    "major": "major",
    "ionian": "major",
    "minor": "minor",
    "aeolian": "minor",
}
_SOUND_SIGNS: dict[str, Sign] = {
    "segno": "segno",
    "coda": "coda",
    "tocoda": "to-coda",
    "fine": "fine",
    "dacapo": "da-capo",
    "dalsegno": "dal-segno",
}
_WORD_SIGNS: dict[Sign, re.Pattern[str]] = {
    "da-capo": re.compile(r"(d\.? ?c\.?|da capo)( ?al (fine|coda)\.?)?"),
    "dal-segno": re.compile(r"(d\.? ?s\.?|dal segno)( ?al (fine|coda)\.?)?"),
    "fine": re.compile(r"fine\.?"),
    "to-coda": re.compile(r"(to|al) coda"),
}
_BEAT_UNITS = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "16th": 0.25}
SOUND_ATTRIBUTES = {sign: attribute for attribute, sign in _SOUND_SIGNS.items()}


def decimal(text: str | None, name: str) -> Fraction:
    if text is None:
        raise ReplicationError(f"<{name}> is missing or empty")
    if not _DECIMAL.fullmatch(text):
        raise ReplicationError(f"<{name}> should be a number, not {text[:20]!r}")
    return Fraction(text.strip())


def whole(text: str | None, name: str, lowest: int, highest: int) -> int:
    number = decimal(text, name)
    if number.denominator != 1 or not lowest <= number <= highest:
        raise ReplicationError(
            f"<{name}> should be a whole number from {lowest} to {highest}, not {float(number):g}"
        )
    return int(number)


class Clock:
    """Turns lengths into ticks, and notes the finer resolution that any of them would need."""

    def __init__(self, resolution: int) -> None:
        self.resolution = self.needed = resolution

    def ticks(self, quarters: Fraction) -> int:
        self.needed = lcm(self.needed, quarters.denominator)
        if self.needed > MAX_RESOLUTION:
            raise ReplicationError(f"exact timing needs over {MAX_RESOLUTION:,} ticks a quarter")
        return int(quarters * self.resolution)


@lru_cache(maxsize=4096)
def read_pitch(
    step: str | None, alter: str | None, octave: str | None, transposition: Interval
) -> Pitch:
    """The pitch that sounds."""
    letter = (step or "").strip().upper()
    if letter not in set(STEPS):
        raise ReplicationError(f"<step> should be a letter from A to G, not {letter[:20]!r}")
    if decimal(alter or "0", "alter").denominator != 1:
        raise ReplicationError(f"microtones are not supported: <alter> is {alter}")
    written = Pitch(letter, whole(alter or "0", "alter", -3, 3), whole(octave, "octave", 0, 9))
    sounding = written.transposed(transposition)
    if not 0 <= sounding.midi <= 127:
        raise ReplicationError(f"{sounding} lies outside the range from C-1 to G9")
    return sounding


def read_transposition(element: Element) -> Interval:
    semitones = whole(element.findtext("chromatic"), "chromatic", -60, 60)
    octaves = whole(element.findtext("octave-change") or "0", "octave-change", -5, 5)
    if steps := element.findtext("diatonic"):
        fifths = 7 * semitones - 12 * whole(steps, "diatonic", -36, 36)
        # Exporters sometimes leave the steps at 0, which no real interval of this size has.
        if abs(fifths) < 12:
            return Interval(fifths, semitones + 12 * octaves)
    return Interval((7 * semitones + 6) % 12 - 6, semitones + 12 * octaves)


def read_key(element: Element) -> Key | None:
    """None for a signature that is not a run of sharps or flats."""
    fifths = element.findtext("fifths")
    if fifths is None:
        return None
    return Key(whole(fifths, "fifths", -35, 35), _MODES.get(_mode_name(element)))


def read_church_mode(score: Element) -> str:
    key = score.find(".//key")
    mode = "" if key is None else _mode_name(key)
    return "" if mode in {*_MODES, "none"} else mode


def _mode_name(key: Element) -> str:
    return (key.findtext("mode") or "").strip().lower()


def read_meter(element: Element) -> Meter | None:
    """A compound signature such as 3+2/8 counts as its sum. None stands for senza misura."""
    terms = [
        (whole(term, "beats", 1, 999), whole(beat_type.text, "beat-type", 1, 1024))
        for beats, beat_type in zip(
            element.iterfind("beats"), element.iterfind("beat-type"), strict=False
        )
        for term in (beats.text or "").split("+")
    ]
    if not terms:
        return None
    unit = lcm(*(beat_type for _, beat_type in terms))
    return Meter(sum(beats * unit // beat_type for beats, beat_type in terms), unit)


def read_lyric(element: Element) -> tuple[Syllable, ...]:
    """Empty if it has no text. Two syllables on one note are joined by an undertie."""
    text = "‿".join(each.text for each in element.iterfind("text") if each.text)
    place = (element.findtext("syllabic") or "").strip()
    syllable = Syllable(
        element.get("number", "1"),
        text,
        place if place in {"begin", "middle", "end"} else "single",
        element.find("extend") is not None,
    )
    return (syllable,) if text.strip() else ()


def read_tempo(element: Element) -> float | None:
    """Quarter notes a minute, from the playback data or else from a metronome mark."""
    marks = [(sound.get("tempo"), 1.0) for sound in element.iter("sound")] + [
        (
            mark.findtext("per-minute"),
            _BEAT_UNITS.get(mark.findtext("beat-unit") or "", 0)
            * (1 if mark.find("beat-unit-dot") is None else 1.5),
        )
        for mark in element.iter("metronome")
    ]
    speeds = (float(text) * unit for text, unit in marks if text and _DECIMAL.fullmatch(text))
    return next((speed for speed in speeds if speed > 0), None)


def read_signs(element: Element) -> set[Sign]:
    """The jumps and their targets in a <direction>, <sound> or <barline>."""
    signs: set[Sign] = {
        sign
        for sound in element.iter("sound")
        for attribute, sign in _SOUND_SIGNS.items()
        if sound.get(attribute, "no") != "no"
    }
    if signs:
        return signs
    # With no playback data, what is printed has to tell.
    words = " ".join(" ".join(each.text or "" for each in element.iter("words")).lower().split())
    signs = {sign for sign, pattern in _WORD_SIGNS.items() if pattern.fullmatch(words)}
    return signs or {_SOUND_SIGNS[str(symbol.tag)] for symbol in element.iter("segno", "coda")}
