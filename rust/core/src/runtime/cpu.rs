//! The SIMD level, chosen at run time.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::Level;
#[doc(hidden)]
pub use fearless_simd::dispatch;

/// Compiles an expression for every SIMD level and runs the chosen one.
///
/// Only code that is inlined into the expression gains, so mark its helpers `#[inline(always)]`.
#[macro_export]
macro_rules! vectorised {
    ($simd:ident => $body:expr) => {
        $crate::runtime::cpu::dispatch!($crate::runtime::cpu::level(), $simd => $body)
    };
    ($body:expr) => {
        $crate::vectorised!(_simd => $body)
    };
}

static LEVELS: LazyLock<Vec<(&str, Level)>> = LazyLock::new(|| {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let known = [
        ("avx512", best.as_avx512().map(Level::Avx512)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("baseline", Some(Level::baseline())),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let known = [("baseline", Some(best))];
    let supported = |(name, level): (_, Option<Level>)| Some((name, level?));
    known.into_iter().filter_map(supported).collect()
});
static CHOSEN: AtomicUsize = AtomicUsize::new(0);

/// The level that kernels use.
#[inline]
pub fn level() -> Level {
    LEVELS[CHOSEN.load(Relaxed)].1
}

/// The names of the levels that this CPU runs, the fastest first.
pub fn names() -> Vec<&'static str> {
    LEVELS.iter().map(|(name, _)| *name).collect()
}

/// Makes the whole process use a level. Returns `None` if this CPU lacks it.
pub fn choose(name: &str) -> Option<()> {
    let index = LEVELS.iter().position(|(known, _)| *known == name)?;
    CHOSEN.store(index, Relaxed);
    Some(())
}

/// Starts to load data into the cache, without waiting for it.
#[cfg(target_arch = "x86_64")]
pub fn prefetch<T>(data: &[T]) {
    use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
    fearless_simd::kernel!(
        #[inline(always)]
        fn line(_sse2: Sse2, address: *const i8) {
            _mm_prefetch::<_MM_HINT_T1>(address);
        }
    );
    if let Some(sse2) = Level::baseline().as_sse2() {
        let lines = data.iter().step_by(64 / size_of::<T>());
        lines.for_each(|first| line(sse2, std::ptr::from_ref(first).cast()));
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub fn prefetch<T>(_: &[T]) {}
