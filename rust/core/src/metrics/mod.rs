//! What the metrics count.
