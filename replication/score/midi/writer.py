"""Type 1 MIDI files: from a `Score`, or from another MIDI file and one more track."""

import io
import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from mido import Message, MetaMessage, MidiFile, MidiTrack, bpm2tempo

from replication.errors import ReplicationError
from replication.score.midi.channels import (
    BANK_SELECT,
    DRUM_CHANNEL,
    RESET_CONTROLLERS,
    VOLUME,
    Drums,
)
from replication.score.midi.events import (
    CHANNELS_A_PORT,
    HEADER_SIZE,
    NOTE_ON,
    Events,
    read_events,
    read_layout,
)
from replication.score.model import UNMARKED_TEMPO, Score, Voice
from replication.score.pitch import Key, note_name
from replication.score.repeats import play_repeats
from replication.score.ties import merge_ties

_SLOWEST_TEMPO = 0xFFFFFF  # in microseconds a quarter
_GRAND_PIANO, _CHURCH_ORGAN = 0, 19
_SOFT, _MODERATE, _LOUD = 44, 80, 112
_DEFAULT_VOLUME = 100
_BANK_SELECT_FINE = 32
_CHANNELS = [channel for channel in range(CHANNELS_A_PORT) if channel != DRUM_CHANNEL]
_MAX_RESOLUTION = 0x7FFF
_MAX_TRACKS = 0xFFFF

_Timed = tuple[int, Message | MetaMessage]


class KeyPress(NamedTuple):
    """A note of a new track, with its times in quarter notes."""

    onset: float
    end: float
    midi: int
    velocity: int


def write_midi(
    score: Score, *, spare_channel: bool = False, leader: str | None = None, verses: int = 1
) -> bytes:
    """A score as a file with a track and a channel for each voice, and its repeats played out.

    MIDI has no pickup, so silence fills out the first bar. Voices beyond the fifteenth share
    channels; with `spare_channel`, they leave one free. Words and instruments that came from MIDI
    go back to it, and any other voice is for organ.
    A `leader` is the name of a voice to learn: all play the piano, and the others softly.
    The whole is played once for each of the `verses`.
    """
    score = play_repeats(score)
    if score.resolution > _MAX_RESOLUTION:
        raise ReplicationError(f"MIDI cannot hold {score.resolution} ticks a quarter")
    channels = _CHANNELS[:-1] if spare_channel else _CHANNELS
    tracks = []
    for place, voice in enumerate(score.voices):
        delay = score.bars[0].offset
        events = list(_signatures(score, delay)) if place == 0 else []
        if score.transcribed:
            events += _lyrics(voice, delay)
        events += _notes(voice, channels[place % len(channels)], delay, *_sound(voice, leader))
        once = list(events)
        for verse in range(1, verses):
            start = verse * _verse_length(score)
            events += [(start + tick, message.copy()) for tick, message in once]
        tracks.append(timed_track(voice.name, events))
    return midi_file(tracks, score.resolution)


def _verse_length(score: Score) -> int:
    """The ticks from one verse to the next: whole bars, with a breath between the verses."""
    first, last = score.bars[0], score.bars[-1]
    full_bar = last.meter.bar_length(score.resolution) if last.meter else last.duration
    bar_line = max(last.end, last.onset - last.offset + full_bar)
    has_breath = bar_line > last.end or first.offset > 0
    return first.offset + bar_line + (0 if has_breath else full_bar)


def _sound(voice: Voice, leader: str | None) -> tuple[int, int]:
    """A program and a velocity. A piano lets a learner hear that a note is repeated."""
    if leader is not None:
        return _GRAND_PIANO, _LOUD if voice.name == leader else _SOFT
    return _CHURCH_ORGAN if voice.program is None else voice.program, _MODERATE


def timed_track(name: str, events: Iterable[_Timed]) -> MidiTrack:
    """A track of messages, each given with its tick. Those at one tick keep their order."""
    track = MidiTrack([MetaMessage("track_name", name=name)])
    now = 0
    for time, message in sorted(events, key=lambda event: event[0]):
        message.time = time - now
        track.append(message)
        now = time
    return track


def midi_file(tracks: list[MidiTrack], ticks_a_quarter: int) -> bytes:
    content = io.BytesIO()
    MidiFile(ticks_per_beat=ticks_a_quarter, charset="utf-8", tracks=tracks).save(file=content)
    return content.getvalue()


