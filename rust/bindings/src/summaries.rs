//! Bindings of `geoseg_core::summaries`.

use std::ops::Range;

use geoseg_core::summaries::{self, LagSums, LevelSums};
use ndarray::{Array2, Array3, ArrayViewMut1, s};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArray3, PyReadwriteArrayDyn};
use pyo3::prelude::*;

use crate::arrays::{Number, Plane, PyBins, volume_mut};
use crate::runtime::run;

crate::export!(extent, levels, histogram, pair_sums, lag_sums);

/// The levels from the first occupied one to the last, or all of them.
fn kept<T>(levels: &[T], trim: bool, occupied: impl Fn(&T) -> bool) -> Range<usize> {
    if !trim {
        return 0..levels.len();
    }
    // Most of a 16-bit histogram is often empty, so pass over that a block at a time.
    let any = |block: &[T]| block.iter().fold(false, |any, level| any | occupied(level));
    let blocks = levels.chunks(256).rposition(any).map_or(0, |last| last + 1);
    let levels = &levels[..levels.len().min(256 * blocks)];
    let end = levels
        .iter()
        .rposition(&occupied)
        .map_or(0, |last| last + 1);
    levels[..end].iter().position(occupied).unwrap_or(0)..end
}

#[pyfunction]
fn extent(
    py: Python,
    plane: Plane,
    above: Option<Number>,
    up_to: Option<Number>,
) -> PyResult<Option<(Number, Number, u64, bool)>> {
    let (image, [above, up_to]) = (plane.image()?, [above, up_to].map(|end| Some(end?.0)));
    let found = run(py, || summaries::extent(&image, above, up_to))?;
    Ok(found.map(|found| {
        (
            Number(found.low),
            Number(found.high),
            found.count,
            found.whole,
        )
    }))
}

#[pyfunction]
fn levels(
    py: Python,
    plane: Plane,
    bins: PyBins,
    mut out: PyReadwriteArrayDyn<u16>,
) -> PyResult<()> {
    let (image, out) = (plane.image()?, volume_mut(&mut out)?);
    run(py, || {
        image.fill_pixels(out, || (), |(), run, out| image.levels(run, &bins.0, out));
    })
}

/// The first level kept, and the counts from there.
#[pyfunction]
fn histogram<'py>(
    py: Python<'py>,
    plane: Plane,
    bins: PyBins,
    trim: bool,
) -> PyResult<(usize, Bound<'py, PyArray1<i64>>)> {
    let image = plane.image()?;
    let counts = run(py, || summaries::histogram(&image, &bins.0))?;
    let kept = kept(&counts, trim, |&count| count > 0);
    let (first, counts) = (kept.start, counts[kept].iter().map(|&count| count as i64));
    Ok((first, PyArray1::from_iter(py, counts)))
}

type PairArrays<'py> = (
    usize,
    Bound<'py, PyArray1<i64>>,
    Bound<'py, PyArray2<i64>>,
    Bound<'py, PyArray3<i64>>,
);

/// The first level kept, then the pixels, the pairs by side, and the squares by limb and side. The
/// first limb counts 2³² and the second the rest.
#[pyfunction]
fn pair_sums<'py>(
    py: Python<'py>,
    plane: Plane,
    bins: PyBins,
    lags: Vec<usize>,
    trim: bool,
) -> PyResult<PairArrays<'py>> {
    let image = plane.image()?;
    let sums = run(py, || summaries::pair_sums(&image, &bins.0, &lags))?;
    let kept = kept(&sums, trim, |level| level.pixels > 0);
    let (first, sums) = (kept.start, &sums[kept]);
    let mut pairs = Array2::zeros((2, sums.len()));
    let mut squares = Array3::zeros((2, 2, sums.len()));
    let fill = |row: ArrayViewMut1<i64>, field: &dyn Fn(&LevelSums) -> u128| {
        let row = row.into_slice().expect("a contiguous row");
        row.iter_mut()
            .zip(sums)
            .for_each(|(out, level)| *out = field(level) as i64);
    };
    for side in 0..2 {
        fill(pairs.row_mut(side), &|level| level.pairs[side].into());
        fill(squares.slice_mut(s![0, side, ..]), &|level| {
            level.squares[side] >> 32
        });
        fill(squares.slice_mut(s![1, side, ..]), &|level| {
            level.squares[side] % (1 << 32)
        });
    }
    let counts = PyArray1::from_iter(py, sums.iter().map(|level| level.pixels as i64));
    Ok((
        first,
        counts,
        pairs.into_pyarray(py),
        squares.into_pyarray(py),
    ))
}

/// Rows are sampled where `z + y + phase` is a multiple of `every`.
#[pyfunction]
fn lag_sums(
    py: Python,
    plane: Plane,
    scaling: (Number, f64),
    steps: Vec<(usize, usize)>,
    every: usize,
    phase: usize,
) -> PyResult<Vec<LagSums>> {
    let (image, scaling) = (plane.image()?, (scaling.0.0, scaling.1));
    let sampled = |z: usize, y: usize| (z + y + phase).is_multiple_of(every);
    run(py, || summaries::lag_sums(&image, scaling, &steps, sampled))
}
