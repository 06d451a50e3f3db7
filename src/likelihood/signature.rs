//! What the macros tell the library about a function's arguments.

use std::fmt;

use crate::parameters::Constraint;

/// The arguments of a `#[likelihood]`, a `#[derived]` function or a `#[residual]` over a table.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub name: &'static str,
    pub arguments: &'static [Argument],
    /// Whether it returns a term per period rather than their sum.
    pub returns_terms: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub name: &'static str,
    pub content: Content,
    /// `Rows<T>`: one value for each row of a group.
    pub per_row: bool,
    /// `Option<T>`: a missing value does not drop the row.
    pub optional: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Content {
    Number(Domain),
    Flag,
    Level,
    Parameter(Shape),
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub constraint: Constraint,
    pub length: Length,
    pub intercept: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    Scalar,
    Fixed(usize),
    /// Set by the levels of the data argument of this name.
    Levels(&'static str),
}

/// The values that a numeric data argument may take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Domain {
    /// Infinities too, which serve as censoring bounds.
    Any,
    Count,
    Positive,
    NonNegative,
    Unit,
    Proportion,
}

impl Domain {
    pub(super) fn contains(self, value: f64) -> bool {
        match self {
            Self::Any => true,
            Self::Count => value >= 0.0 && value.fract() == 0.0,
            Self::Positive => value > 0.0 && value.is_finite(),
            Self::NonNegative => value >= 0.0 && value.is_finite(),
            Self::Unit => value > 0.0 && value < 1.0,
            Self::Proportion => (0.0..=1.0).contains(&value),
        }
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Any => "a number",
            Self::Count => "a count (0, 1, 2, ...)",
            Self::Positive => "a finite number above 0",
            Self::NonNegative => "a finite number of at least 0",
            Self::Unit => "a number strictly between 0 and 1",
            Self::Proportion => "a number from 0 to 1",
        })
    }
}

impl Signature {
    pub(crate) fn data(&self) -> impl Iterator<Item = &'static Argument> + Clone + use<> {
        self.arguments.iter().filter(|argument| !matches!(argument.content, Content::Parameter(_)))
    }

    pub(crate) fn parameters(&self) -> impl Iterator<Item = (&'static Argument, Shape)> + Clone + use<> {
        self.arguments.iter().filter_map(|argument| match argument.content {
            Content::Parameter(shape) => Some((argument, shape)),
            _ => None,
        })
    }

    /// Whether the function sees several rows at once.
    pub(crate) fn takes_rows(&self) -> bool {
        self.arguments.iter().any(|argument| argument.per_row)
    }
}

/// What a saved fit has to agree with: the names, the kinds of data and the links.
impl fmt::Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |argument: &Argument| {
            let kind = match argument.content {
                Content::Number(_) => "data".to_owned(),
                Content::Flag => "bool".to_owned(),
                Content::Level => "level".to_owned(),
                Content::Parameter(Shape { constraint, length, .. }) => {
                    let link = serde_json::to_string(&constraint).unwrap_or_default().replace('"', "");
                    match length {
                        Length::Scalar => link,
                        Length::Fixed(count) => format!("{link}[{count}]"),
                        Length::Levels(factor) => format!("{link}[{factor}]"),
                    }
                }
            };
            let (rows, optional) = (
                if argument.per_row { "rows of " } else { "" },
                if argument.optional { "optional " } else { "" },
            );
            format!("{}: {rows}{optional}{kind}", argument.name)
        };
        write!(
            formatter,
            "{}({})",
            self.name,
            self.arguments.iter().map(describe).collect::<Vec<_>>().join(", ")
        )
    }
}
