//! Places in the engine's coordinates.

use crate::support::{CENTIMETRES, Folder, Imported, grey_png, map_text, raw, source};
use nav_core::{Cell, Terrain};
use worldnav::generate::valley::{Hills, Valley};

/// A floor from -10 to 10 at height 2, a wall along x = 0 to 0.2, and a deck at height 5 over x > 4.
fn yard(cell_size: f64, tables: &str) -> Imported {
    let level =
        |x: f64, y: f64| format!("v {x} {y} -10\nv {x} {y} 10\nv 10 {y} 10\nv 10 {y} -10\n");
    let upright = |x: f64| format!("v {x} 2 -10\nv {x} 2 10\nv {x} 9 10\nv {x} 9 -10\n");
    let quads = [level(-10.0, 2.0), level(4.0, 5.0), upright(0.0), upright(0.2)];
    let folder = Folder::new();
    folder.write("yard.obj", quads.map(|quad| quad + "f -4 -3 -2 -1\n").concat());
    let mesh = source("yard.obj", "[profile.default]\nradius = 0.4");
    folder.world(&format!("cell_size = {cell_size}\n{mesh}{tables}"))
}

fn position(level: &Imported, cell: Cell) -> [f64; 3] {
    let height = level.patch.get(cell).height.unwrap();
    level.level.spec.transform().to_engine(cell.centre(), height.into())
}

#[test]
fn a_new_cell_size_moves_nothing() {
    let tables = "[[link]]\nfrom = { engine = [-0.1, 2, 3] }\nto = { engine = [7, 5, 3] }\n\
                  cost = { engine = 6 }\n\
                  [[marker]]\nname = 'below'\nat = { engine = [7, 2.9, 3] }\n\
                  [[volume]]\ncircle = { engine = [7, -5, 2] }\nheights = { engine = [4, 6] }\n\
                  terrain = 'swamp'";
    for cell_size in [0.1, 0.25, 0.5] {
        let level = yard(cell_size, tables);
        let (spec, transform) = (&level.level.spec, level.level.spec.transform());
        let is_near = |cell, expected: [f64; 3]| {
            let found = position(&level, cell);
            assert!((0..3).all(|i| (found[i] - expected[i]).abs() < cell_size + 0.05), "{found:?}");
        };
        // The link's start has left the wall, on its own side.
        is_near(spec.links[0].from, [-0.5, 2.0, 3.0]);
        is_near(spec.links[0].to, [7.0, 5.0, 3.0]);
        is_near(spec.markers[0].at, [7.0, 2.0, 3.0]);
        assert_eq!(spec.links[0].cost, 6.0 / cell_size);
        let terrain =
            |x, layer| level.patch.get(transform.to_point([x, 0.0, -5.0]).cell().on(layer)).terrain;
        assert_eq!([terrain(8.8, 1), terrain(9.6, 1)], [Terrain::SWAMP, Terrain::GROUND]);
        assert_eq!(terrain(8.8, 0), Terrain::GROUND);
    }
}

#[test]
fn a_cell_that_is_too_near_a_wall_snaps_too() {
    let level = yard(0.25, "[[link]]\nfrom = [38, 20]\nto = [60, 20]");
    let link = &level.level.spec.links[0];
    assert_eq!((link.from, link.to), (Cell::new(37, 20), Cell::new(60, 20)));
}

#[test]
fn a_link_that_nobody_can_take_is_reported_with_its_line() {
    let ends = "from = { engine = [-5, 2, 0] }\nto = { engine = [2, 2, 0] }";
    let pond = "[[volume]]\nrect = { engine = [-8, -3, -2, 3] }\nterrain = 'water'";
    yard(0.25, &format!("[[link]]\n{ends}\n{pond}"))
        .assert_note("line 6, column 1: no body fits within 1 m of [-5.0, 2.0, 0.0]");
    yard(0.25, "[[marker]]\nname = 'tower'\nat = { engine = [2, 30, 2] }")
        .assert_note("no body fits within 1 m of [2.0, 30.0, 2.0]");
    yard(0.25, &format!("link_kinds = 'ladder'\n[[link]]\n{ends}\nkind = 'lader'"))
        .assert_note("line 7, column 1: no profile's `link_kinds` has \"lader\"");
}

