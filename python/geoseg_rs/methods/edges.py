"""Regions from edges."""

from geoseg_rs.methods.gradient import gradient as gradient
from geoseg_rs.methods.gradient import gradient_of as gradient_of
