"""The errors that a caller may want to tell apart. All are ``ValueError``."""


class SettingError(ValueError, TypeError):
    """A method or setting that does not exist, or a value that a setting does not take.

    Examples
    --------
    >>> gs.threshold(np.eye(3), "otsu", classes=1)
    Traceback (most recent call last):
    geoseg_rs.errors.SettingError: classes must be an integer from 2 to 256, not 1
    """


class MethodError(ValueError):
    """A method has no answer for this image. Batches and comparisons note it and go on.

    Examples
    --------
    >>> gs.threshold(np.eye(3), "otsu", classes=3)
    Traceback (most recent call last):
    geoseg_rs.errors.MethodError: classes=3 needs 3 distinct values, but the image has 2
    """


class NotChunkableError(ValueError):
    """A method needs the whole image at once, but the image is a Dask or Zarr array.

    Examples
    --------
    >>> issubclass(gs.NotChunkableError, ValueError)
    True
    """


class NoValidPixelError(ValueError):
    """Every pixel is excluded."""

    def __init__(self, message: str = "") -> None:
        super().__init__(
            message
            or "image has no valid pixel: at least one must be finite and inside the mask and crop"
        )


class PluginWarning(UserWarning):
    """A plugin failed to load, or wanted a name that is in use.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings(action="ignore", category=gs.PluginWarning):
    ...     "otsu" in gs.methods()
    True
    """
