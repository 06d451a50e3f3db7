//! The shortest vector in a convex hull.

use super::{Qr, add_scaled, dot};

/// The shortest convex combination of `vectors`, whose entries should be of order 1.
///
/// Its weights are proportional to the w ≥ 0 that minimise ‖Σ wᵢvᵢ‖² + (Σ wᵢ − 1)², found by the active-set
/// method of Lawson and Hanson (Solving Least Squares Problems, chapter 23).
pub(crate) fn shortest_in_hull(vectors: &[Vec<f64>]) -> Vec<f64> {
    let n = vectors[0].len();
    let mut support: Vec<(usize, f64)> = Vec::new();
    let mut shortest = vectors[0].clone();
    let mut qr = Qr::default();
    support.push((0, 1.0 / (1.0 + dot(&shortest, &shortest))));
    for _ in 0..3 * vectors.len() {
        let outside = (0..vectors.len()).filter(|i| support.iter().all(|(member, _)| member != i));
        let entering = outside.map(|i| (i, dot(&vectors[i], &shortest))).min_by(|a, b| a.1.total_cmp(&b.1));
        match entering {
            Some((i, reach)) if reach < (1.0 - 1e-9) * dot(&shortest, &shortest) && support.len() <= n => {
                support.push((i, 0.0));
            }
            _ => break,
        }
        while !support.is_empty() {
            qr.factor(n + 1, support.len(), |matrix| {
                for (column, &(i, _)) in matrix.chunks_exact_mut(n + 1).zip(&support) {
                    column[..n].copy_from_slice(&vectors[i]);
                    column[n] = 1.0;
                }
            });
            let mut target = vec![0.0; n + 1];
            target[n] = 1.0;
            qr.rotate(&mut target);
            qr.solve_upper(&mut target);
            if !super::all_finite(&target) {
                return shortest;
            }
            let limits = support.iter().zip(&target).enumerate().filter(|(_, (_, new))| **new <= 0.0);
            let leaving = limits.map(|(k, ((_, old), new))| (k, old / (old - new).max(f64::MIN_POSITIVE)));
            let leaving = leaving.min_by(|a, b| a.1.total_cmp(&b.1));
            let share = leaving.map_or(1.0, |(_, share)| share);
            support.iter_mut().zip(&target).for_each(|((_, old), new)| *old += share * (new - *old));
            let Some((k, _)) = leaving else { break };
            support.remove(k);
        }
        let total: f64 = support.iter().map(|(_, weight)| weight).sum();
        if total <= 0.0 {
            break;
        }
        shortest.fill(0.0);
        support.iter().for_each(|&(i, weight)| add_scaled(&mut shortest, weight / total, &vectors[i]));
    }
    shortest
}
