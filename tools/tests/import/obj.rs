//! The statements and names of OBJ files.

use crate::support::{Folder, Imported, source};

/// Two squares side by side, with `between` before the second.
fn squares(between: &[u8]) -> Vec<u8> {
    let vertices = "v 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\nv 2 0 1\nv 2 0 0\nf 1 2 3 4\n";
    [vertices.as_bytes(), between, b"\nf 4 3 5 6\n"].concat()
}

fn open(between: &[u8], keys: &str) -> Imported {
    Folder::new().write("a.obj", squares(between)).source("a.obj", keys)
}

#[test]
fn a_part_answers_to_each_of_its_names() {
    for (line, name) in [
        ("g plane pond level", "pond"),
        ("g plane \\\n pond", "pond"),
        ("g deep pond", "deep pond"),
        ("o pond # by the mill", "pond"),
        ("usemtl Material_#26", "*#26"),
        ("usemtl Material #26", "Material #26"),
    ] {
        let level = open(line.as_bytes(), &format!("parts = {{ '{name}' = 'water' }}"));
        assert_eq!(level.rows(), [".W"], "{line}");
    }
    open(b"g pond", "parts = { 'lake*' = 'water' }").assert_note("no name fits");
}

#[test]
fn what_is_not_baked_is_not_refused() {
    for between in
        ["f 1 2", "f", "v nan 0 0", "mtllib C:\\maps\\", "g junk\nf 1 2 99\nsurf\ng rest"]
    {
        let keys = if between.contains("junk") { "parts = { junk = 'ignore' }" } else { "" };
        assert_eq!(open(between.as_bytes(), keys).rows(), [".."], "{between}");
    }
}

#[test]
fn a_name_in_another_encoding_costs_no_face() {
    // In Shift-JIS, the second byte of this letter is a backslash.
    let line = b"usemtl \x95\x5C";
    let level = open(line, "");
    assert_eq!(level.rows(), [".."]);
    level.assert_note("save the file as UTF-8");
    let world = source("a.obj", "parts = { '表' = 'water' }");
    Folder::new().write("a.obj", squares(line)).refuses_world(&world, &["save the file as UTF-8"]);
}
