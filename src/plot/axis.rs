//! Axes: their ranges, and ticks at round numbers.

/// One axis of a chart.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub(super) label: String,
    kind: Kind,
    limits: Option<(f64, f64)>,
}

#[derive(Clone, Debug)]
enum Kind {
    Linear,
    Logarithmic,
    Categories(Vec<String>),
}

/// Beyond this a difference of two coordinates could overflow.
const LARGEST: f64 = 1e300;

impl Axis {
    /// An ordinary axis.
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), kind: Kind::Linear, limits: None }
    }

    /// A logarithmic axis.
    pub fn logarithmic(label: impl Into<String>) -> Self {
        Self { kind: Kind::Logarithmic, ..Self::linear(label) }
    }

    /// A vertical axis with `names` at 0, 1, 2, .., from the top down. The chart grows to fit them.
    pub fn categories(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { kind: Kind::Categories(names.into_iter().map(Into::into).collect()), ..Self::linear("") }
    }

    /// Shows this range, in place of one that covers the marks.
    pub fn limits(self, low: f64, high: f64) -> Self {
        Self { limits: Some((low, high)), ..self }
    }

    pub(super) fn category_count(&self) -> Option<usize> {
        if let Kind::Categories(names) = &self.kind { Some(names.len()) } else { None }
    }

    fn transform(&self, value: f64) -> f64 {
        if let Kind::Logarithmic = self.kind { value.log10() } else { value }
    }

    /// Settles the range so that it covers `values`.
    pub(super) fn fit(&self, values: impl Iterator<Item = f64>) -> Scale<'_> {
        if let Some(count) = self.category_count() {
            return Scale { axis: self, start: count.max(1) as f64 - 0.4, end: -0.6 };
        }
        let range = |values: &mut dyn Iterator<Item = f64>| {
            let shown = values.map(|value| self.transform(value)).filter(|value| value.abs() < LARGEST);
            shown.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        };
        let (margin, range) = match self.limits {
            Some((low, high)) => (0.0, range(&mut [low, high].into_iter())),
            None => (0.04, range(&mut { values })),
        };
        let (low, high) = range.unwrap_or((0.0, 1.0));
        let is_point = high - low <= 1e-12 * low.abs() + 1.0 / LARGEST;
        let margin = if is_point { (0.1 * low.abs()).max(0.5) } else { margin * (high - low) };
        Scale { axis: self, start: low - margin, end: high + margin }
    }
}

/// An axis whose range is settled.
pub(super) struct Scale<'a> {
    axis: &'a Axis,
    start: f64,
    end: f64,
}

impl Scale<'_> {
    /// 0 at the start of the axis and 1 at its end.
    pub fn share(&self, value: f64) -> f64 {
        (self.axis.transform(value) - self.start) / (self.end - self.start)
    }

    /// The share and the text of each tick.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let (start, end) = (self.start, self.end);
        let ticks = match &self.axis.kind {
            Kind::Categories(names) => (0..).map(f64::from).zip(names.iter().cloned()).collect(),
            Kind::Linear => round_numbers(start, end),
            Kind::Logarithmic if end - start < 0.9 => round_numbers(10f64.powf(start), 10f64.powf(end)),
            Kind::Logarithmic => {
                let multiples: &[f64] = if end - start < 3.0 { &[1.0, 2.0, 5.0] } else { &[1.0] };
                let step = round_step(end - start).max(1.0) as i32;
                let decades = (start.floor() as i32..=end as i32).filter(|decade| decade % step == 0);
                let tick = |decade: i32, multiple: f64| {
                    let value = multiple * 10f64.powi(decade);
                    (value, tick_text(value, decade, decade))
                };
                decades
                    .flat_map(|decade| multiples.iter().map(move |&multiple| tick(decade, multiple)))
                    .collect()
            }
        };
        let placed = ticks.into_iter().map(|(value, text)| (self.share(value), text));
        placed.filter(|(share, _)| (-1e-9..=1.0 + 1e-9).contains(share)).collect()
    }
}

/// 1, 2 or 5 times a power of ten, which divides `width` into at most 8 steps.
fn round_step(width: f64) -> f64 {
    let unit = 10f64.powf((width / 8.0).log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|multiple| multiple * unit)
        .find(|step| width / step <= 8.0)
        .unwrap_or(10.0 * unit)
}

fn round_numbers(start: f64, end: f64) -> Vec<(f64, String)> {
    let step = round_step(end - start);
    let decade = |value: f64| (value.log10() + 1e-9).floor() as i32;
    let (first, largest) = ((start / step).floor(), start.abs().max(end.abs()));
    let values = (0..=9).map(|count| (first + f64::from(count)) * step);
    values.map(|value| (value, tick_text(value, decade(largest), decade(step)))).collect()
}

/// `value`, on an axis whose digits run from the power of ten `first` down to `last`.
fn tick_text(value: f64, first: i32, last: i32) -> String {
    if value == 0.0 {
        "0".to_owned()
    } else if (-3..6).contains(&first) {
        format!("{value:.*}", (-last).max(0) as usize)
    } else {
        format!("{value:.*e}", (first - last).max(0) as usize)
    }
}
