//! A file's separator and decimal mark, found from its first records.

use rustc_hash::FxHashMap;

use super::{
    Csv,
    notation::{Notation, proves_decimal},
    records::{Field, Records, line_ends},
};
use crate::error::{DataError, FileProblem, Result};

/// In order of preference where they fit equally well. Commas come last, since they occur in text and numbers.
const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];
/// The separator of a file with one column. It is no byte of UTF-8 text.
pub(super) const NO_SEPARATOR: u8 = 0xFF;
const SAMPLE_RECORDS: usize = 1000;

pub(super) struct Record<'b> {
    pub fields: Vec<Field<'b>>,
    pub line: u64,
    /// Where the next record starts: its byte and its line.
    pub next: (usize, u64),
    pub follows_blank: bool,
}

/// The first records that are not blank, under one separator.
pub(super) struct Sample<'b> {
    pub separator: u8,
    pub records: Vec<Record<'b>>,
    /// The byte and the line at which they start.
    pub start: (usize, u64),
    /// The commonest number of fields.
    pub width: usize,
    /// The first line that could not be split.
    pub problem: Option<(u64, FileProblem)>,
}

impl<'b> Sample<'b> {
    /// The records of `head` from the byte and line `start` on. With `is_cut`, more of the file follows.
    fn new(head: &'b [u8], is_cut: bool, start: (usize, u64), separator: u8) -> Self {
        let mut cursor = Records::new(head, separator, start.1);
        cursor.position = start.0;
        let (mut records, mut problem, mut fields, mut follows_blank) = (Vec::new(), None, Vec::new(), false);
        while records.len() < SAMPLE_RECORDS {
            let (position, line) = (cursor.position, cursor.line);
            match cursor.read(&mut fields) {
                Ok(Some(_)) if is_cut && cursor.position == head.len() => break,
                Ok(Some(_)) if fields.iter().all(|field| field.bytes.is_empty()) => follows_blank = true,
                Ok(Some(_)) => {
                    let (next, follows_blank) =
                        ((cursor.position, cursor.line), std::mem::take(&mut follows_blank));
                    records.push(Record { fields: fields.clone(), line, next, follows_blank });
                }
                Ok(None) => break,
                // A title may be quoted in any way. Among the rows, reading meets the problem again.
                Err(found) => {
                    problem = problem.or(Some(found));
                    let Some(length) = line_ends(&head[position..]).next() else { break };
                    (cursor.position, cursor.line) = (position + length, line + 1);
                }
            }
        }
        // Of equally common widths, that of the first record that is split at all.
        let mut counts = FxHashMap::<usize, usize>::default();
        records.iter().for_each(|record| *counts.entry(record.fields.len()).or_default() += 1);
        let widths = records.iter().rev().map(|record| record.fields.len());
        let width = widths.max_by_key(|width| (counts[width], *width > 1)).unwrap_or(0);
        Self { separator, records, start, width, problem }
    }

    /// The sample under the separator that is stated or, failing that, that splits most records alike.
    pub fn find(head: &'b [u8], is_cut: bool, options: &Csv) -> Self {
        let hint = match head {
            [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..]
                if can_separate(char::from(*separator)) =>
            {
                Some(*separator)
            }
            _ => None,
        };
        let line = options.first_line.unwrap_or(1 + u64::from(hint.is_some())).max(1);
        let mut line_starts = [0].into_iter().chain(line_ends(head));
        let position = line_starts.nth(line as usize - 1).unwrap_or(head.len());
        let sample = |separator| Self::new(head, is_cut, (position, line), separator);
        if let Some(separator) = options.separator.map(|separator| separator as u8).or(hint) {
            return sample(separator);
        }
        let candidates =
            SEPARATORS.into_iter().rev().filter(|separator| head.contains(separator)).map(sample);
        let is_too_wide =
            |sample: &Self| matches!(sample.problem, Some((_, FileProblem::TooManyFields { .. })));
        match candidates
            .filter(|sample| sample.agreement() > 0 || is_too_wide(sample))
            .max_by_key(Self::merit)
        {
            Some(best) if !best.splits_decimal_commas() => best,
            _ => sample(NO_SEPARATOR),
        }
    }

    /// The rows that have the commonest width, if that is a split at all; else whether the first is split.
    fn agreement(&self) -> usize {
        match self.width {
            0 | 1 => usize::from(self.records.first().is_some_and(|first| first.fields.len() > 1)),
            _ => self.rows().count(),
        }
    }

    /// Under a wrong separator, quotes turn up in the middle of fields.
    fn merit(&self) -> isize {
        let has_loose_quote = |field: &Field| !field.quoted && field.bytes.contains(&b'"');
        let miscut = self.records.iter().filter(|record| record.fields.iter().any(has_loose_quote));
        self.agreement() as isize - miscut.count() as isize
    }

    /// Whether this is one name above numbers like 12,5.
    fn splits_decimal_commas(&self) -> bool {
        let is_number = |field: &Field| fast_float2::parse::<f64, _>(field.bytes).is_ok();
        (self.separator, self.width) == (b',', 2)
            && self.records[0].fields.len() == 1
            && self.rows().all(|record| record.fields.iter().all(is_number))
    }

    /// The records of the commonest width.
    pub fn rows(&self) -> impl Iterator<Item = &Record<'b>> + Clone {
        self.records.iter().filter(|record| record.fields.len() == self.width)
    }

    /// The notation under the decimal mark that is stated, or that most values prove, or else that goes with
    /// the separator. A value with the other mark is then no number, so a wrong choice is an error.
    pub fn notation(&self, options: &Csv) -> Notation {
        let fields = || self.rows().flat_map(|record| &record.fields);
        let proofs = |mark| fields().filter(|field| proves_decimal(field.bytes, mark)).count();
        let (decimal, presumed) = match (options.decimal, options.thousands) {
            (Some(mark), _) => (mark as u8, false),
            (_, Some('.')) => (b',', false),
            (_, Some(',')) => (b'.', false),
            _ => match (proofs(b','), self.separator) {
                (0, b';') if proofs(b'.') == 0 => (b',', true),
                (0, _) => (b'.', false),
                // Between commas, a comma in quotes is decimal only if no value says otherwise.
                (_, b',') if proofs(b'.') > 0 => (b'.', false),
                (commas, _) => (if commas >= proofs(b'.') { b',' } else { b'.' }, false),
            },
        };
        Notation::new(decimal, presumed, options)
    }
}

fn can_separate(separator: char) -> bool {
    separator.is_ascii() && !separator.is_ascii_alphanumeric() && !"\"\r\n".contains(separator)
}

/// Refuses options under which no file can be read.
pub(super) fn check_options(options: &Csv) -> Result<()> {
    let problem = if options.separator.is_some_and(|separator| !can_separate(separator)) {
        "the separator must be an ASCII character other than a letter, digit, quote or line end"
    } else if options.decimal.is_some_and(|mark| !".,".contains(mark)) {
        "the decimal mark must be `.` or `,`"
    } else if options.thousands.is_some_and(|mark| Some(mark) == options.decimal || mark.is_alphanumeric()) {
        "the thousands mark must differ from the decimal mark, and be no letter or digit"
    } else {
        return Ok(());
    };
    Err(DataError::CsvOption { problem: problem.to_owned() }.into())
}
