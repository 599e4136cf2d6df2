//! What the kernels need of a dtype.

use half::f16;
use num_traits::PrimInt;

/// Calls a macro with every supported dtype. The list stands only here.
#[macro_export]
macro_rules! with_pixel_types {
    ($callback:ident) => {
        $callback!(u8, u16, f32, f64, i32, i64, i16, u32, i8, u64, half::f16)
    };
}

/// A pixel value of any dtype, held exactly.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Value {
    Whole(i128),
    Real(f64),
}

impl Value {
    /// The nearest float, and what that leaves out.
    pub(super) fn split(self) -> (f64, f64) {
        match self {
            Self::Whole(value) => (value as f64, (value - value as f64 as i128) as f64),
            Self::Real(value) => (value, 0.0),
        }
    }
}

/// A dtype that an image can have.
pub trait Pixel: bytemuck::Pod + Send + Sync {
    /// An integer that sorts as the pixel does; unlike floats, integers vectorise in reductions.
    type Key: PrimInt;
    const IS_FLOAT: bool;

    fn key(self) -> Self::Key;
    fn value_of(key: Self::Key) -> Value;
    /// The largest key whose pixel is at most `value`, if there is one.
    fn floor_key(value: Value) -> Option<Self::Key>;
    fn to_f64(self) -> f64;
    /// `self` less an origin in the form of [`Value::split`], exact for nearby 64-bit integers.
    fn minus(self, origin: (f64, f64)) -> f64;
    fn is_finite(self) -> bool;
    fn is_whole(self) -> bool;
    /// Rec. 601 luminance. Integers are always rounded.
    fn luminance(rgb: [Self; 3], round: bool) -> Self;
}

macro_rules! integer_pixels {
    ($($pixel:ty => $wide:ty),*) => {$(
        impl Pixel for $pixel {
            type Key = Self;
            const IS_FLOAT: bool = false;

            #[inline(always)]
            fn key(self) -> Self {
                self
            }
            fn value_of(key: Self) -> Value {
                Value::Whole(key.into())
            }
            fn floor_key(value: Value) -> Option<Self> {
                let floor = match value {
                    Value::Whole(value) => value,
                    Value::Real(value) => value.floor() as i128,
                };
                floor.min(Self::MAX.into()).try_into().ok()
            }
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }
            #[inline(always)]
            fn minus(self, (high, low): (f64, f64)) -> f64 {
                // A float holds 53 bits, so the last 11 of a 64-bit integer go apart.
                let rest = if Self::BITS == 64 { self & (0x7ff_u64 as Self) } else { 0 };
                ((self - rest) as f64 - high) + (rest as f64 - low)
            }
            #[inline(always)]
            fn is_finite(self) -> bool {
                true
            }
            #[inline(always)]
            fn is_whole(self) -> bool {
                true
            }
            #[inline(always)]
            fn luminance(rgb: [Self; 3], _: bool) -> Self {
                let [r, g, b] = rgb.map(<$wide>::from);
                (299 * r + 587 * g + 114 * b + 500).div_euclid(1000) as Self
            }
        }
    )*};
}

integer_pixels!(u8 => u32, u16 => u32, u32 => u64, u64 => u128);
integer_pixels!(i8 => i32, i16 => i32, i32 => i64, i64 => i128);

macro_rules! float_pixels {
    ($($pixel:ty => $key:ty, $from_f64:expr);*) => {$(
        impl Pixel for $pixel {
            type Key = $key;
            const IS_FLOAT: bool = true;

            #[inline(always)]
            fn key(self) -> $key {
                let bits = self.to_bits().cast_signed();
                if bits < 0 { -(bits & <$key>::MAX) } else { bits }
            }
            fn value_of(key: $key) -> Value {
                let size = f64::from(Self::from_bits(key.unsigned_abs()));
                Value::Real(if key < 0 { -size } else { size })
            }
            fn floor_key(value: Value) -> Option<$key> {
                let value = value.split().0;
                let nearest: Self = $from_f64(value);
                Some(nearest.key() - <$key>::from(f64::from(nearest) > value))
            }
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self.into()
            }
            #[inline(always)]
            fn minus(self, (high, _): (f64, f64)) -> f64 {
                f64::from(self) - high
            }
            #[inline(always)]
            fn is_finite(self) -> bool {
                <$pixel>::is_finite(self)
            }
            #[inline(always)]
            fn is_whole(self) -> bool {
                f64::from(self).floor() == f64::from(self)
            }
            #[inline(always)]
            fn luminance(rgb: [Self; 3], round: bool) -> Self {
                let [r, g, b] = rgb.map(f64::from);
                // Written about green, so that equal channels give that very value.
                let grey = g + (299.0 * (r - g) + 114.0 * (b - g)) / 1000.0;
                $from_f64(if round { (grey + 0.5).floor() } else { grey })
            }
        }
    )*};
}

float_pixels!(f16 => i16, f16::from_f64; f32 => i32, |x| x as f32; f64 => i64, |x| x);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_integers_subtract_exactly() {
        let origin = (1i64 << 62) + 12_345;
        let split = Value::Whole(origin.into()).split();
        assert_eq!((origin + 3).minus(split), 3.0);
        assert_eq!((origin - 4000).minus(split), -4000.0);
    }

    #[test]
    fn a_floor_key_is_never_above_its_value() {
        assert_eq!(u8::floor_key(Value::Real(-0.5)), None);
        assert_eq!(u8::floor_key(Value::Whole(300)), Some(255));
        let below = f32::floor_key(Value::Real(0.1)).unwrap();
        assert_eq!(below, 0.1f32.next_down().key());
        assert_eq!((-0.0f32).key(), 0.0f32.key());
    }
}
