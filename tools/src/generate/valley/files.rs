//! A valley as the files that a studio would export.

use super::Valley;
use super::block::Block;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

const ROAD_WIDTH: f64 = 4.0;
/// The side of a pixel of the roads.
const PIXEL: f64 = 0.5;
const PERSON: &str = "radius = 0.3\nheight = 1.8\nmax_slope = 40\nmax_step = 0.4\n";
const CART: &str = "radius = 1\nheight = 2.5\nmax_slope = 25\nmax_step = 0.1\n";

impl Valley {
    /// Writes `terrain.r16`, `props.obj`, `roads.png` and two levels of them into `folder`, which
    /// is made if need be. `world.toml` has roads and the profiles `default`, `traveller` and
    /// `cart`. `plain.toml` has what a navmesh has: the first profile, and no costs.
    ///
    /// # Errors
    /// If a file can't be written.
    pub fn write(&self, folder: &Path, cell_size: f64) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let samples = self.hills.samples.iter().flat_map(|sample| sample.to_le_bytes());
        fs::write(folder.join("terrain.r16"), samples.collect::<Vec<_>>())?;
        self.write_props(BufWriter::new(File::create(folder.join("props.obj"))?))?;
        self.write_roads(BufWriter::new(File::create(folder.join("roads.png"))?))?;

        let (relief, at) = (self.hills.relief, "at = { engine = [0, 0, 0] }");
        let terrain = format!(
            "name = \"valley-{}\"\ncell_size = {cell_size}\n\n\
             [[source]]\npath = \"terrain.r16\"\n{at}\nheight_range = [0, {relief}]\nspacing = [1, 1]\n\n",
            self.seed
        );
        let roads = format!(
            "[[source]]\npath = \"roads.png\"\n{at}\nspacing = [{PIXEL}, {PIXEL}]\nkind = \"terrain\"\n\
             colors = {{ \"#000000\" = \"road\", \"#ffffff\" = \"keep\" }}\n\n"
        );
        let props = format!("[[source]]\npath = \"props.obj\"\n\n[profile.default]\n{PERSON}");
        let others = format!(
            "\n[profile.traveller]\n{PERSON}slope_cost = 1\ncosts = {{ road = 0.6 }}\n\
             \n[profile.cart]\n{CART}costs = {{ road = 0.5 }}\n"
        );
        fs::write(folder.join("plain.toml"), format!("{terrain}{props}"))?;
        fs::write(folder.join("world.toml"), format!("{terrain}{roads}{props}{others}"))
    }

    fn write_props(&self, mut file: impl Write) -> io::Result<()> {
        for (index, block) in self.blocks.iter().enumerate() {
            for [x, y, z] in block.corners() {
                writeln!(file, "v {x:.4} {y:.4} {z:.4}")?;
            }
            for face in Block::FACES {
                let [a, b, c, d] = face.map(|corner| 8 * index + corner + 1);
                writeln!(file, "f {a} {b} {c} {d}")?;
            }
        }
        file.flush()
    }

    /// Black on white, written row by row.
    fn write_roads(&self, file: impl Write) -> io::Result<()> {
        let side = (f64::from(self.hills.side - 1) / PIXEL) as usize;
        let (radius, mut spans) = (ROAD_WIDTH / 2.0 / PIXEL, vec![Vec::new(); side]);
        for [x, z] in self.road().map(|middle| middle.map(|at| at / PIXEL)) {
            let rows = spans.iter_mut().enumerate().take((z + radius) as usize + 1);
            for (row, spans) in rows.skip((z - radius).ceil() as usize) {
                let half = (radius * radius - (row as f64 - z) * (row as f64 - z)).max(0.0).sqrt();
                let [first, end] = [x - half, x + half].map(|at| (at.ceil() as usize).min(side));
                spans.push(first..end);
            }
        }
        let mut encoder = png::Encoder::new(file, side as u32, side as u32);
        encoder.set_compression(png::Compression::Fast);
        let mut image = encoder.write_header()?;
        let (mut stream, mut pixels) = (image.stream_writer()?, vec![0; side]);
        for row in spans {
            pixels.fill(u8::MAX);
            row.into_iter().for_each(|span| pixels[span].fill(0));
            stream.write_all(&pixels)?;
        }
        stream.finish()?;
        Ok(image.finish()?)
    }
}
