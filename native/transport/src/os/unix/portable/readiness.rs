//! Finding the few sockets of many that can be read or written, by asking about each.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::os::fd::{AsRawFd, RawFd};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::os::unix::Channel;
use crate::os::unix::streams::poll_all;

#[derive(Clone, Copy, Debug)]
struct Member {
    descriptor: RawFd,
    number: u32,
    events: i16,
}

/// A set of sockets, each known by a number. One is ready for as long as it has bytes to read, has
/// ended, or has room that was asked about. Any thread may use the set, and one may wait.
#[derive(Debug)]
pub struct Readiness {
    members: Mutex<Vec<Member>>,
    /// A byte from the first end to the second makes the waiting thread look at the members again.
    changes: (Channel, Channel),
}

impl Readiness {
    pub fn new() -> io::Result<Self> {
        let changes = Channel::pair()?;
        changes.0.set_nonblocking(true)?;
        Ok(Self { members: Mutex::default(), changes })
    }

    pub fn add(&self, socket: &TcpStream, number: u32) -> io::Result<()> {
        self.ask_about_room(socket, number, false)
    }

    pub fn ask_about_room(&self, socket: &TcpStream, number: u32, wanted: bool) -> io::Result<()> {
        let (descriptor, room) = (socket.as_raw_fd(), if wanted { libc::POLLOUT } else { 0 });
        self.replace(descriptor, Some(Member { descriptor, number, events: libc::POLLIN | room }));
        Ok(())
    }

    pub fn remove(&self, socket: &TcpStream) -> io::Result<()> {
        self.replace(socket.as_raw_fd(), None);
        Ok(())
    }

    fn replace(&self, descriptor: RawFd, member: Option<Member>) {
        let mut members = self.members();
        members.retain(|other| other.descriptor != descriptor);
        members.extend(member);
        // It fails only if changes are waiting already.
        let _ = (&self.changes.0).write(&[0]);
    }

    /// Lists the ready sockets without waiting.
    pub fn list(&self, ready: &mut impl Extend<u32>) {
        let members = self.members();
        let mut questions = questions(&members);
        if poll_all(&mut questions, Some(Duration::ZERO)).is_ok() {
            let answered = members.iter().zip(questions).filter(|(_, answer)| answer.revents != 0);
            ready.extend(answered.map(|(member, _)| member.number));
        }
    }

    /// Waits until a socket is ready or `interruption` can be read, and tells which of the two hold.
    pub fn wait(&self, interruption: &Channel) -> io::Result<[bool; 2]> {
        let own = [&self.changes.1, interruption].map(|channel| libc::pollfd {
            fd: channel.as_raw_fd(),
            events: libc::POLLIN,
            revents: 0,
        });
        loop {
            let mut all = [&own[..], &questions(&self.members())].concat();
            poll_all(&mut all, None)?;
            if all[0].revents == 0 {
                return Ok([all[2..].iter().any(|answer| answer.revents != 0), all[1].revents != 0]);
            }
            _ = (&self.changes.1).read(&mut [0; 1024])?;
        }
    }

    fn members(&self) -> MutexGuard<'_, Vec<Member>> {
        self.members.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn questions(members: &[Member]) -> Vec<libc::pollfd> {
    members.iter().map(|it| libc::pollfd { fd: it.descriptor, events: it.events, revents: 0 }).collect()
}
