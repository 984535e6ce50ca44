//! How a rank joins a job, and what it and the launcher tell each other.
//!
//! The launcher hands each rank the job's memory and one end of a channel as inherited descriptors,
//! and names them in an environment variable. Neither has an address, so no other process can join.

use std::io::{self, ErrorKind, Read, Write};
use std::marker::PhantomData;
use std::net::TcpListener;
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use mpj_engine::diagnosis::Finding;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::os::{self, Channel, Inheritable, SharedMemory};

/// Holds `version channel memory rank size strict`, and with several hosts `roster listener`.
/// All versions keep the first two.
const VARIABLE: &str = "MPJ_JOB";
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The most bytes of one message.
const LIMIT: usize = 16 << 20;
const ENCODING: bincode::config::Configuration<
    bincode::config::LittleEndian,
    bincode::config::Varint,
    bincode::config::Limit<LIMIT>,
> = bincode::config::standard().with_limit();

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FromRank {
    /// Its JVM has started, and runs the program.
    Joined,
    /// End the job. The launcher prints the first such message, after the rank's number.
    Abort { code: i32, message: String },
    /// What was unfinished at the end, a line each. The launcher adds the rank's number.
    Leftovers(Vec<String>),
    /// For the job's examiner.
    Finding(Finding),
    /// Only under `-profile`.
    Profile(mpj_profile::Part),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToRank {
    /// Send a [`Finding::Answer`].
    Describe,
}

/// A rank's end of its link to the launcher.
pub type Link = LinkEnd<FromRank, ToRank>;

/// The launcher's end of its link to one rank.
pub type LauncherLink = LinkEnd<ToRank, FromRank>;

/// Sends `Out` and receives `In`, from any threads.
#[derive(Debug)]
pub struct LinkEnd<Out, In> {
    channel: Channel,
    sending: Mutex<()>,
    receiving: Mutex<()>,
    messages: PhantomData<fn(Out) -> In>,
}

impl<Out: Serialize, In: DeserializeOwned> LinkEnd<Out, In> {
    fn new(channel: Channel) -> Self {
        Self { channel, sending: Mutex::new(()), receiving: Mutex::new(()), messages: PhantomData }
    }

    pub fn send(&self, message: &Out) -> io::Result<()> {
        let _turn = self.sending.lock().unwrap_or_else(PoisonError::into_inner);
        write_message(&mut &self.channel, message)
    }

    /// Gives `None` if no message comes within `limit`, and an error once the other end is gone.
    pub fn receive(&self, limit: Option<Duration>) -> io::Result<Option<In>> {
        let _turn = self.receiving.lock().unwrap_or_else(PoisonError::into_inner);
        if !os::wait_readable(&self.channel, limit)? {
            return Ok(None);
        }
        read_message(&mut &self.channel).map(Some)
    }

    /// Makes `receive` fail once it has given the messages that are on their way.
    pub fn close(&self) {
        os::close_channel(&self.channel);
    }
}

/// Both ends of a link, for a rank that another program launched.
pub fn link_within_process() -> io::Result<(Link, LauncherLink)> {
    Channel::pair().map(|(rank, launcher)| (Link::new(rank), LauncherLink::new(launcher)))
}

pub fn write_message(sink: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let body = encode(message)?;
    sink.write_all(&[&(within_limit(body.len())? as u32).to_le_bytes()[..], &body].concat())
}

pub fn read_message<T: DeserializeOwned>(source: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 4];
    source.read_exact(&mut length)?;
    let mut body = vec![0; within_limit(u32::from_le_bytes(length) as usize)?];
    source.read_exact(&mut body)?;
    decode(&body)
}

pub(crate) fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    bincode::serde::encode_to_vec(message, ENCODING).map_err(io::Error::other)
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    bincode::serde::decode_from_slice(bytes, ENCODING).map(|(message, _)| message).map_err(io::Error::other)
}

fn within_limit(length: usize) -> io::Result<usize> {
    if length > LIMIT {
        return Err(io::Error::new(ErrorKind::InvalidData, "a control message is too long"));
    }
    Ok(length)
}

/// A rank's place in a job.
#[derive(Debug)]
pub struct Membership {
    pub rank: u32,
    pub size: u32,
    /// Every standard send is synchronous.
    pub strict: bool,
    pub memory: SharedMemory,
    pub link: Link,
    /// With several hosts: the memory of this host's roster, and where this rank listens.
    pub network: Option<(SharedMemory, TcpListener)>,
}

#[derive(Debug, thiserror::Error)]
pub enum JoinError {
    #[error(
        "the launcher is mpj-rs {launcher}, but this rank loaded mpj-rs {VERSION}. Use the launcher, the \
         jar and the native library of one release"
    )]
    Version { launcher: String },
    #[error("cannot join the job: the variable {VARIABLE} was changed after the launcher set it")]
    Malformed,
    #[error("cannot join the job: {0}")]
    Io(#[from] io::Error),
}

