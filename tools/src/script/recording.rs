//! Replays the lines of a recording.

use super::{Reply, Session};
use crate::Navigation;
use crate::navigation::recording::{CommandOp, ConfigureOp, checksum};
use anyhow::{Result, ensure};
use nav_agent::Command;

impl Session {
    pub(super) fn configure(&mut self, mut op: ConfigureOp) -> Result<Reply> {
        let (navigator, world) = (self.nav.navigator(), self.nav.navigator().world().clone());
        let is_fresh = navigator.counters().frames == 0 && self.names.is_empty();
        ensure!(is_fresh, "it must come before any tick or id");
        let warning = match op.world {
            Some(recorded) if recorded != checksum(&world) => Some("made on another bake"),
            _ => (!op.config.lockstep).then_some("not made in lockstep"),
        };
        (op.config.threads, op.config.lockstep) = (navigator.config().threads, true);
        let budget = self.nav.budget();
        self.nav = self.clock.time(|| Navigation::new(world, op.config))?;
        self.nav.set_budget(budget);
        Ok(warning.into_iter().fold(Reply::ok(), |reply, why| {
            reply.with("warning", format!("the recording was {why}, so results may differ"))
        }))
    }

    pub(super) fn command(&mut self, op: CommandOp) -> Result<Reply> {
        let is_frame = matches!(op.command, Command::Update { .. });
        let applied = self.apply(op.command)?;
        Ok(match is_frame {
            true => Reply::ok().with_each("events", self.events()),
            false => Reply::ok().with("applied", applied),
        })
    }
}
