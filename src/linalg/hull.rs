//! The shortest vector in a convex hull.

use super::{Qr, add_scaled, dot};

/// Finds the shortest convex combination of some vectors, beginning with the weights that it found last.
///
/// Those are proportional to the w ≥ 0 that minimise ‖Σ wᵢvᵢ‖² + (Σ wᵢ − 1)², found by the active-set method of
/// Lawson and Hanson (Solving Least Squares Problems, chapter 23).
#[derive(Default)]
pub(crate) struct Hull {
    /// The vectors that have a weight, by index.
    support: Vec<(usize, f64)>,
    qr: Qr,
}

impl Hull {
    /// The entries of `vectors` should be of order 1. Between calls they may be scaled, and added to.
    pub fn shortest(&mut self, vectors: &[Vec<f64>]) -> Vec<f64> {
        let (n, mut shortest) = (vectors[0].len(), vectors[0].clone());
        if self.support.is_empty() {
            self.support.push((0, 0.0));
        }
        for _ in 0..3 * vectors.len() {
            self.reweigh(vectors);
            let total: f64 = self.support.iter().map(|(_, weight)| weight).sum();
            if total <= 0.0 {
                break;
            }
            shortest.fill(0.0);
            self.support
                .iter()
                .for_each(|&(i, weight)| add_scaled(&mut shortest, weight / total, &vectors[i]));
            let reaches = vectors.iter().map(|vector| dot(vector, &shortest)).enumerate();
            let (entering, reach) = reaches.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a vector");
            let is_new = self.support.iter().all(|member| member.0 != entering);
            if !(is_new && reach < (1.0 - 1e-9) * dot(&shortest, &shortest) && self.support.len() <= n) {
                break;
            }
            self.support.push((entering, 0.0));
        }
        shortest
    }

    /// Moves the weights to their best, dropping those that reach 0 on the way.
    fn reweigh(&mut self, vectors: &[Vec<f64>]) {
        let (Self { support, qr }, n) = (self, vectors[0].len());
        while !support.is_empty() {
            qr.factor(n + 1, support.len(), |matrix| {
                for (column, &(i, _)) in matrix.chunks_exact_mut(n + 1).zip(&*support) {
                    column[..n].copy_from_slice(&vectors[i]);
                    column[n] = 1.0;
                }
            });
            let mut target = vec![0.0; n + 1];
            target[n] = 1.0;
            qr.rotate(&mut target);
            qr.solve_upper(&mut target);
            if !super::all_finite(&target) {
                support.pop();
                continue;
            }
            let limits = support.iter().zip(&target).enumerate().filter(|(_, (_, new))| **new <= 0.0);
            let leaving = limits.map(|(k, ((_, old), new))| (k, old / (old - new).max(f64::MIN_POSITIVE)));
            let leaving = leaving.min_by(|a, b| a.1.total_cmp(&b.1));
            let share = leaving.map_or(1.0, |(_, share)| share);
            support.iter_mut().zip(&target).for_each(|((_, old), new)| *old += share * (new - *old));
            let Some((k, _)) = leaving else { break };
            support.remove(k);
        }
    }
}
