"""Dissonances that are not prepared or not resolved, and notes that make no chord at all."""

from collections.abc import Iterator, Sequence
from functools import cache

from replication.checking.chords import dissonance_name
from replication.checking.faults import Finding, whose
from replication.checking.harmonies import (
    LONGEST_DELAY,
    Harmony,
    Sung,
    Verticality,
    is_chord,
    steps,
)
from replication.score.pitch import note_name
from replication.theory.chords import FIFTH, Chord, Tone, interval_number, stacked
from replication.theory.voice_leading import BASS, OCTAVE, dissonance

_FREE_CHORDS = ("maj", "min", "dim", "7", "dim7")
"""The chords that need no preparation."""


def dissonance_faults(harmonies: Sequence[Harmony]) -> Iterator[Finding]:
    told: set[tuple[int, Sung]] = set()
    for place, harmony in enumerate(harmonies):
        found = list(_non_chord_tones(harmony, harmonies[place + 1 : place + 1 + LONGEST_DELAY]))
        # A new voicing of the same chord may pass its seventh to another voice.
        if place and harmonies[place - 1].chord != harmony.chord:
            found += _unprepared_seventh(harmony)
        for finding in found:
            if not told.issuperset(finding.notes):
                told.update(finding.notes)
                yield finding


def _non_chord_tones(harmony: Harmony, later: Sequence[Harmony]) -> Iterator[Finding]:
    following = later[0] if later else None
    for moment in harmony.moments:
        if not (harmony.chord and _is_dissonant(moment.names)) or _is_over_pedal(moment):
            continue
        for voice, sung in enumerate(moment.voices):
            if not sung or _is_member(sung, harmony.chord, moment):
                continue
            if moment.onset > harmony.onset:
                rule = _unaccented_fault(voice, sung, moment, following)
            elif sung.is_held_into(moment.onset):
                rule = _suspension_fault(voice, sung, harmony, following)
            else:
                rule = _accented_fault(voice, sung, harmony, following)
            if rule and not (rule == "no-chord" and _is_suspended_chord(moment, later)):
                yield _finding(rule, voice, sung, moment)
                break


@cache
def _is_dissonant(names: frozenset[int]) -> bool:
    """Whether it is more than a bare fifth, a triad, or a dominant or diminished seventh."""
    if is_chord(names):
        return stacked(names).quality not in _FREE_CHORDS and len(names) > 2
    return max(names) - min(names) > FIFTH


def _is_over_pedal(moment: Verticality) -> bool:
    """Whether the upper voices make a chord of their own, over a bass that stays on its note."""
    *upper, bass = moment.voices
    names = frozenset(sung.tone.fifths for sung in upper if sung)
    if not (bass and len(names) == 3 and is_chord(names)):
        return False
    came, goes = (each and each.fifths == bass.tone.fifths for each in (bass.before, bass.after))
    outlasts = sum(sung.note.end < bass.note.end for sung in upper if sung) > 1
    # The bass may also arrive under a whole chord that is held over.
    is_delayed = all(sung and sung.is_held_into(moment.onset) for sung in upper)
    return bool((came or is_delayed or bass.note.onset < moment.onset) and (goes or outlasts))


def _is_suspended_chord(moment: Verticality, later: Sequence[Harmony]) -> bool:
    """Whether the notes make a coming chord once one that is held over has fallen by step."""
    singing = [sung for sung in moment.voices if sung]
    held = {sung.tone.fifths for sung in singing if sung.is_held_into(moment.onset)}
    # The resolution may wait beyond the next chord for as long as the bass does.
    waits = all(each.bass and each.bass.tone == singing[-1].tone for each in later)
    reached = [set(each.chord.names) for each in (later if waits else later[:1]) if each.chord]
    for sung in singing:
        if sung.tone.fifths in held and (goal := _resolution(sung)):
            names = moment.names - {sung.tone.fifths} | {goal.fifths}
            if is_chord(names) and any(names <= chord for chord in reached):
                return True
    return False


def _is_member(sung: Sung, chord: Chord, moment: Verticality) -> bool:
    """Whether a note is in the chord. A fourth is not, and a ninth must lie on top and fall."""
    number = interval_number(sung.tone.fifths - chord.root)
    if sung.tone.fifths not in chord.names or number == 4:
        return False
    is_top = all(each.tone <= sung.tone for each in moment.voices if each)
    return number != 2 or (is_top and _resolution(sung) is not None)


def _is_near(first: Tone | None, second: Tone | None) -> bool:
    """Whether a voice moves by a tone or a semitone, which may be chromatic or change octave."""
    return bool(first and second and (first.midi - second.midi) % OCTAVE in (1, 2, 10, 11))


