"""Playing out repeat signs, endings, D.C. and D.S."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from replication.errors import ReplicationError
from replication.score.model import MAX_BARS, MAX_NOTES, Bar, Note, Score, Tempo
from replication.score.ties import without_loose_ties


@dataclass
class _Repeat:
    start: int
    end: int
    """Its last bar, endings included."""
    passes: int
    this_pass: int = 1


def _closings(bars: Sequence[Bar]) -> Iterator[list[int]]:
    """The bars that close each repeat: one with a sign, or a run under ending brackets."""
    run: list[int] = []
    for index, bar in enumerate(bars):
        if run and (not bar.endings or (1 in bar.endings and bars[index - 1].times)):
            yield run
            run = []
        if bar.endings:
            run.append(index)
        elif bar.times:
            yield [index]
    if run:
        yield run


def _repeats(bars: Sequence[Bar]) -> dict[int, _Repeat]:
    """The repeat that each closing bar belongs to.

    Signs pair like brackets, and the start of the piece serves once as an opening sign. A
    closing sign left over returns to the end of the repeat before it.
    """
    repeats: dict[int, _Repeat] = {}
    openings = [0]
    seen = previous_end = 0
    for run in _closings(bars):
        signs = [bars[index] for index in run if bars[index].times]
        if not signs:
            continue
        openings += [i for i in range(seen + 1, run[0] + 1) if bars[i].opens_repeat]
        passes = max(max(bar.times, max(bar.endings, default=0) + 1) for bar in signs)
        repeat = _Repeat(openings.pop() if openings else previous_end, run[-1], passes)
        repeats |= dict.fromkeys(run, repeat)
        seen, previous_end = run[0], run[-1] + 1
    return repeats


def _find(bars: Sequence[Bar], sign: str, *, after: int, asked_by: Bar) -> int:
    for index in range(after + 1, len(bars)):
        if sign in bars[index].signs:
            return index
    raise ReplicationError(f"bar {asked_by.number}: a jump to a {sign} that the score lacks")


def playing_order(bars: Sequence[Bar]) -> Iterator[int]:
    """The places of the bars as played. After a D.C. or D.S., repeats are not taken again."""
    repeats = _repeats(bars)
    taken: set[int] = set()
    returning = False
    index = 0
    for _ in range(10 * MAX_BARS):  # skipped endings take steps too
        if index == len(bars):
            return
        bar, repeat = bars[index], repeats.get(index)
        this_pass = 1 if repeat is None else repeat.passes if returning else repeat.this_pass
        played = repeat is None or not bar.endings or this_pass in bar.endings
        if played:
            yield index
        if played and repeat and bar.times and this_pass < repeat.passes:
            repeat.this_pass += 1
            index = repeat.start
            continue
        if repeat and index == repeat.end:
            repeat.this_pass = 1
        signs = bar.signs if played else frozenset()
        if returning and "fine" in signs:
            return
        if returning and "to-coda" in signs:
            index, returning = _find(bars, "coda", after=index, asked_by=bar), False
        elif signs & {"da-capo", "dal-segno"} and index not in taken:
            taken.add(index)
            returning = True
            index = _find(bars, "segno", after=-1, asked_by=bar) if "dal-segno" in signs else 0
        else:
            index += 1
    raise _too_long(bars[index - 1])


def _too_long(bar: Bar) -> ReplicationError:
    return ReplicationError(
        f"bar {bar.number}: the repeats play out past the limit of "
        f"{MAX_BARS:,} bars or {MAX_NOTES:,} notes"
    )


def play_repeats(score: Score) -> Score:
    """The score as it is performed, with no repeat signs left."""
    if not any(bar.times or bar.endings or bar.opens_repeat or bar.signs for bar in score.bars):
        return score
    written = [score.notes_by_bar(voice) for voice in score.voices]
    sizes = [sum(len(voice[index]) for voice in written) for index in range(len(score.bars))]
    order: list[int] = []
    note_count = 0
    for index in playing_order(score.bars):
        order.append(index)
        note_count += sizes[index]
        if len(order) > MAX_BARS or note_count > MAX_NOTES:
            raise _too_long(score.bars[index])

    bars = []
    played: list[list[Note]] = [[] for _ in score.voices]
    tempos: list[Tempo] = []
    now = 0
    for index in order:
        bar = score.bars[index]
        shift = now - bar.onset
        bars.append(Bar(bar.number, now, bar.duration, bar.meter, bar.key, bar.offset))
        for line, notes in zip(played, written, strict=True):
            line.extend(Note(note.onset + shift, *note[1:]) for note in notes[index])
        for onset, speed in _tempos_in(bar, score.tempos):
            if not tempos or speed != tempos[-1].quarters_a_minute:
                tempos.append(Tempo(max(onset, bar.onset) + shift, speed))
        now += bar.duration
    voices = tuple(
        replace(voice, notes=without_loose_ties(line))
        for voice, line in zip(score.voices, played, strict=True)
    )
    return replace(score, voices=voices, bars=tuple(bars), tempos=tuple(tempos))


def _tempos_in(bar: Bar, tempos: Sequence[Tempo]) -> Sequence[Tempo]:
    """The tempo in force at its start, and the changes within it."""
    first = bisect_right(tempos, bar.onset, key=lambda tempo: tempo.onset) - 1
    return tempos[max(first, 0) : bisect_left(tempos, bar.end, key=lambda tempo: tempo.onset)]
