"""The examples of notes and chords, made by sliding the window along the corpus."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from replication.analysis.analysis import analyze
from replication.analysis.keys import infer_key
from replication.corpus.chorales import Chorale
from replication.errors import ReplicationError
from replication.generation.model import features
from replication.generation.model.features import VOICE_ORDER, class_of
from replication.generation.model.method import (
    CHORD,
    ROOT,
    SIXTEENTH,
    TUNE,
    TWO_SIDED,
    VOICE,
    Method,
)
from replication.generation.model.network import Examples, Rows, stacked
from replication.generation.model.outline import OPEN, Outline, texture_of
from replication.generation.model.plan import plan_examples, plan_of
from replication.generation.model.roots import root_examples
from replication.generation.model.sixteenths import sixteenth_examples
from replication.generation.model.slots import Phrases, cut, phrases_of
from replication.generation.model.two_sided import two_sided_examples
from replication.generation.model.vocabulary import ABOVE_TONIC, UNSET_CHORD, nearest_chord
from replication.generation.model.window import Ahead, Now, Past, concatenate, look_ahead, take_rows
from replication.score.model import SATB, Score
from replication.score.performance import Integers
from replication.score.pitch import Key
from replication.score.transposition import nearest_interval, transpose
from replication.theory.spans import ChordSpan, places_at
from replication.theory.voice_leading import ALTO, BASS, SOPRANO, TENOR

_SETTLED_VOICES = (
    (BASS,),
    (SOPRANO, BASS),
    (),
    (BASS,),
    (SOPRANO, ALTO),
    (SOPRANO, BASS),
    (SOPRANO, TENOR),
    (TENOR,),
    (SOPRANO, ALTO, BASS),
    (ALTO, BASS),
    (SOPRANO, ALTO, TENOR, BASS),
)
"""What a user may settle other than the soprano alone. Each piece is also learned with one."""

_BATCH_SIZE = 8000
"""How many slots get their features together, which bounds the memory."""


class AnalysedPiece(NamedTuple):
    """A piece of the corpus, with its phrases and the analyser's chords."""

    score: Score
    phrases: Phrases
    chords: Sequence[ChordSpan]

    @property
    def in_c(self) -> "AnalysedPiece":
        """The piece moved to C major or A minor, as the paper moves it."""
        interval = nearest_interval(-(self.score.key or Key(0)).fifths)
        score = transpose(self.score, interval)
        chords = [each._replace(root=(each.root + interval.semitones) % 12) for each in self.chords]
        return AnalysedPiece(score, phrases_of(replace(score, voices=score.voices[:1])), chords)


def analysed(chorale: Chorale) -> AnalysedPiece:
    _, score, key, is_certain = chorale
    if not is_certain:
        key = infer_key(score)
    bars = (bar._replace(key=_key_in(bar.key, score, key)) for bar in score.bars)
    score = replace(score, bars=tuple(bars))
    lead = replace(score, voices=score.voices[:1])
    return AnalysedPiece(score, phrases_of(lead), analyze(score, "chorale").chords)


def _key_in(signature: Key | None, score: Score, opening: Key) -> Key:
    """The key under a signature: the opening one, unless a new signature has moved it."""
    if signature is None or signature == score.key:
        return opening
    return Key(signature.fifths, signature.mode or opening.mode)


def outline_of(piece: AnalysedPiece, method: Method, *, follows_tune: bool = True) -> Outline:
    """A piece with everything settled. Unless it follows the tune, quick notes get no slots."""
    score, phrases, spans = piece
    onsets = [note.onset for phrase in phrases.notes for note in phrase if follows_tune]
    is_florid = method.style == "bach" and (method.proposals.own_rhythms or not follows_tune)
    outline = Outline.blank(cut(phrases, onsets, is_florid=is_florid))
    for voice in range(len(SATB)):
        outline = outline.with_voice(voice, score.voices[voice].notes)
    if method.proposals.chord_names:
        moments = np.array(
            [slot.onset + min(slot.duration, slot.pulse) / 4 for slot in outline.slots]
        )
        found = (spans[place] for place in places_at(spans, moments / score.resolution))
        chords = [nearest_chord(frozenset(span.tones), span.root) for span in found]
    else:
        sonorities = (outline.pitches % 12).tolist()
        chords = [nearest_chord(frozenset(notes), notes[BASS]) for notes in sonorities]
    outline = replace(outline, chords=np.array(chords))
    return replace(outline, texture=texture_of(outline))


class _Windows(NamedTuple):
    """The window at every slot of every piece, beside what the piece has there."""

    past: Past
    now: Now
    pieces: Integers


def _slide(outlines: Sequence[Outline]) -> _Windows:
    """The pieces are a batch, which moves on a slot at a time."""
    now = concatenate([Now(each.chords, each.pitches, each.struck) for each in outlines])
    ahead = concatenate([look_ahead(each) for each in outlines])
    sizes = np.array([len(each.slots) for each in outlines])
    at, left = np.cumsum(sizes) - sizes, sizes
    past, pasts, places = Past.blank(len(outlines)), [], []
    while len(at):
        pasts.append(past)
        places.append(at)
        past = take_rows(past.after(take_rows(now, at), take_rows(ahead, at)), left > 1)
        at, left = at[left > 1] + 1, left[left > 1] - 1
    in_order = take_rows(concatenate(pasts), np.argsort(np.concatenate(places)))
    return _Windows(in_order, now, np.repeat(np.arange(len(outlines)), sizes))


