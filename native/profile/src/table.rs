//! The summary that is printed at the end of a job. It stays short however many ranks there are.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::Profile;
use crate::part::{Cost, Nanos, Shares, Site};

const MOST_RANKS: usize = 16;
const MOST_SITES: usize = 8;
const WIDEST_MATRIX: usize = 8;
const MOST_PAIRS: usize = 8;

type Row = Vec<String>;

impl Profile {
    /// Paragraphs of lines, each of which ends with a line break.
    pub fn table(&self) -> String {
        [self.time_of_ranks(), self.costliest_calls(), self.traffic()].join("\n")
    }

    fn time_of_ranks(&self) -> String {
        let mut ranks: Vec<(usize, Shares)> = self.reports().map(|(rank, _, it)| (rank, it.shares)).collect();
        let (mut title, silent) = ("Time of each rank".to_string(), self.ranks.len() - ranks.len());
        if ranks.len() > MOST_RANKS {
            ranks.sort_by_key(|(_, shares)| shares.waiting);
            ranks.drain(MOST_RANKS / 2..ranks.len() - MOST_RANKS / 2);
            title = format!(
                "Time of the {0} ranks that waited least and the {0} that waited most",
                MOST_RANKS / 2
            );
        }
        if silent > 0 {
            title += &format!(" ({silent} of {} ranks ended without reporting)", self.ranks.len());
        }
        let rows = ranks.iter().map(|(rank, shares)| {
            let share = |time| {
                format!("{} {:3.0}%", duration(time), 100.0 * time as f64 / shares.total().max(1) as f64)
            };
            vec![rank.to_string(), share(shares.computing), share(shares.waiting), share(shares.profiling)]
        });
        paragraph(&title, row(["rank", "computing", "waiting", "profiling"]), rows, false)
    }

    fn costliest_calls(&self) -> String {
        let mut sums = BTreeMap::<&Site, Cost>::new();
        for (_, record, totals) in self.reports() {
            for (site, cost) in record.sites.iter().zip(&totals.costs) {
                let sum = sums.entry(site).or_default();
                (sum.calls, sum.time) = (sum.calls + cost.calls, sum.time + cost.time);
            }
        }
        let mut sums: Vec<_> = sums.into_iter().collect();
        sums.sort_by_key(|(_, cost)| Reverse(cost.time));
        let rows = sums.iter().take(MOST_SITES).map(|(Site { call, place }, cost)| {
            let at = if place.is_empty() { "" } else { " at " };
            let site = format!("{call}{at}{place}").replace(char::is_control, "\u{fffd}");
            vec![duration(cost.time), cost.calls.to_string(), duration(cost.time / cost.calls.max(1)), site]
        });
        paragraph(
            "Costliest calls, summed over the ranks",
            row(["time", "calls", "each", "call"]),
            rows,
            true,
        )
    }

    fn traffic(&self) -> String {
        let pairs = self.reports().flat_map(|(from, _, totals)| {
            totals.bytes_sent.iter().enumerate().map(move |(to, &bytes)| (bytes, from, to))
        });
        let mut pairs: Vec<_> = pairs.filter(|&(bytes, ..)| bytes > 0).collect();
        let title = format!("Bytes between ranks, {} in all", size(pairs.iter().map(|pair| pair.0).sum()));
        if pairs.is_empty() {
            return "No bytes went between ranks.\n".into();
        }
        if self.ranks.len() > WIDEST_MATRIX {
            pairs.sort_by_key(|&(bytes, ..)| Reverse(bytes));
            let busiest = pairs.iter().take(MOST_PAIRS);
            let rows = busiest.map(|&(bytes, from, to)| vec![from.to_string(), to.to_string(), size(bytes)]);
            return paragraph(&(title + ". The busiest pairs"), row(["from", "to", "bytes"]), rows, false);
        }
        let head = ["from".into()].into_iter().chain((0..self.ranks.len()).map(|to| format!("to {to}")));
        let rows = self.reports().map(|(from, _, totals)| {
            let cells =
                totals.bytes_sent.iter().map(|&bytes| if bytes == 0 { "-".into() } else { size(bytes) });
            [from.to_string()].into_iter().chain(cells).collect()
        });
        paragraph(&title, head.collect(), rows, false)
    }
}

fn row<const N: usize>(cells: [&str; N]) -> Row {
    cells.map(String::from).into()
}

/// Columns are aligned to the right, except a last one of text.
fn paragraph(title: &str, head: Row, rows: impl Iterator<Item = Row>, ends_in_text: bool) -> String {
    let padded = head.len() - usize::from(ends_in_text);
    let rows: Vec<Row> = [head].into_iter().chain(rows).collect();
    let widest = |column| rows.iter().filter_map(|row| row.get(column).map(String::len)).max().unwrap_or(0);
    let widths: Vec<usize> = (0..padded).map(widest).collect();
    let mut text = format!("{title}:\n");
    for row in &rows {
        for (column, cell) in row.iter().enumerate() {
            text += &format!("   {cell:>0$}", widths.get(column).copied().unwrap_or(0));
        }
        text.push('\n');
    }
    text
}

pub(crate) fn duration(time: Nanos) -> String {
    scaled(time, &["ns", "us", "ms", "s"])
}

pub(crate) fn size(bytes: u64) -> String {
    scaled(bytes, &["B", "kB", "MB", "GB", "TB"])
}

/// Three digits, in units that grow a thousandfold.
fn scaled(number: u64, units: &[&str]) -> String {
    let (mut value, mut unit) = (number as f64, 0);
    while value >= 999.5 && unit + 1 < units.len() {
        (value, unit) = (value / 1000.0, unit + 1);
    }
    let decimals = if unit == 0 { 0 } else { usize::from(value < 99.95) + usize::from(value < 9.995) };
    format!("{value:.decimals$} {}", units[unit])
}
