//! Meshes with known slopes, steps and headroom.

use crate::support::{CENTIMETRES, Folder, Imported, map_text, raw, source};
use nav_core::{Cell, Patch, Rect};
use nav_stream::CellSource;

/// An OBJ face with Y up, in negative indices.
pub(crate) fn face(corners: &[[f64; 3]]) -> String {
    let vertices: String = corners.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect();
    let indices: String = (1..=corners.len()).rev().map(|back| format!(" -{back}")).collect();
    format!("{vertices}f{indices}\n")
}

/// A slope along x from `from` to `to`, each an x and a height, between two values of z.
pub(crate) fn ramp([x0, y0]: [f64; 2], [x1, y1]: [f64; 2], [z0, z1]: [f64; 2]) -> String {
    face(&[[x0, y0, z0], [x0, y0, z1], [x1, y1, z1], [x1, y1, z0]])
}

pub(crate) fn floor(length: f64, width: f64, height: f64) -> String {
    ramp([0.0, height], [length, height], [0.0, width])
}

/// A closed box whose faces share no vertices.
pub(crate) fn block(low: [f64; 3], high: [f64; 3]) -> String {
    let corner = |bits: usize| std::array::from_fn(|axis| [low, high][bits >> axis & 1][axis]);
    let sides =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    format!("o block\n{}", sides.map(|side| face(&side.map(corner))).concat())
}

fn open(obj: &str, cell_size: f64, keys: &str) -> Imported {
    Folder::new()
        .write("a.obj", obj)
        .world(&format!("cell_size = {cell_size}\n{}", source("a.obj", keys)))
}

#[test]
fn ramps_are_walkable_up_to_the_slope_limit() {
    for cell_size in [0.25, 0.3, 1.0] {
        for (degrees, limit, climbs) in [
            (44.0, 45, true),
            (45.0, 45, true),
            (46.0, 45, false),
            (29.0, 30, true),
            (31.0, 30, false),
        ] {
            let top = 6.0 * f64::to_radians(degrees).tan();
            let slope = ramp([2.1, 0.0], [8.1, top], [0.0, 3.0]);
            let obj = floor(2.1, 3.0, 0.0) + &slope + &ramp([8.1, top], [12.0, top], [0.0, 3.0]);
            let level = open(&obj, cell_size, &format!("[profile.default]\nmax_slope = {limit}"));
            let cost = level.cost([0, 1], [level.patch.rect().x1, 1]);
            assert_eq!(cost.is_some(), climbs, "{degrees}° on cells of {cell_size}");
        }
    }
}

#[test]
fn stairs_are_walkable_up_to_the_step_limit() {
    for (rise, climbs) in [(0.18, true), (0.4, true), (0.41, false)] {
        let step = |n: u8| {
            block([1.0 + 0.3 * f64::from(n), 0.0, 0.0], [5.0, rise * f64::from(n + 1), 1.0])
        };
        let level = open(&(floor(5.0, 1.0, 0.0) + &(0..8).map(step).collect::<String>()), 0.25, "");
        assert_eq!(level.cost([0, 1], [19, 1]), climbs.then_some(19.0), "{rise}");
        assert_eq!(level.floors(19, 1), [(rise * 800.0f64).round() as i32]);
    }
}

#[test]
fn each_profile_needs_its_headroom() {
    for (clearance, tall, short) in [(1.8, true, true), (1.79, false, true), (0.99, false, false)] {
        let obj = floor(9.0, 2.0, 1.0) + &block([4.0, 1.0 + clearance, 0.0], [5.0, 6.0, 2.0]);
        let level = open(&obj, 1.0, "[profile.dog]\nheight = 1");
        let passes = |profile| level.cost_for(profile, Cell::new(0, 0), Cell::new(8, 0)).is_some();
        assert_eq!((passes("default"), passes("dog")), (tall, short), "{clearance}");
        assert_eq!(level.at(0, 0).headroom, Some(f32::INFINITY));
    }
}