def _batches(windows: _Windows, ahead: Ahead) -> Iterator[tuple[Past, Now, Ahead, Integers]]:
    """The slots in which every voice sings."""
    full = np.flatnonzero((windows.now.pitches > OPEN).all(axis=1))
    for start in range(0, len(full), _BATCH_SIZE):
        at = full[start : start + _BATCH_SIZE]
        yield (
            take_rows(windows.past, at),
            take_rows(windows.now, at),
            take_rows(ahead, at),
            windows.pieces[at],
        )


def _as_examples(parts: Sequence[tuple[Rows, Integers, Integers]]) -> Examples:
    if not parts:
        raise ReplicationError("too little in four parts to learn from")
    rows, labels, pieces = zip(*parts, strict=True)
    return Examples(stacked(rows), np.concatenate(labels), np.concatenate(pieces))


def _numbered(
    pieces: Iterable[Iterable[tuple[Rows, Integers]]],
) -> list[tuple[Rows, Integers, Integers]]:
    """The rows and classes of each piece, with that piece's number."""
    return [
        (stacked([rows]), labels, np.full(len(labels), number))
        for number, parts in enumerate(pieces)
        for rows, labels in parts
    ]


def harmony_examples(
    outlines: Sequence[Outline], method: Method, *, augmented: bool = True
) -> tuple[Examples, Examples]:
    """The examples of chords and of the voices' notes, each under the soprano as a given tune.

    If they are `augmented`, each piece comes twice more: with the chords of its cadences known, as
    a plan gives them, and with other voices settled.
    """
    if method.proposals.backward:
        outlines = [each.backward() for each in outlines]
    views = [[each.masked([SOPRANO], planned=False) for each in outlines]]
    if augmented:
        views.append([each.masked([SOPRANO], planned=True) for each in outlines])
        views.append(
            [
                each.masked(_SETTLED_VOICES[number % len(_SETTLED_VOICES)], planned=False)
                for number, each in enumerate(outlines)
            ]
        )
    windows, chords, voices = _slide(outlines), [], []
    for view in views:
        for past, now, ahead, pieces in _batches(windows, concatenate(list(map(look_ahead, view)))):
            rows = stacked([features.chord_rows(past, ahead)])
            chords.append((rows, ABOVE_TONIC[ahead.tonic, now.chord], pieces))
            is_known = ahead.pitches > OPEN
            labels = class_of(now.pitches - past.notes[:, :, 0], now.struck)
            for voice in VOICE_ORDER:
                known = Now(now.chord, now.pitches * is_known, now.struck & is_known)
                if (at := ~is_known[:, voice]).any():
                    before = take_rows(past, at), take_rows(known, at), take_rows(ahead, at)
                    rows = stacked([features.voice_rows(*before, voice)])
                    voices.append((rows, labels[at, voice], pieces[at]))
                is_known[:, voice] = True
    unseen = () if method.proposals.phrases else features.PHRASING
    hidden = [
        *unseen,
        *(() if method.proposals.other_voices else features.OTHER_VOICES),
        *(() if method.proposals.intervals else features.INTERVALS),
    ]
    of_chords, of_voices = _as_examples(chords), _as_examples(voices)
    return (
        of_chords._replace(rows=of_chords.rows.without(unseen)),
        of_voices._replace(rows=of_voices.rows.without(hidden)),
    )


def tune_examples(outlines: Sequence[Outline]) -> Examples:
    tunes = [each.masked([SOPRANO], planned=True) for each in outlines]
    windows = _slide(
        [replace(each, chords=np.full_like(each.chords, UNSET_CHORD)) for each in tunes]
    )
    past, now, pieces = windows
    rows = features.tune_rows(past, concatenate(list(map(look_ahead, tunes))))
    labels = class_of(now.pitches - past.notes[:, :, 0], now.struck)[:, SOPRANO]
    is_open = np.array([slot.until >= 0 for each in tunes for slot in each.slots])
    return _as_examples([(rows, labels, pieces)]).where(is_open)


def all_examples(
    pieces: Sequence[AnalysedPiece], method: Method, borrowed: Sequence[AnalysedPiece] = ()
) -> dict[str, Examples]:
    """The datasets that a style needs, by name. Only Bach's composes tunes of its own.

    `borrowed` pieces are of another style. Their rows say so, and teach what the two share. Only
    with them are there enough rows for the prior on roots.
    """
    outlines = [outline_of(piece, method) for piece in [*pieces, *borrowed]]
    datasets = dict(zip((CHORD, VOICE), harmony_examples(outlines, method), strict=True))
    if borrowed:
        datasets[ROOT] = _as_examples(_numbered(map(root_examples, outlines)))
    for examples in datasets.values():
        examples.rows.columns["borrowed"][:] = examples.pieces >= len(pieces)
    if method.style == "hymn":
        return datasets
    even = [outline_of(piece, method, follows_tune=False) for piece in pieces]
    quick = _numbered(map(sixteenth_examples, even, [piece.score for piece in pieces]))
    if method.resamples:
        datasets[TWO_SIDED] = _as_examples(_numbered(map(two_sided_examples, even)))
    plans = [plan_of(each, piece.score.bars) for each, piece in zip(even, pieces, strict=True)]
    datasets |= {TUNE: tune_examples(even), **dict(plan_examples(plans))}
    return datasets | ({SIXTEENTH: _as_examples(quick)} if quick else {})
