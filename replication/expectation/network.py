"""A small neural network that scores each candidate for the next event, with its gradients.

It has two parts. Attention weighs earlier moments of the melody by how well they match the
present one, and each then votes for the candidate that would repeat what followed it, as in a
pointer network (Vinyals et al., 2015). A perceptron scores every candidate from its description
and its votes, and a softmax turns the scores into probabilities.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from replication.softmax import softmax

Array = NDArray[np.floating]
Weights = dict[str, Array]

HEADS = 2
"""The heads of attention for each kind of vote."""
_MATCH_WIDTH = 24
_LEAST_VOTE = 0.02


class NetworkInputs(NamedTuple):
    """What the network is told of each note."""

    candidates: Array
    """(notes, candidates, inputs): a description of each candidate."""
    context: Array
    """(notes, inputs): what is the same for all candidates."""
    matches: Array
    """(notes, matches, inputs): how each earlier moment resembles this one. The first input is 0
    where the melody is too young to have such a moment."""
    votes: NDArray[np.integer]
    """(notes, matches, kinds): the candidate that each earlier moment votes for."""

    def rows(self, chosen: NDArray[np.intp] | slice) -> "NetworkInputs":
        return NetworkInputs(*(each[chosen] for each in self))  # type: ignore[arg-type]


def initial_weights(inputs: NetworkInputs, width: int, random: np.random.Generator) -> Weights:
    _, candidates, described = inputs.candidates.shape
    heads = HEADS * inputs.votes.shape[2]
    shapes = {
        "match": (inputs.matches.shape[2], _MATCH_WIDTH),
        "attention": (_MATCH_WIDTH, heads),
        "votes": (2 * heads, width),
        "candidate": (described, width),
        "context": (inputs.context.shape[1], width),
        "place": (candidates, width),
        "output": (width,),
    }
    weights = {
        name: random.normal(0, 0.5 / shape[0] ** 0.5, shape) for name, shape in shapes.items()
    }
    weights["direct"] = np.zeros(described)
    weights["direct votes"] = np.zeros(2 * heads)
    weights["bias"] = np.zeros(candidates)
    return {name: each.astype(np.float32) for name, each in weights.items()}


class Pass:
    """The network's answer for some notes, with what its gradients need.

    `kept` scales the hidden units of each note, for dropout.
    """

    def __init__(self, weights: Weights, inputs: NetworkInputs, kept: Array | None = None) -> None:
        self._weights, self._inputs = weights, inputs
        notes, candidates, described = inputs.candidates.shape
        self._matches = inputs.matches.reshape(-1, inputs.matches.shape[2])
        self._matched = np.maximum(self._matches @ weights["match"], 0)
        scores = (self._matched @ weights["attention"]).reshape(notes, inputs.votes.shape[1], -1)
        strengths = np.exp(np.minimum(scores, 30)) * inputs.matches[:, :, :1]
        # The 1 lets a head abstain when nothing matches.
        self._attention = strengths / (1 + strengths.sum(axis=1, keepdims=True))

        heads = scores.shape[2]
        voted = np.arange(notes)[:, None, None] * candidates + inputs.votes.repeat(HEADS, axis=2)
        self._cells = voted * heads + np.arange(heads)
        votes = np.bincount(
            self._cells.ravel(), self._attention.ravel(), notes * candidates * heads
        )
        self._shares = votes.reshape(-1, heads).astype(scores.dtype)
        self._votes = np.hstack([2 * self._shares, np.log1p(self._shares / _LEAST_VOTE) / 2])

        self._described = inputs.candidates.reshape(-1, described)
        hidden = self._described @ weights["candidate"]
        hidden += self._votes @ weights["votes"]
        hidden = hidden.reshape(notes, candidates, -1)
        hidden += (inputs.context @ weights["context"])[:, None]
        hidden += weights["place"]
        self._hidden = np.maximum(hidden, 0, out=hidden)
        self._kept = np.ones_like(hidden[:, 0]) if kept is None else kept
        direct = self._described @ weights["direct"] + self._votes @ weights["direct votes"]
        logits = (self._hidden @ (self._kept * weights["output"])[:, :, None])[:, :, 0]
        logits += direct.reshape(notes, candidates) + weights["bias"]
        self.probabilities: Array = softmax(logits)
        """(notes, candidates)"""

    def gradients(self, answers: NDArray[np.integer]) -> Weights:
        """The gradient of the mean cross-entropy, in nats, for each weight."""
        weights, notes = self._weights, len(answers)
        logits = self.probabilities.copy()
        logits[np.arange(notes), answers] -= 1
        logits /= notes
        hidden = np.einsum("nc,nw->ncw", logits, self._kept * weights["output"])
        hidden *= self._hidden > 0
        flat = hidden.reshape(-1, hidden.shape[2])

        votes = flat @ weights["votes"].T + logits.reshape(-1, 1) * weights["direct votes"]
        linear, logarithmic = np.hsplit(votes, 2)
        shares = 2 * linear + logarithmic / (2 * (self._shares + _LEAST_VOTE))
        attention = shares.ravel()[self._cells] * self._attention
        scores = attention - self._attention * attention.sum(axis=1, keepdims=True)
        scores = scores.reshape(-1, scores.shape[2])
        matched = (scores @ weights["attention"].T) * (self._matched > 0)
        return {
            "match": self._matches.T @ matched,
            "attention": self._matched.T @ scores,
            "votes": self._votes.T @ flat,
            "candidate": self._described.T @ flat,
            "context": self._inputs.context.T @ np.einsum("ncw->nw", hidden),
            "place": hidden.sum(axis=0),
            "output": ((logits[:, None] @ self._hidden)[:, 0] * self._kept).sum(axis=0),
            "direct": logits.ravel() @ self._described,
            "direct votes": logits.ravel() @ self._votes,
            "bias": logits.sum(axis=0),
        }
