//! Tiled maps.

use crate::support::{Folder, Imported, source};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use nav_core::Rect;
use std::io::Read;

/// Tile 1 is plain, 2 collides, 3 has a shape in its top right quarter, and 4 is swamp.
pub(crate) const TILESET: &str = r#"<tileset name="t" tilewidth="16" tileheight="16" tilecount="4" columns="4">
 <image source="missing.png"/>
 <tile id="1"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="2"><objectgroup><object id="1" x="8" y="0" width="8" height="8"/></objectgroup></tile>
 <tile id="3"><properties><property name="terrain" value="swamp"/></properties></tile>
</tileset>"#;

pub(crate) fn map([width, height]: [u32; 2], layers: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" width="{width}" height="{height}" tilewidth="16" tileheight="16" infinite="0">
<tileset firstgid="1" source="sets\t.tsx"/>
{layers}
</map>"#
    )
}

pub(crate) fn layer(name: &str, [width, height]: [u32; 2], csv: &str) -> String {
    format!(
        r#"<layer name="{name}" width="{width}" height="{height}"><data encoding="csv">{csv}</data></layer>"#
    )
}

fn with_map(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("sets/t.tsx", TILESET).write("a.tmx", text);
    folder
}

fn open(size: [u32; 2], layers: &str, keys: &str) -> Imported {
    with_map(&map(size, layers)).source("a.tmx", keys)
}

#[test]
fn every_encoding_gives_the_same_cells() {
    let bytes = [1u32, 2, 3 | 1 << 28, 4, 0].map(u32::to_le_bytes).concat();
    let packed = |name: &str, mut reader: Box<dyn Read + '_>| {
        let mut packed = Vec::new();
        reader.read_to_end(&mut packed).unwrap();
        format!(
            "<data encoding='base64' compression='{name}'>\n {}\n</data>",
            STANDARD.encode(packed)
        )
    };
    let zstd =
        ruzstd::encoding::compress_to_vec(&bytes[..], ruzstd::encoding::CompressionLevel::Fastest);
    let level = flate2::Compression::default();
    for data in [
        "<data encoding='csv'>\n1,2,3,\n4,0\n</data>".into(),
        "<data><tile gid='1'/><tile gid='2'/><tile gid='3'/><tile gid='4'/><tile/></data>".into(),
        packed("", Box::new(&bytes[..])),
        packed("zlib", Box::new(flate2::read::ZlibEncoder::new(&bytes[..], level))),
        packed("gzip", Box::new(flate2::read::GzEncoder::new(&bytes[..], level))),
        packed("zstd", Box::new(&zstd[..])),
    ] {
        let layer = format!("<layer name='a' width='5' height='1'>{data}</layer>");
        assert_eq!(open([5, 1], &layer, "").rows(), [".@@S."], "{data}");
    }
}

#[test]
fn a_tile_shape_follows_the_flips_of_its_tile() {
    let [horizontal, vertical, diagonal] = [1u32 << 31, 1 << 30, 1 << 29];
    for (flips, rows) in [
        (0, [".@", ".."]),
        (horizontal, ["@.", ".."]),
        (vertical, ["..", ".@"]),
        (diagonal, ["..", "@."]),
        (diagonal | horizontal, ["..", ".@"]),
    ] {
        let layer = layer("a", [1, 1], &(3 | flips).to_string());
        assert_eq!(open([1, 1], &layer, "subdivide = 2").rows(), rows);
    }
}

#[test]
fn layers_block_by_name_and_can_be_overruled() {
    let layers = [("Floor", "1,2,3,1,0"), ("Bridge", "0,1,0,0,0"), ("Collision", "0,0,0,1,0")];
    let layers = layers.map(|(name, csv)| layer(name, [5, 1], csv)).concat();
    for (keys, row) in [
        ("", ".@@@."),
        ("empty = 'blocked'", ".@@@@"),
        ("tile_shapes = false\ncollision_properties = []", "...@."),
        ("layers = { bridge = 'road', 'Coll*' = 'ignore' }", ".r@.."),
    ] {
        assert_eq!(open([5, 1], &layers, keys).rows(), [row], "{keys}");
    }
    let misspelt = source("a.tmx", "layers = { Wals = 'blocked' }");
    with_map(&map([5, 1], &layers)).refuses_world(&misspelt, &["Wals", "Bridge"]);
}

