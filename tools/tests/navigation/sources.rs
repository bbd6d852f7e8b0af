use crate::level::{DT, assert_at, block, differences, empty, replies, spec, until};
use fastrand::Rng;
use nav_core::{Rect, Up};
use nav_stream::World;
use serde_json::json;
use std::path::Path;
use worldnav::{
    Agent, Config, Event, Geometry, Level, Link, Navigation, Role, Source, Status, Threads, Volume,
    WorldSpec,
};

/// The cells from 0 to 32 m.
const YARD: Rect = Rect::new(0, 0, 127, 127);

fn hills(rng: &mut Rng, relief: f32) -> Source {
    let (a, b) = (rng.f32() * 6.0, rng.f32() * 6.0);
    let height = |n: u16| (f32::from(n % 33) / 4.0 + a).sin() * (f32::from(n / 33) / 5.0 + b).cos();
    let heights: Vec<_> = (0..33 * 33).map(|n| relief * height(n)).collect();
    Geometry::heightfield(&heights, 33, [1.0; 2]).unwrap().into()
}

/// A crate, a wall, a deck, a ramp or a post, anywhere in the yard.
fn prop(rng: &mut Rng) -> Source {
    let mut between = |low: f64, high: f64| low + rng.f64() * (high - low);
    let (size, height, tilt) = match between(0.0, 5.0) as u8 {
        0 => ([between(1.0, 4.0), between(0.2, 3.0), between(1.0, 4.0)], 0.0, 0.0),
        1 => ([between(3.0, 9.0), 6.0, 0.1], 0.0, 0.0),
        2 => ([between(3.0, 8.0), 0.2, between(2.0, 6.0)], between(1.0, 4.0), 0.0),
        3 => ([9.0, 0.2, 2.5], 1.0, between(10.0, 35.0)),
        _ => ([0.0; 3], 0.0, 0.0),
    };
    let geometry = Geometry::cuboid(size).or(Geometry::cylinder(between(0.2, 1.0), 5.0)).unwrap();
    let at = [between(6.0, 26.0), height, between(6.0, 26.0)];
    Source::new(geometry).turned(2, tilt).turned(1, between(0.0, 360.0)).at(at)
}

fn baked(spec: &WorldSpec, sources: &[Source], folder: &Path) -> Navigation {
    let mut level = Level::new(spec.clone());
    (level.sources, level.extent) = (sources.to_vec(), Some([[-40.0; 2], [40.0; 2]]));
    level.bake(folder).unwrap();
    Navigation::open_with(folder, Config::lockstep(Threads::None)).unwrap()
}

fn settle(nav: &mut Navigation) {
    let frames = (0..20_000).take_while(|_| nav.update(DT).is_ok() && nav.is_changing()).count();
    assert!(frames < 20_000 && !nav.is_changing());
}

fn status(nav: &mut Navigation, from: [f64; 3], to: [f64; 3]) -> Status {
    nav.queries().path(from, to).unwrap().status()
}

/// Adds, moves and removes props among those that `nav` has, and gives the ones that are left.
fn shuffle(nav: &mut Navigation, rng: &mut Rng) -> Vec<Source> {
    let mut props = Vec::new();
    for _ in 0..14 {
        let (source, index) = (prop(rng), rng.usize(..props.len().max(1)));
        match rng.u8(..if props.is_empty() { 1 } else { 5 }) {
            0..3 => props.push((nav.add_source(source.clone()).unwrap(), source)),
            3 => nav.remove_source(props.remove(index).0).unwrap(),
            _ => {
                nav.set_source(props[index].0, source.clone()).unwrap();
                props[index].1 = source;
            }
        }
        // Some changes come while earlier ones are being built or committed.
        (0..rng.u8(..4)).for_each(|_| drop(nav.update(DT).unwrap()));
    }
    settle(nav);
    props.into_iter().map(|(_, source)| source).collect()
}

fn leaping_in_turn(seed: u64) -> WorldSpec {
    let mut spec = spec();
    if seed % 2 == 1 {
        (spec.profiles[0].body.max_drop, spec.profiles[0].body.max_jump) = (3.0, 1.5);
    }
    spec
}

