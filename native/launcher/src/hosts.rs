//! Machines files: a host on each line, as `host`, `host:4` or `host slots=4`.

use std::fs;
use std::net::{IpAddr, UdpSocket};
use std::path::Path;

use mpj_transport::os;

use crate::{Refusal, refuse};

#[derive(Debug, PartialEq)]
struct Host<'a> {
    name: &'a str,
    line: usize,
}

/// Refuses a file that names any host but this one.
pub fn require_local(file: &Path) -> Result<(), Refusal> {
    let path = file.display();
    let text = fs::read_to_string(file)
        .map_err(|error| Refusal(format!("cannot read the machines file {path}: {error}")))?;
    let hosts =
        parse(&text).map_err(|Refusal(reason)| Refusal(format!("the machines file {path} {reason}")))?;
    let own_name = os::host_name();
    if let Some(Host { name, line }) = hosts.iter().find(|host| !is_local(host.name, &own_name)) {
        refuse!(
            "line {line} of {path} names the host {name}, but ranks can run only on this machine, \
             {own_name}. Use -dev multicore to run them all here"
        );
    }
    Ok(())
}

fn parse(text: &str) -> Result<Vec<Host<'_>>, Refusal> {
    let is_count = |text: &str| text.parse::<u32>().is_ok_and(|count| count > 0);
    let is_name = |name: &str| {
        name.parse::<IpAddr>().is_ok()
            || name.starts_with(char::is_alphanumeric)
                && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
    };
    let mut hosts = Vec::new();
    for (line, content) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let entry = content.split_once('#').map_or(content, |(entry, _comment)| entry);
        let words: Vec<&str> = entry.split_whitespace().collect();
        let name = match words[..] {
            [] => continue,
            [name] if is_name(name) => Some(name),
            [host] => host.rsplit_once(':').filter(|(_, slots)| is_count(slots)).map(|(name, _)| name),
            [name, slots] => {
                slots.to_lowercase().strip_prefix("slots=").is_some_and(is_count).then_some(name)
            }
            _ => None,
        };
        match name.filter(|name| is_name(name)) {
            Some(name) => hosts.push(Host { name, line }),
            None => refuse!("has \"{}\" on line {line}. Write host, host:4 or host slots=4", content.trim()),
        }
    }
    if hosts.is_empty() {
        refuse!("names no host");
    }
    Ok(hosts)
}

fn is_local(name: &str, own_name: &str) -> bool {
    if let Ok(address) = name.parse::<IpAddr>() {
        // Only an address of this machine can be bound. Nothing is sent.
        return address.is_loopback() || UdpSocket::bind((address, 0)).is_ok();
    }
    let (name, own_name) = (name.to_lowercase(), own_name.to_lowercase());
    let extends = |long: &str, short: &str| long.split('.').next() == Some(short);
    name == own_name || extends(&name, "localhost") || extends(&name, &own_name) || extends(&own_name, &name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_read_as_people_type_them() {
        let hosts = parse("\u{feff}# lab\r\n\r\n  a \r\nb.lab:4 # big\r\nc\tSlots=2\r\n::1").unwrap();
        let found: Vec<_> = hosts.iter().map(|host| (host.name, host.line)).collect();
        assert_eq!(found, [("a", 3), ("b.lab", 4), ("c", 5), ("::1", 6)]);
    }

    #[test]
    fn a_bad_line_is_named() {
        for bad in ["-oOption", "a:0", "a:x", "a b", "a slots=", "a;b"] {
            let Refusal(reason) = parse(&format!("fine\n{bad}")).unwrap_err();
            assert!(reason.contains(&format!("\"{bad}\" on line 2")), "{reason}");
        }
        assert_eq!(parse("# none\n"), Err(Refusal("names no host".into())));
    }

    #[test]
    fn this_machine_has_several_names() {
        for name in ["localhost", "LOCALHOST.localdomain", "127.0.0.1", "::1", "node1", "Node1.lab"] {
            assert!(is_local(name, "node1.lab"), "{name}");
        }
        assert!(!is_local("node10", "node1.lab") && !is_local("node1.other", "node1.lab"));
    }
}
