//! The diagonal block of a matrix whose other rows and columns are few, as in the Hessian of a factor with
//! many levels. Eliminating it first fills nothing in, and leaves a small Schur complement to factor.

use nalgebra::DMatrix;

use crate::linalg::{add_scaled, dot};

/// With A = [D B; Bᵀ C] in some order, the factor is [√D W; 0 V] for W = B/√D and VᵀV = C − WᵀW.
#[derive(Clone, Debug)]
pub(super) struct Arrow {
    /// The columns of D, and of C.
    shaft: Vec<usize>,
    head: Vec<usize>,
    border: DMatrix<f64>,
    /// 1/Uⱼⱼ for each column of the whole matrix.
    pub reciprocals: Vec<f64>,
}

impl Arrow {
    /// Chooses columns that share no entry, the emptiest first. `None` if they are too few to matter.
    pub fn find(matrix: &[f64], size: usize) -> Option<Self> {
        let column = |j: usize| &matrix[j * size..][..size];
        let mut order: Vec<usize> = (0..size).collect();
        order.sort_by_cached_key(|&j| column(j).iter().filter(|&&entry| entry != 0.0).count());
        let (mut shaft, mut head, mut touched) = (Vec::new(), Vec::new(), vec![false; size]);
        for j in order {
            if touched[j] {
                head.push(j);
            } else {
                shaft.push(j);
                touched.iter_mut().zip(column(j)).for_each(|(touched, &entry)| *touched |= entry != 0.0);
            }
        }
        shaft.sort_unstable();
        head.sort_unstable();
        let arrow = Self { shaft, head, border: DMatrix::default(), reciprocals: vec![0.0; size] };
        (4 * arrow.shaft.len() >= size).then_some(arrow)
    }

    /// C − WᵀW, with `shift` added to D alone. `None` unless D is then positive.
    pub fn eliminate(&mut self, matrix: &[f64], shift: f64) -> Option<DMatrix<f64>> {
        let Self { shaft, head, reciprocals, .. } = self;
        let size = reciprocals.len();
        for &j in &*shaft {
            let pivot =
                Some(matrix[j * size + j] + shift).filter(|&pivot| pivot > 0.0 && pivot.is_finite())?;
            reciprocals[j] = pivot.sqrt().recip();
        }
        let entry = |row: usize, k: usize| matrix[head[k] * size + row];
        self.border =
            DMatrix::from_fn(shaft.len(), head.len(), |i, k| entry(shaft[i], k) * reciprocals[shaft[i]]);
        let corner = DMatrix::from_fn(head.len(), head.len(), |i, k| entry(head[i], k));
        Some(corner - self.border.transpose() * &self.border)
    }

    /// Takes 1/Vⱼⱼ.
    pub fn complete(&mut self, reciprocals: &[f64]) {
        self.head.iter().zip(reciprocals).for_each(|(&j, &own)| self.reciprocals[j] = own);
    }

    fn border(&self, k: usize) -> &[f64] {
        &self.border.as_slice()[k * self.shaft.len()..][..self.shaft.len()]
    }

    /// Overwrites b with U⁻ᵀb, given the same for V.
    pub fn solve_lower(&self, b: &mut [f64], solve_head: &dyn Fn(&mut [f64])) {
        let shaft: Vec<f64> = self.shaft.iter().map(|&j| b[j] * self.reciprocals[j]).collect();
        let mut head: Vec<f64> =
            self.head.iter().enumerate().map(|(k, &j)| b[j] - dot(self.border(k), &shaft)).collect();
        solve_head(&mut head);
        self.shaft.iter().chain(&self.head).zip(shaft.iter().chain(&head)).for_each(|(&j, &x)| b[j] = x);
    }

    /// Overwrites b with U⁻¹b, given the same for V.
    pub fn solve_upper(&self, b: &mut [f64], solve_head: &dyn Fn(&mut [f64])) {
        let [mut shaft, mut head]: [Vec<f64>; 2] =
            [&self.shaft, &self.head].map(|columns| columns.iter().map(|&j| b[j]).collect());
        solve_head(&mut head);
        for (k, (&j, &x)) in self.head.iter().zip(&head).enumerate() {
            b[j] = x;
            add_scaled(&mut shaft, -x, self.border(k));
        }
        self.shaft.iter().zip(shaft).for_each(|(&j, x)| b[j] = x * self.reciprocals[j]);
    }

    /// A⁻¹ = U⁻¹U⁻ᵀ, given V⁻¹. The columns of U⁻¹ in the shaft have one entry each.
    pub fn inverse(&self, head_inverse: &DMatrix<f64>) -> DMatrix<f64> {
        let carried = &self.border * head_inverse;
        let mut columns = DMatrix::zeros(self.reciprocals.len(), self.head.len());
        self.shaft
            .iter()
            .zip(carried.row_iter())
            .for_each(|(&j, row)| columns.set_row(j, &(row * -self.reciprocals[j])));
        self.head.iter().zip(head_inverse.row_iter()).for_each(|(&j, row)| columns.set_row(j, &row));
        let mut inverse = &columns * columns.transpose();
        self.shaft.iter().for_each(|&j| inverse[(j, j)] += self.reciprocals[j].powi(2));
        inverse
    }
}
