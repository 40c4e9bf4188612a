"""MIDI has no pickup bar, so programs fill out the first bar with silence."""

from dataclasses import replace

from replication.score.lines import filled
from replication.score.model import Score, Tempo


def without_leading_silence(score: Score) -> Score:
    """A score made from MIDI, starting at its first note. Any other is returned as it is."""
    if not (score.transcribed and score.voices):
        return score
    sounding = [[note for note in voice.notes if note.pitch] for voice in score.voices]
    start = min(notes[0].onset for notes in sounding)
    first, *others = score.bars[score.bar_index(start) :]
    cut = start - first.onset
    first = first._replace(onset=start, duration=first.duration - cut, offset=first.offset + cut)
    bars = tuple(bar._replace(onset=bar.onset - start) for bar in [first, *others])
    voices = tuple(
        replace(voice, notes=filled([n._replace(onset=n.onset - start) for n in notes], bars))
        for voice, notes in zip(score.voices, sounding, strict=True)
    )
    tempos = {max(0, onset - start): speed for onset, speed in score.tempos}
    return replace(score, voices=voices, bars=bars, tempos=tuple(map(Tempo._make, tempos.items())))