#[test]
fn a_terrain_property_opens_no_wall() {
    let swamp = "<properties><property name='terrain' value='swamp'/></properties>";
    let object = |class| format!("<object type='{class}' x='0' y='0' width='16' height='16'/>");
    let objects =
        |name, class| format!("<objectgroup name='{name}'>{swamp}{}</objectgroup>", object(class));
    for (layers, row) in [
        (objects("Things", "pond"), "S."),
        (objects("Things", "wall"), "@."),
        (objects("Walls", "pond"), "@."),
        (format!("<group name='Collision'>{}</group>", objects("Things", "pond")), "@."),
    ] {
        assert_eq!(open([2, 1], &layers, "").rows(), [row], "{layers}");
    }
}

#[test]
fn the_class_of_an_object_goes_before_what_its_tile_says() {
    let objects = "<objectgroup name='Things'><object x='0' y='16' width='16' height='16' gid='1'/>
        <object type='rug' x='16' y='16' width='16' height='16' gid='1'/></objectgroup>";
    let folder = with_map(&map([2, 1], objects));
    folder
        .write("sets/t.tsx", TILESET.replace("</tileset>", "<tile id='0' type='wall'/></tileset>"));
    assert_eq!(folder.open("a.tmx").rows(), ["@."]);
    folder.write("sets/t.tsx", TILESET.replace("\"true\"", "\"false\""));
    folder
        .write("a.tmx", map([2, 1], &objects.replace("rug", "wall").replace("gid='1'", "gid='2'")));
    assert_eq!(folder.open("a.tmx").rows(), [".@"]);
}

#[test]
fn objects_block_the_cells_that_they_overlap() {
    for (object, rows) in [
        ("<object x='0' y='0' width='32' height='16'/>", [".@@.", "....", "...."]),
        ("<object x='16' y='0' width='32' height='16' rotation='90'/>", [".@..", ".@..", "...."]),
        (
            "<object x='4' y='20' width='20' height='8'><ellipse/></object>",
            ["....", ".@@.", "...."],
        ),
        (
            "<object x='0' y='0'><polygon points='0,0 48,48 0,48'/></object>",
            [".@..", ".@@.", ".@@@"],
        ),
        (
            "<object x='0' y='0'><polyline points='0,0 0,32 32,32'/></object>",
            [".@..", ".@..", ".@@."],
        ),
        ("<object x='0' y='32' width='32' height='16' gid='1'/>", ["....", ".@@.", "...."]),
        ("<object x='8' y='8'><point/></object>", ["...."; 3]),
    ] {
        let group = format!(
            "<group name='Obstacles' offsetx='16'><objectgroup name='a'>{object}</objectgroup></group>"
        );
        assert_eq!(open([4, 3], &group, "").rows(), rows, "{object}");
    }
    let props = "<objectgroup name='Props'><object x='0' y='32' width='32' height='32' gid='3'/>
        <object x='0' y='0' width='8' height='8'/></objectgroup>";
    assert_eq!(open([2, 2], props, "").rows(), [".@", ".."]);
}

#[test]
fn an_infinite_map_keeps_its_coordinates() {
    let chunks = "<layer name='a' width='1' height='1'><data encoding='csv'>
        <chunk x='-16' y='-16' width='2' height='1'>2,1</chunk>
        <chunk x='16' y='0' width='2' height='1'>1,4</chunk></data></layer>";
    let level =
        with_map(&map([1, 1], chunks).replace("infinite=\"0\"", "infinite=\"1\"")).open("a.tmx");
    assert_eq!(level.patch.rect(), Rect::new(-16, -16, 31, 15));
    assert_eq!((&level.rows()[0][..2], &level.rows()[16][32..34]), ("@.", ".S"));
}

#[test]
fn bad_maps_are_refused_with_a_cure() {
    let good = map([2, 1], &layer("Floor", [2, 1], "1,2"));
    for (from, to, words) in [
        ("orthogonal", "hexagonal", ["line 2", "hexagonal", "orthogonal"]),
        ("t.tsx", "gone.tsx", ["a.tmx", "gone.tsx", "embed the tileset"]),
        ("1,2", "1", ["line 4", "\"Floor\"", "fewer"]),
        ("1,2", "1,2,3", ["line 4", "\"Floor\"", "more"]),
        ("1,2", "1,x", ["line 4", "\"x\"", "no tile number"]),
        ("csv", "base64", ["line 4", "\"Floor\"", "damaged"]),
        ("</map>", "", ["a.tmx", "cut short", "save it again"]),
        (
            "width=\"2\" height=\"1\" tile",
            "width=\"99999\" height=\"99999\" tile",
            ["99999", "limit", "split"],
        ),
        ("tilewidth=\"16\"", "tilewidth=\"0\"", ["a.tmx", "line 2", "no size"]),
    ] {
        with_map(&good.replace(from, to)).refuses("a.tmx", &words);
    }
}

