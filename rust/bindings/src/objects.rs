//! Bindings of `geoseg_core::objects`.

crate::export!();
