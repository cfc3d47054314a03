"""The blend: one score from a candidate's features, fitted on the site's own latest events."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphkb.recommend.signals import FEATURES, SIGNALS, TRENDS, VIEWS, Matrix
from graphkb.similarity.texts import Arrays

HIDDEN = 16
# One network's fit depends on where it starts, so the blend is the mean of several.
NETWORKS = 3
# With fewer users to learn from, the blend keeps its first weights, or has no hidden layer.
FEWEST_TO_FIT, FEWEST_FOR_HIDDEN = 30, 300
_CAUTION = 6.0
_FIRST_WEIGHTS = {"co_used": 1, "used_around": 1, "alike": 1, "built_with": 0.8, "in_group": 0.7}
# Following a tag leaves no event to learn from, so this weight is never fitted.
_FOLLOWED = 1.5


@dataclass(frozen=True, slots=True)
class Blend:
    """A weighted sum, plus one hidden layer. The last row of `inner` is its bias."""

    linear: Matrix
    inner: Matrix
    outer: Matrix

    @classmethod
    def unfitted(cls) -> Blend:
        linear = np.zeros(FEATURES, np.float32)
        linear[: TRENDS.start] = np.repeat(
            [_FIRST_WEIGHTS.get(x, _FOLLOWED) for x in SIGNALS], VIEWS
        )
        linear[TRENDS] = 0.1
        return cls(linear, np.zeros((FEATURES + 1, 0), np.float32), linear[:0])

    @classmethod
    def restore(cls, arrays: Arrays) -> Blend:
        inner = arrays["inner"].reshape(FEATURES + 1, len(arrays["outer"]))
        return cls(arrays["linear"], inner, arrays["outer"])

    def arrays(self) -> Arrays:
        return {"linear": self.linear, "inner": self.inner.ravel(), "outer": self.outer}

    def __call__(self, features: Matrix) -> Matrix:
        hidden = np.maximum(features @ self.inner[:-1] + self.inner[-1], 0)
        scores: Matrix = features @ self.linear + hidden @ self.outer
        return scores


def fit_blend(examples: Sequence[tuple[Matrix, NDArray[np.bool_]]]) -> Blend:
    """Each example is one user's candidates, and which of them the user then chose.

    The loss is the cross-entropy of a softmax over each user's candidates. A penalty holds the
    blend near the unfitted one, the more so the fewer examples there are.
    """
    from scipy.optimize import minimize
    from threadpoolctl import threadpool_limits

    start = Blend.unfitted()
    examples = [example for example in examples if example[1].any()]
    if len(examples) < FEWEST_TO_FIT:
        return start
    features = np.concatenate([features for features, _ in examples])
    mean, spread = features.mean(axis=0), features.std(axis=0)
    scale = np.where(spread > 1e-3, 1 / np.maximum(spread, 0.05), 0).astype(np.float32)
    inputs = np.hstack([(features - mean) * scale, np.ones((len(features), 1), np.float32)])
    width = HIDDEN * (len(examples) >= FEWEST_FOR_HIDDEN)
    loss = _Loss(inputs, start(features), [chosen for _, chosen in examples], width)
    shape = (NETWORKS if width else 1, (FEATURES + 1) * (width + 1) + width)
    firsts = np.random.default_rng(0).normal(0, 0.1, shape)
    firsts[:, : FEATURES + 1] = 0
    # Threads add up in no fixed order, and every process must fit the same blend.
    with threadpool_limits(1):
        fit = partial(minimize, loss, jac=True, method="L-BFGS-B", options={"maxiter": 60})
        linears, inners, outers = zip(*(loss.parts(fit(first).x) for first in firsts), strict=True)
    linear, inner = np.mean(linears, axis=0), np.hstack(inners)
    outer = np.concatenate(outers) / len(firsts)
    inner[:-1] *= scale[:, None]
    inner[-1] -= mean @ inner[:-1]
    return Blend(start.linear + linear[:-1] * scale, inner, outer)


class _Loss:
    def __init__(
        self, inputs: Matrix, offsets: Matrix, chosen: Sequence[NDArray[np.bool_]], width: int
    ) -> None:
        self._inputs, self._offsets, self._width = inputs, offsets, width
        self._lengths = np.array(list(map(len, chosen)))
        self._starts = self._lengths.cumsum() - self._lengths
        # Someone who chose many items counts for more, but not in proportion.
        targets = np.concatenate([each / each.sum() ** 0.5 for each in chosen])
        self._targets = (targets / targets.sum()).astype(np.float32)
        self._totals = np.add.reduceat(self._targets, self._starts)
        self._penalty = _CAUTION / len(chosen)

    def parts(self, values: NDArray[Any]) -> tuple[Matrix, Matrix, Matrix]:
        size = self._inputs.shape[1]
        linear, inner, outer = np.split(values.astype(np.float32), [size, size * (self._width + 1)])
        return linear, inner.reshape(size, self._width), outer

    def __call__(self, values: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        linear, inner, outer = self.parts(values)
        hidden = np.maximum(self._inputs @ inner, 0)
        scores = self._offsets + self._inputs @ linear + hidden @ outer
        scores -= np.maximum.reduceat(scores, self._starts).repeat(self._lengths)
        odds = np.exp(scores)
        sums = np.add.reduceat(odds, self._starts)
        errors = odds * (self._totals / sums).repeat(self._lengths) - self._targets
        by_inner = self._inputs.T @ ((hidden > 0) * errors[:, None]) * outer
        slope = np.concatenate([errors @ self._inputs, by_inner.ravel(), errors @ hidden])
        loss = float(self._totals @ np.log(sums)) - float(self._targets @ scores)
        return loss + self._penalty * float(values @ values) / 2, slope + self._penalty * values
