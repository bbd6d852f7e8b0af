//! Puts a baked world into one file.

use crate::format::Manifest;
use crate::format::codec::{self, DECODE_LIMIT};
use crate::{Error, World, save};
use rawzip::ZipArchiveWriter;
use std::io::{self, BufWriter, Write};
use std::path::Path;

impl World {
    /// Writes the baked files to one [`Pack`](crate::Pack), and checks each on the way. The same
    /// bake gives the same bytes. Changes are no part of it.
    ///
    /// # Errors
    /// If a file can't be read or is damaged, or the pack can't be written. An earlier pack is then
    /// as it was.
    pub fn pack(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (base, path) = (self.base(), path.as_ref());
        let files = base.files(drop)?;
        let manifest = base.storage.read(Manifest::NAME, DECODE_LIMIT as u64);
        let manifest =
            manifest.map_err(|cause| Error::io(base.storage.path(Manifest::NAME), cause))?;
        if codec::claimed_checksum(manifest.bytes()) != Some(base.checksum) {
            return Err(Error::Invalid("the world was baked anew; open it again".into()));
        }

        let written = save::replace(path, |out| {
            let mut archive = ZipArchiveWriter::new(BufWriter::new(out));
            add(&mut archive, Manifest::NAME, manifest.bytes())?;
            for (id, file) in files {
                let blob = base.read_whole(id.kind, file).map_err(io::Error::other)?;
                add(&mut archive, &id.name(), blob.bytes())?;
            }
            archive.finish().map_err(io::Error::other)?.flush()
        });
        written.map_err(|cause| cause.downcast().unwrap_or_else(|cause| Error::io(path, cause)))
    }
}

fn add(archive: &mut ZipArchiveWriter<impl Write>, name: &str, bytes: &[u8]) -> io::Result<()> {
    let (mut entry, config) = archive.new_file(name).start().map_err(io::Error::other)?;
    let mut content = config.wrap(&mut entry);
    content.write_all(bytes)?;
    let (_, descriptor) = content.finish().map_err(io::Error::other)?;
    entry.finish(descriptor).map(drop).map_err(io::Error::other)
}
