//! Searchers, and the queries that give no route. They read files on the caller's thread.

use crate::game::with_shared;
use crate::handles::Table;
use crate::memory::required;
use crate::space::Units;
use crate::status::{Outcome, call};
use crate::{AnswerPoint, Cell, SearcherId, Status, Vec3, WorldId};
use nav_core::{Corner, Grid, Ray};
use nav_hpa::Route;
use nav_stream::{ProfileId, Reader, Searcher};
use std::mem::MaybeUninit;

pub(crate) static SEARCHERS: Table<Scout> = Table::new("searcher");

/// What a searcher's handle stands for.
pub(crate) struct Scout {
    world: WorldId,
    pub(crate) searcher: Searcher,
    pub(crate) units: Units,
    pub(crate) route: Route,
    pub(crate) route_profile: ProfileId,
    pub(crate) goals: Vec<nav_core::Cell>,
    pub(crate) corners: Vec<Corner>,
    pub(crate) points: Vec<[f64; 3]>,
    pub(crate) answer: Vec<AnswerPoint>,
}

impl Scout {
    pub(crate) fn check_world(&self, world: WorldId) -> Outcome {
        match self.world.bits == world.bits {
            true => Ok(()),
            false => Err(Status::InvalidArgument.because("the searcher is another world's")),
        }
    }

    fn for_profile(&mut self, profile: u8) -> Outcome<&mut Searcher> {
        self.searcher.set_profile(ProfileId(profile))?;
        Ok(&mut self.searcher)
    }
}

/// The body of a function that takes its turn on a searcher.
pub(crate) fn with_searcher(
    searcher: SearcherId,
    work: impl FnOnce(&mut Scout) -> Outcome,
) -> Status {
    call(|| SEARCHERS.with(searcher.into(), work))
}

/// How far a ray got.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RayHit {
    /// Whether it reached its target.
    pub clear: bool,
    /// The cell that it ended on.
    pub cell: Cell,
    /// The target, or the last position before the hit, on the ground.
    pub end: Vec3,
    /// The unit vector away from what was hit; zero if nothing was.
    pub normal: Vec3,
    /// The cost of the way to `end`.
    pub cost: f64,
}

/// What a cell is made of, with edits and obstacles.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CellInfo {
    /// Its terrain; 0 outside the world.
    pub terrain: u8,
    /// Whether the profile can stand on it.
    pub passable: bool,
    /// What a step on it costs the profile, where plain ground is 1. Zero if it is impassable.
    pub cost: f64,
}

/// Makes a searcher. Keep one for each thread that asks: once warm, its routes allocate nothing.
/// Its queries see the last commit, and read the files that they need at once. Needs no turn.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_searcher_create(
    world: WorldId,
    out: Option<&mut MaybeUninit<SearcherId>>,
) -> Status {
    with_shared(world, |shared| {
        let out = required(out, "out")?;
        let scout = Scout {
            world,
            searcher: shared.world.searcher(),
            units: Units::of(shared.world.spec()),
            route: Route::default(),
            route_profile: ProfileId::DEFAULT,
            goals: Vec::new(),
            corners: Vec::new(),
            points: Vec::new(),
            answer: Vec::new(),
        };
        out.write(SEARCHERS.insert(scout, ()).into());
        Ok(())
    })
}

/// Frees a searcher.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_searcher_destroy(searcher: SearcherId) -> Status {
    call(|| SEARCHERS.destroy(searcher.into()))
}

/// The passable cell that a body at `position` stands on, or else the nearest within
/// `max_distance`. Without one it gives `WORLDNAV_STATUS_NOT_FOUND`.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_snap(
    searcher: SearcherId,
    profile: u8,
    position: Vec3,
    max_distance: f64,
    out: Option<&mut MaybeUninit<Cell>>,
) -> Status {
    with_searcher(searcher, |scout| {
        let (out, position) = (required(out, "out")?, position.checked()?);
        if max_distance.is_nan() || max_distance < 0.0 {
            return Err(
                Status::InvalidArgument.because(format_args!("the distance is {max_distance}"))
            );
        }
        let cells = (max_distance / scout.units.cell).ceil() as u32;
        let cell = scout.for_profile(profile)?.snap(position, cells)?.ok_or_else(|| {
            Status::NotFound
                .because(format_args!("nothing is passable within {max_distance} of {position:?}"))
        })?;
        out.write(cell.into());
        Ok(())
    })
}

