//! Arithmetic on a fixed number of points, which gives the same bits at every SIMD level.

pub const WIDTH: usize = 64;

/// One number for each point of a batch.
pub type Lanes = [f64; WIDTH];

/// Calls `change(lane, value)` on every lane.
#[inline(always)]
pub fn update(lanes: &mut Lanes, change: impl Fn(usize, f64) -> f64) {
    for (lane, value) in lanes.iter_mut().enumerate() {
        *value = change(lane, *value);
    }
}

/// A sum whose order does not depend on the width of a register.
#[derive(Clone, Copy, Default)]
pub struct Sum([f64; 8]);

impl Sum {
    #[inline(always)]
    pub fn add(&mut self, term: impl Fn(usize) -> f64) {
        let mut terms = [0.0; WIDTH];
        update(&mut terms, |lane, _| term(lane));
        let mut parts = self.0;
        for eight in terms.as_chunks::<8>().0 {
            for (part, term) in parts.iter_mut().zip(eight) {
                *part += term;
            }
        }
        self.0 = parts;
    }

    pub fn total(&self) -> f64 {
        self.0.iter().sum()
    }
}

/// Raises every lane to a power of at least 0. Multiples of a quarter need no slow `powf`.
#[inline(always)]
pub fn raise(lanes: &mut Lanes, power: f64) {
    if power == 1.0 {
        return;
    } else if power == 2.0 {
        return update(lanes, |_, value| value * value);
    }
    let mut quarters = (4.0 * power) as u32;
    if f64::from(quarters) != 4.0 * power || power > 16.0 {
        return update(lanes, |_, value| value.powf(power));
    }
    let mut base = std::mem::replace(lanes, [1.0; WIDTH]);
    for _ in 0..quarters / 4 {
        update(lanes, |lane, value| value * base[lane]);
    }
    for part in [2, 1] {
        quarters %= 2 * part;
        if quarters > 0 {
            update(&mut base, |_, value| value.sqrt());
        }
        if quarters >= part {
            update(lanes, |lane, value| value * base[lane]);
        }
    }
}

/// `exp(−t)` for `t ≥ 0`, within 2e-13. The library's `exp` does not vectorise.
#[inline(always)]
pub fn decay(t: f64) -> f64 {
    let x = (if t < 64.0 { t } else { 64.0 }) * (-1.0 / 256.0);
    let tail = 1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0));
    let root = 1.0 + x * (1.0 + x * (0.5 + x * tail));
    (0..8).fold(root, |value, _| value * value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_agree_with_the_library() {
        for power in [0.0, 0.25, 0.5, 0.75, 1.0, 1.75, 2.0, 3.0, 1.1, 40.0] {
            let mut lanes = [0.3; WIDTH];
            raise(&mut lanes, power);
            assert!((lanes[5] / 0.3f64.powf(power) - 1.0).abs() < 1e-14);
        }
    }

    #[test]
    fn decay_agrees_with_the_library() {
        for t in (0..1000).map(|step| f64::from(step) / 10.0) {
            assert!((decay(t) - (-t).exp()).abs() < 2e-13);
        }
    }
}
