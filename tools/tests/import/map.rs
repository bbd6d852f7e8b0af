//! Moving AI maps.

use crate::support::{Folder, map_text, source};
use nav_core::{Patch, Rect};
use nav_stream::CellSource;
use worldnav::import;

const TIDY: &str = "type octile\nheight 2\nwidth 4\nmap\n.GSW\n@OT.\n";

#[test]
fn maps_as_people_save_them_give_the_same_cells_and_fingerprint() {
    let folder = Folder::new();
    let all = Rect::new(0, 0, 3, 1);
    let tidy = folder.write("a.map", TIDY).open("a.map");
    assert_eq!(tidy.rows(), ["..SW", "@@@."]);
    let utf16 = format!("\u{FEFF}{TIDY}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        TIDY.replace('\n', "\r\n"),
        TIDY.replace('\n', "\r"),
        TIDY.replace('\n', " \t\n"),
        TIDY.replace('\n', "\n\n"),
        TIDY.trim_end().into(),
        format!("\u{FEFF}\n{TIDY}\n \n"),
        "WIDTH\t4\nType Octile\n Height  2\nMAP\n.GSW   \n@OT.".into(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let other = folder.write("B.MAP", bytes).open("B.MAP");
        assert_eq!((other.rows(), other.fingerprint(all)), (tidy.rows(), tidy.fingerprint(all)));
    }
}

#[test]
fn faults_are_named_with_their_line_and_column() {
    let folder = Folder::new();
    for (from, to, place, cause) in [
        ("@OT.", "@OT", "line 6, column 4", "short"),
        (".GSW", ".G", "line 5, column 3", "short"),
        (".GSW", ".GSW.", "line 5, column 5", "longer"),
        (".GSW", ".GSW .", "line 5, column 5", "' '"),
        ("@OT.", "@é..", "line 6, column 2", "'é'"),
        ("height 2", "height 3", "line 7, column 1", "ends after 2 rows"),
        ("height 2", "height 1", "line 6, column 1", "more rows"),
        ("height 2", "height -2", "line 2", "-2"),
        ("width 4", "width 0", "line 3", "width is 0"),
        ("width 4", "width 99999999999", "line 3", "4194304"),
        ("width 4", "width 4000000", "line 5, column 5", "short"),
        ("height 2", "height 4000000", "line 7", "ends after 2 rows"),
        ("width 4\n", "", "line 3", "no width"),
        ("type octile", "width 4", "line 3", "second width"),
        ("type octile", "type hex", "line 1", "the type is hex; only `type octile`"),
        ("map\n", "", "line 4", "header"),
        (TIDY, "", "line 1", "empty"),
    ] {
        for ending in ["\n", "\r\n"] {
            let text = TIDY.replace(from, to).replace('\n', ending);
            folder.write("bad.map", text).refuses("bad.map", &["bad.map", place, cause]);
        }
    }
}

fn noise(width: usize, height: usize) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(7);
    let mut row = || (0..width).map(|_| random.choice(['.', '@', 'S', 'W']).unwrap()).collect();
    (0..height).map(|_| row()).collect()
}

#[test]
fn wide_maps_with_uneven_line_ends_are_read_exactly() {
    let (folder, rows) = (Folder::new(), noise(5000, 200));
    let mut text = map_text(&rows);
    assert_eq!(folder.write("a.map", &text).open("a.map").rows(), rows);
    text = text.replace(&rows[70], &format!("{}  \r\n", rows[70]));
    assert_eq!(folder.write("a.map", &text).open("a.map").rows(), rows);
    text = text.replace(&rows[150], &format!("{}x", &rows[150][1..]));
    folder.write("a.map", text).refuses("a.map", &["line 156, column 5000"]);
}

#[test]
fn a_changed_cell_changes_only_the_fingerprints_near_it() {
    let (folder, mut rows) = (Folder::new(), noise(1500, 200));
    let areas = [
        Rect::new(1200, 128, 1400, 199),
        Rect::new(0, 128, 255, 199),
        Rect::new(1200, 0, 1400, 60),
    ];
    let mut fingerprints = |character| {
        rows[150].replace_range(1300..1301, character);
        let level = folder.write("a.map", map_text(&rows)).open("a.map");
        areas.map(|area| level.fingerprint(area))
    };
    let (before, after) = (fingerprints("."), fingerprints("@"));
    assert_ne!(before[0], after[0]);
    assert_eq!(before[1..], after[1..]);
}

#[test]
fn a_file_that_changes_during_the_bake_is_an_error() {
    let folder = Folder::new();
    let level = import::open(folder.write("a.map", TIDY).path("a.map")).unwrap();
    folder.write("a.map", &TIDY[..40]);
    let error = level.source.read(&mut Patch::new(Rect::new(0, 0, 3, 1))).unwrap_err();
    assert!(error.to_string().contains("a.map: the file changed"), "{error}");
}

#[test]
fn thousands_of_sources_need_no_open_files() {
    let folder = Folder::new();
    folder.write("a.map", map_text(&["..", ".@"]));
    let place =
        |index: i32| source("a.map", &format!("at = [{}, {}]", index % 60 * 2, index / 60 * 2));
    let level = folder.world(&(0..3000).map(place).collect::<String>());
    assert_eq!(level.cost([0, 0], [118, 0]), Some(118.0));
    assert_eq!(level.rows()[99], ".@".repeat(60));
}
