//! Links between points in the engine's coordinates.

use crate::game::with_world;
use crate::memory::{Growing, growing, optional_text, required};
use crate::status::{Outcome, call};
use crate::{LinkId, Status, Vec3, WorldId};
use std::ffi::c_char;
use std::mem::MaybeUninit;
use worldnav::Link;

/// A way between two points that is no walk: a ladder, a ferry, a teleporter.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct PointLink {
    /// The size of this struct.
    pub size: u32,
    /// Whether it also leads back.
    pub two_way: bool,
    /// Where it begins.
    pub from: Vec3,
    /// Where it ends.
    pub to: Vec3,
    /// The length of a walk that takes as long. Default -1: the distance between its ends.
    pub cost: f64,
    /// What filters and a profile's `link_kinds` know it by. It is copied. Default null: none.
    pub tag: *const c_char,
}

growing!(PointLink, two_way <= true);

impl Default for PointLink {
    fn default() -> Self {
        Self { size: Self::SIZE, cost: -1.0, ..Self::ZERO }
    }
}

impl PointLink {
    unsafe fn mapped(given: *const Self) -> Outcome<Link> {
        // SAFETY: the crate's contract.
        let given = required(unsafe { Self::read(given) }?, "link")?;
        let mut link = Link::new(given.from.into(), given.to.into());
        (link.cost, link.two_way) = ((given.cost != -1.0).then_some(given.cost), given.two_way);
        // SAFETY: the crate's contract.
        link.tag = unsafe { optional_text(given.tag, "tag") }?;
        Ok(link)
    }
}

/// Writes the defaults. `size` is `sizeof *out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_point_link_init(out: *mut PointLink, size: usize) -> Status {
    // SAFETY: the crate's contract.
    call(|| unsafe { PointLink::default().write(out, size) })
}

/// Adds a link between the nearest places to stand at its ends, which it finds as
/// `worldnav_agent_add` does. `worldnav_link_switch` and `worldnav_link_remove` serve it too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_point_link_add(
    world: WorldId,
    link: *const PointLink,
    out: Option<&mut MaybeUninit<LinkId>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let (out, link) = (required(out, "out")?, unsafe { PointLink::mapped(link) }?);
        out.write(game.nav.add_link(link)?.into());
        Ok(())
    })
}

/// Replaces an added link, which keeps its handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_point_link_set(
    world: WorldId,
    id: LinkId,
    link: *const PointLink,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        Ok(game.nav.set_link(id.into(), unsafe { PointLink::mapped(link) }?)?)
    })
}
