"""The features of notes and chords, defined once for both training and search.

A degree is in semitones above the tonic, and a move in semitones from a voice's last note. The
class of a note is its move, or `HOLD`. A member is as in `MEMBERS`. Every array has a row for each
hypothesis or example. The features' names and values are fixed by the stored models.
"""

import numpy as np

from replication.generation.model.network import UNKNOWN, Arrays, Rows, pack
from replication.generation.model.outline import OPEN, Mask
from replication.generation.model.vocabulary import (
    ABOVE_TONIC,
    CHORD_QUALITIES,
    CHORDS,
    MEMBERS,
    UNSET_CHORD,
)
from replication.generation.model.window import PLACE, Ahead, Now, Past
from replication.score.model import SATB
from replication.score.performance import Integers
from replication.theory.voice_leading import ALTO, BASS, SOPRANO, TENOR

VOICE_ORDER = (SOPRANO, BASS, ALTO, TENOR)
"""The outer voices first, as a harmony class is taught."""

WIDEST = 16
MOVES = np.array([*range(-WIDEST, WIDEST + 1), 0])
"""The move that each class of note makes."""

REPEATED, HOLD = WIDEST, len(MOVES) - 1

OTHER_VOICES = ("gaps", "intervals", "moves_now", "members_now", "lacking", "doubled", *SATB)
PHRASING = ("since", "until", "line", "lines_left", "goal", "goal_chord", "to_goal")
INTERVALS = ("move", "return", "moves", "last_moves")
"""What three of the proposals add."""

_CLASSES = np.arange(len(MOVES))[None]
_TIME_BINS = np.searchsorted([0, 2, 4, 8, 16, 32], np.arange(100))
"""The bin of each time since or until a note sounds."""

_ROOTS, _QUALITIES = np.divmod(np.arange(CHORDS + 1), len(CHORD_QUALITIES))
_NO_DEGREE = _SAME_CHORD = 12
"""Each is one more value, after the twelve degrees or moves of a root."""

_DEGREE_VALUES = 13
_MEMBER_VALUES = 5
"""A note is outside a chord, or its root, third, fifth or seventh."""

_MEMBER_IN = np.vstack([MEMBERS[:CHORDS].T, np.full(CHORDS, _MEMBER_VALUES)])
"""Indexed by degree and chord: the member, with one more value for `_NO_DEGREE`."""

_HAS = (MEMBERS[:CHORDS].T > 0).astype(np.float32)
"""Indexed by degree and chord. A product with it counts each chord's notes among some degrees."""

_ROOT_MOVES = (_ROOTS[:CHORDS] - _ROOTS[:, None]) % 12
_PROGRESSIONS = pack(_ROOT_MOVES, _QUALITIES[:CHORDS], len(CHORD_QUALITIES))
"""Indexed by two chords: the move of the root, with the quality reached."""
_PROGRESSIONS[UNSET_CHORD] = CHORDS

_SAMENESS = 1 * (_ROOT_MOVES == 0) + np.eye(CHORDS + 1, CHORDS, dtype=np.int64)
"""Indexed by two chords: 0 for different roots, 1 for the same root, and 2 for the same chord."""

_CROSSED, _CLOSE, _WIDE, _PARALLEL, _UNPLACED = range(5)
"""How a candidate note stands to another voice. `_WIDE` is an octave or more."""


def class_of(move: Integers, struck: Mask) -> Integers:
    """The class of a note. A wider leap than any class counts as the widest."""
    return np.where(struck, move.clip(-WIDEST, WIDEST) + WIDEST, HOLD)


def _degrees(pitches: Integers, ahead: Ahead) -> Integers:
    """Each note's degree, or `_NO_DEGREE`."""
    return np.where(pitches > OPEN, (pitches - ahead.tonic[:, None]) % 12, _NO_DEGREE)


def _in_mode(degrees: Integers, ahead: Ahead) -> Integers:
    """Degrees that are told apart by the mode."""
    return ahead.minor * _DEGREE_VALUES + degrees


