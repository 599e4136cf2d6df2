//! Running a kernel on Python's behalf.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use geoseg_core::runtime::{cpu, interrupt, parallel};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

crate::export!(cores, limit_threads, cpu_levels, use_cpu_level);

thread_local! {
    static RAISED_BY_SIGNAL: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// Runs a kernel without the GIL. Ctrl-C ends it, and a panic becomes a `RuntimeError`.
pub fn run<R: Send>(py: Python, kernel: impl FnOnce() -> R + Send) -> PyResult<R> {
    interrupt::watch(signal_raised);
    let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(kernel)));
    outcome.map_err(|payload| {
        RAISED_BY_SIGNAL.take().unwrap_or_else(|| {
            let text = payload.downcast_ref::<String>().map(String::as_str);
            let text = text.or(payload.downcast_ref::<&str>().copied());
            let cause = text.unwrap_or("unknown cause");
            PyRuntimeError::new_err(format!("a fault in geoseg-rs, please report it: {cause}"))
        })
    })
}

fn signal_raised() -> bool {
    let raised = Python::try_attach(|py| py.check_signals().err()).flatten();
    raised
        .map(|error| RAISED_BY_SIGNAL.set(Some(error)))
        .is_some()
}

#[pyfunction]
fn cores() -> usize {
    parallel::cores()
}

#[pyfunction]
fn limit_threads(limit: Option<usize>) -> Option<usize> {
    parallel::limit_threads(limit)
}

#[pyfunction]
fn cpu_levels() -> Vec<&'static str> {
    cpu::names()
}

#[pyfunction]
fn use_cpu_level(name: &str) -> PyResult<()> {
    cpu::choose(name).ok_or_else(|| {
        let known = cpu::names().join(", ");
        PyValueError::new_err(format!("this CPU has no level {name:?}; it has {known}"))
    })
}
