//! Records a game's calls as a script.

use super::Navigation;
use nav_agent::{Command, Navigator, NavigatorConfig};
use nav_stream::{Source, World};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// The first line of a recording.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ConfigureOp {
    pub(crate) config: NavigatorConfig,
    /// The checksum of the world that it was made on.
    pub(crate) world: Option<String>,
}

/// Each further line.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CommandOp {
    pub(crate) command: Command,
}

/// What a generator has made of a plot, which comes before the command that needed it. A line with
/// no plot says that there is a generator.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LandOp {
    pub(crate) plot: Option<([i32; 2], Vec<Source>)>,
}

/// Where the game's thread and a generator's write their lines. It takes none until it is started.
#[derive(Clone, Default)]
pub(super) struct Tape(Arc<Mutex<Option<Reel>>>);

struct Reel {
    out: Box<dyn Write + Send>,
    failure: Arc<OnceLock<io::Error>>,
    /// Those that have their line.
    plots: BTreeSet<[i32; 2]>,
}

impl Tape {
    pub(super) fn write_generator(&self) {
        self.write(|_| Ok(line("land", LandOp { plot: None })?));
    }

    pub(super) fn write_land(&self, index: [i32; 2], sources: &[Source]) {
        self.write(|reel| match reel.plots.insert(index) {
            true => Ok(line("land", LandOp { plot: Some((index, sources.to_vec())) })?),
            false => Ok(String::new()),
        });
    }

    fn start(
        &self,
        navigator: &mut Navigator,
        mut out: impl Write + Send + 'static,
    ) -> io::Result<Recording> {
        out.write_all(first_line(navigator).as_bytes())?;
        let (failure, tape) = (Arc::new(OnceLock::new()), self.clone());
        *self.lock() =
            Some(Reel { out: Box::new(out), failure: failure.clone(), plots: BTreeSet::new() });
        navigator.set_recorder(move |command, _| tape.write(|_| command_line(command)));
        Ok(Recording(failure))
    }

    fn write(&self, line: impl FnOnce(&mut Reel) -> io::Result<String>) {
        if let Some(reel) = self.lock().as_mut().filter(|reel| reel.failure.get().is_none())
            && let Err(error) = line(reel).and_then(|line| reel.out.write_all(line.as_bytes()))
        {
            reel.failure.get_or_init(|| error);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<Reel>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for Tape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tape").finish_non_exhaustive()
    }
}

/// Tells whether a [recording](Navigation::record) is whole.
#[derive(Debug)]
pub struct Recording(Arc<OnceLock<io::Error>>);

impl Recording {
    /// The failed write that has ended the recording, if one has.
    pub fn error(&self) -> Option<&io::Error> {
        self.0.get()
    }
}

/// Writes every command that `navigator` applies from now on to `out`, as a script that
/// `worldnav run` replays. Saves that it loads are copied in, so the script is all it takes.
///
/// Start before the first command. The replay gives the same results if `navigator` runs in
/// lockstep, and the same handles either way. Each line is one write, so an unbuffered file holds
/// everything up to a crash.
///
/// ```no_run
/// use nav_agent::{Navigator, NavigatorConfig, Threads};
///
/// let world = nav_stream::World::open("overworld")?;
/// let mut navigator = Navigator::new(world, NavigatorConfig::lockstep(Threads::None))?;
/// worldnav::script::record(&mut navigator, std::fs::File::create("bug.jsonl")?)?;
/// # anyhow::Ok(())
/// ```
///
/// # Errors
/// If the first line can't be written. Later failures are kept in the [`Recording`].
#[cfg(feature = "tools")]
pub fn record(
    navigator: &mut Navigator,
    out: impl Write + Send + Sync + 'static,
) -> io::Result<Recording> {
    Tape::default().start(navigator, out)
}

impl Navigation {
    /// Writes every later call that changes something to `out`, as a script that `worldnav run`
    /// replays. Start before the first such call. In lockstep, the replay gives the same poses.
    ///
    /// # Errors
    /// If the first line can't be written. Later failures are kept in the [`Recording`].
    pub fn record(&mut self, out: impl Write + Send + Sync + 'static) -> io::Result<Recording> {
        let recording = self.tape.start(&mut self.navigator, out)?;
        if self.navigator.world().has_generator() {
            self.tape.write_generator();
        }
        Ok(recording)
    }
}

/// The line that names the world and the settings of a recording, with its line end.
pub(crate) fn first_line(navigator: &Navigator) -> String {
    let (config, world) = (*navigator.config(), Some(checksum(navigator.world())));
    line("configure", ConfigureOp { config, world }).expect("settings are plain numbers and names")
}

pub(crate) fn checksum(world: &World) -> String {
    format!("{:032x}", world.checksum())
}

fn command_line(command: &Command) -> io::Result<String> {
    let command = match command {
        Command::Load(save) => Command::LoadBytes(std::fs::read(save)?),
        other => other.clone(),
    };
    Ok(line("command", CommandOp { command })?)
}

fn line(op: &str, fields: impl Serialize) -> serde_json::Result<String> {
    #[derive(Serialize)]
    struct Line<'a, T> {
        op: &'a str,
        #[serde(flatten)]
        fields: T,
    }
    Ok(serde_json::to_string(&Line { op, fields })? + "\n")
}
