//! A socket as timely sees it. Timely's threads panic on a failed read or write, so a link never fails: it
//! notes the fault, and makes the stream look as if it had been closed in good order.

use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use timely::communication::allocator::zero_copy::stream::Stream;
use timely::communication::networking::MessageHeader;

/// Six words. A header of zeros ends a stream.
const HEADER_BYTES: usize = 48;

/// Why the processes cannot go on, with the index of the one at fault.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Fault {
    Lost(usize),
    Stalled(usize, Duration),
    Overdue(usize, Duration),
}

/// What all threads of a process know of its connections.
#[derive(Default)]
pub(super) struct Health {
    fault: OnceLock<Fault>,
    bytes_sent: AtomicU64,
}

impl Health {
    /// Only the first fault counts, as later ones follow from it.
    pub(super) fn report(&self, fault: Fault) {
        self.fault.get_or_init(|| fault);
    }

    pub(super) fn fault(&self) -> Option<Fault> {
        self.fault.get().copied()
    }

    pub(super) fn bytes_sent(&self) -> u64 {
        self.bytes_sent.load(Ordering::Relaxed)
    }
}

#[derive(Clone)]
pub(super) struct Link {
    socket: Arc<TcpStream>,
    peer: usize,
    timeout: Duration,
    health: Arc<Health>,
    /// Timely gets whole messages only, so that the stream can be ended after any of them.
    message: Cursor<Vec<u8>>,
    ended: bool,
}

impl Link {
    pub(super) fn new(
        socket: TcpStream,
        peer: usize,
        timeout: Duration,
        health: Arc<Health>,
    ) -> io::Result<Self> {
        socket.set_read_timeout(Some(timeout))?;
        socket.set_write_timeout(Some(timeout))?;
        Ok(Self { socket: socket.into(), peer, timeout, health, message: Cursor::default(), ended: false })
    }

    fn next_message(&self) -> io::Result<Vec<u8>> {
        let mut message = vec![0; HEADER_BYTES];
        (&*self.socket).read_exact(&mut message)?;
        // The fifth word of a `MessageHeader` is the length of what follows.
        let length = u64::from_be_bytes(message.as_chunks().0[4]);
        (&*self.socket).take(length).read_to_end(&mut message)?;
        MessageHeader::try_read(&message).map(|_| message).ok_or_else(|| ErrorKind::UnexpectedEof.into())
    }

    /// Also wakes whichever other thread is waiting on the socket.
    fn give_up(&self, error: &io::Error) {
        self.health.report(match error.kind() {
            ErrorKind::WouldBlock | ErrorKind::TimedOut => Fault::Stalled(self.peer, self.timeout),
            _ => Fault::Lost(self.peer),
        });
        self.socket.shutdown(Shutdown::Both).ok();
    }
}

impl Read for Link {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.message.position() == self.message.get_ref().len() as u64 && !self.ended {
            let message = self.next_message().inspect_err(|error| self.give_up(error));
            self.message = Cursor::new(message.unwrap_or_else(|_| vec![0; HEADER_BYTES]));
            self.ended = self.message.get_ref().len() == HEADER_BYTES;
        }
        self.message.read(buffer)
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.health.bytes_sent.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        if let Err(error) = (&*self.socket).write_all(bytes) {
            self.give_up(&error);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Link {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(self.clone())
    }

    /// The socket blocks from the greeting on, which is all that timely asks for.
    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.socket.shutdown(how).or(Ok(()))
    }
}
