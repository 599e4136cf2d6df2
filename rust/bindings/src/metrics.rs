//! Bindings of `geoseg_core::metrics`.

crate::export!();
