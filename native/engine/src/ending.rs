//! The end of a session: handing over what is still held, and reporting what was left over.

use crate::collective::{Kind, Signature};
use crate::communicator::COLLECTIVE;
use crate::error::Member;
use crate::flow::cost;
use crate::frame::kind;
use crate::handles::Key;
use crate::matching::Pattern;
use crate::{Engine, Error, Header, Rank, Request, Result, Task, Transport, Wait};

/// How many leftovers of each sort a rank names.
const NAMED: usize = 5;

/// Waits until the transport has everything that this rank ever sent.
pub struct Flush(());

impl<T: Transport> Task<T> for Flush {
    type Output = ();

    fn advance(&mut self, engine: &mut Engine<T>) -> Option<Result<()>> {
        engine.push_outbound();
        if engine.is_met(&Wait::Flushed) {
            return Some(Ok(()));
        }
        engine.read_frames();
        None
    }

    fn waits(&self, _: &Engine<T>, waits: &mut Vec<Wait>) {
        waits.push(Wait::Flushed);
    }
}

fn describe_message(header: &Header) -> String {
    let element = header.element().map_or_else(String::new, |element| element.to_string());
    format!("{} {element} with tag {}", header.count, header.tag)
}

fn describe_pattern(pattern: &Pattern) -> String {
    let source = pattern.source.map_or_else(|| "ANY_SOURCE".into(), |source| source.to_string());
    let tag = pattern.tag.map_or_else(|| "ANY_TAG".into(), |tag| tag.to_string());
    format!("source {source}, tag {tag}")
}

/// Adds the first few of `total` lines, and a count of the others.
fn abridge(report: &mut Vec<String>, total: u64, lines: impl Iterator<Item = String>) {
    report.extend(lines.take(NAMED));
    if let Some(last) = report.last_mut().filter(|_| total > NAMED as u64) {
        *last += &format!(" (and {} more)", total - NAMED as u64);
    }
}

impl<T: Transport> Engine<T> {
    pub fn flush(&mut self) -> Flush {
        self.force_detached();
        Flush(())
    }

    #[cold]
    pub(crate) fn on_undeliverable(&mut self, to: Rank, header: &Header) {
        if matches!(header.kind, kind::EAGER | kind::SYNCHRONOUS) {
            self.flow.refund(cost(header.bytes));
        }
        if header.is_envelope() {
            self.note_undeliverable(to, header);
        }
    }

    pub(crate) fn note_undeliverable(&mut self, to: Rank, envelope: &Header) {
        if envelope.context & COLLECTIVE == 0 {
            let (named, total) = &mut self.outbound.undeliverable;
            named.extend((named.len() < NAMED).then_some((to, *envelope)));
            *total += 1;
        } else if envelope.call != Kind::Finalize as u8 {
            self.fail(Error::CollectiveAbandoned { ours: Signature::of(envelope), them: to });
        }
    }

    /// Frees all communicators, drops what nobody asked for, and describes it. Receives that are
    /// `awaited` by a blocked thread are left alone. Fails if this rank missed a collective.
    pub fn end_session(&mut self, awaited: &[Wait]) -> Result<Vec<String>> {
        while !self.read_frames() {}
        let mut report = Vec::new();
        let skipped = self.drop_unreceived(&mut report);
        self.drop_unfinished_receives(awaited, &mut report);
        let (named, total) = std::mem::take(&mut self.outbound.undeliverable);
        let lost = named.iter().map(|(to, header)| {
            format!(
                "rank {} sent {} to rank {to}, which had already left",
                self.rank,
                describe_message(header)
            )
        });
        abridge(&mut report, total, lost);
        self.communicators.clear();
        self.by_context.clear();
        self.session += 1;
        skipped.map_or(Ok(report), |error| Err(error.into()))
    }

    fn drop_unreceived(&mut self, report: &mut Vec<String>) -> Option<Error> {
        let (mut skipped, mut unreceived) = (None, Vec::new());
        for (pattern, key) in self.inbound.unexpected.entries() {
            if !self.is_in_session(pattern.context) {
                continue;
            }
            let incoming = self.incoming(key);
            let (from, header) = (incoming.from, incoming.header);
            if pattern.context & COLLECTIVE == 0 {
                unreceived.push((from, header));
            } else if header.call != Kind::Finalize as u8 {
                let them = Member { rank: header.source, world: from };
                skipped.get_or_insert(Error::CollectiveSkipped {
                    us: self.rank,
                    them,
                    theirs: Signature::of(&header),
                });
            }
            self.inbound.unexpected.remove(&pattern, key);
            self.drop_unexpected(key);
        }
        let lines = unreceived.iter().map(|(from, header)| {
            format!("rank {} never received {} from rank {from}", self.rank, describe_message(header))
        });
        abridge(report, unreceived.len() as u64, lines);
        skipped
    }

    fn drop_unfinished_receives(&mut self, awaited: &[Wait], report: &mut Vec<String>) {
        let is_awaited = |key: Key| {
            awaited.iter().any(
                |wait| matches!(wait, Wait::Piece(it) | Wait::Request(Request::Receive(it)) if *it == key),
            )
        };
        let records =
            self.inbound.records.iter().filter(|(key, record)| !record.abandoned && !is_awaited(*key));
        let forgotten: Vec<_> =
            records.filter_map(|(key, record)| Some((key, record.expectation?))).collect();
        let lines = forgotten.iter().map(|(_, it)| {
            let arguments = format!("{} {}, {}", it.count, it.element, describe_pattern(&it.pattern));
            format!(
                "rank {} never waited for its Irecv ({arguments}), so its buffer was not filled",
                self.rank
            )
        });
        abridge(report, forgotten.len() as u64, lines);
        for (key, _) in forgotten {
            if !self.cancel(Request::Receive(key)) {
                self.abandon(key);
            }
        }
    }
}
