//! Doors, ladders, ferries and teleporters.

use crate::game::with_world;
use crate::memory::{Buffer, Growing, growing, optional_text, required};
use crate::status::{Outcome, call};
use crate::{Cell, LinkId, Status, WorldId};
use nav_stream::{Change, Link};
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// A way between two cells that is no walk.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LinkOptions {
    /// The size of this struct.
    pub size: u32,
    /// Where it begins.
    pub from: Cell,
    /// Where it ends.
    pub to: Cell,
    /// Whether it also leads back.
    pub two_way: bool,
    /// Whether it can be taken. Default true.
    pub enabled: bool,
    /// The whole cost of taking it, in steps over plain ground. Default 1.
    pub cost: f64,
    /// What a profile's `link_kinds` refers to. It is copied. Default null: open to all.
    pub kind: *const c_char,
}

growing!(LinkOptions, two_way <= true, enabled <= true);

impl Default for LinkOptions {
    fn default() -> Self {
        Self {
            size: Self::SIZE,
            from: Cell::default(),
            to: Cell::default(),
            two_way: false,
            enabled: true,
            cost: 1.0,
            kind: std::ptr::null(),
        }
    }
}

impl LinkOptions {
    unsafe fn link(options: *const Self) -> Outcome<Link> {
        // SAFETY: the crate's contract.
        let options = required(unsafe { Self::read(options) }?, "options")?;
        let mut link = Link::new(options.from.checked()?, options.to.checked()?, options.cost);
        (link.two_way, link.enabled) = (options.two_way, options.enabled);
        // SAFETY: the crate's contract.
        link.kind = unsafe { optional_text(options.kind, "kind") }?;
        Ok(link)
    }
}

/// Writes the defaults. `size` is `sizeof *out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_link_options_init(out: *mut LinkOptions, size: usize) -> Status {
    // SAFETY: the crate's contract.
    call(|| unsafe { LinkOptions::default().write(out, size) })
}

/// Adds a link.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_link_add(
    world: WorldId,
    options: *const LinkOptions,
    out: Option<&mut MaybeUninit<LinkId>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let link = unsafe { LinkOptions::link(options) }?;
        required(out, "out")?.write(game.cells().add_link(link)?.into());
        Ok(())
    })
}

/// Replaces an added link, which keeps its handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_link_set(
    world: WorldId,
    link: LinkId,
    options: *const LinkOptions,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let replacement = unsafe { LinkOptions::link(options) }?;
        game.order(Change::SetLink { id: link.into(), link: replacement })
    })
}

/// Switches a baked or added link on or off.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_link_switch(world: WorldId, link: LinkId, enabled: bool) -> Status {
    with_world(world, |game| Ok(game.nav.switch_link(link.into(), enabled)?))
}

/// Removes an added link.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_link_remove(world: WorldId, link: LinkId) -> Status {
    with_world(world, |game| Ok(game.nav.remove_link(link.into())?))
}

/// A link that a world has.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LinkInfo {
    /// Its handle.
    pub id: LinkId,
    /// The whole cost of taking it.
    pub cost: f64,
    /// Where it begins.
    pub from: Cell,
    /// Where it ends.
    pub to: Cell,
    /// Whether it also leads back.
    pub two_way: bool,
    /// Whether it is switched on.
    pub enabled: bool,
}

/// Lists the baked links and then the added ones, committed or not, also those that are off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_get_links(
    world: WorldId,
    buffer: *mut LinkInfo,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> Status {
    let describe = |(id, link): (nav_core::LinkId, Link)| {
        let Link { cost, from, to, two_way, enabled, .. } = link;
        LinkInfo { id: id.into(), cost, from: from.into(), to: to.into(), two_way, enabled }
    };
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let buffer = unsafe { Buffer::new(buffer, capacity, count) }?;
        buffer.finish(game.world().links().into_iter().map(describe))
    })
}
