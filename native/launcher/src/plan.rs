//! Deciding what each rank runs, and refusing what cannot work before any rank starts.

use std::collections::HashSet;
use std::env;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use mpj_transport::{os, shm};

use crate::jvm::Jvm;
use crate::options::{Device, Options, Program};
use crate::{Installation, Refusal, hosts, refuse};

/// Calls the program's `main`, and reports what it throws.
pub const RANK_MAIN: &str = "mpi.internal.RankMain";

#[derive(Debug)]
pub struct Plan {
    pub ranks: u32,
    pub strict: bool,
    pub tag_output: bool,
    pub time_limit: Option<Duration>,
    /// For the user to read before the job starts.
    pub notes: Vec<String>,
    java: PathBuf,
    directory: Option<PathBuf>,
    debug_port: Option<u32>,
    /// The JVM's arguments, up to the three that `main` gets first.
    head: Vec<OsString>,
    device: &'static str,
    arguments: Vec<OsString>,
}

impl Plan {
    pub fn new(installation: &Installation, options: Options) -> Result<Self, Refusal> {
        let cores = u32::try_from(os::usable_cores()).unwrap_or(u32::MAX);
        let ranks = options.ranks.unwrap_or(cores.min(shm::MAX_RANKS));
        if ranks > shm::MAX_RANKS {
            refuse!("-np {ranks} is too many: one machine runs at most {} ranks", shm::MAX_RANKS);
        }
        if let Some(directory) = options.directory.as_ref().filter(|directory| !directory.is_dir()) {
            refuse!("-wdir {}: there is no such folder", directory.display());
        }
        let (jar, program) = match &options.program {
            None => refuse!(
                "name a class or a jar to run, as in: mpjrun.sh -np 4 -cp classes Main. -h tells more"
            ),
            Some(Program::Class(name)) => (None, vec![name.clone()]),
            Some(Program::Jar(name)) => {
                let jar = find_jar(name, options.directory.as_deref())?;
                (Some(jar.clone()), vec!["-jar".into(), jar.into()])
            }
        };
        check_hosts(&options)?;
        let notes = notes(&options, ranks)?;

        let jvm = Jvm::find(installation.java_home.as_deref())?;
        let mut head = jvm.default_options();
        head.extend(unpacked_library(&installation.jar));
        head.extend(options.jvm_options.iter().cloned());
        head.extend(["-cp".into(), class_path(installation, jar, &options)?, RANK_MAIN.into()]);
        head.extend(program);
        Ok(Self {
            ranks,
            strict: options.strict,
            tag_output: options.tag_output,
            time_limit: options.time_limit,
            notes,
            java: jvm.program,
            directory: options.directory,
            debug_port: options.debug_port.map(u32::from),
            head,
            device: match options.device {
                None | Some(Device::Multicore) => "smpdev",
                Some(Device::Nio) => "niodev",
                Some(Device::Hybrid) => "hybdev",
                Some(Device::Native) => "native",
            },
            arguments: options.arguments,
        })
    }

    pub fn command(&self, rank: u32) -> Command {
        let mut command = Command::new(&self.java);
        if let Some(first) = self.debug_port {
            let port = first + rank;
            command.arg(format!(
                "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:{port}"
            ));
        }
        command.args(&self.head).args([&rank.to_string(), &self.ranks.to_string(), self.device]);
        command.args(&self.arguments);
        if let Some(directory) = &self.directory {
            command.current_dir(directory);
        }
        let directory = absolute(self.directory.as_deref().unwrap_or(".".as_ref()));
        if !directory.as_os_str().is_ascii() || !command.get_args().all(|word| word.is_ascii()) {
            os::allow_non_ascii(&mut command);
        }
        command
    }
}

fn check_hosts(options: &Options) -> Result<(), Refusal> {
    let default_file = Path::new("machines");
    match (options.device, &options.machines_file) {
        (Some(Device::Multicore), _) => Ok(()),
        (_, Some(file)) => hosts::require_local(file),
        (Some(_), None) if default_file.exists() => hosts::require_local(default_file),
        (_, None) => Ok(()),
    }
}

fn notes(options: &Options, ranks: u32) -> Result<Vec<String>, Refusal> {
    let mut notes = Vec::new();
    if let Some(first) = options.debug_port {
        let last = u32::from(first) + ranks - 1;
        if last > u16::MAX.into() {
            refuse!("-debug {first}: {ranks} ranks need the ports up to {last}, but the last port is 65535");
        }
        notes.push(format!("each rank waits for a debugger at 127.0.0.1, on port {first} plus its rank"));
    }
    if options.profile {
        notes.push("-profile has no effect: the job runs, and no profile is written".into());
    }
    Ok(notes)
}

fn find_jar(name: &Path, directory: Option<&Path>) -> Result<PathBuf, Refusal> {
    let candidates = directory.map(|directory| directory.join(name)).into_iter().chain([name.into()]);
    match candidates.map(|jar| absolute(&jar)).find(|jar| jar.is_file()) {
        Some(jar) => Ok(jar),
        None => refuse!("cannot find the jar {}", absolute(name).display()),
    }
}

/// Ours comes first, because an old mpj.jar is often still on the user's class path.
fn class_path(
    installation: &Installation,
    jar: Option<PathBuf>,
    options: &Options,
) -> Result<OsString, Refusal> {
    if !installation.jar.exists() {
        refuse!("cannot find {}. Keep the folders bin and lib together", installation.jar.display());
    }
    let from_environment = env::var_os("CLASSPATH").filter(|_| options.class_paths.is_empty());
    let given = options.class_paths.iter().chain(&installation.class_path).chain(&from_environment);
    let given: Vec<PathBuf> = given.flat_map(env::split_paths).collect();

    let mut entries = vec![absolute(&installation.jar)];
    entries.extend(jar);
    entries.extend(given.iter().cloned());
    entries.push(".".into());
    if options.directory.is_some() {
        // A relative entry may be meant from either folder.
        let relative = given.iter().map(PathBuf::as_path).filter(|entry| entry.is_relative());
        entries.extend(relative.chain([Path::new(".")]).map(absolute));
    }
    let mut seen = HashSet::new();
    entries.retain(|entry| seen.insert(entry.clone()));
    env::join_paths(&entries).map_err(|error| {
        let entry = entries.iter().find(|entry| env::join_paths([entry]).is_err()).unwrap_or(&entries[0]);
        Refusal(format!("{} cannot be on a class path: {error}", entry.display()))
    })
}

/// Names a distribution's copy of the native library, which saves each rank from unpacking the jar's.
fn unpacked_library(jar: &Path) -> Option<OsString> {
    // Beside a jar in a shared folder such as /tmp, anyone could have put one.
    let folder = absolute(jar).parent().filter(|folder| folder.ends_with("lib"))?.join("native");
    let name = format!("{}mpj{}", env::consts::DLL_PREFIX, env::consts::DLL_SUFFIX);
    let library = Some(folder.join(os::platform()).join(name)).filter(|library| library.is_file())?;
    let mut option = OsString::from("-Dmpj.unpacked=");
    option.push(library);
    Some(option)
}

fn absolute(path: &Path) -> PathBuf {
    path::absolute(path).unwrap_or_else(|_| path.into())
}
