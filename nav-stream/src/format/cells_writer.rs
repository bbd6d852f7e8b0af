//! From the surfaces of a patch to the words that [`Cells`] reads.

use super::cells::{
    AS_FIRST, BLOCKED, Cells, GRADIENT, HEADROOM, HEIGHT, NONE, ON_LATTICE, SURCHARGE, TERRAIN,
    stored,
};
use super::lattice::{self, Lattice, TOLERANCE};
use crate::recipe::Recipe;
use nav_core::{Cell, LEAF_CELLS, Leaf, Patch, Rect, Surface, Terrain, plane};

/// A layer with fewer different heights on its slopes keeps each of them.
const FEW_HEIGHTS: usize = 8;

type Values = [u32; LEAF_CELLS];

/// A surface as it is stored. A blocked one keeps its height alone, for when an edit opens it.
#[inline]
pub(crate) fn values_of(surface: Surface) -> [u32; 4] {
    let bits = |metres: Option<f32>| metres.map_or(NONE, f32::to_bits);
    if surface.terrain == Terrain::BLOCKED {
        return [0, 0, bits(surface.height), NONE];
    }
    [
        surface.terrain.0.into(),
        surface.surcharge.into(),
        bits(surface.height),
        bits(surface.headroom),
    ]
}

/// Scratch for storing a leaf's surfaces. Equal surfaces give equal words, whichever layers and
/// arrays their patch happens to have.
#[derive(Debug, Default)]
pub(crate) struct CellsWriter {
    /// For each layer, its properties and then each profile's fits.
    planes: Vec<Values>,
    per_layer: usize,
    shape: u32,
    lattice: Vec<u32>,
}

impl CellsWriter {
    /// Takes `leaf` from `patch`, and says whether any of its cells has a terrain, a height or a
    /// fit.
    pub(super) fn gather(&mut self, patch: &Patch, leaf: Leaf, recipe: &Recipe) -> bool {
        let shared = leaf.rect().intersection(patch.rect());
        let has_fits = |first| {
            let fits = patch.fit_row(0, first).iter().take(32 - first.x as usize % 32);
            fits.fold(0, |any, fit| any | fit.0) != 0
        };
        let is_measured = patch.is_measured()
            && (0..patch.layers()).any(|layer| rows(shared, layer).any(has_fits));
        let profiles = if is_measured { patch.profiles() } else { 0 };
        self.per_layer = BLOCKED.len() + profiles;
        // One house gives a whole patch its layers, which most leaves don't reach.
        let has_height = |first: Cell| {
            let heights = patch.detail_rows(first).1.iter().take(32 - first.x as usize % 32);
            heights.fold(false, |any, height| any | !height.is_nan())
        };
        let has_terrain = |first: Cell| {
            let terrains =
                &patch.terrain_row(first.y, first.layer)[(first.x - patch.rect().x0) as usize..];
            terrains.iter().take(32 - first.x as usize % 32).fold(0, |any, it| any | it.0) != 0
        };
        let is_used = |&layer: &u8| {
            rows(shared, layer).any(|it| has_terrain(it) || has_fits(it) || has_height(it))
        };
        let depth = (1..patch.layers()).rfind(is_used).map_or(1, |layer| layer + 1);
        let count = usize::from(depth) * self.per_layer;
        self.planes.resize(self.planes.len().max(count), [0; LEAF_CELLS]);
        let (mut layers, mut details) = (0, 0);
        for (layer, planes) in (0..depth).zip(self.planes.chunks_mut(self.per_layer)) {
            if is_measured {
                gather_measured(patch, shared, layer, planes);
            } else if patch.has_details() {
                gather_details(patch, leaf, layer, planes);
            } else {
                gather_terrains(patch, leaf, layer, &mut planes[TERRAIN]);
            }
            let differs =
                |plane: &Values, blank| plane.iter().fold(0, |any, it| any | it ^ blank) != 0;
            let last = if is_measured && recipe.charges_slopes { GRADIENT } else { HEADROOM };
            let used = (SURCHARGE..=last)
                .filter(|&it| patch.has_details() && differs(&planes[it], BLOCKED[it]))
                .fold(0, |used, property| used | 1 << (property - 1));
            details |= used;
            if used != 0
                || differs(&planes[TERRAIN], 0)
                || is_measured && differs(&planes[BLOCKED.len()], 0)
            {
                layers = layer + 1;
            }
        }
        self.shape = u32::from(layers) | details << 8 | (profiles as u32) << 16;
        layers > 0
    }

