//! Between Unicode and the system's code page, in which Java takes its command line and writes to pipes.

use std::ffi::{OsStr, OsString};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::ptr::{null, null_mut};

use windows_sys::Win32::Globalization::{CP_ACP, MultiByteToWideChar, WideCharToMultiByte};

/// With the zero that system calls expect at the end.
pub fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

pub fn decode(bytes: &[u8]) -> Vec<u16> {
    let (mut units, room) = (vec![0; bytes.len()], bytes.len() as i32);
    // SAFETY: both buffers have the length passed.
    let length = unsafe { MultiByteToWideChar(CP_ACP, 0, bytes.as_ptr(), room, units.as_mut_ptr(), room) };
    units.truncate(length as usize);
    units
}

/// A character that the code page lacks becomes a similar one, or a question mark.
pub fn encode(word: &OsStr) -> Vec<u8> {
    let units: Vec<u16> = word.encode_wide().collect();
    let mut bytes = vec![0; 4 * units.len()];
    let (count, room) = (units.len() as i32, bytes.len() as i32);
    // SAFETY: both buffers have the lengths passed.
    let length = unsafe {
        WideCharToMultiByte(CP_ACP, 0, units.as_ptr(), count, bytes.as_mut_ptr(), room, null(), null_mut())
    };
    bytes.truncate(length as usize);
    bytes
}

/// The word of a command line that has these bytes.
pub fn word_from_bytes(bytes: &[u8]) -> OsString {
    OsString::from_wide(&decode(bytes))
}
