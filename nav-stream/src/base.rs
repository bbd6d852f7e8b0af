//! A world as it was baked, and the way from a page's key to its checked words.

use crate::cache::Cache;
use crate::format::codec::{self, DECODE_LIMIT, Fault, Kind};
use crate::format::{Entry, FileId, FileRef, Gathered, LeafRecord, Manifest, Page, Place};
use crate::paging::Paging;
use crate::recipe::Recipe;
use crate::sources::Generator;
use crate::{Blob, Error, PageKey, Storage, StreamConfig, WorldSpec};
use nav_core::Rect;
use nav_hpa::Cluster;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::{fmt, io};

pub(crate) struct Base {
    pub(crate) manifest: Manifest,
    pub(crate) paging: Paging,
    pub(crate) recipe: Recipe,
    pub(crate) cache: Cache,
    pub(crate) storage: Box<dyn Storage>,
    /// The manifest's checksum, which covers every file.
    pub(crate) checksum: u128,
    /// With one, every chunk is made by it and none has a file.
    pub(crate) generator: OnceLock<Generator>,
    /// What stands in for a chunk without a file, and for such a graph page.
    blanks: [Arc<Page>; 2],
}

/// Keeps a chunk or graph page in memory. Dropping one is cheap and never unmaps anything.
#[derive(Clone, Debug)]
pub struct Pin {
    pub(crate) key: PageKey,
    pub(crate) page: Arc<Page>,
    /// Kept too, so that every reader can find the page without loading anything.
    _index: Option<Arc<Page>>,
    /// The [`Base::checksum`] of the world that it came from.
    pub(crate) world: u128,
    /// Whether a generator has made it.
    pub(crate) is_generated: bool,
}

impl Pin {
    /// The page that it keeps.
    pub fn key(&self) -> PageKey {
        self.key
    }

    /// The memory that the page takes.
    pub fn bytes(&self) -> usize {
        self.page.blob().footprint()
    }
}

/// Where a chunk or graph page is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PageState {
    /// It has no file, as nothing is there.
    Blank,
    /// It isn't in memory, or the index page that lists it isn't.
    OnDisk,
    /// It is in memory.
    Resident,
}

impl Base {
    /// Reads the manifest, and nothing else.
    pub(crate) fn open(storage: Box<dyn Storage>, config: StreamConfig) -> Result<Self, Error> {
        let path = storage.path(Manifest::NAME);
        let file = storage.read(Manifest::NAME, DECODE_LIMIT as u64);
        let file = file.map_err(|cause| Error::io(&path, cause))?;
        let manifest = Manifest::decode(file.bytes()).map_err(|fault| fault.in_file(&path))?;
        let base = Self::new(manifest, storage, config);
        let base = base.map_err(|broken_rule| Fault::damaged(broken_rule).in_file(&path))?;
        Ok(Self { checksum: codec::claimed_checksum(file.bytes()).unwrap_or_default(), ..base })
    }

    /// A world whose manifest needn't be stored yet.
    pub(crate) fn new(
        manifest: Manifest,
        storage: Box<dyn Storage>,
        config: StreamConfig,
    ) -> Result<Self, Error> {
        let paging = manifest.validate()?;
        let recipe = Recipe::new(&manifest.spec, manifest.is_measured, manifest.version);
        let no_clusters = Page::filled(paging.slots(1), Cluster::EMPTY.words());
        let blanks = [Page::of_one_leaf(&recipe.blocked), no_clusters].map(Arc::new);
        let cache = Cache::new(config);
        Ok(Self {
            manifest,
            paging,
            recipe,
            cache,
            storage,
            checksum: 0,
            generator: OnceLock::new(),
            blanks,
        })
    }

    pub(crate) fn spec(&self) -> &WorldSpec {
        &self.manifest.spec
    }

