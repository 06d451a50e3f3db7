//! A normal random intercept, integrated out of each group by adaptive Gauss-Hermite quadrature, of which one
//! node is the Laplace approximation (Liu and Pierce, 1994; Pinheiro and Bates, 1995).
//!
//! G(u, γ) is a group's log-likelihood given its intercept u, plus the log-density of u, and γ holds the
//! coordinates, s = ln σ among them. With the mode û of G, h = −G_uu there, τ = h^(−½) and u_q = û + c_q τ,
//!
//! > F(γ) = ln τ + ln Σ_q w_q exp G(u_q, γ).
//!
//! Its derivatives are exact: those of û follow from G_u(û, γ) = 0, and those of τ take G to the fourth order.
//! The Hessian is XᵀWX plus a few outer products for each group, so time is linear in the groups.

use super::layout::RandomIntercept;
use super::pass::{Halt, Pass, Workspace};
use super::reduce::{Sums, Wanted};
use super::shifted::{Shifted, Trouble};
use super::units::Block;
use crate::Result;
use crate::graph::Depth;
use crate::linalg::{add_scaled, scale};
use crate::objective::Order;

const MOST_MODE_STEPS: usize = 200;
/// In units of τ. The Newton step that is this small is still taken, which leaves an error of its square.
const MODE_TOLERANCE: f64 = 1e-7;

/// One group at one point.
#[derive(Clone, Default)]
pub(crate) struct Group {
    /// Its first row in the table.
    pub(crate) row: usize,
    /// F.
    pub(super) value: f64,
    /// û.
    pub(crate) mode: f64,
    /// τ.
    pub(crate) spread: f64,
    /// The rows' log-likelihood and its first two derivatives in u, at the mode.
    pub(crate) rows: [f64; 3],
}

/// The groups of a block, and a row of `gradients` for each.
pub(super) struct Integrated {
    pub(super) groups: Vec<Group>,
    pub(super) gradients: Vec<f64>,
}

/// Leaves the function with whatever stopped an evaluation.
macro_rules! finished {
    ($evaluation:expr) => {
        if let Some(trouble) = $evaluation? {
            return Ok(Err(trouble));
        }
    };
}

type Attempt<T> = Result<std::result::Result<T, Trouble>>;

struct Integration<'a> {
    rows: Shifted<'a>,
    groups: Vec<Group>,
    nodes: &'a [(f64, f64)],
    dimension: usize,
    /// s, and 1/σ². `None` where σ is held at 0.
    prior: Option<(f64, f64)>,
    /// The coordinate of s, unless that is given.
    coordinate: Option<usize>,
}

/// What the nodes of each group add up to, weighted by their shares π_q of its integral.
struct NodeSums {
    /// Σ π G_u, Σ π c G_u, and Σ π cᵏ G_uu for k = 0, 1, 2.
    moments: Vec<[f64; 5]>,
    /// Σ π G_uγ and Σ π c G_uγ.
    cross: [Vec<f64>; 2],
    /// For each node, G_γ and G_u of each group.
    slopes: Vec<(Vec<f64>, Vec<f64>)>,
}

impl Pass<'_> {
    pub(super) fn sum_mixed(
        &self,
        random: &RandomIntercept,
        block: &Block,
        work: &mut Workspace,
        sums: &mut Sums,
    ) -> Result<Option<Halt>> {
        let Integrated { groups, gradients } = match self.integrate(random, block, work, sums)? {
            Ok(integrated) => integrated,
            Err(halt) => return Ok(Some(halt)),
        };
        sums.value += groups.iter().map(|group| group.value).sum::<f64>();
        for gradient in gradients.chunks_exact(self.point.len().max(1)) {
            add_scaled(&mut sums.gradient, 1.0, gradient);
            if let Wanted::ScoreProducts { .. } = self.wanted {
                sums.add_symmetric(0.5, gradient, gradient);
            }
        }
        Ok(None)
    }

    /// Adds only the magnitude and the Hessian to `sums`.
    pub(super) fn integrate(
        &self,
        random: &RandomIntercept,
        block: &Block,
        work: &mut Workspace,
        sums: &mut Sums,
    ) -> Result<std::result::Result<Integrated, Halt>> {
        let own = &self.engine.layout.predictors[self.predictors.len()];
        let coordinate = own.basis.intercept.then_some(own.first);
        let ln_sd = coordinate.map_or(own.basis.shift, |coordinate| self.point[coordinate]);
        let mut integration = Integration {
            rows: Shifted::new(self, block, work, random.predictor),
            groups: (0..block.len)
                .map(|lane| Group { row: block.rows(0).get(lane), ..Group::default() })
                .collect(),
            nodes: if random.vanished { &[(0.0, 0.0)] } else { &self.engine.nodes },
            dimension: self.point.len(),
            prior: (!random.vanished).then(|| (ln_sd, (-2.0 * ln_sd).exp())),
            coordinate,
        };
        Ok(match integration.run(self.wanted, sums)? {
            Ok(gradients) => Ok(Integrated { groups: integration.groups, gradients }),
            Err(Trouble::Halt(halt)) => Err(halt),
            Err(Trouble::NotFinite { group }) => Err(Halt::NotFinite { row: integration.groups[group].row }),
        })
    }
}

