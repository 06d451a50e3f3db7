//! The text of a file, decoded.

use std::{fs::File, io::Read, path::Path, sync::Arc};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::ProgressBar;

use super::{Csv, chunks::MAX_RECORD_BYTES, records::line_ends};
use crate::{
    data::read::io_error,
    error::{DataError, Error, FileProblem, Result},
};

/// Text that can be read from its start any number of times.
pub(super) struct Source {
    pub name: Arc<str>,
    pub contents: Contents,
    pub encoding: Option<&'static Encoding>,
}

pub(super) enum Contents {
    File(Box<Path>),
    Memory(Vec<u8>),
}

impl Source {
    /// The text as UTF-8.
    pub fn text(&self, progress: &ProgressBar) -> Result<Box<dyn Read + Send + '_>> {
        let bytes: Box<dyn Read + Send> = match &self.contents {
            Contents::File(path) => {
                Box::new(progress.wrap_read(File::open(path).map_err(io_error(&self.name))?))
            }
            Contents::Memory(bytes) => Box::new(bytes.as_slice()),
        };
        let mut decoder = DecodeReaderBytesBuilder::new();
        Ok(Box::new(
            decoder
                .encoding(self.encoding)
                .bom_override(true)
                .strip_bom(true)
                .utf8_passthru(true)
                .build(bytes),
        ))
    }

    /// The start of the text, with enough lines to judge the layout by, and whether more follows.
    pub fn head(&self, options: &Csv) -> Result<(Vec<u8>, bool)> {
        const STEP_BYTES: usize = 256 << 10;
        const ENOUGH_LINES: u64 = 20;
        let lines = ENOUGH_LINES.saturating_add(options.first_line.unwrap_or(0)) as usize;
        let (mut text, mut head) = (self.text(&ProgressBar::hidden())?, Vec::new());
        loop {
            let wanted = STEP_BYTES.max(head.len());
            let is_cut =
                text.by_ref().take(wanted as u64).read_to_end(&mut head).map_err(io_error(&self.name))?
                    == wanted;
            if let Some(end) =
                options.last_line.and_then(|last| line_ends(&head).nth(last.saturating_sub(1) as usize))
            {
                head.truncate(end);
                return Ok((head, false));
            } else if !is_cut || head.len() >= MAX_RECORD_BYTES || line_ends(&head).nth(lines).is_some() {
                return Ok((head, is_cut));
            }
        }
    }

    pub fn broken(&self, (line, problem): (u64, FileProblem)) -> Error {
        DataError::File { file: self.name.to_string(), line: Some(line), problem }.into()
    }
}
