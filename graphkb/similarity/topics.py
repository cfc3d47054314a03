"""Topics: K-means on what items are, rather than on their values.

`100nF` and `10uF` are different words, but both say "this has a capacitance". So words with digits
give way to their dimensions. A topic is kept as its centre's strongest features, by word key, which
lets a new item join one without the topics being fitted again.
"""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from graphkb.similarity.matrices import unit_rows
from graphkb.similarity.normaliser import Wording
from graphkb.similarity.segment import SEPARATOR, Segment
from graphkb.similarity.specifications import COMPARED
from graphkb.similarity.weights import Weights, locate
from graphkb.similarity.words import keys_of

MOST_TOPICS = 256
FEWEST_ITEMS = 6
SAMPLE = 12_000
CENTRE_FEATURES = 100
LABEL_WORDS = 4
_ROWS_AT_ONCE = 50_000


class Features(NamedTuple):
    """`matrix` is items × `keys`, which are sorted. Each row is a unit vector, or empty."""

    matrix: sparse.csr_array
    keys: NDArray[np.uint64]

    def of_rows(self, rows: NDArray[np.intp]) -> Features:
        return Features(self.matrix[rows], self.keys)


class Centre(NamedTuple):
    keys: NDArray[np.uint64]
    values: NDArray[np.float32]


def features_of(segment: Segment, weights: Weights, brands: Iterable[str]) -> Features:
    """A rare word names one part and not a kind of part, so rarity counts by its square root.

    The words of `brands` count only in a description, since a maker is no kind of part.
    """
    kept = np.flatnonzero((np.diff(segment.starts) > 1) & (segment.keys % 2 == 0))
    words = segment.matrix()[:, kept]
    is_brand = np.isin(segment.keys[kept], keys_of(brands))
    words.data[is_brand[words.indices] & (words.data < 1)] = 0
    words.eliminate_zeros()
    words.data *= np.sqrt(weights.of(segment.keys[kept])).astype(np.float32)[words.indices]
    bits = [
        sparse.csc_array((segment.dimensions >> np.uint64(bit) & np.uint64(1))[:, None] > 0)
        for bit in range(len(COMPARED))
    ]
    matrix = sparse.hstack([words, *bits], format="csr", dtype=np.float32)
    keys = np.concatenate([segment.keys[kept], keys_of(f"{SEPARATOR}{name}" for name in COMPARED)])
    order = np.argsort(keys)
    return Features(unit_rows(matrix[:, order]), keys[order])


def with_contents(features: Features, children: sparse.csr_array) -> Features:
    """Add to each item, at half its own weight, what its `children` (items × items) are."""
    matrix = features.matrix
    for _ in range(2 if children.nnz else 0):
        matrix = unit_rows(features.matrix + unit_rows(children @ matrix) / 2)
    return Features(matrix.astype(np.float32), features.keys)


def fit(features: Features) -> list[Centre]:
    """Try more and more topics on a sample, and keep the number with the best silhouette."""
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    rows = np.flatnonzero(np.diff(features.matrix.indptr))
    if len(rows) > SAMPLE:
        rows = np.sort(np.random.default_rng(0).choice(rows, SAMPLE, replace=False))
    if not len(rows):
        return []
    sample = features.matrix[rows]
    used = np.unique(sample.indices)
    sample = sample[:, used]
    sample.indices, sample.indptr = sample.indices.astype(np.int32), sample.indptr.astype(np.int32)
    distinct = len(np.unique((sample @ np.random.default_rng(0).random(len(used))).round(4)))
    best = (-1.0, np.zeros(len(rows), np.int32))
    # Threads add up in no fixed order, and two builds must give the same topics.
    # scikit-learn's warnings are about its own tuning, and no user could act on them.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for count in _counts_to_try(
            min(len(rows) // 2, round(3 * len(rows) ** 0.5), distinct), len(rows)
        ):
            labels = KMeans(count, n_init=1, max_iter=20, random_state=0).fit_predict(sample)
            best = max(best, (_silhouette(sample, labels), labels), key=lambda tried: tried[0])
    centres = unit_rows(_members(best[1]) @ sample).toarray()
    return [_strongest(centre, features.keys[used]) for centre in centres if centre.any()]


