//! How a file writes numbers and missing values.

use smallvec::SmallVec;

use super::Csv;
use crate::data::number_text::Shape;

#[derive(Clone, Debug)]
pub(super) struct Notation {
    decimal: u8,
    /// Whether the decimal mark is only presumed, so that 1,250 may as well be 1250.
    presumed: bool,
    thousands: Option<char>,
    missing_words: Vec<String>,
    /// Codes such as -99, which are missing however they are spelt.
    missing_numbers: Vec<f64>,
}

impl Notation {
    pub fn new(decimal: u8, presumed: bool, options: &Csv) -> Self {
        let (thousands, missing_words) = (options.thousands, options.missing.clone());
        let mut notation = Self { decimal, presumed, thousands, missing_words, missing_numbers: Vec::new() };
        let codes = options.missing.iter().filter_map(|word| notation.number(word.as_bytes()));
        notation.missing_numbers = codes.filter(|code| !code.is_nan()).collect();
        notation
    }

    pub fn is_missing(&self, field: &[u8]) -> bool {
        field.is_empty() || self.missing_words.iter().any(|word| word.as_bytes() == field)
    }

    /// The value of a field in a column of numbers: NaN if it is missing, and `None` if it is text.
    #[inline(always)]
    pub fn value(&self, field: &[u8]) -> Option<f64> {
        match self.number(field) {
            Some(value) => Some(if self.missing_numbers.contains(&value) { f64::NAN } else { value }),
            None if self.is_missing(field) => Some(f64::NAN),
            None => self.value_within_spaces(field),
        }
    }

    /// Fields arrive without ASCII spaces, but those pasted from the web have others.
    #[cold]
    fn value_within_spaces(&self, field: &[u8]) -> Option<f64> {
        let trimmed = str::from_utf8(field).ok()?.trim();
        if trimmed.len() < field.len() { self.value(trimmed.as_bytes()) } else { None }
    }

    pub fn is_number(&self, field: &[u8]) -> bool {
        self.value(field).is_some_and(|value| !value.is_nan())
    }

    pub fn shape(&self, text: &str) -> Shape {
        if self.is_number(text.as_bytes()) { Shape::Number } else { Shape::of_unreadable(text) }
    }

    #[inline(always)]
    fn number(&self, field: &[u8]) -> Option<f64> {
        match self.thousands {
            None if self.presumed
                && field.contains(&self.decimal)
                && !proves_decimal(field, self.decimal) =>
            {
                None
            }
            None => parse_with_mark(field, self.decimal),
            Some(mark) => {
                parse_with_mark(self.ungrouped(str::from_utf8(field).ok()?, mark)?.as_bytes(), self.decimal)
            }
        }
    }

    /// `text` without its thousands marks, if they stand where such marks do.
    #[inline(never)]
    fn ungrouped(&self, text: &str, mark: char) -> Option<String> {
        let is_mark = |character: char| character == mark || mark == ' ' && character.is_whitespace();
        let (whole, fraction) = text.split_at(text.find(char::from(self.decimal)).unwrap_or(text.len()));
        let groups: SmallVec<[&str; 8]> = whole.split(is_mark).collect();
        let regular = match groups.as_slice() {
            // Groups of two are the Indian style, 12,34,567.
            [first, middle @ .., last] => {
                leads_thousands(first.as_bytes())
                    && middle.iter().all(|group| (2..=3).contains(&group.len()))
                    && last.len() == 3
            }
            _ => true,
        };
        regular.then(|| groups.concat() + fraction)
    }
}

#[inline]
fn parse_with_mark(field: &[u8], decimal: u8) -> Option<f64> {
    // The sign is taken off and put back without a branch, since it is often random.
    let negative = *field.first()? == b'-';
    let unsigned = &field[usize::from(negative)..];
    if !unsigned.first()?.is_ascii_digit() {
        return parse_any(field, decimal);
    }
    let size = parse_short(unsigned, decimal).or_else(|| parse_any(unsigned, decimal))?;
    Some(f64::from_bits(size.to_bits() | u64::from(negative) << 63))
}

/// Most fields have at most 15 digits and no exponent. Then the digits and the power of ten are exact, and
/// their quotient is correctly rounded (Clinger, 1990).
#[inline]
fn parse_short(unsigned: &[u8], decimal: u8) -> Option<f64> {
    const POWERS: [f64; 15] =
        [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    if unsigned.len() > POWERS.len() || !unsigned.last()?.is_ascii_digit() {
        return None;
    }
    let (mut digits, mut places) = (0, 0);
    for (index, &byte) in unsigned.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = 10 * digits + i64::from(byte - b'0'),
            _ if byte == decimal && places == 0 => places = unsigned.len() - index - 1,
            _ => return None,
        }
    }
    Some(digits as f64 / POWERS[places])
}

fn parse_any(field: &[u8], decimal: u8) -> Option<f64> {
    if decimal == b'.' {
        return fast_float2::parse(field).ok();
    }
    // The marks change places, so that a point is refused.
    let mut swapped = SmallVec::<[u8; 32]>::from_slice(field);
    for byte in swapped.iter_mut().filter(|byte| matches!(byte, b',' | b'.')) {
        *byte ^= b',' ^ b'.';
    }
    fast_float2::parse(&swapped).ok()
}

fn leads_thousands(group: &[u8]) -> bool {
    let digits = group.strip_prefix(b"-").or(group.strip_prefix(b"+")).unwrap_or(group);
    (1..=3).contains(&digits.len()) && digits[0] != b'0'
}

/// Whether `field` is a number in which `mark` can only be the decimal mark: 12,5 and 0,125 but not 1,250.
pub(super) fn proves_decimal(field: &[u8], mark: u8) -> bool {
    let Some(position) = field.iter().position(|&byte| byte == mark) else { return false };
    let could_be_thousands = field.len() - position == 4 && leads_thousands(&field[..position]);
    !could_be_thousands && parse_with_mark(field, mark).is_some()
}
