use serde_json::Value;

use crate::table::{duration, size};
use crate::{Clock, Detail, Message, Nanos, Part, Profile, Recorder, Site};

const MS: Nanos = 1_000_000;

fn recorder(rank: u32, ranks: u32, limit: u32) -> Recorder {
    let mut recorder = Recorder::new(rank, ranks, limit);
    recorder.set_running(true, 0);
    recorder.name_thread(1, "main");
    recorder
}

fn site(recorder: &mut Recorder, call: &str) -> u32 {
    recorder.site_id(Site { call: call.into(), place: "Main.java:7".into() })
}

fn call(recorder: &mut Recorder, name: &str, [start, end]: [Nanos; 2], detail: Detail) {
    let site = site(recorder, name);
    recorder.count_call(site);
    let step = recorder.begin(site, 1, start);
    recorder.end(step, detail, end);
}

fn deliver(profile: &mut Profile, rank: u32, recorder: &mut Recorder, now: Nanos) {
    let parts = recorder.take_parts(vec![u64::from(rank); profile.ranks.len()], now);
    parts.into_iter().for_each(|part| profile.hear(rank, part, 0));
}

fn alone(mut recorder: Recorder, now: Nanos) -> Profile {
    let mut profile = Profile::new(1);
    deliver(&mut profile, 0, &mut recorder, now);
    profile
}

fn events(profile: &Profile, phase: &str) -> Vec<Value> {
    let mut text = Vec::new();
    profile.write_trace(&mut text).unwrap();
    let trace: Value = serde_json::from_slice(&text).unwrap();
    trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == phase).cloned().collect()
}

fn assert_table_has(profile: &Profile, words: &str) {
    let table = profile.table();
    assert!(table.split_whitespace().collect::<Vec<_>>().join(" ").contains(words), "{table}");
}

#[test]
fn a_rank_waits_while_any_thread_does_and_overhead_is_set_aside() {
    let mut recorder = recorder(0, 1, 9);
    let site = site(&mut recorder, "Recv");
    recorder.note_overhead(10 * MS, 20 * MS);
    let first = recorder.begin(site, 1, 20 * MS);
    recorder.note_overhead(25 * MS, 30 * MS);
    let second = recorder.begin(site, 2, 30 * MS);
    recorder.end(first, Detail::Nothing, 50 * MS);
    recorder.end(second, Detail::Nothing, 80 * MS);
    recorder.set_running(false, 100 * MS);
    assert_table_has(&alone(recorder, 900 * MS), "0 30.0 ms 30% 60.0 ms 60% 10.0 ms 10%");
}

#[test]
fn past_the_limit_the_table_stays_exact() {
    let mut recorder = recorder(0, 1, 10);
    (0..1000).for_each(|i| call(&mut recorder, "Send", [2 * i * MS, (2 * i + 1) * MS], Detail::Nothing));
    assert!(!recorder.wants_name(2));
    let profile = alone(recorder, 2000 * MS);
    assert_table_has(&profile, "1.00 s 1000 1.00 ms Send at Main.java:7");
    assert_eq!((events(&profile, "X").len(), &events(&profile, "i")[0]["ts"]), (10, &20_000.0.into()));
}

#[test]
fn only_close_polls_share_a_slice() {
    let mut recorder = recorder(0, 1, 10);
    for start in [0, 1000, 2000, MS] {
        call(&mut recorder, "Test", [start, start + 100], Detail::Polls(1));
    }
    let slices = events(&alone(recorder, 2 * MS), "X");
    assert_eq!(slices.iter().map(|slice| &slice["args"]["polls"]).collect::<Vec<_>>(), [3, 1]);
}

#[test]
fn a_call_that_was_open_at_an_earlier_report_counts_once() {
    let (mut recorder, mut profile) = (recorder(0, 1, 10), Profile::new(1));
    let site = site(&mut recorder, "Recv");
    recorder.count_call(site);
    let step = recorder.begin(site, 1, 0);
    deliver(&mut profile, 0, &mut recorder, MS);
    assert_eq!(events(&profile, "X")[0]["args"]["unfinished"], true);
    recorder.end(step, Detail::Nothing, 3 * MS);
    deliver(&mut profile, 0, &mut recorder, 4 * MS);
    assert_table_has(&profile, "3.00 ms 1 3.00 ms Recv");
    assert_eq!(events(&profile, "X").len(), 1);
}

#[test]
fn hosts_whose_clocks_differ_are_lined_up() {
    const HOUR: Nanos = 3_600_000 * MS;
    let (mut sender, mut receiver, mut profile) = (recorder(0, 2, 10), recorder(1, 2, 10), Profile::new(2));
    // Both ranks start together, but the sender's word takes 5 ms, so its send seems to follow the receive.
    profile.hear(0, Part::clock(Clock { host: "a".into(), origin: 9 * HOUR }, 0), HOUR + 5 * MS);
    profile.hear(1, Part::clock(Clock { host: "b".into(), origin: 2 * HOUR }, 0), HOUR);
    let message = Message { label: sender.label(), ..Message::default() };
    call(&mut sender, "Send", [10 * MS, 11 * MS], Detail::Sent(message));
    call(&mut receiver, "Recv", [MS, 12 * MS], Detail::Received(message));
    deliver(&mut profile, 0, &mut sender, 20 * MS);
    deliver(&mut profile, 1, &mut receiver, 20 * MS);
    let [sent, received] = ["s", "f"].map(|phase| events(&profile, phase)[0]["ts"].as_f64().unwrap());
    assert!(sent < received && received < 15_000.0, "{sent} {received}");
}

#[test]
fn names_stay_text() {
    let name = "\"},\\\n\u{1b}[2J größe";
    let mut recorder = Recorder::new(0, 1, 10);
    recorder.name_thread(1, name);
    call(&mut recorder, name, [0, 1], Detail::Nothing);
    let profile = alone(recorder, 1);
    assert_eq!(events(&profile, "M")[1]["args"]["name"], name);
    assert_eq!(events(&profile, "X")[0]["name"], name);
    assert!(!profile.table().contains('\u{1b}'));
}

#[test]
fn the_table_of_many_ranks_is_short() {
    let mut profile = Profile::new(200);
    (1..200).for_each(|rank| deliver(&mut profile, rank, &mut recorder(rank, 200, 1000), MS));
    assert_table_has(&profile, "1 of 200 ranks ended without reporting");
    assert_table_has(&profile, "from to bytes 199 0 199 B");
    assert!(profile.table().lines().count() < 45);
}

#[test]
fn numbers_have_three_digits() {
    assert_eq!(
        [7, 999_400, 999_600, 5_000_000_000_000].map(duration),
        ["7 ns", "999 us", "1.00 ms", "5000 s"]
    );
    assert_eq!([0, 9_996, 12_345_678].map(size), ["0 B", "10.0 kB", "12.3 MB"]);
}
