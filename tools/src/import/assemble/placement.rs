//! Which cells a file covers.

use crate::import::config::SourceConfig;
use crate::import::error::{Result, ensure, fault};
use crate::import::load::{Content, LoadedFile};
use nav_core::{Cell, MAX_COORDINATE, Point, Rect, Transform};
use nav_hpa::MAX_WORLD_SIDE;

/// How the files of one source lie beside one another.
#[derive(Default)]
pub(super) struct TileSet {
    /// The column and the row of tiles that come first.
    first: [i32; 2],
    /// Samples from one tile to the next; negative where the set is flipped.
    step: [i64; 2],
    overlap: u32,
}

impl TileSet {
    pub(super) fn new(
        config: &SourceConfig,
        files: &[LoadedFile],
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let tiles: Vec<_> =
            files.iter().filter_map(|file| Some((file.tile?, size_of(&file.content)?))).collect();
        if tiles.is_empty() {
            ensure!(
                config.overlap.is_none(),
                "`overlap` is for a set of tiles, whose path has {{x}} and {{y}}"
            );
            ensure!(
                config.cell().is_none() || files.len() == 1,
                "move a set of meshes with `offset`, not `at`"
            );
            return Ok(Self::default());
        }
        let largest =
            [0, 1].map(|axis| tiles.iter().map(|(_, size)| size[axis]).max().unwrap_or(1));
        // Unity and Unreal repeat the samples of each edge, which makes their tiles' sides odd.
        let shares_edges = matches!(files[0].content, Content::Heights(_))
            && largest.iter().all(|side| side % 2 == 1 && *side > 1);
        let overlap = config.overlap.unwrap_or(shares_edges.into());
        if config.overlap.is_none() {
            notes.push(format!("assumed overlap = {overlap} for the {} tiles", tiles.len()));
        }
        ensure!(
            largest.iter().all(|&side| overlap < side),
            "`overlap` must be less than a tile's side"
        );
        ensure!(
            overlap > 0
                || config.spacing.is_none()
                || !matches!(files[0].content, Content::Heights(_)),
            "tiles with a `spacing` need an `overlap` of 1 or more"
        );
        let mut set = Self { overlap, ..Self::default() };
        for (axis, flipped) in config.flip().into_iter().enumerate() {
            let sign = if flipped { -1 } else { 1 };
            let order = |&index: &i32| i64::from(index) * sign;
            let indices = tiles.iter().map(|(tile, _)| tile[axis]);
            set.first[axis] = indices.clone().min_by_key(order).unwrap_or(0);
            set.step[axis] = i64::from(largest[axis] - overlap) * sign;
            let last = indices.max_by_key(order);
            for &(tile, [width, height]) in &tiles {
                ensure!(
                    [width, height][axis] == largest[axis] || Some(tile[axis]) == last,
                    "the tile {tile:?} is {width} × {height}, and others are {} × {}; only the last \
                     column and row may be smaller",
                    largest[0],
                    largest[1]
                );
            }
        }
        Ok(set)
    }

    /// The samples that neighbouring tiles share.
    pub(super) fn overlap(&self) -> i32 {
        self.overlap as i32
    }

    /// From the set's top left sample to that of `tile`.
    pub(super) fn offset(&self, tile: Option<[i32; 2]>) -> [i64; 2] {
        let tile = tile.unwrap_or_default();
        [0, 1].map(|axis| (i64::from(tile[axis]) - i64::from(self.first[axis])) * self.step[axis])
    }
}

/// None for a mesh, which has its own coordinates.
fn size_of(content: &Content) -> Option<[u32; 2]> {
    match content {
        Content::Flat(data) => Some(data.raster.size()),
        Content::Costs(raster) => Some(raster.size()),
        Content::Heights(data) => Some(data.raster.size()),
        Content::Mesh(_) => None,
    }
}

/// Where a source's top left cell lies. A position counts as the nearest corner of a cell.
pub(super) fn first_cell(config: &SourceConfig, transform: &Transform) -> Cell {
    let nearest = |corner: Point| Point::new(corner.x + 0.499, corner.y + 0.499).cell();
    config
        .position()
        .map(|at| nearest(transform.to_point(at)))
        .or(config.cell())
        .unwrap_or_default()
}

/// Where a heightmap's first sample lies, counted from the centre of cell `[0, 0]`, and how far
/// its heights are raised.
pub(super) fn first_sample(config: &SourceConfig, transform: &Transform) -> ([f64; 2], f64) {
    let Some(position) = config.position() else {
        let Cell { x, y, .. } = config.cell().unwrap_or_default();
        return ([x.into(), y.into()], 0.0);
    };
    let Point { x, y } = transform.to_point(position);
    // Rounding must not take a sample off the centre that it was meant for.
    ([x, y].map(|along| ((along - 0.5) * 1e6).round() / 1e6), transform.to_height(position))
}

/// `size` cells whose top left one lies `offset` from `at`.
pub(super) fn area_of(at: Cell, offset: [i64; 2], size: [u32; 2]) -> Result<Rect> {
    let first = [i64::from(at.x) + offset[0], i64::from(at.y) + offset[1]];
    area_between([0, 1].map(|axis| [first[axis], first[axis] + i64::from(size[axis]) - 1]))
}

/// From the first and the last column, and the first and the last row.
pub(super) fn area_between(spans @ [[x0, x1], [y0, y1]]: [[i64; 2]; 2]) -> Result<Rect> {
    ensure!(
        spans.as_flattened().iter().all(|end| end.unsigned_abs() <= MAX_COORDINATE as u64),
        "the source reaches more than {MAX_COORDINATE} cells from zero; move it with `at`"
    );
    ensure!(x0 <= x1 && y0 <= y1, "the source is smaller than one cell");
    bounds([Rect::new(x0 as i32, y0 as i32, x1 as i32, y1 as i32)])
}

/// The rectangle round all `areas`, which must fit in a world.
pub(super) fn bounds(areas: impl IntoIterator<Item = Rect>) -> Result<Rect> {
    let bounds =
        areas.into_iter().reduce(Rect::union).ok_or_else(|| fault!("there are no cells"))?;
    let (width, height) = (bounds.width(), bounds.height());
    ensure!(
        width.max(height) <= MAX_WORLD_SIDE,
        "the sources span {width} × {height} cells, and the limit is {MAX_WORLD_SIDE} on a side"
    );
    Ok(bounds)
}
