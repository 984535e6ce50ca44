//! Copying a file together with its permissions.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

pub fn file_mode(facts: &Metadata) -> u32 {
    facts.mode() & 0o777
}

/// Creates the file if need be, with this [`file_mode`], and writable by its owner in any case.
pub fn append_to(path: &Path, mode: u32) -> io::Result<File> {
    File::options().create(true).append(true).mode(mode | 0o200).open(path)
}
