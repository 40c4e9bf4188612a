import pytest

from replication.errors import ReplicationError
from replication.score.repeats import play_repeats
from tests.support import score, spelled

OPEN = '{<barline location="left"><repeat direction="forward"/></barline>}'


def close(times=2):
    return f'{{<barline><repeat direction="backward" times="{times}"/></barline>}}'


def ending(numbers, bar):
    start = f'{{<barline location="left"><ending number="{numbers}" type="start"/></barline>}}'
    return f'{start} {bar} {{<barline><ending number="{numbers}" type="stop"/></barline>}}'


def words(text):
    return f"{{<direction><direction-type><words>{text}</words></direction-type></direction>}}"


def sound(attribute):
    return f'{{<sound {attribute}="yes"/>}}'


A, B, C, D, E = (f"{step}4:4" for step in "ABCDE")


@pytest.mark.parametrize(
    ("bars", "played"),
    [
        ([A, B + close(), C], "ABABC"),
        ([A, OPEN + B + close(3), C], "ABBBC"),
        ([A + close(), B + close(), C], "AABBC"),
        ([A, OPEN + B + close(), C + close()], "ABBCABBC"),
        ([A, ending(1, B) + close(), ending(2, C), D], "ABACD"),
        ([A, ending("1, 2", B) + close(), ending(3, C)], "ABABAC"),
        ([A, ending(1, B) + close(), C], "ABAC"),
        ([A, ending(1, B) + close(), ending(2, C), OPEN + D + close(), E], "ABACDDE"),
        ([A, OPEN + B], "AB"),
        ([A + close(), B + words("Fine"), C + words("D.C. al Fine")], "AABCAB"),
        (
            [A, sound("segno") + B + sound("tocoda"), C + sound("dalsegno"), sound("coda") + D],
            "ABCBD",
        ),
        ([A, ending(1, B) + close(), ending(2, C) + sound("fine"), D + sound("dacapo")], "ABACDAC"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_playing_order(bars, played):
    notes = play_repeats(score("|".join(bars))).voices[0].notes
    assert "".join(each.pitch.step for each in notes) == played
    assert [each.onset for each in notes] == list(range(0, 768 * len(played), 768))


def test_a_tie_holds_only_into_the_ending_that_continues_it():
    read = score("|".join(["C4:4~", ending(1, C) + close(), ending(2, D)]))
    assert spelled(play_repeats(read)) == "C4:4~ C4:4 C4:4 D4:4"


def test_a_repeated_pickup_keeps_its_place_in_the_bar():
    played = play_repeats(score(f"C4:1 | D4:3 {close()} | E4:1 | F4:3"))
    assert [bar.offset for bar in played.bars] == [576, 0, 576, 0, 576, 0]


def test_endless_repeats_are_refused():
    with pytest.raises(ReplicationError, match=r"bar 1: .* limit of 20,000 bars"):
        play_repeats(score(A + close(10**9)))


def test_a_jump_to_nowhere_is_refused():
    with pytest.raises(ReplicationError, match="bar 2: a jump to a segno"):
        play_repeats(score(f"{A} | {B} {words('D.S.')}"))