def assign(
    features: Features, centres: Sequence[Centre]
) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """Each item's nearest topic, or -1 if it shares nothing with any, and the cosine to it."""
    count = features.matrix.shape[0]
    topics, scores = np.full(count, -1, np.intp), np.zeros(count, np.float32)
    if not centres:
        return topics, scores
    keys = np.unique(np.concatenate([centre.keys for centre in centres]))
    dense = np.zeros((len(keys), len(centres)), np.float32)
    for number, centre in enumerate(centres):
        dense[np.searchsorted(keys, centre.keys), number] = centre.values
    columns, known = locate(features.keys, keys)
    matrix, dense = features.matrix[:, columns[known]], dense[known]
    for start in range(0, count, _ROWS_AT_ONCE):
        products = matrix[start : start + _ROWS_AT_ONCE] @ dense
        scores[start : start + len(products)] = products.max(axis=1)
        topics[start : start + len(products)] = products.argmax(axis=1)
    return np.where(scores > 0, topics, -1), scores


def labels(centres: Sequence[Centre], examples: Sequence[Sequence[Wording]]) -> list[str]:
    """Each centre's strongest words that most of its `examples` have, as they write them.

    A word that most topics have, such as `RoHS`, is left out. A label in use gets more words.
    """
    common = list(map(_common_words, centres, examples, strict=True))
    spread = Counter(word for words in common for word in words)
    found: list[str] = []
    for words, wordings in zip(common, examples, strict=True):
        telling = [word for word in words if spread[word] <= max(len(centres) / 2, 10)]
        lengths = range(LABEL_WORDS, LABEL_WORDS + 4)
        tries = [_written(set(telling[:length]), wordings) for length in lengths]
        found.append(next((text for text in tries if text not in found), tries[0]))
    return found


def _common_words(centre: Centre, examples: Sequence[Wording]) -> list[str]:
    counts = Counter(w for x in examples for w in x.words if w.isalpha() and len(w) > 1)
    strength = dict(zip(centre.keys.tolist(), centre.values.tolist(), strict=True))
    keys = dict(zip(counts, keys_of(counts).tolist(), strict=True))
    ranked = sorted(counts, key=lambda word: (-strength.get(keys[word], 0) * counts[word], word))
    return [word for word in ranked if 2 * counts[word] >= len(examples)] or ranked


def _written(words: set[str], examples: Sequence[Wording]) -> str:
    model = max(examples, key=lambda wording: len(words & wording.words))
    spellings = {term.word: term.text for x in (*examples, model) for term in x.terms}
    in_order = [term.word for term in model.terms if term.word in words] + sorted(words)
    return " ".join(dict.fromkeys(spellings[word] for word in in_order))


def purity(topics: Iterable[int], categories: Iterable[str]) -> float:
    """The share of items whose category is the commonest in their topic. No topic is a miss."""
    counts = Counter(zip(topics, categories, strict=True))
    commonest: dict[int, int] = {}
    for (topic, _), count in counts.items():
        commonest[topic] = max(commonest.get(topic, 0), count * (topic >= 0))
    return sum(commonest.values()) / counts.total()


def _counts_to_try(most: int, items: int) -> list[int]:
    """Closely spaced for few items. For many, each try costs more and small counts never win."""
    most = min(most, MOST_TOPICS)
    if items < FEWEST_ITEMS or most < 2:
        return []
    fewest, tries = (2, 12) if items < SAMPLE / 10 else (min(16, most), 5)
    return sorted({round(count) for count in np.geomspace(fewest, most, tries)})


def _members(labels: NDArray[np.int32]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))


def _silhouette(sample: sparse.csr_array, labels: NDArray[np.int32]) -> float:
    """By cosine distance, whose mean over a topic follows from the topic's sum, without pairs."""
    sizes, own = np.bincount(labels), (np.arange(len(labels)), labels)
    totals = sample @ (_members(labels) @ sample).T.toarray()
    within = 1 - (totals[own] - 1) / np.maximum(sizes[labels] - 1, 1)
    totals[own] = -np.inf
    between = 1 - (totals / np.maximum(sizes, 1)).max(axis=1)
    widths = (between - within) / np.maximum(np.maximum(between, within), 1e-6)
    return float(np.mean(widths * (sizes[labels] > 1)))


def _strongest(centre: NDArray[np.float32], keys: NDArray[np.uint64]) -> Centre:
    columns = np.argsort(-centre, kind="stable")[: min(CENTRE_FEATURES, np.count_nonzero(centre))]
    columns.sort()
    values = centre[columns] / np.linalg.norm(centre[columns])
    return Centre(keys[columns], values.astype(np.float32))