def _falls(first: Tone, second: Tone) -> bool:
    return second.midi < first.midi and steps(first, second)


def _resolution(sung: Sung) -> Tone | None:
    """The note to which a voice falls by step, if it does, though it may repeat its own first."""
    return next((each for each in sung.ahead[:1] if _falls(sung.tone, each)), None)


def _unaccented_fault(
    voice: int, sung: Sung, moment: Verticality, following: Harmony | None
) -> str | None:
    """The rule that a dissonance breaks, if any, when it comes after its chord is struck."""
    before, tone, after = sung.before, sung.tone, sung.after
    is_anticipation = after == tone or (following is not None and sung.note.end > following.onset)
    if sung.note.onset < moment.onset or is_anticipation or not (before and after):
        return None
    is_stepped_to = _is_near(before, tone) or before == tone
    if _is_near(tone, after):
        # The second note of a double neighbour is reached by a third.
        is_third = abs(tone.staff_position - before.staff_position) == 2
        is_prepared = is_stepped_to or (is_third and _is_near(before, after))
        return None if is_prepared or is_chord(moment.names) else "unprepared-dissonance"
    leap = after.staff_position - tone.staff_position
    is_escape = abs(leap) <= 4 and leap * (tone.midi - before.midi) < 0
    is_cambiata = _is_cambiata(sung, following.moments[0].voices[voice] if following else None)
    return None if is_stepped_to and (is_escape or is_cambiata) else "abandoned-dissonance"


def _is_cambiata(sung: Sung, reached: Sung | None) -> bool:
    """Whether a voice steps down, falls a third, and climbs back by step, as in D, C, A, B, C."""
    if not (sung.before and reached):
        return False
    figure = (sung.before, reached.tone, *reached.ahead[:2])
    return [each.staff_position - sung.tone.staff_position for each in figure] == [1, -2, -1, 0]


def _suspension_fault(
    voice: int, sung: Sung, harmony: Harmony, following: Harmony | None
) -> str | None:
    """The rule that a dissonance breaks, if any, when it is held over into its chord."""
    moment, tone = harmony.moments[0], sung.tone
    moments = [*harmony.moments, *(following.moments[:1] if following else ())]
    later = [each.tone for m in moments if (each := m.voices[voice]) and each.tone != tone]
    if not _is_brief(voice, sung, harmony) and _are_passing(moment):
        return None
    if later and later[0].fifths != tone.fifths:
        # An ornament may come before the resolution. One that rises must be waited for.
        goal = next((each for each in later if _falls(tone, each)), None)
        is_awaited = _is_awaited(voice, sung, harmony, following)
        if goal and (is_awaited or is_chord(moment.names - {tone.fifths} | {goal.fifths})):
            return None
        if not is_awaited:
            return "no-chord"
        return None if _is_retardation(sung, harmony) else "abandoned-dissonance"
    if following is None:
        return "no-chord"
    is_pedal = voice == BASS and is_chord(moment.names - {tone.fifths})
    is_waiting = _resolution(sung) and _is_dissonant(following.moments[0].names)
    return None if is_pedal or is_waiting or not harmony.is_on_pulse else "no-chord"


def _is_retardation(sung: Sung, harmony: Harmony) -> bool:
    """Whether a held note moves by step. It may rise a whole tone only to its chord's third."""
    assert harmony.chord
    if not (sung.ahead and _is_near(sung.tone, sung.ahead[0])):
        return False
    goal = sung.ahead[0]
    rises_a_tone = (goal.midi - sung.tone.midi) % OCTAVE == 2
    return not rises_a_tone or goal.fifths == harmony.chord.names[1]


def _accented_fault(
    voice: int, sung: Sung, harmony: Harmony, following: Harmony | None
) -> str | None:
    """The rule that a dissonance breaks, if any, when it is struck with its chord."""
    moment, tone = harmony.moments[0], sung.tone
    is_awaited = _is_awaited(voice, sung, harmony, following)
    if not harmony.is_on_pulse and sung.after == tone:
        return None  # It is an anticipation.
    if voice == BASS and following and not following.is_on_pulse and sung == following.bass:
        return None  # The upper voices are the ones that delay the chord.
    if not (_is_near(tone, sung.after) or _resolution(sung)):
        return "abandoned-dissonance" if _is_brief(voice, sung, harmony) else "no-chord"
    if _is_near(sung.before, tone):
        return None if is_awaited or _are_passing(moment) or not harmony.is_on_pulse else "no-chord"
    if not harmony.is_on_pulse and is_awaited:
        return None  # It is an incomplete neighbour.
    if voice == BASS and is_awaited and _is_under_suspension(moment):
        return None
    return "unprepared-dissonance" if is_awaited else "no-chord"


