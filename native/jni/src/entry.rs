//! The one wrapper around every native method, which turns errors and panics into a Java exception.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use mpj_runtime::Process;

use crate::env::Env;

pub type Outcome<T> = Result<T, Failure>;

/// Boxed, so that an outcome stays as small as its value.
pub struct Failure(Box<dyn std::fmt::Display>);

impl Failure {
    #[cold]
    pub fn new(cause: impl std::fmt::Display + 'static) -> Self {
        Self(Box::new(cause))
    }
}

impl From<Box<mpj_engine::Error>> for Failure {
    #[inline]
    fn from(error: Box<mpj_engine::Error>) -> Self {
        Self(error)
    }
}

impl From<mpj_engine::Error> for Failure {
    fn from(error: mpj_engine::Error) -> Self {
        Self::new(error)
    }
}

#[inline]
pub fn process() -> Outcome<&'static Process> {
    mpj_runtime::joined().ok_or_else(|| Failure::new("MPI.Init has not been called. Call it first"))
}

#[inline(always)]
pub fn guard<T: Default>(env: Env, body: impl FnOnce() -> Outcome<T>) -> T {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(value)) => return value,
        Ok(Err(failure)) => env.throw_failure(&failure.0.to_string()),
        Err(panic) => throw_panic(env, &*panic),
    }
    T::default()
}

#[cold]
fn throw_panic(env: Env, panic: &(dyn Any + Send)) {
    let cause = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
    env.throw_failure(&format!(
        "this is a fault in mpj-rs, please report it: {}",
        cause.unwrap_or("unknown cause")
    ));
}

/// Exports native methods of `mpi.internal.Native`, each inside [`guard`].
macro_rules! native_methods {
    ($(fn $name:ident($env:ident $(, $argument:ident: $type:ty)* $(,)?) -> $result:ty $body:block)+) => {$(
        // SAFETY: only the JVM looks for this name, and the types are those of the Java declaration.
        #[unsafe(export_name = concat!("Java_mpi_internal_Native_", stringify!($name)))]
        #[allow(non_snake_case)]
        #[inline(never)]
        pub(crate) extern "system" fn $name($env: $crate::env::Env, _: $crate::env::Object, $($argument: $type),*) -> $result {
            $crate::entry::guard($env, #[inline(always)] || $body)
        }
    )+};
}
pub(crate) use native_methods;
