//! All that a bake does to the file system.
//!
//! New files go beside the old world's under names of their own, and one rename of the manifest
//! switches worlds. A file is never written to once it is whole, since a game may have it mapped.

use super::{BakeReport, run_jobs};
use crate::format::codec::{self, HEADER_BYTES, Kind};
use crate::format::{FileId, FileRef, Manifest};
use crate::{Error, Folder, Storage};
use hashbrown::{HashMap, HashSet};
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// How a file came to be part of the new world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    /// The old world has it.
    Kept,
    /// It was there already, perhaps from a bake that was killed.
    Found,
    /// It was there but damaged, and was written again.
    Repaired,
    Created,
}

/// A world's folder, locked for one bake. Unless it is published, dropping it undoes the bake.
#[derive(Debug)]
pub(super) struct Output {
    path: PathBuf,
    files: Mutex<HashMap<FileId, (Origin, u64)>>,
    /// The folders that this bake made, outermost first.
    made: Vec<PathBuf>,
    has_old_world: bool,
    lock: Option<File>,
}

impl Output {
    pub(super) fn claim(path: &Path) -> Result<Self, Error> {
        let (files, made) = (Mutex::default(), Vec::new());
        let mut output = Self { path: path.into(), files, made, has_old_world: false, lock: None };
        output.make_folder(path)?;
        // What was made before the lock is held may be another bake's by now.
        output.lock = Some(lock(path).inspect_err(|_| output.made.clear())?);
        output.has_old_world = output.inspect_manifest()?;
        for folder in FileId::FOLDERS {
            output.make_folder(&path.join(folder))?;
        }
        Ok(output)
    }

    /// Makes one of the old world's files part of the new one, if it is whole.
    pub(super) fn keep(&self, kind: Kind, file: FileRef) -> bool {
        let id = file.id(kind);
        if self.files().contains_key(&id) {
            return true;
        }
        let blob = Folder::plain(&self.path).read(&id.name(), u64::from(file.length) + 1);
        let checksum = blob.ok().and_then(|blob| codec::check(kind, blob.bytes()).ok());
        let whole = checksum == Some(file.checksum);
        if whole {
            self.files().entry(id).or_insert((Origin::Kept, file.length.into()));
        }
        whole
    }

    /// Makes a file part of the new world, and writes it unless it is there.
    pub(super) fn put(&self, id: FileId, bytes: &[u8]) -> Result<(), Error> {
        let length = bytes.len() as u64;
        if self.files().try_insert(id, (Origin::Found, length)).is_err() {
            return Ok(());
        }
        let (name, path) = (id.name(), self.path.join(id.name()));
        let origin = match Folder::plain(&self.path).read(&name, length + 1) {
            Ok(blob) if blob.bytes() == bytes => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Origin::Created,
            _ => Origin::Repaired,
        };
        self.files().insert(id, (origin, length));
        let write = || {
            if origin == Origin::Repaired {
                fs::remove_file(&path)?;
            }
            File::create_new(&path)?.write_all(bytes)
        };
        write().map_err(|cause| Error::io(&path, cause))
    }

    /// Switches to the new world and deletes the old one's files. Reports on the files alone.
    pub(super) fn publish(mut self, manifest: &[u8], threads: usize) -> Result<BakeReport, Error> {
        let written =
            |&&(origin, _): &&(Origin, u64)| matches!(origin, Origin::Created | Origin::Repaired);
        let files_written = self.files().values().filter(written).count() as u64;
        // Staged under its checksum, the manifest is swept up like any file if the bake is killed.
        let checksum = codec::claimed_checksum(manifest).unwrap_or_default();
        let staged = FileId { kind: Kind::Manifest, checksum };
        self.put(staged, manifest)?;
        // A power cut can't lose a world that wasn't there, so a first bake needn't wait.
        if self.has_old_world {
            self.sync_new_files(threads)?;
        }
        let target = self.path.join(Manifest::NAME);
        fs::rename(self.path.join(staged.name()), &target)
            .map_err(|cause| Error::io(&target, cause))?;
        self.made.clear();
        let files = std::mem::take(&mut *self.files());
        if !self.has_old_world || sync_folder(&self.path).is_ok() {
            self.sweep(&files.keys().map(|id| id.name()).collect());
        }
        let bytes = files.values().map(|(_, length)| length).sum();
        Ok(BakeReport { files: files.len() as u64, files_written, bytes, ..BakeReport::default() })
    }

