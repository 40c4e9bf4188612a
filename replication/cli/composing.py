"""Commands that write new music.

Each imports what it needs when called, so that `--help` stays quick.
"""

from typing import Annotated

import typer

from replication.cli import options
from replication.cli.terminal import progress, warn
from replication.learners.jvm import DEFAULT_HEAP_MB
from replication.score.pitch import MODES


def _learner_option(task: str, default: str) -> object:
    return typer.Option(metavar="C", help=f"The learner for {task}.", show_default=default)


def compose(
    *,
    out: options.Out,
    method: Annotated[
        options.Method, typer.Option(help="The loop of the paper's section 3.")
    ] = options.Method.PAPER,
    mode: Annotated[
        options.Mode | None, typer.Option(case_sensitive=False, show_default="major")
    ] = None,
    key: Annotated[
        str | None,
        typer.Option(metavar="K", help="Such as G, Bb or 'F# minor'.", show_default="C or A"),
    ] = None,
    meter: Annotated[str, typer.Option(help="One that the corpus has.")] = "4/4",
    bars: Annotated[int, typer.Option(metavar="N", min=1, max=1000)] = 16,
    count: Annotated[
        int, typer.Option(metavar="N", min=1, max=10_000, help="Pieces, on consecutive seeds.")
    ] = 1,
    seed: Annotated[int, typer.Option(metavar="S", min=0)] = 1,
    draw: Annotated[
        bool, typer.Option(help="Draw durations, or always take the likeliest.")
    ] = True,
    classifier: Annotated[
        str | None, _learner_option("all three tasks", "the paper's best")
    ] = None,
    duration_classifier: Annotated[str | None, _learner_option("durations", "J48")] = None,
    chord_classifier: Annotated[str | None, _learner_option("chords", "NNge")] = None,
    pitch_classifier: Annotated[str | None, _learner_option("pitches", "NNge")] = None,
    corpus: options.Corpus = None,
    experiment: options.Reading = None,
    jobs: options.Jobs = None,
    heap: options.Heap = DEFAULT_HEAP_MB,
) -> None:
    """Compose four-part pieces, each as MusicXML and MIDI."""
    from replication.cli.outcome import warn_of_files
    from replication.composition.request import Request, parse_key, parse_meter
    from replication.evaluation.experiment import reading_of
    from replication.pipeline.models import write_pieces
    from replication.pipeline.resources import Resources

    request = Request(
        parse_key(key, next((each for each in MODES if each == mode), None)),
        parse_meter(meter),
        bars,
        seed,
        draw,
        duration_classifier or classifier or Request.duration_learner,
        chord_classifier or classifier or Request.chord_learner,
        pitch_classifier or classifier or Request.pitch_learner,
    )
    resources = Resources(jobs=jobs, heap=heap, progress=progress)
    written = write_pieces(request, count, out, reading_of(experiment, corpus), resources)
    print(*written.paths, sep="\n")
    if not written.by_chance:
        cause = (
            f"{request.duration_learner} gave only probabilities of 0 and 1"
            if draw
            else "nothing was drawn"
        )
        warn(f"The seed makes no difference here: {cause}.")
    raise typer.Exit(warn_of_files(written.entries))


COMMANDS = (compose,)
