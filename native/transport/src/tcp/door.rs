//! Connections whose two ends have proved that they know the job's secret, which never travels.
//!
//! The listener sends a challenge. The caller answers with a challenge of its own, its number and a
//! proof. The listener ends with its verdict and a proof. Each message has a fixed length.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{fmt, thread};

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use socket2::{Domain, SockRef, Socket, TcpKeepalive, Type};

use super::spawn;

const CONNECT_LIMIT: Duration = Duration::from_secs(8);
/// How long a caller may stay silent before it has proved itself.
const SILENCE_LIMIT: Duration = Duration::from_secs(10);
/// Past this many unproved callers the oldest is dropped, so that strays cannot shut the job out.
const MOST_UNPROVED: usize = 128;
const BACKLOG: i32 = 4096;

/// An idle connection whose other end has vanished fails after 20 seconds.
const KEEPALIVE: TcpKeepalive =
    TcpKeepalive::new().with_time(Duration::from_secs(5)).with_interval(Duration::from_secs(3));
const KEEPALIVE_RETRIES: u32 = 5;

type Challenge = [u8; 16];
type Proof = [u8; 32];

#[derive(Clone, Serialize, Deserialize)]
pub struct Secret([u8; 32]);

impl Secret {
    pub fn new() -> io::Result<Self> {
        random().map(Self)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("Secret")
    }
}

fn random<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(bytes)
}

/// What both proofs of one connection cover.
struct Exchange<'a> {
    secret: &'a Secret,
    challenges: [Challenge; 2],
    caller: [u8; 4],
    listener: u32,
}

impl Exchange<'_> {
    /// The caller's proof has no verdict, so neither proof can stand in for the other.
    fn mac(&self, verdict: &[u8]) -> Hmac<Sha256> {
        let mac = Hmac::<Sha256>::new_from_slice(&self.secret.0).expect("a key may have any length");
        let parts = [self.challenges.as_flattened(), &self.caller, &self.listener.to_le_bytes(), verdict];
        parts.into_iter().fold(mac, Mac::chain_update)
    }

    fn prove(&self, verdict: &[u8]) -> Proof {
        self.mac(verdict).finalize().into_bytes().into()
    }

    fn verify(&self, verdict: &[u8], proof: &Proof) -> io::Result<()> {
        let stranger = |_| io::Error::new(ErrorKind::PermissionDenied, "something else answers there");
        self.mac(verdict).verify_slice(proof).map_err(stranger)
    }
}

fn read<const N: usize>(mut stream: &TcpStream) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    stream.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn tune(stream: &TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    // Not every system lets the number of probes be chosen.
    let socket = SockRef::from(stream);
    socket
        .set_tcp_keepalive(&KEEPALIVE.with_retries(KEEPALIVE_RETRIES))
        .or_else(|_| socket.set_tcp_keepalive(&KEEPALIVE))
}

/// Listens on a free port, of loopback or of all interfaces.
pub fn listen(loopback_only: bool) -> io::Result<TcpListener> {
    let open = |address: SocketAddr| {
        let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
        if address.is_ipv6() {
            socket.set_only_v6(false)?;
        }
        socket.bind(&address.into())?;
        socket.listen(BACKLOG)?;
        Ok(socket.into())
    };
    if loopback_only {
        return open((Ipv4Addr::LOCALHOST, 0).into());
    }
    open((Ipv6Addr::UNSPECIFIED, 0).into()).or_else(|_: io::Error| open((Ipv4Addr::UNSPECIFIED, 0).into()))
}

/// Connects to the one with the number `listener`, and waits up to `patience` for each of its answers.
/// Gives `None` if it declines.
pub fn call(
    address: SocketAddr,
    secret: &Secret,
    [caller, listener]: [u32; 2],
    patience: Option<Duration>,
) -> io::Result<Option<TcpStream>> {
    let mut stream = TcpStream::connect_timeout(&address, CONNECT_LIMIT)?;
    tune(&stream)?;
    stream.set_read_timeout(patience)?;
    let exchange =
        Exchange { secret, challenges: [read(&stream)?, random()?], caller: caller.to_le_bytes(), listener };
    stream.write_all(&[&exchange.challenges[1][..], &exchange.caller, &exchange.prove(&[])].concat())?;
    let verdict: [u8; 1] = read(&stream)?;
    exchange.verify(&verdict, &read(&stream)?)?;
    stream.set_read_timeout(None)?;
    Ok((verdict == [1]).then_some(stream))
}

/// A caller that has proved itself, and waits for the verdict.
pub struct Caller {
    pub number: u32,
    stream: TcpStream,
    /// The proofs of declining and of accepting.
    proofs: [Proof; 2],
}

