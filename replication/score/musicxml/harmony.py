"""Reading chord symbols and Roman numerals: `<harmony>`, and numerals typed as text.

A symbol that makes no sense is kept as an unknown kind. It is no reason to refuse the notes.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from replication.errors import ReplicationError
from replication.score.model import Voice
from replication.score.musicxml import values
from replication.score.musicxml.document import Element
from replication.score.pitch import Interval, Key, parse_key
from replication.score.symbols import NO_CHORD, NUMERAL, ROMAN, ChordSymbol, Degree, Numeral, stages

_NAMED_KINDS = {"Neapolitan": "N", "Italian": "It", "French": "Fr", "German": "Ger"}
_LOWER_CASE_KINDS = ("minor", "diminished", "half-diminished", "major-minor")
_RAISED_DEGREES = {"natural minor": (), "harmonic minor": (7,), "melodic minor": (6, 7)}
_SIGNS = str.maketrans({"♭": "b", "♯": "#", "°": "o", "Ø": "ø", "%": "ø", "^": "M", "Δ": "M"})
_KEY_PREFIX = re.compile(r"([A-Ga-g][b#]?)(m?):")
_ROW = r"[b#]?[1-9](?:-[b#]?[1-9]){1,3}"
_ROWS = re.compile(rf"(?<![-0-9])(?!64)(?P<held>[5-8]?)(?P<rows>(?:{_ROW}){{1,3}})(?![-0-9])")
_FEWEST_TYPED = 3
"""Fewer words than this that look like numerals may be anything."""


def read_harmony(element: Element, onset: int, transposition: Interval) -> ChordSymbol | Numeral:
    """Return the chord symbol or numeral of a `<harmony>`."""
    # A polychord, or a numeral such as V/V, stacks several chords in one element.
    chords: list[dict[str, Element]] = [{}]
    for child in element:
        if child.tag in {"root", "numeral", "function"} and chords[-1]:
            chords.append({})
        chords[-1][str(child.tag)] = child
    try:
        return _harmony(element, chords, onset, transposition)
    except ReplicationError:
        return ChordSymbol(onset, 0, "unreadable")


def _harmony(
    element: Element, chords: Sequence[dict[str, Element]], onset: int, transposition: Interval
) -> ChordSymbol | Numeral:
    first = chords[0]
    kind = _kind(first)
    printed = first["kind"].get("text", "") if "kind" in first else ""
    inversion = values.whole(element.findtext("inversion") or "0", "inversion", 0, 6)
    degrees = tuple(map(_degree, element.iterfind("degree")))
    if "root" in first:
        # MuseScore writes a numeral that it cannot parse as the text of a chord with no root.
        if kind in {NO_CHORD, "other"} and not degrees and _is_numeral(printed):
            return typed_numeral(onset, printed)
        if kind == NO_CHORD:
            return ChordSymbol(onset, 0, NO_CHORD)
        root = _name(first["root"], transposition)
        bass = _name(first["bass"], transposition) if "bass" in first else None
        return ChordSymbol(onset, root, kind, bass, inversion, degrees)
    if "numeral" not in first and "function" not in first:
        return ChordSymbol(onset, 0, NO_CHORD if kind == NO_CHORD else "unreadable")
    shown = "/".join(map(_shown, chords))
    if kind == NO_CHORD and not shown:
        return ChordSymbol(onset, 0, NO_CHORD)
    typed = typed_numeral(onset, shown)
    key = _numeral_key(element, transposition) or typed.key
    match = NUMERAL.fullmatch(typed.text)
    # A text such as V65 says more than the kind that programs guess from its case.
    is_bare = match and match["degree"] + match["targets"] == typed.text
    is_whole = bool(stages(typed.text)) and not is_bare
    if is_whole or (kind in {NO_CHORD, "other"} and shown):
        return Numeral(onset, _tidy(typed.text + ("" if is_whole else printed)), key)
    text = "/".join(map(_root_numeral, chords))
    if kind in _NAMED_KINDS:
        return Numeral(onset, _NAMED_KINDS[kind] + "".join(text.partition("/")[1:]), key)
    return Numeral(onset, text, key, kind, inversion, degrees)


def _kind(chord: dict[str, Element]) -> str:
    return (chord["kind"].text or "major").strip() if "kind" in chord else "major"


def _name(element: Element, transposition: Interval) -> int:
    step, alter = (element.findtext(f"{element.tag!s}-{part}") for part in ("step", "alter"))
    return values.read_pitch(step, alter, "4", Interval(0, 0)).fifths + transposition.fifths


def _degree(element: Element) -> Degree:
    number = values.whole(element.findtext("degree-value"), "degree-value", 1, 15)
    sharps = values.whole(element.findtext("degree-alter") or "0", "degree-alter", -2, 2)
    return Degree((element.findtext("degree-type") or "add").strip(), number, sharps)


def _shown(chord: dict[str, Element]) -> str:
    """Return the text that the file prints for a numeral, which may be none."""
    if "function" in chord:
        return chord["function"].text or ""
    root = chord["numeral"].find("numeral-root") if "numeral" in chord else None
    text = "" if root is None else root.get("text", "")
    return _accidental(chord["numeral"]) + text if text.startswith(tuple("IViv")) else text


def _accidental(numeral: Element) -> str:
    sharps = values.whole(numeral.findtext("numeral-alter") or "0", "numeral-alter", -2, 2)
    return "#" * sharps + "b" * -sharps


def _root_numeral(chord: dict[str, Element]) -> str:
    """Return the numeral of a chord's root alone, in the case that its kind asks for."""
    if "numeral" not in chord:
        return typed_numeral(0, _shown(chord)).text
    numeral = chord["numeral"]
    number = values.whole(numeral.findtext("numeral-root"), "numeral-root", 1, 7)
    sign = _accidental(numeral)
    mode = (numeral.findtext("numeral-key/numeral-mode") or "").strip()
    if not sign and number >= 6 and mode in _RAISED_DEGREES:
        sign = "#" if number in _RAISED_DEGREES[mode] else "b"
    roman = ROMAN[number - 1]
    return sign + (roman.lower() if _kind(chord).startswith(_LOWER_CASE_KINDS) else roman)


