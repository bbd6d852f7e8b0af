//! The call of each frame, and the work that the engine's jobs can take from it.

use crate::game::{with_shared, with_world};
use crate::memory::required;
use crate::{LogLevel, Status, WorldId};
use nav_agent::Helper;
use std::mem::MaybeUninit;
use std::time::Duration;
use worldnav::{Event, FrameBudget};

/// Runs one frame of `dt` seconds: commits changes, answers requests and moves the agents. What
/// doesn't fit the budget goes on in the next. In lockstep the budget is counted as work.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_update(world: WorldId, dt: f64, budget_microseconds: u32) -> Status {
    with_world(world, |game| {
        game.nav.set_budget(FrameBudget::Time(Duration::from_micros(budget_microseconds.into())));
        for event in game.nav.update(dt)? {
            if let Event::LoadFailed(message) = event {
                game.log.write(LogLevel::Warning, message);
            }
        }
        if let Some(tape) = game.recording.as_mut().filter(|tape| !tape.is_reported)
            && let Some(failure) = tape.failure()
        {
            tape.is_reported = true;
            game.log.write(LogLevel::Warning, failure);
        }
        Ok(())
    })
}

fn help(
    world: WorldId,
    worked: Option<&mut MaybeUninit<bool>>,
    job: fn(&Helper) -> bool,
) -> Status {
    with_shared(world, |shared| {
        required(worked, "worked")?.write(job(&shared.helper));
        Ok(())
    })
}

/// For `engine_jobs`: searches for a fraction of a millisecond. Call it again while `worked`.
/// Needs no turn.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_help_search(
    world: WorldId,
    worked: Option<&mut MaybeUninit<bool>>,
) -> Status {
    help(world, worked, Helper::search)
}

/// For `engine_jobs`: reads one file. Call it again while `worked`. Needs no turn.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_help_load(
    world: WorldId,
    worked: Option<&mut MaybeUninit<bool>>,
) -> Status {
    help(world, worked, Helper::load)
}
