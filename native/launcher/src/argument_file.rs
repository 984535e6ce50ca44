//! The `@file` of the `java` command, whose quoting is not the shell's.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use mpj_transport::os;

use crate::{Refusal, refuse};

pub fn read(file: &Path) -> Result<Vec<OsString>, Refusal> {
    let words = match fs::read(file) {
        Ok(text) => split(&text),
        Err(error) => refuse!("cannot read the argument file {}: {error}", file.display()),
    };
    if words.iter().any(|word| word.starts_with(b"@")) {
        refuse!("the argument file {} cannot name another one", file.display());
    }
    Ok(words.iter().map(|word| os::word_from_bytes(word)).collect())
}

fn split(text: &[u8]) -> Vec<Vec<u8>> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    let mut bytes = text.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\n' | b'\r', _) | (b' ' | b'\t' | b'\x0c', None) => {
                quote = None;
                words.extend(word.take());
            }
            (b'#', None) => while bytes.next_if(|byte| !b"\r\n".contains(byte)).is_some() {},
            (b'"' | b'\'', None) => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            _ if quote == Some(byte) => quote = None,
            (b'\\', Some(_)) => match bytes.next() {
                Some(b'\n' | b'\r') | None => while bytes.next_if(u8::is_ascii_whitespace).is_some() {},
                Some(escaped) => word.get_or_insert_default().push(match escaped {
                    b'n' => b'\n',
                    b'r' => b'\r',
                    b't' => b'\t',
                    b'f' => b'\x0c',
                    other => other,
                }),
            },
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn words_are_split_as_java_splits_them() {
        let text = b"-cp  a\" \"b:'c#d' # note\r\n\r\nx\\y \"p\\\\q\\t\\\r\n   r\" ''";
        assert_eq!(super::split(text), [&b"-cp"[..], b"a b:c#d", b"x\\y", b"p\\q\tr", b""]);
    }
}
