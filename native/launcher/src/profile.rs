//! `-profile` in the launcher: gathering the ranks' records, and the file that the trace goes to.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, process};

use mpj_profile::{Nanos, Part, Profile, SIGNATURE};
use serde::{Deserialize, Serialize};

use crate::options::Options;
use crate::plan::absolute;
use crate::{Refusal, refuse};

const DEFAULT_FILE: &str = "mpj-profile.json";
const FILE_VARIABLE: &str = "MPJ_PROFILE_FILE";

/// A trace of about 110 MB at most.
const DEFAULT_LIMIT: u32 = 400_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Profiling {
    /// Only the launcher needs it, and its name need not be text.
    #[serde(skip)]
    file: PathBuf,
    limit: u32,
}

impl Profiling {
    /// Refuses now what would otherwise lose the trace of a long run.
    pub fn asked_by(options: &Options) -> Result<Option<Self>, Refusal> {
        if !options.profile && options.profile_file.is_none() && options.profile_limit.is_none() {
            return Ok(None);
        }
        let file = options.profile_file.as_deref().unwrap_or(DEFAULT_FILE.as_ref());
        let file = absolute(file);
        let draft = draft_of(&file);
        let trial = check_replaceable(&file).and_then(|()| File::create_new(&draft));
        if let Err(error) = trial.and_then(|_| fs::remove_file(&draft)) {
            refuse!(
                "cannot write the trace to {}: {error}. Name another file with -profile-file",
                file.display()
            );
        }
        Ok(Some(Self { file, limit: options.profile_limit.unwrap_or(DEFAULT_LIMIT) }))
    }

    /// What makes a rank record its calls.
    pub fn jvm_option(&self) -> OsString {
        format!("-Dmpj.profile={}", self.limit).into()
    }

    pub fn gather(&self, ranks: u32) -> Gathering {
        Gathering { file: self.file.clone(), profile: Profile::new(ranks) }
    }

    /// For [`Gathering::on_rank_zero`].
    pub fn variable(&self) -> (&'static str, &Path) {
        (FILE_VARIABLE, &self.file)
    }
}

pub struct Gathering {
    file: PathBuf,
    profile: Profile,
}

impl Gathering {
    /// Under the system's MPI, where rank 0 does the launcher's work.
    pub fn on_rank_zero(ranks: u32) -> Self {
        let file = env::var_os(FILE_VARIABLE).unwrap_or(DEFAULT_FILE.into());
        Self { file: absolute(file.as_ref()), profile: Profile::new(ranks) }
    }

    pub fn hear(&mut self, rank: u32, part: Part) {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        self.profile.hear(rank, part, now.as_nanos() as Nanos);
    }

    /// Writes the trace, and gives what to tell the user.
    pub fn finish(&self) -> String {
        if self.profile.is_empty() {
            return "there is no profile: the job ended before any rank could report one".into();
        }
        let file = &self.file;
        let mut text = format!("profile\n\n{}\n", self.profile.table());
        let draft = draft_of(file);
        if let Err(error) = self.write(&draft) {
            return text + &format!("Cannot write the trace to {}: {error}", file.display());
        }
        text += &match check_replaceable(file).and_then(|()| fs::rename(&draft, file)) {
            Ok(()) => format!("The trace is in {}.", file.display()),
            Err(error) => {
                format!("Cannot replace {}: {error}. The trace is in {}.", file.display(), draft.display())
            }
        };
        text += " Open it at https://ui.perfetto.dev\n";
        if let Some(share) = self.profile.cut_after() {
            text += &format!(
                "The trace was cut after a rank's first {share} slices, but the tables cover the whole run. \
                 To see more, raise -profile-limit."
            );
        }
        text
    }

    fn write(&self, draft: &Path) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, File::create_new(draft)?);
        let written = self.profile.write_trace(&mut out).and_then(|()| io::Write::flush(&mut out));
        written.inspect_err(|_| _ = fs::remove_file(draft))
    }
}

/// Where the trace is written first, so that half of one never replaces a whole one.
fn draft_of(file: &Path) -> PathBuf {
    file.with_file_name(format!("mpj-profile-{}.json", process::id()))
}

/// Only an earlier trace or an empty file may be replaced.
fn check_replaceable(file: &Path) -> io::Result<()> {
    let is_regular = match fs::symlink_metadata(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        found => found?.is_file(),
    };
    if !is_regular {
        return Err(io::Error::other("it is a folder, a link or a device"));
    }
    let mut head = Vec::new();
    File::open(file)?.take(SIGNATURE.len() as u64).read_to_end(&mut head)?;
    if head.is_empty() || head == SIGNATURE.as_bytes() {
        Ok(())
    } else {
        Err(io::Error::other("that file exists, and is not a trace of mpj-rs"))
    }
}
