//! Filters that skip excluded pixels.
