//! Bytes to fields, by RFC 4180.
//!
//! Unlike a general CSV reader this allows spaces before an opening quote, refuses a quote that is left open
//! instead of swallowing the rows after it, and finds where records end without reading their fields, so
//! that a file can be cut into chunks for many threads.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2_iter, memrchr2};
use unicode_normalization::UnicodeNormalization;

use crate::error::FileProblem;

const MAX_FIELDS: usize = 100_000;

/// A problem, and the line that it is on.
pub(super) type Located<T> = Result<T, (u64, FileProblem)>;

/// A field without its quotes and the spaces around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Field<'b> {
    /// Quotes inside a quoted field are still doubled.
    pub bytes: &'b [u8],
    pub quoted: bool,
}

impl<'b> Field<'b> {
    /// The field as text, with accents composed and no-break spaces made plain; `None` if it is not UTF-8.
    pub fn text(&self) -> Option<Cow<'b, str>> {
        let mut text = Cow::from(str::from_utf8(self.bytes).ok()?.trim());
        if self.quoted && self.bytes.contains(&b'"') {
            text = text.replace("\"\"", "\"").into();
        }
        if !text.is_ascii() {
            text = text.replace('\u{a0}', " ").nfc().collect();
        }
        Some(text)
    }
}

/// A cursor over whole records.
pub(super) struct Records<'b> {
    bytes: &'b [u8],
    separator: u8,
    pub position: usize,
    /// The line at `position`.
    pub line: u64,
    /// A position, and which of the 64 bytes from there are separators, line ends or quotes.
    window: (usize, u64),
}

impl<'b> Records<'b> {
    pub fn new(bytes: &'b [u8], separator: u8, line: u64) -> Self {
        Self { bytes, separator, position: 0, line, window: (0, stops(bytes, separator)) }
    }

    /// Puts the next record's fields in `fields` and returns its line, or `None` at the end.
    #[inline]
    pub fn read(&mut self, fields: &mut Vec<Field<'b>>) -> Located<Option<u64>> {
        fields.clear();
        self.append(fields)
    }

    /// The same after the fields that are there.
    #[inline]
    pub fn append(&mut self, fields: &mut Vec<Field<'b>>) -> Located<Option<u64>> {
        if self.position >= self.bytes.len() {
            return Ok(None);
        }
        let (first_line, most) = (self.line, fields.len() + MAX_FIELDS);
        loop {
            self.skip_padding();
            fields.push(if self.peek() == Some(b'"') { self.quoted()? } else { self.bare() });
            let end = self.peek();
            self.position += usize::from(end.is_some());
            match end {
                Some(byte) if byte == self.separator && fields.len() < most => continue,
                Some(byte) if byte == self.separator => {
                    return Err((first_line, FileProblem::TooManyFields { limit: MAX_FIELDS }));
                }
                Some(b'\r') => self.position += usize::from(self.peek() == Some(b'\n')),
                Some(b'\n') | None => {}
                Some(_) => return Err((first_line, FileProblem::TextAfterQuote)),
            }
            self.line += 1;
            return Ok(Some(first_line));
        }
    }

    fn peek(&self) -> Option<u8> {
        self.bytes.get(self.position).copied()
    }

    fn skip_padding(&mut self) {
        while self.peek().is_some_and(|byte| is_padding(byte, self.separator)) {
            self.position += 1;
        }
    }

    /// The first separator, line end or quote at or after `from`, or the end.
    #[inline(always)]
    fn next_stop(&mut self, mut from: usize) -> usize {
        loop {
            let offset = from.wrapping_sub(self.window.0);
            if offset < 64 {
                let ahead = self.window.1 >> offset;
                if ahead != 0 {
                    return from + ahead.trailing_zeros() as usize;
                }
                from = self.window.0 + 64;
            }
            if from >= self.bytes.len() {
                return self.bytes.len();
            }
            self.window = (from, stops(&self.bytes[from..], self.separator));
        }
    }

    #[inline(always)]
    fn bare(&mut self) -> Field<'b> {
        let start = self.position;
        self.position = self.next_stop(start);
        while self.peek() == Some(b'"') {
            self.position = self.next_stop(self.position + 1);
        }
        Field { bytes: self.bytes[start..self.position].trim_ascii_end(), quoted: false }
    }

    #[inline(always)]
    fn quoted(&mut self) -> Located<Field<'b>> {
        let start = self.position + 1;
        let mut close = self.next_stop(start);
        // Most fields end there, with no separator, line end or doubled quote in them.
        if self.bytes.get(close) != Some(&b'"') || self.bytes.get(close + 1) == Some(&b'"') {
            close = closing_quote(self.bytes, self.position).ok_or((self.line, FileProblem::OpenQuote))?;
            self.line += count_lines(&self.bytes[start..close]);
        }
        let content = &self.bytes[start..close];
        self.position = close + 1;
        self.skip_padding();
        Ok(Field { bytes: content.trim_ascii(), quoted: true })
    }
}