impl Caller {
    fn vet(mut stream: TcpStream, secret: &Secret, listener: u32) -> io::Result<Self> {
        tune(&stream)?;
        stream.set_read_timeout(Some(SILENCE_LIMIT))?;
        let challenge = random()?;
        stream.write_all(&challenge)?;
        let exchange =
            Exchange { secret, challenges: [challenge, read(&stream)?], caller: read(&stream)?, listener };
        exchange.verify(&[], &read(&stream)?)?;
        stream.set_read_timeout(None)?;
        let proofs = [exchange.prove(&[0]), exchange.prove(&[1])];
        Ok(Self { number: u32::from_le_bytes(exchange.caller), stream, proofs })
    }

    pub fn answer(mut self, accepted: bool) -> TcpStream {
        // A failure shows again when the stream is read.
        let _ =
            self.stream.write_all(&[&[u8::from(accepted)][..], &self.proofs[usize::from(accepted)]].concat());
        self.stream
    }
}

/// From now on, hands each caller that proves itself to `receive`, on a thread of its own.
pub fn serve(
    listener: TcpListener,
    secret: Secret,
    number: u32,
    receive: impl Fn(Caller) + Send + Sync + 'static,
) -> io::Result<()> {
    let shared = Arc::new((secret, receive, Unproved::default()));
    spawn("mpj-listener", move || {
        for turn in 0.. {
            let started = listener.accept().and_then(|(stream, _)| {
                shared.2.add(turn, stream.try_clone()?);
                let shared = shared.clone();
                spawn("mpj-caller", move || {
                    let (secret, receive, unproved) = &*shared;
                    let caller = Caller::vet(stream, secret, number);
                    if let (true, Ok(caller)) = (unproved.remove(turn), caller) {
                        receive(caller);
                    }
                })
            });
            if started.is_err() {
                // Files or threads have run out. A true caller tries again.
                shared.2.remove(turn);
                thread::sleep(Duration::from_millis(50));
            }
        }
    })
}

#[derive(Default)]
struct Unproved(Mutex<BTreeMap<u64, TcpStream>>);

impl Unproved {
    fn add(&self, turn: u64, stream: TcpStream) {
        let mut callers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        callers.insert(turn, stream);
        if callers.len() > MOST_UNPROVED
            && let Some((_, oldest)) = callers.pop_first()
        {
            // It fails only if the caller has hung up already.
            let _ = oldest.shutdown(Shutdown::Both);
        }
    }

    /// Tells whether the caller was still there.
    fn remove(&self, turn: u64) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).remove(&turn).is_some()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{self, Receiver};

    use super::*;

    const PATIENCE: Option<Duration> = Some(Duration::from_secs(20));

    /// A listener with the number 7, which accepts even numbers and tells of all that it is handed.
    fn door() -> (SocketAddr, Secret, Receiver<u32>) {
        let (listener, secret) = (listen(true).unwrap(), Secret::new().unwrap());
        let (address, (seen, callers)) = (listener.local_addr().unwrap(), mpsc::channel());
        let receive = move |caller: Caller| {
            seen.send(caller.number).unwrap();
            let accepted = caller.number.is_multiple_of(2);
            caller.answer(accepted);
        };
        serve(listener, secret.clone(), 7, receive).unwrap();
        (address, secret, callers)
    }

    #[test]
    fn only_a_caller_with_the_secret_and_the_right_number_is_heard() {
        let (address, secret, callers) = door();
        assert!(call(address, &Secret::new().unwrap(), [0, 7], PATIENCE).is_err());
        assert!(call(address, &secret, [0, 8], PATIENCE).is_err());
        assert!(call(address, &secret, [2, 7], PATIENCE).unwrap().is_some());
        assert!(call(address, &secret, [3, 7], PATIENCE).unwrap().is_none());
        assert_eq!(callers.try_iter().collect::<Vec<_>>(), [2, 3]);
    }

    #[test]
    fn silent_callers_shut_nobody_out() {
        crate::os::raise_open_file_limit();
        let (address, secret, _callers) = door();
        let silent: Vec<_> = (0..MOST_UNPROVED + 5).map(|_| TcpStream::connect(address).unwrap()).collect();
        assert!(call(address, &secret, [2, 7], PATIENCE).unwrap().is_some());
        assert!(read::<17>(&silent[0]).is_err());
    }

    #[test]
    fn a_listener_without_the_secret_is_not_believed() {
        let listener = listen(true).unwrap();
        let address = listener.local_addr().unwrap();
        let stranger = thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            stream.write_all(&[1; 49]).unwrap();
            stream
        });
        let error = call(address, &Secret::new().unwrap(), [0, 7], PATIENCE).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::PermissionDenied);
        stranger.join().unwrap();
    }
}
