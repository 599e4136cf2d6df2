"""`evaluate`: all metrics at once."""

from collections.abc import Iterable
from typing import NamedTuple

from geoseg_rs.errors import SettingError
from geoseg_rs.image import ImageLike
from geoseg_rs.metrics.metric import SCORES
from geoseg_rs.metrics.pair import Labels, Spacing, Truth, mean, pairs_of
from geoseg_rs.threads import ThreadLimit


class Metric(NamedTuple):
    """How a metric is shown and ranked, and whether it needs the table or the whole image."""

    title: str
    higher_is_better: bool
    needs: str = "foreground"


METRICS = {
    "dice": Metric("Dice", True),
    "jaccard": Metric("Jaccard", True),
    "precision": Metric("Precision", True),
    "recall": Metric("Recall", True),
    "rand_index": Metric("Rand", True, "table"),
    "adjusted_rand_index": Metric("ARI", True, "table"),
    "segmentation_covering": Metric("Covering", True, "table"),
    "variation_of_information": Metric("VI", False, "table"),
    "global_consistency_error": Metric("GCE", False, "table"),
    "boundary_displacement_error": Metric("BDE", False, "image"),
    "hausdorff_95": Metric("HD95", False, "image"),
    "mean_absolute_error": Metric("MAE", False),
    "psnr": Metric("PSNR", True),
}


def evaluate(
    prediction: Labels,
    truth: Truth,
    *,
    metrics: str | Iterable[str] | None = None,
    mask: ImageLike | None = None,
    ignore: int | None = None,
    spacing: Spacing = None,
    axes: str | None = None,
    threads: int | None = None,
) -> dict[str, float]:
    """Score a segmentation against the truth.

    Both sides count as labels, so `mean_absolute_error` and `psnr` compare ``> 0``. The planes of
    a stack are pooled.

    Parameters
    ----------
    prediction : Segmentation, Image, ndarray, or Dask or Zarr array
        Labels with any ids. In colour, each colour is a label and black is 0. Pixels that a
        `Segmentation` excluded are not scored, nor NaN or masked ones.
    truth : the same, a file, or a list of these
        A file is read with `read_truth`. Several truths give each metric's mean.
    metrics : list of str, optional
        Names from `geoseg_rs.metrics`. The default is all, less the two distances for chunked
        arrays.
    mask : array, optional
        Only pixels where it is not 0 are scored.
    ignore : int, optional
        A label of the truth whose pixels are not scored.
    spacing : float or sequence of float, optional
        The step along each spatial axis, for distances. The default is the prediction's own, then
        the truth's, then 1.
    axes : str, optional
        As for `segment`.
    threads : int, optional
        At most this many. The default is all cores.

    Returns
    -------
    dict of str to float
        Keyed by the names in `geoseg_rs.metrics`.

    Examples
    --------
    >>> seg = gs.segment(np.array([[1, 2, 8, 9]]), "otsu")
    >>> scores = gs.evaluate(seg, np.array([[0, 0, 0, 1]]))
    >>> scores["jaccard"], scores["rand_index"]
    (0.5, 0.5)
    """
    names = metric_names(metrics)
    scores: dict[str, list[float]] = {}
    with ThreadLimit(threads):
        for pair in pairs_of(prediction, truth, mask, ignore, spacing, axes):
            pair.are_labels = True
            if metrics is None and pair.is_chunked:
                names = [name for name in names if METRICS[name].needs != "image"]
            # Once counted, the table also serves the metrics of the foreground.
            for name in sorted(names, key=lambda name: METRICS[name].needs != "table"):
                scores.setdefault(name, []).append(SCORES[name](pair))
    return {name: mean(scores[name]) for name in names}


def metric_names(metrics: str | Iterable[str] | None) -> list[str]:
    """Return the checked names, or all."""
    if metrics is None:
        return list(METRICS)
    names = [metrics] if isinstance(metrics, str) else list(dict.fromkeys(metrics))
    for name in names:
        if name not in METRICS:
            raise SettingError(f"there is no metric {name!r}; choose from {', '.join(METRICS)}")
    return names
