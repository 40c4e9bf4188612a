"""Making the shipped models again.

python -m benchmarks.maintenance.generation_models [--hymnal FOLDER]
"""

import argparse
from pathlib import Path
from typing import NamedTuple

from replication.analysis.labels.labelled import splits
from replication.corpus.options import CorpusOptions
from replication.files import write_together
from replication.generation.model.examples import AnalysedPiece, all_examples
from replication.generation.model.method import Method
from replication.generation.model.network import Examples, model_bytes, shipped_file
from replication.generation.model.training import ALL_CHORALES, fit_networks, read_pieces


class TrainingData(NamedTuple):
    own: list[AnalysedPiece]
    borrowed: list[AnalysedPiece]
    datasets: dict[str, Examples]


def training_data(hymnal: Path | None) -> TrainingData:
    """What Bach's style learns from, or with a hymnal the hymn style. The test list is left out."""
    chorales = list(read_pieces(ALL_CHORALES)[0].values())
    if hymnal is None:
        return TrainingData(chorales, [], all_examples(chorales, Method()))
    uses, hymns = splits("hymnal"), read_pieces(CorpusOptions(folder=hymnal))[0]
    own = [
        piece
        for name, piece in hymns.items()
        if uses.get(Path(name).stem) in ("train", "development")
    ]
    return TrainingData(own, chorales, all_examples(own, Method(style="hymn"), borrowed=chorales))


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the shipped model of Bach's style.")
    parser.add_argument("--hymnal", type=Path, help="The Open Hymnal, to train the hymn style.")
    hymnal = parser.parse_args().hymnal
    networks = fit_networks(training_data(hymnal).datasets, lambda: None)
    file = shipped_file("hymn" if hymnal else "bach")
    write_together({file: model_bytes(networks)})
    print(file)


if __name__ == "__main__":
    main()
