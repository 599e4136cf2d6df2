//! Shares jobs between the calling thread and a pool that survives `fork`.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex};

use ndarray::{ArrayViewMut2, ArrayViewMut3, Axis};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::interrupt::checkpoint;

/// Pixels in a job. Less work than this does not repay waking a thread.
pub const JOB_PIXELS: usize = 1 << 17;

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

thread_local! {
    static LIMIT: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Limits the threads of kernels called from this thread, and returns the limit before.
pub fn limit_threads(limit: Option<usize>) -> Option<usize> {
    LIMIT.replace(limit)
}

/// The cores that this process may use.
pub fn cores() -> usize {
    *CORES
}

/// How many threads a kernel called from this thread may use.
pub fn threads() -> usize {
    LIMIT.get().unwrap_or(*CORES)
}

/// Runs `step` on every job, and returns the state of each thread that took part.
///
/// `pixels` is the size of the whole work. Which thread gets which job is not fixed, so the states
/// must merge exactly: sum integers, not floats.
pub fn fold<Job, State: Send>(
    jobs: impl Iterator<Item = Job> + Send,
    pixels: usize,
    start: impl Fn() -> State + Sync,
    step: impl Fn(&mut State, Job) + Sync,
) -> Vec<State> {
    let (jobs, states) = (Mutex::new(jobs), Mutex::new(Vec::new()));
    let next = || jobs.lock().expect("no job panics in the queue").next();
    on_threads(threads().min(pixels / JOB_PIXELS), &|abandoned| {
        let mut state = start();
        while !abandoned.load(Relaxed)
            && let Some(job) = next()
        {
            step(&mut state, job);
            checkpoint();
        }
        states.lock().expect("a push cannot panic").push(state);
    });
    states.into_inner().expect("a push cannot panic")
}

/// Has `fill(scratch, z, first_y, band)` write each band of about `rows` rows of `out`.
pub fn fill_bands<T: Send, Scratch: Send>(
    mut out: ArrayViewMut3<T>,
    rows: usize,
    start: impl Fn() -> Scratch + Sync,
    fill: impl Fn(&mut Scratch, usize, usize, ArrayViewMut2<T>) + Sync,
) {
    let pixels = out.len();
    let bands = out.outer_iter_mut().enumerate().flat_map(|(z, slice)| {
        let bands = slice.into_axis_chunks_iter_mut(Axis(0), rows).enumerate();
        bands.map(move |(index, band)| (z, index * rows, band))
    });
    fold(bands, pixels, start, |scratch, (z, y, band)| {
        fill(scratch, z, y, band)
    });
}

/// Has `fill(scratch, z, y, row)` write each row of `out`, whose rows must be contiguous.
pub fn fill_rows<T: Send, Scratch: Send>(
    out: ArrayViewMut3<T>,
    start: impl Fn() -> Scratch + Sync,
    fill: impl Fn(&mut Scratch, usize, usize, &mut [T]) + Sync,
) {
    let rows = JOB_PIXELS.div_ceil(out.dim().2.max(1));
    fill_bands(out, rows, start, |scratch, z, first, mut band| {
        for (y, row) in (first..).zip(band.outer_iter_mut()) {
            fill(scratch, z, y, row.into_slice().expect("a contiguous row"));
        }
    });
}

/// Runs `work` on `count` threads. Its flag rises when the calling thread has left off.
fn on_threads(count: usize, work: &(dyn Fn(&AtomicBool) + Sync)) {
    struct RaiseOnDrop<'a>(&'a AtomicBool);
    impl Drop for RaiseOnDrop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Relaxed);
        }
    }

    let abandoned = AtomicBool::new(false);
    let Some(pool) = (count > 1).then(pool).flatten() else {
        return work(&abandoned);
    };
    pool.in_place_scope(|scope| {
        let _guard = RaiseOnDrop(&abandoned);
        for _ in 1..count {
            scope.spawn(|_| work(&abandoned));
        }
        work(&abandoned);
    });
}

/// The pool of this process. A forked child inherits its parent's pool without the threads.
fn pool() -> Option<Arc<ThreadPool>> {
    static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    // Never wait: after a fork, the holder of the lock may not exist.
    let mut slot = POOL.try_lock().ok()?;
    let process = std::process::id();
    if slot.as_ref().is_none_or(|(owner, _)| *owner != process) {
        let builder = ThreadPoolBuilder::new().num_threads((*CORES - 1).max(1));
        let pool = Arc::new(builder.build().ok()?);
        // Dropping the inherited pool would signal threads that are not there.
        std::mem::forget(slot.replace((process, pool)));
    }
    slot.as_ref().map(|(_, pool)| Arc::clone(pool))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_job_runs_once_on_any_number_of_threads() {
        for threads in [1, 2, 7] {
            limit_threads(Some(threads));
            let sums = fold(1..=1000u64, usize::MAX, || 0, |sum, job| *sum += job);
            assert_eq!(sums.iter().sum::<u64>(), 500_500);
        }
    }
}
