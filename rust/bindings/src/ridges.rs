//! Bindings of `geoseg_core::ridges`.

crate::export!();
