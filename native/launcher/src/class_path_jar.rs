//! A class path that is too long for a command line, as a jar that holds only a manifest. Unlike an
//! `@file`, that works on Java 8 too.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process;
use std::time::SystemTime;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use rawzip::ZipArchiveWriter;

use crate::plan::absolute;

const NAME_PREFIX: &str = "mpj-class-path-";

/// What a line of a manifest may hold after the space that continues it.
const LINE_BYTES: usize = 69;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b':').remove(b'.').remove(b'-').remove(b'_');

/// The file is deleted when this is dropped. That of a launcher which was killed goes with the next one.
#[derive(Debug)]
pub struct ClassPathJar {
    pub path: PathBuf,
    /// Its lock shows that the jar is in use.
    _file: File,
}

impl ClassPathJar {
    /// Takes absolute entries.
    pub fn write(folder: &Path, entries: impl Iterator<Item = PathBuf>) -> io::Result<Self> {
        remove_abandoned(folder);
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let path = absolute(&folder.join(format!("{NAME_PREFIX}{}-{now}.jar", process::id())));
        let mut file = File::create_new(&path)?;
        // On Windows the lock would keep even its holder from writing, so it follows.
        let written = file.write_all(&zip(&manifest(entries)).map_err(io::Error::other)?);
        // A file system that has no locks has none for the cleaner either.
        let _ = file.lock_shared();
        let jar = Self { path, _file: file };
        written.map(|()| jar)
    }
}

impl Drop for ClassPathJar {
    fn drop(&mut self) {
        // What is left here is removed by the next launcher that needs such a jar.
        let _ = fs::remove_file(&self.path);
    }
}

fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_old = |facts: fs::Metadata| {
            // A new one may be about to be locked.
            facts.is_file()
                && facts.modified().is_ok_and(|at| at.elapsed().is_ok_and(|age| age.as_secs() >= 10))
        };
        if entry.file_name().as_encoded_bytes().starts_with(NAME_PREFIX.as_bytes())
            && entry.metadata().is_ok_and(is_old)
            && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
        {
            // It fails for another user's.
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn manifest(entries: impl Iterator<Item = PathBuf>) -> Vec<u8> {
    let urls: Vec<String> = entries.flat_map(expand).map(|entry| url_of(&entry)).collect();
    let attribute = format!("Class-Path: {}", urls.join(" "));
    let lines: Vec<&[u8]> = attribute.as_bytes().chunks(LINE_BYTES).collect();
    [b"Manifest-Version: 1.0\n", &lines.join(&b"\n "[..])[..], b"\n"].concat()
}

/// The `java` command takes `folder/*` for that folder's jars, but not from a manifest.
fn expand(entry: PathBuf) -> Vec<PathBuf> {
    let Some(folder) = entry.parent().filter(|_| entry.ends_with("*")) else { return vec![entry] };
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
    files.filter(|file| file.extension().is_some_and(|it| it == "jar" || it == "JAR")).collect()
}

fn url_of(entry: &Path) -> String {
    let names = entry.as_os_str().as_encoded_bytes().split(|&byte| path::is_separator(byte.into()));
    let path = names.map(|name| percent_encode(name, ESCAPED).to_string()).collect::<Vec<_>>().join("/");
    let before_drive = if path.starts_with('/') { "" } else { "/" };
    // Without a slash at its end, an entry is read as a jar.
    let after_folder = if entry.is_dir() && !path.ends_with('/') { "/" } else { "" };
    format!("file://{before_drive}{path}{after_folder}")
}

fn zip(manifest: &[u8]) -> Result<Vec<u8>, rawzip::Error> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    let (mut entry, settings) = archive.new_file("META-INF/MANIFEST.MF").start()?;
    let mut content = settings.wrap(&mut entry);
    content.write_all(manifest)?;
    let (_, summary) = content.finish()?;
    entry.finish(summary)?;
    archive.finish()
}
