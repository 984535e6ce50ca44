//! The scheduler, which holds the engine to its sleeping contract.
//!
//! A task that has stood still is advanced again only once one of its waits is met. Each rank has a
//! helper, which stands for the poller and the background thread. It sleeps too, and wakes only for a
//! frame that it watches for, for what `before_sleep` asked of other ranks, or for news from a call.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Waker};

use fastrand::Rng;
use mpj_engine::{Engine, Error, Header, Rank, Settings, Wait};

use crate::network::{Limits, Link, Mailbox, Network, Packet, Payload};
use crate::process::{Process, State};

/// Far more steps than any test needs.
const LIVELOCK: u64 = 5_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    OneHost,
    /// This many neighbours on each host.
    Contiguous(u32),
    /// Dealt out to this many hosts.
    RoundRobin(u32),
}

impl Placement {
    pub fn hosts(self, ranks: u32) -> Vec<u32> {
        let host = |rank| match self {
            Self::OneHost => 0,
            Self::Contiguous(each) => rank / each,
            Self::RoundRobin(hosts) => rank % hosts,
        };
        (0..ranks).map(host).collect()
    }
}

pub type Tamperer = fn(&mut Rng, &mut Header, &mut Payload);

#[derive(Clone, Copy, Debug)]
pub struct Job {
    pub ranks: u32,
    pub placement: Placement,
    pub limits: Limits,
    pub seed: u64,
    /// Sees each frame on its way.
    pub tamperer: Option<Tamperer>,
}

#[derive(Debug)]
pub enum Ending {
    /// With the records that the engines still hold, and the chunks that are still taken.
    Finished {
        records: usize,
        chunks: usize,
    },
    Fatal(Error),
    Stuck(#[expect(dead_code, reason = "a failing test prints it")] Vec<(usize, Vec<Wait>)>),
}

#[derive(Clone, Copy)]
enum Actor {
    Program,
    Helper,
    Courier,
}

struct Node<'a> {
    process: &'a Process,
    program: Pin<Box<dyn Future<Output = ()> + 'a>>,
    /// For each actor, whether it is in the queue.
    queued: [bool; 3],
    /// For each actor, how many of 16 turns it lets pass.
    sloth: [u8; 3],
    /// The helper wakes for every frame.
    watching: bool,
    asked: bool,
    seen_activity: u64,
}

struct Scheduler<'a> {
    nodes: Vec<Node<'a>>,
    queue: Vec<(usize, Actor)>,
    network: &'a Network,
    tamperer: Option<Tamperer>,
    rng: Rng,
}

impl Job {
    pub fn tight(ranks: u32, seed: u64) -> Self {
        let limits = Limits::tight(&mut Rng::with_seed(seed));
        Self { ranks, placement: Placement::OneHost, limits, seed, tamperer: None }
    }

    pub fn with_budget(self, budget: u64) -> Self {
        Self { limits: Limits { budget, ..self.limits }, ..self }
    }

    /// Runs a program on each rank and then `Finalize`, after which nothing may be left.
    pub fn check(self, program: impl AsyncFn(&Process)) {
        let ending = self.run(async |process| {
            program(process).await;
            assert_eq!(process.finalize().await, Ok(Vec::new()), "{self:?}");
        });
        assert!(matches!(ending, Ending::Finished { records: 0, chunks: 0 }), "{ending:?} in {self:?}");
    }

    pub fn run(self, program: impl AsyncFn(&Process)) -> Ending {
        let mailboxes = (0..self.ranks).map(|_| Mailbox::default()).collect();
        let network = Rc::new(Network { limits: self.limits, mailboxes, addressed: RefCell::default() });
        let processes: Vec<Process> = (0..self.ranks).map(|rank| self.process(rank, &network)).collect();
        let mut rng = Rng::with_seed(self.seed);
        let node = |process| Node {
            process,
            program: Box::pin(program(process)),
            queued: [false; 3],
            sloth: [(); 3].map(|()| [0, 0, 8, 14][rng.usize(..4)]),
            watching: false,
            asked: false,
            seen_activity: 0,
        };
        let nodes = processes.iter().map(node).collect();
        Scheduler { nodes, queue: Vec::new(), network: &network, tamperer: self.tamperer, rng }.run()
    }

    fn process(self, rank: Rank, network: &Rc<Network>) -> Process {
        let link = Link { rank, network: network.clone(), arrived: Default::default() };
        let hosts = self.placement.hosts(self.ranks);
        let mut engine =
            Engine::new(link, Settings { rank, hosts, budget: self.limits.budget, strict: false });
        let world = engine.begin_session().unwrap().everyone;
        let state = RefCell::new(State::Running);
        Process { rank, size: self.ranks, world, engine: engine.into(), state, leaving: Cell::new(false) }
    }
}