def _signatures(score: Score, delay: int) -> Iterator[_Timed]:
    """The tempos, meters and keys. The first of each stands before the opening silence."""

    def tick(onset: int) -> int:
        return onset + delay if onset else 0

    for onset, speed in ({0: UNMARKED_TEMPO} | dict(score.tempos)).items():
        yield tick(onset), MetaMessage("set_tempo", tempo=min(bpm2tempo(speed), _SLOWEST_TEMPO))
    meter = key = None
    for bar in score.bars:
        time = tick(bar.onset)
        # MIDI's beat types are powers of two, and its keys have at most seven sharps or flats.
        if bar.meter and bar.meter != meter and bar.meter.beat_type.bit_count() == 1:
            beats, beat_type = bar.meter
            yield time, MetaMessage("time_signature", numerator=beats, denominator=beat_type)
        if bar.key and bar.key != key and abs(bar.key.fifths) <= 7:
            yield time, MetaMessage("key_signature", key=_key_name(bar.key))
        meter, key = bar.meter, bar.key


def _key_name(key: Key) -> str:
    return note_name(key.tonic) + ("m" if key.mode == "minor" else "")


def _lyrics(voice: Voice, delay: int) -> Iterator[_Timed]:
    """A voice's syllables. A hyphen says that the word goes on, and a space that it ends."""
    for note in voice.notes:
        for syllable in note.lyrics:
            ending = "-" if syllable.joins_after else " "
            yield note.onset + delay, MetaMessage("lyrics", text=syllable.text + ending)


def _notes(voice: Voice, channel: int, delay: int, program: int, velocity: int) -> Iterator[_Timed]:
    yield 0, Message("program_change", channel=channel, program=program)
    for note in merge_ties(voice.notes):
        if note.pitch:
            midi = note.pitch.midi
            strike = Message("note_on", channel=channel, note=midi, velocity=velocity)
            yield note.onset + delay, strike
            yield note.end + delay, Message("note_off", channel=channel, note=midi)


def with_piano_track(content: bytes, name: str, notes: Iterable[KeyPress]) -> bytes:
    """A MIDI file with one more track, on a channel that nothing else plays on.

    The file's own tracks keep their bytes, so nothing in them is lost, whether or not mido could
    have read it.
    """
    layout, events = read_layout(content), read_events(content)
    if len(layout.tracks) == _MAX_TRACKS:
        raise ReplicationError(f"has the {_MAX_TRACKS:,} tracks that MIDI allows: remove one")
    unit = events.ticks_a_quarter
    channel = _free_channel(events)
    timed = [(round(each.onset * unit), round(each.end * unit), each) for each in notes]
    spans = [(start, end, each.midi, each.velocity) for start, end, each in timed if start < end]
    # Releases come first, so that a pitch is free when it is struck again at the same tick.
    messages = [
        *_piano_setup(events, channel),
        *((end, Message("note_off", channel=channel, note=midi)) for _, end, midi, _ in spans),
        *(
            (start, Message("note_on", channel=channel, note=midi, velocity=velocity))
            for start, _, midi, velocity in spans
        ),
    ]
    piano = midi_file([timed_track(name, messages)], unit)[HEADER_SIZE:]
    # The header says type 1 and one more track. Whatever follows the last track stays last.
    end = layout.tracks[-1].stop
    joined = bytearray(layout.content[:end] + piano + layout.content[end:])
    struct.pack_into(">HH", joined, len(b"MThd...."), 1, len(layout.tracks) + 1)
    return bytes(joined)


def _free_channel(events: Events) -> int:
    """The highest channel with no message or, failing that, with no note. None is for drums.

    Many players ignore ports, so a channel must be free on all of them.
    """
    channels = events.messages["channel"] % CHANNELS_A_PORT
    addressed = set(channels.tolist())
    played = set(channels[events.messages["kind"] == NOTE_ON].tolist())
    drums = Drums(events)
    free = [channel for channel in _CHANNELS if channel not in played and not drums.ever(channel)]
    if not free:
        raise ReplicationError(
            "every MIDI channel is in use, so a new track would change an instrument: "
            "free one, other than channel 10, in a sequencer"
        )
    return max(free, key=lambda channel: (channel not in addressed, channel))


def _piano_setup(events: Events, channel: int) -> Iterator[_Timed]:
    """The choice of a piano, made again wherever the file sets up the silent channel otherwise."""
    messages = events.messages[events.messages["channel"] % CHANNELS_A_PORT == channel]
    controls = {RESET_CONTROLLERS: 0, VOLUME: _DEFAULT_VOLUME, BANK_SELECT: 0, _BANK_SELECT_FINE: 0}
    for tick in np.union1d([0], messages["tick"]).tolist():
        if len(messages):
            for control, value in controls.items():
                yield tick, Message("control_change", channel=channel, control=control, value=value)
        yield tick, Message("program_change", channel=channel, program=_GRAND_PIANO)
