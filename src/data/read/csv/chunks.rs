//! Cutting a file's rows into chunks of whole records.

use std::io::{self, Read};

use super::records::{count_lines, line_ends, whole_records};
use crate::error::FileProblem;

/// Small enough for a chunk and its values to stay in a core's cache.
pub(super) const CHUNK_BYTES: usize = 128 << 10;
pub(super) const MAX_RECORD_BYTES: usize = 16 << 20;

pub(super) struct Chunk {
    pub bytes: Vec<u8>,
    pub first_line: u64,
    pub lines: u64,
    /// Whether the file ends here and the user has not said where the rows do.
    pub may_end_in_totals: bool,
}

pub(super) enum ChunkError {
    Io(io::Error),
    Broken(u64, FileProblem),
}

/// The cuts depend on the text alone, so batches are the same at every pass.
pub(super) struct Chunks<'s> {
    text: Box<dyn Read + Send + 's>,
    separator: u8,
    /// The start of a record that the last chunk did not hold in full.
    carried: Vec<u8>,
    line: u64,
    last_line: Option<u64>,
    ended: bool,
}

impl<'s> Chunks<'s> {
    /// The chunks of `text`, which starts on `line`.
    pub fn new(text: Box<dyn Read + Send + 's>, separator: u8, line: u64, last_line: Option<u64>) -> Self {
        Self { text, separator, carried: Vec::new(), line, last_line, ended: false }
    }

    /// The next chunks, which hold about `bytes` bytes; none at the end.
    pub fn next_group(&mut self, bytes: usize) -> Result<Vec<Chunk>, ChunkError> {
        let (mut group, mut total) = (Vec::new(), 0);
        while total < bytes && !self.ended && self.last_line.is_none_or(|last| self.line <= last) {
            let chunk = self.next_chunk()?;
            total += chunk.bytes.len();
            group.push(chunk);
        }
        Ok(group)
    }

    fn next_chunk(&mut self) -> Result<Chunk, ChunkError> {
        let mut bytes = std::mem::take(&mut self.carried);
        loop {
            // Doubling keeps the search for the end of a long record linear.
            let wanted = CHUNK_BYTES.max(bytes.len());
            bytes.reserve_exact(wanted);
            self.ended =
                self.text.by_ref().take(wanted as u64).read_to_end(&mut bytes).map_err(ChunkError::Io)?
                    < wanted;
            if self.ended {
                break;
            } else if let Some(length) = whole_records(&bytes, self.separator) {
                self.carried = bytes.split_off(length);
                break;
            } else if bytes.len() > MAX_RECORD_BYTES {
                return Err(ChunkError::Broken(
                    self.line,
                    FileProblem::LongRecord { limit: MAX_RECORD_BYTES },
                ));
            }
        }
        let first_line = self.line;
        let cut = self.last_line.and_then(|last| line_ends(&bytes).nth((last - first_line) as usize));
        bytes.truncate(cut.unwrap_or(bytes.len()));
        let lines = count_lines(&bytes);
        self.line += lines;
        Ok(Chunk { bytes, first_line, lines, may_end_in_totals: self.ended && self.last_line.is_none() })
    }
}
