//! A variable of a formula: a column, or a checked computation on columns.

use serde::{Deserialize, Serialize};

use super::{
    parser::parse_expression,
    syntax::{Argument, Expression, Malformed, Node, Operator, malformed},
};
use crate::Error;

type Function = fn(f64) -> f64;

const FUNCTIONS: [(&str, Function); 7] = [
    ("log", f64::ln),
    ("log2", f64::log2),
    ("log10", f64::log10),
    ("log1p", f64::ln_1p),
    ("exp", f64::exp),
    ("sqrt", f64::sqrt),
    ("abs", f64::abs),
];

/// How a variable's values come from a table. Each row's value depends on that row alone, so the same
/// computation serves new rows, batches and shards.
#[derive(Clone, Debug)]
pub(super) enum Computation {
    Column(String),
    Number(f64),
    Text(String),
    Apply(Function, Box<Self>),
    Not(Box<Self>),
    Chain(Box<Self>, Vec<(Operator, Self)>),
    Factor(Box<Self>),
}

/// One of the things that terms multiply together. It is saved as its source text.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(in crate::data) struct Variable {
    /// The name that R gives it.
    pub label: String,
    /// The level that `relevel` puts first.
    pub baseline: Option<String>,
    /// The label rounds numbers to 15 digits, so it cannot stand in for the source.
    source: String,
    pub(super) computation: Computation,
}

impl Variable {
    pub(super) fn column(name: &str) -> Self {
        let label = Expression { node: Node::Name(name.to_owned()), span: 0..0 }.to_string();
        Self {
            source: label.clone(),
            label,
            baseline: None,
            computation: Computation::Column(name.to_owned()),
        }
    }

    /// The variable for `expression`, which was read from `text`.
    pub(super) fn new(expression: &Expression, text: &str) -> Result<Self, Malformed> {
        let variable = Self {
            label: expression.to_string(),
            baseline: match &expression.node {
                Node::Call(function, arguments) if function == "relevel" => reference_level(arguments),
                _ => None,
            },
            source: text[expression.span.clone()].to_owned(),
            computation: compile(expression)?,
        };
        let mut uses_column = false;
        variable.for_each_column(&mut |_| uses_column = true);
        if !uses_column {
            return malformed(
                expression.span.start,
                "this uses no column; a name in quotes needs backquotes",
            );
        }
        Ok(variable)
    }

    pub fn for_each_column<'v>(&'v self, visit: &mut dyn FnMut(&'v str)) {
        self.computation.for_each_column(visit);
    }

    /// Whether the formula itself says that this is a factor.
    pub fn is_stated_factor(&self) -> bool {
        matches!(self.computation, Computation::Factor(_))
    }

    /// The column, if the variable is one as it stands or made a factor.
    pub fn plain_column(&self) -> Option<&str> {
        let mut computation = &self.computation;
        while let Computation::Factor(inner) = computation {
            computation = inner;
        }
        if let Computation::Column(name) = computation { Some(name) } else { None }
    }
}

impl PartialEq for Variable {
    fn eq(&self, other: &Self) -> bool {
        self.label == other.label
    }
}

impl From<Variable> for String {
    fn from(variable: Variable) -> Self {
        variable.source
    }
}

impl TryFrom<String> for Variable {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        parse_expression(&text)
            .and_then(|parsed| Self::new(&parsed, &text))
            .map_err(|fault| fault.within(&text))
    }
}

impl Computation {
    fn for_each_column<'c>(&'c self, visit: &mut dyn FnMut(&'c str)) {
        match self {
            Self::Column(name) => visit(name),
            Self::Number(_) | Self::Text(_) => {}
            Self::Apply(_, inner) | Self::Not(inner) | Self::Factor(inner) => inner.for_each_column(visit),
            Self::Chain(first, rest) => {
                first.for_each_column(visit);
                rest.iter().for_each(|(_, operand)| operand.for_each_column(visit));
            }
        }
    }
}

fn compile(expression: &Expression) -> Result<Computation, Malformed> {
    let boxed = |inner| compile(inner).map(Box::new);
    Ok(match &expression.node {
        Node::Name(name) => Computation::Column(name.clone()),
        Node::Number(value) => Computation::Number(*value),
        Node::Truth(truth) => Computation::Number(f64::from(*truth)),
        Node::Text(text) => Computation::Text(text.clone()),
        Node::Dot => return malformed(expression.span.start, "`.` cannot be used inside a function"),
        Node::Brackets(inner) => compile(inner)?,
        Node::Prefix(Operator::Not, operand) => Computation::Not(boxed(operand)?),
        Node::Prefix(Operator::Minus, operand) => Computation::Apply(|value| -value, boxed(operand)?),
        Node::Prefix(_, operand) => Computation::Apply(|value| value, boxed(operand)?),
        Node::Chain(first, rest) => {
            let step = |(operator, operand): &(Operator, Expression)| match operator {
                Operator::Colon | Operator::In => malformed(
                    operand.span.start,
                    format!("`{}` cannot be used inside a function", operator.spelling()),
                ),
                _ => Ok((*operator, compile(operand)?)),
            };
            Computation::Chain(boxed(first)?, rest.iter().map(step).collect::<Result<_, _>>()?)
        }
        Node::Call(function, arguments) => compile_call(function, arguments, expression.span.start)?,
    })
}

fn compile_call(function: &str, arguments: &[Argument], position: usize) -> Result<Computation, Malformed> {
    let elementary = FUNCTIONS.iter().find(|(name, _)| *name == function).map(|(_, apply)| *apply);
    if elementary.is_none() && !["I", "factor", "as.factor", "relevel", "offset"].contains(&function) {
        let known = FUNCTIONS.map(|(name, _)| name).join(", ");
        let problem = format!(
            "`{function}` is not one of the functions I, {known}, factor, relevel and offset; write powers as \
             `I(x^2)`, and compute anything else as a column"
        );
        return malformed(position, problem);
    }
    let [Argument { name: None, value }, others @ ..] = arguments else {
        return malformed(position, format!("the first argument of `{function}` takes no name"));
    };
    let operand = Box::new(compile(value)?);
    match (function, elementary, others) {
        (_, Some(apply), []) => Ok(Computation::Apply(apply, operand)),
        ("log", _, [base]) if base.name.as_ref().is_none_or(|name| name == "base") => {
            let divisor = Computation::Apply(f64::ln, Box::new(compile(&base.value)?));
            Ok(Computation::Chain(
                Box::new(Computation::Apply(f64::ln, operand)),
                vec![(Operator::Divide, divisor)],
            ))
        }
        ("I", _, []) => Ok(*operand),
        ("factor" | "as.factor", _, []) => Ok(Computation::Factor(operand)),
        ("relevel", ..) if reference_level(arguments).is_some() => Ok(Computation::Factor(operand)),
        ("relevel", ..) => {
            malformed(position, "name the baseline in quotes, as in `relevel(f, ref = \"b\")`")
        }
        ("offset", _, []) => malformed(position, "an offset must be added as a term of its own"),
        _ => malformed(position, format!("`{function}` takes one argument")),
    }
}

/// The level named by the arguments of `relevel`. A bare number is refused, as R takes it for a position.
fn reference_level(arguments: &[Argument]) -> Option<String> {
    match arguments {
        [_, Argument { name, value: Expression { node: Node::Text(level), .. } }] => {
            name.as_ref().is_none_or(|name| name == "ref").then(|| level.clone())
        }
        _ => None,
    }
}
