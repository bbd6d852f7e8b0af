//! Finds out whether anyone can walk in a level, and if not, why.

use super::LevelSource;
use super::error::Result;
use nav_core::{Cell, Field, Leaf, Moves, Patch, Rect, Rules, Terrain};
use nav_stream::{CellSource, WorldSpec};
use std::collections::BTreeSet;

/// How close the best cell so far comes to being walkable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    NoCell,
    Passable,
    Fits,
    Walkable,
}

/// Stops at the first step that some profile can take, which most levels have in their first leaf.
pub(super) fn why_nothing_is_walkable(
    source: &LevelSource,
    spec: &WorldSpec,
) -> Result<Option<String>> {
    let rules: Vec<_> = spec.profiles.iter().map(|profile| spec.rules(profile)).collect();
    let halo = rules.iter().map(Rules::halo).max().unwrap_or(0);
    let (mut patch, mut field) = (Patch::default(), Field::default());
    let (mut best, mut found, mut has_heights) = (Progress::NoCell, [false; 256], false);
    for block in source.areas().into_iter().flat_map(blocks) {
        patch.reset(block.grown(halo));
        source.paint(&mut patch)?;
        has_heights |= patch.has_details();
        for layer in 0..patch.layers() {
            for terrain in (block.y0..=block.y1).flat_map(|y| patch.terrain_row(y, layer)) {
                found[usize::from(terrain.0)] = true;
            }
        }
        let passes = |rules: &&Rules| terrains(&found).any(|terrain| rules.cost(terrain).is_some());
        for rules in rules.iter().filter(passes) {
            for leaf in block.leaves() {
                best = best.max(progress(&mut field, &patch, leaf, rules));
                if best == Progress::Walkable {
                    return Ok(None);
                }
            }
        }
    }
    let names: Vec<_> =
        terrains(&found).map(|terrain| spec.terrains[usize::from(terrain.0)].as_str()).collect();
    let cause = match best {
        Progress::NoCell if names.is_empty() => {
            let advice: Vec<_> = source.advice().collect::<BTreeSet<_>>().into_iter().collect();
            format!("every cell is blocked ({})", advice.join("; "))
        }
        Progress::NoCell => format!(
            "there is only {}, which no profile has a cost for; set `costs`, or lower `water_level`",
            names.join(" and ")
        ),
        Progress::Passable => {
            "no profile fits anywhere; check their `radius` and `height` against `cell_size`".into()
        }
        _ if has_heights => {
            "every move is too steep; check `height_range` and `cell_size` against \
                             the profiles' `max_slope` and `max_step`"
                .into()
        }
        _ => "no two passable cells lie side by side".into(),
    };
    Ok(Some(format!("warning: nothing is walkable: {cause}")))
}

/// Squares of 128 cells that cover `area`.
fn blocks(Rect { x0, y0, x1, y1 }: Rect) -> impl Iterator<Item = Rect> {
    let squares = Rect::new(x0 >> 7, y0 >> 7, x1 >> 7, y1 >> 7).cells();
    squares.map(|Cell { x, y, .. }| Rect::sized(Cell::new(x << 7, y << 7), 128, 128))
}

fn terrains(found: &[bool; 256]) -> impl Iterator<Item = Terrain> {
    (1..=u8::MAX).filter(|&id| found[usize::from(id)]).map(Terrain)
}

fn progress(field: &mut Field, patch: &Patch, leaf: Leaf, rules: &Rules) -> Progress {
    field.derive(patch, leaf, rules);
    let cells =
        (0..field.layers()).flat_map(|layer| leaf.rect().cells().map(move |cell| cell.on(layer)));
    let open = cells.filter(|&cell| field.cost(cell).is_some());
    let moves =
        |cell| if field.moves(cell) == Moves::NONE { Progress::Fits } else { Progress::Walkable };
    open.map(moves).max().unwrap_or(Progress::Passable)
}
