//! Every collective against the sequential model.

use std::cell::Cell;

use fastrand::Rng;
use mpj_engine::collective::{Call, Kind};
use mpj_engine::{Element, Op};

use crate::for_seeds;
use crate::job::{Job, Placement};
use crate::model::{Case, data_kinds};
use crate::network::Limits;

const SIZES: std::ops::RangeInclusive<u32> = 1..=33;

fn placements(rng: &mut Rng) -> [Placement; 3] {
    [Placement::OneHost, Placement::Contiguous(rng.u32(1..=10)), Placement::RoundRobin(rng.u32(2..=10))]
}

/// Each rank finishes its non-blocking calls when it likes, and in any order.
fn check(job: Job, cases: &[Case]) {
    let alike = |case: &Case| matches!(case.kind, Kind::Allreduce | Kind::Allgather);
    let shared: Vec<_> = cases.iter().map(|case| alike(case).then(|| case.expected(0, job.ranks))).collect();
    job.check(async |process| {
        let (mut rng, mut open) = (Rng::with_seed(job.seed + u64::from(process.rank)), Vec::new());
        for (index, case) in cases.iter().enumerate() {
            open.push((index, case.start(process).await.unwrap()));
            let mut must_finish = !case.nonblocking;
            while must_finish || !open.is_empty() && (rng.bool() || index + 1 == cases.len()) {
                let next =
                    if std::mem::take(&mut must_finish) { open.len() - 1 } else { rng.usize(..open.len()) };
                let (index, started) = open.remove(next);
                let case = &cases[index];
                let expected =
                    shared[index].clone().unwrap_or_else(|| case.expected(process.rank, job.ranks));
                let outcome = case.finish(process, started).await;
                assert!(outcome == Ok(expected), "rank {}, {case:?}, {job:?}: {outcome:?}", process.rank);
            }
        }
    });
}

fn for_every_job(seeds: u64, test: impl Fn(Job, &mut Rng)) {
    for_seeds(seeds, |seed| {
        let mut rng = Rng::with_seed(seed);
        for ranks in SIZES {
            for placement in placements(&mut rng) {
                test(Job { placement, ..Job::tight(ranks, rng.u64(..1 << 60)) }, &mut rng);
            }
        }
    });
}

#[test]
fn rooted_collectives_are_right_for_every_size_and_root() {
    for_every_job(1, |job, rng| {
        let pairs = data_kinds()
            .filter(|kind| kind.has_root())
            .flat_map(|kind| (0..job.ranks).map(move |root| (kind, root)));
        let mut cases: Vec<Case> = pairs.map(|(kind, root)| Case::random(kind, root, rng)).collect();
        rng.shuffle(&mut cases);
        check(job, &cases);
    });
}

#[test]
fn other_collectives_are_right_for_every_size() {
    for_every_job(1, |job, rng| {
        let kinds = data_kinds().filter(|kind| !kind.has_root());
        check(job, &kinds.map(|kind| Case::random(kind, 0, rng)).collect::<Vec<_>>());
    });
}

#[test]
fn a_users_operation_sees_its_operands_in_rank_order() {
    for_every_job(1, |job, rng| {
        let mut cases = Vec::new();
        for kind in [Kind::Reduce, Kind::Allreduce, Kind::Scan, Kind::Exscan] {
            for nonblocking in [false, true] {
                let (root, element) = (rng.u32(..job.ranks), Element::Object);
                cases.push(Case { root, element, op: Op::User, nonblocking, ..Case::plain(kind, 1) });
            }
        }
        check(job, &cases);
    });
}

#[test]
fn long_collectives_are_right_for_every_size() {
    for_every_job(1, |job, rng| {
        let limits = Limits { budget: job.limits.budget, chunks: job.limits.chunks, ..Limits::ROOMY };
        // The data grows with the cube of the size, so large jobs get one root for each seed.
        let roots = if job.ranks <= 10 { (0..job.ranks).collect() } else { vec![rng.u32(..job.ranks)] };
        let calls = roots.into_iter().map(|root| (Kind::Reduce, root, 1024 * job.ranks));
        let calls = calls.chain([(Kind::Allreduce, 0, 1024 * job.ranks), (Kind::Allgather, 0, 1024)]);
        let case = |(kind, root, count): (Kind, u32, u32)| {
            let case = Case { count: count + rng.u32(..9), ..Case::random(kind, root, rng) };
            Case {
                element: Element::Int,
                op: Op::Sum,
                strided: case.strided.map(|it| it && job.ranks <= 12),
                ..case
            }
        };
        check(Job { limits, ..job }, &calls.map(case).collect::<Vec<_>>());
    });
}

#[test]
fn small_jobs_are_right_under_many_interleavings() {
    for_seeds(400, |seed| {
        let mut rng = Rng::with_seed(seed);
        let job = Job { placement: placements(&mut rng)[rng.usize(..3)], ..Job::tight(rng.u32(2..=5), seed) };
        let mut cases: Vec<Case> =
            data_kinds().map(|kind| Case::random(kind, rng.u32(..job.ranks), &mut rng)).collect();
        rng.shuffle(&mut cases);
        check(job, &cases);
    });
}

#[test]
fn blocks_longer_than_one_visit_are_right() {
    for_seeds(2, |seed| {
        let mut rng = Rng::with_seed(seed);
        let job = Job {
            limits: Limits::ROOMY,
            placement: placements(&mut rng)[seed as usize % 3],
            ..Job::tight(3, seed)
        };
        let case = |kind| Case { count: 40_001, ..Case::random(kind, rng.u32(..3), &mut rng) };
        check(job, &data_kinds().map(case).collect::<Vec<_>>());
    });
}

#[test]
fn no_rank_leaves_a_barrier_before_the_last_has_come() {
    for_every_job(1, |job, rng| {
        let (last, has_come) = (rng.u32(..job.ranks), Cell::new(false));
        job.check(async |process| {
            if process.rank == last {
                process.idle().await;
                has_come.set(true);
            }
            process.collective(&Call::without_data(process.world, Kind::Barrier)).await.unwrap();
            assert!(has_come.get(), "{job:?}");
        });
    });
}
