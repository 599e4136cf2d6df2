"""Segment images without training a model.

Examples
--------
>>> import numpy as np
>>> import geoseg_rs as gs
>>> image = np.array([[10, 11, 90, 92], [12, 10, 91, 90]])
>>> gs.segment(image, "geostat").labels
array([[0, 0, 1, 1],
       [0, 0, 1, 1]], dtype=uint8)
"""

import lazy_loader

# Importing the folder `methods` binds its name here. Do it now, so that the function has the
# last word.
import geoseg_rs.methods  # noqa: F401
from geoseg_rs._core import __version__ as __version__
from geoseg_rs.registry.discovery import methods as methods

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
