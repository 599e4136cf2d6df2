"""A threshold that the user gives."""

from collections.abc import Sequence
from typing import Annotated

from geoseg_rs.errors import SettingError
from geoseg_rs.registry.method import global_method
from geoseg_rs.registry.settings import Setting

Given = Annotated[
    float | Sequence[float], Setting("A pixel value, or one for each class boundary.")
]


@global_method(summary=None)
def manual(*, threshold: Given) -> Sequence[float]:
    """A threshold that you give, applied as it is.

    Examples
    --------
    >>> gs.segment(np.array([[1, 5, 9]]), "manual", threshold=4).labels
    array([[0, 1, 1]], dtype=uint8)
    """
    given = threshold if isinstance(threshold, Sequence) else [threshold]
    if len(given) > 255:
        raise SettingError(f"threshold has {len(given)} values; it may have up to 255")
    return given
