//! The values of a variable in a table.

use std::borrow::Cow;

use super::{
    syntax::Operator,
    variable::{Computation, Variable},
};
use crate::{
    data::{FactorColumn, NumericColumn, Table, column::Values, number_text::parse_number},
    error::{DataError, Error, Result},
};

/// A variable's value in every row of a table.
pub(in crate::data) enum Evaluated<'t> {
    Numbers(NumericColumn<'t>),
    Logical(NumericColumn<'t>),
    Factor(FactorColumn<'t>),
}

impl Variable {
    /// The values, of the kind that the table implies.
    pub fn evaluate<'t>(&self, table: &'t Table) -> Result<Evaluated<'t>> {
        Evaluator { table, label: &self.label }.any(&self.computation)
    }

    /// The values as numbers.
    pub fn numbers<'t>(&self, table: &'t Table) -> Result<NumericColumn<'t>> {
        match &self.computation {
            Computation::Column(name) => table.numeric(name),
            other => Evaluator { table, label: &self.label }.numbers(other).map(NumericColumn::new),
        }
    }

    /// The values as categories.
    pub fn factor<'t>(&self, table: &'t Table) -> Result<FactorColumn<'t>> {
        Evaluator { table, label: &self.label }.factor(&self.computation)
    }

    /// Whether the values are numbers, found without computing them.
    pub fn is_numeric(&self, table: &Table) -> Result<bool> {
        Ok(match &self.computation {
            Computation::Column(name) => matches!(table.column(name)?.values(), Values::Numbers(_)),
            Computation::Factor(_) => false,
            other => !other.is_logical(),
        })
    }
}

impl Computation {
    fn is_logical(&self) -> bool {
        match self {
            Self::Not(_) => true,
            Self::Chain(_, rest) => rest[0].0.precedence() <= Operator::Equal.precedence(),
            _ => false,
        }
    }
}

struct Evaluator<'t, 'v> {
    table: &'t Table<'t>,
    label: &'v str,
}

impl<'t> Evaluator<'t, '_> {
    fn any(&self, computation: &Computation) -> Result<Evaluated<'t>> {
        Ok(match computation {
            Computation::Column(name) => match self.table.column(name)?.values() {
                Values::Numbers(numbers) => Evaluated::Numbers(numbers.borrowed()),
                Values::Logical(truths) => Evaluated::Logical(truths.borrowed()),
                Values::Factor(factor, None) => Evaluated::Factor(factor.borrowed()),
                Values::Factor(factor, flaw) => return Err(self.table.not_numeric(name, factor, *flaw)),
            },
            Computation::Factor(inner) => Evaluated::Factor(self.factor(inner)?),
            other if other.is_logical() => Evaluated::Logical(NumericColumn::new(self.numbers(other)?)),
            other => Evaluated::Numbers(NumericColumn::new(self.numbers(other)?)),
        })
    }

    fn factor(&self, computation: &Computation) -> Result<FactorColumn<'t>> {
        if let Computation::Column(name) = computation {
            return self.table.factor(name);
        }
        match self.any(computation)? {
            Evaluated::Numbers(numbers) => FactorColumn::of_numbers(&numbers)
                .ok_or_else(|| self.refuse("its values are infinite or too large to serve as levels")),
            Evaluated::Logical(truths) => Ok(FactorColumn::of_truths(&truths.values)),
            Evaluated::Factor(factor) => Ok(factor),
        }
    }

    fn numbers(&self, computation: &Computation) -> Result<Cow<'t, [f64]>> {
        let map = |inner, function: fn(f64) -> f64| {
            let mut values = self.numbers(inner)?;
            values.to_mut().iter_mut().for_each(|value| *value = function(*value));
            Ok(values)
        };
        match computation {
            Computation::Column(name) => Ok(self.table.numeric(name)?.values),
            Computation::Number(value) => Ok(vec![*value; self.table.rows()].into()),
            Computation::Text(_) => {
                Err(self.refuse("text can only be compared with a column, by `==` or `!=`"))
            }
            Computation::Factor(_) => Err(self.refuse("a factor cannot be used as numbers")),
            Computation::Apply(function, inner) => map(inner, *function),
            Computation::Not(inner) => map(inner, |value| apply(Operator::Equal, value, 0.0)),
            Computation::Chain(first, rest) => match (&**first, rest.as_slice()) {
                (subject, [(operator @ (Operator::Equal | Operator::Unequal), Computation::Text(level))])
                | (Computation::Text(level), [(operator @ (Operator::Equal | Operator::Unequal), subject)]) => {
                    self.compare_with_level(subject, *operator, level)
                }
                _ => self.chain(first, rest),
            },
        }
    }

    fn chain(&self, first: &Computation, rest: &[(Operator, Computation)]) -> Result<Cow<'t, [f64]>> {
        let mut values = self.numbers(first)?.into_owned();
        for &(operator, ref operand) in rest {
            if let Computation::Number(right) = *operand {
                values.iter_mut().for_each(|left| *left = apply(operator, *left, right));
            } else {
                let right = self.numbers(operand)?;
                values
                    .iter_mut()
                    .zip(&*right)
                    .for_each(|(left, &right)| *left = apply(operator, *left, right));
            }
        }
        Ok(values.into())
    }

    fn compare_with_level(
        &self,
        subject: &Computation,
        operator: Operator,
        level: &str,
    ) -> Result<Cow<'t, [f64]>> {
        let factor = self.factor(subject)?;
        let number = parse_number(level).filter(|_| factor.order == crate::data::LevelOrder::Numeric);
        let same = |other: &str| other == level || number.is_some() && parse_number(other) == number;
        let truths: Vec<f64> = factor
            .levels
            .iter()
            .map(|other| f64::from(same(other) == (operator == Operator::Equal)))
            .collect();
        Ok(factor.spread(&truths, f64::NAN).into())
    }

    fn refuse(&self, problem: &'static str) -> Error {
        DataError::Term { term: self.label.to_owned(), problem }.into()
    }
}

/// One operation on numbers, with truth as 0 or 1. An undefined operand always gives an undefined result.
#[inline(always)]
fn apply(operator: Operator, left: f64, right: f64) -> f64 {
    match operator {
        Operator::Plus => left + right,
        Operator::Minus => left - right,
        Operator::Times => left * right,
        Operator::Divide => left / right,
        Operator::Power if right == 2.0 => left * left,
        _ if left.is_nan() || right.is_nan() => f64::NAN,
        Operator::Power => left.powf(right),
        // R's remainder has the sign of the divisor.
        Operator::Remainder => (left * right.signum()).rem_euclid(right) * right.signum(),
        Operator::Equal => f64::from(left == right),
        Operator::Unequal => f64::from(left != right),
        Operator::Less => f64::from(left < right),
        Operator::AtMost => f64::from(left <= right),
        Operator::Greater => f64::from(left > right),
        Operator::AtLeast => f64::from(left >= right),
        Operator::And => f64::from(left != 0.0 && right != 0.0),
        Operator::Or => f64::from(left != 0.0 || right != 0.0),
        Operator::Not | Operator::In | Operator::Colon => unreachable!("these never compile into a chain"),
    }
}
