//! Saving a world's changes, and loading them onto the same bake or a later one.

mod contents;
mod file;
mod geometry;
mod misfit;
mod regrid;

pub(crate) use file::replace;
pub use misfit::Misfit;

use crate::change::Ledger;
use crate::error::require;
use crate::format::codec::{self, Fault, Kind};
use crate::{Error, ProfileId, Reader, World};
use contents::Contents;
use geometry::SavedGeometry;
use nav_core::{Patch, Pause, Terrain};
use std::io::Write;
use std::path::Path;

/// The largest save, in bytes: 128 MiB.
pub const MAX_SAVE_BYTES: u64 = 128 << 20;
/// What errors call a save that came as bytes.
const IN_MEMORY: &str = "(save in memory)";

/// What loading a save gives back.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Loaded {
    /// The bytes that the game saved with the changes.
    pub extra: Vec<u8>,
    /// What doesn't fit this bake. Empty on the bake that the save was made on.
    pub misfits: Vec<Misfit>,
}

impl World {
    /// Writes every change, committed or not, to one file. A failure or crash at any point leaves
    /// the earlier file as it was.
    ///
    /// `extra` rides along unread: keep the game's names for its handles there, or pass `&[]`.
    ///
    /// # Errors
    /// If the file can't be written, or would be larger than [`MAX_SAVE_BYTES`].
    pub fn save_changes(&self, path: impl AsRef<Path>, extra: &[u8]) -> Result<(), Error> {
        let (path, bytes) = (path.as_ref(), self.changes_to_bytes(extra)?);
        file::replace(path, |file| file.write_all(&bytes)).map_err(|cause| Error::io(path, cause))
    }

    /// What [`save_changes`](Self::save_changes) would write, for a game's own save system.
    ///
    /// ```
    /// # use nav_core::{Patch, Rect, Terrain};
    /// # use nav_stream::{BakeOptions, Change, Obstacle, World, WorldSpec};
    /// # let mut cells = Patch::new(Rect::new(0, 0, 99, 49));
    /// # (0..50).for_each(|y| cells.terrain_row_mut(y, 0).fill(Terrain::GROUND));
    /// # let folder = tempfile::tempdir().unwrap();
    /// # nav_stream::bake(&cells, &WorldSpec::default(), folder.path(), &BakeOptions::default())?;
    /// let world = World::open(folder.path())?;
    /// world.apply(Change::AddObstacle(Obstacle::new(Rect::new(10, 10, 13, 11))))?;
    /// let save = world.changes_to_bytes(b"chapter 2")?;
    ///
    /// let later = World::open(folder.path())?;
    /// assert_eq!(later.changes_from_bytes(&save)?.extra, b"chapter 2");
    /// later.commit()?;
    /// assert_eq!(later.obstacles(), world.obstacles());
    /// # Ok::<(), nav_stream::Error>(())
    /// ```
    ///
    /// # Errors
    /// If it would be larger than [`MAX_SAVE_BYTES`].
    pub fn changes_to_bytes(&self, extra: &[u8]) -> Result<Vec<u8>, Error> {
        let (editor, base) = (self.editor(), self.base());
        let contents = Contents::of(&editor.ledger, base, extra);
        let geometry = SavedGeometry::of(&editor.ledger, editor.land(self), base);
        drop(editor);
        let bytes = codec::encode(Kind::Save, &(contents, geometry));
        let size = bytes.len() as u64;
        require!(
            size <= MAX_SAVE_BYTES,
            "the save takes {size} bytes; the most is {MAX_SAVE_BYTES}"
        );
        Ok(bytes)
    }

    /// Replaces every change with those of a save, whose handles are valid again. Forget all other
    /// handles. As with any change, queries see the result after the next commit.
    ///
    /// # Errors
    /// If the file can't be read, is damaged, or is [another world's](Error::OtherWorld). The
    /// world is then as it was.
    pub fn load_changes(&self, path: impl AsRef<Path>) -> Result<Loaded, Error> {
        let path = path.as_ref();
        let bytes = file::read(path, MAX_SAVE_BYTES).map_err(|cause| Error::io(path, cause))?;
        self.restore(&bytes, path)
    }

    /// [`load_changes`](Self::load_changes) from memory.
    ///
    /// # Errors
    /// The same.
    pub fn changes_from_bytes(&self, bytes: &[u8]) -> Result<Loaded, Error> {
        self.restore(bytes, Path::new(IN_MEMORY))
    }

    /// A save from a bake with other cells, rewritten so that its obstacles and links stay where
    /// they were in the engine's coordinates. None if it needs no rewriting, or won't load anyway.
    #[doc(hidden)]
    pub fn regridded(&self, save: &[u8]) -> Option<Vec<u8>> {
        let mut saved = decode(save).ok()?;
        saved.0.regrid(self.base()).then(|| codec::encode(Kind::Save, &saved))
    }

    /// [`regridded`](Self::regridded) from a file.
    #[doc(hidden)]
    pub fn regridded_file(&self, path: &Path) -> Result<Option<Vec<u8>>, Error> {
        let bytes = file::read(path, MAX_SAVE_BYTES).map_err(|cause| Error::io(path, cause))?;
        Ok(self.regridded(&bytes))
    }

    fn restore(&self, bytes: &[u8], path: &Path) -> Result<Loaded, Error> {
        let (contents, geometry) = decode(bytes).map_err(|fault| fault.in_file(path))?;
        if contents.world != self.spec().name {
            let (saved, open) = (contents.world, self.spec().name.clone());
            return Err(Error::OtherWorld { path: path.to_owned(), saved, open });
        }
        require!(
            !geometry.has_land() || self.base().generator.get().is_some(),
            "{}: the save has generated land; set the generator before loading it",
            path.display()
        );
        let restored = contents.restore(self.base()).and_then(|(mut ledger, mut misfits)| {
            geometry.restore(&mut ledger, &mut misfits, self.base()).map(|()| (ledger, misfits))
        });
        let (mut ledger, mut misfits) =
            restored.map_err(|why| Fault::damaged(why).in_file(path))?;
        // A link may end on geometry that isn't built yet.
        if contents.bake != self.checksum() && ledger.sources.all.is_empty() && !geometry.has_land()
        {
            let mut reader = self.snapshot().reader(ProfileId::DEFAULT);
            misfits.extend(reader.wait_for(|reader| links_without_ground(&mut ledger, reader))?);
        }
        self.editor().ledger.replace(ledger, self.base());
        Ok(Loaded { extra: contents.extra, misfits })
    }
}

fn decode(save: &[u8]) -> Result<(Contents, SavedGeometry), Fault> {
    match codec::version(save) {
        1 => Ok((codec::decode(Kind::Save, save)?, SavedGeometry::default())),
        _ => codec::decode(Kind::Save, save),
    }
}

/// Finds the added links with an end where neither the bake nor a change has put ground.
fn links_without_ground(ledger: &mut Ledger, reader: &mut Reader) -> Result<Vec<Misfit>, Pause> {
    ledger.leaves.take_batch();
    let (mut misfits, mut patch) = (Vec::new(), Patch::default());
    for (key, link) in &ledger.links.added {
        for at in [link.from, link.to] {
            ledger.leaves.compose(at.into(), reader, &mut patch)?;
            let surfaces = [reader.baked_record(at.leaf())?.surface(at), patch.get(at)];
            if surfaces.iter().all(|surface| surface.terrain == Terrain::BLOCKED) {
                misfits.push(Misfit::LinkWithoutGround { id: key.id(), at });
            }
        }
    }
    Ok(misfits)
}
