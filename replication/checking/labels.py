"""Comparing the Roman numerals or the figures of an exercise with its notes."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from replication.checking.faults import Finding
from replication.checking.harmonies import LONGEST_DELAY, Harmony, Sung, is_chord
from replication.score.figures import typed_figures
from replication.score.model import Score
from replication.score.musicxml.harmony import numerals_in_lyrics, with_keys
from replication.score.pitch import Key, note_name
from replication.score.symbols import NUMERAL, BassFigure, FiguredBass, Numeral, stages
from replication.theory.chords import interval_number
from replication.theory.symbol_chords import WrittenChord
from replication.theory.voice_leading import BASS, CHROMATIC
from replication.theory.written import written_harmony

_FEWEST_INVERSIONS = 3
"""Numerals that leave out so many inversions, and give none, are meant to name only roots."""


class _Passage(NamedTuple):
    """The notes that a label describes."""

    harmony: Harmony
    voices: dict[int, list[Sung]]

    @classmethod
    def under(cls, chord: WrittenChord, harmonies: Sequence[Harmony]) -> "_Passage":
        place = max(0, bisect_right(harmonies, chord.onset, key=lambda each: each.onset) - 1)
        harmony = harmonies[place]
        voices = {}
        for voice, members in enumerate(harmony.members):
            sung = [*(moment.voices[voice] for moment in harmony.moments), *members]
            notes = [n for n in sung if n and n.note.end > chord.onset and n.note.onset < chord.end]
            if notes:
                voices[voice] = notes
        return cls(harmony, voices)

    def has(self, chord: WrittenChord) -> bool:
        """Whether each voice has a note of the chord, and none that it needs is lacking."""
        sung = ({each.tone.fifths for each in notes} for notes in self.voices.values())
        return all(own & set(chord.names) for own in sung) and not self.lacks(chord)

    def resolved(self, chord: WrittenChord, harmonies: Sequence[Harmony]) -> "_Passage":
        """The passage with the notes to which its suspensions fall, while the bass stays.

        A numeral names the chord of resolution. So `V` may stand under a 4–3, or for the whole of
        a cadential six-four and its dominant.
        """
        place = bisect_right(harmonies, self.harmony.onset, key=lambda each: each.onset)
        bass, voices = self.harmony.bass, dict(self.voices)
        for later in harmonies[place : place + LONGEST_DELAY]:
            if not (bass and later.bass and later.bass.tone.fifths == bass.tone.fifths):
                break
            if later.onset >= chord.end and is_chord(self.harmony.moments[0].names):
                break
            for voice, new in later.main_notes().items():
                if voice in voices and 0 <= voices[voice][-1].tone.midi - new.tone.midi <= 2:
                    voices[voice] = [*voices[voice], new]
        return self._replace(voices=voices)

    def lacks(self, chord: WrittenChord) -> bool:
        """A fifth may be left out, and a missing third is another rule's fault."""
        needed = {n for n in chord.needed if interval_number(n - chord.names[0]) not in (3, 5)}
        return not needed <= {each.tone.fifths for notes in self.voices.values() for each in notes}

    def stands_on(self, bass: int | None, names: Sequence[int]) -> bool:
        lowest = min(self.voices.values(), key=lambda notes: notes[0].tone.midi)
        lines = (lowest, self.voices.get(BASS, lowest))
        firsts = (next((n for n in notes if n.tone.fifths in names), notes[0]) for notes in lines)
        return any(bass is None or (sung.tone.fifths - bass) % CHROMATIC == 0 for sung in firsts)

    def finding(self, rule: str, tick: int, label: str, chord: WrittenChord) -> Finding:
        notes = [
            (voice, next((n for n in own if n in self.harmony.members[voice]), own[0]))
            for voice, own in self.voices.items()
        ]
        sung = "–".join(note_name(each.tone.fifths) for _, each in reversed(notes))
        meant = "–".join(map(note_name, chord.names))
        bass = "" if chord.bass is None else f" with {note_name(chord.bass)} in the bass"
        return Finding(rule, tick, f"{label} means {meant}{bass}, but the notes are {sung}.", notes)


def label_faults(
    score: Score, harmonies: Sequence[Harmony], stated: Key | None
) -> Iterator[Finding]:
    numerals, basses = _labels(score)
    if numerals:
        # The numerals count from whichever key suits most of them.
        keys = [stated] if stated else _likely_keys(score, harmonies)
        readings = (
            _numerals(score, numerals, harmonies, key, has_figures=bool(basses)) for key in keys
        )
        yield from min(map(list, readings), key=len)
    yield from _figures(score, basses, harmonies)


def unread_numerals(score: Score, key: Key) -> list[str]:
    """A remark on each numeral that is not understood, and so is not marked."""
    labelled = replace(score, symbols=tuple(_labels(score)[0]))
    return written_harmony(labelled, [key] * len(score.bars)).remarks


