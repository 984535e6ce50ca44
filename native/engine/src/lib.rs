//! Every decision about messages, with no I/O, no clock and no JVM.
#![forbid(unsafe_code)]
