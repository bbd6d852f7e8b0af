//! Rounds of changes, requests, agents, evictions and saves. After each the world stands still
//! until all has settled, and the reference judges every answer and every agent.

mod model;

use crate::process::isolated;
use fastrand::Rng;
use model::Model;
use nav_agent::{AgentCommand, AgentId, AgentOptions, AgentState, Anchor, Command, Event};
use nav_agent::{
    FrameBudget, Navigator, NavigatorConfig, Request, RequestId, RequestState, Threads,
};
use nav_core::Rect;
use nav_hpa::{Mode, Route};
use std::fs;
use std::path::PathBuf;
use worldnav_tests::{Level, Reference, is_thorough, random};

const AREA: Rect = Rect::new(-70, -45, 89, 64);
/// Less than the world's files and the navigator's own memory need, so that evictions never end.
const MEMORY_BYTES: usize = 48 << 10;
const MAX_SCRATCH_BYTES: usize = 16 << 20;
const BUSY_TICKS: u32 = 1000;
/// Many times what the slowest agent needs for the longest way.
const PATIENCE_TICKS: u32 = 20_000;
const MAX_AGENTS: usize = 6;
const MAX_REQUESTS: usize = 4;

struct Soak {
    rng: Rng,
    navigator: Navigator,
    model: Model,
    /// The model as it was at the last save.
    saved: Option<Model>,
    save_file: PathBuf,
    agents: Vec<AgentId>,
    requests: Vec<(RequestId, Request)>,
    ticks: u64,
    judged: u64,
}

impl Soak {
    fn round(&mut self) {
        let anchor =
            |rng: &mut Rng| Anchor::new(random::cell(rng, AREA).centre(), rng.f64() * 60.0);
        let id = self.navigator.add_anchor(anchor(&mut self.rng)).unwrap();
        for _ in 0..BUSY_TICKS {
            match self.rng.u32(..1000) {
                0..40 => self.model.change(&mut self.rng, &mut self.navigator),
                40..80 => self.ask(),
                80..130 => self.give_order(),
                130..140 => self.navigator.move_anchor(id, anchor(&mut self.rng)).unwrap(),
                140 => self.save(),
                141 => self.load(),
                _ => {}
            }
            self.tick();
        }
        self.navigator.apply(Command::RemoveAnchor(id)).unwrap();
        self.settle();
        self.audit();
    }

    fn tick(&mut self) {
        let (dt, work) = (self.rng.f64() * 0.1, self.rng.u64(2000..60_000));
        for event in self.navigator.update(dt, FrameBudget::Work(work)).unwrap() {
            assert!(!matches!(event, Event::Failed(_) | Event::LoadFailed { .. }), "{event:?}");
        }
        self.ticks += 1;
    }

    fn ask(&mut self) {
        let (rng, navigator) = (&mut self.rng, &mut self.navigator);
        if self.requests.len() == MAX_REQUESTS {
            navigator.release(self.requests.swap_remove(rng.usize(..MAX_REQUESTS)).0).unwrap();
        }
        let mut request = Request::new(random::cell(rng, AREA), random::cell(rng, AREA));
        request.profile.0 = rng.u8(..2);
        request.options.mode = [Mode::Full, Mode::FirstLeg, Mode::Exact][rng.usize(..3)];
        self.requests.push((navigator.request(request).unwrap(), request));
    }

    fn give_order(&mut self) {
        let (rng, to) = (&mut self.rng.fork(), random::cell(&mut self.rng, AREA));
        let slot = rng.usize(..MAX_AGENTS);
        let Some(&agent) = self.agents.get(slot) else {
            let mut options = AgentOptions::with_speed(4.0 + rng.f64() * 12.0);
            (options.avoid, options.smooth) = (rng.bool(), rng.u8(..4) > 0);
            return self.agents.push(self.navigator.spawn(to, options).unwrap());
        };
        let target = self.agents[rng.usize(..self.agents.len())];
        let command = match rng.u8(..10) {
            0 => AgentCommand::Remove(self.agents.swap_remove(slot)),
            1 => AgentCommand::Teleport { agent, to },
            2 | 3 if target != agent => {
                AgentCommand::Chase { agent, target, intercept: rng.bool() }
            }
            _ => AgentCommand::Send { agent, to },
        };
        self.navigator.apply(command).unwrap();
    }

    fn save(&mut self) {
        self.navigator.world().save_changes(&self.save_file, &[]).unwrap();
        self.saved = Some(self.model.clone());
    }

    fn load(&mut self) {
        if let Some(saved) = &self.saved {
            self.navigator.apply(Command::Load(self.save_file.clone())).unwrap();
            self.model.clone_from(saved);
        }
    }

    /// Sends each agent to a last goal, changes the world under them, and waits for them all.
    fn settle(&mut self) {
        for &agent in &self.agents {
            self.navigator.send(agent, random::cell(&mut self.rng, AREA)).unwrap();
        }
        for _ in 0..4 {
            (0..5).for_each(|_| self.tick());
            self.model.change(&mut self.rng, &mut self.navigator);
        }
        self.navigator.commit().unwrap();
        let (mut calm, mut patience) = (0, PATIENCE_TICKS);
        while calm < 30 {
            self.tick();
            let navigator = &self.navigator;
            let is_pending = |id| matches!(navigator.poll(id), Ok(RequestState::Pending));
            let is_busy = |state| matches!(state, AgentState::Moving | AgentState::Waiting);
            let busy = navigator.agents().iter().find(|(_, status)| is_busy(status.state));
            let pending = self.requests.iter().find(|&&(id, _)| is_pending(id));
            calm = if busy.is_none() && pending.is_none() { calm + 1 } else { 0 };
            patience -= 1;
            assert!(patience > 0, "tick {}: {busy:?} or {pending:?} never ends", self.ticks);
        }
    }

