//! The header that every file begins with, and the only use of bincode.

use crate::Error;
use bincode::config::{self, Config};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::path::Path;
use twox_hash::XxHash3_128;

/// The version of the file format that this build writes. It reads all earlier ones too.
pub const FORMAT_VERSION: u16 = 2;
pub(crate) const HEADER_BYTES: usize = 36;
/// The most memory that decoding one value may claim, whatever its lengths say.
pub(crate) const DECODE_LIMIT: usize = 256 << 20;
const MAGIC: [u8; 8] = *b"WORLDNAV";

/// Magic, version, kind, the whole file's length, and the checksum.
type Header = ([u8; 8], u16, u16, u64, u128);

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Manifest = 1,
    Index = 2,
    Chunk = 3,
    Graph = 4,
    Save = 5,
    Geometry = 6,
}

impl Kind {
    /// The kind of the pages of `level`.
    pub(crate) fn of_level(level: u8) -> Self {
        if level == 0 { Self::Chunk } else { Self::Graph }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Manifest => "manifest",
            Self::Index => "index page",
            Self::Chunk => "chunk",
            Self::Graph => "graph page",
            Self::Save => "save",
            Self::Geometry => "file of triangles",
        }
    }

    /// Checksums name the files, so the version has a part in them.
    fn checksum(self, version: u16, body: &[u8]) -> u128 {
        XxHash3_128::oneshot_with_seed(u64::from(version - 1) << 8 | self as u64, body)
    }
}

/// Why bytes are not the file that they should be.
#[derive(Debug)]
pub(crate) enum Fault {
    Foreign(Kind),
    Version(u16),
    Damaged(String),
}

impl Fault {
    pub(crate) fn damaged(reason: impl ToString) -> Self {
        Self::Damaged(reason.to_string())
    }

    pub(crate) fn misnamed() -> Self {
        Self::damaged("it is not the file that was baked under this name")
    }

    pub(crate) fn in_file(self, path: impl AsRef<Path>) -> Error {
        let path = path.as_ref().to_owned();
        match self {
            Self::Foreign(kind) => Error::Foreign { path, expected: kind.noun() },
            Self::Version(found) => Error::Version { path, found, supported: FORMAT_VERSION },
            Self::Damaged(reason) => Error::Damaged { path, reason },
        }
    }
}

impl From<nav_core::Malformed> for Fault {
    fn from(malformed: nav_core::Malformed) -> Self {
        Self::damaged(malformed)
    }
}

fn wire() -> impl Config {
    config::standard().with_little_endian().with_fixed_int_encoding().with_limit::<DECODE_LIMIT>()
}

/// A whole file that holds `value`.
pub(crate) fn encode(kind: Kind, value: &impl Serialize) -> Vec<u8> {
    let mut file = Vec::new();
    encode_into(kind, value, &[], &mut file);
    file
}

/// Makes `file` hold `value` and then `tail`, and returns its checksum.
pub(crate) fn encode_into(
    kind: Kind,
    value: &impl Serialize,
    tail: &[u8],
    file: &mut Vec<u8>,
) -> u128 {
    file.clear();
    file.resize(HEADER_BYTES, 0);
    bincode::serde::encode_into_std_write(value, file, wire()).expect("our types always encode");
    file.extend_from_slice(tail);
    let checksum = kind.checksum(FORMAT_VERSION, &file[HEADER_BYTES..]);
    let header: Header = (MAGIC, FORMAT_VERSION, kind as u16, file.len() as u64, checksum);
    bincode::encode_into_slice(header, file, wire()).expect("the header's room is reserved");
    checksum
}

/// Checks a whole file and reads the value in it.
pub(crate) fn decode<T: DeserializeOwned>(kind: Kind, file: &[u8]) -> Result<T, Fault> {
    check(kind, file)?;
    match decode_front(file)? {
        (value, []) => Ok(value),
        _ => Err(Fault::damaged("bytes follow its content")),
    }
}

/// Reads the value in a checked file, and gives the bytes after it.
pub(crate) fn decode_front<T: DeserializeOwned>(file: &[u8]) -> Result<(T, &[u8]), Fault> {
    let body = &file[HEADER_BYTES..];
    let (value, used) = bincode::serde::decode_from_slice(body, wire())
        .map_err(|error| Fault::damaged(format_args!("its content can't be decoded ({error})")))?;
    Ok((value, &body[used..]))
}

/// Checks the magic, version, kind, length and checksum, and returns the last.
pub(crate) fn check(kind: Kind, file: &[u8]) -> Result<u128, Fault> {
    if !file.iter().zip(&MAGIC).all(|(byte, magic)| byte == magic) {
        return Err(Fault::Foreign(kind));
    }
    let size = file.len() as u64;
    match header(file) {
        None => Err(Fault::damaged(format_args!("it is cut short at {size} bytes"))),
        Some((_, version, ..)) if !(1..=FORMAT_VERSION).contains(&version) => {
            Err(Fault::Version(version))
        }
        Some((_, _, found, ..)) if found != kind as u16 => Err(Fault::Foreign(kind)),
        Some((.., length, _)) if size < length => {
            Err(Fault::damaged(format_args!("it is cut short at {size} of {length} bytes")))
        }
        Some((.., length, _)) if size > length => {
            Err(Fault::damaged(format_args!("it is longer than the {length} bytes it claims")))
        }
        Some((_, version, .., checksum))
            if checksum == kind.checksum(version, &file[HEADER_BYTES..]) =>
        {
            Ok(checksum)
        }
        Some(_) => Err(Fault::damaged("its checksum doesn't match its content")),
    }
}

/// The checksum that a file of ours claims, in any version. Only the header is looked at.
pub(crate) fn claimed_checksum(file: &[u8]) -> Option<u128> {
    header(file).filter(|(magic, ..)| *magic == MAGIC).map(|(.., checksum)| checksum)
}

/// The version that a file claims; 0 if it has no header.
pub(crate) fn version(file: &[u8]) -> u16 {
    header(file).map_or(0, |(_, version, ..)| version)
}

/// `value` in few bytes: with integers of varying length, and deflated.
pub(crate) fn compress(value: &impl Serialize) -> Vec<u8> {
    let bytes = bincode::serde::encode_to_vec(value, config::standard());
    miniz_oxide::deflate::compress_to_vec(&bytes.expect("our types always encode"), 3)
}

pub(crate) fn expand<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Fault> {
    let bytes = miniz_oxide::inflate::decompress_to_vec_with_limit(bytes, DECODE_LIMIT);
    let config = config::standard().with_limit::<DECODE_LIMIT>();
    let decoded = bincode::serde::decode_from_slice(&bytes.map_err(Fault::damaged)?, config);
    decoded.map(|(value, _)| value).map_err(Fault::damaged)
}

/// A hash of `value` that is the same on every machine.
pub(crate) fn fingerprint(value: &impl Serialize) -> u128 {
    let bytes = bincode::serde::encode_to_vec(value, wire()).expect("our types always encode");
    XxHash3_128::oneshot(&bytes)
}

fn header(file: &[u8]) -> Option<Header> {
    bincode::decode_from_slice(file, wire()).ok().map(|(header, _)| header)
}