#[test]
fn volumes_follow_the_axes_and_units_of_the_engine() {
    let folder = Folder::new();
    folder.write("field.map", map_text(&["......"; 4]));
    let rows = |space: &str, shape: &str| {
        let volume = format!("[[volume]]\n{shape}\nterrain = 'swamp'");
        folder.world(&format!("{space}\n{}", source("field.map", &volume))).rows()
    };
    let unreal = "up = 'z'\nunits_per_metre = 100\nflip_rows = true\norigin = [-100, 400, 0]";
    let corner = ["......", "......", "SSS...", "SSS..."];
    assert_eq!(rows(unreal, "rect = { engine = [-100, 0, 200, 200] }"), corner);
    assert_eq!(
        rows(unreal, "polygon = { engine = [[-100, 0], [200, 0], [200, 200], [-100, 200]] }"),
        corner
    );
    assert_eq!(rows(unreal, "centre = [50, 100, 0]\nsize = [200, 300, 50]\ndegrees = 90"), corner);
    // Anticlockwise from above, +X turns towards +Y where Z is up, and towards -Z where Y is.
    let rising = ["...SS.", "..SSS.", ".SSS..", ".SS..."];
    assert_eq!(rows(unreal, "centre = [200, 200, 0]\nsize = [450, 20, 50]\ndegrees = 45"), rising);
    assert_eq!(rows("", "centre = [3, 0, 2]\nsize = [4.5, 1, 0.2]\ndegrees = 45"), rising);
    assert_eq!(rows("", "centre = [3, 2, 2]\nsize = [4, 1, 4]"), ["......"; 4]);
}

#[test]
fn faulty_places_are_refused() {
    let folder = Folder::new();
    folder.write("field.map", map_text(&["......"; 4]));
    for (table, words) in [
        ("[[marker]]\nname = 'a'\nat = { engine = [9, 0, 1] }", "[9.0, 0.0, 1.0] lies outside"),
        ("[[marker]]\nname = 'a'\nat = { engine = [1, 1] }", "expected 3 numbers, found 2"),
        ("[[marker]]\nname = 'a'\nat = { world = [1, 0, 1] }", "expected `engine`"),
        ("[[volume]]\ncentre = [1, 0, 1]\ncost = 2", "both `centre` and `size`"),
    ] {
        folder.refuses_world(&source("field.map", table), &["line ", words]);
    }
}

#[test]
fn a_generated_valley_has_floors_at_its_named_spots() {
    let (folder, valley) = (Folder::new(), Valley::new(3, Hills::random(3, 96, 200.0)));
    valley.write(&folder.path(""), 0.5).unwrap();
    let level = folder.open("world.toml");
    let village = &valley.villages[0];
    let homes = village.houses.iter().flat_map(|house| [house.street, house.room, house.upstairs]);
    for spot in homes.chain([village.square, village.deck]) {
        let cell = level.level.spec.transform().to_point(spot).cell();
        let floors = level.floors(cell.x, cell.y);
        assert!(floors.iter().any(|&cm| (f64::from(cm) - spot[1] * 100.0).abs() < 2.0), "{spot:?}");
    }
    assert!(level.rows().iter().any(|row| row.contains("rrrrrrr")));
}

#[test]
fn sources_stay_at_their_positions() {
    let folder = Folder::new();
    folder.write("ramp.r16", raw([9, 9], |x, _| 50 * x));
    folder.write("pond.png", grey_png(2, &[0; 4]));
    folder.write("deck.obj", "v 0 0 0\nv 0 0 2\nv 2 0 2\nv 2 0 0\nf 1 2 3 4");
    let sources = [
        source(
            "ramp.r16",
            &format!("{CENTIMETRES}\nspacing = [2, 2]\nat = {{ engine = [100, 7, -50] }}"),
        ),
        source("pond.png", "spacing = [2, 2]\ndark = 'swamp'\nat = { engine = [104, 0, -46] }"),
        source("deck.obj", "at = { engine = [110, 20, -40] }"),
    ];
    for world in ["cell_size = 0.25", "cell_size = 0.6", "cell_size = 0.3\norigin = [1, 2, 3]"] {
        let level = folder.world(&format!("{world}\n{}", sources.concat()));
        let cell = |x, z| level.level.spec.transform().to_point([x, 0.0, z]).cell();
        let [x, y, _] = position(&level, cell(109.0, -45.0));
        assert!((y - 7.0 - (x - 100.0) / 4.0).abs() < 1e-3, "{world}: {y} at {x}");
        let is_swamp = |x| level.patch.get(cell(x, -44.0)).terrain == Terrain::SWAMP;
        assert_eq!(
            [103.3, 104.7, 107.3, 108.7].map(is_swamp),
            [false, true, true, false],
            "{world}"
        );
        assert_eq!(position(&level, cell(111.0, -39.0).on(1))[1], 20.0);
    }
}
