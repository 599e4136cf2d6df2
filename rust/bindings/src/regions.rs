//! Bindings of `geoseg_core::regions`.

crate::export!();
