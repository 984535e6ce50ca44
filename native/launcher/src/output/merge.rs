//! Merging the ranks' output into one stream, so that no line has text of two ranks.
//!
//! Whole lines pass at once. An unfinished one, such as a prompt, is shown after a moment, and the
//! other ranks' lines are then held back until it is finished. If that takes long, it is broken.

use std::collections::BTreeMap;
use std::io::Write;
use std::mem;
use std::time::{Duration, Instant};

const SHOW_UNFINISHED_AFTER: Duration = Duration::from_millis(100);
const BREAK_LINE_AFTER: Duration = Duration::from_secs(2);
const MOST_BYTES_HELD: usize = 64 << 20;

struct Held {
    bytes: Vec<u8>,
    since: Instant,
}

#[derive(Default)]
pub struct Merger {
    tagged: bool,
    /// What may be written now.
    ready: Vec<u8>,
    /// The rank whose unfinished line the stream ends with.
    open: Option<u32>,
    /// Whole lines that wait for the open one.
    lines: Option<Held>,
    unfinished: BTreeMap<u32, Held>,
    /// Ranks that will write no more.
    closed: Vec<u32>,
    bytes_unfinished: usize,
}

impl Merger {
    pub fn new(tagged: bool) -> Self {
        Self { tagged, ..Self::default() }
    }

    pub fn push(&mut self, rank: u32, mut bytes: &[u8], now: Instant) {
        if self.open == Some(rank) {
            let end = bytes.iter().position(|&byte| byte == b'\n');
            let (line, rest) = bytes.split_at(end.map_or(bytes.len(), |end| end + 1));
            self.ready.extend(line);
            bytes = rest;
            if end.is_some() {
                self.line_ended();
            }
        }
        let (whole, rest) =
            bytes.split_at(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        if !whole.is_empty() {
            let mut lines = self.take_unfinished(rank);
            lines.extend(whole);
            let held = &mut self.lines.get_or_insert(Held { bytes: Vec::new(), since: now }).bytes;
            append(held, self.tagged.then_some(rank), &lines);
        }
        if !rest.is_empty() {
            self.unfinished.entry(rank).or_insert(Held { bytes: Vec::new(), since: now }).bytes.extend(rest);
            self.bytes_unfinished += rest.len();
        }
    }

    /// The rank will write no more.
    pub fn close(&mut self, rank: u32) {
        self.closed.push(rank);
    }

    /// The stream is at the start of a line, as after Enter at a terminal.
    pub fn line_ended(&mut self) {
        self.open = None;
    }

    pub fn is_mid_line(&self) -> bool {
        self.open.is_some()
    }

    /// Gives what to write now, and when to ask again if nothing arrives.
    pub fn take(&mut self, now: Instant) -> (Vec<u8>, Option<Instant>) {
        let again = loop {
            match self.next_turn(now) {
                Some((due, turn)) if due <= now => self.show(turn),
                waiting => break waiting.map(|(due, _)| due),
            }
        };
        (mem::take(&mut self.ready), again)
    }

    /// When to show more, and whose unfinished line that is, if not the whole lines.
    fn next_turn(&self, now: Instant) -> Option<(Instant, Option<u32>)> {
        let blocked = self.open.is_some_and(|rank| !self.closed.contains(&rank));
        let full =
            self.bytes_unfinished + self.lines.as_ref().map_or(0, |held| held.bytes.len()) > MOST_BYTES_HELD;
        let due = |held: &Held, pause: Duration| match (full, blocked) {
            (true, _) => now,
            (false, true) => held.since + BREAK_LINE_AFTER,
            (false, false) => held.since + pause,
        };
        if let Some(lines) = &self.lines {
            return Some((due(lines, Duration::ZERO), None));
        }
        let turns = self.unfinished.iter().filter_map(|(&rank, held)| {
            let is_closed = self.closed.contains(&rank);
            // Only rank 0 can be waiting for an answer. Other unfinished lines are not worth a break.
            let may_wait = blocked && !full && !is_closed && rank != 0;
            (!may_wait).then(|| {
                (due(held, if is_closed { Duration::ZERO } else { SHOW_UNFINISHED_AFTER }), Some(rank))
            })
        });
        turns.min()
    }

    fn show(&mut self, turn: Option<u32>) {
        if self.is_mid_line() {
            self.ready.push(b'\n');
        }
        self.open = turn;
        match turn {
            Some(rank) => {
                let line = self.take_unfinished(rank);
                append(&mut self.ready, self.tagged.then_some(rank), &line);
            }
            None => self.ready.extend(self.lines.take().map(|held| held.bytes).unwrap_or_default()),
        }
    }

    fn take_unfinished(&mut self, rank: u32) -> Vec<u8> {
        let bytes = self.unfinished.remove(&rank).map(|held| held.bytes).unwrap_or_default();
        self.bytes_unfinished -= bytes.len();
        bytes
    }
}

fn append(to: &mut Vec<u8>, tag: Option<u32>, lines: &[u8]) {
    let Some(rank) = tag else { return to.extend(lines) };
    for line in lines.split_inclusive(|&byte| byte == b'\n') {
        // Writing to a vector cannot fail.
        let _ = write!(to, "[{rank}] ");
        to.extend(line);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays `(millisecond, rank, text)`, where empty text closes the rank, and gives each step's output.
    fn play(tagged: bool, steps: &[(u64, u32, &str)]) -> Vec<String> {
        let (mut merger, start) = (Merger::new(tagged), Instant::now());
        let step = |&(time, rank, text): &(u64, u32, &str)| {
            let now = start + Duration::from_millis(time);
            match text {
                "" => merger.close(rank),
                _ => merger.push(rank, text.as_bytes(), now),
            }
            String::from_utf8(merger.take(now).0).unwrap()
        };
        steps.iter().map(step).collect()
    }

    #[test]
    fn pieces_of_lines_are_joined_and_tagged() {
        let steps = [(0, 0, "a"), (1, 1, "b"), (2, 0, "c\nd\ne"), (3, 1, "f\n")];
        assert_eq!(play(true, &steps), ["", "", "[0] ac\n[0] d\n", "[1] bf\n"]);
    }

    #[test]
    fn a_prompt_shows_and_holds_other_lines_back() {
        let steps = [(0, 0, "name"), (100, 0, "? "), (200, 1, "b\n"), (900, 0, "ok\nc\n")];
        assert_eq!(play(false, &steps), ["", "name? ", "", "ok\nb\nc\n"]);
    }

    #[test]
    fn a_line_that_stays_unfinished_is_broken() {
        let steps = [(0, 0, "a"), (100, 0, "."), (200, 1, "b\n"), (2200, 1, "c\n"), (2300, 0, "d\n")];
        assert_eq!(play(true, &steps), ["", "[0] a.", "", "\n[1] b\n[1] c\n", "[0] d\n"]);
    }

    #[test]
    fn last_lines_without_a_newline_stay_apart_and_nothing_is_added_at_the_end() {
        let steps = [(0, 0, "a"), (0, 1, "b"), (1, 0, ""), (1, 1, "")];
        assert_eq!(play(false, &steps).concat(), "a\nb");
    }

    #[test]
    fn memory_is_bounded() {
        let flood = "x".repeat(MOST_BYTES_HELD) + "\n";
        let output = play(false, &[(0, 0, "a"), (100, 0, "."), (101, 1, &flood)]);
        assert_eq!(output[2].len(), flood.len() + 1);
    }
}
