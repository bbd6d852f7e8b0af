//! Each limit of the manual, at the last value that works and the first that is refused.
//!
//! The values are written out, so that changing a limit fails here and sends you to the manual.

mod changes;
mod levels;
mod links;
mod navigator;
mod searches;
mod tools;
mod worlds;

use nav_core::{Cell, Patch, Rect};
use nav_stream::{CellSource, Error, SourceError, WorldSpec};
use std::fmt::{Debug, Display};
use worldnav_tests::{Baked, Level};

const YARD: Rect = Rect::new(0, 0, 39, 9);
const ORIGIN: Cell = Cell::new(0, 0);

/// The error for the second value must quote `named`.
#[track_caller]
fn limit<V: Copy + Debug, T, E: Display>(
    [last, beyond]: [V; 2],
    named: &str,
    mut attempt: impl FnMut(V) -> Result<T, E>,
) {
    if let Err(error) = attempt(last) {
        panic!("{last:?} is refused: {error}");
    }
    let Err(error) = attempt(beyond) else { panic!("{beyond:?} is accepted") };
    assert!(error.to_string().contains(named), "{beyond:?}: {error}");
}

/// For input too large to use in a test: it is given a `fault` that is only met behind the check of
/// its size, and counts as accepted if it gets that far.
fn as_far_as<T, E: Display>(fault: &str, result: Result<T, E>) -> Result<(), E> {
    result.map(drop).or_else(|it| if it.to_string().contains(fault) { Ok(()) } else { Err(it) })
}

/// Bakes a small level with a changed description, opens it and routes across it.
fn bake_with(change: impl FnOnce(&mut WorldSpec)) -> Result<(), Error> {
    let (mut level, baked) = (Level::meadow(YARD), Baked::default());
    change(&mut level.spec);
    level.bake_into(baked.path(), 32)?;
    baked.open().route(ORIGIN, Cell::new(39, 9)).map(drop)
}

/// Ground in some rectangles, and nothing between them.
pub(crate) struct Islands(pub(crate) Vec<Rect>);

impl CellSource for Islands {
    fn areas(&self) -> Vec<Rect> {
        self.0.clone()
    }

    fn read(&self, patch: &mut Patch) -> Result<(), SourceError> {
        let window = patch.rect();
        for part in self.0.iter().filter_map(|area| area.intersection(window)) {
            Level::meadow(part).cells.read(patch)?;
        }
        Ok(())
    }
}
