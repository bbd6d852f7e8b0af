//! The navigation, and where its world lies in Bevy.

use worldnav::nav_agent::{AgentId, Error, Event, FrameBudget, Navigator};
use worldnav::nav_core::{Cell, Point, Space, Transform};
use worldnav::nav_stream::ProfileId;
use worldnav::{Navigation, Placement, Way};

/// The way from Bevy's coordinates to a [`Navigator`]'s cells, for games that work with those.
pub struct Scene {
    pub(crate) nav: Navigation,
    /// Where the world lies in its level.
    pub(crate) space: Space,
    /// From the world's own coordinates to Bevy's, and back.
    pub(crate) outward: Placement,
    pub(crate) inward: Placement,
}

impl Scene {
    /// Places the navigator's world in `space`, or else where it was baked to lie.
    pub fn new(navigator: Navigator, space: Option<Space>) -> Self {
        Self::of(navigator.into(), space)
    }

    pub(crate) fn of(nav: Navigation, space: Option<Space>) -> Self {
        let space = space.unwrap_or(nav.navigator().world().spec().space);
        let mut scene =
            Self { nav, space, outward: Placement::IDENTITY, inward: Placement::IDENTITY };
        scene.place(Placement::IDENTITY);
        scene
    }

    pub(crate) fn place(&mut self, level: Placement) {
        self.outward = Placement::between(self.baked_space(), self.space).then(level);
        self.inward = self.outward.inverse();
    }

    pub(crate) fn baked_space(&self) -> Space {
        self.nav.navigator().world().spec().space
    }

    fn baked(&self) -> Transform {
        self.nav.navigator().world().spec().transform()
    }

    /// The navigator, which counts in cells.
    pub fn navigator(&mut self) -> &mut Navigator {
        self.nav.navigator_mut()
    }

    /// Converts between cells and the level's coordinates: Bevy's, without a
    /// [`NavLevel`](crate::NavLevel).
    pub fn transform(&self) -> Transform {
        Transform::new(self.space, self.baked().cell_size())
    }

    /// Runs one frame, as the plugin does by itself.
    ///
    /// # Errors
    /// If `dt` is out of range.
    pub fn update(
        &mut self,
        dt: f64,
        budget: FrameBudget,
    ) -> Result<impl Iterator<Item = &Event>, Error> {
        Ok(self.navigator().update(dt, budget)?.iter())
    }

    /// The cell that a body of `profile` at `position` stands on, or a passable one close by, or
    /// else the blocked one that is there. It reads the chunk if that is not in memory.
    ///
    /// # Errors
    /// For an unknown profile, a position that is not finite, or a file that can't be read.
    pub fn snap(&mut self, position: [f64; 3], profile: Option<&str>) -> Result<Cell, Error> {
        self.nav.cell_near(self.inward.point(position), profile.unwrap_or("default"))
    }

    /// As [`snap`](Self::snap), but none while the loaders fetch the chunks round `position`.
    ///
    /// # Errors
    /// The same.
    pub fn try_snap(
        &mut self,
        position: [f64; 3],
        profile: Option<&str>,
    ) -> Result<Option<Cell>, Error> {
        let ground = self.nav.try_ground(self.inward.point(position))?;
        ground.map(|_| self.snap(position, profile)).transpose()
    }

    /// The route between two cells' centres; none if there is no way. It searches and reads files
    /// now, outside the frame's budget.
    ///
    /// # Errors
    /// As for [`snap`](Self::snap).
    pub fn route(
        &mut self,
        from: [f64; 3],
        to: [f64; 3],
        profile: Option<&str>,
    ) -> Result<Option<Way>, Error> {
        self.nav.way([from, to], profile.unwrap_or("default"), self.outward)
    }

    /// Bevy's position of `point` on the ground of `layer`. Where the ground has no height or is not
    /// in memory, it is as high as `level`.
    pub fn on_ground(&mut self, point: Point, layer: u8, level: [f64; 3]) -> [f64; 3] {
        let mut reader = self.nav.navigator().world().snapshot().reader(ProfileId::DEFAULT);
        reader.set_blocking(false);
        let floor = reader.height_at(point.cell().on(layer), point).ok().flatten();
        let height = floor.unwrap_or(self.baked().to_height(self.inward.point(level)));
        self.outward.point(self.baked().to_engine(point, height))
    }

    /// The next corners of an agent. For `level`, see [`on_ground`](Self::on_ground).
    pub fn corners(&mut self, agent: AgentId, level: [f64; 3]) -> Vec<[f64; 3]> {
        let corners = Vec::from_iter(self.nav.navigator().agents().corners(agent));
        corners.iter().map(|corner| self.on_ground(corner.at, corner.layer, level)).collect()
    }
}
