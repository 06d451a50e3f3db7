//! The syntax tree of a formula, and its text as R's `deparse` writes it.

use std::{fmt, ops::Range};

use crate::data::number_text::format_number;

/// A fault in a formula's text, at a byte position.
#[derive(Debug)]
pub(super) struct Malformed(pub usize, pub String);

pub(super) fn malformed<T>(position: usize, problem: impl Into<String>) -> Result<T, Malformed> {
    Err(Malformed(position, problem.into()))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Or,
    And,
    Not,
    Equal,
    Unequal,
    AtMost,
    AtLeast,
    Less,
    Greater,
    Plus,
    Minus,
    Times,
    Divide,
    In,
    Remainder,
    Colon,
    Power,
}

impl Operator {
    /// Every spelling, the longer before its prefixes and the usual before its alternatives.
    pub const SPELLINGS: [(&str, Self); 18] = [
        ("+", Self::Plus),
        ("-", Self::Minus),
        ("^", Self::Power),
        ("**", Self::Power),
        ("*", Self::Times),
        ("/", Self::Divide),
        (":", Self::Colon),
        ("|", Self::Or),
        ("&", Self::And),
        ("==", Self::Equal),
        ("!=", Self::Unequal),
        ("!", Self::Not),
        ("<=", Self::AtMost),
        (">=", Self::AtLeast),
        ("<", Self::Less),
        (">", Self::Greater),
        ("%in%", Self::In),
        ("%%", Self::Remainder),
    ];

    /// How tightly a leading `+` or `-` binds.
    pub const SIGN_PRECEDENCE: u8 = 9;

    /// R's order of operations (`?Syntax`); higher binds tighter.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Or => 1,
            Self::And => 2,
            Self::Not => 3,
            Self::Equal | Self::Unequal | Self::AtMost | Self::AtLeast | Self::Less | Self::Greater => 4,
            Self::Plus | Self::Minus => 5,
            Self::Times | Self::Divide => 6,
            Self::In | Self::Remainder => 7,
            Self::Colon => 8,
            Self::Power => 10,
        }
    }

    pub fn is_comparison(self) -> bool {
        self.precedence() == Self::Equal.precedence()
    }

    pub fn spelling(self) -> &'static str {
        Self::SPELLINGS.iter().find(|(_, operator)| *operator == self).map_or("", |(spelling, _)| spelling)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Expression {
    pub node: Node,
    /// The bytes of the text that it was read from.
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Node {
    Name(String),
    Number(f64),
    Truth(bool),
    Text(String),
    Dot,
    Brackets(Box<Expression>),
    Prefix(Operator, Box<Expression>),
    /// Operations of one precedence, applied from the left. A list, so that a long sum is not a deep tree.
    Chain(Box<Expression>, Vec<(Operator, Expression)>),
    Call(String, Vec<Argument>),
}

#[derive(Clone, Debug)]
pub(super) struct Argument {
    pub name: Option<String>,
    pub value: Expression,
}

/// The length of the name that `text` starts with, or 0.
pub(super) fn name_length(text: &str) -> usize {
    let after_dot = text.strip_prefix('.').unwrap_or(text);
    if after_dot.starts_with(|character: char| character.is_ascii_digit()) {
        return 0;
    }
    text.find(|character: char| !character.is_alphanumeric() && !"._".contains(character))
        .unwrap_or(text.len())
}

fn write_name(name: &str, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
    if name_length(name) == name.len()
        && !["", ".", "TRUE", "FALSE"].contains(&name)
        && !name.starts_with('_')
    {
        formatter.write_str(name)
    } else {
        write_quoted(name, '`', formatter)
    }
}

fn write_quoted(text: &str, quote: char, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
    write!(formatter, "{quote}{}{quote}", text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")))
}

impl fmt::Display for Expression {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.node {
            Node::Name(name) => write_name(name, formatter),
            Node::Number(value) => formatter.write_str(&format_number(*value)),
            Node::Truth(truth) => formatter.write_str(if *truth { "TRUE" } else { "FALSE" }),
            Node::Text(text) => write_quoted(text, '"', formatter),
            Node::Dot => formatter.write_str("."),
            Node::Brackets(inner) => write!(formatter, "({inner})"),
            Node::Prefix(operator, operand) => write!(formatter, "{}{operand}", operator.spelling()),
            Node::Chain(first, rest) => {
                first.fmt(formatter)?;
                rest.iter().try_for_each(|(operator, operand)| {
                    use Operator::{Colon, Divide, Power, Remainder};
                    let space = if matches!(operator, Divide | Power | Colon | Remainder) { "" } else { " " };
                    write!(formatter, "{space}{}{space}{operand}", operator.spelling())
                })
            }
            Node::Call(function, arguments) => {
                write!(formatter, "{function}(")?;
                for (index, Argument { name, value }) in arguments.iter().enumerate() {
                    formatter.write_str(if index > 0 { ", " } else { "" })?;
                    if let Some(name) = name {
                        write!(formatter, "{name} = ")?;
                    }
                    value.fmt(formatter)?;
                }
                formatter.write_str(")")
            }
        }
    }
}
