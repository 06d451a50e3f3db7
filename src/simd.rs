//! The choice of vector instructions at run time.

use std::sync::LazyLock;

use fearless_simd::{Level, Simd};

/// The instruction sets that vector code is compiled for, from the widest down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum InstructionSet {
    Avx512,
    Avx2,
    /// What every processor of the target has: SSE2 on x86-64, Neon on AArch64.
    Portable,
}

/// Vector code, compiled once for each [`InstructionSet`].
pub(crate) trait Kernel {
    type Output;

    /// Mark this and all that it calls `#[inline(always)]`: only inlined code gets the wider instructions.
    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

static LEVEL: LazyLock<Level> = LazyLock::new(Level::new);

impl InstructionSet {
    /// The widest set that this processor has and that the environment variable `HESSIA_SIMD` allows.
    pub(crate) fn detect() -> Self {
        static CHOICE: LazyLock<InstructionSet> = LazyLock::new(|| {
            let cap = match std::env::var("HESSIA_SIMD").as_deref() {
                Ok("portable") => InstructionSet::Portable,
                Ok("avx2") => InstructionSet::Avx2,
                _ => InstructionSet::Avx512,
            };
            InstructionSet::available()[0].max(cap)
        });
        *CHOICE
    }

    /// Every set that this processor has, the widest first.
    pub(crate) fn available() -> Vec<Self> {
        let mut sets = Vec::new();
        #[cfg(target_arch = "x86_64")]
        {
            sets.extend(LEVEL.as_avx512().map(|_| Self::Avx512));
            sets.extend(LEVEL.as_avx2().map(|_| Self::Avx2));
        }
        sets.push(Self::Portable);
        sets
    }

    /// Runs `kernel` on this set, or on the portable one if the processor lacks it.
    #[inline]
    pub(crate) fn dispatch<K: Kernel>(self, kernel: K) -> K::Output {
        #[cfg(target_arch = "x86_64")]
        match (self, LEVEL.as_avx512(), LEVEL.as_avx2()) {
            (Self::Avx512, Some(simd), _) => run(simd, kernel),
            (Self::Avx2, _, Some(simd)) => run(simd, kernel),
            _ => run(LEVEL.as_sse2().expect("SSE2 is part of x86-64"), kernel),
        }
        #[cfg(not(target_arch = "x86_64"))]
        {
            fearless_simd::dispatch!(*LEVEL, simd => run(simd, kernel))
        }
    }
}

#[inline]
fn run<S: Simd, K: Kernel>(simd: S, kernel: K) -> K::Output {
    simd.vectorize(
        #[inline(always)]
        || kernel.run(simd),
    )
}

/// Compiles a plain loop for `set`. Mark the closure `#[inline(always)]`.
#[inline]
pub(crate) fn vectorised<T>(set: InstructionSet, body: impl FnOnce() -> T) -> T {
    struct Plain<F>(F);
    impl<T, F: FnOnce() -> T> Kernel for Plain<F> {
        type Output = T;
        #[inline(always)]
        fn run<S: Simd>(self, _: S) -> T {
            (self.0)()
        }
    }
    set.dispatch(Plain(body))
}

/// Runs a loop over `$len` items in line if it is short, and else on the widest vectors. Rust never reorders or
/// fuses arithmetic, so the result is the same either way.
macro_rules! over_lanes {
    ($len:expr, $body:expr) => {
        if $len < 48 {
            $body
        } else {
            $crate::simd::outlined(
                #[inline(always)]
                || $body,
            )
        }
    };
}
pub(crate) use over_lanes;

#[inline(never)]
pub(crate) fn outlined<T>(body: impl FnOnce() -> T) -> T {
    vectorised(InstructionSet::detect(), body)
}
