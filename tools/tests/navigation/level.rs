use nav_core::{Cell, Grid, Rect};
use nav_stream::{ProfileId, StreamConfig, World};
use serde_json::Value;
use std::io::{BufRead, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use tempfile::TempDir;
use worldnav::script::Session;
use worldnav::{AgentId, AgentPose, Config, Event, Navigation, Threads};
use worldnav::{Geometry, Source, WorldSpec};

pub(crate) const DT: f64 = 0.05;
pub(crate) const UPSTAIRS: [f64; 3] = [26.3, 3.0, 22.6];
pub(crate) const PLATFORM: [f64; 3] = [8.0, 1.5, 32.0];

/// 40 × 40 m. A ramp rises from x = 10 to a deck from x = 20 to 30, both from z = 20 to 26. A wall
/// at x = 35 has one door, at z = 10 to 12. A platform has no way up.
pub(crate) struct Level(TempDir);

impl Level {
    pub(crate) fn new(cell_size: f64, more: &[[[f64; 3]; 2]]) -> Self {
        let boxes = [
            [[0.0, -1.0, 0.0], [40.0, 0.0, 40.0]],
            [[20.0, 2.8, 20.0], [30.0, 3.0, 26.0]],
            [[35.0, 0.0, 0.0], [35.2, 3.0, 10.0]],
            [[35.0, 0.0, 12.0], [35.2, 3.0, 40.0]],
            [[5.0, 0.0, 29.0], [11.0, 1.5, 35.0]],
        ];
        let mut obj = String::from("v 10 0 20\nv 10 0 26\nv 20 3 26\nv 20 3 20\nf 1 2 3 4\n");
        for ends in boxes.iter().chain(more) {
            for corner in 0..8 {
                let [x, y, z] = [0, 1, 2].map(|axis| ends[corner >> axis & 1][axis]);
                obj += &format!("v {x} {y} {z}\n");
            }
            obj += "f -8 -4 -2 -6\nf -7 -5 -1 -3\nf -8 -7 -3 -4\n";
            obj += "f -6 -2 -1 -5\nf -8 -6 -5 -7\nf -4 -3 -1 -2\n";
        }
        let level = Self(tempfile::tempdir().unwrap());
        let tables = "[[source]]\npath = 'level.obj'\n[profile.default]\nradius = 0.3";
        std::fs::write(level.file("level.obj"), obj).unwrap();
        std::fs::write(level.file("world.toml"), format!("cell_size = {cell_size}\n{tables}"))
            .unwrap();
        let input = worldnav::import::open(level.file("world.toml")).unwrap();
        nav_stream::bake(&input.source, &input.spec, &level.world(), &Default::default()).unwrap();
        level
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn world(&self) -> PathBuf {
        self.file("world")
    }

    pub(crate) fn open(&self) -> Navigation {
        Navigation::open_with(self.world(), Config::lockstep(Threads::None)).unwrap()
    }
}

/// The agent's poses, from now until `event`.
#[track_caller]
pub(crate) fn until(
    nav: &mut Navigation,
    agent: AgentId,
    event: fn(AgentId) -> Event,
) -> Vec<AgentPose> {
    let mut poses = vec![nav.pose(agent).unwrap()];
    for _ in 0..2000 {
        let events = nav.update(DT).unwrap();
        poses.push(nav.pose(agent).unwrap());
        if events.contains(&event(agent)) {
            return poses;
        }
    }
    panic!("no {:?}: {:?}", event(agent), poses.last());
}

pub(crate) fn gap(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}

#[track_caller]
pub(crate) fn assert_at(nav: &Navigation, agent: AgentId, point: [f64; 3], within: f64) {
    let pose = nav.pose(agent).unwrap();
    assert!(gap(pose.at, point) <= within, "not at {point:?}: {pose:?}");
}

/// Cells of 0.25 m, for a body of radius 0.3 m.
pub(crate) fn spec() -> WorldSpec {
    let mut spec = WorldSpec::new("play");
    (spec.cell_size, spec.profiles[0].body.radius) = (0.25, 0.3);
    spec
}

/// A world in lockstep with nothing in it, from -`reach` to `reach` along both level axes.
pub(crate) fn empty(spec: WorldSpec, reach: f64) -> Navigation {
    let world = World::empty(spec, [[-reach; 2], [reach; 2]], StreamConfig::default()).unwrap();
    Navigation::new(world, Config::lockstep(Threads::None)).unwrap()
}

/// The solid box between two corners.
pub(crate) fn block(low: [f64; 3], high: [f64; 3]) -> Source {
    let size = [0, 1, 2].map(|axis| high[axis] - low[axis]);
    Source::new(Geometry::cuboid(size).unwrap()).at([0, 1, 2].map(|it| low[it].midpoint(high[it])))
}

/// The replies to a script, and how many are errors.
pub(crate) fn replies(world: World, script: &str) -> (Vec<Value>, u64) {
    let mut out = Vec::new();
    let failures = Session::new(world, 0).unwrap().run(script.as_bytes(), &mut out).unwrap();
    (out.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect(), failures)
}

/// The cells of `area` in which two worlds differ, in their floors, moves or links. Heights may
/// differ by the rounding of a bake.
pub(crate) fn differences(worlds: [&World; 2], area: Rect) -> Vec<Cell> {
    let mut readers = worlds.map(|world| world.snapshot().reader(ProfileId::DEFAULT));
    let differs = |&cell: &Cell| {
        let [(a, low), (b, high)] = readers.each_mut().map(|reader| {
            let tile = reader.tile(cell.leaf()).unwrap();
            let links = Vec::from_iter(tile.links().filter(|end| end.here == cell).map(|it| it.id));
            let open = tile.cost(cell).map(|cost| (cost, tile.moves(cell), links));
            let height = reader.surface(cell).unwrap().height.filter(|_| open.is_some());
            (open, height.unwrap_or(0.0))
        });
        a != b || (low - high).abs() > 0.07
    };
    (0..4).flat_map(|layer| area.cells().map(move |cell| cell.on(layer))).filter(differs).collect()
}

/// A recording's lines, to read while it goes on.
#[derive(Clone, Default)]
pub(crate) struct Lines(Arc<Mutex<Vec<u8>>>);

impl Lines {
    pub(crate) fn text(&self) -> String {
        String::from_utf8(self.0.lock().unwrap().clone()).unwrap()
    }
}

impl Write for Lines {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
