//! Scripts: JSON Lines of ops, each a thin call of the public API, with one reply to each.

mod agents;
mod bodies;
mod changes;
mod crowds;
mod fields;
mod frame;
mod lines;
mod names;
mod path;
mod points;
mod queries;
mod recording;
mod reply;
mod requests;
mod route;
mod sources;
mod values;
mod volumes;

pub use crate::navigation::recording::{Recording, record};
pub use lines::MAX_LINE_BYTES;
pub use reply::Reply;

pub(crate) use crate::navigation::recording::first_line;
pub(crate) use path::{PathOp, path_reply};
pub(crate) use reply::{Stopwatch, micros};
pub(crate) use route::{Answer, LastRoute, RouteOp, Router, find_profile, status_name};
pub(crate) use values::Place;

use crate::Navigation;
use anyhow::{Context, Result};
use fields::Fields;
use lines::Lines;
use names::Names;
use nav_agent::{Applied, Command, Navigator, NavigatorConfig, Threads};
use nav_stream::World;
use serde::Deserialize;
use std::io::{self, BufRead, Write};

type Op = fn(&mut Session, Fields) -> Result<Reply>;

/// Makes the table of ops from the methods of [`Session`] that bear their names.
macro_rules! ops {
    ($($name:ident)*) => {
        &[$((stringify!($name), |session, fields| session.$name(fields.parse()?))),*]
    };
}

const OPS: &[(&str, Op)] = ops![
    path snap cast ground_height wall_distance random_points within
    add_source area volume connect watch add_agent set_agent go place poses
    go_together add_field flow
    route reachable nearest raycast cell
    edit fill revert obstacle link switch remove commit save load
    spawn adjust send group stop teleport push report finish_link agents corners
    request poll anchor budget tick stats
    configure command land
];

/// The fields of an op that has none.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoFields {}

/// The fields of an op that names one thing.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct IdOp {
    id: String,
}

/// A world in lockstep, and the ids that a script has given to things in it.
///
/// ```
/// use worldnav::script::Session;
///
/// # let folder = tempfile::tempdir()?;
/// # let land = worldnav::generate::Generator::new(1, 64, 64);
/// # nav_stream::bake(&land, &land.spec(), folder.path(), &Default::default())?;
/// let mut session = Session::new(nav_stream::World::open(&folder)?, 0)?;
/// let reply = session.execute(r#"{"op": "route", "from": [0, 0], "to": [99, 0]}"#);
/// assert!(reply.to_string().starts_with(r#"{"status":"out_of_bounds""#));
/// # anyhow::Ok(())
/// ```
#[derive(Debug)]
pub struct Session {
    nav: Navigation,
    router: Router,
    names: Names,
    plots: sources::Plots,
    /// The library's time in the op that is being run.
    clock: Stopwatch,
}

impl Session {
    /// A session with `workers` threads for requests, or with 0 no background thread at all.
    ///
    /// # Errors
    /// If the threads can't be started.
    pub fn new(world: World, workers: usize) -> Result<Self, nav_agent::Error> {
        let threads = if workers == 0 { Threads::None } else { Threads::pool(workers) };
        Ok(Self {
            router: Router::new(&world),
            nav: Navigation::new(world, NavigatorConfig::lockstep(threads))?,
            names: Names::default(),
            plots: sources::Plots::default(),
            clock: Stopwatch::default(),
        })
    }

    /// What the ops have been applied to.
    pub fn navigator(&self) -> &Navigator {
        self.nav.navigator()
    }

    pub(crate) fn last_route(&self) -> Option<LastRoute<'_>> {
        self.router.last_route()
    }

    /// Runs one op. One that fails gives an error reply.
    pub fn execute(&mut self, op: &str) -> Reply {
        let result = self.dispatch(op);
        self.conclude(result)
    }

    /// Runs every line of `input`, flushes each reply to `output` before reading on, and returns
    /// how many lines failed. Blank lines get no reply.
    ///
    /// # Errors
    /// If `input` or `output` fails.
    pub fn run(&mut self, input: impl BufRead, mut output: impl Write) -> io::Result<u64> {
        let (mut lines, mut number, mut failures) = (Lines::new(input), 0_u64, 0);
        while lines.advance()? {
            number += 1;
            let result = match lines.text() {
                Ok("") => continue,
                text => text.and_then(|op| self.dispatch(op)),
            };
            let reply = self.conclude(result.with_context(|| format!("line {number}")));
            failures += u64::from(reply.is_error());
            output.write_all(format!("{reply}\n").as_bytes())?;
            output.flush()?;
        }
        Ok(failures)
    }

    fn dispatch(&mut self, line: &str) -> Result<Reply> {
        let (name, fields) = Fields::split(line)?;
        let (name, op) = OPS.iter().find(|(known, _)| *known == name).with_context(|| {
            let known: Vec<_> = OPS.iter().map(|(name, _)| *name).collect();
            format!("unknown op `{name:.40}`; the ops are {}", known.join(", "))
        })?;
        op(self, fields).context(*name)
    }

    fn conclude(&mut self, result: Result<Reply>) -> Reply {
        let reply = result.unwrap_or_else(|error| Reply::error(format_args!("{error:#}")));
        reply.timed(std::mem::take(&mut self.clock).0)
    }

    fn apply(&mut self, command: impl Into<Command>) -> Result<Applied> {
        let command = command.into();
        Ok(self.clock.time(|| self.nav.navigator_mut().apply(command))?)
    }

    /// Applies a command whose reply is a plain `ok`.
    fn order(&mut self, command: impl Into<Command>) -> Result<Reply> {
        self.apply(command).map(|_| Reply::ok())
    }

    /// Applies a command, and gives `id` to the handle that it makes, if it makes one.
    fn create(&mut self, id: String, command: impl Into<Command>) -> Result<Reply> {
        let applied = self.apply(command)?;
        self.names.adopt(id, &applied);
        Ok(Reply::ok())
    }
}