/// The centre of a cell, on its surface.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_cell_position(
    searcher: SearcherId,
    cell: Cell,
    out: Option<&mut MaybeUninit<Vec3>>,
) -> Status {
    with_searcher(searcher, |scout| {
        required(out, "out")?.write(scout.searcher.position(cell.checked()?)?.into());
        Ok(())
    })
}

/// Describes a cell, as `profile` finds it.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_describe_cell(
    searcher: SearcherId,
    profile: u8,
    cell: Cell,
    out: Option<&mut MaybeUninit<CellInfo>>,
) -> Status {
    with_searcher(searcher, |scout| {
        let (out, cell) = (required(out, "out")?, cell.checked()?);
        let read = |reader: &mut Reader| Ok((reader.surface(cell)?, reader.cost(cell)?));
        let (surface, cost) = scout.for_profile(profile)?.read(read)?;
        out.write(CellInfo {
            terrain: surface.terrain.0,
            passable: cost.is_some(),
            cost: cost.map_or(0.0, |cost| cost.to_f64()),
        });
        Ok(())
    })
}

/// Whether there is a route. It seldom needs a search.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_is_reachable(
    searcher: SearcherId,
    profile: u8,
    from: Cell,
    to: Cell,
    out: Option<&mut MaybeUninit<bool>>,
) -> Status {
    with_searcher(searcher, |scout| {
        let (out, from, to) = (required(out, "out")?, from.checked()?, to.checked()?);
        out.write(scout.for_profile(profile)?.is_reachable(from, to)?);
        Ok(())
    })
}

/// The cell nearest to `to` that can be reached. If `from` is impassable it gives
/// `WORLDNAV_STATUS_NOT_FOUND`.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_nearest_reachable(
    searcher: SearcherId,
    profile: u8,
    from: Cell,
    to: Cell,
    out: Option<&mut MaybeUninit<Cell>>,
) -> Status {
    with_searcher(searcher, |scout| {
        let (out, from, to) = (required(out, "out")?, from.checked()?, to.checked()?);
        let nearest = scout.for_profile(profile)?.nearest_reachable(from, to)?;
        let stranded = || Status::NotFound.because(format_args!("the start {from} is impassable"));
        out.write(nearest.ok_or_else(stranded)?.into());
        Ok(())
    })
}

/// Walks straight over the ground from the floor under `from`, and keeps `radius` from walls, but
/// at most half a cell. The height of `to` doesn't count.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_raycast(
    searcher: SearcherId,
    profile: u8,
    from: Vec3,
    to: Vec3,
    radius: f64,
    out: Option<&mut MaybeUninit<RayHit>>,
) -> Status {
    with_searcher(searcher, |scout| {
        let (out, units) = (required(out, "out")?, scout.units);
        let searcher = scout.for_profile(profile)?;
        let layer = searcher.snap(from.checked()?, 0)?.map_or(0, |cell| cell.layer);
        let ray = Ray::new(units.point(from)?, layer, units.point(to)?, radius / units.cell);
        let sight = searcher.raycast(ray)?;
        let height = searcher.surface(sight.cell)?.height.unwrap_or(0.0);
        let normal = nav_core::Point::new(sight.normal.x / units.cell, sight.normal.y / units.cell);
        out.write(RayHit {
            clear: sight.clear,
            cell: sight.cell.into(),
            end: units.position(sight.end, height.into()),
            normal: units.vector(normal),
            cost: sight.cost,
        });
        Ok(())
    })
}
