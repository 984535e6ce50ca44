//! `-dev native`: handing the job to the system's `mpiexec`.

use std::convert::Infallible;
use std::env;
use std::ffi::{OsStr, OsString};
use std::process::{Command, Output, Stdio};

use mpj_transport::mpi::STRICT_VARIABLE;
use mpj_transport::os::foreign;

use crate::options::{Device, Options};
use crate::plan::{Plan, RANK_MAIN};
use crate::profile::Profiling;
use crate::{Installation, Refusal, hosts, refuse, say};

const PROGRAM_VARIABLE: &str = "MPJ_MPIEXEC";

/// Joins the job, and hands over to [`RANK_MAIN`].
const SYSTEM_RANK: &str = "mpi.internal.SystemRank";
/// Goes before each of its arguments, because `mpiexec` takes a lone colon as its own.
const GUARD: &str = "=";

/// Where these are set, `mpiexec` knows the allocation's hosts and slots.
const SCHEDULER_VARIABLES: [&str; 3] = ["SLURM_JOB_ID", "PE_HOSTFILE", "PBS_NODEFILE"];

/// Without these, Open MPI's ssh to a host that is cut off outlives the job, and holds its output open.
const SSH_OPTIONS: (&str, &str) =
    ("OMPI_MCA_plm_rsh_args", "-o ServerAliveInterval=5 -o ServerAliveCountMax=4");

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    OpenMpi,
    /// That of MPICH's Hydra, whose options the others mostly share.
    Hydra,
    Microsoft,
}

/// Replaces this process, so that signals, the terminal and the exit code are `mpiexec`'s own.
pub fn run(installation: &Installation, mut options: Options) -> Result<Infallible, Refusal> {
    if options.debug_port.is_some() {
        refuse!("-debug does not work with -dev native. Debug with -dev multicore");
    }
    let program = env::var_os(PROGRAM_VARIABLE).filter(|it| !it.is_empty()).unwrap_or("mpiexec".into());
    let dialect = dialect(&program)?;
    let mut command = Command::new(&program);
    place(&mut command, &options, dialect)?;

    // What is left to plan is one rank's command.
    (options.ranks, options.device) = (Some(1), Some(Device::Multicore));
    let plan = Plan::new(installation, options)?;
    plan.notes().for_each(|note| say(&note));
    plan.set_surroundings(&mut command);
    command.envs(plan.strict.then_some((STRICT_VARIABLE, "1")));
    command.envs(plan.profiling.as_ref().map(Profiling::variable));
    let added: Vec<OsString> = command.get_envs().map(|(name, _)| name.into()).collect();
    command.envs(plan.time_limit.map(|limit| ("MPIEXEC_TIMEOUT", limit.as_secs_f64().ceil().to_string())));
    if plan.tag_output {
        command.arg(match dialect {
            Dialect::OpenMpi => "--tag-output",
            Dialect::Hydra => "-prepend-rank",
            Dialect::Microsoft => "-lines",
        });
    }
    // Hydra passes all variables to other hosts, and the others only those named.
    let ours = env::vars_os().map(|(name, _)| name).filter(|it| it.as_encoded_bytes().starts_with(b"MPJ_"));
    let ours: Vec<OsString> = ours.chain(added).collect();
    if dialect == Dialect::OpenMpi {
        // A JVM has threads of its own, and users expect -np 4 to work on two cores.
        command.args(["--oversubscribe", "--bind-to", "none"]);
        command.args(ours.into_iter().flat_map(|name| ["-x".into(), name]));
    } else if dialect == Dialect::Microsoft && !ours.is_empty() {
        command.arg("-genvlist").arg(ours.join(",".as_ref()));
    }
    let mut words = plan.words(0, None).into_iter();
    command.arg(&plan.jvm.program).args(words.by_ref().take_while(|word| *word != RANK_MAIN));
    command.arg(SYSTEM_RANK).args(words.map(|word| OsString::from_iter([GUARD.into(), word])));
    refuse!("cannot run {}: {}", program.display(), foreign::replace_process(&mut command))
}

/// Says how many ranks run, and where.
fn place(command: &mut Command, options: &Options, dialect: Dialect) -> Result<(), Refusal> {
    if options.machines_file.is_none() && SCHEDULER_VARIABLES.iter().any(|name| env::var_os(name).is_some()) {
        command.args(options.ranks.into_iter().flat_map(|ranks| ["-n".into(), ranks.to_string()]));
        return Ok(());
    }
    let (ranks, shares) = hosts::place(options)?;
    let is_spread = shares.iter().any(|share| !share.is_here);
    if is_spread && dialect == Dialect::Microsoft {
        // This option gives the number of ranks too, and -n is refused beside it.
        command.arg("-hosts").arg(shares.len().to_string());
        command.args(shares.into_iter().flat_map(|share| [share.host, share.ranks.len().to_string()]));
        return Ok(());
    }
    command.arg("-n").arg(ranks.to_string());
    if is_spread {
        let hosts: Vec<_> = shares.iter().map(|it| format!("{}:{}", it.host, it.ranks.len())).collect();
        command.arg(if dialect == Dialect::OpenMpi { "--host" } else { "-hosts" }).arg(hosts.join(","));
        let is_default = |name| env::var_os(name).is_none();
        if is_default(SSH_OPTIONS.0) && SCHEDULER_VARIABLES.into_iter().all(is_default) {
            command.envs([SSH_OPTIONS]);
        }
    }
    Ok(())
}

fn dialect(program: &OsStr) -> Result<Dialect, Refusal> {
    let ask = |option| Command::new(program).arg(option).stdin(Stdio::null()).output();
    let names = |answer: &Output, name| String::from_utf8_lossy(&answer.stdout).contains(name);
    match ask("--version") {
        Ok(answer) if names(&answer, "Open MPI") || names(&answer, "OpenRTE") => Ok(Dialect::OpenMpi),
        Ok(answer)
            if !answer.status.success() && ask("-help").is_ok_and(|help| names(&help, "Microsoft MPI")) =>
        {
            Ok(Dialect::Microsoft)
        }
        Ok(_) => Ok(Dialect::Hydra),
        Err(error) => refuse!(
            "-dev native needs the system's MPI, but cannot run {}: {error}. Load your cluster's MPI module, \
             name the program in {PROGRAM_VARIABLE}, or use -dev multicore on one machine",
            program.display()
        ),
    }
}
