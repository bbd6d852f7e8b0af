//! 3D levels: making one, paths between points, and what the bake says of narrow openings.

use crate::support::Studio;
use serde_json::json;

/// A hut of 6 × 6 m on a slab, with a door in its wall at x = 10.
fn hut(door: f64) -> Studio {
    let [left, right] = [-door, door].map(|side| 13.0 + side / 2.0);
    let boxes = [
        [[0.0, -1.0, 0.0], [24.0, 0.0, 24.0]],
        [[10.0, 0.0, 10.0], [10.3, 3.0, left]],
        [[10.0, 0.0, right], [10.3, 3.0, 16.0]],
        [[15.7, 0.0, 10.0], [16.0, 3.0, 16.0]],
        [[10.0, 0.0, 10.0], [16.0, 3.0, 10.3]],
        [[10.0, 0.0, 15.7], [16.0, 3.0, 16.0]],
        [[10.0, 3.0, 10.0], [16.0, 3.2, 16.0]],
    ];
    let mut obj = String::new();
    for ends in boxes {
        for bits in 0..8 {
            let [x, y, z] = [0, 1, 2].map(|axis| ends[bits >> axis & 1][axis]);
            obj += &format!("v {x} {y} {z}\n");
        }
        obj += "f -8 -4 -2 -6\nf -7 -5 -1 -3\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -6 -5 -7\nf -4 -3 -1 -2\n";
    }
    let studio = Studio::empty();
    studio.write("hut.obj", obj);
    studio
}

/// The bake's messages, and whether one can then walk into the hut.
fn bake(studio: &Studio, cell_size: &str, tables: &str) -> (String, bool) {
    let sources = "[[source]]\npath = 'hut.obj'\n[profile.default]\nradius = 0.3";
    studio.write("world.toml", format!("cell_size = {cell_size}\n{sources}\n{tables}"));
    let messages = studio.call("bake world.toml -o world").success().stderr;
    let reply =
        studio.call("route world --from point:3,0,3 --to point:13,0,13 --json").success().json();
    (messages, reply["status"] == "found")
}

#[test]
fn the_bake_names_a_room_that_finer_cells_would_open_and_the_size_that_does() {
    for (door, coarse, fine) in [(0.8, "0.25", "0.125"), (0.8, "1", "0.125"), (1.0, "0.5", "0.25")]
    {
        let studio = hut(door);
        let (messages, is_open) = bake(&studio, coarse, "");
        assert!(!is_open && messages.contains("m² of floor round [1"), "{messages}");
        assert!(messages.contains(&format!("cell_size = {fine} opens it")), "{messages}");
        let place = messages.split("opening at ").nth(1).and_then(|rest| rest.split(" is").next());
        let [x, _, z]: [f64; 3] = serde_json::from_str(place.unwrap()).unwrap();
        assert!((x - 10.15).abs() < 1.0 && (z - 13.0).abs() < 1.0, "{messages}");
        let (messages, is_open) = bake(&studio, fine, "");
        assert!(is_open && !messages.contains("warning"), "{messages}");
    }
}

#[test]
fn a_room_that_no_cells_would_open_is_not_named() {
    let blocked = "[[volume]]\nrect = [38, 40, 42, 63]\nterrain = 'blocked'";
    for (door, cell_size, tables) in [(0.5, "0.25", ""), (0.0, "1", ""), (0.8, "0.25", blocked)] {
        let (messages, is_open) = bake(&hut(door), cell_size, tables);
        assert!(!is_open && !messages.contains("warning"), "{messages}");
    }
}

#[test]
fn auto_picks_cells_that_suit_the_body_and_the_doors() {
    for (door, size) in [(1.2, 0.25), (0.8, 0.125)] {
        let (messages, is_open) = bake(&hut(door), "'auto'", "");
        assert!(is_open && messages.contains(&format!("chose cell_size = {size},")), "{messages}");
    }
    let studio = hut(1.0);
    studio.write("flat.r16", [0; 18]);
    for (tables, cause) in [
        ("[[source]]\npath = 'flat.r16'", "give it a `spacing`"),
        ("[[marker]]\nname = 'door'\nat = [40, 52]", "not in cells"),
    ] {
        studio.write(
            "world.toml",
            format!("cell_size = 'auto'\n[[source]]\npath = 'hut.obj'\n{tables}"),
        );
        studio.call("bake world.toml -o world").failure(1, cause);
    }
}

#[test]
fn a_route_between_points_is_the_op_path() {
    let studio = hut(1.2);
    bake(&studio, "0.25", "[[marker]]\nname = 'hearth'\nat = { engine = [14, 0, 14] }");
    let words = "route world --from point:3.1,0,-0.2 --to point:13,0,12 --follow-ground --json";
    let op =
        json!({"op": "path", "from": [3.1, 0, -0.2], "to": [13, 0, 12], "follow_ground": true});
    assert_eq!(studio.call(words).success().replies(), studio.script(&op.to_string()));

    let text =
        studio.call("route world --from point:3,0,3 --to marker:hearth --png way.png").success();
    assert!(
        text.stdout.contains("found") && text.stdout.contains("[3.000, 0.000, 3.000]"),
        "{text:?}"
    );
    assert!(std::fs::read(studio.path("way.png")).unwrap().starts_with(b"\x89PNG"));
    studio.call("route world --from 3.5,0,3 --to 9,9").failure(2, "point:X,Y,Z");
    studio.call("route world --from point:3,0,3 --to 9,9 --mode exact").failure(1, "--mode");
}

#[test]
fn a_generated_valley_is_a_level_like_any_other() {
    let studio = Studio::empty();
    studio.write("own.r16", (0..50).collect::<Vec<u8>>());
    let made =
        studio.call("generate -o world --valley level --size 400 --heights own.r16").success();
    assert!(!made.stderr.contains("warning"), "{made:?}");
    studio.call("bake level/world.toml -o again").success();
    let [first, second] =
        ["world", "again"].map(|it| std::fs::read(studio.path(it).join("manifest.bin")).unwrap());
    assert_eq!(first, second);
    studio.call("generate -o world --valley level --size 100").failure(1, "--size from 384");
    studio
        .call("generate -o world --valley level --heights level/world.toml")
        .failure(1, "no square");
}
