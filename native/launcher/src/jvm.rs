//! Which `java` the ranks run, and the options that it gets besides the user's.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::{env, fs};

use serde::{Deserialize, Serialize};

use crate::{Refusal, refuse};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Jvm {
    pub program: PathBuf,
    /// Unknown where `java` is a script in front of the JDK, or the JDK does not say.
    version: Option<u32>,
}

impl Jvm {
    pub fn find(home: Option<&Path>) -> Result<Self, Refusal> {
        let name = format!("java{}", env::consts::EXE_SUFFIX);
        let from_environment = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let found = match home.or(from_environment.as_deref()) {
            Some(home) if home.join("bin").join(&name).is_file() => home.join("bin").join(name),
            Some(home) => refuse!(
                "JAVA_HOME is {}, which has no bin/java. Set it to a JDK, or unset it to use the PATH",
                home.display()
            ),
            None => env::split_paths(&env::var_os("PATH").unwrap_or_default())
                .map(|folder| folder.join(&name))
                .find(|program| program.is_file())
                .ok_or_else(|| {
                    Refusal(
                        "cannot find java. Install Java 8 or later, and add it to the PATH or set JAVA_HOME"
                            .into(),
                    )
                })?,
        };
        // The ranks may have another working directory.
        Ok(Self::at(path::absolute(&found).unwrap_or(found)))
    }

    pub fn at(program: PathBuf) -> Self {
        Self { version: version_of(&program), program }
    }

    /// The options that go before the user's, which therefore win.
    pub fn default_options(&self) -> Vec<OsString> {
        const NATIVE_ACCESS: &str = "--enable-native-access=ALL-UNNAMED";
        // From 24 the JVM warns without this option, and before 17 it rejects it.
        let mut options = match self.version {
            Some(24..) => vec![NATIVE_ACCESS],
            Some(_) => vec![],
            None => vec!["-XX:+IgnoreUnrecognizedVMOptions", NATIVE_ACCESS],
        };
        // The counters live in a file, which a killed JVM leaves behind. A choice in the environment
        // would lose to ours, because the JVM reads it first.
        let mut inherited = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"].into_iter().filter_map(env::var_os);
        if !inherited.any(|chosen| chosen.to_string_lossy().contains("UsePerfData")) {
            options.push("-XX:-UsePerfData");
        }
        options.into_iter().map(OsString::from).collect()
    }
}

/// Reads the JDK's own record, because asking `java` would take as long as a short job.
fn version_of(program: &Path) -> Option<u32> {
    let program = program.canonicalize().ok()?;
    let home = program.parent()?.parent()?;
    if home.join("lib/rt.jar").exists() || home.join("jre/lib/rt.jar").exists() {
        return Some(8);
    }
    let release = fs::read_to_string(home.join("release")).ok()?;
    let version = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=\""))?;
    version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
