"""From BOM lines and item words to the matrices on which assemblies are compared."""

from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from graphkb.bom.units import unit_of
from graphkb.errors import ConflictError
from graphkb.results.similarity import Method
from graphkb.similarity.assembly_index import AssemblyIndex
from graphkb.similarity.forest import Forest
from graphkb.similarity.matrices import matrix_of, pattern, selector_of, unit_rows
from graphkb.similarity.segment import Segment
from graphkb.similarity.signatures import signatures
from graphkb.similarity.texts import Texts
from graphkb.similarity.weights import Weights, smoothed_idf

# Two lines of one part agree by 1 − QUANTITY_SHARE whatever their quantities, and by the rest as
# their quantities come within a factor of two. Every line thus weighs the same: 2,000 mm of wire
# cannot swamp a BOM, and a changed quantity still shows.
QUANTITY_SHARE = 0.3
# Two parts that are specified alike under different numbers lack only this much of agreeing.
NUMBER_SHARE = 0.1
_OCTAVES = 2100


def index_assemblies(
    forest: Forest, day: date, segment: Segment, weights: Weights, method: Method
) -> AssemblyIndex:
    """Index every item that has a line in force on `day`.

    An unknown quantity is NaN in every total that it affects, and is compared as if it were 1.
    """
    lines = np.flatnonzero(forest.in_force(day))
    assemblies, parents = np.unique(forest.parents[lines], return_inverse=True)
    children, quantities = forest.children[lines], forest.quantities[lines]
    count = len(assemblies)
    ids = Texts.of(forest.ids[place] for place in assemblies)

    is_sub = np.isin(children, assemblies)
    sub_rows = np.searchsorted(assemblies, children[is_sub])
    subs = matrix_of(quantities[is_sub], parents[is_sub], sub_rows, (count, count))
    needs = _closure(subs, ids)
    leaves, leaf_lines = _leaves(forest, lines[~is_sub], parents[~is_sub], count)
    members, totals = pattern(needs), needs @ leaves
    known = np.nan_to_num(quantities, nan=1)
    adjacency = matrix_of(known, parents, children, (count, len(forest.ids)))
    selector = selector_of(forest.ids, segment.ids)
    if method == "paper":
        columns = adjacency
    else:
        likeness = _likeness(segment, selector[forest.children[leaf_lines]])
        columns = _columns(leaves, subs, totals, likeness)

    below = pattern(members @ pattern(adjacency))
    counts = selector @ segment.matrix()
    if method == "paper":
        words = _tf_idf(below @ counts + counts[assemblies])
        own_words = sparse.csr_array(words.shape)
    else:
        words = unit_rows(below @ (selector @ segment.vectors(weights)))
        # The rarest word of an assembly's name tends to be its size or variant. Weighting by
        # rarity would pair it with another design in the same size, so these are plain counts.
        own_words = unit_rows(counts[assemblies])
    matrices = {
        "columns": columns,
        "members": members,
        "children": pattern(adjacency),
        "words": words,
        "own_words": own_words,
        "totals": totals,
    }
    arrays = {
        "kinds": (selector[assemblies] @ segment.kinds).astype(np.int8),
        "leaf_items": forest.children[leaf_lines],
        "leaf_units": forest.units[leaf_lines],
        **forest.ids.arrays("items"),
        **forest.unit_names.arrays("unit_names"),
        **ids.arrays("ids"),
    }
    return AssemblyIndex.of(method, matrices, arrays)


def _leaves(
    forest: Forest, lines: NDArray[Any], parents: NDArray[Any], count: int
) -> tuple[sparse.csr_array, NDArray[Any]]:
    """Assemblies × leaves, holding quantities in base units, and one line of each leaf.

    A leaf is an item in one base unit, so 250 mm and 0.5 m of a wire add up, but 3 ea do not.
    """
    known = [unit_of(name) for name in forest.unit_names.tolist()]
    bases = np.unique([unit.base for unit in known], return_inverse=True)[1]
    factors = np.array([float(unit.factor) for unit in known])
    units = forest.units[lines]
    keys = forest.children[lines].astype(np.int64) * len(known) + bases[units]
    _, first, columns = np.unique(keys, return_index=True, return_inverse=True)
    quantities = forest.quantities[lines] * factors[units]
    return matrix_of(quantities, parents, columns, (count, len(first))), lines[first]


