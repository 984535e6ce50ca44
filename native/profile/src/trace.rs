//! The timeline, in the JSON of the Trace Event Format: a process for each rank, a thread for each lane.

use std::fmt;
use std::io::{self, Write};

use serde_json::Value;

use crate::Profile;
use crate::gather::Record;
use crate::part::{Detail, Message, Nanos, Slice, Totals};

/// How every trace of ours begins.
pub const SIGNATURE: &str = r#"{"otherData":{"generator":"mpj-rs"},"#;

/// Viewers show a process's id after its name, and treat 0 as the kernel's.
const FIRST_PROCESS: usize = 10_000;

/// The format counts microseconds.
struct Micros(Nanos);

impl fmt::Display for Micros {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

/// Where one rank's events go.
struct Track {
    process: usize,
    /// Threads are numbered through the whole job, as a system would.
    first_thread: usize,
    origin: i64,
}

impl Track {
    /// The fields that place an event.
    fn at(&self, lane: u32, time: Nanos) -> String {
        let (thread, time) =
            (self.first_thread + lane as usize, Micros(time.saturating_add_signed(self.origin)));
        format!(r#""pid":{},"tid":{thread},"ts":{time}"#, self.process)
    }
}

impl Profile {
    pub fn write_trace(&self, out: &mut dyn Write) -> io::Result<()> {
        let arrows = self.arrows();
        let origins = self.origins(&arrows);
        let mut next_thread = FIRST_PROCESS + self.ranks.len();
        let tracks = self.ranks.iter().enumerate().map(|(rank, record)| {
            let first_thread = next_thread;
            next_thread += record.lanes.len().max(1);
            Track { process: FIRST_PROCESS + rank, first_thread, origin: origins[rank] }
        });
        let tracks: Vec<Track> = tracks.collect();

        write!(out, r#"{SIGNATURE}"displayTimeUnit":"ns","traceEvents":["#)?;
        let mut separator = "";
        let mut event = |fields: fmt::Arguments<'_>| {
            write!(out, "{}\n{{{fields}}}", std::mem::replace(&mut separator, ","))
        };
        for (rank, record, totals) in self.reports() {
            write_names(&mut event, &tracks[rank], rank, record, totals)?;
            write_slices(&mut event, &tracks[rank], record, totals)?;
        }
        for (id, arrow) in (1..).zip(arrows.iter().filter(|arrow| arrow.earliness(&origins) <= 0)) {
            let ((sender, send), (receiver, receive)) = (arrow.from, arrow.to);
            let from = tracks[sender].at(send.lane, send.start);
            let to = tracks[receiver].at(receive.lane, receive.last_moment());
            // Perfetto draws an arrow from the slice that starts first, which a receive that waits does.
            event(format_args!(r#""ph":"X",{to},"dur":0.001,"name":"arrival""#))?;
            event(format_args!(r#""ph":"s",{from},"id":{id},"cat":"mpi","name":"message""#))?;
            event(format_args!(r#""ph":"f",{to},"id":{id},"cat":"mpi","name":"message","bp":"e""#))?;
        }
        writeln!(out, "\n]}}")
    }
}

type Events<'a> = dyn FnMut(fmt::Arguments<'_>) -> io::Result<()> + 'a;

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

fn write_names(
    event: &mut Events<'_>,
    track: &Track,
    rank: usize,
    record: &Record,
    totals: &Totals,
) -> io::Result<()> {
    let (process, cut) = (track.process, if totals.cut.is_some() { " (trace cut)" } else { "" });
    let name = quoted(&format!("rank {rank} on {}{cut}", record.clock.host));
    event(format_args!(r#""ph":"M","pid":{process},"name":"process_name","args":{{"name":{name}}}"#))?;
    for (thread, name) in (track.first_thread..).zip(record.lanes.iter().map(|name| quoted(name))) {
        event(format_args!(
            r#""ph":"M","pid":{process},"tid":{thread},"name":"thread_name","args":{{"name":{name}}}"#
        ))?;
    }
    totals.cut.map_or(Ok(()), |time| {
        let at = track.at(0, time);
        event(format_args!(
            r#""ph":"i",{at},"s":"p","name":"trace cut here: raise -profile-limit to see more""#
        ))
    })
}

fn write_slices(event: &mut Events<'_>, track: &Track, record: &Record, totals: &Totals) -> io::Result<()> {
    let sites: Vec<_> = record.sites.iter().map(|site| (quoted(&site.call), quoted(&site.place))).collect();
    for &Slice { site, lane, start, end, detail } in record.slices.iter().chain(&totals.unfinished) {
        let Some((call, place)) = sites.get(site as usize) else { continue };
        let message = |role, Message { peer, tag, bytes, .. }| {
            format!(r#","{role}":{peer},"tag":{tag},"bytes":{bytes}"#)
        };
        let detail = match detail {
            Detail::Nothing => String::new(),
            Detail::Sent(sent) => message("dest", sent),
            Detail::Received(received) => message("source", received),
            Detail::Polls(polls) => format!(r#","polls":{polls}"#),
            Detail::Unfinished => r#","unfinished":true"#.into(),
        };
        // An arrow attaches only to a slice that has a length.
        let (at, length) = (track.at(lane, start), Micros((end - start).max(1)));
        event(format_args!(
            r#""ph":"X",{at},"dur":{length},"name":{call},"args":{{"line":{place}{detail}}}"#
        ))?;
    }
    Ok(())
}
