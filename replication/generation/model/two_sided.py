"""The features of a lower voice's note in a finished draft, with the music on both sides in view.

A voice is drawn again a pulse at a time. So on the pulse, its own note between the pulses is hidden
too. The classes and the terms are those of `features`.
"""

from collections.abc import Iterator

import numpy as np

from replication.generation.model.features import HOLD, MOVES, class_of, relations
from replication.generation.model.network import UNKNOWN, Rows, pack
from replication.generation.model.outline import OPEN, Outline
from replication.generation.model.vocabulary import (
    ABOVE_TONIC,
    CHORD_QUALITIES,
    MEMBERS,
    UNSET_CHORD,
)
from replication.generation.model.window import MIDDLES, Ahead, look_ahead
from replication.score.model import SATB
from replication.score.performance import Integers
from replication.theory.voice_leading import ALTO, BASS, TENOR

LOWER_VOICES = (BASS, ALTO, TENOR)

_WINDOW = np.arange(-2, 4)
_LAST, _NOW, _NEXT = 1, 2, 3
"""Places in the window."""

_NEARBY = 16
"""The texture is taken from so many slots on each side."""

_HELD = 20
"""The move of a voice that begins no note."""

_CLASSES = np.arange(len(MOVES))[None]


def last_notes(draft: Outline, at: Integers) -> Integers:
    """Each voice's pitch in the slots before `at`, from which a class makes its move."""
    before = draft.pitches[at - 1]
    return np.where((before > OPEN) & (at > 0)[:, None], before, MIDDLES)


