//! Pictures of coefficients and of profiles.

use super::result::Fit;
use crate::inference::{LikelihoodProfile, Status};
use crate::plot::{Axis, Chart, Mark, Plot};

impl Fit {
    /// The estimated coefficients with their 95% Wald intervals, on the link scale. Intercepts are left out
    /// unless there is nothing else, since they are often far from the rest.
    pub fn plot_coefficients(&self) -> Plot {
        let layout = &self.record.optimum.layout;
        let all = layout.places().zip(self.coefficients()).filter(|(_, own)| own.1.status != Status::Omitted);
        let (intercepts, slopes): (Vec<_>, Vec<_>) = all.partition(|(place, _)| layout.is_intercept(*place));
        let shown: Vec<_> =
            if slopes.is_empty() { intercepts } else { slopes }.into_iter().map(|own| own.1).collect();
        let rows = || (0..).map(f64::from).zip(shown.iter().map(|own| own.1));
        let title = format!("Coefficients of {}", self.model.function.signature.name);
        let names = Axis::categories(shown.iter().map(|own| &own.0));
        let mut chart = Chart::new(title, Axis::linear("estimate and 95% interval"), names);
        chart.add("", Mark::Vertical(0.0));
        chart.add("", Mark::Intervals(rows().map(|(row, own)| (row, own.lower, own.upper)).collect()));
        chart.add("", Mark::Points(rows().map(|(row, own)| (own.estimate, row)).collect())).plot()
    }
}

impl LikelihoodProfile {
    /// The deviance against the quantity, with the cutoff and the limits of the interval.
    pub fn plot(&self) -> Plot {
        let title =
            format!("Profile of {}: {}% interval {}", self.name, 100.0 * self.interval.level, self.interval);
        let mut chart =
            Chart::new(title, Axis::linear(&self.name), Axis::linear("2 × fall in log-likelihood"));
        chart.add("", Mark::Horizontal(self.cutoff));
        for limit in [self.interval.lower, self.interval.upper].into_iter().filter(|limit| limit.is_finite())
        {
            chart.add("", Mark::Vertical(limit));
        }
        chart.add("", Mark::Line(self.deviances.clone()));
        chart.add("", Mark::Points(vec![(self.estimate, 0.0)])).plot()
    }
}
