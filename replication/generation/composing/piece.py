"""A new piece by the extended method: a plan, then a tune on it, then the other voices."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise

import numpy as np

from replication.errors import ReplicationError
from replication.generation.model.features import HOLD, MOVES, tune_rows
from replication.generation.model.method import CADENCE, CLOSE, PEAK, TEXTURE, TUNE, Method
from replication.generation.model.network import Classifiers, Rows
from replication.generation.model.outline import Mask, Outline, with_jumps
from replication.generation.model.plan import PiecePlan, Planner
from replication.generation.model.slots import ON_PULSE, Phrases, Slot, cut
from replication.generation.model.vocabulary import (
    PITCH_CLASSES,
    UNSET_CHORD,
    chord_in_key,
    chord_of_class,
    tonic_chord,
)
from replication.generation.model.window import Now, Past, look_ahead, take_rows
from replication.generation.request import Request
from replication.generation.search.beam import Beam, GumbelNoise, truncated
from replication.generation.search.cadences import approaches, notes_in
from replication.generation.search.notation import with_rests, write_voice
from replication.generation.search.resampling import resampled
from replication.generation.search.revision import Reviser
from replication.generation.search.texture import with_texture
from replication.generation.search.voices import search
from replication.generation.search.weights import weights_of
from replication.score.model import QUARTER, SATB, Bar, Meter, Note, Score, Voice
from replication.score.performance import Integers
from replication.score.pitch import Key, Pitch
from replication.score.transposition import nearest_interval, transpose
from replication.theory.chords import spell
from replication.theory.loops import ends_in_loop
from replication.theory.voice_leading import (
    CHROMATIC,
    SOPRANO,
    is_augmented,
    is_out_of_range,
    is_wide_leap,
)

_UNCHOSEN = Pitch("C", 0, 5)


def pulse_of(meter: Meter) -> int:
    """The beat in ticks, which is the pulse of a new piece. An unusual meter is refused."""
    is_usual = 2 <= meter.beats <= 6 or (meter.is_compound and meter.beats <= 12)
    if meter.beat_type not in (2, 4, 8) or not is_usual:
        raise ReplicationError(
            f"cannot compose in {meter}: give two to six halves, quarters or eighths, 9/8 or 12/8"
        )
    return int(meter.beat * QUARTER)


def laid_out(plan: PiecePlan, meter: Meter) -> Phrases:
    """The plan as bars, and as a voice of placeholders for each phrase's approach and close."""
    pulse, phrases, voice, now = pulse_of(meter), [], [], 0
    for phrase in plan.phrases:
        start, close, end, now = accumulate([now, *(pulse * count for count in phrase[:3])])
        approach = [Note(start, close - start, _UNCHOSEN)] if close > start else []
        phrases.append([*approach, Note(close, end - close, _UNCHOSEN, fermata=True)])
        voice += phrases[-1]
        if now > end:
            voice.append(Note(end, now - end, None))
    score = Score("", (Voice(SATB[0], tuple(voice)),), tuple(_bars(plan, meter, pulse)))
    return Phrases(score, {meter: pulse}, phrases)


def _bars(plan: PiecePlan, meter: Meter, pulse: int) -> Iterator[Bar]:
    """A repeat sign within a bar splits it, and the second part is numbered as in `4a`."""
    ends = list(accumulate(phrase.length * pulse for phrase in plan.phrases))
    repeats = {end for end, phrase in zip(ends, plan.phrases, strict=True) if phrase.repeats}
    length, pickup = meter.bar_length(), plan.pickup * pulse
    for start, end in pairwise(sorted({0, *range(pickup, ends[-1], length), *repeats, ends[-1]})):
        count, offset = divmod(start - pickup, length)
        number = f"{count + 1}{'a' if offset and start else ''}"
        times = 2 if end in repeats else 0
        yield Bar(number, start, end - start, meter, plan.key, offset, times=times)


def compose_tune(
    plan: PiecePlan, phrases: Phrases, classifiers: Classifiers, method: Method, noise: GumbelNoise
) -> Outline:
    """An outline with the soprano settled, and the chord of each cadence."""
    outline = replace(Outline.blank(cut(phrases, (), is_florid=True)), texture=plan.texture)
    ahead, beam = look_ahead(outline), Beam(method.beam, noise)
    chords, weights = outline.chords.copy(), weights_of(method)
    for phrase, indices in zip(plan.phrases, outline.phrases, strict=True):
        chords[indices[-1]] = chord_of_class(phrase.cadence, plan.key)
        ahead.goal[indices, 0], ahead.peak[indices] = phrase.close, phrase.peak
        ahead.goal_chord[indices] = chords[indices[-1]]
        for place, index in enumerate(indices):
            here, slot = take_rows(ahead, slice(index, index + 1)), outline.slots[index]
            last = beam.past.notes[:, SOPRANO, 0]
            if phrase.source >= 0:
                now = beam.made_at(outline.phrases[phrase.source][place])
            else:
                log_probs = classifiers[TUNE].log_probabilities(tune_rows(beam.past, here))
                unset, gain = np.full(len(last), UNSET_CHORD), weights["texture-gain"]
                log_probs = with_texture(
                    log_probs, beam.past, unset, SOPRANO, slot, plan.texture, gain
                )
                log_probs = truncated(log_probs, weights["improbable-choice"])
                log_probs[:, HOLD] -= np.inf if outline.must_strike[index] or slot.until == 0 else 0
                log_probs[:, :HOLD] -= np.inf if slot.until < 0 else 0
                penalty = partial(_tune_penalty, beam.past, plan, slot, method)
                rows, classes = beam.extend(log_probs, penalty)
                is_soprano = np.arange(len(SATB)) == SOPRANO
                pitches = np.outer(last[rows] + MOVES[classes], is_soprano)
                struck = np.outer(classes != HOLD, is_soprano)
                now = Now(np.full(len(rows), UNSET_CHORD), pitches, struck)
            beam.finish_slot(now, here)
    _, pitches, struck = beam.drawn()
    slots = [s._replace(is_sung=sung) for s, sung in zip(outline.slots, struck[:, 0], strict=True)]
    return replace(outline, slots=slots, pitches=pitches, struck=struck, chords=chords)