def _members(first: Integers, second: Integers) -> Integers:
    """For each chord, which members two degrees would be."""
    return np.asarray(pack(_MEMBER_IN[first], _MEMBER_IN[second], _MEMBER_VALUES + 1))


def _by_degree(times: Integers, ahead: Ahead) -> Integers:
    """Times for the twelve pitch classes, binned and from the tonic up."""
    order = (ahead.tonic[:, None] + np.arange(12)) % 12
    return _TIME_BINS[np.minimum(times[np.arange(len(times))[:, None], order], 99)]


def _shared(past: Past, ahead: Ahead) -> Arrays:
    """The columns that chords and notes both have."""
    recent = ABOVE_TONIC[ahead.tonic[:, None], past.chords]
    return {
        **dict(zip(PLACE, ahead.place.T, strict=True)),
        "last_chord": recent[:, 0],
        "roots": _in_mode(_ROOTS[recent[:, :3]], ahead),
        "chord_length": np.minimum(past.chord_length, 17),
        "soprano_ahead": _in_mode(_degrees(ahead.soprano[:, :3], ahead), ahead),
        "borrowed": np.zeros(1, np.int64),
        "waits": ahead.waits,
        "motion": ahead.motion[:, 1:],
        "bass_ahead": _degrees(ahead.bass, ahead),
        "goal": _in_mode(_degrees(ahead.goal, ahead), ahead),
        "goal_chord": ABOVE_TONIC[ahead.tonic, ahead.goal_chord],
    }


def _steps(later: Integers, earlier: Integers, widest: int) -> Integers:
    """The move between two pitches, clipped, or `UNKNOWN` if either is open."""
    steps = np.minimum(np.maximum(later - earlier, -widest), widest)
    return np.where((later > OPEN) & (earlier > OPEN), steps, UNKNOWN)


def chord_rows(past: Past, ahead: Ahead) -> Rows:
    """What predicts a slot's chord."""
    last = past.notes[:, :, 0]
    recent = ABOVE_TONIC[ahead.tonic[:, None], past.chords]
    sung, settled = _degrees(last, ahead), _degrees(ahead.pitches, ahead)
    tune = np.hstack([ahead.pitches[:, :1], ahead.soprano])
    coming = _degrees(tune, ahead)
    since_sounded = _by_degree(past.since_sounded, ahead)
    until_sounds = _by_degree(ahead.until_sounds, ahead)
    members = MEMBERS[past.chords[:, :1], last % 12]
    # A voice that is outside the chord mostly goes on by step, and the next chord has to suit it.
    is_outside = np.zeros((len(last), 12), np.float32)
    is_outside[np.arange(len(last))[:, None], sung] = members == 0
    columns = {
        **_shared(past, ahead),
        "kinds": _QUALITIES[recent[:, :2]],
        "older_chord": recent[:, 1],
        "last_degrees": _in_mode(sung, ahead),
        "last_members": members,
        "last_moves": _steps(last, past.notes[:, :, 1], 8),
        "last_lengths": np.minimum(past.lengths[:, :, 0], 9),
        "bass_height": last[:, BASS] // 2,
        "earlier_tune": _degrees(past.notes[:, SOPRANO, 1:3], ahead),
        "given": _in_mode(settled, ahead),
        "given_moves": np.where(ahead.struck, _steps(ahead.pitches, last, 8), -UNKNOWN),
        "tune_moves": _steps(tune[:, 1:4], tune[:, :3], 8),
        "later_tune": coming[:, 4:],
        "activity": (10 * past.activity[:, [SOPRANO, BASS]]).astype(np.int64),
        "heard": since_sounded // 3,
        "due": until_sounds // 3,
    }
    common_tones, resolved_tones = (since_sounded == 0) @ _HAS, is_outside @ _HAS
    candidates = {
        "chord": pack(ahead.minor, np.arange(CHORDS), CHORDS),
        "progression": _PROGRESSIONS[recent[:, 0]],
        "sameness": pack(_SAMENESS[recent[:, 1]], _SAMENESS[recent[:, 0]], 3),
        "to_goal": _PROGRESSIONS[columns["goal_chord"]] // len(CHORD_QUALITIES),
        "tune": _members(coming[:, 0], coming[:, 1]),
        "tune_around": _members(coming[:, 2], sung[:, SOPRANO]),
        "bass": _members(settled[:, BASS], sung[:, BASS]),
        "inner": _members(settled[:, ALTO], settled[:, TENOR]),
        "kept": pack(common_tones, resolved_tones, len(SATB) + 1).astype(np.int64),
        # How many of the chord's notes have not sounded lately and will not soon.
        "foreign": (((since_sounded > 4) & (until_sounds > 4)) @ _HAS).astype(np.int64),
    }
    return Rows(columns, candidates)


