//! Replacing a file so that a failure at any point leaves the old contents or the new.

use std::fs::{self, File};
use std::io;
use std::path::Path;

/// Has `write` fill a draft beside `path`, and renames that over it once it is on the disk.
pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    // A symbolic link stays one, and its target is replaced.
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if path.exists() {
        plain_file_len(path)?;
    }
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    // The crate's own files are for their owner alone, and a save has the usual permissions.
    let mut draft = tempfile::Builder::new()
        .prefix(".worldnav-")
        .suffix(".partial")
        .make_in(folder, |draft| File::create_new(draft))?;
    write(draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    draft.into_temp_path().persist(path)?;
    // This makes the rename last through a power cut, where the system can sync a folder at all.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Reads a whole file, unless it is longer than `limit`.
pub(super) fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    match plain_file_len(path)? {
        len if len > limit => {
            Err(io::Error::other(format!("at {len} bytes it is too large for a save")))
        }
        _ => fs::read(path),
    }
}

/// The length of a file that is no folder, pipe or device.
fn plain_file_len(path: &Path) -> io::Result<u64> {
    let metadata = fs::metadata(path)?;
    if metadata.is_file() { Ok(metadata.len()) } else { Err(io::Error::other("not a plain file")) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    #[test]
    fn a_failure_at_any_write_leaves_the_earlier_file() {
        let (old, new) = (b"the earlier save", b"a later and longer save");
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("slot.save");
        fs::write(&path, old).unwrap();
        for written in 0..=new.len() {
            let result = replace(&path, |file| {
                file.write_all(&new[..written])?;
                // This is what a crash would leave.
                assert_eq!(fs::read(&path).unwrap(), old);
                Err(io::ErrorKind::StorageFull.into())
            });
            assert_eq!(result.unwrap_err().kind(), io::ErrorKind::StorageFull);
            assert_eq!(fs::read(&path).unwrap(), old);
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        }
        let permissions = fs::metadata(&path).unwrap().permissions();
        replace(&path, |file| file.write_all(new)).unwrap();
        assert_eq!(fs::read(&path).unwrap(), new);
        assert_eq!(fs::metadata(&path).unwrap().permissions(), permissions);
    }
}
