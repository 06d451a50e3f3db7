use std::fmt;
use std::time::Duration;

/// A solver ended without a verified optimum.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub struct SolveError {
    /// Why.
    pub cause: Cause,
    /// The best point reached, unless the run never began.
    pub best: Option<BestPoint>,
    /// Parameters of a likelihood that have the name of a column, and so may have been meant as data.
    pub also_columns: Vec<&'static str>,
}

impl From<Cause> for SolveError {
    fn from(cause: Cause) -> Self {
        Self { cause, best: None, also_columns: Vec::new() }
    }
}

impl fmt::Display for SolveError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// No sum of log-densities or of squares gets this far by approaching a limit.
        const LIMITLESS: f64 = 1e12;
        write!(formatter, "{}", self.cause)?;
        if let (Cause::Unbounded { .. }, Some(BestPoint { value, .. })) = (&self.cause, &self.best)
            && value.abs() > LIMITLESS
        {
            formatter.write_str(
                "\nThe value seems to have no limit either, so check its sign: a likelihood returns the logarithm \
                 of a density, not minus that, and `maximize` seeks the highest value",
            )?;
        }
        for name in &self.also_columns {
            write!(
                formatter,
                "\n`{name}` is estimated as a parameter; to read the column, write `#[data] {name}`"
            )?;
        }
        self.best.iter().try_for_each(|best| write!(formatter, "\n{best}"))
    }
}

/// The best point of a run that failed or was stopped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BestPoint {
    /// The solver's variables, from which a run can be resumed.
    pub point: Vec<f64>,
    /// The names of the user's coefficients.
    pub names: Vec<String>,
    /// The user's coefficients.
    pub coefficients: Vec<f64>,
    /// The value there, with the user's sign.
    pub value: f64,
    /// The work done.
    pub counts: Counts,
}

impl BestPoint {
    /// The coefficient of that name.
    pub fn coefficient(&self, name: &str) -> Option<f64> {
        self.names.iter().position(|known| known == name).map(|index| self.coefficients[index])
    }
}

impl fmt::Display for BestPoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = self.names.iter().zip(&self.coefficients).map(|(name, x)| format!("{name} = {x:?}"));
        let (value, iterations) = (self.value, self.counts.iterations);
        write!(formatter, "Best value after {iterations} iterations: {value:?}, at {}", list(entries))
    }
}

/// The work of a run. Each call of the problem is counted once, under the highest order that it gave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Iterations of the solver.
    pub iterations: usize,
    /// Evaluations of the value or the residuals alone.
    pub values: usize,
    /// Evaluations with the gradient, the Jacobian or the scores.
    pub gradients: usize,
    /// Evaluations with the dense Hessian.
    pub hessians: usize,
    /// Hessian × vector products.
    pub hessian_products: usize,
    /// Gradients of mini-batches.
    pub batches: usize,
    /// How many of all these evaluations were spent on the verdict, after the solver's last iteration.
    pub verification: usize,
}

impl Counts {
    /// All passes over the whole function, those of the verdict included.
    pub fn evaluations(&self) -> usize {
        self.values + self.gradients + self.hessians + self.hessian_products
    }
}

/// A coefficient that grows without limit.
#[derive(Clone, Debug, PartialEq)]
pub struct Runaway {
    /// Its name.
    pub name: String,
    /// `f64::INFINITY` or `f64::NEG_INFINITY`.
    pub limit: f64,
}

impl fmt::Display for Runaway {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} → {}∞", self.name, if self.limit > 0.0 { '+' } else { '−' })
    }
}

/// Why a run has no verified optimum.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The solver asks for something that the problem lacks.
    #[error("this solver needs {needs}, which the problem does not provide; use the default solver")]
    Unsuitable {
        /// What is lacking.
        needs: &'static str,
    },
    /// A setting, a bound or the length of the start cannot be used.
    #[error("{reason}")]
    InvalidSetting {
        /// Which, and what is allowed.
        reason: String,
    },
    /// The start, the value there or a derivative there is NaN or infinite.
    #[error("{} at the start; start inside the function's domain", not_finite(.names))]
    StartNotFinite {
        /// The coefficients that, or whose derivatives, are not finite. Empty if it is the value.
        names: Vec<String>,
    },
    /// The iterations ran out.
    #[error("no optimum within the limit of {limit} iterations; raise it, or try another start or solver")]
    IterationLimit {
        /// The number allowed.
        limit: usize,
    },
    /// The time ran out.
    #[error("no optimum within the time limit of {limit:?}; raise it, or resume from the best point")]
    TimeLimit {
        /// The time allowed.
        limit: Duration,
    },
    /// An observer asked to stop.
    #[error("an observer stopped the run before an optimum was verified")]
    Interrupted,
    /// Steps of a fixed length made the value ever worse.
    #[error("the iterates diverge at a rate of {rate:?}; lower the rate, or use a line search")]
    Diverges {
        /// The learning rate, which is 1 for Newton-Raphson.
        rate: f64,
    },
    /// Steps of a fixed length go back and forth.
    #[error("the iterates oscillate at a rate of {rate:?}; lower the rate, or use a line search")]
    Oscillates {
        /// The learning rate, which is 1 for Newton-Raphson.
        rate: f64,
    },
    /// The function keeps improving as some coefficients grow without limit.
    #[error(
        "no finite optimum: the value keeps improving as {}; bound, penalise or remove what runs away \
         (in a regression, look for columns that predict the response perfectly)",
        list(.coefficients)
    )]
    Unbounded {
        /// Those that run away. The best point shows the limits of the others.
        coefficients: Vec<Runaway>,
    },
    /// The function is flat along some combination of coefficients.
    #[error("not identified: the optimum does not determine {}; fix or remove one of them", list(.names))]
    NotIdentified {
        /// The coefficients in that combination.
        names: Vec<String>,
    },
    /// The function improves up to a point beyond which it is not finite.
    #[error(
        "no optimum: the value is still improving at the edge of the domain or support, in {}; \
         bound or fix what reaches the edge",
        list(.names)
    )]
    EdgeOfDomain {
        /// The coefficients that reach the edge.
        names: Vec<String>,
    },
    /// The gradient vanishes, but the point is no optimum.
    #[error(
        "stopped at a saddle point or the wrong kind of extremum: the value improves along {}; \
         use the default solver or another start",
        list(.names)
    )]
    Saddle {
        /// The coefficients in a direction of improvement.
        names: Vec<String>,
    },
    /// The solver can go no further, or a stopping rule was met, away from an optimum.
    #[error(
        "stopped short of an optimum, with a gradient norm of {gradient_norm:.3e}; tighten the stopping \
         rule, check any hand-written derivatives, or try another start or solver"
    )]
    Stalled {
        /// The Euclidean norm of the projected gradient at the best point.
        gradient_norm: f64,
    },
    /// A root finder ended where the function is not zero.
    #[error("no root found: the residual norm is still {residual_norm:.3e}; try another start")]
    NoRoot {
        /// The Euclidean norm of the function at the best point.
        residual_norm: f64,
    },
}

fn not_finite(names: &[String]) -> String {
    match names {
        [] => "the value is not finite".to_owned(),
        _ => format!("{} or the derivative in it is not finite", list(names)),
    }
}

/// Joins items by commas, cutting a list that is too long to read.
fn list<T: fmt::Display>(items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> String {
    const SHOWN: usize = 12;
    let items = items.into_iter();
    let hidden = items.len().saturating_sub(SHOWN);
    let shown = items.take(SHOWN).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    if hidden == 0 { shown } else { format!("{shown} and {hidden} more") }
}
