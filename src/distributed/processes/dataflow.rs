//! The all-reduce, as a timely dataflow on a thread of its own.
//!
//! A round is a reduce-scatter and then an all-gather: every process sends the jth slice of its sums to process
//! j, which adds them in the order of the list and sends the total to all. Each process so sends two copies of
//! its sums, however many processes there are.
//!
//! A stage is complete when it has heard from everyone. Counting, unlike a frontier, also tells who is late.
//! No process can start a round before all have finished the first stage of the last, so rounds never mix.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::{Allocator, Hooks};
use timely::dataflow::InputHandleVec;
use timely::dataflow::operators::vec::Map;
use timely::dataflow::operators::{Exchange, Input, Inspect};
use timely::worker::Worker;

use super::connect::Connections;
use super::hosts::Hosts;
use super::link::{Fault, Health, Link};
use super::slice::Slice;
use crate::likelihood::Sums;

/// A process shows that it is alive this many times within the timeout.
const BEATS_PER_TIMEOUT: u32 = 8;
/// How often the worker looks for faults when nothing wakes it.
const POLL: Duration = Duration::from_millis(20);

/// Anything besides sums that a process tells all the others in a round.
type Note = Vec<u8>;

#[derive(Clone, Serialize, Deserialize)]
enum Message {
    Contribution {
        from: usize,
        note: Note,
        slice: Slice,
    },
    Beat,
    /// The sender is leaving for this reason, so that its leaving is not taken for the cause.
    Farewell(Fault),
}

/// What has come from each process in one stage.
struct Inbox<T>(Vec<Option<T>>);

impl<T> Inbox<T> {
    fn new(count: usize) -> Self {
        Self((0..count).map(|_| None).collect())
    }

    fn first_missing(&self) -> Option<usize> {
        self.0.iter().position(Option::is_none)
    }

    fn take_if_full(&mut self) -> Option<Vec<T>> {
        self.first_missing().is_none().then(|| self.0.iter_mut().filter_map(Option::take).collect())
    }
}

struct Round {
    contributions: Inbox<(Note, Slice)>,
    /// Filled when the contributions are complete.
    notes: Vec<Note>,
    totals: Inbox<Slice>,
}

/// The handle of the thread that runs the dataflow.
pub(super) struct Dataflow {
    requests: Sender<(Note, Sums)>,
    results: Receiver<(Vec<Note>, Sums)>,
    thread: JoinHandle<()>,
}

impl Dataflow {
    pub(super) fn start(
        hosts: &Hosts,
        connections: Connections,
        health: Arc<Health>,
    ) -> std::io::Result<Self> {
        let link = |(peer, socket): (usize, Option<_>)| {
            socket.map(|socket| Link::new(socket, peer, hosts.timeout, health.clone())).transpose()
        };
        let links = connections.sockets.into_iter().enumerate().map(link).collect::<Result<_, _>>()?;
        let hooks = Hooks::default();
        let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
        let (mut builders, guard) = initialize_networking_from_sockets(local, links, hosts.index, 1, hooks)?;
        let ((requests, asked), (answers, results)) = (mpsc::channel(), mpsc::channel());
        let beat = connections.least_timeout / BEATS_PER_TIMEOUT;
        let server = Server { asked, answers, health, beat, wait_limit: hosts.wait_limit };
        let thread = thread::Builder::new().name("hessia:dataflow".to_owned()).spawn(move || {
            let allocator = Allocator::Tcp(builders.swap_remove(0).build());
            server.run(Worker::new(timely::WorkerConfig::default(), allocator, None));
            // This waits until all that was sent has left.
            drop(guard);
        })?;
        Ok(Self { requests, results, thread })
    }

    /// Every process's note and the total of their sums, or `None` after a fault.
    pub(super) fn round(&self, note: Note, sums: Sums) -> Option<(Vec<Note>, Sums)> {
        self.requests.send((note, sums)).ok()?;
        self.thread.thread().unpark();
        self.results.recv().ok()
    }

    pub(super) fn close(self) {
        drop(self.requests);
        self.thread.thread().unpark();
        self.thread.join().ok();
    }
}

struct Server {
    asked: Receiver<(Note, Sums)>,
    answers: Sender<(Vec<Note>, Sums)>,
    health: Arc<Health>,
    beat: Duration,
    wait_limit: Duration,
}

impl Server {
    fn run(self, mut worker: Worker) {
        let (own, count) = (worker.index(), worker.peers());
        let round = Round { contributions: Inbox::new(count), notes: Vec::new(), totals: Inbox::new(count) };
        let round = Rc::new(RefCell::new(round));
        let mut input = self.build(&mut worker, &round);
        let mut send = |message: &dyn Fn(usize) -> Message| {
            (0..count).for_each(|to| input.send((to, message(to))));
            input.advance_to(input.time() + 1);
        };
        let (mut last_sent, mut waiting_since) = (Instant::now(), None);
        while self.health.fault().is_none() {
            match self.asked.try_recv() {
                Ok((note, sums)) => {
                    let slice = |to| Slice::new(&sums, to, count);
                    send(&|to| Message::Contribution { from: own, note: note.clone(), slice: slice(to) });
                    last_sent = Instant::now();
                    waiting_since = Some(last_sent);
                }
                Err(TryRecvError::Empty) if last_sent.elapsed() >= self.beat => {
                    send(&|_| Message::Beat);
                    last_sent = Instant::now();
                }
                Err(TryRecvError::Empty) => {}
                Err(TryRecvError::Disconnected) => break,
            }
            worker.step_or_park(Some(POLL.min(self.beat)));
            let round = &mut *round.borrow_mut();
            if let Some(totals) = round.totals.take_if_full() {
                waiting_since = None;
                self.answers.send((std::mem::take(&mut round.notes), Slice::join(totals))).ok();
            } else if waiting_since.is_some_and(|since| since.elapsed() > self.wait_limit) {
                let late = match round.notes.is_empty() {
                    true => round.contributions.first_missing(),
                    false => round.totals.first_missing(),
                };
                self.health.report(Fault::Overdue(late.unwrap_or(own), self.wait_limit));
            }
        }
        if let Some(fault) = self.health.fault() {
            send(&|_| Message::Farewell(fault));
            worker.step();
        }
    }

    fn build(
        &self,
        worker: &mut Worker,
        round: &Rc<RefCell<Round>>,
    ) -> InputHandleVec<u64, (usize, Message)> {
        let (own, count, health) = (worker.index(), worker.peers(), self.health.clone());
        let (scattered, gathered) = (round.clone(), round.clone());
        let reduce = move |(_, message): (usize, Message)| {
            let round = &mut *scattered.borrow_mut();
            match message {
                Message::Contribution { from, note, slice } => {
                    round.contributions.0[from] = Some((note, slice))
                }
                Message::Farewell(fault) => health.report(fault),
                Message::Beat => {}
            }
            let Some(contributions) = round.contributions.take_if_full() else { return Vec::new() };
            let slices;
            (round.notes, slices) = contributions.into_iter().unzip();
            let total = Slice::total(slices);
            (0..count).map(|to| (to, own, total.clone())).collect()
        };
        let mut input = InputHandleVec::new();
        worker.dataflow(|scope| {
            scope
                .input_from(&mut input)
                .exchange(|&(to, _): &(usize, Message)| to as u64)
                .flat_map(reduce)
                .exchange(|&(to, ..): &(usize, usize, Slice)| to as u64)
                .inspect(move |(_, from, total)| gathered.borrow_mut().totals.0[*from] = Some(total.clone()));
        });
        input
    }
}
