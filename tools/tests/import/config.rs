//! `world.toml`.

use crate::support::{Folder, map_text, source};
use nav_core::{Cell, Rect};

fn with_field() -> Folder {
    let folder = Folder::new();
    folder.write("field.map", map_text(&["......", "..@...", "......"]));
    folder
}

#[test]
fn a_later_source_overwrites_an_earlier_one() {
    let folder = with_field();
    folder.write("pond.map", map_text(&["WS", "@."]));
    let level = folder.world(
        &(source("field.map", "at = [-1, 0]")
            + &source("pond.map", "at = [0, 0]")
            + &source("pond.map", "at = [6, 2]")),
    );
    assert_eq!(level.patch.rect(), Rect::new(-1, 0, 7, 3));
    assert_eq!(level.rows(), [".WS...@@@", ".@....@@@", "......@WS", "@@@@@@@@."]);
    assert_eq!((level.level.spec.name.as_str(), level.level.spec.cell_size), ("world", 1.0));
}

#[test]
fn profiles_links_and_markers_reach_the_description() {
    let keys = r#"
        [terrain]
        road = 0.5
        [profile.cart]
        radius = 1.5
        costs = { swamp = "blocked", water = 9, road = 0.25 }
        link_kinds = ["ferry"]
        [profile.default]
        max_slope = 30
        [[link]]
        from = [0, 0]
        to = [4, 0, 1]
        kind = "ladder"
        two_way = true
        [[marker]]
        name = "gate"
        at = [0, 0]
        [[marker]]
        name = "well"
        at = [5, 2]
        reachable_from = "gate"
        profiles = ["cart"]"#;
    let spec = with_field().source("field.map", keys).level.spec;
    let [default, cart] = &spec.profiles[..] else { panic!("{:?}", spec.profiles) };
    assert_eq!((default.body.max_slope, default.costs["road"]), (30.0, 0.5));
    assert_eq!((cart.body.max_slope, cart.body.radius), (45.0, 1.5));
    assert_eq!(cart.costs.values().copied().collect::<Vec<_>>(), [0.25, f64::INFINITY, 9.0]);
    let link = &spec.links[0];
    assert_eq!((link.to, link.cost, link.two_way), (Cell::new(4, 0).on(1), 4.0, true));
    assert!(default.may_take(link) && !cart.may_take(link));
    assert_eq!(spec.marker("well").unwrap().reachable_from, ["gate"]);
}

#[test]
fn volumes_repaint_ground_and_open_walls_only_when_asked() {
    let folder = with_field();
    let volume = |keys: &str| folder.source("field.map", &format!("[[volume]]\n{keys}"));
    assert_eq!(
        volume("rect = [1, 1, 99999, 1]\nterrain = 'road'").rows(),
        ["......", ".r@rrr", "......"]
    );
    assert_eq!(volume("rect = [2, 1, 2, 1]\nterrain = 'swamp'\nfill = true").rows()[1], "..S...");
    assert_eq!(
        volume("circle = [5, 1, 0.5]\nterrain = 'blocked'").rows(),
        ["....@@", "..@.@@", "......"]
    );
    let dear = volume("polygon = [[0, 0], [6, 0], [6, 3], [0.2, 2.9]]\ncost = 3");
    assert_eq!(dear.cost([0, 0], [5, 0]), Some(15.0));
}

#[test]
fn windows_paths_work_however_they_are_quoted() {
    let folder = Folder::new();
    folder.write("maps/new/town.map", map_text(&[".S"]));
    for path in [r#""maps\new\town.map""#, r#""maps\\new\\town.map""#, r"'.\maps\new\town.map'"] {
        assert_eq!(
            folder.world(&format!("\u{FEFF}[[source]]\r\npath = {path}\r\n")).rows(),
            [".S"]
        );
    }
}

