//! Text and paths as people and their editors write them.

use super::error::{ImportError, Result, ensure, fault};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

pub(super) const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";
/// The most paths that are followed where names differ only in case.
const MAX_TWINS: usize = 4;

/// Reads a text file in UTF-8, UTF-16 or Latin-1, without its byte order mark and with `\n` at
/// the end of its lines, however they ended in the file.
///
/// # Errors
/// If the file can't be read.
pub(crate) fn read_text(path: impl AsRef<Path>) -> Result<String, ImportError> {
    read_bytes(path.as_ref()).map(decode)
}

pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = open_file(path)?.read_to_end(&mut bytes);
    read.map_err(|error| ImportError::new(error).in_file(path))?;
    Ok(bytes)
}

/// Opens a level file, and explains the usual reasons for which there is none.
pub(super) fn open_file(path: &Path) -> Result<File> {
    let open = || {
        let metadata = path.metadata().map_err(|error| explain(path, error))?;
        ensure!(!metadata.is_dir(), "this is a folder; name a file in it");
        ensure!(
            !is_lfs_pointer(path, metadata.len()),
            "this is a Git LFS pointer; run `git lfs pull`"
        );
        File::open(path).map_err(ImportError::new)
    };
    open().map_err(|error| error.in_file(path))
}

fn is_lfs_pointer(path: &Path, len: u64) -> bool {
    (100..200).contains(&len)
        && std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(b"version https://git-lfs"))
}

/// Why `path` can't be opened, with the cure if it is a usual one.
pub(super) fn explain(path: &Path, error: io::Error) -> ImportError {
    match error.kind() {
        ErrorKind::NotFound => fault!("no such file{}", hint_for_missing(path)),
        _ => ImportError::new(error),
    }
}

fn hint_for_missing(path: &Path) -> String {
    let is_drive = |name: &OsStr| matches!(name.as_encoded_bytes(), [_, b':']);
    if let Some(drive) = path.iter().find(|&name| !cfg!(windows) && is_drive(name)) {
        let drive = drive.display();
        return format!(
            "; {drive} is a Windows drive, so write the path relative to the file that names it"
        );
    }
    let twins: Vec<_> = in_any_case(path).iter().map(|twin| twin.display().to_string()).collect();
    match twins[..] {
        [] => String::new(),
        _ => format!("; case counts here, so write {}", twins.join(" or ")),
    }
}

/// The file that Windows would open for `path`, if there is just one; else `path`.
pub(super) fn in_its_case(path: &Path) -> PathBuf {
    <[_; 1]>::try_from(in_any_case(path)).map_or_else(|_| path.to_owned(), |[only]| only)
}

/// What `path` can mean if case doesn't count. A name that exists as written means only itself.
fn in_any_case(path: &Path) -> Vec<PathBuf> {
    if path.exists() {
        return vec![path.to_owned()];
    }
    path.iter().fold(vec![PathBuf::new()], |folders, name| {
        folders.iter().flat_map(|folder| namesakes(&folder.join(name))).take(MAX_TWINS).collect()
    })
}

fn namesakes(path: &Path) -> Vec<PathBuf> {
    if path.exists() {
        return vec![path.to_owned()];
    }
    let folded = |name: &OsStr| name.to_string_lossy().to_lowercase();
    let wanted = path.file_name().map(folded);
    let names = folder_of(path).read_dir().into_iter().flatten().flatten().map(|it| it.file_name());
    let mut twins: Vec<_> = names
        .filter(|name| Some(folded(name)) == wanted)
        .map(|name| path.with_file_name(name))
        .collect();
    twins.sort();
    twins
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The file that `owner` refers to as `written`, with either kind of slash and in any case.
pub(super) fn resolve(owner: &Path, written: &str) -> PathBuf {
    let written = written.replace('\\', "/");
    in_its_case(&owner.parent().unwrap_or(Path::new("")).join(written))
}

/// The file's ending in lower case, without the dot.
pub(super) fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub(super) fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..])
}

pub(super) fn decode(mut bytes: Vec<u8>) -> String {
    let text = if is_utf16(&bytes) {
        let unit = if bytes[0] == 0xFF { u16::from_le_bytes } else { u16::from_be_bytes };
        let units: Vec<_> = bytes[2..].as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        String::from_utf16_lossy(&units)
    } else {
        if bytes.starts_with(UTF8_BOM) {
            bytes.drain(..UTF8_BOM.len());
        }
        String::from_utf8(bytes)
            .unwrap_or_else(|error| error.as_bytes().iter().copied().map(char::from).collect())
    };
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let utf16 = "\u{FEFF}é\r\nb".encode_utf16();
        let little = utf16.clone().flat_map(u16::to_le_bytes).collect();
        let big = utf16.flat_map(u16::to_be_bytes).collect();
        for bytes in [little, big, "\u{FEFF}é\nb".into(), b"\xE9\rb".to_vec()] {
            assert_eq!(decode(bytes), "é\nb");
        }
    }
}
