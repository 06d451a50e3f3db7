//! The types that can hold variables, and how each becomes a flat list of numbers and back.

use nalgebra::allocator::Allocator;
use nalgebra::{DefaultAllocator, Dim, OMatrix};

use super::{Constraint, Layout};
use crate::real::Real;

/// A type that holds the variables of an objective: `f64`, arrays, `Vec`s, nalgebra matrices, and structs
/// with `#[derive(Parameters)]`, nested in any way.
///
/// Gradients list the numbers in the order of the fields, and a matrix row by row.
///
/// ```
/// use hessia::prelude::*;
///
/// #[derive(Parameters)]
/// struct Mixture<D> {
///     #[ordered]
///     means: [D; 3],
///     #[simplex]
///     shares: [D; 3],
///     #[positive]
///     spread: D,
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot hold variables",
    note = "use `D`, an array, a `Vec`, a nalgebra matrix, or a struct with `#[derive(Parameters)]`"
)]
pub trait Parameters: Sized {
    /// The same type with `D` in place of `f64`.
    type With<D: Real>;

    /// How many indices reach a number, or `None` if a struct is in the way.
    #[doc(hidden)]
    const RANK: Option<usize>;

    /// Appends the numbers.
    #[doc(hidden)]
    fn flatten(&self, numbers: &mut Vec<f64>);

    /// Appends the names and constraints of the numbers.
    #[doc(hidden)]
    fn describe(&self, name: &str, constraint: Constraint, layout: &mut Layout);

    /// A value of this one's shape, from the front of `numbers`.
    #[doc(hidden)]
    fn rebuild<D: Real>(&self, numbers: &mut &[D]) -> Self::With<D>;

    /// A value of zeros, if the type settles its shape, with the help of the total `len` if that is given.
    #[doc(hidden)]
    fn blank(len: Option<usize>) -> Option<Self>;

    /// The number of items under the first index.
    #[doc(hidden)]
    fn width(&self) -> usize {
        1
    }
}

/// Parameters without a struct inside, on which a constraint can therefore be put.
#[diagnostic::on_unimplemented(
    message = "a constraint cannot be put on `{Self}`",
    note = "put the attribute on the fields of the struct"
)]
pub trait Numbers: Parameters {}

impl Parameters for f64 {
    type With<D: Real> = D;
    const RANK: Option<usize> = Some(0);

    #[inline]
    fn flatten(&self, numbers: &mut Vec<f64>) {
        numbers.push(*self);
    }

    fn describe(&self, name: &str, constraint: Constraint, layout: &mut Layout) {
        layout.push(name, &[], constraint);
    }

    #[inline]
    fn rebuild<D: Real>(&self, numbers: &mut &[D]) -> D {
        *numbers.split_off_first().expect("the numbers were counted against this shape")
    }

    fn blank(_: Option<usize>) -> Option<Self> {
        Some(0.0)
    }
}

impl Numbers for f64 {}
impl<P: Numbers, const N: usize> Numbers for [P; N] {}
impl<P: Numbers> Numbers for Vec<P> {}
impl<R: Dim, C: Dim> Numbers for OMatrix<f64, R, C> where DefaultAllocator: Allocator<R, C> {}

const fn rank_above(rank: Option<usize>) -> Option<usize> {
    match rank {
        Some(rank) => Some(rank + 1),
        None => None,
    }
}

/// A constraint on vectors applies to the innermost ones, such as the rows of a transition matrix.
fn describe_items<P: Parameters>(items: &[P], name: &str, constraint: Constraint, layout: &mut Layout) {
    match P::RANK {
        Some(0) => layout.push(name, &[items.len()], constraint),
        Some(1) if constraint.is_matrix() => {
            let is_square = items.iter().all(|row| row.width() == items.len());
            layout.push(name, &[items.len(), if is_square { items.len() } else { 0 }], constraint);
        }
        _ => {
            for (index, item) in items.iter().enumerate() {
                item.describe(&format!("{name}[{index}]"), constraint, layout);
            }
        }
    }
}

impl<P: Parameters, const N: usize> Parameters for [P; N] {
    type With<D: Real> = [P::With<D>; N];
    const RANK: Option<usize> = rank_above(P::RANK);

    fn flatten(&self, numbers: &mut Vec<f64>) {
        self.iter().for_each(|item| item.flatten(numbers));
    }

    fn describe(&self, name: &str, constraint: Constraint, layout: &mut Layout) {
        describe_items(self, name, constraint, layout);
    }

    #[inline]
    fn rebuild<D: Real>(&self, numbers: &mut &[D]) -> Self::With<D> {
        std::array::from_fn(|index| self[index].rebuild(numbers))
    }

    fn blank(_: Option<usize>) -> Option<Self> {
        (0..N).map(|_| P::blank(None)).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn width(&self) -> usize {
        N
    }
}

impl<P: Parameters> Parameters for Vec<P> {
    type With<D: Real> = Vec<P::With<D>>;
    const RANK: Option<usize> = rank_above(P::RANK);

    fn flatten(&self, numbers: &mut Vec<f64>) {
        numbers.reserve(self.len());
        self.iter().for_each(|item| item.flatten(numbers));
    }

    fn describe(&self, name: &str, constraint: Constraint, layout: &mut Layout) {
        describe_items(self, name, constraint, layout);
    }

    #[inline]
    fn rebuild<D: Real>(&self, numbers: &mut &[D]) -> Self::With<D> {
        self.iter().map(|item| item.rebuild(numbers)).collect()
    }

    fn blank(len: Option<usize>) -> Option<Self> {
        let item_len =
            if P::RANK == Some(0) { 1 } else { Layout::of(&P::blank(None)?, "", Constraint::Free).len() };
        let count = len?.checked_div(item_len)?;
        let mut items = Vec::with_capacity(count);
        for _ in 0..count {
            items.push(P::blank(None)?);
        }
        Some(items)
    }

    fn width(&self) -> usize {
        self.len()
    }
}

impl<R: Dim, C: Dim> Parameters for OMatrix<f64, R, C>
where
    DefaultAllocator: Allocator<R, C>,
{
    type With<D: Real> = OMatrix<D, R, C>;
    const RANK: Option<usize> = Some(2);

    fn flatten(&self, numbers: &mut Vec<f64>) {
        self.row_iter().for_each(|row| numbers.extend(&row));
    }

    fn describe(&self, name: &str, constraint: Constraint, layout: &mut Layout) {
        let (rows, columns) = self.shape();
        if R::try_to_usize() == Some(1) || C::try_to_usize() == Some(1) {
            layout.push(name, &[self.len()], constraint);
        } else if constraint.is_matrix() || constraint.is_elementwise() {
            layout.push(name, &[rows, columns], constraint);
        } else {
            (0..rows).for_each(|row| layout.push(&format!("{name}[{row}]"), &[columns], constraint));
        }
    }

    fn rebuild<D: Real>(&self, numbers: &mut &[D]) -> Self::With<D> {
        let (rows, columns) = self.shape_generic();
        let own = numbers.split_off(..self.len()).expect("the numbers were counted against this shape");
        OMatrix::from_row_slice_generic(rows, columns, own)
    }

    fn blank(len: Option<usize>) -> Option<Self> {
        let (rows, columns) = match (R::try_to_usize(), C::try_to_usize()) {
            (Some(rows), Some(columns)) => (rows, columns),
            (Some(rows), None) => (rows, len?.checked_div(rows)?),
            (None, Some(columns)) => (len?.checked_div(columns)?, columns),
            (None, None) => return None,
        };
        Some(Self::zeros_generic(R::from_usize(rows), C::from_usize(columns)))
    }
}
