//! Which processes take part in a fit, and how long each waits for the others.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::Result;
use crate::error::{DistributedError, Peer};

const FIRST_LOCAL_PORT: usize = 2101;
/// A shorter silence is no sign of trouble.
const SHORTEST_TIMEOUT: Duration = Duration::from_millis(100);
/// A year stands for any longer time, which could overflow the clock.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

/// The processes of a distributed fit, and which of them this is.
///
/// Connections are neither encrypted nor authenticated, so use only a network that you trust.
#[derive(Clone, Debug)]
#[must_use]
pub struct Hosts {
    pub(super) addresses: Vec<String>,
    pub(super) index: usize,
    pub(super) timeout: Duration,
    pub(super) wait_limit: Duration,
    traffic: Arc<Mutex<Traffic>>,
}

/// What the passes of a distributed fit cost one process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// The passes over all rows.
    pub passes: usize,
    /// The bytes that this process sent before the first pass, most of which are its part of a shared sample.
    pub setup_bytes: u64,
    /// The bytes that it sent from then on.
    pub pass_bytes: u64,
    /// The time spent in passes, waiting for the others included.
    pub pass_time: Duration,
}

impl Hosts {
    /// One process for each `"host:port"`, of which this is the one at `index`, counted from 0. It listens on
    /// its own entry alone.
    pub fn new(addresses: impl IntoIterator<Item: ToString>, index: usize) -> Self {
        Self {
            addresses: addresses.into_iter().map(|address| address.to_string().trim().to_owned()).collect(),
            index,
            timeout: Duration::from_secs(60),
            wait_limit: Duration::from_secs(3600),
            traffic: Arc::default(),
        }
    }

    /// `count` processes on this machine's loopback address, at ports 2101 and up.
    pub fn local(count: usize, index: usize) -> Self {
        Self::new((FIRST_LOCAL_PORT..).take(count).map(|port| format!("127.0.0.1:{port}")), index)
    }

    /// How long to wait for a process to join, or for a sign of life from one. The default is a minute.
    /// A process gives signs of life however long it computes.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: timeout.min(LONGEST_TIMEOUT), ..self }
    }

    /// How long to wait for a living process to finish reading its files, or one pass. The default is an hour.
    pub fn wait_limit(self, wait_limit: Duration) -> Self {
        Self { wait_limit, ..self }
    }

    /// The place of this process in the list.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The number of processes.
    pub fn count(&self) -> usize {
        self.addresses.len()
    }

    /// What the last fit on these hosts cost this process.
    pub fn traffic(&self) -> Traffic {
        *self.traffic.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn record(&self, traffic: Traffic) {
        *self.traffic.lock().unwrap_or_else(PoisonError::into_inner) = traffic;
    }

    pub(super) fn peer(&self, index: usize) -> Peer {
        Peer { index, address: self.addresses[index].clone() }
    }

    pub(super) fn check(&self) -> Result<()> {
        let has_port = |address: &str| {
            let parts = address.rsplit_once(':');
            parts.is_some_and(|(host, port)| !host.is_empty() && port.parse().is_ok_and(|port: u16| port > 0))
        };
        let mut seen = rustc_hash::FxHashSet::default();
        let problem = if self.index >= self.count() {
            format!("there are {}, so the index must be below that, and is {}", self.count(), self.index)
        } else if let Some(address) = self.addresses.iter().find(|address| !has_port(address)) {
            format!("`{address}` is not a host and a port, as in `10.0.0.7:2101`")
        } else if let Some(address) = self.addresses.iter().find(|address| !seen.insert(*address)) {
            format!("`{address}` is listed twice; give each process its own port")
        } else if self.timeout < SHORTEST_TIMEOUT {
            format!("the timeout is {:?}, and must be at least {SHORTEST_TIMEOUT:?}", self.timeout)
        } else {
            return Ok(());
        };
        Err(DistributedError::InvalidHosts { problem }.into())
    }
}
