//! The end of a session: handing over what is still held, and reporting what was left over.

use crate::collective::{Kind, Signature};
use crate::communicator::COLLECTIVE;
use crate::error::Member;
use crate::flow::cost;
use crate::frame::kind;
use crate::handles::Key;
use crate::inbound::{Expectation, Incoming};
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

    /// Describes what this rank has left unfinished, apart from receives that a thread `awaits`.
    pub fn leftovers(&mut self, awaits: &[Wait]) -> Vec<String> {
        while !self.read_frames() {}
        let mut report = Vec::new();
        let unreceived = self.unreceived(false);
        let lines = unreceived
            .iter()
            .map(|it| format!("never received {} from rank {}", describe_message(&it.header), it.from));
        abridge(&mut report, unreceived.len() as u64, lines);

        let forgotten = self.forgotten_receives(awaits);
        let lines = forgotten.iter().map(|(_, it)| {
            let arguments = format!("{} {}, {}", it.count, it.element, describe_pattern(&it.pattern));
            format!("never waited for its Irecv ({arguments}), so its buffer was not filled")
        });
        abridge(&mut report, forgotten.len() as u64, lines);

        let (named, total) = std::mem::take(&mut self.outbound.undeliverable);
        let lines = named.iter().map(|(to, header)| {
            format!("sent {} to rank {to}, which had already left", describe_message(header))
        });
        abridge(&mut report, total, lines);
        report
    }

    /// A collective that another rank called and this one has not. An error once this rank is at its end.
    pub fn skipped_collective(&self) -> Option<Error> {
        let it = self.unreceived(true).into_iter().find(|it| it.header.call != Kind::Finalize as u8)?;
        let them = Member { rank: it.header.source, world: it.from };
        Some(Error::CollectiveSkipped { us: self.rank, them, theirs: Signature::of(&it.header) })
    }

    /// Frees all communicators, and drops the [leftovers](Self::leftovers).
    pub fn end_session(&mut self, awaits: &[Wait]) {
        for (pattern, key) in self.inbound.unexpected.entries() {
            if self.is_in_session(pattern.context) {
                self.inbound.unexpected.remove(&pattern, key);
                self.drop_unexpected(key);
            }
        }
        for (key, _) in self.forgotten_receives(awaits) {
            if !self.cancel(Request::Receive(key)) {
                self.abandon(key);
            }
        }
        self.communicators.clear();
        self.by_context.clear();
        self.session += 1;
    }

    /// This session's unmatched messages, either the collectives' or the others, oldest first.
    pub(crate) fn unreceived(&self, of_collectives: bool) -> Vec<Incoming> {
        let is_wanted =
            |context: u64| self.is_in_session(context) && (context & COLLECTIVE != 0) == of_collectives;
        let entries = self.inbound.unexpected.entries().into_iter();
        entries.filter(|(pattern, _)| is_wanted(pattern.context)).map(|(_, key)| self.incoming(key)).collect()
    }

    fn forgotten_receives(&self, awaits: &[Wait]) -> Vec<(Key, Expectation)> {
        let is_awaited = |key: Key| {
            awaits.iter().any(
                |wait| matches!(wait, Wait::Piece(it) | Wait::Request(Request::Receive(it)) if *it == key),
            )
        };
        let records =
            self.inbound.records.iter().filter(|(key, record)| !record.abandoned && !is_awaited(*key));
        records.filter_map(|(key, record)| Some((key, record.expectation?))).collect()
    }
}
