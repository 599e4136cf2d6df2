"""Metrics that compare two partitions, whatever their ids. Label 0 is a region like any other."""

from geoseg_rs.image import ImageLike
from geoseg_rs.metrics.metric import public
from geoseg_rs.metrics.pair import Labels, Pair, Truth, pairs_of
from geoseg_rs.metrics.table import Contingency, count_labels
from geoseg_rs.threads import ThreadLimit


def contingency(
    prediction: Labels,
    truth: Truth,
    *,
    mask: ImageLike | None = None,
    ignore: int | None = None,
    axes: str | None = None,
    threads: int | None = None,
) -> Contingency:
    """Count the pixels with each pair of labels.

    Parameters
    ----------
    prediction, truth, mask, ignore, axes, threads
        As for `geoseg_rs.evaluate`, but with one truth.

    Returns
    -------
    Contingency
        The tables of tiles add up to that of the whole.

    Examples
    --------
    >>> gs.metrics.contingency([[5, 5, 9]], [[1, 1, 1]]).counts
    array([2, 1])
    """
    with ThreadLimit(threads):
        pair, *more = pairs_of(prediction, truth, mask, ignore, axes=axes)
        if more:
            raise ValueError(f"truth must be one label image, not {len(more) + 1}")
        return pair.reduce(count_labels)


@public
def rand_index(pair: Pair) -> float:
    """The share of pixel pairs that both sides put together, or both apart. 1 is best.

    Over several truths this is the probabilistic Rand index.

    Examples
    --------
    >>> gs.metrics.rand_index([[0, 0, 1, 1]], [[0, 0, 0, 1]])
    0.5
    """
    return pair.table.rand_index


@public
def adjusted_rand_index(pair: Pair) -> float:
    """The Rand index, rescaled so that chance gives 0 and full agreement 1.

    Examples
    --------
    >>> gs.metrics.adjusted_rand_index([[0, 0, 1, 1]], [[0, 1, 0, 1]])
    -0.5
    """
    return pair.table.adjusted_rand_index


@public
def variation_of_information(pair: Pair) -> float:
    """``H(prediction | truth) + H(truth | prediction)``, in bits. 0 is best.

    Examples
    --------
    >>> gs.metrics.variation_of_information([[0, 0, 1, 1]], [[0, 0, 0, 0]])
    1.0
    """
    return pair.table.variation_of_information


@public
def global_consistency_error(pair: Pair) -> float:
    """How far each side is from being a refinement of the other, whichever is less. 0 is best.

    It is also 0 for a prediction with one label, so never read it alone.

    Examples
    --------
    >>> gs.metrics.global_consistency_error([[0, 0, 1, 1]], [[0, 0, 0, 1]])
    0.25
    """
    return pair.table.global_consistency_error


@public
def segmentation_covering(pair: Pair) -> float:
    """Each true region's best Jaccard index with a predicted one, weighted by area. 1 is best.

    Examples
    --------
    >>> gs.metrics.segmentation_covering([[0, 0, 0, 0]], [[0, 0, 0, 1]])
    0.625
    """
    return pair.table.segmentation_covering