#[test]
fn sources_added_to_an_empty_world_equal_a_bake_of_them() {
    for seed in 0..8 {
        let (mut rng, spec) = (Rng::with_seed(seed), leaping_in_turn(seed));
        let (mut nav, ground) = (empty(spec.clone(), 40.0), hills(&mut rng, 2.5));
        nav.add_source(ground.clone()).unwrap();
        let sources = [vec![ground], shuffle(&mut nav, &mut rng)].concat();
        let folder = tempfile::tempdir().unwrap();
        let mut bake = baked(&spec, &sources, folder.path());
        assert!(bake.navigator().world().verify(1).is_ok(), "seed {seed}");
        let worlds = [&nav, &bake].map(|it| it.navigator().world());
        assert_eq!(differences(worlds, YARD.grown(8)), [], "seed {seed}");
        for _ in 0..20 {
            let [from, to] = [(); 2].map(|()| [32.0 * rng.f64(), 3.0, 32.0 * rng.f64()]);
            let paths = [&mut nav, &mut bake].map(|it| it.queries().path(from, to).unwrap());
            assert_eq!(paths[0], paths[1], "seed {seed}");
        }
    }
}

/// A bake keeps the heights of hills to 3 cm. So on those, a step or a ceiling that is at its limit
/// may be judged otherwise, in a few cells.
#[test]
fn sources_added_among_baked_ones_equal_a_bake_of_all_but_for_rounding() {
    for seed in 0..8 {
        let (mut rng, spec) = (Rng::with_seed(seed), leaping_in_turn(seed / 2));
        let mut sources = vec![hills(&mut rng, if seed % 2 == 0 { 0.0 } else { 1.5 })];
        sources.extend((0..8).map(|_| prop(&mut rng)));
        let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let mut nav = baked(&spec, &sources, folders[0].path());
        sources.extend(shuffle(&mut nav, &mut rng));
        let bake = baked(&spec, &sources, folders[1].path());
        let cells = differences([&nav, &bake].map(|it| it.navigator().world()), YARD);
        let allowed = if seed % 2 == 0 { 0 } else { YARD.area() as usize / 200 };
        assert!(cells.len() <= allowed, "seed {seed}: {cells:?}");

        nav.navigator_mut().apply(nav_stream::Change::Reset).unwrap();
        nav.commit().unwrap();
        assert_eq!(nav.navigator().world().stats().edit_bytes, 0, "seed {seed}");
    }
}

#[test]
fn a_plank_joins_two_baked_roofs_and_a_baked_wall_cuts_a_new_floor() {
    let folder = tempfile::tempdir().unwrap();
    let town = [
        block([0.0, -1.0, 0.0], [30.0, 0.0, 20.0]),
        block([2.0, 0.0, 2.0], [8.0, 4.0, 8.0]),
        block([12.0, 0.0, 2.0], [18.0, 4.0, 8.0]),
        block([24.0, 0.0, 0.0], [24.05, 9.0, 20.0]),
    ];
    let (mut nav, roofs) =
        (baked(&spec(), &town, folder.path()), [[5.0, 4.0, 5.0], [15.0, 4.0, 5.0]]);
    let thief = nav.add_agent(roofs[0], Agent::new(3.0)).unwrap();
    nav.go(thief, roofs[1]).unwrap();
    until(&mut nav, thief, Event::Unreachable);
    nav.add_source(block([7.5, 4.0, 4.0], [12.5, 4.1, 5.2])).unwrap();
    nav.add_source(block([20.0, 4.0, 10.0], [29.0, 4.2, 14.0])).unwrap();
    assert!(until(&mut nav, thief, Event::Arrived).iter().all(|pose| pose.at[1] > 3.9));
    assert_eq!(status(&mut nav, [21.0, 4.2, 12.0], [28.0, 4.2, 12.0]), Status::Unreachable);
    assert_eq!(status(&mut nav, [10.0, 0.0, 1.0], [10.0, 0.0, 9.0]), Status::Found);
}

