//! Numbers as text: how R prints them, and what in a column of text was meant as one.

use crate::error::ValueFlaw;

/// A number as R's `as.character` writes it: 15 significant digits, in the shorter of fixed and scientific
/// notation. Whole numbers keep all their digits, so that distinct identifiers stay distinct.
pub(super) fn format_number(value: f64) -> String {
    if value.is_infinite() {
        return if value > 0.0 { "Inf" } else { "-Inf" }.to_owned();
    }
    if value.fract() == 0.0 && value.abs() < 1e5 {
        return (value as i64).to_string();
    }
    let rounded = if value.fract() == 0.0 { value } else { format!("{value:.14e}").parse().unwrap_or(value) };
    let (fixed, shortest) = (rounded.to_string(), format!("{rounded:e}"));
    let Some((mantissa, exponent)) = shortest.split_once('e') else { return fixed };
    let (sign, digits) = exponent.strip_prefix('-').map_or(('+', exponent), |digits| ('-', digits));
    let scientific = format!("{mantissa}e{sign}{digits:0>2}");
    if fixed.len() <= scientific.len() { fixed } else { scientific }
}

/// A number in plain notation, with a decimal point.
pub(super) fn parse_number(text: &str) -> Option<f64> {
    fast_float2::parse(text.trim()).ok().filter(|value: &f64| !value.is_nan())
}

/// What a piece of text looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Number,
    /// Meant as a number, but not readable as one.
    Flawed(ValueFlaw),
    /// A number and a unit, such as "10 mg": a category if there are few.
    Quantity,
    Word,
}

impl Shape {
    pub fn of(text: &str) -> Self {
        if parse_number(text).is_some() { Self::Number } else { Self::of_unreadable(text) }
    }

    /// The shape of text that is known not to be a number in its file's notation.
    pub fn of_unreadable(text: &str) -> Self {
        let decoration = |character: char| "$€£¥₹%‰()".contains(character) || character.is_whitespace();
        let sign = |character: char| "+-−".contains(character);
        let core = text.trim_matches(|character| decoration(character) || sign(character));
        if !is_digits_and_marks(core) {
            let amount = core
                .trim_end_matches(|character: char| character.is_alphabetic() || "°/²³".contains(character));
            if is_digits_and_marks(amount.trim_end()) { Self::Quantity } else { Self::Word }
        } else if text.trim().trim_start_matches(['+', '-']) == core {
            Self::Flawed(ValueFlaw::Separator)
        } else if text.trim().strip_suffix('+') == Some(core) {
            Self::Word // an open class, such as "65+"
        } else {
            Self::Flawed(ValueFlaw::Formatted)
        }
    }
}

/// Whether `text` is digits in groups as some locale writes numbers, which dates and versions are not.
fn is_digits_and_marks(text: &str) -> bool {
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let text = match text.split_once(['e', 'E']) {
        Some((mantissa, exponent)) if exponent.parse::<i32>().is_ok() => mantissa,
        _ => text,
    };
    let (whole, fraction) = text.rsplit_once(['.', ',']).unwrap_or((text, ""));
    let mut groups = whole.split(['.', ',', '\'', '’', '_', ' ', '\u{a0}', '\u{202f}']);
    let first = groups.next().unwrap_or_default();
    let last = groups.next_back();
    text.bytes().any(|byte| byte.is_ascii_digit())
        && digits(first)
        && digits(fraction)
        && last.is_none_or(|group| {
            digits(group) && (group.len() == 3 || group.len() == 2 && fraction.len() == 3)
        })
        && groups.all(|group| digits(group) && (2..=3).contains(&group.len()))
}
