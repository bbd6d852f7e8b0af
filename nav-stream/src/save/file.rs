//! Replacing a file so that a failure at any point leaves the old contents or the new.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The calls that can fail on the way, so that tests can fail each in turn.
pub(super) trait Disk {
    fn create_new(&mut self, path: &Path) -> io::Result<File> {
        File::create_new(path)
    }

    fn write(&mut self, file: &mut File, bytes: &[u8]) -> io::Result<()> {
        file.write_all(bytes)
    }

    fn sync(&mut self, file: &File) -> io::Result<()> {
        file.sync_all()
    }

    fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&mut self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }
}

/// The real thing.
pub(super) struct SystemDisk;

impl Disk for SystemDisk {}

/// Writes `bytes` beside `path`, and renames them over it once they are on the disk.
pub(super) fn replace(disk: &mut impl Disk, path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A symbolic link stays one, and its target is replaced.
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if path.exists() {
        plain_file_len(path)?;
    }
    let (draft, mut file) = create_beside(disk, path)?;
    let written = disk.write(&mut file, bytes).and_then(|()| disk.sync(&file));
    drop(file);
    if let Err(cause) = written.and_then(|()| disk.rename(&draft, path)) {
        // The first failure is the one to report, and a draft that stays does no harm.
        let _ = disk.remove(&draft);
        return Err(cause);
    }
    // This makes the rename last through a power cut, where the system can sync a folder at all.
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    let _ = File::open(folder).and_then(|folder| disk.sync(&folder));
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

fn create_beside(disk: &mut impl Disk, path: &Path) -> io::Result<(PathBuf, File)> {
    let mut attempt = 0u32;
    loop {
        let draft = path.with_file_name(format!(".worldnav-{attempt}.partial"));
        match disk.create_new(&draft) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
            created => return created.map(|file| (draft, file)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Fails one call, or like a crash every call from that one on.
    struct FailingDisk {
        calls_left: i32,
        crashes: bool,
    }

    impl FailingDisk {
        fn call(&mut self) -> io::Result<()> {
            self.calls_left -= 1;
            let fails = self.calls_left == -1 || self.crashes && self.calls_left < 0;
            if fails { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
        }
    }

    impl Disk for FailingDisk {
        fn create_new(&mut self, path: &Path) -> io::Result<File> {
            self.call().and_then(|()| SystemDisk.create_new(path))
        }

        fn write(&mut self, file: &mut File, bytes: &[u8]) -> io::Result<()> {
            bytes.chunks(1).try_for_each(|byte| self.call().and_then(|()| file.write_all(byte)))
        }

        fn sync(&mut self, _: &File) -> io::Result<()> {
            self.call()
        }

        fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
            self.call().and_then(|()| SystemDisk.rename(from, to))
        }

        fn remove(&mut self, path: &Path) -> io::Result<()> {
            self.call().and_then(|()| SystemDisk.remove(path))
        }
    }

    #[test]
    fn a_failure_at_any_write_leaves_the_earlier_file() {
        let (old, new) = (b"the earlier save", b"a later and longer save");
        // The calls that matter: one to create, one for each byte, one to sync and one to rename.
        let calls = new.len() as i32 + 3;
        for (calls_left, crashes) in (0..=calls).flat_map(|left| [(left, false), (left, true)]) {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("slot.save");
            fs::write(&path, old).unwrap();
            let result = replace(&mut FailingDisk { calls_left, crashes }, &path, new);
            assert_eq!(result.is_ok(), calls_left == calls);
            let expected: &[u8] = if result.is_ok() { new } else { old };
            assert_eq!(fs::read(&path).unwrap(), expected, "after {calls_left} calls");
            assert!(crashes || fs::read_dir(folder.path()).unwrap().count() == 1);

            replace(&mut SystemDisk, &path, b"the next save").unwrap();
            assert_eq!(fs::read(&path).unwrap(), b"the next save");
        }
    }
}
