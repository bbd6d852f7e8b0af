//! No sequence of C calls panics or hangs, whatever its handles and numbers are, and a refusal
//! always has a message.

#![no_main]

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr::null;
use worldnav_c::*;
use worldnav_fuzz::SAMPLE;

const ODD_NUMBERS: [f64; 8] =
    [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, -1e10, 2147483647.5, 1e-300, -1.0];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (world, searcher) = open();
    let mut game = Game { input: Unstructured::new(data), world, searcher, handles: Vec::new() };
    while !game.input.is_empty() {
        // SAFETY: every pointer is null, or points at as much as its count says.
        let Ok(status) = (unsafe { game.call() }) else { break };
        // SAFETY: the message is a string, and no call comes between.
        let message = unsafe { CStr::from_ptr(worldnav_last_error()) };
        assert_ne!(status, Status::Panic, "{message:?}");
        assert!(status == Status::Ok || !message.is_empty());
    }
    worldnav_destroy(world);
    worldnav_searcher_destroy(searcher);
});

unsafe fn file(name: *const c_char) -> &'static [u8] {
    // SAFETY: the library passes a string.
    &SAMPLE[unsafe { CStr::from_ptr(name) }.to_str().unwrap()]
}

unsafe extern "C" fn length(_: *mut c_void, name: *const c_char) -> i64 {
    // SAFETY: as for `file`.
    unsafe { file(name) }.len() as i64
}

unsafe extern "C" fn read(_: *mut c_void, name: *const c_char, to: *mut u8, length: i64) -> i64 {
    // SAFETY: the library passes a buffer of that length.
    unsafe { to.copy_from(file(name)[..length as usize].as_ptr(), length as usize) };
    length
}

fn open() -> (WorldId, SearcherId) {
    let user = std::ptr::null_mut();
    let reader = Reader { user, length: Some(length), read: Some(read), release: None };
    let options = WorldOptions { workers: 0, loaders: 0, lockstep: true, ..Default::default() };
    // SAFETY: the options are whole.
    let world = made(|out| unsafe { worldnav_open_reader(Some(&reader), &options, out) }).unwrap();
    (world, made(|out| worldnav_searcher_create(world, out)).unwrap())
}

/// What a call has written, or its refusal.
fn made<T>(
    call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> Status,
) -> std::result::Result<T, Status> {
    let mut out = MaybeUninit::uninit();
    match call(Some(&mut out)) {
        // SAFETY: a call that succeeds has written it.
        Status::Ok => Ok(unsafe { out.assume_init() }),
        refusal => Err(refusal),
    }
}

/// Calls a function whose last parameters are a buffer, its capacity and a count.
macro_rules! fill {
    ($capacity:expr, $function:ident($($argument:expr),*)) => {{
        let mut buffer = Vec::with_capacity($capacity);
        $function($($argument,)* buffer.as_mut_ptr(), $capacity, Some(&mut MaybeUninit::uninit()))
    }};
}

struct Game<'a> {
    input: Unstructured<'a>,
    world: WorldId,
    searcher: SearcherId,
    /// Of every kind, alive or not.
    handles: Vec<u64>,
}

