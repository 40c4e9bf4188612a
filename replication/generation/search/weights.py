"""Every weight of the search, for a new piece and for each style of harmonising.

A penalty is in nats, like the log probabilities that it is taken from. For scale, 1 tips a
close choice, 8 outweighs most of a classifier's preferences, and 25 is paid only where nothing else
is possible. A share is a factor. A weight of 0 turns its term off. All were set by hand, on
development seeds and tunes.
"""

from functools import cache

from replication.generation.model.method import Method

COLUMNS = ("compose", "bach", "hymn")
"""A new piece may be as free as Bach. A given tune is set under a textbook's rules."""

WEIGHTS: dict[str, tuple[float, float, float]] = {
    # The rules that `check` marks, under its names.
    "parallel-fifths": (50, 50, 50),
    "parallel-octaves": (50, 50, 50),
    "disguised-parallels": (3, 3, 3),
    "hidden-fifths": (3, 8, 8),
    "hidden-octaves": (3, 8, 8),
    "crossing": (3, 25, 25),
    "overlap": (3, 6, 6),
    "spacing": (3, 8, 8),
    "range": (25, 25, 25),
    "missing-third": (3, 8, 8),
    "doubled-leading-tone": (3, 16, 16),
    "doubled-seventh": (3, 8, 8),
    "unresolved-leading-tone": (3, 8, 8),
    "unresolved-seventh": (3, 8, 8),
    "augmented-interval": (8, 25, 25),
    "wide-leap": (3, 8, 8),
    "false-relation": (3, 6, 6),
    "clash": (50, 50, 50),
    "unraised-leading-tone": (3, 3, 0),
    "backward-progression": (3, 3, 3),
    "diminished-root-position": (3, 3, 3),
    # Some of the same faults, where a breath or a repeat sign parts the two chords.
    "parallels-between-phrases": (3, 50, 50),
    "parallels-across-repeat": (1.5, 25, 25),
    "overlap-between-phrases": (0, 1.5, 1.5),
    "augmented-between-phrases": (1.5, 12.5, 12.5),
    # Texture. Unchecked, the search inverts more chords than a hymn book, to avoid other faults.
    "tessitura": (0, 1, 1),
    "thin-chord": (0.5, 4, 4),
    "non-chord-tone": (0, 0, 3),
    "leap-at-dissonance": (4, 8, 8),
    "six-four": (1, 1, 1),
    "leap-at-six-four": (3, 3, 3),
    "inverted-downbeat": (0, 0, 1),
    "offbeat-chord-change": (0, 0, 3),
    # The opening and the cadences. An inverted final chord is worse than parallels across a repeat.
    "unusual-opening": (8, 3, 3),
    "cadence-not-triad": (8, 8, 8),
    "dissonant-cadence": (8, 25, 25),
    "inverted-cadence": (8, 8, 16),
    "crossed-cadence": (25, 0, 0),
    "no-cadence": (25, 0, 0),
    "weak-penultimate": (6, 6, 6),
    "final-not-triad": (25, 25, 25),
    "wrong-final-chord": (25, 25, 25),
    "inverted-final": (33, 33, 41),
    # Chords and notes that are settled before the search.
    "unplanned-chord": (100, 100, 100),
    "settled-note-outside-cadence": (50, 50, 50),
    "settled-note-outside-chord": (0, 8, 8),
    "settled-note-fault-share": (0, 0.25, 0.25),
    "chromatic-clash": (0, 6, 6),
    "semitone-to-settled-note": (0, 0.5, 0.5),
    # The user's chord symbols, numerals and figures.
    "chord-against-symbol": (0, 100, 100),
    "chord-against-figure": (0, 3, 3),
    "constraint-at-onset": (0, 25, 25),
    "constraint-after-onset": (0, 1, 1),
    "constraint-loses-note": (0, 1, 3),
    "clashing-passing-notes": (0, 8, 8),
    "incomplete-inversion": (0, 3, 3),
    "unwritten-inversion": (0, 8, 8),
    "unwritten-inverted-cadence": (0, 25, 25),
    "improbable-note-share": (0, 0.25, 0.25),
    # Likeness to an earlier passage of the tune, to earlier alternatives, and to what is redone.
    "reprise-new-chord": (0, 0, 8),
    "reprise-new-note": (0, 0, 6),
    "same-as-alternative": (0, 2, 3),
    "same-as-redone": (8, 8, 8),
    "marked-chord": (3, 8, 8),
    # The analyser's prior on roots, for each pulse, and the share of the temperature that is used.
    "unexpected-root": (0, 7 / 3, 12),
    "lead-sheet-share": (0, 0, 0.33),
    "alternative-prior-share": (0, 0.25, 0.25),
    "outside-mode": (0, 0, 8),
    "temperature-share": (1, 1, 0.3),
    # A new tune.
    "tune-above-peak": (8, 0, 0),
    "tune-misses-peak": (3, 0, 0),
    "tune-misses-close": (100, 0, 0),
    "tune-awkward-leap": (8, 0, 0),
    "tune-leaps-to-final": (8, 0, 0),
    "tune-loop": (3, 0, 0),
    # The sampling: for each nat that a choice lies in the tail, and for each quick note or
    # suspension that a piece owes to its plan.
    "improbable-choice": (2, 0, 0),
    "texture-gain": (0.4, 0.4, 0),
}


class WeightSet(dict[str, float]):
    """One column of `WEIGHTS`. It is hashed by identity, so that a cache can take it as a key."""

    __hash__ = object.__hash__  # type: ignore[assignment]


def weights_of(method: Method) -> WeightSet:
    return _column(COLUMNS.index(method.style if method.strict else "compose"), method.ablated)


@cache
def _column(column: int, ablated: frozenset[str]) -> WeightSet:
    return WeightSet((name, 0 if name in ablated else row[column]) for name, row in WEIGHTS.items())
