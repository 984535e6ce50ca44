//! Machines files: a host on each line, as `host`, `host:4` or `host slots=4`.

use std::fs;
use std::net::IpAddr;
use std::path::Path;

use super::Host;
use crate::{Refusal, refuse};

const FORMS: &str = "Write host, host:4 or host slots=4";

pub fn read_machines(file: &Path) -> Result<Vec<Host>, Refusal> {
    read("the machines file", file, |text| parse(text, machine, FORMS))
}

/// `title` says what the file is, for messages.
pub fn read(
    title: &str,
    file: &Path,
    parse: impl Fn(&str) -> Result<Vec<Host>, Refusal>,
) -> Result<Vec<Host>, Refusal> {
    let path = file.display();
    let text =
        fs::read_to_string(file).map_err(|error| Refusal(format!("cannot read {title} {path}: {error}")))?;
    parse(&text).map_err(|Refusal(reason)| Refusal(format!("{title} {path} {reason}")))
}

/// `host` reads the words of a line that is not empty.
pub fn parse(text: &str, host: fn(&[&str]) -> Option<Host>, advice: &str) -> Result<Vec<Host>, Refusal> {
    let mut hosts = Vec::new();
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    for (line, content) in (1..).zip(text.split(['\n', '\r'])) {
        let entry = content.split_once('#').map_or(content, |(entry, _comment)| entry);
        let words: Vec<&str> = entry.split_whitespace().collect();
        match host(&words) {
            Some(host) => hosts.push(host),
            None if words.is_empty() => {}
            None => refuse!("has {:?} on line {line}. {advice}", content.trim()),
        }
    }
    if hosts.is_empty() {
        refuse!("names no host");
    }
    Ok(hosts)
}

pub fn machine(words: &[&str]) -> Option<Host> {
    match *words {
        [word] => {
            host(word, "1").or_else(|| word.rsplit_once(':').and_then(|(name, slots)| host(name, slots)))
        }
        [name, slots] => host(name, slots.to_lowercase().strip_prefix("slots=")?),
        _ => None,
    }
}

/// No name that passes can be taken for an option, or means anything to a shell.
pub fn host(name: &str, slots: &str) -> Option<Host> {
    let is_name = name.parse::<IpAddr>().is_ok()
        || name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let slots = slots.parse().ok().filter(|&slots| slots > 0 && is_name)?;
    Some(Host { name: name.into(), slots })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_read_as_people_type_them() {
        let text = "\u{feff}# lab\r\n\r\n  a \r\nb.lab:4 # big\rc\tSlots=2\n::1";
        let hosts = parse(text, machine, FORMS).unwrap();
        let found: Vec<_> = hosts.iter().map(|host| (&*host.name, host.slots)).collect();
        assert_eq!(found, [("a", 1), ("b.lab", 4), ("c", 2), ("::1", 1)]);
    }

    #[test]
    fn a_bad_line_is_named() {
        for bad in ["-oOption", "-a:2", "-a slots=1", "a:0", "a:x", "a b", "a slots=", "a;b", "a:99999999999"]
        {
            let Refusal(reason) = parse(&format!("fine\r\n{bad}"), machine, FORMS).unwrap_err();
            assert!(reason.contains(&format!("\"{bad}\" on line 2")), "{reason}");
        }
        assert_eq!(parse("# none\n", machine, FORMS), Err(Refusal("names no host".into())));
    }
}
