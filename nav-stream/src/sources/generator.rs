//! Land that a game makes up, chunk by chunk.
//!
//! A generated chunk is a page like any other, but it is loaded by being built. So the cache evicts
//! it, and the next load builds it again. It is built as if all land round it existed, and commits
//! patch the leaves along the frontier.

use super::{Placed, Source, paint};
use crate::bake::{ChunkBuilder, chunk_reach};
use crate::base::Base;
use crate::error::require;
use crate::format::Page;
use crate::geometry::Bodies;
use crate::{Error, PageKey, SourceError};
use lru::LruCache;
use nav_core::{Point, Rect, Up};
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};

/// A chunk needs the sources of the plots round it too, so those of so many are kept.
const KEPT_PLOTS: NonZeroUsize = NonZeroUsize::new(64).unwrap();

/// The square of land that a generator is asked for: one chunk.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plot {
    /// Its column and row among all plots, for a seed.
    pub index: [i32; 2],
    /// Its least coordinates on the engine's level axes.
    pub corner: [f64; 2],
    /// Its side, in the engine's units.
    pub side: f64,
}

type Make = Box<dyn Fn(Plot) -> Result<Vec<Source>, SourceError> + Send + Sync>;

pub(crate) struct Generator {
    make: Make,
    recent: Mutex<LruCache<PageKey, Vec<Arc<Placed>>>>,
}

impl Generator {
    pub(crate) fn new(make: Make) -> Self {
        Self { make, recent: Mutex::new(LruCache::new(KEPT_PLOTS)) }
    }

    pub(crate) fn page(&self, key: PageKey, base: &Base) -> Result<Page, Error> {
        let _span = tracing::debug_span!("generate", chunk = %key).entered();
        let (bodies, wanted) = (Bodies::of(base.spec()), chunk_reach(base, key));
        let (mut builder, sources) = (ChunkBuilder::default(), self.sources_near(wanted, base)?);
        builder.patch.reset(wanted.grown(bodies.border()));
        let meshes = paint(&mut builder.patch, None, &sources, &bodies);
        let meshes = meshes.map_err(|cause| failure(plot_of(key, base), cause))?;
        builder.patch.crop(wanted);
        builder.build(base, key, &meshes);
        Ok(Page::of_words(builder.page.words(), base.paging.leaves()))
    }

    /// All that may bear on `area`, in the order of their plots.
    pub(crate) fn sources_near(&self, area: Rect, base: &Base) -> Result<Vec<Arc<Placed>>, Error> {
        let (mut sources, reach) = (Vec::new(), overhang(base) + Bodies::of(base.spec()).border());
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        for key in base.paging.pages_in(0, area.grown(reach)) {
            let known = recent().get(&key).cloned();
            let own = known.map_or_else(|| self.ask(key, base), Ok)?;
            sources.extend_from_slice(&own);
            recent().put(key, own);
        }
        Ok(sources)
    }

    fn ask(&self, key: PageKey, base: &Base) -> Result<Vec<Arc<Placed>>, Error> {
        let (plot, room) = (plot_of(key, base), base.paging.rect(key).grown(overhang(base)));
        let made = catch_unwind(AssertUnwindSafe(|| (self.make)(plot))).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
            Err(format!("it panicked: {text}").into())
        });
        let place = |(number, source)| {
            let placed = Placed::new(source, base.spec());
            let placed = placed.map_err(|why| Error::Invalid(format!("source {number}: {why}")))?;
            require!(
                placed.area.union(room) == room,
                "source {number} reaches over half a plot beyond its own"
            );
            Ok(Arc::new(placed))
        };
        let placed = made.map_err(|cause| failure(plot, cause))?.into_iter().enumerate().map(place);
        placed.collect::<Result<_, _>>().map_err(|cause| failure(plot, cause))
    }
}

/// The cells by which a source may reach beyond its plot.
fn overhang(base: &Base) -> i32 {
    base.paging.chunk_size() as i32 / 2
}

fn plot_of(key: PageKey, base: &Base) -> Plot {
    let (spec, rect, side) = (base.spec(), base.paging.rect(key), base.paging.chunk_size() as i32);
    let [a, b] = [0, side].map(|by| {
        spec.transform().to_engine(Point::new((rect.x0 + by).into(), (rect.y0 + by).into()), 0.0)
    });
    let rows = if spec.space.up == Up::Y { 2 } else { 1 };
    let index = [rect.x0, rect.y0].map(|at| at.div_euclid(side));
    Plot { index, corner: [a[0], a[rows].min(b[rows])], side: b[0] - a[0] }
}

fn failure(Plot { index, corner, .. }: Plot, cause: impl std::fmt::Display) -> Error {
    let text = format!("the generator failed on the plot {index:?}, at {corner:?}: {cause}");
    Error::Source(SourceError::from(text).into())
}
