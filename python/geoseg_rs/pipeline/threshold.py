"""`threshold`: from an image to one number."""

from typing import Any

import numpy as np

from geoseg_rs.errors import NoValidPixelError, SettingError
from geoseg_rs.image import ImageLike
from geoseg_rs.pipeline.decide import decide
from geoseg_rs.registry.discovery import all_methods, find_method
from geoseg_rs.registry.method import GlobalMethod, Method
from geoseg_rs.selection.exclusion import Crop, MaskLike
from geoseg_rs.selection.select import Selection, select
from geoseg_rs.summaries.levels import Histogram
from geoseg_rs.summaries.source import Pooled, Source
from geoseg_rs.threads import ThreadLimit


def threshold(
    image: ImageLike | Histogram | Source,
    method: str | Method,
    *,
    mask: MaskLike = None,
    crop: Crop = None,
    channel: int | str | None = None,
    axes: str | None = None,
    shared: bool = False,
    threads: int | None = None,
    **settings: Any,
) -> Any:
    """Return the ``t`` for which ``image > t`` is the bright class that a global method chooses.

    Among equally good splits it is the lowest.

    Parameters
    ----------
    image : Image, ndarray, Dask or Zarr array, Histogram or PairSums
        A flat array of values, such as ``image[mask]``, counts as one row.
    method : str
        The name of a global method.
    mask, crop, channel, axes, shared, threads, **settings
        As for `segment`.

    Returns
    -------
    number, tuple or ndarray
        One number, or a tuple for more than two classes. A stack gives an array over its T and C
        axes, with NaN for a plane that has no valid pixel.

    Examples
    --------
    >>> image = np.array([[10, 12, 50, 52, 90, 91]])
    >>> gs.threshold(image, "geostat", lags=1)
    52
    >>> gs.threshold(image, "otsu", classes=3)
    (12, 52)
    >>> gs.threshold(np.stack([image, image + 5]), "otsu", axes="TYX")
    array([12, 17])
    """
    chosen = require_global(find_method(method), settings)
    settings = chosen.resolve(settings)
    with ThreadLimit(threads):
        if isinstance(image, np.ndarray):
            if image.ndim == 1:
                image, mask = image[None], None if mask is None else np.asarray(mask)[None]
        elif isinstance(image, Histogram | Source):
            if any(given is not None for given in (mask, crop, channel, axes)):
                raise SettingError("a summary takes no mask, crop, channel or axes")
            return _one_or_all(decide(chosen, image, settings).thresholds)
        selection = select(image, mask=mask, crop=crop, channel=channel, axes=axes)
        if not selection.is_stack:
            return _one_or_all(decide(chosen, selection.plane(), settings).thresholds)
        if shared:
            pooled = Pooled.of(list(selection.planes()))
            return _one_or_all(decide(chosen, pooled, settings).thresholds)
        return _by_plane(chosen, selection, settings)


def require_global(method: Method, settings: dict[str, Any]) -> GlobalMethod:
    """Return the method if it has a global threshold, and else raise."""
    if isinstance(method, GlobalMethod):
        if method.on_vectors and settings.get("vector"):
            raise SettingError(f"{method.name} has no global threshold with vector=True")
        return method
    names = [name for name, other in all_methods().items() if isinstance(other, GlobalMethod)]
    raise SettingError(f"{method.name} has no global threshold; these have: {', '.join(names)}")


def _one_or_all(thresholds: tuple[float, ...]) -> float | tuple[float, ...]:
    return thresholds[0] if len(thresholds) == 1 else thresholds


def _by_plane(method: GlobalMethod, selection: Selection, settings: dict[str, Any]) -> Any:
    found: list[tuple[float, ...]] = []
    for plane in selection.planes():
        try:
            found.append(decide(method, plane, settings).thresholds)
        except NoValidPixelError:
            found.append((np.nan,))
    # A plane of one grey level has one threshold, however many classes were asked for.
    table = np.array(np.broadcast_arrays(*found))
    if np.isnan(table).all():
        raise NoValidPixelError
    table = table.reshape(*selection.stack_shape, -1)
    return table[..., 0] if table.shape[-1] == 1 else table
