//! A second-order dual number in a few variables, which computes each mixed derivative once.

use super::Number;
use super::forward::Forward;

/// A value with its gradient and Hessian in `N` variables, for `N` up to 5.
pub type Jet<const N: usize> = Number<Packed<N>>;

/// The storage of a [`Jet`].
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Packed<const N: usize> {
    gradient: [f64; N],
    /// `diagonals[k][i]` is the derivative in variables i and (i + k) mod N. Wrapped diagonals hold the
    /// symmetric matrix in rows of one length, which vectorise where the rows of a triangle do not.
    diagonals: [[f64; N]; 3],
    value: f64,
}

/// Runs `$body` on each entry of `diagonals` that is in use, in loops that unroll whole.
macro_rules! each_entry {
    (|$k:ident, $i:ident| $body:expr) => {
        each_entry!($k = 0, $i, $body);
        each_entry!($k = 1, $i, $body);
        each_entry!($k = 2, $i, $body);
    };
    ($k:ident = $diagonal:literal, $i:ident, $body:expr) => {
        let ($k, mut $i) = ($diagonal, 0);
        while $i < const { diagonal_length(N, $diagonal) } {
            $body;
            $i += 1;
        }
    };
}

/// Diagonal k repeats diagonal n − k, so the middle one repeats itself and the later ones are not needed.
const fn diagonal_length(n: usize, k: usize) -> usize {
    assert!(n <= 5, "a jet has at most five variables");
    if 2 * k < n {
        n
    } else if 2 * k == n {
        k
    } else {
        0
    }
}

impl<const N: usize> Jet<N> {
    /// The variable of number `index`, at `value`.
    #[inline]
    pub fn variable(value: f64, index: usize) -> Self {
        Self::linear(value, std::array::from_fn(|i| f64::from(i == index)))
    }

    /// A linear function of the variables.
    #[inline(always)]
    pub fn linear(value: f64, gradient: [f64; N]) -> Self {
        Self(Packed { gradient, diagonals: [[0.0; N]; 3], value })
    }

    /// The value.
    #[inline]
    pub fn value(&self) -> f64 {
        self.0.value
    }

    /// The derivative in variable `i`.
    #[inline]
    pub fn gradient(&self, i: usize) -> f64 {
        self.0.gradient[i]
    }

    /// The second derivative in variables `i` and `j`.
    #[inline]
    pub fn hessian(&self, i: usize, j: usize) -> f64 {
        let (low, high) = (i.min(j), i.max(j));
        let k = high - low;
        if 2 * k <= N { self.0.diagonals[k][low] } else { self.0.diagonals[N - k][high] }
    }
}

impl<const N: usize> Forward for Packed<N> {
    const DEGREE: usize = 2;

    #[inline(always)]
    fn flat(value: f64) -> Self {
        Jet::linear(value, [0.0; N]).0
    }

    #[inline(always)]
    fn primal(&self) -> f64 {
        self.value
    }

    #[inline]
    fn is_flat(&self) -> bool {
        self.gradient == [0.0; N] && self.diagonals == [[0.0; N]; 3]
    }

    #[inline(always)]
    fn zip(self, other: Self, value: f64, combine: impl Fn(f64, f64) -> f64) -> Self {
        let mut result = Self::flat(value);
        let mut i = 0;
        while i < N {
            result.gradient[i] = combine(self.gradient[i], other.gradient[i]);
            i += 1;
        }
        each_entry!(|k, i| result.diagonals[k][i] = combine(self.diagonals[k][i], other.diagonals[k][i]));
        result
    }

    #[inline(always)]
    fn bend(mut self, a: Self, b: Self, term: impl Fn([f64; 2], [f64; 2]) -> f64) -> Self {
        each_entry!(|k, i| {
            let j = (i + k) % N;
            self.diagonals[k][i] += term([a.gradient[i], a.gradient[j]], [b.gradient[i], b.gradient[j]]);
        });
        self
    }
}
