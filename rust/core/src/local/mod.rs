//! Thresholds from the window around each pixel.
