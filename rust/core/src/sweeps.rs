//! Histogram criteria that are too costly for NumPy.
