"""Training the network on the log loss, by AdamW (Loshchilov and Hutter, 2019) with dropout.

The gradients are written out, so that training on a user's corpus needs only NumPy and SciPy.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from replication.generation.model.network import LAYERS, Examples, Float32s, Network
from replication.softmax import log_softmax


class Hyperparameters(NamedTuple):
    """The size of a network, and how it is trained."""

    width: int
    epochs: float
    decay: float
    batch: int = 256
    rate: float = 0.004
    dropout: float = 0.3


_ENOUGH_STEPS = 300


def fit(examples: Examples, settings: Hyperparameters) -> Network:
    """Equal examples give an equal network. Its weights are rounded as a model file rounds them."""
    generator = np.random.default_rng(0)
    network = _untrained(examples, settings.width, generator)
    weights = {name: network.arrays[name] for name in LAYERS}
    means, squares = ({name: np.zeros_like(w) for name, w in weights.items()} for _ in range(2))
    count, inputs = len(examples.labels), network.inputs(examples.rows)
    # A small corpus gets smaller batches, so that there are steps enough to learn from it.
    size = int(np.clip(settings.epochs * count / _ENOUGH_STEPS, 16, settings.batch))
    steps = math.ceil(settings.epochs * count / size)
    rounds = math.ceil(steps * size / count)
    order = np.concatenate([generator.permutation(count) for _ in range(rounds)])
    candidates = examples.rows._replace(columns={"row": np.arange(count)})
    for step, batch in enumerate(order[: steps * size].reshape(steps, -1), start=1):
        indices = network.outputs(candidates.where(batch))
        labels, dropout = examples.labels[batch], settings.dropout
        gradients = _gradients(weights, inputs[batch], indices, labels, dropout, generator)
        # The learning rate warms up and then decays linearly.
        rate = settings.rate * min(20 * step / steps, 1.02 - step / steps)
        for name, gradient in gradients.items():
            means[name] += 0.1 * (gradient - means[name])
            squares[name] += 0.01 * (gradient * gradient - squares[name])
            weights[name] *= 1 - rate * settings.decay
            step_size = rate * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            # The constant keeps the squares of rare values from becoming slow subnormal numbers.
            squares[name] += 1e-16
            weights[name] -= step_size * means[name] / np.sqrt(squares[name])
    for layer in weights.values():
        layer[:] = layer.astype(np.float16)
    return network


def _untrained(examples: Examples, width: int, generator: np.random.Generator) -> Network:
    columns, candidates = examples.rows
    values = examples.rows.matrix(list(columns)).view(np.uint8)
    is_seen = np.array([np.bincount(column, minlength=256) > 0 for column in values.T])
    # Each candidate feature has one more value than was seen, which stands for all the others.
    sizes = np.array([int(feature.max()) + 2 for feature in candidates.values()])

    def normal(rows: int, outputs: int, scale: float) -> Float32s:
        return generator.normal(0, scale, (rows, outputs)).astype(np.float32)

    first = normal(1 + is_seen.sum(), width, 0.3 / np.sqrt(len(is_seen)))
    first[0] = 0
    return Network(
        {
            "columns": np.array(list(columns)),
            "traits": np.array(list(candidates)),
            "codes": (is_seen.cumsum().reshape(is_seen.shape) * is_seen).astype(np.int32),
            "sizes": sizes,
            "input": first,
            "hidden": normal(width, width, width**-0.5),
            "hidden_bias": normal(1, width, 0),
            "output": normal(width, sizes.sum(), 0),
            "output_bias": normal(1, sizes.sum(), 0),
        }
    )


def _gradients(
    weights: Mapping[str, Float32s],
    inputs: NDArray[np.int32],
    indices: NDArray[np.intp],
    labels: NDArray[np.int64],
    dropout: float,
    generator: np.random.Generator,
) -> dict[str, Float32s]:
    """The gradient of the mean log loss. The forward pass is that of `Network`, with dropout.

    `inputs` and `indices` are from `Network.inputs` and `Network.outputs`.
    """

    def dropout_mask(*shape: int) -> Float32s:
        is_kept = generator.random(shape, np.float32) >= dropout
        return np.divide(is_kept, 1 - dropout, dtype=np.float32)

    count, columns = inputs.shape
    starts = np.arange(count + 1, dtype=np.int32) * columns
    shape = (count, len(weights["input"]))
    one_hot = csr_array((dropout_mask(inputs.size), inputs.ravel(), starts), shape=shape)
    summed = one_hot @ weights["input"]
    first_gate = (summed > 0) * dropout_mask(*summed.shape)
    first = summed * first_gate
    mixed = first @ weights["hidden"] + weights["hidden_bias"]
    second_gate = (mixed > 0) * dropout_mask(*mixed.shape)
    second = first + mixed * second_gate
    scores = second @ weights["output"] + weights["output_bias"]

    errors = np.exp(log_softmax(scores.take(indices).sum(axis=0)).clip(-30))
    errors[np.arange(count), labels] -= 1
    spread = np.broadcast_to(errors / count, indices.shape)
    totals = np.bincount(indices.ravel(), spread.ravel(), scores.size)
    d_scores = totals.astype(np.float32).reshape(scores.shape)
    d_second = d_scores @ weights["output"].T
    d_mixed = d_second * second_gate
    d_summed = (d_second + d_mixed @ weights["hidden"].T) * first_gate
    return {
        "input": one_hot.T @ d_summed,
        "hidden": first.T @ d_mixed,
        "hidden_bias": d_mixed.sum(axis=0),
        "output": second.T @ d_scores,
        "output_bias": d_scores.sum(axis=0),
    }
