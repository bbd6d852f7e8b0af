//! Places for a group round one point, and who goes to which.

use crate::agent::cells::{EXPANSION_WORK, steps_from};
use hashbrown::HashSet;
use nav_core::{Budget, Cell, Cost, Grid, Pause, Point, Rect};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A resumable flood that picks places, the cheapest to walk to from the centre first.
#[derive(Debug, Default)]
pub(super) struct Places {
    open: BinaryHeap<Reverse<(Cost, Cell)>>,
    closed: HashSet<Cell>,
    /// Squares, as cells of layer 0, that are too near to a place.
    covered: HashSet<Cell>,
    places: Vec<Cell>,
    count: usize,
    spacing: f64,
}

impl Places {
    /// Starts looking for `count` places that are at least `spacing` cells apart.
    pub(super) fn start(&mut self, centre: Cell, count: usize, spacing: f64) {
        self.open.clear();
        self.closed.clear();
        self.covered.clear();
        self.places.clear();
        self.open.push(Reverse((Cost::ZERO, centre)));
        (self.count, self.spacing) = (count, spacing);
    }

    /// The places, of which the centre is the first. They are fewer than were asked for if the
    /// ground that can be walked to from it has no room for more.
    pub(super) fn step(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        budget: &mut Budget,
    ) -> Result<&[Cell], Pause> {
        while let Some(&Reverse((cost, cell))) = self.open.peek()
            && self.places.len() < self.count
        {
            budget.check()?;
            let steps = steps_from(grid, cell)?;
            self.open.pop();
            budget.spend(EXPANSION_WORK);
            if !self.closed.insert(cell) {
                continue;
            }
            let unseen = steps.into_iter().flatten().filter(|step| !self.closed.contains(&step.to));
            self.open.extend(unseen.map(|step| Reverse((cost + step.cost, step.to))));
            if !self.covered.contains(&cell.on(0)) {
                self.places.push(cell);
                let is_near = |other: &Cell| other.centre().distance(cell.centre()) < self.spacing;
                let around = Rect::from(cell).grown(self.spacing as i32);
                self.covered.extend(around.cells().filter(is_near));
                budget.spend(around.area());
            }
        }
        Ok(&self.places)
    }
}

/// Orders `members` and `places`, which are as many, so that each member has its place at the same
/// index. The group keeps its arrangement: those in front go farthest, and few ways cross.
pub(super) fn assign<T>(members: &mut [(T, Point)], places: &mut [Cell]) {
    let (Some(&(_, first)), Some(centre)) = (members.first(), places.first()) else { return };
    let centre = centre.centre();
    let ahead = members.iter().fold(Point::default(), |sum, (_, at)| {
        Point::new(sum.x + centre.x - at.x, sum.y + centre.y - at.y)
    });
    let along = |at: Point| (at.x - first.x) * ahead.x + (at.y - first.y) * ahead.y;
    let across = |at: Point| (at.x - first.x) * ahead.y - (at.y - first.y) * ahead.x;
    arrange(members, |&(_, at)| [along(at), across(at)]);
    arrange(places, |place| [along(place.centre()), across(place.centre())]);
}

/// Sorts into ranks by the first key, and each rank by the second.
fn arrange<T>(items: &mut [T], keys: impl Fn(&T) -> [f64; 2]) {
    items.sort_by(|a, b| keys(a)[0].total_cmp(&keys(b)[0]));
    for rank in items.chunks_mut(items.len().isqrt().max(1)) {
        rank.sort_by(|a, b| keys(a)[1].total_cmp(&keys(b)[1]));
    }
}
