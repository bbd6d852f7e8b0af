//! Finds the rooms and floors that only the size of the cells cuts off.
//!
//! Islands that nearly touch are suspects. Windows round those places are baked again on finer
//! cells, to see whether a way opens.

mod auto;
mod contacts;
mod finer;

pub(super) use auto::open_at_best_size;

use super::error::Result;
use super::level::Level;
use super::trial::Trial;
use contacts::{Contact, Islands};
use nav_core::{MAX_RADIUS, Rect};
use nav_hpa::{Island, Status};
use nav_stream::{CellSource, PathOptions, ProfileId, Searcher, World, WorldPath};
use std::collections::BTreeMap;
use std::path::Path;

/// How often the cells are halved, at the most.
const HALVINGS: u32 = 3;
/// The finer cells that one trial may bake. The largest rooms come first.
const TRIAL_CELLS: u64 = 1 << 23;

/// A room or floor that finer cells would join to a larger one. Positions are the engine's.
#[derive(Clone, Debug)]
pub(crate) struct CutOff {
    pub(crate) profile: ProfileId,
    /// A place in it.
    pub(crate) at: [f64; 3],
    /// The square metres that the body's middle can be on.
    pub(crate) area: f64,
    pub(crate) opening: [f64; 3],
    /// The largest size that was found to open it.
    pub(crate) cell_size: f64,
}

/// What is cut off in `world`, which is `level` as it was read from `path` and baked.
pub(crate) fn find(
    path: &Path,
    level: &Level,
    world: &World,
    threads: usize,
) -> Result<Vec<CutOff>> {
    let (mut found, mut bodies) = (Vec::new(), Vec::new());
    for profile in level.spec.profile_ids().filter(|_| level.has_meshes) {
        let body = level.spec.profiles[profile.index()].body;
        let size = [body.radius, body.height, body.max_slope, body.max_step];
        if !bodies.contains(&size) {
            bodies.push(size);
            let mut searcher = world.searcher();
            searcher.set_profile(profile)?;
            let islands = searcher.read(|reader| Islands::count(reader, &level.source.areas()))?;
            let contacts = searcher.read(|reader| islands.contacts(reader))?;
            let joined = BTreeMap::new();
            let mut inquiry = Inquiry { path, level, profile, threads, searcher, islands, joined };
            inquiry.run(contacts, &mut found)?;
        }
    }
    Ok(found)
}

/// One profile's search for what is cut off.
struct Inquiry<'a> {
    path: &'a Path,
    level: &'a Level,
    profile: ProfileId,
    threads: usize,
    searcher: Searcher,
    islands: Islands,
    /// The larger island that each has been joined to.
    joined: BTreeMap<Island, Island>,
}

impl Inquiry<'_> {
    fn run(&mut self, mut contacts: Vec<Contact>, found: &mut Vec<CutOff>) -> Result<()> {
        let spec = &self.level.spec;
        let radius = spec.profiles[self.profile.index()].body.radius;
        let widest = spec.profiles.iter().map(|profile| profile.body.radius).fold(0.0, f64::max);
        // Finer cells would open little more, or be too fine for the widest body.
        let finest = (radius.max(0.2) / 6.0).max(widest / MAX_RADIUS);
        let zooms = (1..=HALVINGS).map(|halvings| 1 << halvings);
        for zoom in zooms.take_while(|&zoom| spec.cell_size / f64::from(zoom) >= finest) {
            contacts.retain(|contact| self.ends(contact).is_some());
            if contacts.is_empty() {
                break;
            }
            for (contact, opening) in self.openings(&contacts, zoom)? {
                let Some([smaller, larger]) = self.ends(contact) else { continue };
                self.joined.insert(smaller, larger);
                let (cells, middle) =
                    self.searcher.read(|it| self.islands.describe(it, smaller))?;
                found.push(CutOff {
                    profile: self.profile,
                    at: self.searcher.position(middle)?,
                    area: cells as f64 * spec.cell_size * spec.cell_size,
                    opening,
                    cell_size: spec.cell_size / f64::from(zoom),
                });
            }
        }
        Ok(())
    }

    /// The largest islands that the two sides of a contact are joined to, unless they are one.
    fn ends(&self, contact: &Contact) -> Option<[Island; 2]> {
        let mut ends = contact.islands.map(|island| {
            std::iter::successors(Some(island), |it| self.joined.get(it).copied())
                .last()
                .unwrap_or(island)
        });
        ends.sort_by_key(|&island| (self.islands.cells(island), island));
        (ends[0] != ends[1]).then_some(ends)
    }

    /// The contacts that can be crossed on cells `zoom` times as fine, each with the middle of the
    /// way across. The shortest ways come first, since the others may be detours through them.
    fn openings<'c>(
        &mut self,
        contacts: &'c [Contact],
        zoom: i32,
    ) -> Result<Vec<(&'c Contact, [f64; 3])>> {
        let finer = finer::open(self.path, &self.level.spec, self.profile, zoom, self.threads)?;
        let spec = &finer.spec;
        let margin =
            ((2.0 * spec.profiles[0].body.radius + 0.5) / spec.cell_size) as i32 + 2 * zoom;
        let mut leaves = std::collections::BTreeSet::new();
        let windows = contacts.iter().map_while(|contact| {
            let Rect { x0, y0, x1, y1 } = Rect::spanning(contact.cells[0], contact.cells[1]);
            let [x0, y0, x1, y1] = [x0, y0, x1, y1].map(|side| side.saturating_mul(zoom));
            let window = Rect::new(x0, y0, x1, y1).grown(margin);
            leaves.extend(window.leaves().map(|leaf| leaf.origin()));
            (leaves.len() as u64 * 1024 <= TRIAL_CELLS).then_some(window)
        });
        let Some(trial) = Trial::bake(&finer.source, spec, windows, self.threads)? else {
            return Ok(Vec::new());
        };
        let (mut searcher, mut path) = (trial.world.searcher(), WorldPath::default());
        let mut ways = Vec::new();
        for contact in contacts {
            let [from, to] = contact.cells.map(|cell| self.searcher.position(cell));
            let (from, to) = (from?, to?);
            if searcher.path(from, to, PathOptions::default(), &mut path)? == Status::Found {
                let middle = [0, 1, 2].map(|axis| f64::midpoint(from[axis], to[axis]));
                ways.push((path.length(), contact, middle));
            }
        }
        ways.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(ways.into_iter().map(|(_, contact, middle)| (contact, middle)).collect())
    }
}
