//! Records a game's calls as a script.

use super::Navigation;
use nav_agent::{Command, Navigator, NavigatorConfig};
use nav_stream::World;
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use std::sync::{Arc, OnceLock};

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
#[cfg_attr(not(feature = "tools"), allow(unreachable_pub, reason = "`script` exports it"))]
pub fn record(
    navigator: &mut Navigator,
    mut out: impl Write + Send + Sync + 'static,
) -> io::Result<Recording> {
    out.write_all(first_line(navigator).as_bytes())?;
    let failure = Arc::new(OnceLock::new());
    let recording = Recording(Arc::clone(&failure));
    navigator.set_recorder(move |command, _| {
        if failure.get().is_none()
            && let Err(error) = write_command(&mut out, command)
        {
            failure.get_or_init(|| error);
        }
    });
    Ok(recording)
}

impl Navigation {
    /// Writes every later call that changes something to `out`, as a script that `worldnav run`
    /// replays. Start before the first such call. In lockstep, the replay gives the same poses.
    ///
    /// # Errors
    /// If the first line can't be written. Later failures are kept in the [`Recording`].
    pub fn record(&mut self, out: impl Write + Send + Sync + 'static) -> io::Result<Recording> {
        record(&mut self.navigator, out)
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

fn write_command(out: &mut impl Write, command: &Command) -> io::Result<()> {
    let command = match command {
        Command::Load(save) => Command::LoadBytes(std::fs::read(save)?),
        other => other.clone(),
    };
    out.write_all(line("command", CommandOp { command })?.as_bytes())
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
