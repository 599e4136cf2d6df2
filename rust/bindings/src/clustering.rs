//! Bindings of `geoseg_core::clustering`.

crate::export!();