impl Scheduler<'_> {
    fn run(mut self) -> Ending {
        (0..self.nodes.len()).for_each(|rank| self.wake(rank, Actor::Program));
        for _ in 0..LIVELOCK {
            if self.queue.is_empty() && !self.resume_idlers() {
                return self.ending();
            }
            let index = self.rng.usize(..self.queue.len());
            let (rank, actor) = self.queue[index];
            if self.queue.len() > 1 && self.rng.u8(..16) < self.nodes[rank].sloth[actor as usize] {
                continue;
            }
            self.queue.swap_remove(index);
            self.nodes[rank].queued[actor as usize] = false;
            match actor {
                _ if self.network.mailboxes[rank].gone.get() => continue,
                Actor::Program => self.run_program(rank),
                Actor::Helper => self.help(rank),
                Actor::Courier => self.deliver(rank),
            }
            while let Some(to) = { self.network.addressed.borrow_mut().pop() } {
                self.wake(to as usize, Actor::Courier);
            }
            if let Some(error) = self.nodes[rank].process.engine.borrow().fatal() {
                return Ending::Fatal(error.clone());
            }
        }
        panic!("the job neither ends nor comes to rest: {:?}", self.ending());
    }

    fn wake(&mut self, rank: usize, actor: Actor) {
        if !std::mem::replace(&mut self.nodes[rank].queued[actor as usize], true) {
            self.queue.push((rank, actor));
        }
    }

    fn ring(&mut self, rank: usize) {
        if self.nodes[rank].watching {
            self.wake(rank, Actor::Helper);
        }
    }

    fn resume_idlers(&mut self) -> bool {
        for rank in 0..self.nodes.len() {
            if matches!(*self.nodes[rank].process.state.borrow(), State::Idle) {
                self.wake(rank, Actor::Program);
            }
        }
        !self.queue.is_empty()
    }

    fn ending(&self) -> Ending {
        let processes = || self.nodes.iter().map(|node| node.process);
        let stuck: Vec<_> =
            processes().enumerate().filter_map(|(rank, process)| Some((rank, process.waits()?))).collect();
        if !stuck.is_empty() {
            return Ending::Stuck(stuck);
        }
        let records = processes().map(|process| process.engine.borrow().records()).sum();
        Ending::Finished {
            records,
            chunks: self.network.mailboxes.iter().map(|it| it.chunks_taken.get()).sum(),
        }
    }

    fn run_program(&mut self, rank: usize) {
        let node = &mut self.nodes[rank];
        let process = node.process;
        process.state.replace(State::Running);
        if node.program.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready() {
            process.state.replace(State::Done);
            if process.leaving.get() {
                return self.remove(rank);
            }
        }
        let (activity, has_chores) = {
            let engine = process.engine.borrow();
            (engine.activity(), engine.has_chores())
        };
        let is_news = std::mem::replace(&mut node.seen_activity, activity) != activity;
        let needs_helper = match *process.state.borrow() {
            State::Asleep(_) => !node.watching,
            _ => has_chores && (is_news || !node.watching),
        };
        if needs_helper {
            self.wake(rank, Actor::Helper);
        }
        if matches!(*process.state.borrow(), State::Running) {
            self.wake(rank, Actor::Program);
        }
    }

    fn help(&mut self, rank: usize) {
        let process = self.nodes[rank].process;
        let (engine, waits) = (&mut *process.engine.borrow_mut(), process.waits());
        let before = engine.activity();
        if std::mem::take(&mut self.nodes[rank].asked) {
            while !engine.read_frames() {}
            let mailbox = &self.network.mailboxes[rank];
            if mailbox.occupied.get() < self.network.limits.ring {
                mailbox.want_room.take().into_iter().for_each(|other| self.ring(other as usize));
            }
        }
        self.nodes[rank].watching = waits.is_some() || engine.has_chores();
        if self.nodes[rank].watching {
            engine.do_chores();
            engine.read_frames();
            if engine.activity() == before {
                engine.before_sleep(waits.iter().flatten());
            }
            if engine.activity() != before {
                self.wake(rank, Actor::Helper);
            }
        }
        self.nodes[rank].seen_activity = engine.activity();
        if waits.iter().flatten().any(|wait| engine.is_met(wait)) {
            self.wake(rank, Actor::Program);
        }
    }

    /// Delivers some of the packets, keeping only each sender's order.
    fn deliver(&mut self, rank: usize) {
        let in_flight = &self.network.mailboxes[rank].in_flight;
        let packets = in_flight.borrow().len();
        for left in (self.rng.usize(1..=packets.max(1))..=packets).rev() {
            let sender = in_flight.borrow()[self.rng.usize(..left)].0;
            self.deliver_from(sender, rank);
        }
        if !in_flight.borrow().is_empty() {
            self.wake(rank, Actor::Courier);
        }
    }

    fn deliver_from(&mut self, sender: Rank, rank: usize) -> bool {
        let mut in_flight = self.network.mailboxes[rank].in_flight.borrow_mut();
        let Some(index) = in_flight.iter().position(|packet| packet.0 == sender) else { return false };
        if let Some((_, Packet::Frame(mut header, mut payload))) = in_flight.remove(index) {
            if let Some(tamper) = self.tamperer {
                tamper(&mut self.rng, &mut header, &mut payload);
            }
            self.nodes[rank]
                .process
                .engine
                .borrow_mut()
                .transport()
                .arrived
                .push_back((sender, header, payload));
            self.ring(rank);
            // A request for room stands until the frames that take up the room have landed.
            if self.network.mailboxes[rank].want_room.borrow().is_empty() {
                return true;
            }
        }
        self.nodes[rank].asked = true;
        self.wake(rank, Actor::Helper);
        true
    }

    fn remove(&mut self, rank: usize) {
        self.network.mailboxes[rank].gone.set(true);
        for other in 0..self.nodes.len() {
            while self.deliver_from(rank as Rank, other) {}
            self.ring(other);
        }
    }
}
