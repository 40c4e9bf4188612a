"""The draws of section 3.4, with a temperature."""

import math
import random
from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")


class Chance:
    """Only `Random.random` is used: Python promises its sequence across versions."""

    def __init__(self, seed: int, temperature: float) -> None:
        self._uniform = random.Random(seed).random
        self._temperature = temperature

    def luck(self, count: int) -> list[float]:
        """Gumbel noise: add it to log probabilities, and the largest sum is a fair draw."""
        uniforms = (self._uniform() or 0.5 for _ in range(count))
        return [-self._temperature * math.log(-math.log(uniform)) for uniform in uniforms]

    def ranked(self, choices: Mapping[T, float]) -> list[T]:
        """A draw, then the draw that would follow if that were refused, and so on."""
        luck = dict(zip(choices, self.luck(len(choices)), strict=True))
        return sorted(choices, key=lambda choice: -math.log(choices[choice]) - luck[choice])
