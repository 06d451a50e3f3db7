//! Operators and comparisons of [`Number`], with `f64` and references on either side.

use std::cmp::Ordering;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign};

use super::{Algebra, Comparison, Number, Primitive};

/// One operator for a pair of types, by value and by reference.
macro_rules! pair {
    ($operator:ident::$method:ident, |$a:ident: $left:ty, $b:ident: $right:ty| $body:expr) => {
        pair!(@one $operator::$method, $left, $right, |$a, $b| $body);
        pair!(@one $operator::$method, &$left, $right, |&$a, $b| $body);
        pair!(@one $operator::$method, $left, &$right, |$a, &$b| $body);
        pair!(@one $operator::$method, &$left, &$right, |&$a, &$b| $body);
    };
    (@one $operator:ident::$method:ident, $left:ty, $right:ty, |$a:pat_param, $b:pat_param| $body:expr) => {
        impl<A: Algebra> $operator<$right> for $left {
            type Output = Number<A>;

            #[inline(always)]
            fn $method(self, $b: $right) -> Number<A> {
                let $a = self;
                Number($body)
            }
        }
    };
}

macro_rules! operator {
    (
        $operator:ident::$method:ident, $assign:ident::$assign_method:ident,
        $both:expr, $constant_right:expr, $constant_left:expr
    ) => {
        pair!($operator::$method, |a: Number<A>, b: Number<A>| $both(a.0, b.0));
        pair!($operator::$method, |a: Number<A>, b: f64| $constant_right(a.0, b));
        pair!($operator::$method, |a: f64, b: Number<A>| $constant_left(b.0, a));
        operator!(@assign $method, $assign::$assign_method, Number<A>, &Number<A>, f64, &f64);
    };
    (@assign $method:ident, $assign:ident::$assign_method:ident, $($right:ty),*) => {$(
        impl<A: Algebra> $assign<$right> for Number<A> {
            #[inline(always)]
            fn $assign_method(&mut self, other: $right) {
                *self = (*self).$method(other);
            }
        }
    )*};
}

fn remainder<A: Algebra>(a: A, b: A) -> A {
    A::apply(Primitive::Rem, &[a, b])
}

operator!(Add::add, AddAssign::add_assign, A::plus, A::plus_constant, A::plus_constant);
operator!(Sub::sub, SubAssign::sub_assign, A::minus, A::minus_constant, A::subtracted_from);
operator!(Mul::mul, MulAssign::mul_assign, A::times, A::times_constant, A::times_constant);
operator!(Div::div, DivAssign::div_assign, A::over, A::over_constant, A::divided_into);
operator!(Rem::rem, RemAssign::rem_assign, remainder, |a, b| remainder(a, A::constant(b)), |b, a| remainder(
    A::constant(a),
    b
));

impl<A: Algebra> Neg for Number<A> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(self.0.negated())
    }
}

impl<A: Algebra> Neg for &Number<A> {
    type Output = Number<A>;

    #[inline(always)]
    fn neg(self) -> Number<A> {
        -*self
    }
}

macro_rules! fold {
    ($fold:ident::$method:ident, $operator:path, $empty:literal) => {
        impl<A: Algebra> $fold for Number<A> {
            #[inline]
            fn $method<I: Iterator<Item = Self>>(terms: I) -> Self {
                terms.reduce($operator).unwrap_or_else(|| Self::from($empty))
            }
        }

        impl<'a, A: Algebra> $fold<&'a Self> for Number<A> {
            #[inline]
            fn $method<I: Iterator<Item = &'a Self>>(terms: I) -> Self {
                terms.copied().$method()
            }
        }
    };
}

fold!(Sum::sum, Add::add, 0.0);
fold!(Product::product, Mul::mul, 1.0);

#[inline]
fn test<A: Algebra>(comparison: Comparison, left: impl Into<Number<A>>, right: impl Into<Number<A>>) -> bool {
    A::test(comparison, left.into().0, right.into().0)
}

/// Each operator is one test, so that a recording keeps exactly the predicate that was asked.
macro_rules! comparisons {
    ($left:ty, $right:ty) => {
        impl<A: Algebra> PartialEq<$right> for $left {
            #[inline]
            fn eq(&self, other: &$right) -> bool {
                test::<A>(Comparison::Equal, *self, *other)
            }
        }

        impl<A: Algebra> PartialOrd<$right> for $left {
            #[inline]
            fn partial_cmp(&self, other: &$right) -> Option<Ordering> {
                if self < other {
                    Some(Ordering::Less)
                } else if self > other {
                    Some(Ordering::Greater)
                } else {
                    (self == other).then_some(Ordering::Equal)
                }
            }

            #[inline]
            fn lt(&self, other: &$right) -> bool {
                test::<A>(Comparison::Less, *self, *other)
            }

            #[inline]
            fn le(&self, other: &$right) -> bool {
                test::<A>(Comparison::LessOrEqual, *self, *other)
            }

            #[inline]
            fn gt(&self, other: &$right) -> bool {
                test::<A>(Comparison::Less, *other, *self)
            }

            #[inline]
            fn ge(&self, other: &$right) -> bool {
                test::<A>(Comparison::LessOrEqual, *other, *self)
            }
        }
    };
}

comparisons!(Number<A>, Number<A>);
comparisons!(Number<A>, f64);
comparisons!(f64, Number<A>);
