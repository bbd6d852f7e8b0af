//! Tiled's JSON format.

use crate::support::Folder;
use crate::tiled::{TILESET, layer, map};
use serde_json::{Value, json};

pub(crate) fn document(tileset: Value) -> String {
    let square = [[0, 0], [16, 0], [16, 16], [0, 16]].map(|[x, y]| json!({ "x": x, "y": y }));
    let objects = json!([
        { "x": 16, "y": 16, "width": 0, "height": 0, "polygon": square },
        { "x": 40, "y": 24, "width": 0, "height": 0, "point": true },
    ]);
    let walls = json!({ "type": "objectgroup", "name": "Walls", "objects": objects });
    json!({
        "type": "map", "orientation": "orthogonal", "infinite": false,
        "width": 4, "height": 2, "tilewidth": 16, "tileheight": 16, "tilesets": [tileset],
        "layers": [
            { "type": "tilelayer", "name": "a", "width": 4, "height": 2, "data": [1, 2, 3, 4, 0, 0, 0, 0] },
            { "type": "group", "name": "b", "offsetx": -16, "layers": [walls] },
        ],
    })
    .to_string()
}

#[test]
fn maps_and_tilesets_of_any_age_mix_with_xml() {
    let shapes = json!({ "objects": [{ "x": 8, "y": 0, "width": 8, "height": 8 }] });
    let new = json!({ "tilewidth": 16, "tileheight": 16, "tiles": [
        { "id": 1, "properties": [{ "name": "physics", "type": "class", "value": { "solid": true } }] },
        { "id": 2, "objectgroup": shapes },
        { "id": 3, "properties": [{ "name": "terrain", "type": "string", "value": "swamp" }] },
    ] });
    let old = json!({
        "firstgid": 1, "tilewidth": 16, "tileheight": 16, "tiles": { "2": { "objectgroup": shapes } },
        "tileproperties": { "1": { "collides": true }, "2": { "a": 1 }, "3": { "terrain": "swamp" } },
    });
    let folder = Folder::new();
    folder.write("t.tsx", TILESET).write("sets/t.tsj", new.to_string());
    let external = |name| json!({ "firstgid": 1, "source": name });
    for (name, tileset) in
        [("a.tmj", external("t.tsx")), ("a.tmj", external("sets/t.tsj")), ("a.json", old)]
    {
        assert_eq!(folder.write(name, document(tileset)).open(name).rows(), [".@@S", "@..."]);
    }
    let xml = map([4, 1], &layer("a", [4, 1], "1,2,3,4")).replace("t.tsx", "t.tsj");
    assert_eq!(folder.write("a.tmx", xml).open("a.tmx").rows(), [".@@S"]);
    folder.write("a.json", "{\"width\": 3}").refuses("a.json", &["no Tiled map"]);
}
