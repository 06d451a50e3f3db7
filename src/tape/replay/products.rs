//! Hessian × vector products, and Hessians and Jacobians by a sweep for each group of columns that share no row.

use super::{Machine, Stage};
use crate::tape::reach::{Reach, erase};
use crate::tape::sparsity::Sparsity;
use crate::tape::sweep::{Carried, Derivative};

impl Machine {
    pub(super) fn linear_inputs(&mut self) -> Vec<usize> {
        let pattern = self.hessian_pattern.take().unwrap_or_else(|| self.find_hessian_pattern());
        let (pattern, _) = self.hessian_pattern.insert(pattern);
        let mut linear = Vec::new();
        for input in 0..self.inputs {
            if pattern.rows(input).all(|other| other != input && linear.binary_search(&other).is_err()) {
                linear.push(input);
            }
        }
        linear
    }

    fn halves<'a, T: Carried>(&self, buffer: &'a mut Vec<T>) -> (&'a mut [T], &'a mut [T]) {
        buffer.resize(2 * self.values.len(), T::default());
        buffer.split_at_mut(self.values.len())
    }

    /// Forward over reverse: adds a part's Hessian times the inputs' `tangents` to the inputs' `products`.
    fn add_product<T: Carried>(&self, part: usize, tangents: &mut [T], products: &mut [T]) {
        let program = &self.parts[part];
        tangents[self.inputs..program.slots].fill(T::default());
        products[self.inputs..program.slots].fill(T::default());
        program.push(program.edges.iter(), &self.values, tangents);
        program.bend(&self.adjoints, &self.curvatures, tangents, products);
        program.pull(program.edges.iter(), &self.values, products);
    }

    pub(super) fn hessian_product<T: Derivative>(
        &mut self,
        buffer: &mut Vec<T>,
        vector: &[f64],
        product: &mut [f64],
    ) {
        let (tangents, products) = self.halves(buffer);
        tangents.iter_mut().zip(vector).for_each(|(tangent, &entry)| *tangent = T::seed(entry));
        products[..self.inputs].fill(T::default());
        self.each_part(Stage::Curvatures, |machine, part| machine.add_product(part, tangents, products));
        product.iter_mut().zip(products).for_each(|(entry, sum)| *entry = sum.value());
    }

    pub(super) fn hessian<T: Derivative>(&mut self, buffer: &mut Vec<T>, hessian: &mut [f64]) {
        let n = self.inputs;
        let (pattern, reaches) = self.hessian_pattern.take().unwrap_or_else(|| self.find_hessian_pattern());
        let (tangents, products) = self.halves(buffer);
        hessian.fill(0.0);
        self.each_part(Stage::Curvatures, |machine, part| {
            let program = &machine.parts[part];
            tangents[..program.slots].fill(T::default());
            products[..program.slots].fill(T::default());
            for group in pattern.groups() {
                let [forward, backward] =
                    reaches[part].each_ref().map(|reach| reach.edges(program, group.clone()));
                seed(&mut tangents[..n], group.clone());
                products[..n].fill(T::default());
                program.push(forward.clone(), &machine.values, tangents);
                program.bend(&machine.adjoints, &machine.curvatures, tangents, products);
                program.pull(backward.clone(), &machine.values, products);
                erase(forward, tangents);
                erase(backward, products);
                for column in group {
                    // Mirroring one triangle makes the matrix symmetric to the last bit.
                    for row in pattern.rows(column).filter(|&row| row >= column) {
                        hessian[column * n + row] += products[row].value();
                        hessian[row * n + column] = hessian[column * n + row];
                    }
                }
            }
        });
        self.hessian_pattern = Some((pattern, reaches));
    }

    fn find_hessian_pattern(&mut self) -> (Sparsity, Vec<[Reach; 2]>) {
        // Marks ignore the factors, which therefore need only exist.
        self.adjoints.resize(self.values.len(), 0.0);
        self.curvatures.resize(self.parts.iter().map(|part| part.curvatures).fold(0, usize::max), 0.0);
        let (n, mut buffer) = (self.inputs, Vec::new());
        let (tangents, products) = self.halves(&mut buffer);
        let mut reaches = vec![<[Reach; 2]>::default(); self.parts.len()];
        let sparsity = Sparsity::new(n, n, &mut |seeds, reached| {
            tangents[..n].copy_from_slice(seeds);
            products[..n].fill(0);
            for (part, [forward, backward]) in reaches.iter_mut().enumerate() {
                self.add_product(part, tangents, products);
                forward.note_forward(&self.parts[part], tangents);
                backward.note_backward(&self.parts[part], products);
            }
            reached.copy_from_slice(&products[..n]);
        });
        (sparsity, reaches)
    }

    pub(super) fn jacobian<T: Derivative>(&mut self, buffer: &mut Vec<T>, jacobian: &mut [f64]) {
        let (m, n) = (self.weights.len(), self.inputs);
        let (carried, _) = self.halves(buffer);
        jacobian.fill(0.0);
        // Finding the pattern takes a sweep for every 64 columns.
        if m <= n.div_ceil(64) {
            return self.jacobian_by_rows(carried, jacobian);
        }
        let (pattern, reaches) = self.jacobian_pattern.take().unwrap_or_else(|| self.find_jacobian_pattern());
        if m < pattern.groups().count() {
            self.jacobian_by_rows(carried, jacobian);
        } else {
            self.each_part(Stage::Values, |machine, part| {
                let program = &machine.parts[part];
                carried[..program.slots].fill(T::default());
                for group in pattern.groups() {
                    let edges = reaches[part].edges(program, group.clone());
                    seed(&mut carried[..n], group.clone());
                    program.push(edges.clone(), &machine.values, carried);
                    for column in group {
                        let (entries, outputs) = (&mut jacobian[column * m..][..m], &program.outputs[..m]);
                        pattern
                            .rows(column)
                            .for_each(|row| entries[row] += carried[outputs[row] as usize].value());
                    }
                    erase(edges, carried);
                }
            });
        }
        self.jacobian_pattern = Some((pattern, reaches));
    }

    fn jacobian_by_rows<T: Derivative>(&mut self, adjoints: &mut [T], jacobian: &mut [f64]) {
        let m = self.weights.len();
        self.each_part(Stage::Values, |machine, part| {
            let program = &machine.parts[part];
            for (row, &slot) in program.outputs.iter().enumerate() {
                seed(&mut adjoints[..program.slots], [slot as usize]);
                program.pull(program.edges.iter(), &machine.values, adjoints);
                let entries = jacobian.iter_mut().skip(row).step_by(m);
                entries.zip(&*adjoints).for_each(|(entry, adjoint)| *entry += adjoint.value());
            }
        });
    }

    fn find_jacobian_pattern(&self) -> (Sparsity, Vec<Reach>) {
        let (mut tangents, mut reaches) =
            (vec![0; self.values.len()], vec![Reach::default(); self.parts.len()]);
        let sparsity = Sparsity::new(self.weights.len(), self.inputs, &mut |seeds, reached| {
            tangents[..self.inputs].copy_from_slice(seeds);
            for (program, reach) in self.parts.iter().zip(&mut reaches) {
                tangents[self.inputs..program.slots].fill(0);
                program.push(program.edges.iter(), &self.values, &mut tangents);
                reach.note_forward(program, &tangents);
                reached
                    .iter_mut()
                    .zip(&program.outputs)
                    .for_each(|(row, &slot)| *row |= tangents[slot as usize]);
            }
        });
        (sparsity, reaches)
    }
}

/// Ones at `places`, and zeros elsewhere.
#[inline]
fn seed<T: Derivative>(slots: &mut [T], places: impl IntoIterator<Item = usize>) {
    slots.fill(T::default());
    places.into_iter().for_each(|place| slots[place] = T::seed(1.0));
}
