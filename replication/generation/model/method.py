"""The options of the extended method: what is learned, and what is imposed."""

from dataclasses import dataclass, field
from typing import Literal

from replication.learners.learner import Learner

Style = Literal["bach", "hymn"]
STYLES: tuple[Style, ...] = ("bach", "hymn")

# The names of the datasets, as the model files store them. Each trains one classifier.
PHRASE, RETURN, REPEAT, PICKUP = "line", "return", "repeat", "pickup"
CLOSE, CADENCE, PEAK, TEXTURE = "close", "cadence", "peak", "texture"
TUNE, CHORD, VOICE, SIXTEENTH = "tune", "chord", "voice", "sixteenth"
TWO_SIDED, ROOT = "two-sided", "root"


@dataclass(frozen=True, kw_only=True)
class Proposals:
    """The improvements that the 2009 paper proposes and never tries. Each can be turned off."""

    registers: bool = True
    """Leave each piece at its own height, and move only its names to C or A (section 2.2)."""
    other_voices: bool = True
    """Each voice knows the voices already chosen (section 4.2)."""
    chord_names: bool = True
    """The harmony analyser's chords, and not those nearest to the raw sonorities (section 4.1)."""
    intervals: bool = True
    """A voice knows its moves as intervals, and not only its pitches (section 6)."""
    backward: bool = False
    """Slide the window from the final cadence to the beginning (section 6)."""
    own_rhythms: bool = True
    """Each voice has a rhythm of its own: passing notes, suspensions and ties (section 6)."""
    phrases: bool = True
    """The notes and chords know where the cadences lie (sections 3.1 and 5)."""


@dataclass(frozen=True, kw_only=True)
class Method:
    """The style, proposals, search and learners to compose with."""

    style: Style = "bach"
    proposals: Proposals = field(default_factory=Proposals)
    beam: int = 8
    """How many hypotheses the search keeps. With 1, each choice is final, as in the paper."""
    rules: bool = True
    """Whether the rules of part-writing are imposed on what the classifiers propose."""
    strict: bool = False
    """Whether they are a textbook's, as a given tune gets them, or only those that Bach keeps."""
    revises: bool = True
    """Whether a draft is searched again where `check` marks it, and a new piece's resampled."""
    ablated: frozenset[str] = frozenset()
    """The weights of the search that are set to 0, to measure what they do."""
    duration_learner: Learner | None = None
    """The learner for the plan and for sixteenths. None, here and below, is the network."""
    chord_learner: Learner | None = None
    pitch_learner: Learner | None = None

    def __post_init__(self) -> None:
        if self.revises and self.proposals.backward:
            raise ValueError("only a window that slides forward can revise a draft")

    @property
    def has_other_learners(self) -> bool:
        """Whether any learner is not the network, and so needs training and a worker."""
        return {self.duration_learner, self.chord_learner, self.pitch_learner} != {None}

    @property
    def resamples(self) -> bool:
        """Only a network can resample, which would undo another learner's work."""
        return self.revises and not self.strict and self.pitch_learner is None

    def learner_for(self, dataset: str) -> Learner | None:
        if dataset == TWO_SIDED:
            return None
        if dataset in (CHORD, CADENCE):
            return self.chord_learner
        return self.pitch_learner if dataset in (TUNE, VOICE) else self.duration_learner
