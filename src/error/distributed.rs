//! Failures of fits to many files, or by many processes.

use std::{fmt, io, time::Duration};

use serde::{Deserialize, Serialize};

/// One of the processes of a distributed fit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Peer {
    /// Its place in the list of hosts, counted from 0.
    pub index: usize,
    /// Its entry in that list.
    pub address: String,
}

impl fmt::Display for Peer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "process {} ({})", self.index, self.address)
    }
}

/// Why rows that lie in several files or processes could not be fitted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what the fields mean")]
pub enum DistributedError {
    /// There is nothing to read.
    #[error("there are no files to fit; list at least one")]
    NoFiles,
    /// A folder has nothing to read.
    #[error("the folder {folder} holds no .csv, .tsv, .parquet or .pq file; list the files by name")]
    EmptyFolder { folder: String },
    /// One file's rows would count twice.
    #[error("{file} is listed twice, so its rows would count twice; list it once")]
    RepeatedFile { file: String },
    /// One of the files lacks a column of the model.
    #[error("{file} has no column `{column}`; every file needs all the columns that the model uses")]
    MissingColumn { file: String, column: String },
    /// The list of hosts or an option cannot be used.
    #[error("the hosts cannot be used: {problem}")]
    InvalidHosts { problem: String },
    /// This process cannot take its own place in the network.
    #[error(
        "{peer} cannot open its connections: {source}; give it a free port on an address of this machine"
    )]
    Network { peer: Peer, source: io::Error },
    /// Some processes never came.
    #[error(
        "{} did not join within {timeout:?}; start every process with the same list of hosts and its own \
         index, or raise `Hosts::timeout`",
        list(.peers)
    )]
    Absent { peers: Vec<Peer>, timeout: Duration },
    /// A process died, or its connection was closed.
    #[error("{peer} ended or was cut off during the fit; {RESTART}")]
    Lost { peer: Peer },
    /// A process gave no sign of life.
    #[error("{peer} has been silent for {timeout:?}, so it is stopped or cut off; {RESTART}")]
    Stalled { peer: Peer, timeout: Duration },
    /// A process is alive, but kept the others waiting.
    #[error(
        "{peer} is alive, but has kept the others waiting for {limit:?}; give it fewer rows, or raise \
         `Hosts::wait_limit`"
    )]
    Overdue { peer: Peer, limit: Duration },
    /// Another process met an error, such as bad data in its rows.
    #[error("{peer} failed: {message}")]
    Failed { peer: Peer, message: String },
    /// Another process was started for something else.
    #[error("{peer} differs in {aspect}: it has {theirs}, and this process has {ours}; make them the same")]
    Mismatch { peer: Peer, aspect: &'static str, theirs: String, ours: String },
    /// Two processes were given the same rows.
    #[error(
        "{first} and {second} both hold {rows}, which would count twice; give each process its own share"
    )]
    RepeatedRows { first: Peer, second: Peer, rows: String },
    /// The processes computed different numbers from the same rows.
    #[error(
        "{peer} is out of step with this process: its likelihood, its penalties or its arithmetic differ; run \
         the same build of the same program on every host"
    )]
    OutOfStep { peer: Peer },
}

const RESTART: &str = "start all processes again, and they resume if the model has a checkpoint";

fn list(peers: &[Peer]) -> String {
    peers.iter().map(Peer::to_string).collect::<Vec<_>>().join(", ")
}
