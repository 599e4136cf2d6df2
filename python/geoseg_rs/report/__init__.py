"""Compare methods on images, and show the outcome as figures, tables and a page."""

from geoseg_rs.report.comparing import compare
from geoseg_rs.report.comparison import Comparison

__all__ = ["Comparison", "compare"]