impl Integration<'_> {
    fn run(&mut self, wanted: Wanted, sums: &mut Sums) -> Attempt<Vec<f64>> {
        let shares = match self.find_modes()? {
            Ok(()) => self.find_shares(&mut sums.magnitude)?,
            Err(trouble) => Err(trouble),
        };
        match shares {
            Ok(shares) if wanted.order() > Order::Value => {
                self.differentiate(&shares, wanted.order() == Order::Hessian, sums)
            }
            other => Ok(other.map(|_| Vec::new())),
        }
    }

    fn precision(&self) -> f64 {
        self.prior.map_or(0.0, |prior| prior.1)
    }

    fn matrix(&self) -> Vec<f64> {
        vec![0.0; self.groups.len() * self.dimension]
    }

    /// Newton's method in every group at once. A step that loses, or leaves the domain, is halved.
    fn find_modes(&mut self) -> Attempt<()> {
        let (count, precision) = (self.groups.len(), self.precision());
        let (mut trials, mut best, mut settled) =
            (vec![0.0; count], vec![f64::NEG_INFINITY; count], vec![false; count]);
        for _ in 0..MOST_MODE_STEPS {
            let (mut sums, mut magnitude) = (vec![[0.0; 3]; count], 0.0);
            let trouble = self.rows.evaluate(Depth::To(2), &trials, &mut |outputs| {
                (0..3).for_each(|times| outputs.add_sums(times, |group, value| sums[group][times] += value));
                outputs.add_magnitudes(&mut magnitude);
            })?;
            match trouble {
                Some(Trouble::NotFinite { group }) if best[group].is_finite() => {
                    trials[group] = trials[group].midpoint(self.groups[group].mode);
                    continue;
                }
                Some(trouble) => return Ok(Err(trouble)),
                None => {}
            }
            let finished = self.prior.is_none() || settled.iter().all(|&settled| settled);
            for (index, group) in self.groups.iter_mut().enumerate() {
                let (u, [value, slope, curvature]) = (trials[index], sums[index]);
                let height = value - 0.5 * precision * u * u;
                if !settled[index] && height < best[index] - 8.0 * f64::EPSILON * (magnitude - height) {
                    trials[index] = u.midpoint(group.mode);
                    continue;
                }
                let h = precision - curvature;
                (best[index], group.mode, group.rows, group.spread) =
                    (height, u, sums[index], h.sqrt().recip());
                if !settled[index] {
                    let reach = 2.0 * u.abs().max(precision.sqrt().recip());
                    let step = (slope - precision * u) / if h > 0.0 { h } else { precision };
                    settled[index] = step.abs() <= MODE_TOLERANCE * group.spread;
                    trials[index] += step.max(-reach).min(reach);
                }
            }
            if finished {
                return Ok(Ok(()));
            }
        }
        Ok(Err(Trouble::NotFinite { group: settled.iter().position(|&settled| !settled).unwrap_or(0) }))
    }

    fn shifts(&self, node: f64) -> Vec<f64> {
        self.groups
            .iter()
            .map(|group| if node == 0.0 { group.mode } else { group.mode + node * group.spread })
            .collect()
    }

    /// Sets each group's F, and returns π by node and then by group.
    fn find_shares(&mut self, magnitude: &mut f64) -> Attempt<Vec<Vec<f64>>> {
        let (mut shares, mut magnitudes, precision) = (Vec::new(), 0.0, self.precision());
        for &(node, ln_weight) in self.nodes {
            let shifts = self.shifts(node);
            let mut heights: Vec<f64> = shifts.iter().map(|u| ln_weight - 0.5 * precision * u * u).collect();
            let mut own = 0.0;
            finished!(self.rows.evaluate(Depth::To(0), &shifts, &mut |outputs| {
                outputs.add_sums(0, |group, value| heights[group] += value);
                outputs.add_magnitudes(&mut own);
            }));
            magnitudes += own * (ln_weight - 0.5 * node * node).exp();
            shares.push(heights);
        }
        for (index, group) in self.groups.iter_mut().enumerate() {
            let highest = shares.iter().map(|node| node[index]).fold(f64::NEG_INFINITY, f64::max);
            shares.iter_mut().for_each(|node| node[index] = (node[index] - highest).exp());
            let total: f64 = shares.iter().map(|node| node[index]).sum();
            shares.iter_mut().for_each(|node| node[index] /= total);
            group.value =
                highest + total.ln() + self.prior.map_or(0.0, |(ln_sd, _)| group.spread.ln() - ln_sd);
            if !group.value.is_finite() {
                return Ok(Err(Trouble::NotFinite { group: index }));
            }
        }
        *magnitude += magnitudes
            + self.prior.map_or(0.0, |(ln_sd, _)| self.groups.len() as f64 * (1.0 + 2.0 * ln_sd.abs()));
        Ok(Ok(shares))
    }

    /// Adds a derivative of the prior in s to the entry for s in a group's row.
    fn add_prior(&self, matrix: &mut [f64], group: usize, value: f64) {
        if let Some(coordinate) = self.coordinate {
            matrix[group * self.dimension + coordinate] += value;
        }
    }

    fn sum_nodes(&mut self, shares: &[Vec<f64>], second: bool, sums: &mut Sums) -> Attempt<NodeSums> {
        let (count, precision, dimension) = (self.groups.len(), self.precision(), self.dimension);
        let mut total = NodeSums {
            moments: vec![[0.0; 5]; count],
            cross: [self.matrix(), self.matrix()],
            slopes: Vec::new(),
        };
        for (&(c, _), shares) in self.nodes.iter().zip(shares) {
            let (shifts, mut gradients, mut crosses) = (self.shifts(c), self.matrix(), self.matrix());
            let (mut slopes, mut curvatures): (Vec<f64>, _) =
                (shifts.iter().map(|u| -precision * u).collect(), vec![-precision; count]);
            let moves = second && self.prior.is_some();
            finished!(self.rows.evaluate(Depth::To(2), &shifts, &mut |outputs| {
                outputs.add_sums(1, |group, value| slopes[group] += value);
                outputs.add_gradients(0, &mut gradients);
                if moves {
                    outputs.add_sums(2, |group, value| curvatures[group] += value);
                    outputs.add_gradients(1, &mut crosses);
                }
                if second {
                    outputs.add_curvatures(0, 0, |group| shares[group]);
                }
            }));
            for (group, (&share, &u)) in shares.iter().zip(&shifts).enumerate() {
                self.add_prior(&mut gradients, group, precision * u * u - 1.0);
                self.add_prior(&mut crosses, group, 2.0 * precision * u);
                if let Some(coordinate) = self.coordinate.filter(|_| second) {
                    sums.add_curvature(coordinate, coordinate, -2.0 * share * precision * u * u);
                }
                let (slope, curvature, row) =
                    (slopes[group], curvatures[group], group * dimension..(group + 1) * dimension);
                add_scaled(
                    &mut total.moments[group],
                    share,
                    &[slope, c * slope, curvature, c * curvature, c * c * curvature],
                );
                add_scaled(&mut total.cross[0][row.clone()], share, &crosses[row.clone()]);
                add_scaled(&mut total.cross[1][row.clone()], share * c, &crosses[row]);
            }
            total.slopes.push((gradients, slopes));
        }
        Ok(Ok(total))
    }

    /// The gradient of each F. With `second`, their Hessians are added to `sums`.
    fn differentiate(&mut self, shares: &[Vec<f64>], second: bool, sums: &mut Sums) -> Attempt<Vec<f64>> {
        let NodeSums { moments, mut cross, mut slopes } = match self.sum_nodes(shares, second, sums)? {
            Ok(total) => total,
            Err(trouble) => return Ok(Err(trouble)),
        };
        let (count, precision, dimension) = (self.groups.len(), self.precision(), self.dimension);
        if self.prior.is_none() {
            if second {
                self.rows.assemble(|_| 0.0, sums);
            }
            return Ok(Ok(slopes.swap_remove(0).0));
        }
        // ∂F/∂τ, and from it the factor λ₂ of the second derivatives of G_uu.
        let pull: Vec<f64> = self
            .groups
            .iter()
            .zip(&moments)
            .map(|(group, moments)| moments[1] + group.spread.recip())
            .collect();
        let second_factors: Vec<f64> =
            self.groups.iter().zip(&pull).map(|(group, pull)| 0.5 * pull * group.spread.powi(3)).collect();
        // At the mode: G_uγ, G_uuγ and G_uuuγ, and G_uuu and G_uuuu.
        let (mut mixed, mut higher) = ([self.matrix(), self.matrix(), self.matrix()], vec![[0.0; 2]; count]);
        let (shifts, along) = (self.shifts(0.0), self.rows.along());
        finished!(self.rows.evaluate(along, &shifts, &mut |outputs| {
            (0..2)
                .for_each(|index| outputs.add_sums(3 + index, |group, value| higher[group][index] += value));
            (0..2 + usize::from(second))
                .for_each(|index| outputs.add_gradients(1 + index, &mut mixed[index]));
            if second {
                outputs.add_curvatures(2, 0, |group| second_factors[group]);
                outputs.add_curvatures(1, 1, |_| 1.0);
            }
        }));
        let (mut gradients, mut first_factors) = (self.matrix(), vec![0.0; count]);
        for (index, group) in self.groups.iter().enumerate() {
            let (u, tau, [third, fourth]) = (group.mode, group.spread, higher[index]);
            let row = || index * dimension..(index + 1) * dimension;
            self.add_prior(&mut mixed[0], index, 2.0 * precision * u);
            self.add_prior(&mut mixed[1], index, 2.0 * precision);
            let [mode_slope, spread_slope, third_slope] = mixed.each_mut().map(|matrix| &mut matrix[row()]);
            let ([a, b], lambda2) =
                (cross.each_mut().map(|matrix| &mut matrix[row()]), second_factors[index]);
            // λ₁ is the factor of the second derivatives of G_u, which come with those of û.
            let lambda1 = (moments[index][0] + lambda2 * third) * tau * tau;
            first_factors[index] = lambda1;
            add_scaled(a, lambda1, spread_slope);
            // û_γ = G_uγ / h, and τ_γ = ½ τ³ (G_uuγ + G_uuu û_γ).
            scale(mode_slope, tau * tau);
            add_scaled(spread_slope, third, mode_slope);
            scale(spread_slope, 0.5 * tau.powi(3));
            let mean = &mut gradients[row()];
            for ((&(c, _), shares), (totals, slopes)) in self.nodes.iter().zip(shares).zip(&mut slopes) {
                let total = &mut totals[row()];
                add_scaled(total, slopes[index], mode_slope);
                add_scaled(total, slopes[index] * c, spread_slope);
                add_scaled(mean, shares[index], total);
            }
            if second {
                for (shares, (totals, _)) in shares.iter().zip(&mut slopes).filter(|_| shares.len() > 1) {
                    let deviation = &mut totals[row()];
                    add_scaled(deviation, -1.0, mean);
                    sums.add_symmetric(0.5 * shares[index], deviation, deviation);
                }
                let [.., s0, s1, s2] = moments[index];
                add_scaled(a, lambda2, third_slope);
                add_scaled(a, 0.5 * (s0 + lambda2 * fourth + lambda1 * third), mode_slope);
                add_scaled(a, s1, spread_slope);
                add_scaled(b, 0.5 * (s2 + (3.0 * pull[index] - tau.recip()) / tau), spread_slope);
                sums.add_symmetric(1.0, a, mode_slope);
                sums.add_symmetric(1.0, b, spread_slope);
                if let Some(coordinate) = self.coordinate {
                    sums.add_curvature(coordinate, coordinate, -4.0 * precision * (lambda1 * u + lambda2));
                }
            }
            add_scaled(mean, tau.recip(), spread_slope);
        }
        if second {
            self.rows.assemble(|group| first_factors[group], sums);
        }
        Ok(Ok(gradients))
    }
}

impl Sums {
    /// Adds `factor · (a bᵀ + b aᵀ)` to the lower triangle.
    fn add_symmetric(&mut self, factor: f64, a: &[f64], b: &[f64]) {
        for (row, entries) in self.hessian.chunks_exact_mut(a.len()).enumerate() {
            let (own_a, own_b) = (factor * a[row], factor * b[row]);
            if own_a != 0.0 || own_b != 0.0 {
                entries[..=row]
                    .iter_mut()
                    .zip(a)
                    .zip(b)
                    .for_each(|((entry, a), b)| *entry += own_a * b + own_b * a);
            }
        }
    }
}
