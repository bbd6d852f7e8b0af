//! ROS maps.

use crate::support::{Folder, source};
use nav_core::Point;

pub(crate) const YAML: &str = "image: 'scan.pgm'  # beside this file
resolution: 0.5
origin: [-3, 7.0, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
";
pub(crate) const SCAN: &str = "P2 5 2 255 254 205 100 50 0 254 254 254 254 254";

#[test]
fn thresholds_and_modes_are_those_of_the_map_server() {
    let folder = Folder::new();
    folder.write("scan.pgm", SCAN);
    for (from, to, row) in [
        ("", "", ".SS@@"),
        ("0.196", "0.25", "..S@@"),
        ("negate: 0", "negate: True", "@@SS."),
        ("negate: 0", "mode: scale", "...@@"),
        ("negate: 0", "mode: raw\nextra: { image: other }", "SS@.."),
        ("[-3, 7.0, 0]", "\n  - -3\n  - 7\n  - 0", ".SS@@"),
    ] {
        let level =
            folder.write("a.yaml", YAML.replacen(from, to, 1)).source("a.yaml", "grey = 'swamp'");
        assert_eq!(level.rows()[0], row, "{to}");
    }
    folder.write("scan.yaml", YAML).open("scan.pgm").assert_note("bake scan.yaml");
}

#[test]
fn positions_are_those_of_the_robot() {
    let folder = Folder::new();
    let level = folder.write("scan.pgm", SCAN).write("a.yaml", YAML).open("a.yaml");
    assert_eq!(level.rows(), [".@@@@", "....."]);
    assert_eq!(level.level.spec.transform().to_engine(Point::new(0.0, 2.0), 0.0), [-3.0, 7.0, 0.0]);
    let coarse = folder.world(&format!("cell_size = 1\n{}", source("a.yaml", "grey = 'ground'")));
    assert_eq!(coarse.rows(), [".@"]);
    folder.write("b.yml", YAML.replace("-3, 7.0", "-0.5, 7.5"));
    let both = folder.world(&(source("a.yaml", "") + &source("b.yml", "")));
    assert_eq!(both.rows(), ["@@@@@.@@@@", ".@@@@.....", ".....@@@@@"]);
}

#[test]
fn bad_maps_are_refused_with_their_line() {
    let folder = Folder::new();
    folder.write("scan.pgm", SCAN);
    for (from, to, words) in [
        ("0.5", "0,5", ["line 2", "`resolution`"]),
        ("7.0, 0]", "7.0]", ["line 3", "[x, y, yaw]"]),
        ("free_thresh", "free", ["a.yaml", "`free_thresh`"]),
        ("scan.pgm", "gone.pgm", ["gone.pgm", "no such file"]),
        ("negate: 0", "mode: binary", ["line 4", "trinary"]),
    ] {
        folder.write("a.yaml", YAML.replace(from, to)).refuses("a.yaml", &words);
    }
}
