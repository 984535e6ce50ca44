//! Finding the few sockets of many that can be read or written.

use std::io;
use std::net::TcpStream;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};

use crate::os::unix::Channel;
use crate::os::unix::inherit::check;
use crate::os::unix::streams::poll;

const BATCH: usize = 64;

/// A set of sockets, each known by a number. One is ready for as long as it has bytes to read, has
/// ended, or has room that was asked about. Any thread may use the set.
#[derive(Debug)]
pub struct Readiness(OwnedFd);

impl Readiness {
    pub fn new() -> io::Result<Self> {
        // SAFETY: the call touches no memory, and the descriptor is new, so nothing else owns it.
        Ok(Self(unsafe { OwnedFd::from_raw_fd(check(libc::epoll_create1(libc::EPOLL_CLOEXEC))?) }))
    }

    pub fn add(&self, socket: &TcpStream, number: u32) -> io::Result<()> {
        self.change(libc::EPOLL_CTL_ADD, socket, number, libc::EPOLLIN)
    }

    pub fn ask_about_room(&self, socket: &TcpStream, number: u32, wanted: bool) -> io::Result<()> {
        let room = if wanted { libc::EPOLLOUT } else { 0 };
        self.change(libc::EPOLL_CTL_MOD, socket, number, libc::EPOLLIN | room)
    }

    pub fn remove(&self, socket: &TcpStream) -> io::Result<()> {
        self.change(libc::EPOLL_CTL_DEL, socket, 0, 0)
    }

    fn change(&self, action: i32, socket: &TcpStream, number: u32, events: i32) -> io::Result<()> {
        let mut event = libc::epoll_event { events: events as u32, u64: number.into() };
        // SAFETY: the kernel only reads the event.
        check(unsafe { libc::epoll_ctl(self.0.as_raw_fd(), action, socket.as_raw_fd(), &mut event) })
            .map(drop)
    }

    /// Lists some of the ready sockets without waiting. Repeated calls get to all of them.
    pub fn list(&self, ready: &mut impl Extend<u32>) {
        let mut events = [libc::epoll_event { events: 0, u64: 0 }; BATCH];
        // SAFETY: the array has `BATCH` entries.
        let count = unsafe { libc::epoll_wait(self.0.as_raw_fd(), events.as_mut_ptr(), BATCH as _, 0) };
        ready.extend(events[..count.max(0) as usize].iter().map(|event| event.u64 as u32));
    }

    /// Waits until a socket is ready or `interruption` can be read, and tells which of the two hold.
    pub fn wait(&self, interruption: &Channel) -> io::Result<[bool; 2]> {
        poll([self.0.as_fd(), interruption.as_fd()], libc::POLLIN, None)
    }
}