#[test]
fn one_route_goes_over_a_bridge_and_another_under_it() {
    let lane = [4.0, 6.0];
    let deck = block([8.0, 2.8, 4.0], [12.0, 3.0, 6.0]);
    let ramps = ramp([2.0, 0.0], [8.0, 3.0], lane) + &ramp([12.0, 3.0], [18.0, 0.0], lane);
    let level = open(&(floor(20.0, 10.0, 0.0) + &ramps + &deck), 0.5, "");
    assert_eq!(level.floors(20, 10), [0, 300]);
    assert_eq!(level.at(20, 10).headroom, Some(2.8));
    assert_eq!(level.cost([20, 0], [20, 19]), Some(19.0));
    assert_eq!(level.cost_for("default", Cell::new(0, 10), Cell::new(20, 10).on(1)), Some(20.0));
    assert_eq!(level.cost([0, 10], [39, 10]), Some(39.0));
}

#[test]
fn a_wall_of_no_thickness_lets_nobody_through_at_any_angle() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut ends = vec![[5.0, 5.0], [2.0, 8.0], [5.001, 4.999]];
    ends.extend((0..30).map(|_| [(); 2].map(|()| 1.5 + 7.0 * random.f64())));
    for [near, far] in ends {
        let corners = [[near, 0.0, 0.0], [far, 0.0, 6.0], [far, 3.0, 6.0], [near, 3.0, 0.0]];
        let reversed = [3, 2, 1, 0].map(|corner| corners[corner]);
        for wall in [face(&corners), face(&reversed)] {
            let level = open(&(floor(10.0, 6.0, 0.0) + &wall), 0.5, "");
            assert_eq!(level.cost([0, 0], [19, 11]), None, "{near} {far}");
            assert!(level.cost([0, 0], [0, 11]).is_some());
        }
    }
}

#[test]
fn a_solid_has_no_floor_inside_and_takes_only_the_cells_it_covers() {
    let obj = floor(9.0, 9.0, 0.0) + &block([0.0, 0.0, 0.0], [6.0, 5.0, 6.0]);
    let level = open(&obj, 1.0, "");
    assert_eq!([0, 3, 5, 6].map(|x| level.floors(x, 3)), [[500], [500], [500], [0]]);
    assert_eq!(open(&obj, 1.0, "solid = false").floors(3, 3), [0, 500]);
    let inside_out = block([0.0, 3.0, 0.0], [6.0, 0.0, 6.0]);
    assert_eq!(open(&inside_out, 1.0, "rooms = false").floors(3, 3), [300]);
    let room = open(&inside_out, 1.0, "");
    assert_eq!((room.cost([0, 0], [5, 0]), room.at(3, 3).headroom), (Some(5.0), Some(3.0)));
}

#[test]
fn a_wide_profile_keeps_away_from_walls() {
    for (door, fits) in [(1.5, true), (1.0, false)] {
        let walls = block([4.0, 0.0, 0.0], [4.5, 3.0, 2.0])
            + &block([4.0, 0.0, 2.0 + door], [4.5, 3.0, 6.0]);
        let level = open(&(floor(9.0, 6.0, 0.0) + &walls), 0.5, "[profile.cart]\nradius = 0.75");
        assert_eq!(level.cost_for("cart", Cell::new(2, 5), Cell::new(15, 5)).is_some(), fits);
        assert_eq!(level.cost([2, 5], [15, 5]), Some(13.0));
    }
}

#[test]
fn meshes_stand_on_a_heightmap_or_a_flat_map() {
    let folder = Folder::new();
    let (hut, roof) =
        (block([62.0, -1.0, 2.0], [64.0, 4.0, 4.0]), block([6.0, 3.0, 0.0], [7.0, 3.5, 6.0]));
    folder.write("hut.obj", hut).write("roof.obj", roof);
    folder
        .write("a.raw", raw([70, 6], |_, _| 50))
        .write("a.map", map_text(&vec![".".repeat(70); 6]));
    for (ground, height) in
        [(source("a.raw", &format!("size = [70, 6]\n{CENTIMETRES}")), 50), (source("a.map", ""), 0)]
    {
        let level = folder.world(&(ground + &source("hut.obj", "") + &source("roof.obj", "")));
        assert_eq!((level.floors(63, 3), level.floors(6, 3)), (vec![400], vec![height, 350]));
        assert_eq!(level.cost([0, 0], [69, 0]), Some(69.0));
        assert_eq!(level.cost([64, 3], [63, 3]), None);
        assert_eq!(level.at(20, 3).headroom, None);
    }
}