    /// The words of `leaf` in `patch`, with its heights rounded.
    pub(crate) fn words(&mut self, patch: &Patch, leaf: Leaf, recipe: &Recipe) -> Vec<u32> {
        let mut words = Vec::new();
        self.gather(patch, leaf, recipe);
        self.write(None, true, &mut words);
        words
    }

    /// Whether what was gathered last has fits.
    pub(super) fn is_measured(&self) -> bool {
        self.shape >> 16 > 0
    }

    /// Appends what was gathered last. A repair keeps the lattices of the `baked` cells, so that
    /// heights are rounded only once. A bake makes them if it `may_round`.
    pub(super) fn write(&mut self, baked: Option<Cells>, may_round: bool, out: &mut Vec<u32>) {
        out.push(self.shape);
        let is_measured = self.is_measured();
        for (layer, planes) in (0..self.shape as u8).zip(self.planes.chunks_mut(self.per_layer)) {
            if !is_measured {
                stored(self.shape).for_each(|property| plane::write(&planes[property], out));
                continue;
            }
            let slopes = (baked.is_none() && may_round).then(|| slopes(planes)).flatten();
            self.lattice.clear();
            slopes.iter().for_each(|slopes| lattice::write(slopes, &mut self.lattice));
            let fitted = Lattice::split(&self.lattice).ok().and_then(|(lattice, _)| lattice);
            let lattice = baked.and_then(|baked| baked.layer(layer)?.lattice).or(fitted);
            out.extend_from_slice(lattice.map_or(Lattice::NONE, |lattice| lattice.words));
            if let Some(lattice) = lattice {
                refer_to(lattice, slopes.as_ref(), &mut planes[HEIGHT]);
            }
            for property in stored(self.shape).chain(BLOCKED.len()..self.per_layer) {
                match property > BLOCKED.len() && planes[property] == planes[BLOCKED.len()] {
                    true => out.push(AS_FIRST),
                    false => plane::write_folded(&planes[property], out),
                }
            }
        }
    }
}

/// The first cell of each row of `area`.
fn rows(area: Option<Rect>, layer: u8) -> impl Iterator<Item = Cell> {
    area.into_iter()
        .flat_map(move |area| (area.y0..=area.y1).map(move |y| Cell { x: area.x0, y, layer }))
}

/// Whether the rules near `leaf` go by fits alone. Where they compare heights, with a surface that
/// wasn't measured, those must be stored as the bake saw them.
pub(super) fn ignores_heights(patch: &Patch, leaf: Leaf, halo: i32) -> bool {
    let area = leaf.rect().grown(halo).intersection(patch.rect());
    let is_measured = |first: Cell| {
        let skip = (first.x - patch.rect().x0) as usize;
        let cells =
            patch.terrain_row(first.y, first.layer)[skip..].iter().zip(patch.fit_row(0, first));
        let cells = cells.take(area.map_or(0, Rect::width) as usize);
        cells.fold(true, |all, (&terrain, fit)| {
            all & (fit.is_measured() | (terrain == Terrain::BLOCKED))
        })
    };
    (0..patch.layers()).all(|layer| rows(area, layer).all(is_measured))
}

/// The heights that are worth a lattice, with NaN for the others: those of terrain and of sloping
/// faces. Level floors have few heights, which a palette keeps exactly.
fn slopes(planes: &[Values]) -> Option<[f32; LEAF_CELLS]> {
    let heights: [f32; LEAF_CELLS] = std::array::from_fn(|index| {
        let is_level = (planes[HEADROOM][index] != NONE) & (planes[GRADIENT][index] == 0);
        f32::from_bits(if is_level { NONE } else { planes[HEIGHT][index] })
    });
    let (mut seen, mut count) = ([f32::NAN; FEW_HEIGHTS], 0);
    for &height in heights.iter().filter(|height| !height.is_nan()) {
        if !seen[..count].contains(&height) {
            let Some(slot) = seen.get_mut(count) else { return Some(heights) };
            (*slot, count) = (height, count + 1);
        }
    }
    None
}