#[test]
fn agents_links_and_laid_ground_keep_their_floors_when_others_come_and_go() {
    let (folder, deck) = (tempfile::tempdir().unwrap(), |x, z| [x, 6.3, z]);
    let town =
        [block([0.0, -1.0, 0.0], [39.0, 0.0, 30.0]), block([5.0, 6.0, 10.0], [38.0, 6.3, 14.0])];
    let mut nav = baked(&spec(), &town, folder.path());
    nav.add_link(Link::new([3.0, 0.0, 3.0], deck(25.0, 12.0))).unwrap();
    nav.add_volume(
        Volume::cuboid([22.0, 6.25, 17.0], [2.0, 0.1, 7.0]),
        Role::Ground("ground".into()),
    )
    .unwrap();
    nav.commit().unwrap();
    let places = [deck(24.0, 11.0), deck(22.0, 16.0), [26.0, 0.0, 16.0], deck(21.0, 13.0)];
    let agents = places.map(|at| nav.add_agent(at, Agent::new(0.5)).unwrap());
    nav.go(agents[3], deck(28.0, 13.0)).unwrap();
    let check = |nav: &mut Navigation| {
        settle(nav);
        (0..3).for_each(|it| assert_at(nav, agents[it], places[it], 0.05));
        assert!((nav.pose(agents[3]).unwrap().at[1] - 6.3).abs() < 0.05);
        let path = nav.queries().path([2.0, 0.0, 3.0], deck(22.0, 19.0)).unwrap();
        assert_eq!((path.status(), path.points().last()), (Status::Found, Some(&deck(22.0, 19.0))));
    };
    let storey = nav.add_source(block([20.0, 3.0, 8.0], [30.0, 3.2, 18.0])).unwrap();
    check(&mut nav);
    assert_eq!(nav.queries().ground_height([22.0, 3.3, 16.0]).unwrap().map(f64::round), Some(3.0));
    nav.add_source(block([20.0, -5.0, 8.0], [30.0, -4.8, 18.0])).unwrap();
    check(&mut nav);
    let save = nav.save_to_bytes(&[]).unwrap();
    nav.remove_source(storey).unwrap();
    check(&mut nav);
    nav = Navigation::open_with(folder.path(), Config::lockstep(Threads::None)).unwrap();
    nav.load_from_bytes(&save).unwrap();
    check(&mut nav);
    until(&mut nav, agents[3], Event::Arrived);
    assert_at(&nav, agents[3], deck(28.0, 13.0), 0.05);
}

#[test]
fn an_agent_steps_out_of_a_new_solid_and_falls_with_its_bridge() {
    let mut nav = empty(spec(), 40.0);
    nav.add_source(Geometry::tiles(&[0], 1, 30.0, &["ground"]).unwrap()).unwrap();
    let bridge = nav.add_source(block([2.0, 4.0, 2.0], [9.0, 4.2, 5.0])).unwrap();
    nav.commit().unwrap();
    let [low, high] =
        [[20.0, 0.0, 20.0], [5.0, 4.2, 3.0]].map(|at| nav.add_agent(at, Agent::new(3.0)).unwrap());
    nav.add_source(block([16.0, 0.0, 17.0], [24.0, 2.0, 27.0])).unwrap();
    nav.remove_source(bridge).unwrap();
    settle(&mut nav);
    assert_at(&nav, high, [5.0, 0.0, 3.0], 0.05);
    let at = nav.pose(low).unwrap().at;
    assert!(at[1] == 0.0 && at[2] < 17.0, "{at:?}");
}

#[test]
fn an_agent_goes_round_a_wall_that_loaders_build_in_its_way() {
    let mut nav = Navigation::empty(spec(), [[-9.0; 2], [50.0; 2]]).unwrap();
    nav.add_source(block([0.0, -1.0, 0.0], [40.0, 0.0, 20.0])).unwrap();
    nav.commit().unwrap();
    let walker = nav.add_agent([2.0, 0.0, 5.0], Agent::new(3.0)).unwrap();
    nav.go(walker, [38.0, 0.0, 5.0]).unwrap();
    nav.add_source(block([30.0, 0.0, 0.0], [30.2, 3.0, 15.0])).unwrap();
    let mut farthest = 0.0f64;
    while !nav
        .update(if nav.is_changing() { 0.0 } else { DT })
        .unwrap()
        .contains(&Event::Arrived(walker))
    {
        farthest = farthest.max(nav.pose(walker).unwrap().at[2]);
    }
    assert!(farthest > 15.2, "{farthest}");
}

