//! Debug drawing, as lines and quads for the engine to render.

use crate::game::with_world;
use crate::memory::{Buffer, Growing, growing, required};
use crate::queries::SEARCHERS;
use crate::space::checked_layer;
use crate::status::call;
use crate::{Area, SearcherId, Status, Vec3, WorldId};
use nav_agent::debug::{self, Layers};
use nav_stream::ProfileId;
use std::mem::MaybeUninit;

/// Cells by walkability and cost.
pub const DRAW_CELLS: u32 = 1 << 0;
/// The sets of cells between which there is no route.
pub const DRAW_ISLANDS: u32 = 1 << 1;
/// Chunks: on disk, in memory, active, changed.
pub const DRAW_CHUNKS: u32 = 1 << 2;
/// The edges of the graph.
pub const DRAW_EDGES: u32 = 1 << 3;
/// Its clusters and portals.
pub const DRAW_PORTALS: u32 = 1 << 4;
/// Obstacles.
pub const DRAW_OBSTACLES: u32 = 1 << 5;
/// Links.
pub const DRAW_LINKS: u32 = 1 << 6;
/// What the searcher's last search has expanded.
pub const DRAW_SEARCH: u32 = 1 << 7;
/// What agents have repaired.
pub const DRAW_REPAIR: u32 = 1 << 8;
/// The routes of agents and of the searcher.
pub const DRAW_ROUTES: u32 = 1 << 9;
/// Agents' bodies and velocities.
pub const DRAW_AGENTS: u32 = 1 << 10;

/// What to draw.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct DrawOptions {
    /// The size of this struct.
    pub size: u32,
    /// A sum of the flags for drawing. Default: obstacles, links, routes and agents.
    pub parts: u32,
    /// The region in cells. Default: none, so set it or `radius`.
    pub area: Area,
    /// A searcher whose route and search are drawn too. Default: none.
    pub searcher: SearcherId,
    /// Only what is on this layer. Default -1: all.
    pub layer: i32,
    /// The most lines and quads. Default 65,536.
    pub limit: u32,
    /// Whose cells and graph. Default 0.
    pub profile: u8,
    /// The level of edges and portals. Default 0.
    pub level: u8,
    /// Whether to read the files that are not in memory, or else leave their part out.
    pub load: bool,
    /// The middle of a square region, in place of `area`.
    pub around: Vec3,
    /// How far that reaches. Default 0: `area` counts.
    pub radius: f64,
}

growing!(DrawOptions + around, load <= true);

impl Default for DrawOptions {
    fn default() -> Self {
        Self {
            size: Self::SIZE,
            parts: DRAW_OBSTACLES | DRAW_LINKS | DRAW_ROUTES | DRAW_AGENTS,
            layer: -1,
            limit: 1 << 16,
            ..Self::ZERO
        }
    }
}

/// A straight line on the ground.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct DebugLine {
    /// One end.
    pub from: Vec3,
    /// The other.
    pub to: Vec3,
    /// Its colour, as 0xRRGGBBAA.
    pub rgba: u32,
    /// Its width on the screen.
    pub pixels: f32,
}

/// A filled, level rectangle along the axes.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct DebugQuad {
    /// One corner.
    pub from: Vec3,
    /// The opposite one.
    pub to: Vec3,
    /// Its colour, as 0xRRGGBBAA.
    pub rgba: u32,
}

/// Writes the defaults. `size` is `sizeof *out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_draw_options_init(out: *mut DrawOptions, size: usize) -> Status {
    // SAFETY: the crate's contract.
    call(|| unsafe { DrawOptions::default().write(out, size) })
}

/// Makes a drawing, which the world holds until the next. Render its quads, then its lines.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_draw(world: WorldId, options: *const DrawOptions) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let given = required(unsafe { DrawOptions::read(options) }?, "options")?;
        let area = match given.radius {
            0.0 => given.area.into(),
            radius => game.nav.cells_around(given.around.into(), radius)?,
        };
        let mut options = debug::DrawOptions::new(area, []);
        options.layers = Layers::from_bits(given.parts);
        options.floor = (given.layer != -1).then(|| checked_layer(given.layer)).transpose()?;
        options.profile = ProfileId(given.profile);
        (options.level, options.load, options.limit) =
            (given.level, given.load, given.limit as usize);

        let (navigator, drawing) = (game.nav.navigator(), &mut debug::Drawing::default());
        drawing.add_world(navigator.world(), &options)?;
        drawing.add_agents(navigator.agents(), &options);
        if given.searcher.bits != 0 {
            SEARCHERS.with(given.searcher.into(), |scout| {
                scout.check_world(world)?;
                drawing.add_search(scout.searcher.planner(), &options);
                drawing.add_route(&scout.route, &options);
                Ok(())
            })?;
        }
        game.drawing = worldnav::Drawing::of(drawing, navigator.world());
        Ok(())
    })
}

/// Copies the lines of the last drawing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_get_debug_lines(
    world: WorldId,
    buffer: *mut DebugLine,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let buffer = unsafe { Buffer::new(buffer, capacity, count) }?;
        buffer.finish(game.drawing.lines.iter().map(|line| DebugLine {
            from: line.from.into(),
            to: line.to.into(),
            rgba: u32::from_be_bytes(line.color),
            pixels: line.pixels,
        }))
    })
}

/// Copies the quads of the last drawing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_get_debug_quads(
    world: WorldId,
    buffer: *mut DebugQuad,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let buffer = unsafe { Buffer::new(buffer, capacity, count) }?;
        buffer.finish(game.drawing.quads.iter().map(|quad| {
            let [from, _, to, _] = quad.corners.map(Vec3::from);
            DebugQuad { from, to, rgba: u32::from_be_bytes(quad.color) }
        }))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_flag_picks_the_layer_of_its_name() {
        let flags = [
            (DRAW_CELLS, "cells"),
            (DRAW_ISLANDS, "islands"),
            (DRAW_CHUNKS, "chunks"),
            (DRAW_EDGES, "edges"),
            (DRAW_PORTALS, "portals"),
            (DRAW_OBSTACLES, "obstacles"),
            (DRAW_LINKS, "links"),
            (DRAW_SEARCH, "search"),
            (DRAW_REPAIR, "repair"),
            (DRAW_ROUTES, "routes"),
            (DRAW_AGENTS, "agents"),
        ];
        for (flag, name) in flags {
            assert_eq!(Layers::from_bits(flag), debug::Layer::named(name).into_iter().collect());
        }
    }
}