impl Game<'_> {
    fn number(&mut self, scale: f64) -> Result<f64> {
        let byte: u8 = self.input.arbitrary()?;
        Ok(*ODD_NUMBERS.get(usize::from(!byte)).unwrap_or(&(f64::from(byte) / 247.0 * scale)))
    }

    fn cell(&mut self) -> Result<Cell> {
        let [x, y] = [self.number(120.0)?, self.number(40.0)?].map(|axis| axis as i32);
        Ok(Cell { x, y, layer: *self.input.choose(&[0, 0, 0, 0, 0, 1, 14, 15])? })
    }

    fn position(&mut self) -> Result<Vec3> {
        Ok(Vec3 { x: self.number(120.0)?, y: self.number(8.0)?, z: self.number(40.0)? })
    }

    fn handle(&mut self) -> Result<u64> {
        match self.handles.is_empty() || self.input.ratio(1, 16)? {
            true => self.input.arbitrary(),
            false => self.input.choose(&self.handles).copied(),
        }
    }

    fn keep(&mut self, made: std::result::Result<u64, Status>) -> Status {
        made.map(|bits| self.handles.push(bits)).err().unwrap_or(Status::Ok)
    }

    fn body(&mut self) -> Result<AgentOptions> {
        let [squad, profile] = [self.input.int_in_range(0..=2)?, self.input.int_in_range(0..=2)?];
        Ok(AgentOptions {
            size: size_of::<AgentOptions>() as u32,
            squad: squad.into(),
            speed: self.number(20.0)?,
            acceleration: self.number(20.0)?,
            radius: self.number(2.0)?,
            arrival_radius: self.number(2.0)?,
            slowing_radius: self.number(2.0)?,
            rounding: self.number(2.0)?,
            stuck_after: self.number(3.0)?,
            profile,
            priority: self.input.arbitrary()?,
            avoid: self.input.arbitrary()?,
            smooth: self.input.arbitrary()?,
            external: self.input.arbitrary()?,
            wait_at_links: self.input.arbitrary()?,
            turn_rate: self.number(720.0)?,
            brakes_for_bends: self.input.arbitrary()?,
        })
    }

    fn obstacle(&mut self, points: &[Vec3]) -> Result<ObstacleOptions> {
        use {ObstacleEffect::*, ObstacleShape::*};
        Ok(ObstacleOptions {
            shape: *self.input.choose(&[Box, Circle, Polygon])?,
            effect: *self.input.choose(&[Block, Cost, Ground])?,
            layer: self.input.int_in_range(-1..=2)?,
            centre: points[0],
            direction: points[1],
            length: self.number(30.0)?,
            width: self.number(4.0)?,
            radius: self.number(6.0)?,
            top: self.number(8.0)?,
            cost_factor: self.number(20.0)?,
            points: points.as_ptr(),
            point_count: self.input.int_in_range(0..=points.len())?,
            ..Default::default()
        })
    }

    fn route(&mut self) -> Result<RouteOptions> {
        Ok(RouteOptions {
            weight: self.number(4.0)? as f32,
            profile: self.input.int_in_range(0..=2)?,
            mode: *self.input.choose(&[RouteMode::Full, RouteMode::FirstLeg, RouteMode::Exact])?,
            partial: self.input.arbitrary()?,
            ..Default::default()
        })
    }

    unsafe fn call(&mut self) -> Result<Status> {
        let (world, searcher, which) = (self.world, self.searcher, self.input.arbitrary::<u8>()?);
        let (bits, from, to, at) = (self.handle()?, self.cell()?, self.cell()?, self.position()?);
        let (small, flag): (u8, bool) = (self.input.int_in_range(0..=3)?, self.input.arbitrary()?);
        let (agent, room) = (AgentId { bits }, usize::from(small) * 4);
        let area = Area { x0: from.x, y0: from.y, x1: to.x, y1: to.y };
        let link = LinkOptions { from, to, two_way: flag, cost: at.y, ..Default::default() };
        macro_rules! out {
            () => {
                Some(&mut MaybeUninit::uninit())
            };
        }
        macro_rules! keep {
            ($function:ident($($argument:expr),*)) => {{
                let handle = made(|out| $function($($argument,)* out));
                self.keep(handle.map(|handle| handle.bits))
            }};
        }
        // SAFETY: the caller's.
        Ok(unsafe {
            match which {
                254 => worldnav_destroy(world),
                255 => worldnav_searcher_destroy(searcher),
                _ => match which % 48 {
                    0 => keep!(worldnav_agent_spawn(world, from, null())),
                    1 => {
                        let body = self.body()?;
                        keep!(worldnav_agent_spawn(world, from, &body))
                    }
                    2 => worldnav_agent_configure(world, agent, &self.body()?),
                    3 => worldnav_agent_remove(world, agent),
                    4..=6 => worldnav_agents_send(world, &agent, &to, 1),
                    7 => {
                        let group = [agent, AgentId { bits: self.handle()? }];
                        worldnav_agents_send_group(world, group.as_ptr(), 2, to)
                    }
                    8 => worldnav_agents_report(world, &agent, &at, 1),
                    9 => worldnav_agent_chase(world, agent, AgentId { bits: self.handle()? }, flag),
                    10 => worldnav_agent_stop(world, agent),
                    11 => worldnav_agent_teleport(world, agent, to),
                    12 => worldnav_agent_push(world, agent, at),
                    13 => worldnav_agent_finish_link(world, agent),
                    14 => fill!(room, worldnav_get_agents(world)),
                    15 => fill!(room, worldnav_get_agent_corners(world, agent)),
                    16 => fill!(room, worldnav_get_events(world)),
                    17 => keep!(worldnav_anchor_add(world, at, at.y)),
                    18 => worldnav_anchor_move(world, AnchorId { bits }, at, at.y),
                    19 => worldnav_anchor_remove(world, AnchorId { bits }),
                    20 | 21 => {
                        let points = [at, self.position()?, self.position()?, self.position()?];
                        let options = self.obstacle(&points)?;
                        match flag {
                            true => worldnav_obstacle_set(world, ObstacleId { bits }, &options),
                            false => keep!(worldnav_obstacle_add(world, &options)),
                        }
                    }
                    22 => worldnav_obstacle_remove(world, ObstacleId { bits }),
                    23 => keep!(worldnav_link_add(world, &link)),
                    24 => worldnav_link_set(world, LinkId { bits }, &link),
                    25 => worldnav_link_switch(world, LinkId { bits }, flag),
                    26 => worldnav_link_remove(world, LinkId { bits }),
                    27 => worldnav_fill(world, area, from.layer, small),
                    28 => worldnav_edit(world, from, [small; 6].as_ptr(), small.into(), 2),
                    29 if flag => worldnav_revert(world, area),
                    29 => worldnav_reset(world),
                    30 => worldnav_commit(world),
                    31 => {
                        let mut save = [0; 1 << 14];
                        made(|out| {
                            worldnav_save_bytes(
                                world,
                                std::ptr::null(),
                                0,
                                save.as_mut_ptr(),
                                save.len(),
                                out,
                            )
                        })
                        .map(|length| worldnav_load_bytes(world, save.as_ptr(), length, None))
                        .unwrap_or_else(|refusal| refusal)
                    }
                    32 => {
                        let options = self.route()?;
                        keep!(worldnav_request_add(world, from, to, &options))
                    }
                    33 => worldnav_request_poll(world, RequestId { bits }, searcher, out!()),
                    34 => worldnav_request_release(world, RequestId { bits }),
                    35 => {
                        let (goals, options) = ([to, self.cell()?, from], self.route()?);
                        let count = small.into();
                        worldnav_find_route(searcher, from, goals.as_ptr(), count, &options, out!())
                    }
                    36 => fill!(room, worldnav_get_route_points(searcher, flag)),
                    37 => worldnav_snap(searcher, small, at, self.number(20.0)?, out!()),
                    38 => worldnav_raycast(searcher, small, at, self.position()?, at.y, out!()),
                    39 => worldnav_nearest_reachable(searcher, small, from, to, out!()),
                    40 => worldnav_is_reachable(searcher, small, from, to, out!()),
                    41 => worldnav_cell_position(searcher, from, out!()),
                    42 => {
                        let (parts, level) = self.input.arbitrary()?;
                        let rest = DrawOptions { searcher, load: flag, ..Default::default() };
                        worldnav_draw(
                            world,
                            &DrawOptions { parts, area, level, profile: small, ..rest },
                        )
                    }
                    _ => worldnav_update(world, self.number(1.0)?, u32::from(small) * 300),
                },
            }
        })
    }
}