#[test]
fn ground_and_solids_stand_upright_whichever_way_the_axes_run() {
    for (up, flip_rows) in [(Up::Y, false), (Up::Y, true), (Up::Z, false), (Up::Z, true)] {
        let mut spec = spec();
        (spec.space.up, spec.space.flip_rows, spec.space.units_per_metre) = (up, flip_rows, 100.0);
        let point =
            |x, along, height| if up == Up::Y { [x, height, along] } else { [x, along, height] };
        let slope = Geometry::heightfield(&[0.0, 100.0, 400.0, 500.0], 2, [2000.0; 2]).unwrap();
        let (mut nav, axis) = (empty(spec, 9000.0), if up == Up::Y { 1 } else { 2 });
        nav.add_source(slope.clone()).unwrap();
        nav.add_source(Source::new(slope).turned(axis, 180.0).at(point(-100.0, 0.0, 0.0))).unwrap();
        let tower = Geometry::cylinder(300.0, 2000.0).unwrap();
        nav.add_source(Source::new(tower).at(point(1000.0, 1000.0, 0.0))).unwrap();
        nav.commit().unwrap();
        let mut height =
            |x, along| nav.queries().ground_height(point(x, along, 600.0)).unwrap().unwrap();
        assert!((height(200.0, 1500.0) - 310.0).abs() < 4.0, "{up:?} {flip_rows}");
        assert!((height(-300.0, -1500.0) - 310.0).abs() < 4.0, "{up:?} {flip_rows}");
        let inside = nav.queries().snap(point(1000.0, 1000.0, 250.0), Some(50.0)).unwrap();
        assert!(inside.is_none_or(|at| at[axis] > 900.0), "{up:?} {flip_rows}: {inside:?}");
    }
}

#[test]
fn bad_geometry_is_refused_by_name_and_changes_nothing() {
    let (nan, corners) = (f32::NAN, [[0.0; 3], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]);
    for (result, cause) in [
        (Geometry::mesh(&[[0.0, nan, 0.0]; 3], &[[0, 1, 2]]), "vertex 0"),
        (Geometry::mesh(&corners, &[[0, 1, 3]]), "triangle 0"),
        (Geometry::heightfield(&[0.0, 0.0, nan, 0.0], 2, [1.0; 2]), "height 2"),
        (Geometry::heightfield(&[0.0; 5], 2, [1.0; 2]), "whole rows"),
        (Geometry::cuboid([1.0, 0.0, 1.0]), "side is 0"),
    ] {
        assert!(result.unwrap_err().to_string().contains(cause), "{cause}");
    }
    let (mut nav, floor) = (empty(spec(), 2000.0), block([0.0, -1.0, 0.0], [9.0, 0.0, 9.0]));
    for (source, cause) in [
        (floor.clone().at([1999.0, 0.0, 0.0]), "`extent`"),
        (floor.clone().at([f64::NAN; 3]), "finite"),
        (floor.clone().of("lava"), "no terrain \"lava\""),
        (block([-1500.0; 3], [1500.0; 3]), "the most in play"),
    ] {
        assert!(nav.add_source(source).unwrap_err().to_string().contains(cause), "{cause}");
    }
    assert!(!nav.is_changing());

    nav.add_source(floor).unwrap();
    nav.add_source(Geometry::mesh(&corners, &[[0, 0, 1], [2, 2, 2]]).unwrap()).unwrap();
    nav.commit().unwrap();
    let shelf = |n: u8| block([2.0, f64::from(n) * 3.0, 2.0], [5.0, f64::from(n) * 3.0 + 0.1, 5.0]);
    let shelves = Vec::from_iter((1..20).map(|n| nav.add_source(shelf(n)).unwrap()));
    assert!(nav.commit().unwrap_err().to_string().contains("15 floors"));
    nav.commit().unwrap();
    assert!(nav.remove_source(shelves[0]).is_err());
    assert_eq!(nav.queries().ground_height([3.0, 50.0, 3.0]).unwrap().unwrap_or(0.0), 0.0);
}

