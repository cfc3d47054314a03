"""Training GraphSAGE with the pooling aggregator, on batches of links and sampled neighbours."""

import time
import typing
import warnings
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from graphkb.results.sourcing import Epoch
from graphkb.sourcing.matrices import Floats, Matrix, Pairs, Rows, links_in
from graphkb.sourcing.perceptron import Arrays
from graphkb.sourcing.sage import LAYERS, NEIGHBOURS, Sage, sample_neighbours
from graphkb.sourcing.splits import Hidden, non_links
from graphkb.sourcing.training import as_array, seeded

with warnings.catch_warnings():
    # torch-geometric calls functions that torch has deprecated, which no user can act on.
    warnings.simplefilter("ignore", FutureWarning)
    warnings.simplefilter("ignore", DeprecationWarning)
    from torch_geometric import inspector
    from torch_geometric.nn import Aggregation, SAGEConv


def _evaluate_annotation(annotation: object, namespace: dict[str, object]) -> object:
    if isinstance(annotation, str):
        annotation = typing.ForwardRef(annotation)
    holder = SimpleNamespace(__annotations__={"value": annotation})
    return typing.get_type_hints(holder, namespace)["value"]


# torch-geometric 2.8 calls a private function of `typing` with arguments that Python 3.15 rejects,
# whenever a layer is constructed.
inspector.eval_type = _evaluate_annotation

WIDTH = 64
LEARNING_RATE = 0.01
LINKS_PER_STEP = 512
STEPS_PER_EPOCH = 10
MOST_EPOCHS = 40
PATIENCE = 8
_PROGRESS = 5e-4


class _FixedMax(Aggregation):  # type: ignore[misc]
    """Every node has as many messages, in order, so the maximum needs no scatter."""

    def forward(self, x: Tensor, *_: Any, **__: Any) -> Tensor:
        return x.view(-1, NEIGHBOURS, x.shape[-1]).max(dim=1).values


class GraphSage(nn.Module):
    """`project` is the pooling aggregator's dense layer and ReLU on each neighbour."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.encoder = nn.Linear(inputs, WIDTH)
        self.layers = nn.ModuleList(
            SAGEConv(WIDTH, WIDTH, aggr=_FixedMax(), project=True) for _ in range(LAYERS)
        )
        self.offset = nn.Parameter(torch.zeros(1))

    def forward(self, inputs: Tensor, hops: list[Tensor]) -> Tensor:
        """Each hop has a row for every node that it embeds: the node, and then its neighbours."""
        states: Tensor = self.encoder(inputs)
        for number, (layer, hop) in enumerate(zip(self.layers, hops, strict=True)):
            targets = torch.arange(len(hop), device=hop.device).repeat_interleave(NEIGHBOURS)
            edges = torch.stack([hop[:, 1:].flatten(), targets])
            states = layer((states, states.index_select(0, hop[:, 0])), edges)
            states = states.relu() if number < LAYERS - 1 else states
        return states

    def weights(self) -> Arrays:
        return {f"sage.{name}": as_array(value) for name, value in self.named_parameters()}


def train_sage(
    inputs: Floats, graph: Matrix, validation: Hidden, seed: int
) -> tuple[Arrays, list[Epoch]]:
    """The weights of the epoch with the best validation AUC, and the curve that led there.

    `graph` must not hold the validation links.
    """
    started, random, links = time.perf_counter(), np.random.default_rng(seed), links_in(graph)
    batch = min(LINKS_PER_STEP, max(len(links) // STEPS_PER_EPOCH, 1))
    curve: list[Epoch] = []
    best, best_auc, best_number = {}, -1.0, 0
    with seeded(seed) as device:
        model, features = GraphSage(inputs.shape[1]).to(device), torch.tensor(inputs, device=device)
        optimiser = torch.optim.Adam(model.parameters(), LEARNING_RATE)
        while len(curve) < min(MOST_EPOCHS, best_number + PATIENCE):
            total = 0.0
            for _ in range(STEPS_PER_EPOCH):
                chosen = links[random.integers(len(links), size=batch)]
                examples = Hidden(chosen, non_links(graph, batch, random))
                loss = _loss(model, features, graph, examples, random)
                optimiser.zero_grad()
                loss.backward()  # type: ignore[no-untyped-call]
                optimiser.step()
                total += loss.item() / STEPS_PER_EPOCH
            weights = model.weights()
            auc = validation.auc(Sage(weights, inputs, graph).logits(validation.pairs))
            seconds = round(time.perf_counter() - started, 3)
            curve.append(Epoch(len(curve) + 1, seconds, round(total, 4), round(auc, 4)))
            if auc > best_auc + _PROGRESS:
                best, best_auc, best_number = dict(weights), auc, len(curve)
    return best, curve


def _loss(
    model: GraphSage, features: Tensor, graph: Matrix, examples: Hidden, random: Generator
) -> Tensor:
    nodes, ends = np.unique(examples.pairs, return_inverse=True)
    nodes, hops = _receptive_field(graph, nodes, examples.links, random)

    def tensor(array: Floats) -> Tensor:
        return torch.as_tensor(array, device=features.device)

    embeddings = model(features[tensor(nodes)], list(map(tensor, hops)))
    first, second = (embeddings.index_select(0, tensor(end)) for end in ends.reshape(-1, 2).T)
    logits = (first * second).sum(dim=1) + model.offset
    return functional.binary_cross_entropy_with_logits(logits, tensor(examples.labels))


def _receptive_field(
    graph: Matrix, nodes: Rows, asked: Pairs, random: Generator
) -> tuple[Rows, list[Rows]]:
    """The nodes whose inputs are needed, and the hops from those inwards to `nodes`.

    No message crosses a link that is being `asked` about, as none can when it is predicted.
    """
    size = graph.shape[0]
    barred = np.sort(np.concatenate([asked @ [size, 1], asked @ [1, size]]))
    hops: list[Rows] = []
    for _ in range(LAYERS):
        own, neighbours = nodes[:, None], sample_neighbours(graph, nodes, random)
        keys = own * size + neighbours
        is_barred = barred.take(barred.searchsorted(keys), mode="clip") == keys
        # A repeat changes no maximum, so another of the sample takes a barred one's place.
        spare = np.take_along_axis(neighbours, is_barred.argmin(axis=1, keepdims=True), 1)
        spare = np.where(is_barred.all(axis=1, keepdims=True), own, spare)
        hop = np.hstack([own, np.where(is_barred, spare, neighbours)])
        nodes, places = np.unique(hop, return_inverse=True)
        hops.insert(0, places.reshape(hop.shape))
    return nodes, hops