#[test]
fn a_path_in_another_case_works_as_it_does_on_windows() {
    let folder = Folder::new();
    folder.write("Maps/Café.map", map_text(&[".S"])).write("Maps/Row_0.map", map_text(&["S."]));
    assert_eq!(folder.source(r"maps\CAFÉ.MAP", "").rows(), [".S"]);
    assert_eq!(folder.source("MAPS/row_{x}.map", "").rows(), ["S."]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_windows_path_that_cannot_work_names_the_cure() {
    let folder = with_field();
    folder.write("FIELD.map", map_text(&["S"]));
    assert_eq!(folder.source("FIELD.map", "").rows(), ["S"]);
    folder.refuses_world(&source("Field.map", ""), &["case counts", "FIELD.map or ", "field.map"]);
    for path in [r"C:\Levels\field.map", "C:/Levels/land_{x}.map"] {
        folder.refuses_world(&source(path, ""), &["C: is a Windows drive", "relative to"]);
    }
}

#[test]
fn mistakes_are_named() {
    let folder = with_field();
    for (keys, words) in [
        ("colour = 1", ["line 3", "unknown key `colour`"]),
        ("[profile.cart]\nraduis = 1", ["line 4", "`raduis`"]),
        ("[[links]]", ["line 3", "`links`"]),
        ("height_range = [0, 1]", ["line 3", "`height_range` doesn't apply"]),
        ("at = [1]", ["line 3", "[x, y]"]),
        ("at = [1, 2]\nat = [1, 2]", ["line 4", "duplicate key (in `at = [1, 2]`)"]),
        ("at = [2147000000, 0]", ["world.toml", "from zero"]),
        ("height = nan", ["line 3", "finite"]),
        ("[profile.a]\ncosts = { swmap = 2 }", ["world.toml", "swmap"]),
        ("[profile.a]\ncosts = { swamp = -1 }", ["world.toml", "-1"]),
        ("[profile.a]\nradius = -1", ["world.toml", "radius"]),
        ("[[volume]]\nrect = [0, 0, 1, 1]", ["line 3", "`terrain` or a `cost`"]),
        ("[[volume]]\nrect = [0, 0, 1, 1, 1]", ["line 4", "expected 4 numbers"]),
        ("[[volume]]\nrect = [50, 0, 51, 1]\ncost = 2", ["line 3", "outside the world"]),
        ("[[marker]]\nname = 'a'\nat = [0, 0]\nreachable_from = 'b'", ["\"b\"", "no marker"]),
        ("[[marker]]\nname = 'a'\nat = [6, 0]", ["world.toml: line 3", "[6, 0] lies outside"]),
        (
            "[[link]]\nfrom = [0, 0]\nto = [1, 0]\n[[link]]\nfrom = [0, 0]\nto = [0, 3]",
            ["world.toml: line 6", "[0, 3] lies outside"],
        ),
        ("[[link]]\nfrom = [0, 0]\nto = [1, 0]\ncost = -1", ["world.toml: line 3", "costs -1"]),
        ("height = '2'", ["line 3, column 10", "expected a number"]),
        ("[[source]]\npath = 'gone.map'", ["gone.map", "no such file"]),
        ("[[source]]\npath = 'field.map'\nat = [9000000, 0]", ["world.toml", "limit is 4194304"]),
    ] {
        folder.refuses_world(&source("field.map", keys), &words);
    }
    folder.refuses_world("[source]\npath = 'field.map'", &["line 1", "[[double brackets]]"]);
    folder.refuses_world("name = 'a'", &["no source"]);
    folder.refuses_world(&format!("cell_size = 0\n{}", source("field.map", "")), &["cell_size"]);
    folder.write("a.jpg", "").refuses("a.jpg", &["a.jpg", "ending"]);
}

#[test]
fn fingerprints_follow_content_and_settings_but_not_paths() {
    let (near, far) = (Rect::new(0, 0, 31, 31), Rect::new(96, 0, 127, 31));
    let fingerprints = |name: &str, row: &str, keys: &str| {
        let folder = with_field();
        folder.write(name, map_text(&[row]));
        let level = folder.world(&(source("field.map", "") + &source(name, keys)));
        [near, far].map(|area| level.fingerprint(area))
    };
    let before = fingerprints("a.map", ".@", "at = [100, 0]");
    assert_eq!(before, fingerprints("b/c.map", ".@", "at = [100, 0]"));
    for (row, keys) in [
        ("@.", "at = [100, 0]"),
        (".@", "at = [101, 0]"),
        (".@", "at = [100, 0, 1]"),
        (".@", "at = [100, 0]\nflip_x = true"),
        (".@", "at = [100, 0]\nheight = 2"),
        (".@", "at = [100, 0]\n[[volume]]\nrect = [100, 0, 100, 0]\ncost = 2"),
    ] {
        let after = fingerprints("a.map", row, keys);
        assert!(after[0] == before[0] && after[1] != before[1], "{row} {keys}");
    }
}

#[test]
fn a_level_with_nothing_walkable_says_why() {
    let folder = with_field();
    folder.source("field.map", "[profile.default]\nradius = 4").assert_unwalkable("radius");
    folder.write("a.map", map_text(&["@T"])).open("a.map").assert_unwalkable("only . G and S");
    folder.write("a.map", map_text(&["WW"])).open("a.map").assert_unwalkable("give water a cost");
}

#[test]
fn invalid_bytes_matter_in_a_name_and_not_in_a_comment() {
    let folder = Folder::new();
    folder.write("a.map", map_text(&[".."]));
    let comment = [b"# caf\xE9\n", source("a.map", "").as_bytes()].concat();
    assert_eq!(folder.write("a.toml", &comment).open("a.toml").rows(), [".."]);
    for name in [&b"[terrain]\n'caf\xE9' = 2"[..], b"[[source]]\npath = 'caf\xE9.map'"] {
        folder.write("a.toml", [&comment, name].concat());
        folder.refuses("a.toml", &["line 6", "save the file as UTF-8"]);
    }
}
