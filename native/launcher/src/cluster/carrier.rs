//! Starting an agent on another host, through ssh or Grid Engine's qrsh.
//!
//! Either only runs `/bin/sh`, which reads a script from its input. So nothing of the job is on a command
//! line, and no login shell reads a word of it. Nothing more is sent until the script has answered,
//! because a shell may read ahead.

use std::ffi::OsStr;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::path::Path;
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use mpj_transport::os::{self, ProcessGroup};

use super::wire::GREETING;
use crate::{background, hosts, plan};

/// The command to use for `ssh`, with any options.
const SSH_VARIABLE: &str = "MPJ_SSH";
/// Nobody could type a password. Of two settings ssh takes the first, so the user's win.
const SSH_OPTIONS: [&str; 4] =
    ["BatchMode=yes", "ConnectTimeout=15", "ServerAliveInterval=5", "ServerAliveCountMax=4"];

const GREETING_LIMIT: Duration = Duration::from_secs(25);
const EXIT_LIMIT: Duration = Duration::from_secs(2);
const MOST_COMPLAINT_BYTES: usize = 2000;

const JAR_WANTED: &str = "mpj-rs wants its jar";

/// How an agent gets going on a host.
pub struct Bootstrap {
    script: Vec<u8>,
    /// For a host that need not have it.
    jar: Option<Vec<u8>>,
}

impl Bootstrap {
    pub fn new(jar: &Path, java: &Path, ships_jar: bool) -> io::Result<Self> {
        let mut script = b"{\n".to_vec();
        let launcher =
            plan::unpacked_library(jar).and_then(|_| Some(jar.parent()?.with_file_name("bin/mpjrun.sh")));
        for (name, value) in [("java", java), ("jar", jar), ("launcher", &launcher.unwrap_or_default())] {
            script.extend([name.as_bytes(), b"=", &quote(value.as_os_str()), b"\n"].concat());
        }
        let jar = ships_jar.then(|| fs::read(jar)).transpose()?;
        let (length, rest) = (jar.as_ref().map_or(0, Vec::len), include_str!("bootstrap.sh"));
        script.extend(format!("length={length}\nrequest='{JAR_WANTED}'\n{rest}}}\n").as_bytes());
        Ok(Self { script, jar })
    }
}

fn quote(text: &OsStr) -> Vec<u8> {
    let parts: Vec<&[u8]> = text.as_encoded_bytes().split(|&byte| byte == b'\'').collect();
    [b"'", &parts.join(&br"'\''"[..])[..], b"'"].concat()
}

fn command(host: &str) -> Command {
    let chosen = env::var(SSH_VARIABLE).unwrap_or_default();
    let mut words = chosen.split_whitespace();
    let mut command;
    match words.next() {
        None if hosts::is_grid_engine() => {
            command = Command::new("qrsh");
            command.args(["-inherit", "-V"]);
        }
        program => {
            command = Command::new(program.unwrap_or("ssh"));
            command.args(words).args(SSH_OPTIONS.iter().flat_map(|option| ["-o", option])).args(["-T", "--"]);
        }
    }
    command.args([host, "/bin/sh"]);
    command
}

/// The local process that leads to an agent.
pub struct Carrier {
    child: Child,
    program: String,
    /// The end of what it wrote to standard error.
    complaints: Receiver<Vec<u8>>,
}

impl Carrier {
    /// Also gives the agent's output and input.
    pub fn start(host: &str, group: &ProcessGroup) -> io::Result<(Self, PipeReader, PipeWriter)> {
        if !os::RUNS_AGENTS {
            return Err(io::Error::other(format!(
                "{host} is another machine, and from this system other machines cannot be reached through ssh. \
                 Use -dev multicore for this machine alone, or -dev native with the system's MPI"
            )));
        }
        let ((stdin, sink), (source, stdout), (mut errors, stderr)) = (io::pipe()?, io::pipe()?, io::pipe()?);
        let mut command = command(host);
        let program = command.get_program().to_string_lossy().into_owned();
        let child = group.spawn(command.stdin(stdin).stdout(stdout).stderr(stderr)).map_err(|error| {
            io::Error::other(format!("cannot run {program} to reach host {host}: {error}"))
        })?;
        let (heard, complaints) = mpsc::channel();
        background(move || {
            let (mut text, mut chunk) = (Vec::new(), [0; 1024]);
            while let Ok(length @ 1..) = errors.read(&mut chunk) {
                text.extend(&chunk[..length]);
                text.drain(..text.len().saturating_sub(MOST_COMPLAINT_BYTES));
            }
            let _ = heard.send(text);
        })?;
        Ok((Self { child, program, complaints }, source, sink))
    }

    /// Ends it, after a moment to end by itself if `is_ending`. Gives what it had to say, for a message.
    pub fn end(mut self, is_ending: bool) -> String {
        let deadline = Instant::now() + EXIT_LIMIT;
        while is_ending && Instant::now() < deadline && matches!(self.child.try_wait(), Ok(None)) {
            thread::sleep(Duration::from_millis(2));
        }
        // Both fail only if it has ended already.
        let _ = (self.child.kill(), self.child.wait());
        let text = self.complaints.recv_timeout(Duration::from_millis(200)).unwrap_or_default();
        let text = String::from_utf8_lossy(&text);
        text.lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| format!("\n  {}", line.trim_end()))
            .collect()
    }

    /// Runs the script, and waits for the agent's first line.
    pub fn greet(&self, bootstrap: &Bootstrap, source: &PipeReader, mut sink: &PipeWriter) -> io::Result<()> {
        let mut greet = || {
            sink.write_all(&bootstrap.script)?;
            if let Some(jar) = &bootstrap.jar {
                rest_of_line(source, JAR_WANTED)?;
                sink.write_all(jar)?;
            }
            rest_of_line(source, GREETING)
        };
        let (program, ours) = (&self.program, env!("CARGO_PKG_VERSION"));
        Err(io::Error::other(match greet() {
            Ok(version) if version == ours => return Ok(()),
            Ok(version) => {
                format!("it has mpj-rs {version}, but this machine has {ours}. Install one release on all")
            }
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                format!("it did not answer {program} within {} seconds", GREETING_LIMIT.as_secs())
            }
            Err(_) => format!("{program} could not start mpj-rs there"),
        }))
    }
}

/// Skips whatever a login prints before `start`.
fn rest_of_line(mut source: &PipeReader, start: &str) -> io::Result<String> {
    let (deadline, mut line) = (Instant::now() + GREETING_LIMIT, Vec::new());
    loop {
        let left = deadline.checked_duration_since(Instant::now()).ok_or(ErrorKind::TimedOut)?;
        if !os::wait_readable(source, Some(left))? {
            return Err(ErrorKind::TimedOut.into());
        }
        let mut byte = [0];
        source.read_exact(&mut byte)?;
        if byte != *b"\n" {
            line.extend(byte);
        } else if let Some((_, rest)) = String::from_utf8_lossy(&std::mem::take(&mut line)).split_once(start)
        {
            return Ok(rest.into());
        }
    }
}
