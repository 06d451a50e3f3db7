//! Rows that stay in their files, and are read again for every pass.

use std::ops::ControlFlow;

use super::Work;
use super::files::{Files, OpenFiles};
use super::part::{Census, PairwiseTotal, Part};
use super::sampler::Sampler;
use crate::Result;
use crate::data::{Excerpt, RowSet, Table};
use crate::error::DistributedError;
use crate::likelihood::{Corpus, Layout, Resolved, Shard, Signature, Sums};

/// Surveys `files` in one pass, and does `work` on them.
pub(crate) fn with_streamed_rows<T>(
    signature: &Signature,
    resolve: &dyn Fn(&Table) -> Result<Resolved>,
    files: &Files,
    work: Work<'_, T>,
) -> Result<T> {
    let files = files.open()?;
    let resolved = resolve(&Table::header(&files.header().ok_or(DistributedError::NoFiles)?)?)?;
    let reader = Reader { signature, columns: files.columns(&resolved)?, files, resolved };
    let (mut census, mut sampler) = (Census::default(), Sampler::default());
    reader.pass(&mut |part| {
        census.add(part.survey(signature, &reader.resolved)?)?;
        sampler.add(part).map(ControlFlow::Continue)
    })?;
    let (survey, sample) = (census.finish()?, Excerpt::join(sampler.finish())?);
    let layout = Layout::new(signature, reader.resolved.clone(), &survey, &sample)?;
    let sample = Shard::new(signature, &layout, &sample, &RowSet::All(sample.rows())).or_else(|error| {
        // The sample has forgotten where its rows are from, so the files give the better message.
        reader.pass(&mut |part| part.shard(signature, &layout).map(|_| ControlFlow::Continue(())))?;
        Err(error)
    })?;
    work(layout.clone(), &survey, &Streamed { reader, layout, sample, rows: survey.tally.used })
}

struct Reader<'s> {
    signature: &'s Signature,
    resolved: Resolved,
    files: OpenFiles,
    columns: Vec<String>,
}

impl Reader<'_> {
    /// Visits each batch while the next is decoded, so that two are in memory at a time.
    fn pass(&self, visit: &mut dyn FnMut(&Part) -> Result<ControlFlow<()>>) -> Result<()> {
        let batches = self.files.batches(&self.columns);
        let mut parts = batches.map(|table| Part::new(self.signature, &self.resolved, table?));
        let mut next = parts.next();
        while let Some(part) = next.take().transpose()? {
            let flow = rayon::in_place_scope(|scope| {
                scope.spawn(|_| next = parts.next());
                visit(&part)
            });
            if flow?.is_break() {
                break;
            }
        }
        Ok(())
    }
}

struct Streamed<'s> {
    reader: Reader<'s>,
    layout: Layout,
    sample: Shard<'s>,
    rows: usize,
}

impl Corpus for Streamed<'_> {
    fn at_hand(&self) -> &Shard<'_> {
        &self.sample
    }

    fn rows(&self) -> usize {
        self.rows
    }

    fn sum(&self, sum_over: &mut dyn FnMut(&Shard<'_>) -> Result<Sums>) -> Result<Sums> {
        let mut total = PairwiseTotal::default();
        self.reader.pass(&mut |part| {
            let Some(shard) = part.shard(self.reader.signature, &self.layout)? else {
                return Ok(ControlFlow::Continue(()));
            };
            let sums = sum_over(&shard)?;
            let failed = sums.failed_row.is_some();
            total.add(sums);
            Ok(if failed { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok(total.finish())
    }
}
