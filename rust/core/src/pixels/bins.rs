//! The map from pixel values to levels.

use super::Value;

/// The most levels that a summary has.
pub const MAX_LEVELS: usize = 1 << 16;

/// Level `k` holds the values from `origin + k·width` up to the next. The two end levels also hold
/// everything beyond them.
#[derive(Clone, Copy, Debug)]
pub struct Bins {
    pub origin: Value,
    pub width: f64,
    /// From 1 to [`MAX_LEVELS`].
    pub count: usize,
}

impl Bins {
    /// One level for each of the whole numbers `0..count`.
    pub fn whole(count: usize) -> Self {
        Self {
            origin: Value::Whole(0),
            width: 1.0,
            count,
        }
    }

    /// The origin, if a level is just the pixel less that, in 32-bit arithmetic.
    pub(super) fn small_offset(&self) -> Option<i32> {
        match self.origin {
            Value::Whole(origin) if self.width == 1.0 && origin.abs() < 1 << 30 => {
                Some(origin as i32)
            }
            _ => None,
        }
    }
}
