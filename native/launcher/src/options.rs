//! The command line, which is MPJ Express's with a few options added.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use mpj_profile::GREATEST_LIMIT;
use mpj_transport::os;
use serde::{Deserialize, Serialize};

use crate::{Refusal, argument_file, refuse};

#[derive(Debug, PartialEq)]
pub enum Request {
    Help,
    Version,
    /// For `mpjboot`.
    CheckHosts(PathBuf),
    /// Another launcher has started this one, to run its ranks on this host.
    Agent,
    Run(Box<Options>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Device {
    Multicore,
    Nio,
    Hybrid,
    Native,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Program {
    Class(OsString),
    Jar(PathBuf),
}

#[derive(Debug, Default, PartialEq)]
pub struct Options {
    pub ranks: Option<u32>,
    pub device: Option<Device>,
    pub machines_file: Option<PathBuf>,
    pub directory: Option<PathBuf>,
    /// All are kept, because an IDE appends its own to the user's.
    pub class_paths: Vec<OsString>,
    pub debug_port: Option<u16>,
    /// Copy the program to the other hosts.
    pub ships: bool,
    pub profile: bool,
    pub profile_file: Option<PathBuf>,
    pub profile_limit: Option<u32>,
    pub strict: bool,
    pub tag_output: bool,
    pub time_limit: Option<Duration>,
    pub jvm_options: Vec<OsString>,
    pub program: Option<Program>,
    pub arguments: Vec<OsString>,
}

/// The JVM's options whose value may be the next word.
const JVM_OPTIONS_WITH_VALUE: [&str; 10] = [
    "-p",
    "--module-path",
    "--upgrade-module-path",
    "--add-modules",
    "--limit-modules",
    "--patch-module",
    "--add-opens",
    "--add-exports",
    "--add-reads",
    "--enable-native-access",
];

pub fn parse(words: Vec<OsString>) -> Result<Request, Refusal> {
    let mut words = Words(words.into());
    let mut options = Options::default();
    while let Some(word) = words.0.pop_front() {
        let flag = &*word.to_string_lossy();
        let is_ours = options.program.is_none();
        match flag {
            // MPJ Express reads these after the class too.
            "-h" => return Ok(Request::Help),
            "-np" => options.ranks = Some(words.ranks(flag)?),
            "-cp" | "-classpath" => options.class_paths.push(words.value(flag, "a class path")?),
            "-dev" => options.device = Some(words.device()?),
            "-machinesfile" => options.machines_file = Some(words.value(flag, "a file")?.into()),
            "-wdir" => options.directory = Some(words.value(flag, "a folder")?.into()),
            "-debug" => {
                options.debug_port = Some(words.number(flag, "a port from 1 to 65535", |&port| port > 0)?)
            }
            "-dport" | "-psl" | "-mpjport" | "-mxboardnum" | "-headnodeip" => {
                _ = words.value(flag, "a value")?
            }
            "-src" => options.ships = words.switch(),
            "-profile" => options.profile = words.switch(),
            _ if !is_ours => options.arguments.push(word),

            "-help" | "--help" | "-?" => return Ok(Request::Help),
            "-version" | "--version" => return Ok(Request::Version),
            "--check-hosts" => return Ok(Request::CheckHosts(words.value(flag, "a file")?.into())),
            "--agent" => return Ok(Request::Agent),
            "-yarn" => refuse!("-yarn: Hadoop YARN is not supported"),
            "-n" | "--np" => options.ranks = Some(words.ranks(flag)?),
            "-profile-file" => options.profile_file = Some(words.value(flag, "a file")?.into()),
            "-profile-limit" => {
                let wanted = format!("a number of slices from 0 to {GREATEST_LIMIT}");
                options.profile_limit = Some(words.number(flag, &wanted, |&limit| limit <= GREATEST_LIMIT)?);
            }
            "-strict" => options.strict = true,
            "-tag-output" | "--tag-output" => options.tag_output = true,
            "-timeout" => {
                let is_valid = |&seconds: &f64| seconds > 0.0 && seconds < 1e9;
                let seconds = words.number(flag, "a positive number of seconds", is_valid)?;
                options.time_limit = Some(Duration::from_secs_f64(seconds));
            }
            "--class-path" => options.class_paths.push(words.value(flag, "a class path")?),
            "-jar" => options.program = Some(Program::Jar(words.value(flag, "a jar file")?.into())),
            "--" => {
                options.program = words.0.pop_front().map(program_named);
                options.arguments.extend(words.0.drain(..));
            }
            _ if JVM_OPTIONS_WITH_VALUE.contains(&flag) => {
                let value = words.value(flag, "a value")?;
                options.jvm_options.extend([word, value]);
            }
            _ => {
                if let Some(path) =
                    after(&word, "--class-path=").or_else(|| after(&word, "-Djava.class.path="))
                {
                    options.class_paths.push(path);
                } else if let Some(file) = after(&word, "@") {
                    // Read here and not by the JVM, because IDEs put the class path there.
                    words.0 = argument_file::read(file.as_ref())?.into_iter().chain(words.0).collect();
                } else if flag
                    .strip_prefix("-np")
                    .is_some_and(|rest| rest.starts_with(|c: char| !c.is_alphabetic()))
                {
                    refuse!("{flag}: write the number of ranks as a word of its own, as in -np 4");
                } else if flag.starts_with('-') {
                    options.jvm_options.push(word);
                } else {
                    options.program = Some(program_named(word));
                }
            }
        }
    }
    Ok(Request::Run(Box::new(options)))
}

fn program_named(word: OsString) -> Program {
    match Path::new(&word).extension() {
        Some(extension) if extension.eq_ignore_ascii_case("jar") => Program::Jar(word.into()),
        _ => Program::Class(word),
    }
}

fn after(word: &OsStr, prefix: &str) -> Option<OsString> {
    match word.to_str() {
        Some(text) => text.strip_prefix(prefix).map(Into::into),
        None => word.as_encoded_bytes().strip_prefix(prefix.as_bytes()).map(os::word_from_bytes),
    }
}

struct Words(VecDeque<OsString>);

impl Words {
    fn value(&mut self, flag: &str, wanted: &str) -> Result<OsString, Refusal> {
        self.0.pop_front().ok_or_else(|| Refusal(format!("{flag} needs {wanted} after it")))
    }

    fn number<T: FromStr>(
        &mut self,
        flag: &str,
        wanted: &str,
        is_valid: fn(&T) -> bool,
    ) -> Result<T, Refusal> {
        let word = self.value(flag, wanted)?;
        match word.to_string_lossy().trim().parse() {
            Ok(number) if is_valid(&number) => Ok(number),
            _ => refuse!("{flag} needs {wanted}, not \"{}\"", word.display()),
        }
    }

    fn ranks(&mut self, flag: &str) -> Result<u32, Refusal> {
        self.number(flag, "a number of ranks, 1 or more", |&ranks| ranks > 0)
    }

    fn device(&mut self) -> Result<Device, Refusal> {
        const DEVICES: &str = "multicore, niodev, hybdev or native";
        let name = self.value("-dev", DEVICES)?;
        match name.to_string_lossy().trim().to_lowercase().as_str() {
            "multicore" | "smpdev" => Ok(Device::Multicore),
            "niodev" => Ok(Device::Nio),
            "hybdev" => Ok(Device::Hybrid),
            "native" => Ok(Device::Native),
            _ => refuse!("-dev needs {DEVICES}, not \"{}\"", name.display()),
        }
    }

    /// MPJ Express's usage gives its switches a value, which people may or may not write.
    fn switch(&mut self) -> bool {
        match self.0.front().and_then(|word| word.to_str()?.parse().ok()) {
            Some(value) => {
                self.0.pop_front();
                value
            }
            None => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<OsString> {
        line.split_whitespace().map(OsString::from).collect()
    }

    fn options(line: &str) -> Options {
        match parse(words(line)) {
            Ok(Request::Run(options)) => *options,
            other => panic!("{line}: {other:?}"),
        }
    }

    #[test]
    fn old_flags_are_read_anywhere() {
        let before = options("-np 3 -cp a -dev niodev -psl 9 -dport 1 -src -wdir w Main x y");
        assert_eq!(before, options("Main -np 3 x -cp a -dev NIODEV -src true -psl 9 y -wdir w -dport 1"));
        assert_eq!(
            (before.ranks, before.device, before.arguments),
            (Some(3), Some(Device::Nio), words("x y"))
        );
    }

    #[test]
    fn other_options_go_to_the_jvm_before_the_class_and_to_the_program_after_it() {
        let options = options("-Xmx1g --add-opens a/b=c -strict Main -Dx=1 -timeout 5 --version -- @f -jar");
        assert_eq!(options.jvm_options, words("-Xmx1g --add-opens a/b=c"));
        assert_eq!(options.arguments, words("-Dx=1 -timeout 5 --version -- @f -jar"));
        assert_eq!((options.strict, options.time_limit), (true, None));
    }

    #[test]
    fn a_separator_protects_the_programs_arguments() {
        let options = options("-np 2 -- Main -np 7 -h");
        assert_eq!((options.ranks, options.arguments), (Some(2), words("-np 7 -h")));
    }

    #[test]
    fn a_jar_needs_no_flag_and_class_paths_add_up() {
        let bare = options("-cp a --class-path=b -Djava.class.path=c app.jar x");
        assert_eq!(bare, options("-classpath a --class-path b -jar app.jar -cp c x"));
        assert_eq!((bare.program, bare.class_paths), (Some(Program::Jar("app.jar".into())), words("a b c")));
    }

    #[test]
    fn bad_values_are_named() {
        for (line, expected) in [
            ("-np 0 Main", "-np needs a number of ranks, 1 or more, not \"0\""),
            ("-np -1 Main", "not \"-1\""),
            ("-np Main", "not \"Main\""),
            ("-np=4 Main", "as in -np 4"),
            ("Main -np", "-np needs a number of ranks, 1 or more after it"),
            ("-timeout NaN Main", "positive number of seconds"),
            ("-timeout 1e30 Main", "positive number of seconds"),
            ("-debug 70000 Main", "a port from 1 to 65535"),
            ("-dev mxdev Main", "not \"mxdev\""),
        ] {
            let Refusal(reason) = parse(words(line)).unwrap_err();
            assert!(reason.contains(expected), "{line}: {reason}");
        }
    }
}
