//! Joining and leaving a job, and communicators.

use mpj_engine::Comm;
use mpj_runtime::Process;

use crate::entry::{Failure, native_methods, process};
use crate::env::{Ints, Longs, Text};

fn join() -> Result<Option<&'static Process>, Failure> {
    let process = mpj_runtime::join();
    if let Some(switchboard) = mpj_runtime::take_switchboard() {
        mpj_launcher::oversee(switchboard).map_err(Failure::new)?;
    }
    process.map_err(Failure::new)
}

native_methods! {
    fn version(env) -> Text {
        Ok(env.new_text(env!("CARGO_PKG_VERSION")))
    }

    fn hostName(env) -> Text {
        Ok(env.new_text(&mpj_runtime::host_name()))
    }

    fn init(env) -> Longs {
        let Some(process) = join()? else { return Ok(Longs::default()) };
        crate::threads::introduce(env);
        let world = process.init()?;
        Ok(env.new_longs(&[process.rank().into(), process.size().into(), world.everyone.0 as i64, world.alone.0 as i64]))
    }

    fn place(env) -> Longs {
        Ok(join()?.map_or_else(Longs::default, |it| env.new_longs(&[it.rank().into(), it.size().into()])))
    }

    fn finish(env) -> () {
        Ok(process()?.finish()?)
    }

    fn flush(env) -> () {
        Ok(mpj_runtime::joined().map_or(Ok(()), |process| process.leave())?)
    }

    fn abort(env, code: i32, message: Text) -> () {
        let message = env.read_text(message);
        if let Ok(Some(process)) = join() {
            process.abort(code, message);
        }
        eprintln!("{message}");
        mpj_runtime::exit_now(code)
    }

    fn newContext(env) -> i64 {
        Ok(process()?.enter().new_context() as i64)
    }

    fn createCommunicator(env, context: i64, members: Ints, remote: Ints) -> i64 {
        let ranks = |array| env.read_ints(array).map(|ranks| ranks.into_iter().map(|rank| rank as u32).collect::<Vec<_>>());
        let (members, remote) = (ranks(members).unwrap_or_default(), ranks(remote));
        Ok(process()?.enter().create_communicator(context as u64, members, remote)?.0 as i64)
    }

    fn freeCommunicator(env, comm: i64) -> () {
        Ok(process()?.enter().free_communicator(Comm(comm as u64))?)
    }
}
