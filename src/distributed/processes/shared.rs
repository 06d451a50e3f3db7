//! The rows of all processes as one corpus: they agree on names, levels and a sample, and then on every sum.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::own_rows::{Mark, OwnRows};
use super::team::{Team, Topic};
use crate::Result;
use crate::data::{Excerpt, RowSet, Table};
use crate::distributed::Work;
use crate::distributed::part::{Census, PairwiseTotal, Part};
use crate::distributed::sampler::Sampler;
use crate::error::DistributedError;
use crate::likelihood::{Corpus, Layout, Resolved, Shard, Signature, Sums, Survey};

/// The rows of the sample that every process evaluates in every pass, to show what it was asked.
const PROBE_ROWS: usize = 256;
/// Processes may evaluate a row by different routes, having met different branches, and so round differently.
const PROBE_TOLERANCE: f64 = 1e-10;

/// Reads this process's `rows` into memory, and does `work` on those of all processes.
pub(crate) fn with_shared_rows<T>(
    team: &Team,
    signature: &Signature,
    resolve: &dyn Fn(&Table) -> Result<Resolved>,
    rows: OwnRows,
    work: Work<'_, T>,
) -> Result<T> {
    let source = rows.open()?;
    let (headers, marks): (Vec<_>, Vec<_>) =
        team.gather(Topic::Header, &(source.header(), source.marks()))?.into_iter().unzip();
    check_disjoint(team, marks)?;
    let header = headers.into_iter().flatten().next().ok_or(DistributedError::NoFiles)?;
    let resolved = resolve(&Table::header(&header)?)?;
    let tables = source.load(team, &resolved)?.into_iter().filter(|table| table.rows() > 0);
    let parts = tables.map(|table| Part::new(signature, &resolved, table)).collect::<Result<Vec<_>>>()?;
    let (survey, sample) = survey_together(team, signature, &resolved, &parts)?;
    let layout = Layout::new(signature, resolved, &survey, &sample)?;
    let shards = parts.iter().filter_map(|part| part.shard(signature, &layout).transpose());
    let shards = shards.collect::<Result<_>>()?;
    // A bad row is reported by its owner, who knows its file, before any process meets it in the sample.
    team.gather(Topic::Sample, &())?;
    let step = sample.rows().div_ceil(PROBE_ROWS);
    let probed = RowSet::Listed((0..sample.rows() as u32).step_by(step).collect());
    let probe = Shard::new(signature, &layout, &sample, &probed)?;
    let sample = Shard::new(signature, &layout, &sample, &RowSet::All(sample.rows()))?;
    work(layout, &survey, &Shared { team, shards, sample, probe, rows: survey.tally.used })
}

fn check_disjoint(team: &Team, marks: Vec<Vec<Mark>>) -> Result<()> {
    let mut owners = FxHashMap::default();
    for (index, marks) in marks.into_iter().enumerate() {
        for (mark, rows) in marks {
            if let Some(other) = owners.insert(mark, index) {
                let (first, second) = (team.hosts.peer(other), team.hosts.peer(index));
                return Err(DistributedError::RepeatedRows { first, second, rows }.into());
            }
        }
    }
    Ok(())
}

/// The survey of all rows, and a sample of them, both the same in every process.
fn survey_together(
    team: &Team,
    signature: &Signature,
    resolved: &Resolved,
    parts: &[Part],
) -> Result<(Survey, Table<'static>)> {
    let (mut own, mut all, mut rows_before) = (Census::default(), Census::default(), 0);
    parts.iter().try_for_each(|part| own.add(part.survey(signature, resolved)?))?;
    for (index, census) in team.gather(Topic::Survey, &own)?.into_iter().enumerate() {
        let Some(survey) = census.0 else { continue };
        rows_before += if index < team.hosts.index { survey.tally.used } else { 0 };
        all.add(survey)?;
    }
    let survey = all.finish()?;
    let mut sampler = Sampler::of_share(rows_before, survey.tally.used);
    parts.iter().try_for_each(|part| sampler.add(part))?;
    let pieces = team.gather(Topic::Sample, &sampler.finish())?;
    Ok((survey, Excerpt::join(pieces.into_iter().flatten())?))
}

struct Shared<'s> {
    team: &'s Team<'s>,
    shards: Vec<Shard<'s>>,
    sample: Shard<'s>,
    probe: Shard<'s>,
    rows: usize,
}

/// What a pass gives on the rows of the probe. It differs if the function, the point or the order does.
#[derive(Serialize, Deserialize)]
struct Response {
    entries: (usize, usize),
    /// With its magnitude, if it is finite.
    value: Option<(f64, f64)>,
}

impl Response {
    fn new(sums: &Sums) -> Self {
        let finite = sums.failed_row.is_none() && sums.value.is_finite();
        let entries = (sums.gradient.len(), sums.hessian.len());
        Self { entries, value: finite.then_some((sums.value, sums.magnitude)) }
    }

    fn is_like(&self, other: &Self) -> bool {
        self.entries == other.entries
            && match (self.value, other.value) {
                (Some(own), Some(other)) => (own.0 - other.0).abs() <= PROBE_TOLERANCE * own.1.max(other.1),
                (own, other) => own == other,
            }
    }
}

impl Corpus for Shared<'_> {
    fn at_hand(&self) -> &Shard<'_> {
        &self.sample
    }

    fn rows(&self) -> usize {
        self.rows
    }

    fn leads(&self) -> bool {
        self.team.hosts.index == 0
    }

    fn share(&self, numbers: Vec<f64>) -> Result<Vec<f64>> {
        Ok(self.team.gather(Topic::Start, &numbers)?.swap_remove(0))
    }

    fn sum(&self, sum_over: &mut dyn FnMut(&Shard<'_>) -> Result<Sums>) -> Result<Sums> {
        let (responses, total) = self.team.pass(|| {
            let response = Response::new(&sum_over(&self.probe)?);
            let mut total = PairwiseTotal::default();
            for shard in &self.shards {
                self.team.check_health()?;
                total.add(sum_over(shard)?);
            }
            // A process with no rows adds zeros.
            let mut total = total.finish();
            total.gradient.resize(response.entries.0, 0.0);
            total.hessian.resize(response.entries.1, 0.0);
            Ok((response, total))
        })?;
        self.team.check_in_step(&responses, Response::is_like)?;
        Ok(total)
    }
}
