use std::path::PathBuf;
use tempfile::TempDir;
use worldnav::{AgentId, AgentPose, Config, Event, Navigation, Threads};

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
        let input = worldnav::import::open(&level.file("world.toml")).unwrap();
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