    /// A leaf outside the world.
    pub(crate) fn blocked_leaf(&self) -> LeafRecord<'_> {
        LeafRecord { page: &self.blanks[0], patch: None, slot: 0, leaves: 1 }
    }

    /// The page, if that takes no call to the storage.
    pub(crate) fn try_pin(&self, key: PageKey) -> Option<Pin> {
        if self.generator_of(key).is_some() {
            return Some(self.without_file(key, Some(self.cache.get(FileId::generated(key))?)));
        }
        self.pin(key, |kind, file| self.cache.get(file.id(kind)).ok_or(None)).ok()
    }

    pub(crate) fn state(&self, key: PageKey) -> PageState {
        if self.generator_of(key).is_some() {
            let page = self.cache.peek(FileId::generated(key));
            return page.map_or(PageState::OnDisk, |_| PageState::Resident);
        }
        let peek = |kind, file: FileRef| self.cache.peek(file.id(kind)).ok_or(None);
        match self.look_up(key, peek).map(|(entry, _)| entry.file) {
            Ok(None) => PageState::Blank,
            Ok(Some(file)) if peek(Kind::of_level(key.level), file).is_ok() => PageState::Resident,
            _ => PageState::OnDisk,
        }
    }

    /// The page, and whether a chunk's file had to be loaded for it.
    pub(crate) fn load(&self, key: PageKey) -> Result<(Pin, bool), Error> {
        if let Some(generator) = self.generator_of(key) {
            let (page, is_new) =
                self.cached(FileId::generated(key), || generator.page(key, self))?;
            return Ok((self.without_file(key, Some(page)), is_new));
        }
        let mut loaded_chunk = false;
        let pin = self.pin(key, |kind, file| -> Result<_, Error> {
            let (page, loaded) = self.fetch(kind, file)?;
            loaded_chunk |= loaded && kind == Kind::Chunk;
            Ok(page)
        })?;
        Ok((pin, loaded_chunk))
    }

    /// What makes the page, if it has no file.
    #[inline]
    pub(crate) fn generator_of(&self, key: PageKey) -> Option<&Generator> {
        self.generator.get().filter(|_| key.is_chunk() && self.paging.holds(key))
    }

    /// A chunk that was generated, or else a blank one.
    pub(crate) fn without_file(&self, key: PageKey, page: Option<Arc<Page>>) -> Pin {
        let (is_generated, page) = (page.is_some(), page.unwrap_or_else(|| self.blanks[0].clone()));
        Pin { key, page, _index: None, world: self.checksum, is_generated }
    }

    /// Reads the baked triangles that reach into `area`.
    pub(crate) fn gather_geometry(&self, area: Rect, into: &mut Gathered) -> Result<(), Error> {
        let file = |key: PageKey| self.manifest.geometry.get(&(key.y, key.x));
        let mut files = self.paging.pages_in(0, area).filter_map(file);
        files.try_for_each(|&file| self.read_geometry(file, area, into))
    }

    pub(crate) fn read_geometry(
        &self,
        file: FileRef,
        area: Rect,
        into: &mut Gathered,
    ) -> Result<(), Error> {
        let blob = self.read_blob(Kind::Geometry, file)?;
        let added = codec::decode(Kind::Geometry, blob.bytes()).and_then(|content| {
            match codec::claimed_checksum(blob.bytes()) == Some(file.checksum) {
                true => into.add(content, area, self.spec()),
                false => Err(Fault::misnamed()),
            }
        });
        added.map_err(|fault| self.blame(Kind::Geometry, file, fault))
    }

    /// What the index says of `key`.
    pub(crate) fn entry(&self, key: PageKey) -> Result<Entry, Error> {
        let fetch = |kind, file| self.fetch(kind, file).map(|(page, _)| page);
        self.look_up(key, fetch).map(|(entry, _)| entry)
    }

    /// The pages that the index page at `corner` lists as having a file.
    pub(crate) fn stored(&self, corner: PageKey) -> Result<Vec<(PageKey, FileRef)>, Error> {
        let file = |key| self.entry(key).map(|entry| Some((key, entry.file?))).transpose();
        self.paging.indexed(corner).filter_map(file).collect()
    }

    /// Every file but the manifest, from the index alone. `visit` gets each page that has one.
    pub(crate) fn files(
        &self,
        mut visit: impl FnMut(PageKey),
    ) -> Result<BTreeMap<FileId, FileRef>, Error> {
        let geometry = self.manifest.geometry.values();
        let mut files = BTreeMap::from_iter(geometry.map(|&file| (file.id(Kind::Geometry), file)));
        for (corner, index) in self.manifest.index_pages() {
            files.insert(index.id(Kind::Index), index);
            for (key, file) in self.stored(corner)? {
                files.insert(file.id(Kind::of_level(key.level)), file);
                visit(key);
            }
        }
        Ok(files)
    }

    /// The bytes of a file of any kind, if they have its checksum.
    pub(crate) fn read_whole(&self, kind: Kind, file: FileRef) -> Result<Blob, Error> {
        let blob = self.read_blob(kind, file)?;
        let fault = match codec::check(kind, blob.bytes()) {
            Ok(checksum) if checksum == file.checksum => return Ok(blob),
            Ok(_) => Fault::misnamed(),
            Err(fault) => fault,
        };
        Err(self.blame(kind, file, fault))
    }

    /// An error that blames a file.
    pub(crate) fn blame(&self, kind: Kind, file: FileRef, fault: Fault) -> Error {
        fault.in_file(self.storage.path(&file.id(kind).name()))
    }

    fn pin<E: From<Error>>(
        &self,
        key: PageKey,
        mut fetch: impl FnMut(Kind, FileRef) -> Result<Arc<Page>, E>,
    ) -> Result<Pin, E> {
        let (entry, index) = self.look_up(key, &mut fetch)?;
        let page = match entry.file {
            Some(file) => self.placed(key, Kind::of_level(key.level), file, fetch)?,
            None => self.blanks[usize::from(!key.is_chunk())].clone(),
        };
        Ok(Pin { key, page, _index: index, world: self.checksum, is_generated: false })
    }

    fn look_up<E: From<Error>>(
        &self,
        key: PageKey,
        fetch: impl FnMut(Kind, FileRef) -> Result<Arc<Page>, E>,
    ) -> Result<(Entry, Option<Arc<Page>>), E> {
        let corner = key.index_corner();
        let Some(file) = self.manifest.index_page(corner).filter(|_| self.paging.holds(key)) else {
            return Ok((Entry::default(), None));
        };
        let index = self.placed(corner, Kind::Index, file, fetch)?;
        let cut_short = || self.blame(Kind::Index, file, Fault::damaged("it has too few entries"));
        let entry = index.entry(self.paging.index_place(key)).ok_or_else(cut_short)?;
        Ok((entry, Some(index)))
    }

    /// Fetches a file and checks that it belongs at `key`. The cache can't, as it goes by content.
    fn placed<E: From<Error>>(
        &self,
        key: PageKey,
        kind: Kind,
        file: FileRef,
        mut fetch: impl FnMut(Kind, FileRef) -> Result<Arc<Page>, E>,
    ) -> Result<Arc<Page>, E> {
        let page = fetch(kind, file)?;
        if page.belongs(Place::of(key, &self.paging)) {
            return Ok(page);
        }
        let fault = Fault::damaged(format_args!("it doesn't belong at {key}"));
        Err(self.blame(kind, file, fault).into())
    }

    /// A file from the cache or else the storage, and whether it was the latter.
    fn fetch(&self, kind: Kind, file: FileRef) -> Result<(Arc<Page>, bool), Error> {
        self.cached(file.id(kind), || self.read(kind, file))
    }

    fn cached(
        &self,
        id: FileId,
        make: impl FnOnce() -> Result<Page, Error>,
    ) -> Result<(Arc<Page>, bool), Error> {
        if let Some(page) = self.cache.get(id) {
            return Ok((page, false));
        }
        let page = make().inspect_err(|_| self.cache.count_failure())?;
        Ok((self.cache.insert(id, page), true))
    }

    /// Reads and checks a file. The checksum touches every byte, so the page faults happen here.
    pub(crate) fn read(&self, kind: Kind, file: FileRef) -> Result<Page, Error> {
        let _span = tracing::debug_span!("load", file = file.id(kind).name(), bytes = file.length)
            .entered();
        let blob = self.read_blob(kind, file)?;
        let page = Page::check(blob, kind, file, &self.paging, self.recipe.rules.len());
        page.map_err(|fault| self.blame(kind, file, fault))
    }

    fn read_blob(&self, kind: Kind, file: FileRef) -> Result<Blob, Error> {
        let name = file.id(kind).name();
        // One byte more than is due shows a file that has grown.
        let blob = self.storage.read(&name, u64::from(file.length) + 1);
        blob.map_err(|cause| Error::io(self.storage.path(&name), explained(cause)))
    }
}

impl fmt::Debug for Base {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, bounds) = (&self.spec().name, self.paging.bounds);
        f.debug_struct("Base").field("name", name).field("bounds", &bounds).finish_non_exhaustive()
    }
}

fn explained(cause: io::Error) -> io::Error {
    if cause.kind() != io::ErrorKind::NotFound {
        return cause;
    }
    let text = "the file is missing; if the world was baked anew, open it again, or else bake it";
    io::Error::new(cause.kind(), text)
}
