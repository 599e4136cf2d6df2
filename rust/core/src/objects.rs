//! Separate objects in a mask.