def _numeral_key(element: Element, transposition: Interval) -> Key | None:
    key = element.find("numeral/numeral-key")
    if key is None:
        return None
    fifths = values.whole(key.findtext("numeral-fifths"), "numeral-fifths", -14, 14)
    is_minor = "minor" in (key.findtext("numeral-mode") or "")
    return Key(fifths + transposition.fifths, "minor" if is_minor else "major")


def typed_numeral(onset: int, text: str) -> Numeral:
    """Return a numeral as a user typed it, which may open with a key: `f#: vii°6`."""
    text, key = _tidy(text), None
    if prefix := _KEY_PREFIX.match(text):
        tonic, minor_sign = prefix.groups()
        with suppress(ReplicationError):
            key = parse_key(tonic, "minor" if minor_sign or tonic[0].islower() else "major")
            text = text[prefix.end() :]
    return Numeral(onset, text, key)


def _tidy(text: str) -> str:
    """Return a numeral in the plain signs of RomanText."""
    text = "".join(unicodedata.normalize("NFKC", text).translate(_SIGNS).split())
    text = re.sub(r"(?<=[iI])(/o|0)", "ø", text).replace("dim", "o")
    text = re.sub(r"(?<!\[)add[0-9]+", r"[\g<0>]", text)
    text = re.sub(r"(?<=[0-9])/(?=[0-9])|(?<=It|Fr)\+|(?<=Ger)\+", "", text)
    text = re.sub(r"[-‐‒–—−]+", "-", text).replace("♮3", "3")
    text = re.sub(r"(?<![IV])V\(64\)", "Cad64", text)
    text = re.sub(r"(?<=[IViv])\(([-0-9b#]+)\)", r"\1", text)
    text = re.sub(r"(?<![^:])(?:[Cc]ad\.?(?:[IVi](?=64))?|[CK])(?=64|6-5)", "Cad", text)
    # Pupils write the second half of 64-53 under its own note, with or without the dash.
    return "-" + text if text in {"53", "753"} else _ROWS.sub(_in_stacks, text)


def _in_stacks(match: re.Match[str]) -> str:
    """Return figures that were typed row by row, `6-5 4-3`, as stacks: `64-53`."""
    rows = [row.split("-") for row in re.findall(_ROW, match["rows"])]
    moves = (pair for row in rows for pair in pairwise(int(figure[-1]) for figure in row))
    if len(set(map(len, rows))) > 1 or any(abs(first - second) > 1 for first, second in moves):
        return match[0]
    return "-".join(match["held"] + "".join(stack) for stack in zip(*rows, strict=True))


def _is_numeral(text: str) -> bool:
    return len(text) < 40 and bool(stages(typed_numeral(0, text).text))


def numerals_in_words(words: Iterable[tuple[int, str]]) -> list[Numeral]:
    """Return the numerals among the words under a staff, if they are plainly an analysis."""
    numerals = [typed_numeral(onset, text) for onset, text in words if _is_numeral(text)]
    # Strings and positions are numbered alike, but an analysis has a tonic and a dominant.
    degrees = {re.sub("[^IV].*", "", numeral.text.upper()) for numeral in numerals}
    return numerals if len(numerals) >= _FEWEST_TYPED and {"I", "V"} <= degrees else []


def numerals_in_lyrics(voice: Voice) -> tuple[Voice, list[Numeral]]:
    """Return the voice without any verse that consists of numerals, and those numerals."""
    verses: dict[str, list[tuple[int, str]]] = {}
    for note in voice.notes:
        for syllable in note.lyrics:
            # A program takes the dash of `V4-3` for a hyphen, and moves the 3 to the next note.
            is_resolution = syllable.joins_before and syllable.text[-1:].isdigit()
            text = "-" + syllable.text if is_resolution else syllable.text
            verses.setdefault(syllable.verse, []).append((note.onset, text))
    for verse, words in verses.items():
        # A slip of the pen does not turn an analysis into words to sing.
        if sum(_is_numeral(text) for _, text in words[:10]) < 0.8 * len(words[:10]):
            continue
        if len(words) >= _FEWEST_TYPED and len({text for _, text in words}) > 1:
            notes = (
                note._replace(lyrics=tuple(each for each in note.lyrics if each.verse != verse))
                for note in voice.notes
            )
            return replace(voice, notes=tuple(notes)), [typed_numeral(*each) for each in words]
    return voice, []


def with_keys(numerals: Iterable[Numeral], changes: Sequence[int]) -> Iterator[Numeral]:
    """Carry each named key on to later numerals, until the signature changes at such a time."""
    key, named_at = None, 0
    for numeral in numerals:
        if numeral.key:
            key, named_at = numeral.key, numeral.onset
        elif any(named_at < change <= numeral.onset for change in changes):
            key = None
        yield numeral._replace(key=key)
