use super::args::threads;
use super::output::{bytes, count, counted, message, time};
use crate::import::{self, CutOff, ImportOptions};
use anyhow::Result;
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use nav_core::Grid;
use nav_stream::{
    BakeOptions, BakeReport, CellSource, Folder, Link, Profile, Progress, StreamConfig, World,
    WorldSpec,
};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

/// Of each kind of warning, this many are given one by one.
const SHOWN: usize = 10;

/// Bake a map, heightmap, mask, Tiled map, mesh or world.toml into a world
///
/// Baking into a folder that holds a world computes and writes only what has changed.
#[derive(Args)]
#[command(after_help = "\
Examples:
  worldnav bake city.map -o city
  worldnav bake level/world.toml -o level/baked --threads 8")]
pub(super) struct Bake {
    /// A world.toml, or one level file
    input: PathBuf,
    /// The folder to bake into
    #[arg(short, long, value_name = "WORLD")]
    output: PathBuf,
    #[command(flatten)]
    baker: Baker,
}

impl Bake {
    pub(super) fn run(self, out: &mut dyn Write) -> Result<()> {
        self.baker.bake_level(&self.input, &self.output, out)
    }
}

/// They are no error, since a change may open their ends.
fn warn_of_dead_links(world: &World) -> Result<()> {
    let (spec, mut searcher) = (world.spec(), world.searcher());
    // The import has warned of a kind that nobody knows.
    let has_taker = |link: &&Link| spec.profiles.iter().any(|profile| knows(profile, link));
    let mut dead: Vec<_> = spec.links.iter().filter(has_taker).collect();
    for profile in spec.profile_ids() {
        searcher.set_profile(profile)?;
        let mut is_open = |cell| searcher.read(|grid| grid.cost(cell)).map(|cost| cost.is_some());
        for link in std::mem::take(&mut dead) {
            let is_barred = !knows(&spec.profiles[profile.index()], link);
            if is_barred || !(is_open(link.from)? && is_open(link.to)?) {
                dead.push(link);
            }
        }
    }
    for Link { from, to, .. } in dead.iter().take(SHOWN) {
        message(format_args!(
            "warning: nobody can take the link from {from} to {to}, as an end of it is impassable"
        ));
    }
    if dead.len() > SHOWN {
        message(format_args!("warning: nor {} more", dead.len() - SHOWN));
    }
    Ok(())
}

fn warn_of_narrow_openings(mut rooms: Vec<CutOff>, spec: &WorldSpec) {
    rooms.sort_by(|a, b| b.area.total_cmp(&a.area));
    for CutOff { profile, at, area, opening, cell_size } in rooms.iter().take(SHOWN) {
        message(format_args!(
            "warning: profile {:?} can't reach {area:.0} m² of floor round {at:.1?}: the opening \
             at {opening:.1?} is too narrow for these cells, and cell_size = {cell_size} opens it",
            spec.profiles[profile.index()].name
        ));
    }
    if rooms.len() > SHOWN {
        let finest = rooms.iter().map(|room| room.cell_size).fold(f64::INFINITY, f64::min);
        let more = rooms.len() - SHOWN;
        message(format_args!("warning: and {more} more like that; cell_size = {finest} opens all"));
    }
}

/// Whether the profile may take the link once it is enabled.
fn knows(profile: &Profile, link: &Link) -> bool {
    profile.link_kinds.as_ref().zip(link.kind.as_ref()).is_none_or(|(all, kind)| all.contains(kind))
}

/// The options of every command that bakes.
#[derive(Args)]
pub(super) struct Baker {
    /// The threads to work on, or 0 for one a core; the files never depend on it
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = threads)]
    threads: usize,
    /// The side of a chunk in cells: a power of two from 32 to 4096
    #[arg(long, value_name = "N", default_value_t = BakeOptions::default().chunk_size,
          value_parser = chunk_size)]
    chunk_size: u32,
}

impl Baker {
    /// Reads and bakes a level, and says what is amiss in it.
    pub(super) fn bake_level(
        &self,
        input: &Path,
        folder: &Path,
        out: &mut dyn Write,
    ) -> Result<()> {
        let began = Instant::now();
        let options = ImportOptions { threads: self.threads };
        let level = import::open_with(input, &options)?;
        level.notes.iter().for_each(message);
        let report = self.bake(&level.source, &level.spec, folder)?;
        if report.unwalkable.len() == level.spec.profiles.len() {
            level.source.advice().iter().for_each(message);
        }
        // Both read the world once through, so they need little of it at a time.
        let world = World::open_with(Folder::mapped(folder), StreamConfig::with_memory(32 << 20))?;
        warn_of_dead_links(&world)?;
        match level.cut_off(input, &world, &options) {
            Ok(rooms) => warn_of_narrow_openings(rooms, &level.spec),
            Err(error) => message(format_args!("warning: no finer cells were tried: {error}")),
        }
        Ok(writeln!(out, "{}", summary(&report, folder, began))?)
    }

    /// Bakes, with a progress bar if standard error is a terminal.
    pub(super) fn bake(
        &self,
        source: &dyn CellSource,
        spec: &WorldSpec,
        folder: &Path,
    ) -> Result<BakeReport> {
        let style = ProgressStyle::with_template("{msg:<14} {wide_bar} {pos}/{len}, {eta} left")?;
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        let mut options = BakeOptions::default();
        (options.threads, options.chunk_size) = (self.threads, self.chunk_size);
        options.progress = Some(Arc::new(move |progress: Progress| {
            bar.set_length(progress.total);
            bar.set_position(progress.done);
            bar.set_message(if progress.level == 0 { "baking chunks" } else { "linking them" });
        }));
        let report = nav_stream::bake(source, spec, folder, &options)?;
        drop(options);
        for (profile, reason) in &report.unwalkable {
            message(format_args!("warning: nothing is walkable for profile {profile:?}: {reason}"));
        }
        Ok(report)
    }
}

pub(super) fn summary(report: &BakeReport, folder: &Path, began: Instant) -> String {
    let kept = match report.chunks - report.chunks_computed {
        0 => String::new(),
        kept => format!(" ({} kept from the last bake)", count(kept)),
    };
    format!(
        "baked {}: {}×{} cells, {}{kept}, {} in {}, {}",
        folder.display(),
        report.bounds.width(),
        report.bounds.height(),
        counted(report.chunks, "chunk"),
        bytes(report.bytes),
        counted(report.files, "file"),
        time(began.elapsed()),
    )
}

fn chunk_size(text: &str) -> Result<u32, &'static str> {
    let is_valid = |size: &u32| size.is_power_of_two() && (32..=4096).contains(size);
    text.parse().ok().filter(is_valid).ok_or("expected a power of two from 32 to 4096")
}
