//! What a caller can ask of a route.

use serde::{Deserialize, Serialize};

/// How much of a route is worked out, and how well.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// The hierarchical route, refined to cells from end to end.
    #[default]
    Full,
    /// The coarse route, with at least its first 32 steps refined. It loads few chunks.
    FirstLeg,
    /// The optimal path, by a search of cells. Its time and memory grow with the land searched.
    Exact,
}

/// Options of a route. Start from the default and set the fields that apply.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RouteOptions {
    /// Default [`Mode::Full`].
    pub mode: Mode,
    /// If the goal can't be reached, go to the reachable cell nearest to it in a straight line.
    /// Ties go to the cheaper route. Default false.
    pub partial: bool,
    /// The coarse search's greed, from 1 to 10: it accepts a coarse route up to this many times
    /// dearer than the best, and is quicker for it. Default 1.04.
    pub weight: f32,
    /// A search of cells that needs more memory ends as [`Status::OverLimit`](crate::Status).
    /// Default 1 GiB.
    pub max_bytes: usize,
}

impl Default for RouteOptions {
    fn default() -> Self {
        Self { mode: Mode::Full, partial: false, weight: 1.04, max_bytes: 1 << 30 }
    }
}

impl From<Mode> for RouteOptions {
    fn from(mode: Mode) -> Self {
        Self { mode, ..Self::default() }
    }
}
