//! Saying where each rank is, and whom it waits for.

use super::proof::Record;
use super::snapshot::{
    Channel, Collective, Message, Need, Reason, Receive, Sleeper, Snapshot, Thread, ThreadState, What,
};
use crate::collective::Kind;
use crate::{Element, Rank};

/// Of ranks that are at the same line with different arguments, and of anything else that repeats.
const SHOWN: usize = 4;
const MOST_THREADS: usize = 8;
const MOST_LINES: usize = 48;
const MOST_RUNS: usize = 12;

/// As in "ranks 0-3, 7".
pub fn name_ranks(ranks: &[Rank]) -> String {
    let runs = ranks.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let mut runs: Vec<String> = runs.collect();
    if runs.len() > MOST_RUNS {
        runs.truncate(MOST_RUNS);
        runs.push(format!("... ({} in all)", ranks.len()));
    }
    format!("rank{} {}", if ranks.len() == 1 { "" } else { "s" }, runs.join(", "))
}

/// What one or more ranks do.
struct Line {
    ranks: Vec<Rank>,
    /// What follows the ranks.
    text: String,
    /// The same without arguments.
    site: String,
}

pub(super) fn picture(records: &[Record]) -> String {
    let mut lines: Vec<Line> = Vec::new();
    for (rank, record) in (0..).zip(records) {
        for (text, site) in describe_rank(records, rank, record) {
            match lines.iter_mut().find(|line| line.text == text) {
                Some(line) if line.ranks.last() == Some(&rank) => {}
                Some(line) => line.ranks.push(rank),
                None => lines.push(Line { ranks: vec![rank], text, site }),
            }
        }
    }
    let mut shown = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let alike = |lines: &[Line]| lines.iter().filter(|other| other.site == line.site).count();
        let earlier = alike(&lines[..index]);
        if earlier < SHOWN || alike(&lines) == SHOWN + 1 {
            shown.push(format!("{}{}", name_ranks(&line.ranks), line.text));
        } else if earlier == SHOWN {
            let rest = lines[index..].iter().filter(|other| other.site == line.site);
            let ranks = sorted(rest.flat_map(|other| other.ranks.iter().copied()));
            shown.push(format!("{}: likewise {}", name_ranks(&ranks), line.site));
        }
    }
    abridge(shown, MOST_LINES).iter().map(|line| format!("\n  {line}")).collect()
}

pub(super) fn sorted(ranks: impl IntoIterator<Item = Rank>) -> Vec<Rank> {
    let mut ranks: Vec<Rank> = ranks.into_iter().collect();
    ranks.sort_unstable();
    ranks.dedup();
    ranks
}

fn abridge(mut items: Vec<String>, most: usize) -> Vec<String> {
    if items.len() > most + 1 {
        let left_out = items.split_off(most).len();
        items.push(format!("and {left_out} more"));
    }
    items
}

/// Gives the text and the site of each line.
fn describe_rank(records: &[Record], rank: Rank, record: &Record) -> Vec<(String, String)> {
    let plain = |text: &str| (format!(": {text}"), text.to_string());
    if record.has_left {
        return vec![plain(&format!("has {}", way_of_leaving(record)))];
    }
    let threads = record.survey.as_ref().map_or(&[][..], |survey| &survey.threads);
    let Some(snapshot) = record.snapshot.as_ref().filter(|it| !it.sleepers.is_empty() || !threads.is_empty())
    else {
        return vec![plain("no answer (not yet in Init, stopped, or collecting garbage)")];
    };
    let asleep = snapshot.sleepers.iter().map(|it| (Some(it), threads.iter().find(|t| t.id == it.thread)));
    let awake = threads.iter().filter(|it| snapshot.sleepers.iter().all(|sleeper| sleeper.thread != it.id));
    let mut all: Vec<_> = asleep.chain(awake.map(|thread| (None, Some(thread)))).collect();
    all.sort_by_key(|(sleeper, thread)| {
        (sleeper.is_none(), thread.map(|it| (it.state != ThreadState::Free, it.id)))
    });

    let mut lines = Vec::new();
    for &(sleeper, thread) in all.iter().take(MOST_THREADS) {
        let name = thread.filter(|it| all.len() > 1 || it.name != "main");
        let name = name.map_or_else(String::new, |it| format!(", thread {:?}", it.name));
        let site = thread.map_or_else(|| "in a call".into(), Thread::whereabouts);
        let text = sleeper.map_or_else(|| site.clone(), |it| describe_sleeper(records, rank, it, thread));
        lines.push((format!("{name}: {text}"), site));
    }
    if all.len() > MOST_THREADS {
        lines.push(plain(&format!("and {} more threads", all.len() - MOST_THREADS)));
    }
    lines
        .extend(describe_pending(snapshot).map(|text| (format!(": {text}"), "with requests pending".into())));
    lines
}

pub(super) fn way_of_leaving(record: &Record) -> &'static str {
    if record.farewell.as_ref().is_some_and(|farewell| farewell.has_finalized) {
        "finalized and exited"
    } else {
        "exited without calling Finalize"
    }
}

impl Thread {
    /// As in "in Recv at Main.java:7" or "running at Main.java:9".
    pub fn whereabouts(&self) -> String {
        let doing = if self.call.is_empty() { self.doing.clone() } else { format!("in {}", self.call) };
        doing + &self.at()
    }

