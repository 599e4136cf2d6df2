//! The pixel work of geoseg-rs, with no Python in it.
//!
//! A global method [summarises](summaries) an [image](pixels::Image), [decides](thresholds) from
//! the summary alone, and [applies](thresholds::classify) the result. The other modules hold the
//! kernels of methods that need the pixels themselves.

pub mod clustering;
pub mod filters;
pub mod local;
pub mod metrics;
pub mod objects;
pub mod pixels;
pub mod regions;
pub mod ridges;
pub mod runtime;
pub mod summaries;
pub mod sweeps;
pub mod thresholds;
