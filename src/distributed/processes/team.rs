//! The processes of one fit, acting together. An error in any of them ends the fit in all.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::connect::connect;
use super::dataflow::Dataflow;
use super::hosts::{Hosts, Traffic};
use super::link::{Fault, Health};
use crate::error::DistributedError;
use crate::likelihood::Sums;
use crate::{Error, Result};

/// What a round is for. Processes that meet for different things are out of step.
#[derive(Clone, Copy, PartialEq, Serialize, serde::Deserialize)]
pub(super) enum Topic {
    Setting,
    Header,
    Survey,
    Sample,
    Start,
    Pass,
    Result,
}

/// Why there are no more rounds. Every process comes to the same end in the same round, or meets a fault.
enum End {
    Fault(Fault),
    Failed(usize, String),
    OutOfStep(usize),
}

pub(crate) struct Team<'h> {
    pub(super) hosts: &'h Hosts,
    dataflow: Option<Dataflow>,
    health: Arc<Health>,
    end: RefCell<Option<End>>,
    traffic: Cell<Traffic>,
}

impl<'h> Team<'h> {
    /// Does `work` in every process. It is `Ok` only where all succeed, with the same `digest`.
    pub(crate) fn run<T>(
        hosts: &'h Hosts,
        work: impl FnOnce(&Self) -> Result<T>,
        digest: impl FnOnce(&T) -> String,
    ) -> Result<T> {
        hosts.check()?;
        let health = Arc::<Health>::default();
        let dataflow = Dataflow::start(hosts, connect(hosts)?, health.clone())
            .map_err(|source| DistributedError::Network { peer: hosts.peer(hosts.index), source })?;
        let (end, traffic) = Default::default();
        let team = Self { hosts, dataflow: Some(dataflow), health, end, traffic };
        let result = work(&team).inspect_err(|error| team.fail(error))?;
        let digests = team.gather(Topic::Result, &digest(&result))?;
        team.check_in_step(&digests, PartialEq::eq)?;
        Ok(result)
    }

    /// Checks that every process has the same value of each aspect.
    pub(crate) fn agree(&self, aspects: &[(&'static str, String)]) -> Result<()> {
        let values: Vec<String> = aspects.iter().map(|(_, value)| value.clone()).collect();
        for (index, others) in self.gather(Topic::Setting, &values)?.into_iter().enumerate() {
            if let Some(((aspect, ours), theirs)) =
                aspects.iter().zip(others).find(|(own, other)| own.1 != *other)
            {
                let peer = self.hosts.peer(index);
                return Err(DistributedError::Mismatch { peer, aspect, theirs, ours: ours.clone() }.into());
            }
        }
        Ok(())
    }

    /// Every process's `note`, in the order of the list.
    pub(super) fn gather<N: Serialize + DeserializeOwned>(&self, topic: Topic, note: &N) -> Result<Vec<N>> {
        Ok(self.meet(topic, note, Sums::default())?.0)
    }

    /// One pass: the notes and the total of the sums that `compute` gives in every process.
    pub(super) fn pass<N: Serialize + DeserializeOwned>(
        &self,
        compute: impl FnOnce() -> Result<(N, Sums)>,
    ) -> Result<(Vec<N>, Sums)> {
        let (began, mut traffic) = (Instant::now(), self.traffic.get());
        let (note, sums) = compute().inspect_err(|error| self.fail(error))?;
        if traffic.passes == 0 {
            traffic.setup_bytes = self.health.bytes_sent();
        }
        let outcome = self.meet(Topic::Pass, &note, sums);
        traffic.passes += 1;
        traffic.pass_time += began.elapsed();
        self.traffic.set(traffic);
        outcome
    }

    /// Fails once a process is known to be gone, so that long work need not be finished in vain.
    pub(super) fn check_health(&self) -> Result<()> {
        self.health.fault().map_or(Ok(()), |fault| Err(self.end_with(End::Fault(fault))))
    }

    pub(super) fn check_in_step<N>(&self, notes: &[N], alike: impl Fn(&N, &N) -> bool) -> Result<()> {
        let differs = |note| !alike(&notes[self.hosts.index], note);
        match notes.iter().position(differs) {
            Some(index) => Err(DistributedError::OutOfStep { peer: self.hosts.peer(index) }.into())
                .inspect_err(|error| self.fail(error)),
            None => Ok(()),
        }
    }

    fn meet<N: Serialize + DeserializeOwned>(
        &self,
        topic: Topic,
        note: &N,
        sums: Sums,
    ) -> Result<(Vec<N>, Sums)> {
        let (notes, total) = self.round(Ok((topic, encode(note))), sums)?;
        let decode = |(index, (own, bytes)): (usize, &(Topic, Vec<u8>))| {
            let note = bincode::deserialize(bytes).ok().filter(|_| *own == topic);
            note.ok_or_else(|| self.end_with(End::OutOfStep(index)))
        };
        Ok((notes.iter().enumerate().map(decode).collect::<Result<_>>()?, total))
    }

    /// Tells the others, who hear of it in their next round.
    fn fail(&self, error: &Error) {
        self.round(Err(error.to_string()), Sums::default()).ok();
    }

    fn round(&self, note: Result<Said, String>, sums: Sums) -> Result<(Vec<Said>, Sums)> {
        if let Some(end) = &*self.end.borrow() {
            return Err(self.explain(end));
        }
        let Some((notes, total)) = self.dataflow.as_ref().and_then(|flow| flow.round(encode(&note), sums))
        else {
            let fault = self.health.fault().unwrap_or(Fault::Lost(self.hosts.index));
            return Err(self.end_with(End::Fault(fault)));
        };
        let decode = |(index, bytes): (usize, &Vec<u8>)| match bincode::deserialize(bytes) {
            Ok(Ok(said)) => Ok(said),
            Ok(Err(message)) => Err(self.end_with(End::Failed(index, message))),
            Err(_) => Err(self.end_with(End::OutOfStep(index))),
        };
        Ok((notes.iter().enumerate().map(decode).collect::<Result<_>>()?, total))
    }

    fn end_with(&self, end: End) -> Error {
        self.explain(self.end.borrow_mut().get_or_insert(end))
    }

    fn explain(&self, end: &End) -> Error {
        let peer = |index| self.hosts.peer(index);
        Error::from(match *end {
            End::Fault(Fault::Lost(index)) => DistributedError::Lost { peer: peer(index) },
            End::Fault(Fault::Stalled(index, timeout)) => {
                DistributedError::Stalled { peer: peer(index), timeout }
            }
            End::Fault(Fault::Overdue(index, limit)) => {
                DistributedError::Overdue { peer: peer(index), limit }
            }
            End::Failed(index, ref message) => {
                DistributedError::Failed { peer: peer(index), message: message.clone() }
            }
            End::OutOfStep(index) => DistributedError::OutOfStep { peer: peer(index) },
        })
    }
}

impl Drop for Team<'_> {
    fn drop(&mut self) {
        // A panic in the user's function must not leave the others waiting.
        if std::thread::panicking() {
            self.health.report(Fault::Lost(self.hosts.index));
        }
        if let Some(dataflow) = self.dataflow.take() {
            dataflow.close();
        }
        let traffic = self.traffic.get();
        self.hosts.record(Traffic { pass_bytes: self.health.bytes_sent() - traffic.setup_bytes, ..traffic });
    }
}

/// A topic, and the encoded note on it.
type Said = (Topic, Vec<u8>);

fn encode(note: &impl Serialize) -> Vec<u8> {
    bincode::serialize(note).expect("notes are plain data of known length")
}