/// Leaves to the lattice the heights that it has exactly, and those of `slopes` that it is near.
fn refer_to(lattice: Lattice, slopes: Option<&[f32; LEAF_CELLS]>, heights: &mut Values) {
    let rows = heights.as_chunks_mut::<32>().0.iter_mut().zip(lattice.rows(0..=31));
    for (y, (row, smooth)) in rows.enumerate() {
        let slopes = slopes.map_or([f32::NAN; 32], |slopes| slopes.as_chunks().0[y]);
        for ((height, smooth), slope) in row.iter_mut().zip(smooth).zip(slopes) {
            let is_near = (*height == smooth.to_bits()) | ((slope - smooth).abs() <= TOLERANCE);
            *height = if is_near { ON_LATTICE } else { *height };
        }
    }
}

fn gather_terrains(patch: &Patch, leaf: Leaf, layer: u8, plane: &mut Values) {
    let shared = leaf.rect().intersection(patch.rect());
    if shared != Some(leaf.rect()) {
        plane.fill(0);
    }
    let Some(shared) = shared else { return };
    let (from, width) = ((shared.x0 - patch.rect().x0) as usize, shared.width() as usize);
    for y in shared.y0..=shared.y1 {
        let values = &mut plane[Cell::new(shared.x0, y).index()..][..width];
        for (value, terrain) in values.iter_mut().zip(&patch.terrain_row(y, layer)[from..]) {
            *value = terrain.0.into();
        }
    }
}

fn gather_details(patch: &Patch, leaf: Leaf, layer: u8, planes: &mut [Values]) {
    for index in 0..LEAF_CELLS {
        let values = values_of(patch.get(leaf.cell(index, layer)));
        planes.iter_mut().zip(values).for_each(|(plane, value)| plane[index] = value);
    }
}

fn gather_measured(patch: &Patch, shared: Option<Rect>, layer: u8, planes: &mut [Values]) {
    fn copy<T: Copy>(values: &mut [u32], row: &[T], convert: impl Fn(T) -> u32) {
        values.iter_mut().zip(row).for_each(|(value, &item)| *value = convert(item));
    }
    let bits = |metres: f32| if metres.is_nan() { NONE } else { metres.to_bits() };
    for (property, plane) in planes.iter_mut().enumerate() {
        plane.fill(BLOCKED.get(property).copied().unwrap_or(0));
    }
    for first in rows(shared, layer) {
        let own = first.index()..first.index() + shared.map_or(0, Rect::width) as usize;
        let (surcharges, heights, headrooms, gradients) = patch.detail_rows(first);
        let terrains = &patch.terrain_row(first.y, layer)[(first.x - patch.rect().x0) as usize..];
        copy(&mut planes[TERRAIN][own.clone()], terrains, |terrain| terrain.0.into());
        copy(&mut planes[SURCHARGE][own.clone()], surcharges, u32::from);
        copy(&mut planes[HEIGHT][own.clone()], heights, bits);
        copy(&mut planes[GRADIENT][own.clone()], gradients, u32::from);
        for (profile, plane) in planes[BLOCKED.len()..].iter_mut().enumerate() {
            copy(&mut plane[own.clone()], patch.fit_row(profile, first), |fit| fit.0.into());
        }
        let floors = headrooms.iter().zip(heights).zip(patch.fit_row(0, first));
        for (value, ((&headroom, &height), fit)) in planes[HEADROOM][own].iter_mut().zip(floors) {
            // Whole centimetres, so that rounding the floor's height doesn't show in the ceiling's.
            let is_ceiling = fit.is_measured() && headroom.is_finite();
            *value = bits(if is_ceiling {
                ((height + headroom) * 100.0).round() / 100.0
            } else {
                headroom
            });
        }
    }
}
