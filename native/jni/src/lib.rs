//! The native methods of `mpi.internal.Native`, whose Javadoc is their contract.
//!
//! The JVM alone calls them, with arguments of the declared Java types, and the Java side has checked that
//! each buffer is of the type that it claims.

mod arguments;
mod array;
mod collectives;
mod entry;
mod env;
mod fields;
mod hash_settings;
mod launch;
mod messages;
mod parts;
mod pieces;
mod profile;
mod session;
mod threads;
mod word;
