//! Finds out why a profile can't walk anywhere.

use crate::format::LeafRecord;
use crate::reader::obstruction;
use crate::{Error, PageKey, ProfileId, Snapshot};
use nav_core::{LEAF_CELLS, Leaf, Moves, Obstruction, Terrain};

/// How near the best cell so far comes to being walkable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Best {
    Blocked,
    Impassable(Terrain),
    TooSteep,
    TooLow,
    TooNarrow,
    Isolated,
    Walkable,
}

/// Each profile that has no move in any of `chunks`, and the reason. In a world that can be
/// walked, the first few leaves settle it.
pub(super) fn diagnose(
    snapshot: &Snapshot,
    chunks: impl Iterator<Item = PageKey> + Clone,
) -> Result<Vec<(String, String)>, Error> {
    let (spec, paging) = (snapshot.spec(), &snapshot.base().paging);
    let mut findings = Vec::new();
    for (id, profile) in spec.profile_ids().zip(&spec.profiles) {
        let mut best = Best::Blocked;
        snapshot.reader(id).wait_for(|reader| {
            for leaf in chunks.clone().flat_map(|key| paging.rect(key).leaves()) {
                best = best.max(best_in(reader.record(leaf)?, leaf, snapshot, id));
                if best == Best::Walkable {
                    break;
                }
            }
            Ok(())
        })?;
        let body = profile.body;
        let reason = match best {
            Best::Blocked => "every cell of the sources is blocked".into(),
            Best::Impassable(terrain) => format!(
                "no terrain is passable; give {} a cost",
                spec.terrains.get(usize::from(terrain.0)).map_or("its terrains", String::as_str)
            ),
            Best::TooSteep => format!(
                "every face is steeper than max_slope ({}°) on cells of {} m",
                body.max_slope, spec.cell_size
            ),
            Best::TooLow => {
                format!("no surface has the headroom for a height of {} m", body.height)
            }
            Best::TooNarrow => format!(
                "no place is wide enough for a radius of {} m on cells of {} m",
                body.radius, spec.cell_size
            ),
            Best::Isolated => format!(
                "no passable cell has a neighbour within max_slope ({}°) or max_step ({} m) on \
                 cells of {} m",
                body.max_slope, body.max_step, spec.cell_size
            ),
            Best::Walkable => continue,
        };
        findings.push((profile.name.clone(), reason));
    }
    Ok(findings)
}

fn best_in(record: LeafRecord, leaf: Leaf, snapshot: &Snapshot, profile: ProfileId) -> Best {
    let (tile, rules) = (record.tile(profile), &snapshot.base().recipe.rules[profile.index()]);
    let (body, cells) = (snapshot.spec().profiles[profile.index()].body, record.cells());
    let rate = |cell| {
        if tile.is_open(cell) {
            return if tile.moves(cell) == Moves::NONE { Best::Isolated } else { Best::Walkable };
        }
        let surface = cells.surface(cell);
        match obstruction(surface, cells.fit(profile.index(), cell), rules, &body) {
            Obstruction::Terrain if surface.terrain == Terrain::BLOCKED => Best::Blocked,
            Obstruction::Terrain => Best::Impassable(surface.terrain),
            Obstruction::Steep => Best::TooSteep,
            Obstruction::Low => Best::TooLow,
            _ => Best::TooNarrow,
        }
    };
    let layer = |layer| (0..LEAF_CELLS).map(move |index| leaf.cell(index, layer));
    (0..cells.layers()).flat_map(layer).map(rate).max().unwrap_or(Best::Blocked)
}