#[test]
fn a_save_holds_each_mesh_once_and_fits_other_cells() {
    let (mut nav, mut rng) = (empty(spec(), 40.0), Rng::with_seed(1));
    let post = Source::new(Geometry::cylinder(0.5, 6.0).unwrap());
    nav.add_source(hills(&mut rng, 1.0)).unwrap();
    let first = nav.add_source(post.clone().at([2.0, 0.0, 16.0])).unwrap();
    let one = nav.save_to_bytes(&[]).unwrap().len();
    for x in 3..32 {
        nav.add_source(post.clone().at([x.into(), 0.0, 16.0])).unwrap();
    }
    nav.add_obstacle(Volume::cuboid([0.5, 0.0, 16.0], [1.0, 6.0, 1.0])).unwrap();
    let save = nav.save_to_bytes(&[]).unwrap();
    assert!(save.len() < one + 30 * 200);
    for cell_size in [0.25, 0.125] {
        let mut spec = spec();
        spec.cell_size = cell_size;
        let (mut later, ends) = (empty(spec, 40.0), [[9.0, 2.0, 5.0], [9.0, 2.0, 25.0]]);
        assert_eq!(later.load_from_bytes(&save).unwrap().misfits, []);
        assert_eq!(status(&mut later, ends[0], ends[1]), Status::Unreachable);
        later.remove_source(first).unwrap();
        let walker = later.add_agent(ends[0], Agent::new(4.0)).unwrap();
        later.go(walker, ends[1]).unwrap();
        until(&mut later, walker, Event::Arrived);
        assert_at(&later, walker, ends[1], 3.0);
    }
}

/// An OBJ of named boxes.
fn boxes(all: &[(&str, [[f64; 3]; 2])]) -> String {
    let object = |(name, ends): &(&str, [[f64; 3]; 2])| {
        let corner = |bits: usize| [0, 1, 2].map(|axis| ends[bits >> axis & 1][axis]);
        let vertices: String =
            (0..8).map(corner).map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect();
        let faces = "f -8 -4 -2 -6\nf -7 -5 -1 -3\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -6 -5 -7\nf -4 -3 -1 -2";
        format!("o {name}\n{vertices}{faces}\n")
    };
    all.iter().map(object).collect()
}

fn bake_toml(folder: &Path, name: &str, sources: &str) -> World {
    let head =
        "name = 'keep'\ncell_size = 0.25\norigin = [0, 0, 0]\nextent = [[-9, -9], [50, 50]]\n";
    let file = folder.join(name).with_extension("toml");
    std::fs::write(&file, format!("{head}{sources}\n[profile.default]\nradius = 0.3")).unwrap();
    let level = worldnav::import::open(&file).unwrap();
    nav_stream::bake(&level.source, &level.spec, &folder.join(name), &Default::default()).unwrap();
    World::open(folder.join(name)).unwrap()
}

/// Writes a slope, a keep with a gate in its wall and a roof over that, and a map.
fn write_keep(folder: &Path) {
    let samples = (0..33 * 33u16).flat_map(|n| (n % 33 * 40).to_le_bytes());
    std::fs::write(folder.join("slope.r16"), Vec::from_iter(samples)).unwrap();
    let keep = boxes(&[
        ("Wall", [[15.0, -1.0, 0.0], [16.0, 4.0, 14.0]]),
        ("Gate", [[15.0, -1.0, 14.0], [16.0, 4.0, 18.0]]),
        ("Wall.001", [[15.0, -1.0, 18.0], [16.0, 4.0, 32.2]]),
        ("Roof", [[13.0, 4.0, 10.0], [18.0, 4.3, 22.0]]),
    ]);
    std::fs::write(folder.join("keep.obj"), keep).unwrap();
    let rows = "........\n.@@@@.S.\n........\n".repeat(3);
    std::fs::write(folder.join("cave.map"), format!("type octile\nheight 9\nwidth 8\nmap\n{rows}"))
        .unwrap();
}

const SLOPE: &str = "[[source]]\npath = 'slope.r16'\nheight_range = [0, 100]\nspacing = [1, 1]\n";
const KEEP: &str = "[[source]]\npath = 'keep.obj'\n";

