//! Bindings of `geoseg_core::filters`.

crate::export!();