def _melodic_rows(past: Past, ahead: Ahead, voice: int) -> Rows:
    """The features of a voice's own last notes."""
    own = past.notes[:, voice]
    reached = own[:, :1] + MOVES
    degrees = (reached - ahead.tonic[:, None]) % 12
    columns = {
        "height": own[:, 0],
        "degrees": _in_mode(_degrees(own[:, :3], ahead), ahead),
        "moves": _steps(own[:, :4], own[:, 1:5], 12),
        "lengths": np.minimum(past.lengths[:, voice], 13),
    }
    candidates = {
        "move": _CLASSES,
        "degree": pack(ahead.minor, degrees, 12),
        "pitch": np.minimum(np.maximum(reached - 30, 0), 60),
        "return": np.minimum(np.maximum(reached - own[:, 1:2], -9), 9) + 9,
    }
    return Rows(columns, candidates)


def voice_rows(past: Past, now: Now, ahead: Ahead, voice: int) -> Rows:
    """What predicts a voice's note, once the slot has its chord and perhaps other voices."""
    last, rows = past.notes[:, :, 0], np.arange(len(now.chord))[:, None]
    own, is_placed = last[:, voice, None], now.pitches > OPEN
    sounding = np.where(is_placed, now.pitches, last)
    reached = own + MOVES
    notes = reached % 12
    chord, root = now.chord[:, None], _ROOTS[now.chord][:, None]
    members = MEMBERS[chord, sounding % 12]
    # How many voices have each pitch class. Those still to move are counted in a last column.
    doubled = np.zeros((len(last), 12 + 1), np.int64)
    for placed in np.where(is_placed, sounding % 12, 12).T:
        doubled[rows[:, 0], placed] += 1
    is_lacking = (MEMBERS[now.chord] > 0) & (doubled[:, :12] == 0)
    root_move = (root[:, 0] - _ROOTS[past.chords[:, 0]]) % 12
    melodic = _melodic_rows(past, ahead, voice)
    tune = np.hstack([ahead.pitches[:, :1], ahead.soprano[:, :1]])
    columns = {
        **_shared(past, ahead),
        **melodic.columns,
        "voice": np.array([voice]),
        "chord": ABOVE_TONIC[ahead.tonic, now.chord],
        "kind": _QUALITIES[now.chord],
        "root_move": np.where(now.chord == past.chords[:, 0], _SAME_CHORD, root_move),
        "above_root": (last - root) % 12,
        "own_above_root": (own - root) % 12,
        "was_member": MEMBERS[past.chords[:, :1], own % 12],
        "is_member": MEMBERS[chord, own % 12],
        "were_members": MEMBERS[past.chords[:, :1], last % 12],
        "gaps": np.minimum(np.maximum(sounding - own, -24), 24),
        "intervals": np.abs(last - own) % 12,
        # A held note gets the value below `UNKNOWN`.
        "moves_now": np.where(now.struck, _steps(now.pitches, last, 8), UNKNOWN - is_placed),
        "members_now": np.where(is_placed, (sounding - root) % 12, UNKNOWN),
        # One bit for each member that no voice has yet.
        "lacking": (is_lacking << MEMBERS[now.chord]).sum(axis=1),
        "last_moves": _steps(last, past.notes[:, :, 1], 5),
        "last_lengths": np.minimum(past.lengths[:, :, 0], 7),
        "tune_move": _steps(tune[:, 1], tune[:, 0], 8),
        "tune_next": np.where(tune[:, 1:] > OPEN, (tune[:, 1:] - root) % 12, UNKNOWN),
        "bass_move": _steps(ahead.bass[:, 0], ahead.pitches[:, BASS], 8),
        "activity": (10 * past.activity[:, voice]).astype(np.int64),
        "all_activity": (5 * past.activity.sum(axis=1)).astype(np.int64),
    }
    is_held = _CLASSES == HOLD
    candidates = {
        **melodic.candidates,
        "above_root": (reached - root) % 12,
        "member": pack(is_held, MEMBERS[chord, notes], _MEMBER_VALUES),
        "doubled": pack(doubled[rows, notes], MEMBERS[chord, notes], _MEMBER_VALUES),
        "heard": _TIME_BINS[np.minimum(past.since_sounded[rows, notes], 99)],
        "due": _TIME_BINS[ahead.until_sounds[rows % len(ahead.until_sounds), notes]],
    }
    columns["members_now"] = np.hstack([columns["members_now"], members * is_placed])
    to_others = relations(last, sounding, is_placed, reached, voice)
    return Rows(columns, candidates | dict(zip(SATB, to_others.swapaxes(0, 1), strict=True)))


