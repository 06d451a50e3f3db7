//! Bytes to fields, by RFC 4180.
//!
//! Unlike a general CSV reader this allows spaces before an opening quote, refuses a quote that is left open
//! instead of swallowing the rows after it, and finds where records end without reading their fields, so
//! that a file can be cut into chunks for many threads.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2_iter, memrchr2};

use crate::error::FileProblem;

/// A problem, and the line that it is on.
pub(super) type Located<T> = Result<T, (u64, FileProblem)>;

/// A field without its quotes and the spaces around it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Field<'b> {
    /// Quotes inside a quoted field are still doubled.
    pub bytes: &'b [u8],
    pub quoted: bool,
}

impl<'b> Field<'b> {
    /// The field as text, or `None` if it is not UTF-8.
    pub fn text(&self) -> Option<Cow<'b, str>> {
        let text = str::from_utf8(self.bytes).ok()?.trim();
        Some(if self.quoted && text.contains('"') { text.replace("\"\"", "\"").into() } else { text.into() })
    }
}

/// A cursor over whole records.
pub(super) struct Records<'b> {
    bytes: &'b [u8],
    separator: u8,
    pub position: usize,
    /// The line at `position`.
    pub line: u64,
}

impl<'b> Records<'b> {
    pub fn new(bytes: &'b [u8], separator: u8, line: u64) -> Self {
        Self { bytes, separator, position: 0, line }
    }

    /// Puts the next record's fields in `fields` and returns its line, or `None` at the end.
    pub fn read(&mut self, fields: &mut Vec<Field<'b>>) -> Located<Option<u64>> {
        fields.clear();
        if self.position >= self.bytes.len() {
            return Ok(None);
        }
        let first_line = self.line;
        loop {
            self.skip_padding();
            fields.push(if self.peek() == Some(b'"') { self.quoted()? } else { self.bare() });
            let end = self.peek();
            self.position += usize::from(end.is_some());
            match end {
                Some(byte) if byte == self.separator => continue,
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

    fn bare(&mut self) -> Field<'b> {
        let rest = &self.bytes[self.position..];
        let length = field_length(rest, self.separator);
        self.position += length;
        Field { bytes: rest[..length].trim_ascii_end(), quoted: false }
    }

    fn quoted(&mut self) -> Located<Field<'b>> {
        let close = closing_quote(self.bytes, self.position).ok_or((self.line, FileProblem::OpenQuote))?;
        let content = &self.bytes[self.position + 1..close];
        self.line += line_ends(content).count() as u64;
        self.position = close + 1;
        self.skip_padding();
        Ok(Field { bytes: content.trim_ascii(), quoted: true })
    }
}

/// The bytes before the first separator or line end. Fields are too short to repay a call to `memchr`, so
/// this tests a word at a time (Warren, Hacker's Delight, section 6-1).
fn field_length(bytes: &[u8], separator: u8) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let ends = [separator, b'\n', b'\r'];
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let differences = ends.map(|end| u64::from_le_bytes(*word) ^ (ONES * u64::from(end)));
        let zeros =
            differences.iter().fold(0, |zeros, bits| zeros | bits.wrapping_sub(ONES) & !bits) & ONES << 7;
        if zeros != 0 {
            return 8 * index + zeros.trailing_zeros() as usize / 8;
        }
    }
    8 * words.len() + tail.iter().take_while(|byte| !ends.contains(byte)).count()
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

/// The length of the whole records at the start of `bytes`, which more bytes follow.
pub(super) fn whole_records(bytes: &[u8], separator: u8) -> Option<usize> {
    // A CR at the very end may be half of a CRLF.
    let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
    let last_end =
        |from: usize, to: usize| memrchr2(b'\n', b'\r', &bytes[from..to]).map(|end| from + end + 1);
    let (mut whole, mut unquoted_from) = (None, 0);
    for quote in memchr_iter(b'"', bytes) {
        let before = bytes[..quote].iter().rfind(|&&byte| !is_padding(byte, separator));
        if quote >= unquoted_from && before.is_none_or(|byte| [separator, b'\n', b'\r'].contains(byte)) {
            whole = last_end(unquoted_from, quote).or(whole);
            let Some(close) = closing_quote(bytes, quote) else { return whole };
            unquoted_from = close + 1;
        }
    }
    last_end(unquoted_from, bytes.len()).or(whole)
}
