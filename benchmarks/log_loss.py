"""The log loss of the composer's networks, cross-validated over tunes, which chose their sizes.

python -m benchmarks.log_loss [DATASET...] [--hymnal FOLDER] [--folds 5]
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.model_selection import GroupKFold

from benchmarks.maintenance.generation_models import training_data
from replication.corpus import kinship
from replication.generation.model.network import Examples, Network
from replication.generation.model.training import fit_networks

_AT_ONCE = 1000


def _bits(network: Network, examples: Examples) -> list[float]:
    bits: list[float] = []
    for start in range(0, len(examples.labels), _AT_ONCE):
        rows, labels, _ = examples.where(np.arange(len(examples.labels))[start:][:_AT_ONCE])
        nats = -network.log_probabilities(rows)[np.arange(len(labels)), labels]
        bits += list(nats / np.log(2))
    return bits


def _frequency_bits(seen: Examples, unseen: Examples) -> list[float]:
    counts = 1 + np.bincount(seen.labels, minlength=seen.rows.classes)
    return list(-np.log2(counts[unseen.labels] / counts.sum()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", help="Such as `chord`. All are tested by default.")
    parser.add_argument("--hymnal", type=Path, help="The Open Hymnal, to test the hymn style.")
    parser.add_argument("--folds", type=int, default=5)
    arguments = parser.parse_args()
    own, borrowed, datasets = training_data(arguments.hymnal)
    pieces = [*own, *borrowed]
    passages = {str(place): kinship.passages(each.score)[1] for place, each in enumerate(pieces)}
    tunes = list(kinship.families(passages, kinship.SAME_TUNE).values())
    folds = [test for _, test in GroupKFold(arguments.folds).split(tunes, groups=tunes)]
    for name in arguments.datasets or datasets:
        examples, bits, baseline = datasets[name], [], []
        for fold in folds:
            is_held_out = np.isin(examples.pieces, fold)
            seen = examples.where(~is_held_out)
            unseen = examples.where(is_held_out & (examples.pieces < len(own)))
            bits += _bits(fit_networks({name: seen}, lambda: None)[name], unseen)
            baseline += _frequency_bits(seen, unseen)
        print(f"{name}: {np.mean(bits):.3f} bits; class frequencies {np.mean(baseline):.3f}")


if __name__ == "__main__":
    main()
