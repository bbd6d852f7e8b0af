//! Filters: what one kind of walker may not enter, and what it would rather avoid.

use crate::game::with_world;
use crate::memory::{array, required, text};
use crate::{Status, WorldId};
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// What the areas and links of one tag mean to a filter.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct TagRule {
    /// An area's tag or a link's kind.
    pub tag: *const c_char,
    /// Multiplies their cost: from 0.01 to 650, or infinity to close them.
    pub factor: f64,
}

/// Gives the number of `profile` under a filter, which serves wherever a profile's number does.
/// The same rules give the same number. The first call for them repairs the graph round their
/// areas, and reads the chunks there. A world has room for 256 profiles and filters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_filter_profile(
    world: WorldId,
    profile: u8,
    rules: *const TagRule,
    rule_count: usize,
    out: Option<&mut MaybeUninit<u8>>,
) -> Status {
    with_world(world, |game| {
        let (out, (name, mut filter)) = (required(out, "out")?, game.walker(profile)?);
        // SAFETY: the crate's contract.
        for rule in unsafe { array(rules, rule_count, "rules") }? {
            // SAFETY: the crate's contract.
            let tag = unsafe { text(rule.tag, "tag") }?;
            filter = match rule.factor {
                f64::INFINITY => filter.closing(tag),
                factor => filter.weighting(tag, factor),
            };
        }
        out.write(game.profile_of(name, filter)?);
        Ok(())
    })
}
