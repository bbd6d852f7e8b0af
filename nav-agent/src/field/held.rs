//! The fields that a game has asked for. Agents don't use them, so sampling one changes no replay.

use super::Field;
use crate::Error;
use crate::history::Change;
use nav_core::{Budget, Cell, LinkId, Pause, Point, Ray};
use nav_stream::Reader;
use serde::Serialize;
use slotmap::SlotMap;

/// The steps ahead that a direction is taken towards, if they are in sight.
const OUTLOOK: u64 = 24;
/// Cells by which that line keeps off walls.
const CLEARANCE: f64 = 0.3;

slotmap::new_key_type! {
    /// Names a flow field. It is stale once the field is removed.
    pub struct FieldId;
}

/// What a flow field says at one point, in the engine's coordinates and units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Flow {
    /// The level direction to walk in, of length 1. Zero on the goal.
    pub direction: [f64; 3],
    /// About what the way to the goal costs: its length times the cost of its ground.
    pub cost: f64,
    /// The link that begins here, if the way takes one. The direction is that of its far end.
    pub link: Option<LinkId>,
}

#[derive(Debug, Default)]
pub(crate) struct HeldFields(pub SlotMap<FieldId, (Field, Point)>);

impl HeldFields {
    /// A field, and the very point that it leads to.
    pub(crate) fn get_mut(&mut self, id: FieldId) -> Result<&mut (Field, Point), Error> {
        self.0.get_mut(id).ok_or(Error::StaleField(id))
    }

    pub(crate) fn notice(&mut self, change: &Change) {
        self.0.values_mut().for_each(|(field, _)| field.notice(change));
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.0.values().map(|(field, _)| field.heap_bytes()).sum()
    }
}

impl Field {
    /// The flow at `at`, which lies in or beside `cell`. The field leads to the point `end`.
    pub(crate) fn sample(
        &mut self,
        (at, cell): (Point, Cell),
        end: Point,
        grid: &mut Reader,
    ) -> Result<Option<Flow>, Pause> {
        let (budget, goal) = (&mut Budget::unlimited(), self.goal);
        let Some(cost) = self.cost(cell, grid, budget)? else { return Ok(None) };
        let walk = self.descend(cell, OUTLOOK, grid, budget)?.0.clone();
        let turns = walk.waypoints();
        let on_foot = turns.iter().take_while(|turn| turn.link.is_none()).count();
        let link = turns.get(1).and_then(|turn| turn.link);
        let point = |cell: Cell| if cell == goal { end } else { cell.centre() };

        let mut aim = point(walk.cells().nth(1).unwrap_or(cell));
        for turn in turns[1..on_foot].iter().rev() {
            let sight = Ray::new(at, cell.layer, point(turn.cell), CLEARANCE).cast(grid, budget)?;
            let along = cost - self.measure(turn.cell.leaf(), grid, budget)?.flow.cost(turn.cell);
            let allowance = sight.cost / at.distance(sight.end).max(1.0);
            if sight.clear && sight.cell == turn.cell && sight.cost <= along + allowance {
                aim = sight.end;
                break;
            }
        }
        let spec = grid.snapshot().spec();
        let [from, to] = [at, aim].map(|point| spec.transform().to_engine(point, 0.0));
        let way: [f64; 3] = std::array::from_fn(|axis| to[axis] - from[axis]);
        let length = way.iter().map(|axis| axis * axis).sum::<f64>().sqrt();
        Ok(Some(Flow {
            direction: way.map(|axis| if length > 0.0 { axis / length } else { 0.0 }),
            cost: cost * spec.cell_size * spec.space.units_per_metre,
            link,
        }))
    }
}
