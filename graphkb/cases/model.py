"""What is learnt from a case base. It is small, so the graph can hold all of it."""

import json
from dataclasses import dataclass, field

import numpy as np

from graphkb.cases.adaptation import Kernel
from graphkb.cases.space import Floats, Scale

TUNED = "tuned"
EQUAL = "equal"


@dataclass(frozen=True, slots=True)
class Model:
    """`plain` scales each attribute by its range, as the paper does. `bent` takes the logarithm of
    some first, for the tuned weights and for adaptation.

    Each solution has one of `kernels`, `outcomes` and `ranges`. A range is how far to reach from
    the proposal, and the share of held-out cases that this is meant to hold. `errors` are each
    weighting's cross-validated error, as a multiple of that of equal weights.
    """

    plain: list[Scale | None]
    bent: list[Scale | None]
    weights: dict[str, Floats]
    kernels: list[Kernel]
    outcomes: list[Scale | None]
    default: str = TUNED
    errors: dict[str, float] = field(default_factory=dict)
    ranges: list[tuple[float, float] | None] = field(default_factory=list)

    def to_text(self) -> str:
        members = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return json.dumps(members, default=np.ndarray.tolist)

    @classmethod
    def from_text(cls, text: str) -> Model:
        members = json.loads(text)
        for name in ("plain", "bent", "outcomes"):
            members[name] = [scale and Scale(*scale) for scale in members[name]]
        members["weights"] = {name: np.array(x) for name, x in members["weights"].items()}
        members["kernels"] = [Kernel(np.array(x[0]), *x[1:]) for x in members["kernels"]]
        members["ranges"] = [x and tuple(x) for x in members["ranges"]]
        return cls(**members)