#[test]
fn walls_stay_solid_with_other_sources_between_the_meshes() {
    let folder = Folder::new();
    let steep = face(&[[6.2, 0.0, 0.0], [6.2, 0.0, 4.0], [6.8, 9.0, 4.0], [6.8, 9.0, 0.0]]);
    folder.write("street.obj", floor(10.0, 4.0, 0.0)).write("swamp.map", map_text(&["S"]));
    folder.write("flat.raw", raw([10, 10], |_, _| 0));
    let [ground, house, paint, street] =
        ["flat.raw", "house.obj", "swamp.map", "street.obj"].map(|name| source(name, ""));
    for wall in [block([4.0, 0.0, 0.0], [5.0, 3.0, 4.0]), steep] {
        folder.write("house.obj", floor(10.0, 4.0, 0.0) + &wall);
        let crossing = |between: &str| {
            let level = folder.world(&format!("{house}{between}{street}"));
            level.cost([0, 1], [9, 1]).filter(|&cost| cost < 10.0)
        };
        assert_eq!(crossing(&paint), None);
        assert_eq!(crossing(&format!("{paint}{street}{paint}")), None);
        assert_eq!(crossing(&ground), Some(9.0), "a heightmap replaces what is beneath it");
    }
}

#[test]
fn an_obj_far_from_zero_keeps_its_gaps() {
    let [x, z] = [500_000.0, 5_400_000.0];
    let wall = |from: f64, to: f64| block([x + 1.0, 0.0, z + from], [x + 1.2, 3.0, z + to]);
    let room = ramp([x, 0.0], [x + 2.0, 0.0], [z, z + 2.0]) + &wall(0.0, 0.8) + &wall(1.2, 2.0);
    assert_eq!(open(&room, 0.1, "").cost([0, 10], [19, 10]), Some(19.0));
}

#[test]
fn a_point_of_the_mesh_maps_to_its_cell_with_any_axes() {
    let obj =
        ramp([-7.0, 1.0], [3.0, 1.0], [20.0, 30.0]) + &block([1.0, 1.0, 21.0], [2.0, 4.0, 22.0]);
    let standing_on_z: String = obj
        .lines()
        .map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
            ["v", x, y, z] => format!("v {x} -{z} {y}\n"),
            _ => format!("{line}\n"),
        })
        .collect();
    let folder = Folder::new();
    folder.write("y.obj", &obj).write("z.obj", standing_on_z);
    for (world, name, keys, top) in [
        ("", "y.obj", "", [1.5, 4.0, 21.5]),
        ("", "y.obj", "at = [5, -9]", [1.5, 4.0, 21.5]),
        ("flip_rows = true\norigin = [3, 1, 4]", "y.obj", "", [1.5, 4.0, 21.5]),
        ("", "z.obj", "up = 'z'", [1.5, -21.5, 4.0]),
        ("up = 'y'", "z.obj", "up = 'z'", [1.5, 4.0, 21.5]),
        ("up = 'z'\nunits_per_metre = 100", "z.obj", "scale = 100", [150.0, -2150.0, 400.0]),
        ("", "y.obj", "rotation = 90\noffset = [0, 2, 0]", [21.5, 6.0, -1.5]),
    ] {
        let level = folder.world(&format!("cell_size = 0.25\n{world}\n{}", source(name, keys)));
        let transform = level.level.spec.transform();
        let cell = transform.to_point(top).cell();
        assert_eq!(
            level.floors(cell.x, cell.y),
            [(transform.to_height(top) * 100.0) as i32],
            "{world} {keys}"
        );
        assert_eq!(level.patch.rect().area(), 1600);
    }
    let alone = folder.open("y.obj");
    assert_eq!(alone.patch.rect(), Rect::new(0, 0, 39, 39));
    alone.assert_note("cell_size = 0.25");
}

