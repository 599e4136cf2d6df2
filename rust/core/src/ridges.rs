//! Lines in an image.
