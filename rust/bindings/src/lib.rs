//! The private extension `geoseg_rs._core`. It converts arrays, releases the GIL and maps errors.

mod arrays;
mod clustering;
mod filters;
mod local;
mod metrics;
mod objects;
mod regions;
mod ridges;
mod runtime;
mod summaries;
mod sweeps;
mod thresholds;

use pyo3::prelude::*;

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    arrays::register(module)?;
    clustering::register(module)?;
    filters::register(module)?;
    local::register(module)?;
    metrics::register(module)?;
    objects::register(module)?;
    regions::register(module)?;
    ridges::register(module)?;
    runtime::register(module)?;
    summaries::register(module)?;
    sweeps::register(module)?;
    thresholds::register(module)
}

/// Defines a module's `register`, which adds the named functions to the extension.
macro_rules! export {
    ($($function:ident),* $(,)?) => {
        pub fn register(_module: &pyo3::Bound<pyo3::types::PyModule>) -> pyo3::PyResult<()> {
            $(_module.add_function(pyo3::wrap_pyfunction!($function, _module)?)?;)*
            Ok(())
        }
    };
}
use export;
