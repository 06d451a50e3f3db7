//! How users name what they want estimated, predicted, profiled or tested.

use crate::Result;
use crate::data::Table;
use crate::error::ModelError;
use crate::likelihood::{Function, Layout, Origin, Projection};
use crate::parameters::Constraint;

/// A value for a column: a number, a level or a truth value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Setting {
    /// For a numeric column.
    Number(f64),
    /// For a factor.
    Level(String),
    /// For a logical column.
    Flag(bool),
}

impl From<f64> for Setting {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<i32> for Setting {
    fn from(number: i32) -> Self {
        Self::Number(number.into())
    }
}

impl From<&str> for Setting {
    fn from(level: &str) -> Self {
        Self::Level(level.to_owned())
    }
}

impl From<bool> for Setting {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

/// A function of a fit's coefficients.
///
/// A name stands for itself: `"scale:age"` is a coefficient, and `"shape"` or `"share[1]"` a parameter on its
/// natural scale. A [`#[derived]`](crate::derived) function gives any other, as `name::quantity()`.
#[derive(Clone, Debug)]
pub struct Quantity {
    pub(super) subject: Subject,
    settings: Vec<(String, Setting)>,
    /// The coefficients that arguments of a derived function stand for.
    pub(super) bound: Vec<(String, Vec<String>)>,
    range: Constraint,
}

#[derive(Clone, Debug)]
pub(super) enum Subject {
    Named(String),
    Combination(Vec<(String, f64)>),
    Function(Function),
}

impl From<&str> for Quantity {
    fn from(name: &str) -> Self {
        Self::named(name)
    }
}

impl From<&Quantity> for Quantity {
    fn from(quantity: &Self) -> Self {
        quantity.clone()
    }
}

impl Quantity {
    fn of(subject: Subject) -> Self {
        Self { subject, settings: Vec::new(), bound: Vec::new(), range: Constraint::Free }
    }

    /// A coefficient, or a parameter on its natural scale.
    pub fn named(name: &str) -> Self {
        Self::of(Subject::Named(name.to_owned()))
    }

    /// A sum of coefficients, each times a factor: `[("eta:a", 1.0), ("eta:b", -1.0)]` is a difference.
    pub fn combination<S: Into<String>>(terms: impl IntoIterator<Item = (S, f64)>) -> Self {
        Self::of(Subject::Combination(
            terms.into_iter().map(|(name, factor)| (name.into(), factor)).collect(),
        ))
    }

    #[doc(hidden)]
    pub fn of_function(function: Function) -> Self {
        Self::of(Subject::Function(function))
    }

    /// Sets a `#[data]` argument, or a column that a formula uses, to one value in every row.
    #[must_use]
    pub fn at(mut self, column: &str, value: impl Into<Setting>) -> Self {
        self.settings.retain(|setting| setting.0 != column);
        self.settings.push((column.to_owned(), value.into()));
        self
    }

    /// Makes an argument of a derived function stand for a coefficient, and not for the parameter of its name.
    #[must_use]
    pub fn coefficient(self, argument: &str, name: &str) -> Self {
        self.coefficients(argument, [name])
    }

    /// Makes a slice or array argument of a derived function stand for these coefficients.
    #[must_use]
    pub fn coefficients<S: Into<String>>(
        mut self,
        argument: &str,
        names: impl IntoIterator<Item = S>,
    ) -> Self {
        self.bound.push((argument.to_owned(), names.into_iter().map(Into::into).collect()));
        self
    }

    /// Says that the quantity is above 0, so that Wald intervals are formed on its logarithm.
    #[must_use]
    pub fn positive(self) -> Self {
        Self { range: Constraint::Positive, ..self }
    }

    /// Says that the quantity is a probability, so that Wald intervals are formed on its logit.
    #[must_use]
    pub fn unit(self) -> Self {
        Self { range: Constraint::Unit, ..self }
    }

    /// What to call it in output.
    pub(crate) fn label(&self) -> String {
        match &self.subject {
            Subject::Named(name) => name.clone(),
            Subject::Combination(terms) => {
                terms.iter().map(|(name, factor)| format!("{factor:+} {name}")).collect::<Vec<_>>().join(" ")
            }
            Subject::Function(function) => function.signature.name.to_owned(),
        }
    }

    /// The range to keep a Wald interval in, where no predictor's link does so.
    pub(super) fn range(&self, layout: &Layout) -> Constraint {
        let Subject::Named(name) = &self.subject else { return self.range };
        let Some((parameter, entry)) = layout.entry(name) else { return self.range };
        let side = layout.parameters[parameter].entries.len().isqrt();
        match layout.parameters[parameter].constraint {
            Constraint::Simplex => Constraint::Unit,
            Constraint::Correlation => Constraint::Between(-1.0, 1.0),
            Constraint::Covariance if entry % (side + 1) == 0 => Constraint::Positive,
            _ => self.range,
        }
    }

    /// `table` with the settings as columns.
    pub(super) fn settle<'t>(&self, table: &Table<'t>, rows: usize) -> Result<Table<'t>> {
        let others =
            table.names().into_iter().filter(|name| self.settings.iter().all(|setting| setting.0 != *name));
        self.settings.iter().try_fold(table.select(others)?, |table, (name, setting)| match setting {
            Setting::Number(number) => table.with(name, vec![*number; rows]),
            Setting::Level(level) => table.with(name, vec![level.clone(); rows]),
            Setting::Flag(flag) => table.with(name, vec![*flag; rows]),
        })
    }

    /// The quantity as a row function of the fit's coordinates. With `linked`, a parameter that has a link of
    /// its own is left on the link scale.
    pub(super) fn project(&self, layout: &Layout, linked: bool) -> Result<Projection> {
        let projection = match &self.subject {
            Subject::Function(function) => {
                Projection::of_function(layout, *function, &self.origins(layout, function)?, &|name| {
                    self.settings.iter().any(|setting| setting.0 == name)
                })?
            }
            _ => {
                let name = self.label();
                let entries =
                    layout.parameters.iter().flat_map(|parameter| &parameter.entries).map(String::as_str);
                let (parameter, entry) =
                    layout.entry(&name).ok_or_else(|| ModelError::unknown("parameter", &name, entries))?;
                Projection::of_entry(layout, parameter, entry, linked)
            }
        };
        let used = projection.columns();
        match self.settings.iter().find(|setting| !used.contains(&setting.0.as_str())) {
            Some((name, _)) => {
                Err(ModelError::unknown("column or data argument of this quantity", name, used).into())
            }
            None => Ok(projection),
        }
    }

    fn origins(&self, layout: &Layout, function: &Function) -> Result<Vec<Origin>> {
        let arguments = || function.signature.parameters().map(|(argument, _)| argument.name);
        if let Some((name, _)) = self.bound.iter().find(|bound| arguments().all(|known| known != bound.0)) {
            return Err(ModelError::unknown("argument", name, arguments()).into());
        }
        let names = || layout.parameters.iter().map(|parameter| parameter.name.as_str());
        let origin = |argument: &str| match self.bound.iter().rfind(|bound| bound.0 == argument) {
            Some((_, names)) => names
                .iter()
                .map(|name| layout.estimable(name))
                .collect::<Result<_>>()
                .map(Origin::Coefficients),
            None => (names().position(|name| name == argument).map(Origin::Parameter))
                .ok_or_else(|| ModelError::unknown("parameter of the likelihood", argument, names()).into()),
        };
        arguments().map(origin).collect()
    }
}
