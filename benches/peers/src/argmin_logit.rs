//! A logit by argmin's Newton method, with num-dual's derivatives in the predictor and XᵀWX on all cores.

use std::cell::{Cell, RefCell};

use argmin::core::{Error, Executor, Gradient, Hessian};
use argmin::solver::newton::Newton;
use argmin_math::{ArgminDot, ArgminInv};
use nalgebra::{DMatrix, DVector};
use num_dual::{Dual2_64, DualNum};
use rayon::prelude::*;

use crate::measurement::{Measurement, Request, best_time};
use crate::until::Until;

/// Rows in a block, so that the block stays in cache between its products.
const BLOCK: usize = 512;

/// Minus the log-likelihood, with its gradient and Hessian.
type Sums = (f64, DVector<f64>, DMatrix<f64>);

struct Logit<'a> {
    /// The design, in blocks of rows, and the responses of each block.
    blocks: &'a [(DMatrix<f64>, &'a [f64])],
    /// argmin asks for the gradient and then the Hessian; one pass gives both.
    last: &'a RefCell<Option<Sums>>,
    converged: &'a Cell<bool>,
}

fn block_sums(x: &DMatrix<f64>, y: &[f64], coefficients: &DVector<f64>) -> Sums {
    let (mut value, mut slopes, mut weighted) = (0.0, x * coefficients, x.transpose());
    for ((slope, &y), mut row) in slopes.iter_mut().zip(y).zip(weighted.column_iter_mut()) {
        let eta = Dual2_64::from_re(*slope).derivative();
        let loss = (eta.exp() + 1.0).ln() - eta * y;
        (value, *slope) = (value + loss.re, loss.v1);
        row *= loss.v2;
    }
    (value, x.tr_mul(&slopes), weighted * x)
}

impl Gradient for Logit<'_> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, point: &Vec<f64>) -> Result<Vec<f64>, Error> {
        let point = DVector::from_column_slice(point);
        let parts = self.blocks.par_iter().map(|(x, y)| block_sums(x, y, &point));
        let sums =
            parts.reduce_with(|a, b| (a.0 + b.0, a.1 + b.1, a.2 + b.2)).ok_or(Error::msg("no rows"))?;
        let gradient = sums.1.as_slice().to_vec();
        // The Newton decrement of the diagonal, at the threshold of the other Newton peers.
        self.converged.set(sums.1.component_div(&sums.2.diagonal()).dot(&sums.1) < 1e-6);
        self.last.replace(Some(sums));
        Ok(gradient)
    }
}

struct Information(DMatrix<f64>);

impl Hessian for Logit<'_> {
    type Param = Vec<f64>;
    type Hessian = Information;

    fn hessian(&self, _: &Vec<f64>) -> Result<Information, Error> {
        Ok(Information(self.last.borrow().as_ref().ok_or(Error::msg("no gradient yet"))?.2.clone()))
    }
}

impl ArgminInv<Self> for Information {
    fn inv(&self) -> Result<Self, Error> {
        Ok(Self(self.0.clone().cholesky().ok_or(Error::msg("a singular Hessian"))?.inverse()))
    }
}

impl ArgminDot<Vec<f64>, Vec<f64>> for Information {
    fn dot(&self, vector: &Vec<f64>) -> Vec<f64> {
        (&self.0 * DVector::from_column_slice(vector)).data.into()
    }
}

/// Times the fit. As for the Python peers, the design is already in the layout that suits it.
pub fn measure(request: &Request) -> crate::Result<Measurement> {
    let columns = crate::fits::prepare(request)?.1.0;
    let cell = |row: usize, column: usize| if column == 0 { 1.0 } else { columns[column].1[row] };
    let design = |first, rows| DMatrix::from_fn(rows, columns.len(), |row, column| cell(first + row, column));
    let responses = columns[0].1.chunks(BLOCK).enumerate();
    let blocks: Vec<_> = responses.map(|(block, y)| (design(block * BLOCK, y.len()), y)).collect();
    let (seconds, answer) = best_time(request.budget, || {
        let (last, converged) = (&RefCell::new(None), &Cell::new(false));
        let solver = Until { solver: Newton::<f64>::new(), converged };
        let run = Executor::new(Logit { blocks: &blocks, last, converged }, solver)
            .configure(|state| state.param(vec![0.0; columns.len()]).max_iters(100))
            .run()?;
        let (loss, _, hessian) = last.take().ok_or("no evaluation")?;
        let errors = Information(hessian).inv()?.0.map_diagonal(f64::sqrt).data.into();
        Ok(Measurement {
            value: Some(-loss),
            estimates: run.state.param.ok_or("no point")?,
            errors,
            ..<_>::default()
        })
    })?;
    Ok(Measurement { seconds, ..answer })
}
