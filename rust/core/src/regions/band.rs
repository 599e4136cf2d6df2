//! A range of levels.

/// The levels from `low` to `high`, both included.
#[derive(Clone, Copy, Default)]
pub struct Band {
    pub low: u16,
    pub high: u16,
}

impl Band {
    pub const ALL: Self = Self {
        low: 0,
        high: u16::MAX,
    };
    pub const NONE: Self = Self {
        low: u16::MAX,
        high: 0,
    };

    /// The levels within `tolerance` of `sum / count`. Shifting all levels shifts it exactly.
    #[inline(always)]
    pub fn around(sum: u64, count: u64, tolerance: f64) -> Self {
        let (whole, part) = ((sum / count) as u16, (sum % count) as f64 / count as f64);
        let low = if tolerance < part {
            whole + 1
        } else {
            whole.saturating_sub((tolerance - part) as u16)
        };
        let high = whole.saturating_add((tolerance + part) as u16);
        Self { low, high }
    }

    /// This band, and each level that would leave it no wider than `tolerance`.
    #[inline(always)]
    pub fn stretched(self, tolerance: f64) -> Self {
        self.join(Self {
            low: self.high.saturating_sub(tolerance as u16),
            high: self.low.saturating_add(tolerance as u16),
        })
    }

    /// The least band that holds this one and a level.
    #[inline(always)]
    pub fn with(self, level: u16) -> Self {
        self.join(Self {
            low: level,
            high: level,
        })
    }

    /// The least band that holds both.
    #[inline(always)]
    pub fn join(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    #[inline(always)]
    pub fn is_within(self, tolerance: f64) -> bool {
        self.high - self.low <= tolerance as u16
    }
}