def _labels(score: Score) -> tuple[list[Numeral], list[FiguredBass]]:
    """The score's numerals and figures. Pupils type either as lyrics, in any format."""
    numerals = [each for each in score.symbols if isinstance(each, Numeral)]
    if not numerals:
        typed = (numerals_in_lyrics(voice)[1] for voice in reversed(score.voices))
        numerals = list(with_keys(next(filter(None, typed), []), ()))
    basses = [each for each in score.symbols if isinstance(each, FiguredBass)]
    words = [(note.onset, each.text) for note in score.voices[BASS].notes for each in note.lyrics]
    return numerals, basses or typed_figures(words, score)


def _likely_keys(score: Score, harmonies: Sequence[Harmony]) -> list[Key]:
    signed = [Key(score.key.fifths, "major"), Key(score.key.fifths, "minor")] if score.key else []
    return list(dict.fromkeys([*(harmony.key for harmony in harmonies), *signed]))


def _numerals(
    score: Score,
    numerals: Sequence[Numeral],
    harmonies: Sequence[Harmony],
    key: Key,
    *,
    has_figures: bool,
) -> Iterator[Finding]:
    labelled = replace(score, symbols=tuple(numerals))
    chords = written_harmony(labelled, [key] * len(score.bars)).chords
    passages = [_Passage.under(chord, harmonies) for chord in chords]
    matches = [NUMERAL.fullmatch(text) for each in numerals for text in stages(each.text)[:1]]
    is_cased = len({match["degree"][-1].islower() for match in matches if match}) > 1
    inversions = sum(bool(passage.harmony.inversion) for passage in passages)
    is_bare = all(len(chord.names) == 3 and chord.bass == chord.names[0] for chord in chords)
    only_roots = is_bare and (has_figures or inversions >= _FEWEST_INVERSIONS)
    for chord, passage in zip(chords, passages, strict=True):
        numeral = numerals[bisect_right(numerals, chord.onset, key=lambda each: each.onset) - 1]
        if len(passage.voices) < 3:
            continue
        meant = _as_sung(chord, passage, numeral, is_cased=is_cased)
        if only_roots:
            # Such a numeral says nothing of the bass, or of a seventh.
            sounding = passage.harmony.chord.names if passage.harmony.chord else ()
            names = sounding if sounding[:3] == meant.names else meant.names
            meant = meant._replace(bass=None, names=names)
        is_sung = passage.has(meant) or passage.resolved(chord, harmonies).has(meant)
        if not (is_sung and passage.stands_on(meant.bass, meant.names)):
            label = f"In {numeral.key or key}, {numeral.text}"
            yield passage.finding("wrong-numeral", chord.onset, label, meant)


def _as_sung(
    chord: WrittenChord, passage: _Passage, numeral: Numeral, *, is_cased: bool
) -> WrittenChord:
    """The chord with the accidentals that a numeral leaves unsaid taken from the notes.

    Many books write every numeral in capitals, and many pupils leave out the ° of vii°.
    """
    is_altered = numeral.text.startswith(("b", "#", "N", "It", "Fr", "Ger")) or "/" in numeral.text
    if is_altered and not is_cased:
        return chord
    said = {0, 1} if is_cased else set()
    if any(sign in numeral.text for sign in "oø+") or (is_cased and numeral.text[:1].isupper()):
        said.add(2)
    sung = {
        each.tone.fifths % CHROMATIC: each.tone.fifths
        for own in passage.voices.values()
        for each in reversed(own)
    }
    changed = {
        name: name if member in said else sung.get(name % CHROMATIC, name)
        for member, name in enumerate(chord.names)
    }
    return chord._replace(
        names=tuple(changed.values()),
        bass=None if chord.bass is None else changed[chord.bass],
        needed=tuple(changed[name] for name in chord.needed),
    )


def _figures(
    score: Score, line: Sequence[FiguredBass], harmonies: Sequence[Harmony]
) -> Iterator[Finding]:
    basses = {each.onset: each for each in line}
    figured = sum(bool(each.figures) for each in basses.values())
    if not figured:
        return
    found: dict[bool, list[Finding]] = {True: [], False: []}
    for chord in written_harmony(replace(score, symbols=tuple(basses.values())), []).chords:
        passage, figures = _Passage.under(chord, harmonies), basses[chord.onset].figures
        if len(passage.voices) == 4 and not _fits_figures(chord, passage, figures):
            numbers = "/".join(str(figure.number or "–") for figure in figures)
            label = f"The figuring {numbers}" if figures else "A bass with no figure"
            found[bool(figures)].append(passage.finding("wrong-figure", chord.onset, label, chord))
    yield from found[True]
    # An exercise may figure only a few chords, such as its cadence.
    if len(found[False]) <= figured:
        yield from found[False]


def _fits_figures(chord: WrittenChord, passage: _Passage, figures: Sequence[BassFigure]) -> bool:
    if not any(figure.number for figure in figures):
        # The note may pass, or stand under a line that holds the last chord.
        is_triad = len(chord.names) == 3 and chord.names[0] == chord.bass
        return chord.onset > passage.harmony.onset or not is_triad or passage.has(chord)
    if passage.voices[BASS][0].note.onset < chord.onset:
        # Later figures over one note say only what changes, as in 8 7.
        return not passage.lacks(chord)
    return passage.has(chord)
