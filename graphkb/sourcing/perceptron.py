"""A small trained network that turns a row of features into a logit."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from graphkb.sourcing.matrices import Floats

Arrays = Mapping[str, Floats]


class Perceptron(NamedTuple):
    """One hidden layer. `first` is features × units, and `last` weighs the units."""

    first: Floats
    biases: Floats
    last: Floats
    offset: Floats

    @classmethod
    def restore(cls, arrays: Arrays) -> Perceptron:
        return cls(*(arrays[f"perceptron.{name}"] for name in cls._fields))

    def arrays(self) -> Arrays:
        return {f"perceptron.{name}": value for name, value in self._asdict().items()}

    def __call__(self, features: Floats) -> Floats:
        units = features.reshape(-1, len(self.first)) @ self.first
        units += self.biases
        logits = np.maximum(units, 0, out=units) @ self.last + self.offset
        return np.asarray(logits.reshape(features.shape[:-1]))