/// A bit for each of the first 64 bytes that meets `condition`. Fields are too short to repay a call to
/// `memchr`; this compiles to vector comparisons, with no branch to mispredict.
#[inline(always)]
fn mask_of(bytes: &[u8], condition: impl Fn(u8) -> bool) -> u64 {
    let Some(block) = bytes.first_chunk::<64>() else {
        return bytes.iter().rev().fold(0, |mask, &byte| mask << 1 | u64::from(condition(byte)));
    };
    let mut flags = [0; 64];
    flags.iter_mut().zip(block).for_each(|(flag, &byte)| *flag = u8::from(condition(byte)));
    // The product gathers the low bit of each of eight bytes into its top byte.
    let gather = |word: &[u8; 8]| u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |mask, word| mask << 8 | gather(word))
}

#[inline(never)]
fn stops(bytes: &[u8], separator: u8) -> u64 {
    mask_of(bytes, |byte| (byte == separator) | (byte == b'\n') | (byte == b'\r') | (byte == b'"'))
}

fn is_padding(byte: u8, separator: u8) -> bool {
    matches!(byte, b' ' | b'\t') && byte != separator
}

fn closing_quote(bytes: &[u8], opening: usize) -> Option<usize> {
    let mut from = opening + 1;
    loop {
        let quote = from + memchr(b'"', &bytes[from..])?;
        if bytes.get(quote + 1) != Some(&b'"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}

/// The position after each LF, CRLF or lone CR.
pub(super) fn line_ends(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let ends = memchr2_iter(b'\n', b'\r', bytes).map(|position| position + 1);
    ends.filter(|&end| bytes[end - 1] == b'\n' || bytes.get(end) != Some(&b'\n'))
}

pub(super) fn count_lines(bytes: &[u8]) -> u64 {
    let count = if memchr(b'\r', bytes).is_some() {
        line_ends(bytes).count()
    } else {
        memchr_iter(b'\n', bytes).count()
    };
    count as u64
}

/// The length of the whole records at the start of `bytes`, which more bytes follow.
pub(super) fn whole_records(bytes: &[u8], separator: u8) -> Option<usize> {
    // A CR at the very end may be half of a CRLF.
    let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
    let mut end = memrchr2(b'\n', b'\r', bytes)?;
    // Quoted fields, each from its opening quote to its closing one or to the end.
    let mut spans = Vec::new();
    let mut quotes = quote_positions(&bytes[..end]);
    while let Some(opening) = quotes.next() {
        let before = bytes[..opening].iter().rfind(|&&byte| !is_padding(byte, separator));
        if before.is_none_or(|byte| [separator, b'\n', b'\r'].contains(byte)) {
            let mut closing = quotes.next();
            while closing.is_some_and(|quote| bytes[quote + 1] == b'"') {
                closing = quotes.nth(1);
            }
            spans.push(opening..closing.unwrap_or(bytes.len()));
        }
    }
    for span in spans.iter().rev() {
        if span.end < end {
            break;
        }
        if span.start < end {
            end = memrchr2(b'\n', b'\r', &bytes[..span.start])?;
        }
    }
    Some(end + 1)
}

fn quote_positions(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let first = memchr(b'"', bytes).unwrap_or(bytes.len());
    bytes[first..].chunks(64).zip((first..).step_by(64)).flat_map(|(block, start)| {
        let mut mask = mask_of(block, |byte| byte == b'"');
        std::iter::from_fn(move || {
            let offset = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
            mask &= mask - 1;
            Some(start + offset)
        })
    })
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_cut_falls_after_the_last_whole_record(
            text in r#"(( ?"([a,\n\r]|""){0,6}" ?|a[a"]{0,3}|)(,|,|\n|\r\n)){0,40}"#,
        ) {
            let (mut records, mut ends) = (Records::new(text.as_bytes(), b',', 1), Vec::new());
            while records.read(&mut Vec::new()).unwrap().is_some() {
                ends.extend(Some(records.position).filter(|&end| text[..end].ends_with('\n')));
            }
            for length in 0..=text.len() {
                let expected = ends.iter().copied().rfind(|&end| end <= length);
                prop_assert_eq!(whole_records(&text.as_bytes()[..length], b','), expected);
            }
        }
    }
}