    fn at(&self) -> String {
        if self.place.is_empty() { String::new() } else { format!(" at {}", self.place) }
    }
}

fn describe_sleeper(records: &[Record], rank: Rank, sleeper: &Sleeper, thread: Option<&Thread>) -> String {
    let call = thread.map_or("", |thread| &thread.call);
    let mut operations: Vec<(String, String)> = sleeper.needs.iter().filter_map(operation).collect();
    operations.dedup();
    let is_wait = call.starts_with("Wait");
    let call = match &operations[..] {
        [] => if call.is_empty() { "a call" } else { call }.to_string(),
        [(_, arguments)] if !is_wait && !call.is_empty() => with_arguments(call, arguments),
        _ => {
            let operations = operations.iter().map(|(name, arguments)| with_arguments(name, arguments));
            let (is_abridged, first) = (operations.len() > SHOWN, operations.take(SHOWN));
            let operations: Vec<_> = first.chain(is_abridged.then(|| "others".into())).collect();
            let operations = operations.join(" or ");
            if call.is_empty() { operations } else { format!("{call} for {operations}") }
        }
    };
    let awaited = sorted(sleeper.needs.iter().flat_map(|need| awaited_ranks(records, need)));
    let others: Vec<Rank> = awaited.iter().copied().filter(|&other| other != rank).collect();
    let is_collective = sleeper.needs.iter().all(|need| matches!(need.what, What::Collective(_)));
    let whom = match others.len() {
        0 if awaited.is_empty() => "its messages to move".into(),
        0 => "itself".into(),
        2.. if others.len() + 1 == records.len() && !is_collective => "any other rank".into(),
        2.. if !is_collective => format!("any of {}", name_ranks(&others)),
        _ => name_ranks(&others),
    };
    format!("{call}{} waits for {whom}", thread.map_or_else(String::new, Thread::at))
}

/// In a collective, people want to know who is missing, not whose turn it is in the algorithm.
pub(super) fn awaited_ranks(records: &[Record], need: &Need) -> Vec<Rank> {
    let What::Collective(collective) = &need.what else { return need.from.clone() };
    let absent = absent_ranks(records, collective);
    if absent.is_empty() { need.from.clone() } else { absent }
}

pub(super) fn absent_ranks(records: &[Record], collective: &Collective) -> Vec<Rank> {
    sorted(collective.members.iter().copied().filter(|&rank| {
        records.get(rank as usize).is_some_and(|record| {
            let is_excused = record.has_left && collective.signature.kind == Kind::Finalize;
            !is_excused && record.books().is_some_and(|books| collective.is_missing_from(books))
        })
    }))
}

/// The requests that no thread waits for now.
fn describe_pending(snapshot: &Snapshot) -> Option<String> {
    let posted = snapshot.posted.iter().map(|it| Need { what: What::Message(it.clone()), from: Vec::new() });
    let pending = posted.chain(snapshot.chores.iter().cloned());
    let unawaited = pending.filter(|need| snapshot.needs().all(|awaited| awaited.what != need.what));
    let mut operations: Vec<String> =
        unawaited.filter_map(|need| operation(&need)).map(|(name, it)| with_arguments(&name, &it)).collect();
    operations.dedup();
    // The snapshot lists only the first, so their number is unknown.
    let more = if operations.len() > SHOWN { " and others" } else { "" };
    operations.truncate(SHOWN);
    (!operations.is_empty()).then(|| format!("also has pending {}{more}", operations.join(", ")))
}

fn with_arguments(name: &str, arguments: &str) -> String {
    if arguments.is_empty() { name.into() } else { format!("{name}({arguments})") }
}

/// The name and the arguments of what a need belongs to.
fn operation(need: &Need) -> Option<(String, String)> {
    let (name, mut arguments, channel) = match &need.what {
        What::Message(Receive { channel, source, tag, data, is_posted }) => {
            let source = source.map_or_else(|| "ANY_SOURCE".into(), |source| format!("source {source}"));
            let tag = tag.map_or_else(|| "ANY_TAG".into(), |tag| format!("tag {tag}"));
            let name = match data {
                _ if *is_posted => "Irecv",
                Some(_) => "Recv",
                None => "Probe",
            };
            (name.into(), describe_data(*data).into_iter().chain([source, tag]).collect(), channel)
        }
        What::Rest(message) => ("Recv".into(), message_arguments(message, "source"), &message.channel),
        What::Match(message, reason) => {
            let name = if *reason == Reason::Synchronous { "Issend" } else { "Isend" };
            (name.into(), message_arguments(message, "dest"), &message.channel)
        }
        What::Collective(it) => (it.signature.kind.to_string(), it.signature.arguments(), &it.channel),
        What::Allowance | What::Others | What::Transport => return None,
    };
    arguments.extend(channel.name.as_ref().map(|name| format!("on {name}")));
    Some((name, arguments.join(", ")))
}

fn message_arguments(message: &Message, role: &str) -> Vec<String> {
    let envelope = [format!("{role} {}", message.peer_there), format!("tag {}", message.tag)];
    describe_data(message.data).into_iter().chain(envelope).collect()
}

fn describe_data(data: Option<(u32, Element)>) -> Option<String> {
    data.map(|(count, element)| format!("{count} {element}"))
}

impl Channel {
    pub fn describe(&self) -> &str {
        self.name.as_deref().unwrap_or("COMM_WORLD")
    }
}
