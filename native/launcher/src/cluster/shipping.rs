//! `-src`: copying the working directory and the class path to a host that has neither.
//!
//! Each file keeps its whole path below a private folder, so relative paths between files still hold.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use mpj_transport::os;

use super::wire::{self, ToAgent};
use crate::{Refusal, refuse};

const MOST_BYTES: u64 = 2 << 30;
const MOST_FILES: usize = 100_000;
const PIECE_BYTES: u64 = 256 << 10;

/// The files and folders to ship, each folder before what it holds.
#[derive(Debug, Default)]
pub struct Cargo {
    entries: BTreeMap<PathBuf, Metadata>,
    bytes: u64,
}

impl Cargo {
    /// Takes absolute paths. What is missing or hidden is left out.
    pub fn gather(roots: impl IntoIterator<Item = PathBuf>) -> Result<Self, Refusal> {
        let mut cargo = Self::default();
        for root in roots {
            cargo.add(&relocate(&root, "/".as_ref()), &mut Vec::new())?;
        }
        Ok(cargo)
    }

    /// `within` has the real paths of the folders that lead here, to which a link may point back.
    fn add(&mut self, path: &Path, within: &mut Vec<PathBuf>) -> Result<(), Refusal> {
        let Some(facts) = fs::metadata(path).ok().filter(|facts| facts.is_dir() || facts.is_file()) else {
            return Ok(());
        };
        if self.entries.insert(path.into(), facts.clone()).is_some() {
            return Ok(());
        }
        self.bytes += if facts.is_file() { facts.len() } else { 0 };
        if self.bytes > MOST_BYTES || self.entries.len() > MOST_FILES {
            refuse!(
                "-src copies at most {} GiB in {MOST_FILES} files, and got past that at {}. Run the job in a \
                 folder that has only what it needs",
                MOST_BYTES >> 30,
                path.display()
            );
        }
        let unreadable = |error| Refusal(format!("-src cannot read {}: {error}", path.display()));
        let real = path.canonicalize().map_err(unreadable)?;
        if facts.is_dir() && !within.contains(&real) {
            within.push(real);
            for entry in fs::read_dir(path).map_err(unreadable)? {
                let name = entry.map_err(unreadable)?.file_name();
                if !name.as_encoded_bytes().starts_with(b".") {
                    self.add(&path.join(name), within)?;
                }
            }
            within.pop();
        }
        Ok(())
    }

    pub fn send(&self, sink: &mut impl Write) -> io::Result<()> {
        for (path, facts) in &self.entries {
            let mut send = |bytes| {
                wire::send(sink, &ToAgent::File { path: path.into(), mode: os::file_mode(facts), bytes })
            };
            if facts.is_dir() {
                send(None)?;
                continue;
            }
            let unreadable =
                |error| io::Error::other(format!("-src cannot read {}: {error}", path.display()));
            // The job's own output may be growing in this folder.
            let mut file = File::open(path).map_err(unreadable)?.take(facts.len());
            loop {
                let mut piece = Vec::new();
                let length = (&mut file).take(PIECE_BYTES).read_to_end(&mut piece).map_err(unreadable)?;
                send(Some(piece))?;
                if (length as u64) < PIECE_BYTES {
                    break;
                }
            }
        }
        Ok(())
    }
}

/// Where an absolute path lies below `root`. It cannot lead out of it.
pub fn relocate(path: &Path, root: &Path) -> PathBuf {
    let mut inside = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => inside.push(name),
            Component::ParentDir => _ = inside.pop(),
            _ => {}
        }
    }
    root.join(inside)
}

/// What an agent has received.
#[derive(Debug)]
pub struct Depot {
    jar: PathBuf,
    pub root: PathBuf,
    /// The length and the time of each file as it arrived.
    files: BTreeMap<PathBuf, (u64, SystemTime)>,
    folders: BTreeSet<PathBuf>,
}

impl Depot {
    /// `jar` was shipped first, into a folder that was made for this job.
    pub fn beside(jar: &Path) -> Self {
        let (files, folders) = Default::default();
        Self { jar: jar.into(), root: jar.with_file_name("files"), files, folders }
    }

    pub fn store(&mut self, path: &Path, mode: u32, bytes: Option<&[u8]>) -> io::Result<()> {
        let path = relocate(path, &self.root);
        let folder = path.parent().filter(|_| bytes.is_some()).unwrap_or(&path);
        self.folders.extend(folder.ancestors().take_while(|it| it.starts_with(&self.root)).map(Into::into));
        fs::create_dir_all(folder)?;
        if let Some(bytes) = bytes {
            let written = os::append_to(&path, mode).and_then(|mut file| file.write_all(bytes));
            self.files.insert(path.clone(), stamp(&path)?);
            written?;
        }
        Ok(())
    }

    /// Removes what was shipped, but nothing that the program wrote. Tells where that is, if there is any.
    pub fn clear(self) -> Option<PathBuf> {
        let unchanged = self.files.iter().filter(|(path, then)| stamp(path).is_ok_and(|now| now == **then));
        // What cannot be removed is reported with the rest.
        for path in unchanged.map(|(path, _)| path).chain([&self.jar]) {
            let _ = fs::remove_file(path);
        }
        for folder in self.folders.iter().rev().map(PathBuf::as_path).chain(self.jar.parent()) {
            let _ = fs::remove_dir(folder);
        }
        self.root.exists().then_some(self.root)
    }
}

fn stamp(path: &Path) -> io::Result<(u64, SystemTime)> {
    let facts = fs::metadata(path)?;
    Ok((facts.len(), facts.modified()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_leads_out_of_the_root() {
        assert_eq!(relocate("/a/./b/../c".as_ref(), "/root".as_ref()), Path::new("/root/a/c"));
        assert_eq!(relocate("/../../c".as_ref(), "/root".as_ref()), Path::new("/root/c"));
    }
}
