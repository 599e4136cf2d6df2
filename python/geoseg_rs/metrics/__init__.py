"""Scores of a segmentation against one truth or several.

Examples
--------
>>> ours, truth = np.zeros((2, 4, 6), int)
>>> ours[:, 3:], truth[:, 4:] = 1, 1
>>> gs.metrics.rand_index(ours, truth) == 49 / 69
True
"""

from geoseg_rs.metrics.distances import boundary_displacement_error, hausdorff_95
from geoseg_rs.metrics.pixelwise import dice, jaccard, mean_absolute_error, precision, psnr, recall
from geoseg_rs.metrics.regions import (
    adjusted_rand_index,
    contingency,
    global_consistency_error,
    rand_index,
    segmentation_covering,
    variation_of_information,
)
from geoseg_rs.metrics.scoring import evaluate
from geoseg_rs.metrics.table import Contingency
from geoseg_rs.metrics.truth import read_truth

__all__ = [
    "Contingency",
    "adjusted_rand_index",
    "boundary_displacement_error",
    "contingency",
    "dice",
    "evaluate",
    "global_consistency_error",
    "hausdorff_95",
    "jaccard",
    "mean_absolute_error",
    "precision",
    "psnr",
    "rand_index",
    "read_truth",
    "recall",
    "segmentation_covering",
    "variation_of_information",
]