def _tune_penalty(
    past: Past, plan: PiecePlan, slot: Slot, method: Method, row: int, label: int
) -> float:
    """A tune keeps to its plan. With the rules, it is also singable and does not loop."""
    weights, tune = weights_of(method), past.notes[row, SOPRANO, ::-1].tolist()
    midi: int = tune[-1] + MOVES.item(label)
    phrase = plan.phrases[slot.phrase]
    if slot.phrase == plan.phrases[-1].source:
        # This tune returns as the last phrase, so it must be fit to end the piece.
        phrase, slot = plan.phrases[-1], slot._replace(phrases_left=0)
    penalty = weights["tune-above-peak"] * (midi > phrase.peak)
    penalty += weights["range"] * is_out_of_range(SOPRANO, midi)
    if slot.until == 0:
        penalty += weights["tune-misses-close"] * (midi != phrase.close)
        penalty += weights["tune-misses-peak"] * (max(midi, past.high.item(row)) < phrase.peak)
    if not method.rules:
        return penalty
    goal = chord_of_class(phrase.cadence, slot.key)
    if slot.phase == ON_PULSE and slot.until > 0 and (chords := approaches(slot, goal)):
        penalty += weights["no-cadence"] * (midi % 12 not in notes_in(chords))
    if slot.onset == 0 and midi % 12 not in PITCH_CLASSES[tonic_chord(slot.key)]:
        penalty += weights["unusual-opening"]
    if label == HOLD or slot.since == 0:
        return penalty
    names = chord_in_key(goal, slot.key).names
    tones = [spell(note, names, slot.key) for note in (tune[-1], midi)]
    is_chromatic = abs(tones[0].fifths - tones[1].fifths) == CHROMATIC
    is_awkward = is_chromatic or is_augmented(*tones) or is_wide_leap(*tones)
    penalty += weights["tune-awkward-leap"] * is_awkward
    if slot.until == 0 and slot.phrases_left == 0 and abs(midi - tune[-1]) > 2:
        penalty += weights["tune-leaps-to-final"]
    if slot.phrase > 0 and slot.phase == ON_PULSE and ends_in_loop([*tune, midi]):
        penalty += weights["tune-loop"]
    return penalty


def compose(request: Request, classifiers: Classifiers, method: Method) -> Score:
    temperature = request.temperature if request.draw else 0
    noise = GumbelNoise(request.seed, temperature * weights_of(method)["temperature-share"])
    key = request.key if method.proposals.registers else Key(0, request.key.mode)
    beats = request.meter.bar_length() // pulse_of(request.meter)
    plan = draw_plan(key, beats, request.bars, classifiers, method, noise)
    phrases = laid_out(plan, request.meter)
    tune = compose_tune(plan, phrases, classifiers, method, noise)
    if not method.proposals.own_rhythms:
        tune = _in_one_rhythm(tune)
    tune = with_jumps(tune, phrases.score.bars)
    made = search(tune, classifiers, method, noise)
    if method.resamples:
        made = resampled(tune, made, classifiers, method, noise)
    may_divide = np.full(made.pitches.shape, method.proposals.own_rhythms)
    write = partial(_written, replace(phrases.score, title=request.title))
    score = Reviser(tune, may_divide, write, classifiers, method, noise).finished(made).score
    return transpose(score, nearest_interval(request.key.fifths - key.fifths))


def _written(lead: Score, made: Outline, sixteenths: Integers) -> Score:
    blank, voices = Outline.blank(made.slots), []
    for voice, name in enumerate(SATB):
        notes = write_voice(lead, blank, made, sixteenths, voice)
        voices.append(Voice(name, with_rests(lead, notes)))
    return replace(lead, voices=tuple(voices))


def _in_one_rhythm(tune: Outline) -> Outline:
    """The outline with a slot for each of the tune's notes, in which every voice strikes."""
    at = np.flatnonzero(tune.struck[:, SOPRANO])
    lasts = np.append(at[1:], len(tune.slots)) - 1
    slots = [
        tune.slots[first]._replace(duration=tune.slots[last].end - tune.slots[first].onset)
        for first, last in zip(at.tolist(), lasts.tolist(), strict=True)
    ]
    struck = tune.struck[at]
    return Outline(slots, tune.pitches[at], struck, tune.chords[lasts], struck[:, SOPRANO])


def draw_plan(
    key: Key, beats: int, bars: int, classifiers: Classifiers, method: Method, noise: GumbelNoise
) -> PiecePlan:
    """A plan for so many bars. A short last bar makes up for any pickup."""

    def decide(name: str, _phrase: int, row: Rows, allowed: Mask) -> int:
        log_probs = np.zeros((1, len(allowed)), np.float32)
        # A corpus without a meter has taught nothing about plans.
        if name in classifiers:
            log_probs = classifiers[name].log_probabilities(row)
        if name in (CLOSE, PEAK, CADENCE, TEXTURE):
            log_probs = truncated(log_probs, weights_of(method)["improbable-choice"])
        return int(np.where(allowed, noise.perturbed(log_probs[0]), -np.inf).argmax())

    return Planner(key, beats, beats * bars, decide).plan
