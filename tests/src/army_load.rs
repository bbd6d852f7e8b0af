//! The loads that armies are timed under, on any baked world.

use crate::crowd_load::{CELLS_PER_AGENT, SPEED, TICK};
use nav_agent::{
    AgentId, AgentOptions, AgentState, Anchor, FrameBudget, Navigator, NavigatorConfig, Threads,
};
use nav_core::{Cell, Grid};
use nav_stream::{ProfileId, World};
use std::collections::HashSet;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const UNLIMITED: FrameBudget = FrameBudget::Work(u64::MAX);

/// Bodies of one size on one world.
#[derive(Clone, Debug)]
pub struct Theatre {
    /// The world.
    pub world: World,
    /// Two cells far apart that a way joins.
    pub ends: [Cell; 2],
    /// How many times as large and as fast as on a map its bodies are, in cells.
    pub scale: usize,
}

impl Theatre {
    /// Trips for `count` who mill about round the first end, as densely as a
    /// [`CrowdScene`](crate::crowd_load::CrowdScene).
    pub fn milling(&self, count: usize) -> Result<Vec<(Cell, Cell)>> {
        let (places, mut rng) = (self.places(count, CELLS_PER_AGENT)?, fastrand::Rng::with_seed(6));
        let trip = 30 * self.scale as u32..=60 * self.scale as u32;
        let goal = |from: Cell| {
            let mut draws = std::iter::repeat_with(|| places[rng.usize(..count)]).take(count);
            (from, draws.find(|to| trip.contains(&from.steps_to(*to))).unwrap_or(from))
        };
        Ok(places.iter().copied().map(goal).collect())
    }

    /// A navigator in lockstep whose agents have been on `trips` for two seconds.
    pub fn under_way(&self, trips: &[(Cell, Cell)], threads: Threads) -> Result<Navigator> {
        let mut navigator = Navigator::new(self.world.clone(), NavigatorConfig::lockstep(threads))?;
        for &(from, to) in trips {
            self.send(&mut navigator, from, to)?;
        }
        (0..120).try_for_each(|_| navigator.update(TICK, UNLIMITED).map(drop))?;
        Ok(navigator)
    }

    /// The seconds until `count` who stand round one end are all on their way to the other, at the
    /// default budget.
    pub fn setting_off(&self, count: usize) -> Result<f64> {
        let mut navigator = self.under_way(&[], Threads::None)?;
        let send = |from| self.send(&mut navigator, from, self.ends[1]);
        let army = self.places(count, 2)?.into_iter().map(send).collect::<Result<Vec<_>>>()?;
        let is_moving = |navigator: &Navigator, &agent: &AgentId| {
            navigator.agents().status(agent).is_some_and(|it| it.state == AgentState::Moving)
        };
        let mut seconds = 0.0;
        while seconds < 60.0 && !army.iter().all(|agent| is_moving(&navigator, agent)) {
            navigator.update(TICK, FrameBudget::default())?;
            seconds += TICK;
        }
        Ok(seconds)
    }

    /// Sets an anchor over the agents that there are, and adds `count` all over the rest of the
    /// world who head for either end.
    pub fn populate(&self, navigator: &mut Navigator, count: usize) -> Result<()> {
        let (centre, bounds) = (self.ends[0].centre(), self.world.bounds());
        let gaps = navigator.agents().iter().map(|(_, status)| status.position.distance(centre));
        let radius = gaps.fold(0.0, f64::max);
        navigator.add_anchor(Anchor::new(centre, radius))?;
        let (mut searcher, mut rng) = (self.world.searcher(), fastrand::Rng::with_seed(7));
        let mut left = count;
        while left > 0 {
            let at = Cell::new(rng.i32(bounds.x0..=bounds.x1), rng.i32(bounds.y0..=bounds.y1));
            let is_far = at.centre().distance(centre) > 2.0 * radius + 100.0 * self.scale as f64;
            if is_far && searcher.is_reachable(at, self.ends[0])? {
                self.send(navigator, at, self.ends[left % 2])?;
                left -= 1;
            }
        }
        // All of them have had a turn by then, and all of their memory is counted.
        Ok((0..64).try_for_each(|_| navigator.update(TICK, UNLIMITED).map(drop))?)
    }

    fn send(&self, navigator: &mut Navigator, from: Cell, to: Cell) -> Result<AgentId> {
        let mut options = AgentOptions::with_speed(SPEED);
        options.scale(self.scale as f64);
        let agent = navigator.spawn(from, options)?;
        navigator.send(agent, to)?;
        Ok(agent)
    }

    /// `count` places for bodies round the first end, drawn from so much `room` for each.
    fn places(&self, count: usize, room: usize) -> Result<Vec<Cell>> {
        let (mut grid, scale) =
            (self.world.snapshot().reader(ProfileId::DEFAULT), self.scale as i32);
        let (mut cells, mut seen) = (vec![self.ends[0]], HashSet::from([self.ends[0]]));
        let (mut places, mut next) = (Vec::new(), 0);
        while places.len() < count * room {
            let cell = *cells.get(next).ok_or("the island is too small for the army")?;
            let moves = grid.wait_for(|grid| Ok(grid.tile(cell.leaf())?.moves(cell)))?;
            cells.extend(moves.steps(cell).map(|(_, to)| to).filter(|&to| seen.insert(to)));
            places.extend((cell.x % scale == 0 && cell.y % scale == 0).then_some(cell));
            next += 1;
        }
        fastrand::Rng::with_seed(5).shuffle(&mut places);
        places.truncate(count);
        Ok(places)
    }
}