def _closure(subs: sparse.csr_array, ids: Texts) -> sparse.csr_array:
    """How many of each assembly one of each assembly holds at any depth, itself included."""
    _, groups = csgraph.connected_components(subs, connection="strong")
    in_cycle = (np.bincount(groups)[groups] > 1) | (subs.diagonal() != 0)
    if in_cycle.any():
        named = ", ".join(ids[row] for row in np.flatnonzero(in_cycle)[:10])
        raise ConflictError(
            f"These items contain themselves, through lines made outside graphkb: {named}. "
            "Load a corrected BOM for one of them."
        )
    total, step = sparse.eye_array(subs.shape[0], format="csr"), subs
    while step.nnz:
        total, step = total + step, step @ subs
        step.data = step.data.clip(1e-100, 1e100)
    return total


def _likeness(segment: Segment, selector: sparse.csr_array) -> NDArray[Any]:
    """A number for each leaf, which it shares with the leaves that are specified just as it is.

    A description without any value, such as `Bracket`, does not show two parts to be alike.
    """
    described = np.append(signatures(segment) * (segment.dimensions != 0), np.uint64(0))
    rows = np.full(selector.shape[0], -1)
    rows[np.diff(selector.indptr) > 0] = selector.indices
    own = np.arange(len(rows), dtype=np.uint64)
    return np.unique(np.where(described[rows] > 0, described[rows], own), return_inverse=True)[1]


def _columns(
    leaves: sparse.csr_array,
    subs: sparse.csr_array,
    totals: sparse.csr_array,
    likeness: NDArray[Any],
) -> sparse.csr_array:
    """Each parent's column: its own parts, then what its sub-assemblies come to.

    A sub-assembly is represented by its contents and not by its id, so a renamed one still
    matches, and a slightly changed one nearly does. Each still weighs as one line.
    """
    contents = unit_rows(_with_quantities(subs @ totals, likeness))
    contents.data *= np.repeat(np.sqrt(np.diff(subs.indptr)), np.diff(contents.indptr))
    return sparse.hstack([_with_quantities(leaves, likeness), contents], format="csr")


def _with_quantities(quantities: sparse.csr_array, likeness: NDArray[Any]) -> sparse.csr_array:
    """Turn each entry into a unit vector: the part's number, what the part is, and the two
    octaves around its quantity."""
    entries = quantities.tocoo()
    position = np.log2(np.nan_to_num(entries.data, nan=1).clip(1e-300, 1e300)).round(9)
    position += _OCTAVES / 2
    octave, angle = np.floor(position).astype(np.int64), position % 1 * np.pi / 2
    part = likeness[entries.col].astype(np.int64) * _OCTAVES
    keys = [-1 - entries.col, part, part + octave, part + octave + 1]
    features, columns = np.unique(keys, return_inverse=True)
    shares = np.sqrt([NUMBER_SHARE, 1 - NUMBER_SHARE - QUANTITY_SHARE, *[QUANTITY_SHARE] * 2])
    ones = np.ones(len(part))
    values = shares[:, None] * np.array([ones, ones, np.cos(angle), np.sin(angle)])
    shape = (quantities.shape[0], len(features))
    return matrix_of(values.ravel(), np.tile(entries.row, 4), columns.ravel(), shape)


def _tf_idf(counts: sparse.csr_array) -> sparse.csr_array:
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    counts.data *= smoothed_idf(frequency, counts.shape[0])[counts.indices]
    return unit_rows(counts)
