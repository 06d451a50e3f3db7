//! Seeded rows for the workloads: the same law and size always give the same rows.

use hessia::Table;
use rand::{RngExt, SeedableRng};
use rand_distr::{Beta, Exp1, Gamma, Gumbel, Poisson, StandardNormal};
use rand_pcg::Pcg64;

/// The law of the response `y`, given its linear predictor η.
#[derive(Clone, Copy, PartialEq)]
pub enum Law {
    Normal,
    Logit,
    Probit,
    Poisson,
    /// θ = 2.
    Negbin,
    /// The log odds of a structural zero are linear in the first five columns.
    Zip,
    /// Shape 1.5, censored by an exponential of mean 3. Adds the column `event`.
    Weibull,
    /// 0.3 N(−2, 1) + 0.7 N(2, 1.5²).
    Mixture,
    /// μ = 0.05, ω = 0.05, α = 0.08, β = 0.87.
    Garch,
    Gamma,
    Beta,
    Tobit,
    /// Four ordered levels.
    Ordered,
    /// Three levels, with the log odds η and −η/2 against the first.
    Multinomial,
    /// Shape 0.1.
    Gev,
    /// One option chosen of the five in each group `g`.
    Choice,
    /// Logit, with a normal intercept for each group `g` of ten rows.
    GroupedLogit,
    /// Poisson, with the same groups.
    GroupedPoisson,
    /// Poisson, with an effect for each of 2,000 levels of `g`.
    Levels,
}

/// Named columns of numbers.
pub struct Columns(pub Vec<(String, Vec<f64>)>);

impl Columns {
    /// `x1`, `x2`, ... are standard normal, each plus half of its left neighbour's draw. With the intercept there
    /// are p = `columns` of them, and their coefficients are ±1/√p by turns.
    pub fn draw(law: Law, rows: usize, columns: usize) -> Self {
        let mut random = Random(Pcg64::seed_from_u64(1));
        let mut left = vec![0.0; rows];
        let mut column = || {
            let mut next = |left: &mut f64| {
                let own = random.normal();
                own + 0.5 * std::mem::replace(left, own)
            };
            left.iter_mut().map(&mut next).collect()
        };
        let x: Vec<Vec<f64>> = (1..columns).map(|_| column()).collect();
        let mut eta = predictor(&x, rows);
        let mut named = Vec::new();
        if let Some(groups) = groups(law, rows) {
            let effects: Vec<f64> = (0..rows).map(|_| 0.5 * random.normal()).collect();
            eta.iter_mut().zip(&groups).for_each(|(eta, &group)| *eta += effects[group]);
            named.push(("g".to_owned(), groups.iter().map(|&group| group as f64).collect()));
        }
        let mut y: Vec<f64> = eta.iter().map(|&eta| random.response(law, eta)).collect();
        match law {
            Law::Zip => {
                let odds = predictor(&x[..4], rows);
                y.iter_mut().zip(odds).for_each(|(y, odds)| *y *= f64::from(odds + random.logistic() < 0.0));
            }
            Law::Weibull => {
                let censor = |time: &mut f64| {
                    let end = 3.0 * random.exponential();
                    let event = *time <= end;
                    *time = time.min(end);
                    f64::from(event)
                };
                named.push(("event".to_owned(), y.iter_mut().map(censor).collect()));
            }
            Law::Garch => {
                let mut variance = 1.0_f64;
                for y in &mut y {
                    let shock = *y * variance.sqrt();
                    (*y, variance) = (0.05 + shock, 0.05 + 0.08 * shock * shock + 0.87 * variance);
                }
            }
            Law::Choice => y.chunks_mut(5).for_each(|utilities| {
                let best = largest(utilities);
                utilities.fill(0.0);
                utilities[best] = 1.0;
            }),
            _ => {}
        }
        named.push(("y".to_owned(), y));
        named.extend(x.into_iter().zip(1..).map(|(values, index)| (format!("x{index}"), values)));
        Self(named)
    }

    /// A table that borrows the columns.
    pub fn table(&self) -> hessia::Result<Table<'_>> {
        self.0.iter().try_fold(Table::new(), |table, (name, values)| table.with(name, values))
    }
}

fn predictor(x: &[Vec<f64>], rows: usize) -> Vec<f64> {
    let mut coefficient = 1.0 / (x.len() as f64 + 1.0).sqrt();
    let mut eta = vec![coefficient; rows];
    for column in x {
        coefficient = -coefficient;
        eta.iter_mut().zip(column).for_each(|(eta, x)| *eta += coefficient * x);
    }
    eta
}

fn groups(law: Law, rows: usize) -> Option<Vec<usize>> {
    let group: fn(usize) -> usize = match law {
        Law::Choice => |row| row / 5,
        Law::GroupedLogit | Law::GroupedPoisson => |row| row / 10,
        Law::Levels => |row| row % 2000,
        _ => return None,
    };
    Some((0..rows).map(group).collect())
}

fn largest(values: &[f64]) -> usize {
    (0..values.len()).max_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}

struct Random(Pcg64);

impl Random {
    /// One row's draw. [`Columns::draw`] then inflates, censors or chains these where the law says so.
    fn response(&mut self, law: Law, eta: f64) -> f64 {
        match law {
            Law::Normal => eta + self.normal(),
            Law::Logit | Law::GroupedLogit => f64::from(eta + self.logistic() > 0.0),
            Law::Probit => f64::from(eta + self.normal() > 0.0),
            Law::Poisson | Law::Zip | Law::GroupedPoisson => self.poisson(eta.exp()),
            // A high mean leaves no level without a count, which would have no finite estimate.
            Law::Levels => self.poisson(5.0 * eta.exp()),
            Law::Negbin => {
                let mean = self.gamma(eta.exp(), 2.0);
                self.poisson(mean)
            }
            Law::Weibull => eta.exp() * self.exponential().powf(1.0 / 1.5),
            Law::Mixture if self.0.random_bool(0.3) => self.normal() - 2.0,
            Law::Mixture => 1.5 * self.normal() + 2.0,
            Law::Garch => self.normal(),
            Law::Gamma => self.gamma(eta.exp(), 3.0),
            Law::Beta => {
                let mean = 1.0 / (1.0 + (-eta).exp());
                self.0.sample(Beta::new(40.0 * mean, 40.0 * (1.0 - mean)).expect("positive shapes"))
            }
            Law::Tobit => (eta + self.normal()).max(0.0),
            Law::Ordered => (eta + self.logistic()).ceil().clamp(-1.0, 2.0) + 2.0,
            Law::Multinomial => {
                largest(&[0.0, eta, -0.5 * eta].map(|odds| odds + self.gumbel())) as f64 + 1.0
            }
            Law::Gev => eta + (0.1 * self.gumbel()).exp_m1() / 0.1,
            Law::Choice => eta + self.gumbel(),
        }
    }

    fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    fn exponential(&mut self) -> f64 {
        self.0.sample(Exp1)
    }

    fn gumbel(&mut self) -> f64 {
        self.0.sample(Gumbel::new(0.0, 1.0).expect("a positive scale"))
    }

    fn logistic(&mut self) -> f64 {
        self.gumbel() - self.gumbel()
    }

    fn poisson(&mut self, mean: f64) -> f64 {
        self.0.sample(Poisson::new(mean).expect("a positive mean"))
    }

    fn gamma(&mut self, mean: f64, shape: f64) -> f64 {
        self.0.sample(Gamma::new(shape, mean / shape).expect("a positive mean"))
    }
}
