"""The extended method with one thing changed at a time."""

from functools import partial

from replication.generation.model.method import Method, Proposals

EXTENDED, PAPER, BACH = "extended", "paper", "Bach"

_draft = partial(Method, revises=False)
"""Resampling and revision would make up for what a variant lacks, so first drafts are compared."""

VARIANTS = {
    EXTENDED: _draft(),
    "moved-to-c": _draft(proposals=Proposals(registers=False)),
    "voices-apart": _draft(proposals=Proposals(other_voices=False)),
    "sonorities": _draft(proposals=Proposals(chord_names=False)),
    "no-intervals": _draft(proposals=Proposals(intervals=False)),
    "backward": _draft(proposals=Proposals(backward=True)),
    "no-ornaments": _draft(proposals=Proposals(own_rhythms=False)),
    "no-phrases": _draft(proposals=Proposals(phrases=False)),
    "no-search": _draft(beam=1),
}

DESCRIPTIONS = {
    EXTENDED: "The extended method",
    "moved-to-c": "1. Every piece moved to C or A, whatever its range",
    "voices-apart": "2. Voices do not know of each other",
    "sonorities": "3. Raw sonorities for chord names",
    "no-intervals": "4. Pitches for intervals",
    "merged-pitches": "4. Pitches for intervals, spellings merged",
    "spelled-pitches": "4. Spelled pitches for intervals",
    "backward": "5. Backward windows",
    "no-ornaments": "6. No rhythm of each voice's own",
    "no-phrases": "7. Blind to phrases",
    "no-search": "No search: each choice is final",
}
"""The variants that a stored study may have, in words."""


def trial_name(variant: str, *, rules: bool) -> str:
    """What a variant's pieces are recorded as, with the rules imposed or only what is learned."""
    return f"{'ruled' if rules else 'learned'}/{variant}"