    fn audit(&mut self) {
        let (level, tick) = (self.model.level(), self.ticks);
        let references =
            Vec::from_iter(level.spec.profile_ids().map(|it| Reference::new(&level, it)));
        let (mut searcher, mut fresh) = (self.navigator.world().searcher(), Route::default());
        for &(id, request @ Request { from, to, profile, .. }) in &self.requests {
            let Ok(RequestState::Ready(held)) = self.navigator.poll(id) else {
                panic!("{request:?}")
            };
            let (reference, costs) =
                (&references[profile.index()], references[profile.index()].costs_from(from));
            // An answer that is held stays legal, but it needn't stay the best.
            assert_eq!(
                held.status().has_route(),
                costs.to(to).is_some(),
                "tick {tick}: {request:?}"
            );
            if held.status().has_route() {
                assert_eq!((held.path().start(), held.goal()), (Some(from), to));
                reference.walk(held.path()).unwrap();
            }
            searcher.set_profile(profile).unwrap();
            searcher.route(from, to, request.options, &mut fresh).unwrap();
            reference.judge(&costs, to, request.options, &fresh).unwrap();
        }
        for (_, status) in self.navigator.agents().iter() {
            let at = status.position.cell();
            let is_right = match (status.state, status.goal) {
                (AgentState::Unreachable, Some(goal)) => {
                    references[0].costs_from(at).to(goal).is_none()
                }
                (_, goal) => goal.is_none_or(|goal| goal.steps_to(at) <= 2),
            };
            assert!(is_right && references[0].is_open(at), "tick {tick}: {status:?}");
        }
        self.judged += (self.requests.len() + self.agents.len()) as u64;
    }
}

/// What the process holds: KiB of its own memory, mappings, and open files. Zeros off Linux.
fn footprint() -> [usize; 3] {
    let read = |name: &str| fs::read_to_string(format!("/proc/self/{name}")).unwrap_or_default();
    let kib = |line: &str| line.strip_prefix("RssAnon:")?.split_whitespace().next()?.parse().ok();
    let files = fs::read_dir("/proc/self/fd").map_or(0, Iterator::count);
    [read("status").lines().find_map(kib).unwrap_or(0), read("maps").lines().count(), files]
}

fn town(rng: &mut Rng) -> Level {
    let mut level = Level::meadow(AREA);
    level.spec.add_terrain("road").unwrap();
    level.spec.profiles[0].costs.extend([("road".into(), 0.5), ("swamp".into(), 3.0)]);
    level.spec.profiles.push(nav_stream::Profile::new("cart"));
    level.spec.profiles[1].body.radius = 1.5;
    (0..30).for_each(|_| level.paint(random::block(rng, AREA), nav_core::Terrain(rng.u8(..5))));
    level
}

fn soak(seed: u64, threads: Threads, ticks: u64) {
    let mut rng = Rng::with_seed(seed);
    let level = town(&mut rng);
    let baked = level.bake(32);
    let world = baked.open_within(MEMORY_BYTES);
    let mut soak = Soak {
        rng,
        navigator: Navigator::new(world.clone(), NavigatorConfig::lockstep(threads)).unwrap(),
        model: Model::new(level),
        saved: None,
        save_file: baked.path().join("slot.navsave"),
        agents: Vec::new(),
        requests: Vec::new(),
        ticks: 0,
        judged: 0,
    };
    let [early, late] = [ticks / 4, ticks].map(|until| {
        let mut peak = [0; 3];
        while soak.ticks < until {
            soak.round();
            // Scratch grows to fit the largest search so far, so it is bounded instead of flat.
            let (mut now, scratch) = (footprint(), world.stats().search_bytes);
            assert!(scratch < MAX_SCRATCH_BYTES, "searches keep {scratch} bytes");
            now[0] = now[0].saturating_sub(scratch >> 10);
            peak = std::array::from_fn(|kind| peak[kind].max(now[kind]));
        }
        peak
    });
    let (commits, evictions) = (soak.navigator.counters().commits, world.stats().evictions);
    println!(
        "{} ticks, {commits} commits, {evictions} evictions, {} judged",
        soak.ticks, soak.judged
    );
    println!("KiB, mappings and open files: {early:?} in the first quarter, then {late:?}");
    assert!(commits > ticks / 100 && evictions > ticks / 100);
    assert!(late[0] <= early[0] + 2048 && late[1] <= early[1] + 32 && late[2] <= early[2] + 4);
}

#[test]
fn on_one_thread() {
    isolated(|| soak(1, Threads::None, if is_thorough() { 1_000_000 } else { 20_000 }));
}

#[test]
fn with_workers_and_loaders() {
    isolated(|| soak(2, Threads::pool(2), if is_thorough() { 100_000 } else { 8000 }));
}
