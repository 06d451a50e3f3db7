//! A likelihood as the solvers see it: minus the log-likelihood, in the layout's coordinates.

use super::engine::Engine;
use super::reduce::{Sums, Wanted};
use super::shard::Corpus;
use super::units::Units;
use crate::Result;
use crate::linalg::{add_scaled, set_scaled};
use crate::objective::{Evaluation, Kind, Order, Problem, Profile};

/// Something added to the log-likelihood, such as a log-prior.
pub(crate) trait Addend {
    /// Adds its value and its derivatives up to `order`.
    fn add(&mut self, point: &[f64], order: Order, sums: &mut Sums) -> Result<()>;

    /// Called with the total after each pass over all rows.
    fn passed(&mut self, _point: &[f64], _value: f64) -> Result<()> {
        Ok(())
    }
}

pub(crate) struct LikelihoodProblem<'a, 'l> {
    pub(crate) engine: &'a mut Engine<'l>,
    pub(crate) corpus: &'a dyn Corpus,
    /// Some of the units at hand, in place of the whole corpus.
    pub(crate) sample: Option<&'a Units>,
    pub(crate) addends: Vec<&'a mut dyn Addend>,
}

impl<'l> LikelihoodProblem<'_, 'l> {
    /// The same problem on other units.
    pub(crate) fn on<'b>(&'b mut self, sample: Option<&'b Units>) -> LikelihoodProblem<'b, 'l> {
        let mut addends: Vec<&mut dyn Addend> = Vec::new();
        self.addends.iter_mut().for_each(|addend| addends.push(&mut **addend));
        LikelihoodProblem { engine: self.engine, corpus: self.corpus, sample, addends }
    }
    /// The log-likelihood with its addends.
    pub(crate) fn total(&mut self, point: &[f64], order: Order) -> Result<Sums> {
        let mut sums = self.sum(point, Wanted::Derivatives(order))?;
        self.addends.iter_mut().try_for_each(|addend| addend.add(point, order, &mut sums))?;
        if self.sample.is_none() {
            self.addends.iter_mut().try_for_each(|addend| addend.passed(point, sums.value))?;
        }
        Ok(sums)
    }

    /// The addends alone.
    pub(crate) fn addends(&mut self, point: &[f64], order: Order) -> Result<Sums> {
        let mut sums = Sums::new(point.len(), Wanted::Derivatives(order));
        self.addends.iter_mut().try_for_each(|addend| addend.add(point, order, &mut sums))?;
        Ok(sums)
    }

    /// The log-likelihood alone, which is NaN if any unit's is not finite.
    pub(crate) fn sum(&mut self, point: &[f64], wanted: Wanted) -> Result<Sums> {
        let mut sums = match self.sample {
            Some(units) => self.engine.sum(self.corpus.at_hand(), units, point, wanted),
            None => self.corpus.sum(&mut |shard| self.engine.sum(shard, &shard.units, point, wanted)),
        }?;
        if sums.failed_row.is_some() {
            sums.value = f64::NAN;
        }
        Ok(sums)
    }

    /// The units that mini-batches are drawn from, if all are at hand.
    fn units(&self) -> Option<&Units> {
        let units = &self.corpus.at_hand().units;
        self.sample.or((units.rows() == self.corpus.rows()).then_some(units))
    }
}

impl Problem for LikelihoodProblem<'_, '_> {
    fn dimension(&self) -> usize {
        self.engine.layout.dimension
    }

    fn profile(&self) -> Profile {
        let mut profile = Profile::new(Order::Hessian);
        (profile.kind, profile.negated, profile.scores) = (Kind::Likelihood, true, true);
        profile.rows = self.units().map(Units::len);
        profile
    }

    fn evaluate(&mut self, point: &[f64], order: Order, evaluation: &mut Evaluation) -> Result<()> {
        let mut sums = self.total(point, order)?;
        evaluation.value = -sums.value;
        evaluation.noise = f64::EPSILON * sums.magnitude;
        evaluation.smoothness = sums.smoothness;
        if order >= Order::Gradient {
            set_scaled(&mut evaluation.gradient, -1.0, &sums.gradient);
        }
        if order == Order::Hessian {
            crate::linalg::scale(&mut sums.hessian, -1.0);
            evaluation.hessian = sums.hessian;
        }
        Ok(())
    }

    fn score_products(&mut self, point: &[f64], products: &mut [f64]) -> Result<()> {
        products.copy_from_slice(&self.sum(point, Wanted::ScoreProducts { power: 1 })?.hessian);
        add_scaled(products, -1.0, &self.addends(point, Order::Hessian)?.hessian);
        Ok(())
    }

    fn batch_gradient(&mut self, point: &[f64], rows: &[usize], gradient: &mut [f64]) -> Result<()> {
        let batch = self.units().map(|units| units.chosen(rows.iter().copied())).unwrap_or_default();
        let sums =
            self.engine.sum(self.corpus.at_hand(), &batch, point, Wanted::Derivatives(Order::Gradient))?;
        set_scaled(gradient, if sums.failed_row.is_some() { f64::NAN } else { -1.0 }, &sums.gradient);
        let share = rows.len() as f64 / self.units().map_or(1, Units::len) as f64;
        add_scaled(gradient, -share, &self.addends(point, Order::Gradient)?.gradient);
        Ok(())
    }

    report_by_layout!();
}

/// The methods of [`Problem`] that turn coordinates into what users read, for a problem with an `engine`.
macro_rules! report_by_layout {
    () => {
        fn bounds(&self) -> Option<$crate::objective::Bounds> {
            self.engine.layout.bounds()
        }

        fn names(&self) -> Vec<String> {
            self.engine.layout.places().map(|place| self.engine.layout.name(place)).collect()
        }

        fn coefficients(&self, point: &[f64]) -> Vec<f64> {
            super::CoefficientMap::new(self.engine.layout).values(point)
        }

        fn coefficient_changes(&self, _: &[f64], direction: &[f64]) -> Option<Vec<f64>> {
            Some(super::CoefficientMap::new(self.engine.layout).changes(direction))
        }
    };
}
pub(super) use report_by_layout;
