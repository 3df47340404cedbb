"""The smallest useful policy, and a file to keep it in."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cardhall.rl.spaces import Mask, Observation


@dataclass(eq=False)
class LinearPolicy:
    """A softmax over the allowed actions, each scored by a weighted sum of the observation.

    >>> policy = LinearPolicy("junipoak", weights=np.array([[9.0], [1.0], [2.0]]))
    >>> policy(np.ones(1), mask=np.array([0, 1, 1]))
    2
    """

    game_id: str
    weights: NDArray[np.float64]  # A row for each action.

    def __call__(self, observation: Observation, mask: Mask) -> int:
        """The likeliest action."""
        return int(self.probabilities(observation, mask).argmax())

    def probabilities(self, observation: Observation, mask: Mask) -> NDArray[np.float64]:
        if self.weights.shape != (len(mask), len(observation)):
            raise ValueError(f"this policy is for {self.game_id}, and the game is another")
        logits = np.where(mask, self.weights @ observation, -np.inf)
        odds: NDArray[np.float64] = np.exp(logits - logits.max())
        return odds / float(odds.sum())

    def save(self, path: Path | str) -> None:
        with Path(path).open("wb") as file:
            np.savez(file, game_id=self.game_id, weights=self.weights)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        with np.load(path) as saved:
            return cls(str(saved["game_id"]), saved["weights"])
