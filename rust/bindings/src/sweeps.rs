//! Bindings of `geoseg_core::sweeps`.

crate::export!();
