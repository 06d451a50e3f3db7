//! Fits to files that are read in passes, or shared out among processes.

use super::model::Model;
use super::result::Fit;
use crate::Result;
use crate::data::Table;
use crate::distributed::{Files, with_streamed_rows};
#[cfg(feature = "distributed")]
use crate::distributed::{Hosts, OwnRows, Team, with_shared_rows};
use crate::error::ModelError;
use crate::inference::Covariance;
use crate::likelihood::Resolved;

impl Model {
    /// Fits the rows of CSV or Parquet files without holding them in memory: each pass reads them again.
    ///
    /// `files` is a path, a folder, a list of those, or [`Files`]. The result is that of [`Model::fit`] on the
    /// files laid end to end, which is faster if they fit in memory.
    ///
    /// # Errors
    /// Those of [`Model::fit`]. Groups, series, random intercepts, residuals, clusters and the bootstrap need all
    /// rows at once, and are refused before any is read. A file that changes between passes is an error.
    pub fn fit_files(&self, files: impl Into<Files>) -> Result<Fit> {
        self.fit_streamed(&files.into())
    }

    fn fit_streamed(&self, files: &Files) -> Result<Fit> {
        with_streamed_rows(
            &self.function.signature,
            &|header| self.resolve_for_parts(header),
            files,
            &|layout, survey, corpus| self.fit_corpus(layout, survey, corpus),
        )
    }

    /// Looks up the names of a model whose rows can be summed in any parts.
    fn resolve_for_parts(&self, header: &Table) -> Result<Resolved> {
        const ONE_TABLE: &str = "read the rows into one table, and call `fit`";
        const SANDWICH: &str = "use the sandwich, or read the rows into one table and call `fit`";
        let signature = &self.function.signature;
        let resolved = Resolved::new(signature, &self.specification, header)?;
        let (what, remedy) = if signature.takes_rows() {
            ("a likelihood of groups or of a series over files or processes", ONE_TABLE)
        } else if resolved.random.is_some() {
            ("a random intercept over files or processes", ONE_TABLE)
        } else if self.loss.is_some() {
            ("a `#[residual]` over files or processes", "write a normal `#[likelihood]`, or call `fit`")
        } else if self.specification.cluster.is_some() {
            ("a clustered covariance over files or processes", SANDWICH)
        } else if matches!(self.covariance, Some(Covariance::Bootstrap(_))) {
            ("the bootstrap over files or processes", SANDWICH)
        } else {
            return Ok(resolved);
        };
        Err(ModelError::Unsupported { what, remedy }.into())
    }
}

#[cfg(feature = "distributed")]
impl Model {
    /// Fits the rows of all the processes of `hosts`, each of which calls this with the same model and its own
    /// `rows`: a `&Table`, or files as for [`Model::fit_files`], which it keeps in memory.
    ///
    /// Every process gets the same fit, which is that of [`Model::fit`] on all rows.
    ///
    /// # Errors
    /// Those of [`Model::fit_files`], and [`Error::Distributed`](crate::Error::Distributed) with the name of a
    /// process that never comes, dies, stalls, fails or runs another model. No fit is ever to part of the rows.
    pub fn fit_distributed<'t>(&self, hosts: &Hosts, rows: impl Into<OwnRows<'t>>) -> Result<Fit> {
        self.fit_shared(hosts, rows.into())
    }

    fn fit_shared(&self, hosts: &Hosts, rows: OwnRows) -> Result<Fit> {
        let fit = |team: &Team| {
            team.agree(&self.aspects())?;
            with_shared_rows(
                team,
                &self.function.signature,
                &|header| self.resolve_for_parts(header),
                rows,
                &|layout, survey, corpus| self.fit_corpus(layout, survey, corpus),
            )
        };
        Team::run(hosts, fit, |fit| super::saving::checksum(&fit.record))
    }

    /// What has to be the same in every process. The bodies of functions are compared by their values later.
    fn aspects(&self) -> Vec<(&'static str, String)> {
        use crate::inference::Penalty;
        let penalties = self.penalties.iter().map(|penalty| match penalty {
            Penalty::Ridge { strength, names } => format!("ridge {strength} on {names:?}"),
            Penalty::Smooth { factor, .. } => format!("{factor} times a function"),
        });
        let set = crate::simd::InstructionSet::detect();
        vec![
            ("the version of hessia", env!("CARGO_PKG_VERSION").to_owned()),
            (
                "its vector instructions, which the environment variable HESSIA_SIMD limits",
                format!("{set:?} on {}", std::env::consts::ARCH).to_lowercase(),
            ),
            ("the likelihood", format!("`{}`", self.function.signature)),
            ("the formulas", format!("{:?}", self.specification.formulas)),
            ("the model's options", format!("{:?}", self.specification)),
            ("the starting values", format!("{:?}", self.start.0)),
            ("the solver", format!("{:?}", self.solver)),
            ("the covariance", format!("{:?}", self.covariance_kind())),
            ("the penalties", format!("{:?}", penalties.collect::<Vec<_>>())),
            ("having a checkpoint", if self.checkpoint.is_some() { "one" } else { "none" }.to_owned()),
        ]
    }
}
