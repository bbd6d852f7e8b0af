//! Text and paths as people and their editors write them.

use super::error::{ImportError, Place, Result, ensure, fault};
use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// What to say of a name or a path that [`is_garbled`].
pub(super) const NOT_UTF8: &str = "is not valid UTF-8; save the file as UTF-8";
/// The most paths that are followed where names differ only in case.
const MAX_TWINS: usize = 4;

/// Reads a text file, as [`decode`] does.
///
/// # Errors
/// If the file can't be read.
pub(crate) fn read_text(path: impl AsRef<Path>) -> Result<String, ImportError> {
    let path = path.as_ref();
    decode(&read_bytes(path)?).map(Cow::into_owned).map_err(|error| error.in_file(path))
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
    if path.to_str().is_some_and(is_garbled) {
        return "; its name is not valid UTF-8, so save the file that names it as UTF-8".into();
    }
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

/// The first file beside `path` that has one of `endings`, in place of its ending or after it.
pub(super) fn sidecar(path: &Path, endings: &[&str]) -> Option<PathBuf> {
    let endings = endings.iter().flat_map(|&ending| [ending.to_owned(), ending.to_uppercase()]);
    let mut names = endings
        .flat_map(|ending| [path.with_extension(&ending), path.with_added_extension(&ending)]);
    names.find(|name| name != path && name.is_file())
}

/// The file's ending in lower case, without the dot.
pub(super) fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Text in UTF-8, or in UTF-16 with a byte order mark, with `\n` at the end of its lines. Invalid
/// bytes become U+FFFD, so they do harm only where [`is_garbled`] is asked.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    ensure!(
        !text.chars().take(4).any(|character| character == '\0'),
        "this is binary, or UTF-16 without a byte order mark; save the file as UTF-8"
    );
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text
    })
}

pub(super) fn is_garbled(name: &str) -> bool {
    name.contains(char::REPLACEMENT_CHARACTER)
}

/// Refuses a TOML file with invalid bytes in a key or a string.
pub(super) fn check_toml_names(text: &str) -> Result<()> {
    fn in_table(table: &DeTable) -> Option<usize> {
        table.iter().find_map(|(key, value)| {
            is_garbled(key.get_ref()).then(|| key.span().start).or_else(|| in_value(value))
        })
    }
    fn in_value(value: &Spanned<DeValue>) -> Option<usize> {
        match value.get_ref() {
            DeValue::String(string) => is_garbled(string).then(|| value.span().start),
            DeValue::Array(items) => items.iter().find_map(in_value),
            DeValue::Table(table) => in_table(table),
            _ => None,
        }
    }
    let garbled = is_garbled(text).then(|| in_table(DeTable::parse_recoverable(text).0.get_ref()));
    match garbled.flatten() {
        Some(offset) => Err(fault!("this name or path {NOT_UTF8}").at(Place::of(text, offset))),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_tells_the_encoding() {
        let utf16 = "\u{FEFF}é\r\nb".encode_utf16();
        let little: Vec<_> = utf16.clone().flat_map(u16::to_le_bytes).collect();
        let big = utf16.flat_map(u16::to_be_bytes).collect();
        assert!(decode(&little[2..]).unwrap_err().to_string().contains("save the file as UTF-8"));
        for bytes in [little, big, "\u{FEFF}é\nb".into(), "é\rb".into()] {
            assert_eq!(decode(&bytes).unwrap(), "é\nb");
        }
    }
}
