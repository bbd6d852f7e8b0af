//! A world's files from the host's own storage.

use crate::memory::required;
use crate::status::{Outcome, c_string, call_back};
use nav_stream::{Blob, Storage};
use std::ffi::{c_char, c_void};
use std::io;

/// Reads a world's files from a pak, from assets or from memory. A name is such as `manifest.bin`
/// or `chunks/0123.bin`. Any thread may call these functions, and many at once.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Reader {
    /// Handed to each function.
    pub user: *mut c_void,
    /// Gives the file's length in bytes, or a negative number if it can't be read.
    pub length: Option<unsafe extern "C" fn(user: *mut c_void, name: *const c_char) -> i64>,
    /// Fills `buffer` with the file's first `length` bytes, and gives how many it has read.
    pub read: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            name: *const c_char,
            buffer: *mut u8,
            length: i64,
        ) -> i64,
    >,
    /// Called exactly once, after the last read: when opening has failed, or when the world and
    /// its searchers are gone. It may be null.
    pub release: Option<unsafe extern "C" fn(user: *mut c_void)>,
}

/// Owns a [`Reader`], and releases it when dropped.
pub(crate) struct HostStorage(Reader);

// SAFETY: the host promises that any thread may call the reader.
unsafe impl Send for HostStorage {}
// SAFETY: and that many may do so at once.
unsafe impl Sync for HostStorage {}

impl HostStorage {
    pub(crate) fn new(reader: Reader) -> Outcome<Self> {
        let storage = Self(reader);
        required(reader.length, "reader->length")?;
        required(reader.read, "reader->read")?;
        Ok(storage)
    }
}

impl Storage for HostStorage {
    fn read(&self, name: &str, limit: u64) -> io::Result<Blob> {
        let Reader { user, length: Some(length), read: Some(read), .. } = self.0 else {
            unreachable!("`new` has checked the functions")
        };
        let name = c_string(name);
        // SAFETY: the host's function gets its own pointer, and a string that outlives the call.
        let length = call_back(|| unsafe { length(user, name.as_ptr()) });
        let length = u64::try_from(length)
            .map_err(|_| io::Error::other("the host's reader can't open the file"))?
            .min(limit);
        Blob::filled(length.try_into().map_err(io::Error::other)?, |buffer| {
            let (start, wanted) = (buffer.as_mut_ptr(), length as i64);
            // SAFETY: as above, and the buffer has room for `wanted` bytes.
            match call_back(|| unsafe { read(user, name.as_ptr(), start, wanted) }) {
                got if got == wanted => Ok(()),
                got => {
                    Err(io::Error::other(format!("the host's reader gave {got} of {wanted} bytes")))
                }
            }
        })
    }
}

impl Drop for HostStorage {
    fn drop(&mut self) {
        if let Some(release) = self.0.release {
            // SAFETY: the host's function gets its own pointer, once.
            call_back(|| unsafe { release(self.0.user) });
        }
    }
}
