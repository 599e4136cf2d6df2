"""What comes after a mask: tidying it, telling its objects apart, and measuring them."""

from geoseg_rs.objects.clean import drop_small, fill_holes
from geoseg_rs.objects.split import split_touching
from geoseg_rs.objects.table import measure

__all__ = ["drop_small", "fill_holes", "measure", "split_touching"]