def relations(
    last: Integers, sounding: Integers, is_placed: Mask, reached: Integers, voice: int
) -> Integers:
    """How each candidate stands to each voice, in the shape (rows, voices, classes).

    A placed voice gives the interval to it. One that is still to move gives only whether the
    candidate comes near its last note, or passes it.
    """
    side = np.sign(voice - np.arange(len(SATB)))[:, None]
    gaps = side * (sounding[:, :, None] - reached[:, None])
    gaps_before = side * (last - last[:, voice, None])[:, :, None]
    is_parallel = ((gaps - gaps_before) % 12 == 0) & (sounding != last)[:, :, None]
    spacing = np.where(gaps < 0, _CROSSED, np.where(gaps < 12, _CLOSE, _WIDE))
    placed = pack(np.where(is_parallel, _PARALLEL, spacing), gaps % 12, 12)
    nearness = 1 * (gaps < 3) + (gaps < 0)
    return np.asarray(np.where(is_placed[:, :, None], placed, pack(_UNPLACED, nearness, 12)))


def tune_rows(past: Past, ahead: Ahead) -> Rows:
    """What predicts a new tune's note, where the plan has given each phrase its goal and peak."""
    own, goal, peak = past.notes[:, SOPRANO], ahead.goal[:, :1], ahead.peak[:, None]
    reached, has_peaked = own[:, :1] + MOVES, past.high[:, None] >= peak
    melodic = _melodic_rows(past, ahead, SOPRANO)
    columns = {
        **{n: c for n, c in zip(PLACE, ahead.place.T, strict=True) if n != "sung"},
        **melodic.columns,
        "motion": ahead.motion[:, 0],
        "older_moves": _steps(own[:, 4:7], own[:, 5:8], 3),
        "goal": _in_mode(_degrees(goal, ahead), ahead),
        "goal_chord": ABOVE_TONIC[ahead.tonic, ahead.goal_chord],
        "to_goal": _steps(goal, own[:, :1], 12),
        "to_peak": pack(has_peaked, _steps(peak, own[:, :1], 12), 30),
        "above_low": _steps(own[:, 0], past.low, 12),
        "activity": (10 * past.activity[:, SOPRANO]).astype(np.int64),
    }
    notes = reached % 12
    candidates = {
        **melodic.candidates,
        "to_goal": (reached - goal).clip(-13, 13) + 13,
        "to_peak": pack(has_peaked, (reached - peak).clip(-14, 1) + 14, 16),
        "member": MEMBERS[ahead.goal_chord[:, None], notes],
        "sung": sum(reached == own[:, back, None] for back in range(1, own.shape[1])),
        "above_low": (reached - past.low[:, None]).clip(-5, 1) + 5,
    }
    return Rows(columns, candidates)
