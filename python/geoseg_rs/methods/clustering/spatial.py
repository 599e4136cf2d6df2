"""Fuzzy c-means that heeds each pixel's neighbours, and can correct shading."""

from typing import Annotated, Literal

import numpy as np

from geoseg_rs import filters
from geoseg_rs.methods.clustering.bias_field import fit_bias_field, starting_centres
from geoseg_rs.methods.clustering.iteration import (
    PIXEL_TOLERANCE,
    Cap,
    Clustering,
    Fuzziness,
    Memberships,
    valid_values,
)
from geoseg_rs.methods.regions.partition import bins_of
from geoseg_rs.methods.thresholds.otsu import Classes
from geoseg_rs.registry.method import Outcome, image_method
from geoseg_rs.registry.settings import Setting
from geoseg_rs.selection.plane import Plane

Alpha = Annotated[
    float, Setting("The weight of the neighbourhood against the pixel.", minimum=0, maximum=1e6)
]
Sigma = Annotated[
    float, Setting("The width of the Gaussian neighbourhood, in pixels.", above=0, maximum=1000)
]
BiasField = Annotated[bool, Setting("Also estimate and remove smooth shading.")]
BiasDegree = Annotated[int, Setting("The degree of the shading's polynomial.", 1, 6)]
Bandwidth = Annotated[float | None, Setting("The kernel's width, in grey values.", above=0)]

_NARROWEST, _WIDEST = 1e-3, 1e9
"""The limits of a kernel's width, in levels, beyond which rounding would take over."""


@image_method(whole_image=True)
def spatial_fcm(
    plane: Plane,
    *,
    classes: Classes = 2,
    m: Fuzziness = 2.0,
    alpha: Alpha = 4.0,
    sigma: Sigma = 1.0,
    bias_field: BiasField = False,
    bias_degree: BiasDegree = 2,
    memberships: Memberships = False,
    max_iterations: Cap = 1000,
) -> Outcome:
    """Fuzzy c-means in which a pixel's neighbours vote too, for noisy or shaded images.

    A pixel ``x`` whose neighbourhood has the mean ``x̄`` lies ``(x − v)² + α (x̄ − v)²`` from a
    centre ``v``. This is FCM_S1 of Chen and Zhang, *Robust image segmentation using FCM with
    spatial constraints based on new kernel-induced distance measure* (2004), with a Gaussian
    neighbourhood. It stops when no centre moves by 1e-4 of the range.

    With ``bias_field=True``, shading is first subtracted: a polynomial and the centres are fitted
    in turn to a sample of the pixels. Ahmed and others, *A modified fuzzy c-means algorithm for
    bias field estimation and segmentation of MRI data* (2002), give each pixel its own bias; a
    polynomial cannot absorb the objects. Take logarithms first if the shading is a strong gain.

    Examples
    --------
    >>> image = np.array([[10, 12, 60, 11, 10, 90, 91, 89, 90]])
    >>> gs.segment(image, "spatial_fcm").labels
    array([[0, 0, 0, 0, 0, 1, 1, 1, 1]], dtype=uint8)
    """
    degree = bias_degree if bias_field else 0
    return _cluster(plane, classes, m, alpha, sigma, degree, memberships, max_iterations, "none")


@image_method(whole_image=True)
def kernel_fcm(
    plane: Plane,
    *,
    classes: Classes = 2,
    m: Fuzziness = 2.0,
    alpha: Alpha = 4.0,
    sigma: Sigma = 1.0,
    bandwidth: Bandwidth = None,
    bias_field: BiasField = False,
    bias_degree: BiasDegree = 2,
    memberships: Memberships = False,
    max_iterations: Cap = 1000,
) -> Outcome:
    """`spatial_fcm` with a Gaussian kernel's distance, so that stray values hardly move a centre.

    Each ``(x − v)²`` becomes ``1 − exp(−(x − v)² / bandwidth²)``. The default bandwidth is the span
    of the starting centres. This is KFCM_S1 of Chen and Zhang, *Robust image segmentation using
    FCM with spatial constraints based on new kernel-induced distance measure* (2004). Shading is
    estimated as in `spatial_fcm`, without the kernel. Values so extreme that `kmeans` gives them a
    class get one here too; `remove_hot_pixels` deals with those.

    Examples
    --------
    >>> image = np.array([[10, 12, 60, 11, 10, 90, 91, 89, 90]])
    >>> gs.segment(image, "kernel_fcm").labels
    array([[0, 0, 0, 0, 0, 1, 1, 1, 1]], dtype=uint8)
    """
    degree = bias_degree if bias_field else 0
    return _cluster(plane, classes, m, alpha, sigma, degree, memberships, max_iterations, bandwidth)


def _cluster(
    plane: Plane,
    classes: int,
    m: float,
    alpha: float,
    sigma: float,
    degree: int,
    memberships: bool,
    cap: int,
    bandwidth: float | Literal["none"] | None,
) -> Outcome:
    bins = bins_of(plane)
    levels = plane.levels(bins)
    views = [levels.pixels, filters.gaussian(levels, sigma)]
    # The distance is least at this mean of the two views.
    blend = (views[0] + np.float32(alpha) * views[1]) / np.float32(1 + alpha)
    settled = True
    if degree:
        field, settled = fit_bias_field(levels.like(blend), degree, classes, m)
        views, blend = [view - field for view in views], blend - field
    points = np.stack([valid_values(view, plane) for view in views], dtype=np.float32)
    start = starting_centres(valid_values(blend, plane), classes)

    clustering, params = Clustering(points, m=m, views=(1, alpha)), {}
    if bandwidth != "none":
        params["bandwidth"] = bandwidth = bandwidth or (float(np.ptp(start)) or 1.0) * bins.width
        clustering.bandwidth = min(max(bandwidth / bins.width, _NARROWEST), _WIDEST)
    fit = clustering.fit(np.column_stack([start, start]), PIXEL_TOLERANCE * bins.size, cap)
    centres = np.sort(fit.centres, axis=0)
    outcome = clustering.label(plane, centres, memberships)
    outcome.params = params
    outcome.details |= fit.details(bins.value(centres[:, 0]))
    if not settled:
        outcome.details |= {"converged": False, "status": "the bias field did not settle"}
    return outcome
