//! Plots as SVG.

mod axis;
mod chart;
mod contour;
mod draw;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::Path;

pub(crate) use axis::Axis;
pub(crate) use chart::{Chart, Mark};
pub(crate) use contour::Grid;

use crate::Result;
use crate::error::ObjectiveError;

/// A finished picture. `Display` gives its SVG text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Plot(String);

impl Plot {
    /// The SVG document.
    pub fn svg(&self) -> &str {
        &self.0
    }

    /// Writes the SVG document to `path`, replacing any file there.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        std::fs::write(path, &self.0)
            .map_err(|source| ObjectiveError::PlotNotSaved { path: path.to_owned(), source }.into())
    }
}

impl fmt::Display for Plot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