def _activity(draft: Outline, ahead: Ahead, at: Integers) -> Integers:
    """How often each voice moves between the nearby pulses, in bins. This pulse does not count."""
    quick = np.cumsum(draft.struck & ahead.is_offbeat[:, None], axis=0)
    totals = np.vstack([np.zeros(len(SATB), np.int64), quick])
    first, end, last = ((at + step).clip(0, len(quick)) for step in (-_NEARBY, 2, _NEARBY + 1))
    counts = totals[at] - totals[first] + totals[last] - totals[end]
    return np.asarray(_NEARBY * counts // (last - first)[:, None])


def two_sided_rows(draft: Outline, ahead: Ahead, at: Integers, voice: int) -> Rows:
    """A row for each slot in `at`. Of `ahead`, only the places and keys are read."""
    count, rows = len(draft.slots), np.arange(len(at))
    slots = (at[:, None] + _WINDOW).clip(0, count - 1)
    is_inside = slots == at[:, None] + _WINDOW
    chords = np.where(is_inside, draft.chords[slots], UNSET_CHORD)
    pitches = draft.pitches[slots].clip(OPEN) * is_inside[..., None]
    struck = draft.struck[slots]
    hides_next = ahead.is_offbeat[slots[:, _NEXT]] & ~ahead.is_offbeat[at]
    pitches[:, _NOW, voice] = pitches[hides_next, _NEXT, voice] = OPEN
    is_known, now, target = pitches > OPEN, pitches[:, _NOW], _NEXT + hides_next
    last, coming = last_notes(draft, at), pitches[rows, target]
    own, own_next = last[:, voice, None], coming[:, voice, None]
    is_tied = ~struck[rows, target, voice, None] & (own_next > OPEN)
    own_later = pitches[rows, target + 1, voice, None]
    tonic, minor, chord = ahead.tonic[at, None], ahead.minor[at], chords[:, _NOW, None]
    root, quality = np.divmod(chord, len(CHORD_QUALITIES))

    def known(notes: Integers, values: Integers) -> Integers:
        return np.where(notes > OPEN, values, UNKNOWN)

    moves = np.where(struck[:, 1:], np.diff(pitches, axis=1).clip(-6, 6), _HELD)
    moves = np.where(is_known[:, 1:] & is_known[:, :-1], moves, UNKNOWN)
    members = known(pitches, MEMBERS[chords[..., None], pitches % 12])
    columns = {
        "place": ahead.place[at],
        "voice": np.array([voice]),
        "hides_next": 1 * hides_next,
        "is_tied": 1 * is_tied,
        "motion": np.array([draft.motion]),
        "activity": _activity(draft, ahead, at),
        "chords": ABOVE_TONIC[tonic, chords[:, _LAST:-1]],
        "quality": quality,
        "same_chords": 1 * (np.diff(chords[:, :-1]) == 0),
        "moves": moves[:, :-1].reshape(len(at), -1),
        "members": members[:, _LAST : _NEXT + 1].reshape(len(at), -1),
        "strikes": np.where(is_known[:, _NOW], struck[:, _NOW], 2) @ 3 ** np.arange(len(SATB)),
        "gaps": known(now, (now - own).clip(-24, 24)),
        "above_root": known(now, (now - root) % 12),
        "height": own,
        "own_moves": moves[..., voice],
        "own_degrees": known(
            pitches[..., voice], pack(minor, (pitches[..., voice] - tonic) % 12, 12)
        ),
        "own_above_root": np.hstack([(own - root) % 12, known(own_next, (own_next - root) % 12)]),
        "last_members": MEMBERS[chords[:, _LAST : _NOW + 1], own % 12],
        "next_members": MEMBERS[np.hstack([chord, chords[rows, target, None]]), own_next % 12],
        "span": known(own_next, (own_next - own).clip(-12, 12)),
    }

    reached, is_held = own + MOVES, _CLASSES == HOLD
    notes = reached % 12
    member = MEMBERS[chord, notes]
    # For each pitch class, how many voices have it in each slot of the window.
    sung = ((pitches % 12)[..., None] == np.arange(12)) & is_known[..., None]
    doubled = sung[:, _NOW].sum(axis=1)
    nearby = sung.sum(axis=(1, 2)) - doubled

    def distance(later: Integers, widest: int) -> Integers:
        """How far each candidate is from a later note, which gives 0 if it is unknown."""
        return np.where(later > OPEN, (later - reached).clip(-widest, widest) + widest + 1, 0)

    candidates = {
        "move": _CLASSES,
        "degree": pack(minor, (reached - tonic) % 12, 12),
        "pitch": (reached - 30).clip(0, 60),
        "to_next": pack(is_held, distance(own_next, 13), 28),
        "tie": pack(is_tied, reached == own_next, 2),
        "to_later": distance(own_later, 5),
        "above_root": (reached - root) % 12,
        "member": pack(is_held, member, 5),
        "next_member": pack(MEMBERS[chords[:, _NEXT, None], notes], member, 5),
        "doubled": pack(doubled[rows[:, None], notes], member, 5),
        "nearby": nearby[rows[:, None], notes].clip(0, 3),
    }
    is_placed = is_known[:, _NOW]
    sounding = np.where(is_placed, now, last)
    gaps = sounding[..., None] - reached[:, None]
    moves_on = is_placed & (coming != now) & (own_next > OPEN)
    will_be_parallel = ((gaps - (coming - own_next)[..., None]) % 12 == 0) & moves_on[..., None]
    to_others = relations(last, sounding, is_placed, reached, voice)
    for other, name in enumerate(SATB):
        candidates[name] = to_others[:, other]
        candidates[f"{name}_next"] = will_be_parallel[:, other] * (1 + np.abs(gaps[:, other]) % 12)
    return Rows(columns, candidates)


def two_sided_examples(piece: Outline) -> Iterator[tuple[Rows, Integers]]:
    """The rows and classes of a chorale, voice by voice."""
    ahead, at = look_ahead(piece), np.flatnonzero((piece.pitches > OPEN).all(axis=1))
    classes = class_of(piece.pitches[at] - last_notes(piece, at), piece.struck[at])
    for voice in LOWER_VOICES if len(at) else ():
        yield two_sided_rows(piece, ahead, at, voice), classes[:, voice]
