//! Bindings of `geoseg_core::local`.

crate::export!();
