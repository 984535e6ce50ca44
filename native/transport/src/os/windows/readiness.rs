//! Finding the few sockets of many that can be read or written.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpStream, UdpSocket};
use std::os::windows::io::AsRawSocket;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use windows_sys::Win32::Networking::WinSock::{POLLRDNORM, POLLWRNORM, WSAPOLLFD, WSAPoll};

use super::handles::milliseconds;
use super::streams::Source;

/// A set of sockets, each known by a number. One is ready for as long as it has bytes to read, has
/// ended, or has room that was asked about. Any thread may use the set.
#[derive(Debug)]
pub struct Readiness {
    members: Mutex<Members>,
    /// The system is handed the set anew for each wait, so a change must end a wait that is under way.
    changes: (LocalSocket, LocalSocket),
}

#[derive(Debug, Default)]
struct Members {
    /// A copy of each socket, which a wait keeps open, and the events that make it ready.
    sockets: BTreeMap<u32, (Arc<TcpStream>, i16)>,
    /// The number of each original.
    numbers: BTreeMap<u64, u32>,
    is_awaited: bool,
}

impl Readiness {
    pub fn new() -> io::Result<Self> {
        Ok(Self { members: Mutex::default(), changes: LocalSocket::pair()? })
    }

    pub fn add(&self, socket: &TcpStream, number: u32) -> io::Result<()> {
        let copy = Arc::new(socket.try_clone()?);
        let mut members = self.change()?;
        members.sockets.insert(number, (copy, POLLRDNORM));
        members.numbers.insert(socket.as_raw_socket(), number);
        Ok(())
    }

    pub fn ask_about_room(&self, _: &TcpStream, number: u32, wanted: bool) -> io::Result<()> {
        let room = if wanted { POLLWRNORM } else { 0 };
        self.change()?.sockets.entry(number).and_modify(|(_, events)| *events = POLLRDNORM | room);
        Ok(())
    }

    pub fn remove(&self, socket: &TcpStream) -> io::Result<()> {
        let mut members = self.change()?;
        let number = members.numbers.remove(&socket.as_raw_socket());
        number.and_then(|number| members.sockets.remove(&number));
        Ok(())
    }

    fn change(&self) -> io::Result<MutexGuard<'_, Members>> {
        let mut members = self.members();
        if std::mem::take(&mut members.is_awaited) {
            self.changes.0.0.send(&[0])?;
        }
        Ok(members)
    }

    fn members(&self) -> MutexGuard<'_, Members> {
        self.members.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lists the ready sockets without waiting.
    pub fn list(&self, ready: &mut impl Extend<u32>) {
        let sockets = &self.members().sockets;
        let mut asked: Vec<_> = sockets.values().map(|(socket, events)| ask(&**socket, *events)).collect();
        if poll(&mut asked, Some(Duration::ZERO)).is_ok() {
            ready.extend(
                sockets.keys().zip(asked).filter(|(_, it)| it.revents != 0).map(|(number, _)| *number),
            );
        }
    }

    /// Waits until a socket is ready or `interruption` can be read, and tells which of the two hold. Only
    /// one thread may wait.
    pub fn wait(&self, interruption: &LocalSocket) -> io::Result<[bool; 2]> {
        loop {
            match self.wait_until_changed(interruption)? {
                [false, false] => {}
                outcome => return Ok(outcome),
            }
        }
    }

    fn wait_until_changed(&self, interruption: &LocalSocket) -> io::Result<[bool; 2]> {
        let mut members = self.members();
        members.is_awaited = true;
        let sockets: Vec<_> = members.sockets.values().cloned().collect();
        drop(members);
        let mut asked = vec![ask(&self.changes.1.0, POLLRDNORM), ask(&interruption.0, POLLRDNORM)];
        asked.extend(sockets.iter().map(|(socket, events)| ask(&**socket, *events)));
        let outcome = poll(&mut asked, None);
        self.members().is_awaited = false;
        outcome?;
        if asked[0].revents != 0 {
            self.changes.1.0.recv(&mut [0])?;
        }
        Ok([asked[2..].iter().any(|it| it.revents != 0), asked[1].revents != 0])
    }
}

fn ask(socket: &impl AsRawSocket, events: i16) -> WSAPOLLFD {
    WSAPOLLFD { fd: socket.as_raw_socket() as _, events, revents: 0 }
}

fn poll(asked: &mut [WSAPOLLFD], limit: Option<Duration>) -> io::Result<bool> {
    // SAFETY: the array has this many entries. No limit becomes -1, as this call wants it.
    match unsafe { WSAPoll(asked.as_mut_ptr(), asked.len() as u32, milliseconds(limit) as i32) } {
        ..0 => Err(io::Error::last_os_error()),
        count => Ok(count > 0),
    }
}

/// Carries single bytes between threads, and can be awaited together with other sockets.
#[derive(Debug)]
pub struct LocalSocket(UdpSocket);

impl LocalSocket {
    /// The two hear only each other.
    pub fn pair() -> io::Result<(Self, Self)> {
        let open = || UdpSocket::bind((Ipv4Addr::LOCALHOST, 0));
        let (first, second) = (open()?, open()?);
        first.connect(second.local_addr()?)?;
        second.connect(first.local_addr()?)?;
        Ok((Self(first), Self(second)))
    }

    pub fn set_nonblocking(&self, is_nonblocking: bool) -> io::Result<()> {
        self.0.set_nonblocking(is_nonblocking)
    }
}

impl Source for LocalSocket {
    fn wait_readable(&self, limit: Option<Duration>) -> io::Result<bool> {
        poll(&mut [ask(&self.0, POLLRDNORM)], limit)
    }
}

impl Read for &LocalSocket {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0.recv(bytes)
    }
}

impl Write for &LocalSocket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
