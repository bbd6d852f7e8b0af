//! Any bytes as a Moving AI map. One that is accepted gives the same cells with CRLF line ends.

#![no_main]

use nav_core::Terrain;
use std::fs;
use worldnav_fuzz::import;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let file = tempfile::Builder::new().suffix(".map").tempfile().unwrap();
    let terrains = |bytes: &[u8]| -> Option<Vec<Terrain>> {
        fs::write(&file, bytes).unwrap();
        let cells = import(file.path())?.cells;
        Some(cells.rect().cells().map(|cell| cells.get(cell).terrain).collect())
    };
    if let Some(read) = terrains(data)
        && let Ok(text) = str::from_utf8(data)
        && !text.contains(['\r', '\0'])
    {
        assert_eq!(terrains(text.replace('\n', "\r\n").as_bytes()), Some(read));
    }
});
