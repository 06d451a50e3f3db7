//! Starting values as users and families give them.

/// Values by name: of parameters on their natural scale, or of coefficients on the link scale.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Start(pub(super) Vec<(String, f64)>);

impl Start {
    /// No values: all are found automatically.
    pub fn new() -> Self {
        Self::default()
    }

    /// With `name` set to `value`.
    #[must_use]
    pub fn with(mut self, name: &str, value: f64) -> Self {
        self.0.retain(|known| known.0 != name);
        self.0.push((name.to_owned(), value));
        self
    }

    /// The value of `name`, if it has one.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.iter().find(|known| known.0 == name).map(|known| known.1)
    }
}

/// Some values of the response, spread over the rows, from which `#[likelihood(start = function)]` computes a
/// list of [`Start`]s. Each is tried, and the best verified optimum is kept.
///
/// The response is the first numeric `#[data]` argument that has values other than 0 and 1.
#[derive(Clone, Debug)]
pub struct Sample(Vec<f64>);

impl Sample {
    pub(super) fn new(mut values: Vec<f64>) -> Self {
        values.retain(|value| value.is_finite());
        values.sort_unstable_by(f64::total_cmp);
        Self(values)
    }

    /// The values, in increasing order.
    pub fn values(&self) -> &[f64] {
        &self.0
    }

    /// Their mean.
    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    /// Their standard deviation, with the divisor n.
    pub fn sd(&self) -> f64 {
        let mean = self.mean();
        (self.0.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / self.0.len() as f64).sqrt()
    }

    /// The value that has this share of the others below it.
    pub fn quantile(&self, share: f64) -> f64 {
        self.0.get(self.position(share)).or(self.0.last()).copied().unwrap_or(f64::NAN)
    }

    /// The values between two shares: `between(0.0, 0.5)` is the lower half.
    #[must_use]
    pub fn between(&self, from: f64, to: f64) -> Self {
        Self(self.0.get(self.position(from)..self.position(to)).unwrap_or_default().to_vec())
    }

    fn position(&self, share: f64) -> usize {
        ((share * self.0.len() as f64) as usize).min(self.0.len())
    }
}
