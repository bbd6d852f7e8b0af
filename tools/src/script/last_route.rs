//! The last route of a script, kept so that it can be drawn.

use anyhow::Result;
use nav_agent::debug::{DrawOptions, Drawing, Layer};
use nav_core::{Budget, Cell, ExactOptions, ExactSearch, Path};
use nav_hpa::{Mode, Planner, Route, Status};
use nav_stream::{ProfileId, Snapshot, World};
use std::sync::OnceLock;

/// A query, with the world as it was then.
#[derive(Debug)]
pub(super) struct Asked {
    snapshot: Snapshot,
    from: Cell,
    goals: Vec<Cell>,
    profile: ProfileId,
    mode: Mode,
    /// A planner doesn't show its search of cells, so the first picture of one runs it again.
    cell_search: OnceLock<ExactSearch>,
}

impl Asked {
    /// There must be a goal.
    pub(super) fn new(
        world: &World,
        from: Cell,
        goals: &[Cell],
        profile: ProfileId,
        mode: Mode,
    ) -> Self {
        let (snapshot, goals) = (world.snapshot(), goals.to_vec());
        Self { snapshot, from, goals, profile, mode, cell_search: OnceLock::new() }
    }

    pub(super) fn answered_by<'a>(
        &'a self,
        route: &'a Route,
        planner: &'a Planner,
    ) -> LastRoute<'a> {
        let ends = [self.from, self.goals[0]];
        LastRoute { ends, profile: self.profile, route, planner, asked: self }
    }

    fn cell_search(&self, route: &Route) -> Result<&ExactSearch> {
        if let Some(search) = self.cell_search.get() {
            return Ok(search);
        }
        let goals =
            if route.status() == Status::Partial { &[route.goal()] } else { &self.goals[..] };
        let (mut search, mut reader) = (ExactSearch::default(), self.snapshot.reader(self.profile));
        search.start(self.from, goals, ExactOptions::default());
        search
            .step(&mut reader, &mut Budget::unlimited(), &mut Path::default())
            .map_err(|pause| reader.take_error().map_or(pause.into(), anyhow::Error::from))?;
        Ok(self.cell_search.get_or_init(|| search))
    }
}

/// A query and its answer.
pub(crate) struct LastRoute<'a> {
    /// The start and the first goal.
    pub(crate) ends: [Cell; 2],
    pub(crate) profile: ProfileId,
    pub(crate) route: &'a Route,
    planner: &'a Planner,
    asked: &'a Asked,
}

impl LastRoute<'_> {
    /// Adds the layers routes and search.
    pub(crate) fn draw(&self, drawing: &mut Drawing, options: &DrawOptions) -> Result<()> {
        drawing.add_route(self.route, options);
        drawing.add_search(self.planner, options);
        let was_searched = self.route.status().has_route() && self.route.expanded() > 0;
        if was_searched && self.asked.mode == Mode::Exact && options.layers.contains(Layer::Search)
        {
            drawing.add_cell_search(self.asked.cell_search(self.route)?.visits(), options);
        }
        Ok(())
    }
}
