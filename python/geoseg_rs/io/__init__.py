"""Files in and out: images, labels, tables, and finding them."""

from geoseg_rs.io.atomic import whole_file
from geoseg_rs.io.finding import Found, StemIndex, find_images
from geoseg_rs.io.reading import read
from geoseg_rs.io.tables import csv_line, write_csv
from geoseg_rs.io.writing import write

__all__ = [
    "Found",
    "StemIndex",
    "csv_line",
    "find_images",
    "read",
    "whole_file",
    "write",
    "write_csv",
]
