//! The vector type that hessia shares with argmin.

use std::ops::{Deref, DerefMut};

use argmin_math::{
    ArgminAdd, ArgminConj, ArgminDiv, ArgminDot, ArgminL1Norm, ArgminL2Norm, ArgminMinMax, ArgminMul,
    ArgminSignum, ArgminSub, ArgminZeroLike,
};
use nalgebra::DVector;

/// A nalgebra vector that implements argmin-math's traits, so that code written against them runs on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Vector(pub DVector<f64>);

impl Deref for Vector {
    type Target = DVector<f64>;

    fn deref(&self) -> &DVector<f64> {
        &self.0
    }
}

impl DerefMut for Vector {
    fn deref_mut(&mut self) -> &mut DVector<f64> {
        &mut self.0
    }
}

impl From<DVector<f64>> for Vector {
    fn from(entries: DVector<f64>) -> Self {
        Self(entries)
    }
}

impl From<Vec<f64>> for Vector {
    fn from(entries: Vec<f64>) -> Self {
        Self(entries.into())
    }
}

impl From<&[f64]> for Vector {
    fn from(entries: &[f64]) -> Self {
        entries.to_vec().into()
    }
}

impl<const N: usize> From<[f64; N]> for Vector {
    fn from(entries: [f64; N]) -> Self {
        entries.to_vec().into()
    }
}

impl AsRef<[f64]> for Vector {
    fn as_ref(&self) -> &[f64] {
        self.as_slice()
    }
}

macro_rules! entrywise {
    ($($name:ident $method:ident $operator:tt),*) => {$(
        impl $name<Vector, Vector> for Vector {
            fn $method(&self, other: &Vector) -> Vector {
                Vector(self.zip_map(&other.0, |a, b| a $operator b))
            }
        }

        impl $name<f64, Vector> for Vector {
            fn $method(&self, other: &f64) -> Vector {
                Vector(self.map(|a| a $operator other))
            }
        }

        impl $name<Vector, Vector> for f64 {
            fn $method(&self, other: &Vector) -> Vector {
                Vector(other.map(|b| self $operator b))
            }
        }
    )*};
}
entrywise!(ArgminAdd add +, ArgminSub sub -, ArgminMul mul *, ArgminDiv div /);

impl ArgminDot<Vector, f64> for Vector {
    fn dot(&self, other: &Vector) -> f64 {
        self.0.dot(&other.0)
    }
}

impl ArgminL1Norm<f64> for Vector {
    fn l1_norm(&self) -> f64 {
        self.iter().map(|entry| entry.abs()).sum()
    }
}

impl ArgminL2Norm<f64> for Vector {
    fn l2_norm(&self) -> f64 {
        crate::linalg::norm(self.as_slice())
    }
}

impl ArgminZeroLike for Vector {
    fn zero_like(&self) -> Self {
        Self(DVector::zeros(self.len()))
    }
}

impl ArgminConj for Vector {
    fn conj(&self) -> Self {
        self.clone()
    }
}

impl ArgminSignum for Vector {
    fn signum(self) -> Self {
        Self(self.map(f64::signum))
    }
}

impl ArgminMinMax for Vector {
    fn min(x: &Self, y: &Self) -> Self {
        Self(x.zip_map(&y.0, f64::min))
    }

    fn max(x: &Self, y: &Self) -> Self {
        Self(x.zip_map(&y.0, f64::max))
    }
}
