//! Geometry in play, removable parts and generated land.

use super::{Navigation, cell_side, finite, invalid, variant};
use nav_agent::{Applied, Error, NavigatorConfig};
use nav_core::{Point, Rect};
use nav_stream::{Change, Plot, Source, SourceError, SourceId, StreamConfig, World, WorldSpec};

/// Geometry in play. It is built on other threads, and takes effect in a later update or at the next
/// commit. Each method fails for a stale handle, and for a number that is NaN or out of range.
impl Navigation {
    /// A world with no land and no files. `extent` is two corners on the engine's level axes.
    ///
    /// # Errors
    /// If `spec` or the extent breaks a rule, or a thread can't be started.
    pub fn empty(spec: WorldSpec, extent: [[f64; 2]; 2]) -> Result<Self, Error> {
        Self::new(World::empty(spec, extent, StreamConfig::default())?, NavigatorConfig::default())
    }

    /// Adds a [`Source`], or a [`Geometry`](nav_stream::Geometry) where it was modelled.
    ///
    /// # Errors
    /// Also if it reaches outside the world, or is of a terrain that the world doesn't have.
    pub fn add_source(&mut self, source: impl Into<Source>) -> Result<SourceId, Error> {
        variant!(Applied::Source, self.navigator.apply(Change::AddSource(source.into())))
    }

    /// Moves or replaces a source.
    pub fn set_source(&mut self, id: SourceId, source: impl Into<Source>) -> Result<(), Error> {
        self.order(Change::SetSource { id, source: source.into() })
    }

    /// Removes a source.
    pub fn remove_source(&mut self, id: SourceId) -> Result<(), Error> {
        self.order(Change::RemoveSource(id))
    }

    /// Takes away a baked part that was marked `removable`, or brings it back.
    ///
    /// # Errors
    /// If no part has that name.
    pub fn switch_part(&mut self, name: &str, present: bool) -> Result<(), Error> {
        self.order(Change::SwitchPart { name: name.into(), present })
    }

    /// Whether changes are still on their way: being built, or being committed.
    pub fn is_changing(&self) -> bool {
        self.navigator.world().has_uncommitted()
    }

    /// Has `generator` make the land of an empty world, round anchors and ahead of agents.
    ///
    /// It is called on any thread, and again for land that was evicted or that a save has, so it
    /// must always give a plot the same sources. Those may reach half a plot beyond their own. A
    /// failure or panic is reported as [`Event::LoadFailed`](super::Event::LoadFailed), and the plot
    /// is asked for again later.
    ///
    /// # Errors
    /// If the world has baked land, a source or a generator already.
    pub fn set_generator(
        &mut self,
        generator: impl Fn(Plot) -> Result<Vec<Source>, SourceError> + Send + Sync + 'static,
    ) -> Result<(), Error> {
        let tape = self.tape.clone();
        self.navigator.world().set_generator(move |plot| {
            generator(plot).inspect(|sources| tape.write_land(plot.index, sources))
        })?;
        self.tape.write_generator();
        Ok(())
    }

    /// Generates the land within `radius` of a point and commits, as a loading screen would.
    ///
    /// # Errors
    /// If there is no generator, or it fails.
    pub fn generate(&mut self, around: [f64; 3], radius: f64) -> Result<(), Error> {
        let Point { x, y } = self.spec().transform().to_point(finite(around)?);
        let reach = Some(radius / cell_side(self.spec())).filter(|reach| *reach >= 0.0);
        let reach =
            reach.ok_or_else(|| invalid(format!("the radius is {radius}; use 0 or more")))?;
        let [first, last] = [-reach, reach].map(|by| Point::new(x + by, y + by).cell());
        self.order(Change::Generate { rect: Rect::spanning(first, last) })?;
        self.commit()
    }
}
