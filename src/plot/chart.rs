//! What a plot shows, in the units of its data.

use super::{Axis, Plot};

/// Something drawn. Places that an axis cannot show, such as NaN, are left out and break a line.
#[derive(Clone, Debug)]
pub(crate) enum Mark {
    /// A line through (x, y).
    Line(Vec<(f64, f64)>),
    /// A line with a dot at each (x, y).
    Path(Vec<(f64, f64)>),
    /// A dot at each (x, y).
    Points(Vec<(f64, f64)>),
    /// Horizontal intervals (y, low, high).
    Intervals(Vec<(f64, f64, f64)>),
    /// Thin grey lines, as from [`Grid::contours`](super::Grid::contours).
    Contours(Vec<Vec<(f64, f64)>>),
    /// A grey line across the plot at this y.
    Horizontal(f64),
    /// A grey line across the plot at this x.
    Vertical(f64),
}

impl Mark {
    /// The places that the axes should cover, with NaN where only one coordinate counts.
    pub(super) fn extent(&self) -> Vec<(f64, f64)> {
        match self {
            Self::Line(points) | Self::Path(points) | Self::Points(points) => points.clone(),
            Self::Intervals(rows) => rows.iter().flat_map(|&(y, low, high)| [(low, y), (high, y)]).collect(),
            Self::Contours(lines) => lines.concat(),
            Self::Horizontal(y) => vec![(f64::NAN, *y)],
            Self::Vertical(x) => vec![(*x, f64::NAN)],
        }
    }
}

/// A title, two axes and marks.
#[derive(Clone, Debug)]
pub(crate) struct Chart {
    pub(super) title: String,
    pub(super) x: Axis,
    pub(super) y: Axis,
    /// The distinct labels. Each has a colour, and a line in the legend unless it is empty.
    pub(super) labels: Vec<String>,
    /// Each mark, with the position of its label.
    pub(super) marks: Vec<(usize, Mark)>,
}

impl Chart {
    /// A chart with no marks.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, labels: Vec::new(), marks: Vec::new() }
    }

    /// Draws `mark` over the earlier ones. Marks with one label share a colour; an empty label has no legend.
    pub fn add(&mut self, label: &str, mark: Mark) -> &mut Self {
        let is_grey = matches!(mark, Mark::Contours(_) | Mark::Horizontal(_) | Mark::Vertical(_));
        let known = self.labels.iter().position(|known| known == label);
        self.marks.push((known.unwrap_or(self.labels.len()), mark));
        if known.is_none() && !is_grey {
            self.labels.push(label.to_owned());
        }
        self
    }

    /// The picture.
    pub fn plot(&self) -> Plot {
        Plot(super::draw::svg(self))
    }
}
