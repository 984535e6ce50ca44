//! The hosts that Grid Engine, PBS or Slurm has given to the batch job that we run in.

use std::ffi::OsString;
use std::{env, iter};

use super::{Host, MOST_RANKS, file};
use crate::{Refusal, refuse};

const GRID_ENGINE_FILE: &str = "PE_HOSTFILE";
const PBS_FILE: &str = "PBS_NODEFILE";
const SLURM_NODES: &str = "SLURM_JOB_NODELIST";
const SLURM_TASKS: &str = "SLURM_TASKS_PER_NODE";

const ADVICE: &str = "Name the hosts with -machinesfile";

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

pub fn is_grid_engine() -> bool {
    variable(GRID_ENGINE_FILE).is_some()
}

/// Slurm's name for this machine, which need not be its host name.
pub fn own_name() -> Option<String> {
    env::var("SLURMD_NODENAME").ok()
}

pub fn allocation() -> Result<Option<Vec<Host>>, Refusal> {
    if let Some(path) = variable(GRID_ENGINE_FILE) {
        // The queue and the processors follow.
        let host = |words: &[&str]| file::host(words.first()?, words.get(1)?);
        return file::read(GRID_ENGINE_FILE, path.as_ref(), |text| file::parse(text, host, ADVICE)).map(Some);
    }
    if let Some(path) = variable(PBS_FILE) {
        return file::read(PBS_FILE, path.as_ref(), |text| file::parse(text, file::machine, ADVICE))
            .map(Some);
    }
    let Some(nodes) = variable(SLURM_NODES) else { return Ok(None) };
    let tasks = variable(SLURM_TASKS).unwrap_or_default();
    match slurm_hosts(&nodes.to_string_lossy(), &tasks.to_string_lossy()) {
        Some(hosts) => Ok(Some(hosts)),
        None => refuse!("cannot make hosts of {SLURM_NODES}={nodes:?} and {SLURM_TASKS}={tasks:?}. {ADVICE}"),
    }
}

/// Takes lists such as `node[01-03,07],gpu1` and `2(x4),1`. Without the second, each host has one slot.
fn slurm_hosts(nodes: &str, tasks: &str) -> Option<Vec<Host>> {
    let mut depth = 0;
    let patterns = nodes.split(|c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        c == ',' && depth == 0
    });
    let names = concatenate(patterns.map(expand))?;
    let slots = match tasks {
        "" => vec!["1"; names.len()],
        _ => concatenate(tasks.split(',').map(|run| {
            let (slots, times) =
                run.strip_suffix(')').map_or(Some((run, "1")), |run| run.split_once("(x"))?;
            Some(iter::repeat_n(slots, times.parse().ok()?))
        }))?,
    };
    let hosts = names.iter().zip(&slots).map(|(name, slots)| file::host(name, slots));
    (names.len() == slots.len()).then(|| hosts.collect())?
}

fn expand(pattern: &str) -> Option<Vec<String>> {
    let Some((head, rest)) = pattern.split_once('[') else { return Some(vec![pattern.into()]) };
    let (ranges, tail) = rest.split_once(']')?;
    let tails = &expand(tail)?;
    concatenate(ranges.split(',').map(|range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (width, numbers) = (first.len().min(32), first.parse::<u64>().ok()?..=last.parse().ok()?);
        let names = move |number| tails.iter().map(move |tail| format!("{head}{number:0width$}{tail}"));
        (!numbers.is_empty()).then(|| numbers.flat_map(names))
    }))
}

/// Gives `None` if a part is missing, or if the whole is longer than any job.
fn concatenate<T>(parts: impl Iterator<Item = Option<impl IntoIterator<Item = T>>>) -> Option<Vec<T>> {
    let mut whole = Vec::new();
    for part in parts {
        whole.extend(part?.into_iter().take(MOST_RANKS as usize + 1));
        if whole.len() > MOST_RANKS as usize {
            return None;
        }
    }
    Some(whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(nodes: &str, tasks: &str) -> Option<String> {
        let hosts =
            slurm_hosts(nodes, tasks)?.into_iter().map(|host| format!("{}:{}", host.name, host.slots));
        Some(hosts.collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn slurms_lists_are_expanded() {
        assert_eq!(listed("n[08-10,2],gpu", "2(x3),1,4").unwrap(), "n08:2 n09:2 n10:2 n2:1 gpu:4");
        assert_eq!(listed("r[1-2]n[9-10]", "").unwrap(), "r1n9:1 r1n10:1 r2n9:1 r2n10:1");
    }

    #[test]
    fn a_damaged_or_endless_list_is_refused() {
        for (nodes, tasks) in
            [("n[1-2", ""), ("n[2-1]", ""), ("a,b", "1"), ("-a", ""), ("n[1-99999999999]", "")]
        {
            assert_eq!(listed(nodes, tasks), None, "{nodes}");
        }
    }
}