#[test]
fn parts_take_terrains_by_object_or_material() {
    let tile =
        |x: f64, header: &str| format!("{header}\n{}", ramp([x, 0.0], [x + 1.0, 0.0], [0.0, 1.0]));
    let obj = floor(4.0, 1.0, 0.0)
        + &tile(1.0, "usemtl Mud")
        + &tile(2.0, "o Lava.001\nusemtl Rock")
        + &block([3.0, 0.0, 0.0], [4.0, 2.0, 1.0]);
    let level = open(&obj, 1.0, "parts = { mud = 'swamp', 'Lava*' = 'blocked', block = 'ignore' }");
    assert_eq!((level.rows(), level.floors(3, 0)), (vec![".S@.".into()], vec![0]));
}

#[test]
fn obj_files_as_exporters_write_them_give_the_same_cells() {
    let corners = "v 3 0 0\nv 0 0 0\nv 0 0 2\nv 1 0 2\nv 1 0 1\nv 3 0 1\n";
    for faces in [
        "f 1 2 3 4 5 6",
        "f 6 5 4 3 2 1",
        "mtllib gone.mtl\nvt 0\nusemtl\ns off\nl 1 2\nf 1/1 2/1 5/1 6/1 # a quad\nf\t-5//1 -4//1 \\\n -3//1 -2//1",
    ] {
        let obj = format!("\u{FEFF}{corners}{faces}").replace('\n', "\r\n");
        assert_eq!(open(&obj, 1.0, "").rows(), ["...", ".@@"], "{faces}");
    }
}

#[test]
fn a_changed_triangle_changes_only_the_fingerprints_near_it() {
    let areas = [Rect::new(0, 0, 31, 3), Rect::new(256, 0, 287, 3)];
    let fingerprints = |height| {
        let level = open(
            &(floor(300.0, 4.0, 0.0) + &block([270.0, 0.0, 1.0], [271.0, height, 2.0])),
            1.0,
            "",
        );
        areas.map(|area| level.fingerprint(area))
    };
    let (before, after) = (fingerprints(1.0), fingerprints(2.0));
    assert!(before[0] == after[0] && before[1] != after[1]);
}

#[test]
fn bad_meshes_are_refused_with_a_cure() {
    let folder = Folder::new();
    for (obj, words) in [
        ("v 0 0 0\nv 1 nan 0\nv 0 0 1\nf 1 2 3", ["line 2", "NaN", "repair"]),
        ("v 0,5 0 0", ["line 1", "0,5", "decimal points"]),
        ("v 0 0 0\nf 1 2 3", ["line 2", "\"2\"", "export"]),
        ("v 0 0 0\nf 0 1 1", ["line 2", "\"0\"", "from 1"]),
        ("v 0 0 0", ["a.obj", "no triangles", "faces"]),
        ("v 0 0 0\nv 1e30 0 0\nv 0 0 1\nf 1 2 3", ["a.obj", "limit", "stray"]),
    ] {
        folder.write("a.obj", obj).refuses("a.obj", &words);
    }
    let tower =
        |floors: u8| (0..floors).map(|n| floor(2.0, 2.0, 3.0 * f64::from(n))).collect::<String>();
    assert_eq!(open(&tower(15), 1.0, "").floors(0, 0).len(), 15);
    let level = worldnav::import::open(folder.write("a.obj", tower(16)).path("a.obj")).unwrap();
    let error = level.source.read(&mut Patch::new(Rect::new(0, 0, 1, 1))).unwrap_err().to_string();
    assert!(error.contains("a.obj: more than 15 floors") && error.contains("clip"), "{error}");
    assert_eq!(folder.source("a.obj", "clip = [2, 7]").floors(0, 0), [300, 600]);
    let upright = face(&[[0.0, 0.0, 0.0], [5.0, 0.0, 0.0], [5.0, 5.0, 0.0]]);
    folder.write("a.obj", upright).open("a.obj").assert_unwalkable("check `up`");
}
