//! Opens a socket to every other process, within the timeout. Each process calls those before it in the list.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use super::hosts::Hosts;
use crate::Result;
use crate::error::DistributedError;

/// Tells this protocol from whatever else may call or answer on a port.
const MAGIC: &[u8; 8] = b"hessia/1";
const RETRY_PAUSE: Duration = Duration::from_millis(10);
/// One attempt to call, or to hear a caller out, takes at most this long.
const ATTEMPT: Duration = Duration::from_secs(2);

/// What each end of a new connection says first.
#[derive(Clone, Copy)]
struct Greeting {
    index: usize,
    count: usize,
    /// The longest silence that this process puts up with.
    timeout: Duration,
}

impl Greeting {
    /// Says `self`, and hears the other end.
    fn exchange(self, mut socket: &TcpStream, patience: Duration) -> io::Result<Self> {
        socket.set_nonblocking(false)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(patience))?;
        let words = [self.index as u64, self.count as u64, self.timeout.as_millis() as u64];
        socket.write_all([[*MAGIC].as_slice(), &words.map(u64::to_le_bytes)].concat().as_flattened())?;
        let mut heard = [[0; 8]; 4];
        socket.read_exact(heard.as_flattened_mut())?;
        let [_, index, count, timeout] = heard.map(u64::from_le_bytes);
        let other =
            Self { index: index as usize, count: count as usize, timeout: Duration::from_millis(timeout) };
        if heard[0] == *MAGIC { Ok(other) } else { Err(io::ErrorKind::InvalidData.into()) }
    }
}

pub(super) struct Connections {
    /// By process; `None` for this one.
    pub(super) sockets: Vec<Option<TcpStream>>,
    /// The shortest timeout of any process.
    pub(super) least_timeout: Duration,
}

struct Meeting<'h> {
    hosts: &'h Hosts,
    own: Greeting,
    deadline: Instant,
    abandoned: AtomicBool,
}

type Contact = (TcpStream, Greeting);

pub(super) fn connect(hosts: &Hosts) -> Result<Connections> {
    let network = |source| DistributedError::Network { peer: hosts.peer(hosts.index), source };
    let listener = TcpListener::bind(&hosts.addresses[hosts.index]).map_err(network)?;
    listener.set_nonblocking(true).map_err(network)?;
    let own = Greeting { index: hosts.index, count: hosts.count(), timeout: hosts.timeout };
    let meeting = &Meeting { hosts, own, deadline: Instant::now() + hosts.timeout, abandoned: false.into() };
    let contacts = thread::scope(|scope| {
        let calls: Vec<_> = (0..hosts.index).map(|index| scope.spawn(move || meeting.call(index))).collect();
        let callers = meeting.answer(&listener);
        let called = calls.into_iter().map(|call| call.join().unwrap_or(Ok(None)));
        Ok::<Vec<_>, crate::Error>(
            called.collect::<Result<Vec<_>>>()?.into_iter().chain([None]).chain(callers?).collect(),
        )
    })?;
    let absent = (0..hosts.count()).filter(|&index| index != hosts.index && contacts[index].is_none());
    let peers: Vec<_> = absent.map(|index| hosts.peer(index)).collect();
    if !peers.is_empty() {
        return Err(DistributedError::Absent { peers, timeout: hosts.timeout }.into());
    }
    let timeouts = contacts.iter().flatten().map(|(_, greeting)| greeting.timeout);
    let least_timeout = timeouts.fold(hosts.timeout, Duration::min);
    let sockets = contacts.into_iter().map(|contact| Some(contact?.0)).collect();
    Ok(Connections { sockets, least_timeout })
}

impl Meeting<'_> {
    fn time_left(&self) -> Option<Duration> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        (!left.is_zero() && !self.abandoned.load(Ordering::Relaxed)).then_some(left)
    }

    fn call(&self, index: usize) -> Result<Option<Contact>> {
        let attempt = |address| {
            let socket = TcpStream::connect_timeout(&address, self.time_left()?.min(ATTEMPT)).ok()?;
            // A call to an unused port of the same machine can be connected to itself.
            socket.local_addr().ok().filter(|own| *own != address)?;
            let greeting = self.own.exchange(&socket, self.time_left()?).ok()?;
            Some((socket, greeting))
        };
        let mut pause = RETRY_PAUSE;
        while let Some(left) = self.time_left() {
            let resolved = self.hosts.addresses[index].to_socket_addrs();
            if let Some(contact) = resolved.into_iter().flatten().find_map(attempt) {
                return self.check(contact.1, contact.1.index == index).map(|()| Some(contact));
            }
            thread::sleep(pause.min(left));
            pause = (2 * pause).min(self.hosts.timeout.min(ATTEMPT) / 10);
        }
        Ok(None)
    }

    /// The processes after this one, in order.
    fn answer(&self, listener: &TcpListener) -> Result<Vec<Option<Contact>>> {
        let first = self.own.index + 1;
        let mut callers: Vec<Option<Contact>> = (first..self.own.count).map(|_| None).collect();
        while let Some(left) = self.time_left().filter(|_| callers.iter().any(Option::is_none)) {
            let Ok((socket, _)) = listener.accept() else {
                thread::sleep(RETRY_PAUSE);
                continue;
            };
            let Ok(greeting) = self.own.exchange(&socket, left.min(ATTEMPT)) else { continue };
            let place = greeting.index.checked_sub(first).and_then(|place| callers.get_mut(place));
            self.check(greeting, place.is_some())?;
            // A process that was started again takes the place of its former self.
            if let Some(place) = place {
                *place = Some((socket, greeting));
            }
        }
        Ok(callers)
    }

    fn check(&self, other: Greeting, in_its_place: bool) -> Result<()> {
        if in_its_place && other.count == self.own.count {
            return Ok(());
        }
        self.abandoned.store(true, Ordering::Relaxed);
        let problem = format!(
            "process {} of {} met one that calls itself process {} of {} in the wrong place; give all the same \
             list, in the same order",
            self.own.index, self.own.count, other.index, other.count
        );
        Err(DistributedError::InvalidHosts { problem }.into())
    }
}