/// Joins the job whose launcher started this process, if one did. Call it once.
pub fn join() -> Result<Option<Membership>, JoinError> {
    let membership = std::env::var(VARIABLE).map_or(Ok(None), |ticket| redeem(&ticket))?;
    if let Some(Membership { link, .. }) = &membership {
        os::heed_termination()?;
        // Without a launcher to tell, this process is about to be ended.
        let _ = link.send(&FromRank::Joined);
    }
    Ok(membership)
}

fn redeem(ticket: &str) -> Result<Option<Membership>, JoinError> {
    let fields: Vec<&str> = ticket.split(' ').collect();
    let [version, channel, rest @ ..] = &fields[..] else { return Ok(None) };
    let Some(channel) = os::claim(channel)? else { return Ok(None) };
    if *version != VERSION {
        return Err(JoinError::Version { launcher: version.to_string() });
    }
    let [memory, rank, size, strict, network @ ..] = rest else { return Err(JoinError::Malformed) };
    let claim = |name| os::claim(name)?.ok_or(JoinError::Malformed);
    let network = match network {
        [] => None,
        [roster, listener] => Some((SharedMemory::map(claim(roster)?)?, claim(listener)?.into())),
        _ => return Err(JoinError::Malformed),
    };
    match (os::claim(memory)?, rank.parse(), size.parse(), strict.parse()) {
        (Some(memory), Ok(rank), Ok(size), Ok(strict)) if rank < size => {
            let (memory, link) = (SharedMemory::map(memory)?, Link::new(channel.into()));
            Ok(Some(Membership { rank, size, strict, memory, link, network }))
        }
        _ => Err(JoinError::Malformed),
    }
}

/// What lets one process join. Drop it as soon as that process has started, or others inherit it too.
#[derive(Debug)]
pub struct Invitation {
    ticket: String,
    descriptors: Vec<Inheritable>,
}

impl Invitation {
    pub fn new(
        rank: u32,
        size: u32,
        strict: bool,
        memory: &SharedMemory,
    ) -> io::Result<(Self, LauncherLink)> {
        let (ours, theirs) = Channel::pair()?;
        let (channel, memory) = (Inheritable::new(&theirs)?, Inheritable::new(memory)?);
        let ticket = format!("{VERSION} {} {} {rank} {size} {strict}", channel.name(), memory.name());
        Ok((Self { ticket, descriptors: vec![channel, memory] }, LauncherLink::new(ours)))
    }

    pub fn add_network(&mut self, roster: &SharedMemory, listener: &TcpListener) -> io::Result<()> {
        for descriptor in [Inheritable::new(roster)?, Inheritable::new(listener)?] {
            self.ticket += &format!(" {}", descriptor.name());
            self.descriptors.push(descriptor);
        }
        Ok(())
    }

    pub fn extend_to(&self, command: &mut Command) {
        command.env(VARIABLE, &self.ticket);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn invite() -> (Invitation, LauncherLink) {
        Invitation::new(2, 3, true, &SharedMemory::create(4096).unwrap()).unwrap()
    }

    #[test]
    fn a_rank_joins_and_talks_until_the_launcher_is_gone() {
        let (invitation, launcher) = invite();
        let rank = redeem(&invitation.ticket).unwrap().unwrap();
        assert_eq!((rank.rank, rank.size, rank.strict, rank.memory.size()), (2, 3, true, 4096));

        let abort = FromRank::Abort { code: 3, message: "größe".into() };
        rank.link.send(&abort).unwrap();
        assert_eq!(launcher.receive(None).unwrap(), Some(abort));
        assert_eq!(rank.link.receive(Some(Duration::from_millis(1))).unwrap(), None);
        launcher.send(&ToRank::Describe).unwrap();
        drop(launcher);
        assert_eq!(rank.link.receive(None).unwrap(), Some(ToRank::Describe));
        assert!(rank.link.receive(None).is_err());
    }

    #[test]
    fn another_version_is_refused() {
        let (invitation, _launcher) = invite();
        let error = redeem(&invitation.ticket.replacen(VERSION, "9.9.9", 1)).unwrap_err().to_string();
        assert!(error.contains("9.9.9") && error.contains(VERSION), "{error}");
    }

    #[test]
    fn a_ticket_without_its_descriptors_is_no_job() {
        let ticket = invite().0.ticket;
        assert!(redeem(&ticket).unwrap().is_none());
        assert!(redeem("").unwrap().is_none());
    }

    #[test]
    fn overlong_messages_are_refused_at_both_ends() {
        let (invitation, launcher) = invite();
        let link = redeem(&invitation.ticket).unwrap().unwrap().link;
        assert!(link.send(&FromRank::Leftovers(vec!["x".repeat(LIMIT)])).is_err());
        (&link.channel).write_all(&u32::MAX.to_le_bytes()).unwrap();
        assert_eq!(launcher.receive(None).unwrap_err().kind(), ErrorKind::InvalidData);
    }
}