    fn make_folder(&mut self, path: &Path) -> Result<(), Error> {
        let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
        let missing: Vec<_> = path.ancestors().take_while(is_missing).collect();
        self.made.extend(missing.into_iter().rev().map(Path::to_owned));
        if path.exists() && !path.is_dir() {
            return Err(Error::io(
                path,
                io::Error::other("this is a file, and a world needs a folder"),
            ));
        }
        fs::create_dir_all(path).map_err(|cause| Error::io(path, cause))
    }

    /// Whether there is a manifest to replace. One that we may not have written is an error.
    fn inspect_manifest(&self) -> Result<bool, Error> {
        let path = self.path.join(Manifest::NAME);
        if !path.exists() {
            return Ok(false);
        }
        // A manifest that is damaged beyond recognition still has its world's files beside it.
        if claimed_checksum(&path).is_some() || self.listed().any(|name| self.is_ours(&name)) {
            return Ok(true);
        }
        let text = "a bake would replace this file, which is not worldnav's; use another folder";
        Err(Error::io(path, io::Error::new(io::ErrorKind::AlreadyExists, text)))
    }

    fn sync_new_files(&self, threads: usize) -> Result<(), Error> {
        let new = |(id, (origin, _)): (&FileId, &(Origin, u64))| {
            (*origin != Origin::Kept).then(|| self.path.join(id.name()))
        };
        let paths: Vec<_> = self.files().iter().filter_map(new).collect();
        let sync = |(): &mut (), path: &PathBuf| {
            let file = OpenOptions::new().read(true).write(cfg!(windows)).open(path);
            file.and_then(|file| file.sync_all()).map_err(|cause| Error::io(path, cause))
        };
        run_jobs(&paths, threads, || (), sync)?;
        for folder in FileId::FOLDERS.map(|folder| self.path.join(folder)) {
            sync_folder(&folder).map_err(|cause| Error::io(&folder, cause))?;
        }
        Ok(())
    }

    /// Deletes the files of earlier bakes. One that can't be deleted now is left for the next.
    fn sweep(&self, wanted: &HashSet<String>) {
        for name in self.listed().filter(|name| !wanted.contains(name) && self.is_ours(name)) {
            fs::remove_file(self.path.join(name)).ok();
        }
    }

    /// The names of the regular files in the world's folders.
    fn listed(&self) -> impl Iterator<Item = String> {
        FileId::FOLDERS.into_iter().flat_map(|folder| {
            let entries = fs::read_dir(self.path.join(folder)).into_iter().flatten().flatten();
            let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
            files.map(move |entry| format!("{folder}/{}", entry.file_name().display()))
        })
    }

    /// Whether a file's name is the checksum in its header, as only a bake makes it. A bake that
    /// is killed can also leave such a name on an empty file.
    fn is_ours(&self, name: &str) -> bool {
        let path = self.path.join(name);
        let digits = name.rsplit('/').next().and_then(|file| file.strip_suffix(".bin"));
        let digits = digits.filter(|digits| digits.len() == 32);
        digits.and_then(|digits| u128::from_str_radix(digits, 16).ok()).is_some_and(|named| {
            claimed_checksum(&path) == Some(named)
                || path.metadata().is_ok_and(|file| file.len() == 0)
        })
    }

    fn files(&self) -> MutexGuard<'_, HashMap<FileId, (Origin, u64)>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        for (id, _) in self.files().iter().filter(|(_, (origin, _))| *origin == Origin::Created) {
            fs::remove_file(self.path.join(id.name())).ok();
        }
        self.lock = None;
        for folder in self.made.iter().rev() {
            fs::remove_dir(folder).ok();
        }
    }
}

fn claimed_checksum(path: &Path) -> Option<u128> {
    let mut header = [0; HEADER_BYTES];
    path.is_file().then(|| File::open(path)?.read_exact(&mut header))?.ok()?;
    codec::claimed_checksum(&header)
}

/// Locks `folder` until the file is dropped or the process ends, leaving nothing behind.
fn lock(folder: &Path) -> Result<File, Error> {
    let file = open_for_locking(folder).map_err(|cause| Error::io(folder, cause))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Error::Locked { path: folder.into() }),
        // A file system that has no locks can still be baked to.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}

#[cfg(not(windows))]
fn open_for_locking(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Windows can't lock a folder, so a file in it stands in.
#[cfg(windows)]
fn open_for_locking(folder: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    const DELETE_ON_CLOSE: u32 = 0x0400_0000;
    let mut options = OpenOptions::new();
    options.write(true).create(true).truncate(false).custom_flags(DELETE_ON_CLOSE);
    options.open(folder.join(".worldnav-lock"))
}

/// Makes the names in `folder` survive a power cut, where the system has a call for that.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
