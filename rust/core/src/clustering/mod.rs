//! Clustering of pixels by their values and neighbours.