#[test]
fn a_removed_gate_opens_the_wall_and_leaves_the_roof() {
    let folder = tempfile::tempdir().unwrap();
    write_keep(folder.path());
    let world = bake_toml(folder.path(), "whole", &format!("{SLOPE}{KEEP}removable = ['Gate']"));
    let breached =
        bake_toml(folder.path(), "open", &format!("{SLOPE}{KEEP}parts = {{ Gate = 'ignore' }}"));
    assert!(world.verify(1).is_ok());
    let script = r#"
        {"op":"path","from":[5,1,16],"to":[25,2,16]}
        {"op":"remove","id":"Gate"}
        {"op":"tick","dt":0.1}
        {"op":"path","from":[5,1,16],"to":[25,2,16]}
        {"op":"path","from":[15,4.3,11],"to":[15,4.3,21]}
        {"op":"save","file":FILE}
        {"op":"switch","id":"Gate","enabled":true}
        {"op":"commit"}
        {"op":"path","from":[5,1,16],"to":[25,2,16]}
        {"op":"load","file":FILE}"#;
    let script = script.replace("FILE", &json!(folder.path().join("save")).to_string());
    let (said, failures) = replies(world.clone(), &script);
    assert_eq!(failures, 0, "{said:?}");
    let statuses = [0, 3, 4, 8].map(|line| said[line]["status"].as_str().unwrap());
    assert_eq!(statuses, ["unreachable", "found", "found", "unreachable"]);
    assert_eq!(differences([&world, &breached], YARD), []);
}

#[test]
fn the_op_adds_what_a_bake_of_the_same_tables_has() {
    let folder = tempfile::tempdir().unwrap();
    write_keep(folder.path());
    let tables = format!(
        "{SLOPE}[[source]]\npath = 'cave.map'\nat = [-20, -20]\n{KEEP}rotation = 7\noffset = [1, 0, 2]"
    );
    let (bake, world) =
        (bake_toml(folder.path(), "all", &tables), bake_toml(folder.path(), "none", ""));
    let file = |name| folder.path().join(name);
    let sources = [
        ("keep", json!({ "path": file("keep.obj"), "offset": [9, 0, 0] })),
        ("land", json!({ "path": file("slope.r16"), "height_range": [0, 100], "spacing": [1, 1] })),
        ("cave", json!({ "path": file("cave.map"), "at": [-20, -20] })),
        ("keep", json!({ "path": file("keep.obj"), "rotation": 7, "offset": [1, 0, 2] })),
        ("typo", json!({ "path": file("keep.obj"), "spacing": [1, 1] })),
    ];
    let lines =
        sources.map(|(id, source)| json!({ "op": "add_source", "id": id, "source": source }));
    let script = lines.map(|line| format!("{line}\n{{\"op\":\"commit\"}}\n")).concat();
    let (said, failures) = replies(world.clone(), &script);
    assert!(failures == 1 && said[8]["message"].to_string().contains("`spacing`"), "{said:?}");
    assert_eq!(differences([&world, &bake], YARD.grown(30)), []);
}

#[test]
fn stairs_of_boxes_that_all_but_touch_are_climbed() {
    let mut spec = WorldSpec::new("stairs");
    (spec.cell_size, spec.profiles[0].body.max_step) = (0.25, 0.3);
    let mut nav = empty(spec, 20.0);
    nav.add_source(block([0.0, -1.0, 0.0], [10.0, 0.0, 4.0])).unwrap();
    for step in (1..=5).map(f64::from) {
        let x = 3.0 + 0.3 * step;
        nav.add_source(block([x, 0.0, 1.0], [x + 0.2999, 0.2 * step, 3.0])).unwrap();
    }
    nav.add_source(block([4.8, 0.0, 1.0], [8.0, 1.0, 3.0])).unwrap();
    nav.commit().unwrap();
    let [below, above] = [[1.0, 0.0, 2.0], [7.0, 1.0, 2.0]];
    assert_eq!(
        [status(&mut nav, below, above), status(&mut nav, above, below)],
        [Status::Found; 2]
    );
}
