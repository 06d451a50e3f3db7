//! NIST's 27 nonlinear regressions from both starts, by hessia and by levenberg-marquardt, each at its defaults.

#[expect(dead_code, reason = "only the estimates are scored here")]
#[path = "../../../examples/nist/dataset.rs"]
mod dataset;
#[path = "../../../examples/nist/models.rs"]
mod models;

use dataset::Dataset;
use hessia::nalgebra::Const;
use hessia::real::Number;
use levenberg_marquardt::{LeastSquaresProblem, LevenbergMarquardt};
use nalgebra::{DMatrix, DVector, Dyn, Owned};
use num_dual::DualSVec64;

use crate::Result;
use crate::dual::Slopes;
use crate::measurement::{Measurement, Request, best_time};

struct Regression<'a> {
    set: &'a Dataset,
    point: DVector<f64>,
}

impl Regression<'_> {
    /// The peer has no derivatives of its own, so it gets exact ones from num-dual.
    fn exact_jacobian<const N: usize>(&self) -> DMatrix<f64> {
        let variable = |index| Number(Slopes(DualSVec64::<N>::from_re(self.point[index]).derivative(index)));
        let residuals =
            models::misfit(&std::array::from_fn::<_, N, _>(variable), &self.set.name, &self.set.rows);
        let mut jacobian = DMatrix::zeros(residuals.len(), N);
        for (mut row, Number(Slopes(residual))) in jacobian.row_iter_mut().zip(residuals) {
            row.copy_from_slice(residual.eps.unwrap_generic(Const, Const).as_slice());
        }
        jacobian
    }
}

impl LeastSquaresProblem<f64, Dyn, Dyn> for Regression<'_> {
    type ResidualStorage = Owned<f64, Dyn>;
    type JacobianStorage = Owned<f64, Dyn, Dyn>;
    type ParameterStorage = Owned<f64, Dyn>;

    fn set_params(&mut self, point: &DVector<f64>) {
        self.point.copy_from(point);
    }

    fn params(&self) -> DVector<f64> {
        self.point.clone()
    }

    fn residuals(&self) -> Option<DVector<f64>> {
        Some(models::misfit(self.point.as_slice(), &self.set.name, &self.set.rows).into())
    }

    fn jacobian(&self) -> Option<DMatrix<f64>> {
        Some(match self.point.len() {
            2 => self.exact_jacobian::<2>(),
            3 => self.exact_jacobian::<3>(),
            4 => self.exact_jacobian::<4>(),
            5 => self.exact_jacobian::<5>(),
            6 => self.exact_jacobian::<6>(),
            7 => self.exact_jacobian::<7>(),
            8 => self.exact_jacobian::<8>(),
            9 => self.exact_jacobian::<9>(),
            _ => return None,
        })
    }
}

/// Times all 54 runs together. A run that ends in an error has no correct digits.
pub fn measure(request: &Request) -> Result<Measurement> {
    let sets = dataset::read_folder(&request.folder)?;
    let runs: Vec<_> = sets.iter().flat_map(|set| set.starts.iter().map(move |start| (set, start))).collect();
    if runs.len() != 54 {
        return Err(format!("{} must hold NIST's 27 nonlinear problems", request.folder.display()).into());
    }
    let solve = |&(set, start): &(&Dataset, &Vec<f64>)| -> Option<Vec<f64>> {
        if request.tool == "hessia" {
            return models::fit(&set.name, &set.rows, start).ok().map(|best| best.point);
        }
        let problem = Regression { set, point: start.clone().into() };
        Some(LevenbergMarquardt::new().minimize(problem).0.point.data.into())
    };
    let (seconds, points) = best_time(request.budget, || Ok(runs.iter().map(solve).collect::<Vec<_>>()))?;
    let scored = points.iter().zip(&runs);
    let digits = scored
        .map(|(point, run)| point.as_ref().map_or(0.0, |point| dataset::digits(point, &run.0.estimates)));
    Ok(Measurement { seconds, digits: digits.collect(), ..<_>::default() })
}