def _is_under_suspension(moment: Verticality) -> bool:
    """Whether the bass makes a chord with all the upper voices but one that is held over."""
    for sung in moment.voices[:BASS]:
        if sung and sung.is_held_into(moment.onset):
            others = (each.tone.fifths for each in moment.voices if each and each is not sung)
            if is_chord(frozenset(others)):
                return True
    return False


def _is_brief(voice: int, sung: Sung, harmony: Harmony) -> bool:
    """Whether the voice has another note before the chord ends."""
    later = [*harmony.members[voice], *(moment.voices[voice] for moment in harmony.moments)]
    return any(each != sung for each in later)


def _is_awaited(voice: int, sung: Sung, harmony: Harmony, following: Harmony | None) -> bool:
    """Whether a voice moves on within the pulse, or else before the chord and its bass change."""
    if _is_brief(voice, sung, harmony):
        return True
    if not (following and following.chord):
        return False
    if not following.is_on_pulse:
        return True
    later = following.main_notes()
    others = {n: (old, later.get(n)) for n, old in harmony.main_notes().items() if n != voice}
    kept = {n for n, (old, new) in others.items() if not new or new.tone.fifths == old.tone.fifths}
    if voice == BASS:
        return kept == others.keys()
    # Other dissonances may fall with this one, into a root-position triad.
    return (BASS in kept or BASS not in others) and all(
        old.tone.fifths in following.chord.names
        or (following.inversion == 0 and new and _falls(old.tone, new.tone))
        for old, new in others.values()
    )


def _are_passing(moment: Verticality) -> bool:
    """Whether only one or two voices move, and they have passing or neighbour notes."""
    moved = [each for each in moment.struck() if each.before != each.tone]
    passes = (
        _is_near(each.before, each.tone) and _is_near(each.tone, each.after) for each in moved
    )
    return len(moved) in (1, 2) and all(passes)


def _finding(rule: str, voice: int, sung: Sung, moment: Verticality) -> Finding:
    if rule == "no-chord":
        notes = [(part, each) for part, each in enumerate(moment.voices) if each]
        names = "–".join(note_name(each.tone.fifths) for _, each in reversed(notes))
        message = f"The notes {names} make no chord"
        if sung.note.onset < moment.onset:
            message += f", and the {whose(voice, sung)} is held over and does not resolve"
        return Finding(rule, moment.onset, f"{message}.", notes)
    if rule == "abandoned-dissonance":
        how = _how_abandoned(sung, moment)
    elif sung.before:
        how = f"is reached by a leap from {sung.before.pitch}"
    else:
        how = "enters unprepared"
    message = f"The {whose(voice, sung)} is a dissonance outside the chord, and {how}."
    return Finding(rule, moment.onset, message, [(voice, sung)])


def _how_abandoned(sung: Sung, moment: Verticality) -> str:
    """What a dissonance does in place of resolving, as the end of a sentence."""
    if not sung.ahead:
        return "is never resolved"
    goal = sung.ahead[0]
    if steps(sung.tone, goal):
        if sung.is_held_into(moment.onset) and goal.midi > sung.tone.midi:
            return f"rises to {goal.pitch} where a suspension would fall"
        if sung.after == sung.tone:
            return f"is struck again before it moves to {goal.pitch}"
    return f"goes on to {goal.pitch} unresolved"


def _unprepared_seventh(harmony: Harmony) -> Iterator[Finding]:
    """A leap to the seventh of a chord that is no dominant."""
    chord, moment = harmony.chord, harmony.moments[0]
    if not (chord and chord.quality in ("min7", "maj7", "hdim7") and harmony.has_true_dissonance()):
        return
    if not (harmony.is_on_pulse and moment.is_joined):
        return
    is_leading_chord = chord.quality == "hdim7" and harmony.key.mode == "major"
    if is_leading_chord or chord.root == harmony.key.tonic + FIFTH:
        return
    for voice, sung in enumerate(moment.voices):
        if not (sung and sung.before and sung.tone.fifths == dissonance(chord)):
            continue
        is_leap = interval_number(sung.tone.fifths - sung.before.fifths) not in (1, 2, 7)
        if is_leap and sung.note.onset == moment.onset:
            message = (
                f"The {whose(voice, sung)}, the {dissonance_name(chord)}, is reached by a leap "
                f"from {sung.before.pitch}."
            )
            yield Finding("unprepared-dissonance", moment.onset, message, [(voice, sung)])
