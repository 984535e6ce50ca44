//! Copying a file. It gets its permissions from its new folder.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

pub fn file_mode(_: &Metadata) -> u32 {
    0o600
}

/// Creates the file if need be.
pub fn append_to(path: &Path, _mode: u32) -> io::Result<File> {
    File::options().create(true).append(true).open(path)
}
