use super::args::WorldArgs;
use super::output::{bytes, count, counted, list, row};
use anyhow::Result;
use clap::Args;
use nav_core::Rect;
use nav_stream::{Inventory, Profile, Survey, World};
use serde_json::{Value, json};
use std::io::{self, Write};

/// How many layers, islands and markers are listed one by one.
const LISTED: usize = 5;

/// Describe a world: its size and, for each profile, the walkable share, layers and islands
#[derive(Args)]
#[command(after_help = "\
Examples:
  worldnav info city
  worldnav info city --json")]
pub(super) struct Info {
    #[command(flatten)]
    world: WorldArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Info {
    pub(super) fn run(self, out: &mut dyn Write) -> Result<()> {
        let world = self.world.open()?;
        let (spec, inventory) = (world.spec(), world.inventory()?);
        let surveys = spec.profile_ids().map(|profile| world.survey(profile));
        let surveys = surveys.collect::<Result<Vec<_>, _>>()?;
        if self.json {
            return Ok(writeln!(out, "{}", to_json(&world, &inventory, &surveys))?);
        }
        print_world(out, &world, &inventory)?;
        for (profile, survey) in spec.profiles.iter().zip(&surveys) {
            writeln!(out)?;
            print_profile(out, profile, survey)?;
        }
        Ok(())
    }
}

fn to_json(world: &World, inventory: &Inventory, surveys: &[Survey]) -> Value {
    let (spec, bounds) = (world.spec(), world.bounds());
    let profiles = spec.profiles.iter().zip(surveys).map(|(profile, survey)| {
        json!({
            "name": profile.name,
            "walkable_share": survey.walkable_share,
            "layers": survey.layers,
            "islands": survey.islands.len(),
            "largest_islands": survey.islands[..survey.islands.len().min(LISTED)],
        })
    });
    json!({
        "name": spec.name,
        "checksum": format!("{:032x}", world.checksum()),
        "bounds": [bounds.x0, bounds.y0, bounds.x1, bounds.y1],
        "cell_size": spec.cell_size,
        "chunk_size": world.chunk_size(),
        "chunks": inventory.chunks.len(),
        "files": inventory.files,
        "bytes": inventory.bytes(),
        "terrains": spec.terrains,
        "links": spec.links.len(),
        "markers": Value::from_iter(spec.markers.iter().map(|marker| marker.name.as_str())),
        "profiles": Value::from_iter(profiles),
    })
}

fn print_world(out: &mut dyn Write, world: &World, inventory: &Inventory) -> io::Result<()> {
    let (spec, bounds, side) = (world.spec(), world.bounds(), world.chunk_size());
    let Rect { x0, y0, x1, y1 } = bounds;
    let size = format!("{}×{} cells of {} m", bounds.width(), bounds.height(), spec.cell_size);
    let per_cell = inventory.bytes() as f64 / bounds.area() as f64;
    let (files, total) = (count(inventory.files), bytes(inventory.bytes()));
    let markers = spec.markers.iter().map(|marker| format!("{:?} at {}", marker.name, marker.at));
    row(out, "world", spec.name.escape_debug())?;
    row(out, "checksum", format!("{:032x}", world.checksum()))?;
    row(out, "size", format!("{size}, from [{x0}, {y0}] to [{x1}, {y1}]"))?;
    row(out, "chunks", format!("{} of {side}×{side} cells", count(inventory.chunks.len() as u64)))?;
    row(out, "graph", counted(u64::from(world.layout().top()) + 1, "level"))?;
    row(out, "files", format!("{files}, {total} in all, {per_cell:.2} bytes a cell"))?;
    row(out, "terrains", spec.terrains.join(", ").escape_debug())?;
    row(out, "links", spec.links.len())?;
    row(out, "markers", listing(markers))
}

fn print_profile(out: &mut dyn Write, profile: &Profile, survey: &Survey) -> io::Result<()> {
    let body = profile.body;
    let size = format!("radius {} m, height {} m", body.radius, body.height);
    let climbs = format!("slopes to {}°, steps to {} m", body.max_slope, body.max_step);
    let costs = profile.costs.iter().map(|(terrain, cost)| match cost.is_finite() {
        true => format!("{} {cost}", terrain.escape_debug()),
        false => format!("{} impassable", terrain.escape_debug()),
    });
    let cells = |&number: &u64| counted(number, "cell");
    let (share, total) = (100.0 * survey.walkable_share, cells(&survey.layers.iter().sum()));
    row(out, "profile", profile.name.escape_debug())?;
    row(out, "body", format!("{size}, {climbs}"))?;
    if profile.leaps() {
        row(out, "leaps", format!("drops to {} m, jumps to {} m", body.max_drop, body.max_jump))?;
    }
    list(out, "costs", ", ", costs)?;
    row(out, "walkable", format!("{share:.1}% of the area, {total}"))?;
    row(out, "layers", listing(survey.layers.iter().map(cells)))?;
    row(out, "islands", listing(survey.islands.iter().map(cells)))
}

/// As `7 (a; b; c; d; e; …)`.
fn listing(items: impl ExactSizeIterator<Item = String>) -> String {
    let (total, more) = (count(items.len() as u64), if items.len() > LISTED { "; …" } else { "" });
    let first: Vec<_> = items.take(LISTED).collect();
    if first.is_empty() { total } else { format!("{total} ({}{more})", first.join("; ")) }
}
