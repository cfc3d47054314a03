"""The supplier network, which follows the graph, and the models that are trained on it.

An answer always rests on the facts as they are now. Only the learnt weights may be older: they are
kept until the next `build`, or until a tenth of some kind of fact has changed. Training is seeded,
so on the facts of a build every process arrives at the same weights, whatever its cache holds.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, cast, get_args

import numpy as np
from scipy import sparse

from graphkb.results.sourcing import Baseline, CapabilityMethod, PairMethod, SupplierMeasure
from graphkb.services.workspace import Workspace
from graphkb.similarity.texts import Texts
from graphkb.sourcing import capability_model, link_model
from graphkb.sourcing.cooccurrence import Cooccurrence, tables_of
from graphkb.sourcing.matrices import Matrix
from graphkb.sourcing.measures import Similarity, similarity_graph
from graphkb.sourcing.network import Network, Profile
from graphkb.sourcing.sage import commonest
from graphkb.sourcing.scorers import Likeness, Neighbourhood, Scorer
from graphkb.store import suppliers
from graphkb.store.cache import Arrays
from graphkb.store.journal import Head, Position, changed_between, read_head

# Raise this when features or training change, so that older models are passed over.
RECIPE = 1
DRIFT = 0.1
# So few changed facts never call for training, however small the graph.
_FEW_FACTS = 50
_TEXTS = ("ids", "names", "capabilities", "items")
_MATRICES = ("offers", "supply", "stated")


class PairModel(NamedTuple):
    """`graph` is the one that is scored on. `notes` say why `method` is not the one asked for."""

    method: str
    scorer: Scorer
    graph: Matrix
    notes: list[str]


class CapabilityModel(NamedTuple):
    method: str
    known: Cooccurrence
    names: list[str]
    ranker: capability_model.Ranker
    notes: list[str]


@dataclass(frozen=True)
class Models:
    """The suppliers at one moment. `built` is where they stood at the last build."""

    workspace: Workspace
    head: Head
    built: str

    @classmethod
    def current(cls, workspace: Workspace) -> Models:
        head = read_head(workspace.db)
        return cls(workspace, head, head["sourcing"].get("suppliers", ""))

    @cached_property
    def network(self) -> Network:
        return self._kept("network", [], self._read_network, _opened_network)

    def likeness(self, *notes: str) -> PairModel:
        scorer = self._kept("likeness", [], dict, lambda _: Likeness.of(self.network))
        return PairModel("similarity", scorer, self.network.links, list(notes))

    def pairs(self, method: PairMethod, graph: str, threshold: float) -> PairModel:
        """`graph` and `threshold` say what the paper's link predictors work on."""
        network = self.network
        if method in get_args(SupplierMeasure):
            scorer = Similarity(network.offers, cast(SupplierMeasure, method))
            return PairModel(method, scorer, network.links, [])
        is_observed = method == "default" or graph == "observed"
        links = network.links if is_observed else self._graph(graph, threshold)
        if method in get_args(Baseline):
            return PairModel(method, Neighbourhood(links, cast(Baseline, method)), links, [])
        if not link_model.can_learn(links):
            return self.likeness(f"{why_no_link_model(links)} This is the similarity ranking.")
        if not is_observed:
            return PairModel(method, self._sage(links, graph, threshold), links, [])
        name, default, sage = self._trained("links", [], self._fit_links, self._opened_links)
        if method == "graphsage":
            return PairModel(method, sage, links, [])
        note = f"On validation links, no trained model clearly beat {name}, so that is used."
        return PairModel(name, default, links, [note] * (name != "combined"))

    def capabilities(self, method: CapabilityMethod) -> CapabilityModel:
        known, names = self._cooccurrence()
        if method != "default":
            return CapabilityModel(method, known, names, method, [])
        if not capability_model.can_learn(known.offers):
            note = f"{NO_CAPABILITY_MODEL} This is what the most similar suppliers list."
            return CapabilityModel("jaccard", known, names, "jaccard", [note])

        def fit() -> Arrays:
            return capability_model.fit_capabilities(known.offers, self.network.links)

        ranker = self._trained("capabilities", [], fit, capability_model.ranker_of)
        if isinstance(ranker, str):
            note = f"On validation, the trained ranker did not match {ranker}, so that is used."
            return CapabilityModel(ranker, known, names, ranker, [note])
        return CapabilityModel("combined", known, names, ranker, [])

    def _cooccurrence(self) -> tuple[Cooccurrence, list[str]]:
        network = self.network

        def opened(tables: Arrays) -> tuple[Cooccurrence, list[str]]:
            columns = commonest(network.offers)
            known = Cooccurrence(network.offers[:, columns], network.links, tables)
            return known, [network.capabilities[column] for column in columns]

        def make() -> Arrays:
            return tables_of(network.offers[:, commonest(network.offers)])

        return self._kept("cooccurrence", [], make, opened)

    def _graph(self, measure: str, threshold: float) -> Matrix:
        def make() -> Arrays:
            graph = similarity_graph(self.network.offers, cast(SupplierMeasure, measure), threshold)
            return _matrix_arrays("graph", graph)

        size = len(self.network)
        return self._kept("graph", [measure, threshold], make, lambda x: _matrix(x, "graph", size))

    def _sage(self, graph: Matrix, *setting: Any) -> Scorer:
        def fit() -> Arrays:
            from graphkb.sourcing.link_training import fit_sage

            return fit_sage(self.network, graph)[0]

        def opened(model: Arrays) -> Scorer:
            return link_model.sage_scorer(model, self.network, graph)

        return self._trained("similarity-links", list(setting), fit, opened)

    def _fit_links(self) -> Arrays:
        from graphkb.sourcing.link_training import fit_links

        return fit_links(self.network)

    def _opened_links(self, model: Arrays) -> tuple[str, Scorer, Scorer]:
        sage = link_model.sage_scorer(model, self.network, self.network.links)
        return *link_model.default_scorer(model, self.network), sage

    def _trained[Opened](
        self,
        name: str,
        setting: list[Any],
        fit: Callable[[], Arrays],
        open: Callable[[Arrays], Opened],
    ) -> Opened:
        """Older weights that still serve are saved again, under the present stamp."""

        def make() -> Arrays:
            facts = {f"facts.{kind}": keys for kind, keys in self.network.facts.items()}
            if (saved := self._load(name)) and saved[0][2:-1] == setting:
                (_, _, *_, built), model = saved
                if _still_serves(model, facts, is_same_build=built == self.built):
                    return model
            stage = f"Learning suppliers' {name.replace('-', ' ')}"
            self.workspace.progress(stage, 0, None)
            model = {**fit(), **facts}
            self.workspace.progress(stage, 1, 1)
            return model

        return self._kept(name, [*setting, self.built], make, open)

    def _read_network(self) -> Arrays:
        db, network, ids = self.workspace.db, Network.of({}), None
        if saved := self._load("network"):
            network, position = _opened_network(saved[1]), self.head.position("suppliers")
            limit = max(len(network) // 2, 100)
            ids = changed_between(db, "suppliers", Position(*saved[0][1]), position, limit)
        if ids is None:
            network, ids = Network.of({}), set(suppliers.all_ids(db))
        found = {id: Profile(*facts) for id, facts in suppliers.profiles(db, sorted(ids)).items()}
        network = network.updated(dict.fromkeys(ids) | found)
        parts = [Texts.of(getattr(network, name)).arrays(name) for name in _TEXTS]
        parts += [_matrix_arrays(name, getattr(network, name)) for name in _MATRICES]
        return {name: array for part in parts for name, array in part.items()}

    def _kept[Opened](
        self,
        name: str,
        setting: list[Any],
        make: Callable[[], Arrays],
        open: Callable[[Arrays], Opened],
    ) -> Opened:
        stamp = [RECIPE, list(self.head.position("suppliers")), *setting]
        return self.workspace.saved.get(
            self.head, f"suppliers-{name}", stamp, lambda: _flat(make()), lambda x: open(_shaped(x))
        )

    def _load(self, name: str) -> tuple[list[Any], Arrays] | None:
        saved = self.workspace.saved.load(self.head, f"suppliers-{name}")
        return (saved[0], _shaped(saved[1])) if saved and saved[0][0] == RECIPE else None


NO_CAPABILITY_MODEL = (
    f"There is too little to learn from: that takes {capability_model.FEWEST_PROFILES} suppliers "
    "with two capabilities or more."
)


def why_no_link_model(graph: Matrix) -> str:
    if (count := graph.nnz // 2) >= link_model.FEWEST_LINKS:
        return "Nearly all suppliers are linked, so there is nothing to learn."
    return f"There are too few links to learn from: {count}, of {link_model.FEWEST_LINKS} needed."


def _still_serves(model: Arrays, facts: Arrays, is_same_build: bool) -> bool:
    return all(
        len(np.setxor1d(model[kind], keys, assume_unique=True))
        <= is_same_build * max(DRIFT * len(model[kind]), _FEW_FACTS)
        for kind, keys in facts.items()
    )


def _opened_network(arrays: Arrays) -> Network:
    ids, names, capabilities, items = (Texts.restore(arrays, name).tolist() for name in _TEXTS)
    widths = map(len, (capabilities, items, ids))
    matrices = (_matrix(arrays, *named) for named in zip(_MATRICES, widths, strict=True))
    return Network(ids, names, capabilities, items, *matrices)


def _matrix_arrays(name: str, matrix: Matrix) -> Arrays:
    return {f"{name}.columns": matrix.indices, f"{name}.starts": matrix.indptr}


def _matrix(arrays: Arrays, name: str, width: int) -> Matrix:
    columns, starts = arrays[f"{name}.columns"].copy(), arrays[f"{name}.starts"].copy()
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, starts), (len(starts) - 1, width))


def _flat(arrays: Arrays) -> Arrays:
    """The cache takes arrays of one dimension."""
    shapes = {f"{name}:shape": np.array(array.shape) for name, array in arrays.items()}
    return {name: array.ravel() for name, array in arrays.items()} | shapes


def _shaped(arrays: Arrays) -> Arrays:
    names = (name for name in arrays if not name.endswith(":shape"))
    return {name: arrays[name].reshape(arrays[f"{name}:shape"]) for name in names}
