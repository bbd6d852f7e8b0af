//! Benchmark scenarios: Moving AI's lists of queries, and GPPC's dynamic ones, in which patches
//! change the map between queries.

mod gppc;
mod legality;
mod moving_ai;
mod replay;
mod text;

pub use replay::Tally;
pub use text::ScenarioError;

use nav_core::{Cell, Terrain};
use std::path::Path;
use std::sync::Arc;
use text::Text;

/// A `.scen` file, with the patches that it refers to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scenario {
    /// The width and height of the map that it was made for.
    pub size: [u32; 2],
    /// Whether it brings its own map: one that is all open at first, and changes.
    pub dynamic: bool,
    /// What to do, in order.
    pub steps: Vec<Step>,
}

/// One line of a [`Scenario`].
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Asks for a route.
    Query(Query),
    /// Overwrites cells.
    Patch {
        /// Where the first cell of the first row goes.
        at: Cell,
        /// The new cells.
        rows: Arc<[Vec<Terrain>]>,
    },
}

/// A route to find, with the published answer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// Its line in the file, from 1.
    pub line: usize,
    /// The start.
    pub from: Cell,
    /// The goal.
    pub to: Cell,
    /// The length of the shortest path; none if there is no path.
    pub optimum: Option<f64>,
}

impl Scenario {
    /// Reads a scenario of either kind. Line ends, byte order marks, blank lines, spacing and the
    /// case and order of header lines don't matter.
    ///
    /// # Errors
    /// The first fault, with its file and line.
    pub fn open(path: &Path) -> Result<Self, ScenarioError> {
        let text = Text::read(path)?;
        let version = text.lines().take(16).find(|line| line.is("version"));
        let scenario = match version {
            None => moving_ai::parse(&text)?,
            Some(line) => match line.decimal(1, "the version")? {
                1.0 => moving_ai::parse(&text)?,
                2.0 => gppc::parse(&text)?,
                other => return Err(line.error(format!("version {other} is neither 1 nor 2"))),
            },
        };
        if scenario.queries().next().is_none() {
            return Err(text.error("the file holds no query"));
        }
        Ok(scenario)
    }

    /// The steps that are queries.
    pub fn queries(&self) -> impl Iterator<Item = &Query> {
        self.steps.iter().filter_map(|step| match step {
            Step::Query(query) => Some(query),
            Step::Patch { .. } => None,
        })
    }
}

impl Query {
    /// From the four coordinates that begin at word `ends` of `line`, and the length at `length`.
    fn parse(line: &text::Line, ends: usize, length: usize) -> Result<Self, ScenarioError> {
        let from = Cell::new(line.whole(ends, "start x")?, line.whole(ends + 1, "start y")?);
        let to = Cell::new(line.whole(ends + 2, "goal x")?, line.whole(ends + 3, "goal y")?);
        let length = line.decimal(length, "the optimal length")?;
        // "No route" is -1 in GPPC's files, and 0 in Moving AI's.
        let exists = length > 0.0 || (length == 0.0 && from == to);
        Ok(Self { line: line.number, from, to, optimum: exists.then_some(length) })
    }
}
