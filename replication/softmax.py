"""The softmax and its logarithm, for the analyser, the composer and the models of expectation.

SciPy's would slow every start by its import, and JAX could not differentiate it.
"""

from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray


def softmax(logits: NDArray[Any]) -> NDArray[Any]:
    """Probabilities from logits in the shape (rows, classes), in the logits' own dtype."""
    exponentials = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(exponentials / exponentials.sum(axis=1, keepdims=True))


def log_softmax(logits: NDArray[Any], xp: ModuleType = np) -> NDArray[np.float32]:
    """Log probabilities from logits in the shape (rows, classes). `xp` is numpy or JAX's."""
    logits = logits - logits.max(axis=1, keepdims=True)
    normalised: NDArray[np.float32] = logits - xp.log(xp.exp(logits).sum(axis=1, keepdims=True))
    return normalised