#[test]
fn objects_take_their_shapes_from_templates() {
    let objects =
        "<objectgroup name='Walls'><object template='crate.tx' x='16' y='0'/></objectgroup>";
    let folder = with_map(&map([3, 1], objects));
    folder.write("crate.tx", "<template><object width='16' height='16'/></template>");
    assert_eq!(folder.open("a.tmx").rows(), [".@."]);
    folder.write("crate.tx", "<template><object template='crate.tx'/></template>");
    folder.refuses("a.tmx", &["crate.tx", "refers to itself"]);
}

#[test]
fn a_layer_may_say_that_it_does_not_collide() {
    let layers = layer("No Collision", [2, 1], "1,0") + &layer("Collision", [2, 1], "0,1");
    assert_eq!(open([2, 1], &layers, "").rows(), [".@"]);
    assert_eq!(
        open([2, 1], &format!("<group name='Colliders'>{layers}</group>"), "").rows(),
        [".@"]
    );
}

#[test]
fn classes_block_by_their_names_and_by_the_defaults_of_the_project() {
    let tiles = "<tile id='4' type='Wall'/><tile id='5' class='Rock'/><tile id='6' type='Rock'>
        <properties><property name='collides' type='bool' value='false'/></properties></tile></tileset>";
    let folder = Folder::new();
    folder.write("maps/sets/t.tsx", TILESET.replace("</tileset>", tiles));
    folder.write("maps/a.tmx", map([3, 1], &layer("Floor", [3, 1], "5,6,7")));
    let alone = folder.open("maps/a.tmx");
    assert_eq!(alone.rows(), ["@.."]);
    alone.assert_note("[\"Rock\"]");
    let project = r#"{"propertyTypes": [
        {"name": "Rock", "members": [{"name": "body", "type": "class", "propertyType": "Body", "value": {}}]},
        {"name": "Body", "members": [{"name": "collides", "type": "bool", "value": true}]}]}"#;
    assert_eq!(folder.write("game.tiled-project", project).open("maps/a.tmx").rows(), ["@@."]);
}

#[test]
fn a_large_tile_blocks_the_cells_that_its_image_covers() {
    for (size, offset, rows) in [
        ([48, 32], [0, 0], [".@@@", ".@@@"]),
        ([32, 16], [-16, -16], ["@@..", "...."]),
        ([18, 20], [-1, 2], ["....", ".@.."]),
    ] {
        let tileset = format!(
            "<tileset firstgid='9' tilewidth='{}' tileheight='{}'><tileoffset x='{}' y='{}'/></tileset>",
            size[0], size[1], offset[0], offset[1]
        );
        let walls = layer("Walls", [4, 2], "0,0,0,0,0,9,0,0");
        assert_eq!(open([4, 2], &(tileset + &walls), "").rows(), rows);
    }
}

#[test]
fn an_isometric_map_is_its_square_grid() {
    let tall = |grid: &str, shape: &str| {
        format!(
            "<tileset firstgid='9' tilewidth='32' tileheight='48'>{grid}<tile id='0'><objectgroup>{shape}
             </objectgroup></tile></tileset>{}",
            layer("a", [3, 2], "0,0,0,0,9,0")
        )
    };
    let walls = |object| {
        format!(
            "<tileset firstgid='9' tilewidth='32' tileheight='48'/><objectgroup name='Walls'>{object}</objectgroup>"
        )
    };
    for content in [
        layer("a", [3, 2], "1,1,1,1,2,1"),
        layer("a", [3, 2], "1,2,1,1,1,1").replace("<layer", "<layer offsetx='-16' offsety='8'"),
        tall("", "<object x='16' y='32'><polygon points='0,0 16,8 0,16 -16,8'/></object>"),
        tall(
            "<grid orientation='isometric' width='32' height='16'/>",
            "<object width='16' height='16'/>",
        ),
        walls("<object x='16' y='16' width='16' height='16'/>"),
        walls("<object x='32' y='32' gid='9'/>"),
    ] {
        let text = map([3, 2], &content)
            .replace("orthogonal", "isometric")
            .replace("tilewidth=\"16\"", "tilewidth=\"32\"");
        assert_eq!(with_map(&text).open("a.tmx").rows(), ["...", ".@."], "{content}");
    }
}

#[test]
fn what_is_not_baked_is_not_refused() {
    let unused = "<tileset firstgid='50' source=':/automap-tiles.tsx'/>
        <tileset firstgid='60'><wangsets><wangset/></wangsets></tileset><imagelayer><image/></imagelayer>";
    let layers = layer("Floor", [2, 1], "1,2") + &layer("Draft", [2, 1], "x");
    let level = open([2, 1], &(unused.to_owned() + &layers), "layers = { Draft = 'ignore' }");
    assert_eq!(level.rows(), [".@"]);
}
