//! One simulated rank, and the calls that its program can make.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::task::Poll;

use mpj_engine::collective::{Blocking, Call, Kind};
use mpj_engine::{
    AnyReady, Buffer, Bytes, Comm, Element, Engine, Envelope, PIECE_ALIGNMENT, Rank, Received, Request,
    Result, Selector, SendMode, Status, Task, Wait,
};

use crate::network::Link;

pub const SEND: SendMode = SendMode { synchronous: false, buffered: false, nonblocking: false, label: 0 };
pub const SSEND: SendMode = SendMode { synchronous: true, ..SEND };
pub const ISEND: SendMode = SendMode { nonblocking: true, ..SEND };
pub const ISSEND: SendMode = SendMode { synchronous: true, ..ISEND };

pub enum State {
    Running,
    Asleep(Vec<Wait>),
    /// Outside the library until the whole job has come to rest.
    Idle,
    Done,
}

pub struct Process {
    pub rank: Rank,
    pub size: u32,
    pub world: Comm,
    pub engine: RefCell<Engine<Link>>,
    pub state: RefCell<State>,
    /// The process ends with its program.
    pub leaving: Cell<bool>,
}

pub fn array(bytes: Vec<u8>) -> Bytes {
    Bytes(bytes.into())
}

pub fn whole(array: &Bytes, element: Element) -> Buffer<'_> {
    let bytes = array.0.borrow().len();
    Buffer { array, layout: None, element, start: 0, bytes, count: (bytes / element.size()) as u32 }
}

fn received(outcome: Result<Received>, array: &Bytes) -> Result<(Status, Vec<u8>)> {
    let Received::Whole(status) = outcome? else { panic!("only objects are deferred") };
    Ok((status, array.0.borrow()[..status.bytes as usize].to_vec()))
}

impl Process {
    pub fn waits(&self) -> Option<Vec<Wait>> {
        if let State::Asleep(waits) = &*self.state.borrow() { Some(waits.clone()) } else { None }
    }

    /// Gives the scheduler a turn.
    async fn pause(&self, state: State) {
        self.state.replace(state);
        let mut resumed = false;
        poll_fn(|_| if std::mem::replace(&mut resumed, true) { Poll::Ready(()) } else { Poll::Pending })
            .await;
    }

    pub async fn idle(&self) {
        self.pause(State::Idle).await;
    }

    pub async fn run<K: Task<Link>>(&self, mut task: K) -> Result<K::Output> {
        self.run_borrowed(&mut task).await
    }

    pub async fn run_borrowed<K: Task<Link>>(&self, task: &mut K) -> Result<K::Output> {
        loop {
            let state = {
                let engine = &mut *self.engine.borrow_mut();
                let before = engine.activity();
                if let Some(result) = task.advance(engine) {
                    return result;
                }
                engine.do_chores();
                let mut waits = Vec::new();
                if engine.activity() == before {
                    task.waits(engine, &mut waits);
                    engine.before_sleep(&waits);
                }
                if engine.activity() == before { State::Asleep(waits) } else { State::Running }
            };
            self.pause(state).await;
        }
    }

    pub fn selector(&self, source: Option<Rank>, tag: Option<i32>) -> Selector {
        Selector { comm: self.world, source: source.map(|source| source as i32), tag }
    }

    pub async fn send_buffer(
        &self,
        mode: SendMode,
        dest: Rank,
        tag: i32,
        buffer: Buffer<'_>,
    ) -> Option<Request> {
        let envelope = Envelope { comm: self.world, dest: dest as i32, tag };
        let task = self.engine.borrow_mut().send(envelope, &buffer, mode).unwrap();
        self.run(task?).await.unwrap()
    }

    pub async fn send(&self, mode: SendMode, dest: Rank, tag: i32, bytes: &[u8]) -> Option<Request> {
        self.send_buffer(mode, dest, tag, whole(&array(bytes.to_vec()), Element::Byte)).await
    }

    pub async fn receive_buffer(&self, selector: Selector, buffer: Buffer<'_>) -> Result<Received> {
        let task = self.engine.borrow().receive(selector, &buffer)?;
        self.run(task).await
    }

    pub async fn receive(&self, selector: Selector, room: usize) -> Result<(Status, Vec<u8>)> {
        let array = array(vec![0; room]);
        received(self.receive_buffer(selector, whole(&array, Element::Byte)).await, &array)
    }

    pub fn start_receive(&self, selector: Selector, room: usize) -> Request {
        self.engine.borrow_mut().start_receive(selector, Element::Byte, room as u32).unwrap()
    }

    pub async fn finish_buffer(&self, request: Request, buffer: Buffer<'_>) -> Result<Received> {
        let task = self.engine.borrow().finish_receive(request, &buffer)?;
        self.run(task).await
    }

    pub async fn finish_receive(&self, request: Request, room: usize) -> Result<(Status, Vec<u8>)> {
        let array = array(vec![0; room]);
        received(self.finish_buffer(request, whole(&array, Element::Byte)).await, &array)
    }

    pub async fn take_pieces(&self, request: Request) -> Result<Vec<u8>> {
        let (status, mut next) = self.engine.borrow_mut().pieces(request)?;
        assert_eq!(status.label, 0, "no test gives these messages a label");
        let mut bytes = Vec::new();
        while let Some(piece) = self.run_borrowed(&mut next).await? {
            assert!(bytes.len().is_multiple_of(PIECE_ALIGNMENT));
            bytes.extend_from_slice(&piece);
        }
        assert_eq!(bytes.len() as u64, status.bytes);
        Ok(bytes)
    }

    pub async fn probe(&self, selector: Selector) -> Status {
        let task = self.engine.borrow().probe(selector).unwrap();
        self.run(task).await.unwrap()
    }

    pub async fn wait(&self, request: Option<Request>) {
        if request.is_some() {
            self.run(AnyReady(&[request])).await.unwrap();
        }
    }

    pub async fn collective(&self, call: &Call<'_>) -> Result<()> {
        self.run(Blocking::new(call)).await
    }

    async fn flush(&self) {
        let task = self.engine.borrow_mut().flush();
        self.run(task).await.unwrap();
    }

    /// Gives what was left over.
    pub async fn finalize(&self) -> Result<Vec<String>> {
        self.flush().await;
        self.collective(&Call::without_data(self.world, Kind::Finalize)).await?;
        self.flush().await;
        let engine = &mut *self.engine.borrow_mut();
        let (leftovers, skipped) = (engine.leftovers(&[]), engine.skipped_collective());
        engine.end_session(&[]);
        skipped.map_or(Ok(leftovers), |error| Err(error.into()))
    }

    /// Ends the process without `Finalize`, once its program returns.
    pub async fn leave(&self) {
        self.flush().await;
        self.leaving.set(true);
    }
}
