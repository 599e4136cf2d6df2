"""The contingency table, and the formulas that need nothing else."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array

if TYPE_CHECKING:
    from geoseg_rs.selection.plane import Plane


@dataclass(frozen=True, eq=False)
class Contingency:
    """The number of pixels with each pair of labels, for pairs that occur. Add two to merge them.

    `contingency` makes one. Each metric that follows from the table is a property of that name.

    Attributes
    ----------
    predicted, true : ndarray
        The ids of the prediction and of the truth, ascending.
    rows, columns : ndarray of int
        For each pair, its place in `predicted` and in `true`.
    counts : ndarray of int64
        The pixels of each pair.

    Examples
    --------
    >>> left = gs.metrics.contingency([[0, 7]], [[0, 1]])
    >>> both = left + gs.metrics.contingency([[7, 7]], [[1, 0]])
    >>> both.predicted[both.rows], both.true[both.columns], both.counts
    (array([0, 7, 7]), array([0, 0, 1]), array([1, 1, 2]))
    >>> both.dice, both.rand_index
    (0.8, 0.5)
    """

    predicted: Array
    true: Array
    rows: Array = field(repr=False)
    columns: Array = field(repr=False)
    counts: Array = field(repr=False)

    @classmethod
    def of_cells(cls, predicted: Array, true: Array, counts: Array) -> Self:
        """Return the table of pairs that come in any order, and any number of times."""
        (predicted, rows), (true, columns) = _ranked(predicted), _ranked(true)
        keys = rows * len(true) + columns
        if (keys[1:] <= keys[:-1]).any():
            order = np.argsort(keys, kind="stable")
            starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
            rows, columns = rows[order[starts]], columns[order[starts]]
            counts = np.add.reduceat(counts[order], starts)
        return cls(predicted, true, rows, columns, counts)

    def __add__(self, other: Self) -> Self:
        if not isinstance(other, Contingency):
            return NotImplemented
        return self.of_cells(
            _joined(self.predicted[self.rows], other.predicted[other.rows]),
            _joined(self.true[self.columns], other.true[other.columns]),
            np.concatenate([self.counts, other.counts]),
        )

    @cached_property
    def pixels(self) -> int:
        """The number of pixels counted."""
        return int(self.counts.sum())

    @property
    def rand_index(self) -> float:
        """See `geoseg_rs.metrics.rand_index`."""
        both, predicted, true, pairs = self._pairs_together
        return _share(pairs - predicted - true + 2 * both, pairs)

    @property
    def adjusted_rand_index(self) -> float:
        """See `geoseg_rs.metrics.adjusted_rand_index`."""
        both, predicted, true, pairs = self._pairs_together
        chance = 2 * predicted * true
        return _share(2 * both * pairs - chance, (predicted + true) * pairs - chance)

    @property
    def variation_of_information(self) -> float:
        """See `geoseg_rs.metrics.variation_of_information`."""
        predicted, true = self._sizes
        bits = np.log2((predicted / self.counts) * (true / self.counts))
        return float((self.counts * bits).sum() / self.pixels)

    @property
    def global_consistency_error(self) -> float:
        """See `geoseg_rs.metrics.global_consistency_error`."""
        errors = [(self.counts * (1 - self.counts / sizes)).sum() for sizes in self._sizes]
        return float(min(errors) / self.pixels)

    @property
    def segmentation_covering(self) -> float:
        """See `geoseg_rs.metrics.segmentation_covering`."""
        predicted, true = self._sizes
        best = np.zeros(len(self.true))
        np.maximum.at(best, self.columns, self.counts / (predicted + true - self.counts))
        return float((self._margins[1] * best).sum() / self.pixels)

    @property
    def dice(self) -> float:
        """See `geoseg_rs.metrics.dice`."""
        both, predicted, true = self._foreground
        return _share(2 * both, predicted + true)

    @property
    def jaccard(self) -> float:
        """See `geoseg_rs.metrics.jaccard`."""
        both, predicted, true = self._foreground
        return _share(both, predicted + true - both)

    @property
    def precision(self) -> float:
        """See `geoseg_rs.metrics.precision`."""
        both, predicted, true = self._foreground
        return both / predicted if predicted else float(not true)

    @property
    def recall(self) -> float:
        """See `geoseg_rs.metrics.recall`."""
        both, predicted, true = self._foreground
        return both / true if true else float(not predicted)

    @property
    def mean_absolute_error(self) -> float:
        """The share of pixels that are above 0 on one side only."""
        both, predicted, true = self._foreground
        return (predicted + true - 2 * both) / self.pixels

    @cached_property
    def _margins(self) -> tuple[Array, Array]:
        """The pixels of each predicted and of each true label."""
        predicted, true = (np.zeros(len(ids), np.int64) for ids in (self.predicted, self.true))
        np.add.at(predicted, self.rows, self.counts)
        np.add.at(true, self.columns, self.counts)
        return predicted, true

    @property
    def _sizes(self) -> tuple[Array, Array]:
        """For each pair, the pixels of its predicted and of its true label."""
        return self._margins[0][self.rows], self._margins[1][self.columns]

    @cached_property
    def _pairs_together(self) -> list[int]:
        """The ordered pairs of pixels with one label on both sides, on each, and all pairs."""
        exact = np.int64 if self.pixels < 2**31 else object
        groups = (sizes.astype(exact) for sizes in (self.counts, *self._margins))
        return [*(int(n @ (n - 1)) for n in groups), self.pixels * (self.pixels - 1)]

    @cached_property
    def _foreground(self) -> list[int]:
        """The pixels above 0 on both sides, in the prediction, and in the truth."""
        predicted, true = (self.predicted > 0)[self.rows], (self.true > 0)[self.columns]
        return [int(self.counts @ chosen) for chosen in (predicted & true, predicted, true)]


def count_labels(prediction: "Plane", truth: "Plane") -> Contingency:
    """Return the table of one block, within the valid pixels of ``prediction``."""
    arrays = [prediction.pixels, truth.pixels]
    bits = [array.view(f"u{array.itemsize}") for array in arrays]
    cells = _core.contingency(bits[0], bits[1], prediction).T
    first, second = (cells[i].astype(bits[i].dtype).view(arrays[i].dtype) for i in (0, 1))
    counts = cells[2].astype(np.int64)
    if second.dtype.kind == "f":
        first, second, counts = (each[np.isfinite(second)] for each in (first, second, counts))
    for name, ids in [("prediction", first), ("truth", second)]:
        if ids.dtype.kind == "f" and (fractions := ids[ids % 1 != 0]).size:
            raise ValueError(
                f"{name} holds the value {fractions[0]}, but labels must be whole numbers; "
                "threshold a grey image or a map of probabilities first"
            )
    return Contingency.of_cells(first, second, counts)


def count_foreground(prediction: "Plane", truth: "Plane") -> Contingency:
    """Return the table of ``prediction > 0`` against ``truth > 0``, which is quicker to count."""
    counts = np.array(_core.overlap(prediction, truth), np.int64)
    cases = np.flatnonzero(counts)
    return Contingency(np.arange(2), np.arange(2), cases // 2, cases % 2, counts[cases])


def _ranked(ids: Array) -> tuple[Array, Array]:
    """Return the distinct ids, and the place of each id among them."""
    if ids.dtype.kind not in "iu" or not ids.size or not 0 <= ids.min() <= ids.max() < ids.size:
        return np.unique(ids, return_inverse=True)
    # Small ids need no sorting.
    present = np.bincount(ids.astype(np.intp, copy=False)) > 0
    return np.flatnonzero(present).astype(ids.dtype), (present.cumsum() - 1)[ids]


def _joined(first: Array, second: Array) -> Array:
    # NumPy would join int64 and uint64 as floats, and confuse large ids.
    rounds = first.dtype != second.dtype and np.result_type(first, second).kind == "f"
    return np.concatenate([first, second], dtype=object if rounds else None)


def _share(part: int, whole: int) -> float:
    """With nothing to disagree on, agreement is complete."""
    return part / whole if whole else 1.0
