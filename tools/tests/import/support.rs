//! A folder to write levels in, and ways to look at what they import as.

use nav_core::{Budget, Cell, ExactOptions, ExactSearch, FlatGrid, Outcome, Patch, Rect, Surface};
use nav_stream::{BakeOptions, BakeReport, CellSource};
use std::path::{Path, PathBuf};
use worldnav::import::{self, Level};

pub(crate) struct Folder(tempfile::TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    #[track_caller]
    pub(crate) fn open(&self, name: &str) -> Imported {
        Imported::open(&self.path(name))
    }

    #[track_caller]
    pub(crate) fn world(&self, toml: &str) -> Imported {
        self.write("world.toml", toml).open("world.toml")
    }

    /// A world of the one source `name`, with more `keys` or tables after it.
    #[track_caller]
    pub(crate) fn source(&self, name: &str, keys: &str) -> Imported {
        self.world(&source(name, keys))
    }

    /// Opening `name` must fail with an error that holds all of `words`.
    #[track_caller]
    pub(crate) fn refuses(&self, name: &str, words: &[&str]) {
        let error = import::open(self.path(name)).expect_err("it should be refused").to_string();
        assert!(words.iter().all(|word| error.contains(word)), "{words:?} in: {error}");
    }

    #[track_caller]
    pub(crate) fn refuses_world(&self, toml: &str, words: &[&str]) {
        self.write("world.toml", toml).refuses("world.toml", words);
    }
}

/// A file that another program wrote for these tests.
pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/import/files").join(name)
}

pub(crate) fn source(name: &str, keys: &str) -> String {
    format!("[[source]]\npath = '{name}'\n{keys}\n")
}

pub(crate) fn map_text(rows: &[impl AsRef<str>]) -> String {
    let (height, width) = (rows.len(), rows[0].as_ref().len());
    let rows: String = rows.iter().flat_map(|row| [row.as_ref(), "\n"]).collect();
    format!("type octile\nheight {height}\nwidth {width}\nmap\n{rows}")
}

pub(crate) fn png(width: u32, color: png::ColorType, depth: png::BitDepth, data: &[u8]) -> Vec<u8> {
    let row_bytes = (width as usize * color.samples() * depth as usize).div_ceil(8);
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, (data.len() / row_bytes) as u32);
    encoder.set_color(color);
    encoder.set_depth(depth);
    encoder.set_compression(png::Compression::Fastest);
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

pub(crate) fn grey_png(width: u32, data: &[u8]) -> Vec<u8> {
    png(width, png::ColorType::Grayscale, png::BitDepth::Eight, data)
}

/// 16-bit samples in centimetres, for [`CENTIMETRES`].
pub(crate) fn raw([width, height]: [u16; 2], sample: impl Fn(u16, u16) -> u16) -> Vec<u8> {
    let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    places.flat_map(|(x, y)| sample(x, y).to_le_bytes()).collect()
}

pub(crate) const CENTIMETRES: &str = "height_range = [0, 655.35]";

pub(crate) struct Imported {
    pub(crate) level: Level,
    pub(crate) patch: Patch,
}

impl Imported {
    /// Also checks, for every level of every test, that no cell depends on the patch it is read in.
    #[track_caller]
    pub(crate) fn open(path: &Path) -> Self {
        let level = match import::open(path) {
            Ok(level) => level,
            Err(error) => panic!("{error}"),
        };
        let bounds = level.source.areas().into_iter().reduce(Rect::union).unwrap();
        let read = |area| {
            let mut patch = Patch::new(area);
            level.source.read(&mut patch).unwrap();
            patch
        };
        let (patch, mut random) = (read(bounds), fastrand::Rng::with_seed(1));
        for _ in 0..20 {
            let corner =
                Cell::new(random.i32(bounds.x0..=bounds.x1), random.i32(bounds.y0..=bounds.y1));
            let area = Rect::sized(corner, random.u32(1..70), random.u32(1..70))
                .intersection(bounds)
                .unwrap();
            let part = read(area);
            for cell in
                (0..patch.layers()).flat_map(|layer| area.cells().map(move |cell| cell.on(layer)))
            {
                assert_eq!(part.get(cell), patch.get(cell), "{cell} in {area:?}");
            }
        }
        Self { level, patch }
    }

    pub(crate) fn at(&self, x: i32, y: i32) -> Surface {
        self.patch.get(Cell::new(x, y))
    }

    /// Layer 0 as map characters; the world's own terrains show as the first letter of their names.
    pub(crate) fn rows(&self) -> Vec<String> {
        let letter = |id: usize| match id {
            0..4 => char::from(b"@.SW"[id]),
            _ => self.level.spec.terrains[id].chars().next().unwrap(),
        };
        let row = |y| {
            self.patch.terrain_row(y, 0).iter().map(|terrain| letter(terrain.0.into())).collect()
        };
        (self.patch.rect().y0..=self.patch.rect().y1).map(row).collect()
    }

    /// The heights of the surfaces at a cell, from the lowest, in whole centimetres.
    pub(crate) fn floors(&self, x: i32, y: i32) -> Vec<i32> {
        let heights = (0..self.patch.layers())
            .filter_map(|layer| self.patch.get(Cell::new(x, y).on(layer)).height);
        heights.map(|height| (height * 100.0).round() as i32).collect()
    }

    /// The cost of the best route, to three decimals.
    pub(crate) fn cost_for(&self, profile: &str, from: Cell, to: Cell) -> Option<f64> {
        let spec = &self.level.spec;
        let rules = spec.rules(&spec.profiles[spec.profile(profile).unwrap().index()]);
        let mut grid = FlatGrid::new(self.patch.clone(), rules);
        let mut search = ExactSearch::default();
        search.start(from, &[to], ExactOptions::default());
        match search.step(&mut grid, &mut Budget::unlimited(), &mut Default::default()).unwrap() {
            Outcome::Found(cost) => Some((cost.to_f64() * 1000.0).round() / 1000.0),
            _ => None,
        }
    }

    pub(crate) fn cost(&self, [x0, y0]: [i32; 2], [x1, y1]: [i32; 2]) -> Option<f64> {
        self.cost_for("default", Cell::new(x0, y0), Cell::new(x1, y1))
    }

    pub(crate) fn fingerprint(&self, area: Rect) -> u128 {
        self.level.source.fingerprint(area).unwrap()
    }

    pub(crate) fn bake(&self, folder: &Path) -> BakeReport {
        let mut options = BakeOptions::default();
        options.chunk_size = 64;
        nav_stream::bake(&self.level.source, &self.level.spec, folder, &options).unwrap()
    }

    /// A bake must find nothing walkable, and its reason or the level's advice must hold `words`.
    #[track_caller]
    pub(crate) fn assert_unwalkable(&self, words: &str) {
        let report = self.bake(&Folder::new().path("world"));
        let why = format!("{:?} {:?}", report.unwalkable[0], self.level.source.advice());
        assert!(why.contains(words), "{words:?} in {why}");
    }

    #[track_caller]
    pub(crate) fn assert_note(&self, words: &str) {
        let notes = &self.level.notes;
        assert!(notes.iter().any(|note| note.contains(words)), "{words:?} in {notes:?}");
    }
}
