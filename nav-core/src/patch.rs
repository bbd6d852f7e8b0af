//! Cells as designers made them, before any profile is applied.

use crate::{Cell, Fit, MAX_LAYERS, Rect};
use serde::{Deserialize, Serialize};

/// A class of ground. Each profile gives it a cost or finds it impassable.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Terrain(pub u8);

impl Terrain {
    /// Nothing to stand on, for any profile.
    pub const BLOCKED: Self = Self(0);
    /// Costs 1 by default.
    pub const GROUND: Self = Self(1);
    /// Costs 1 by default.
    pub const SWAMP: Self = Self(2);
    /// Impassable by default.
    pub const WATER: Self = Self(3);

    /// The terrain that a character of a Moving AI map stands for.
    #[inline]
    pub const fn from_map_char(character: u8) -> Option<Self> {
        match character {
            b'.' | b'G' => Some(Self::GROUND),
            b'S' => Some(Self::SWAMP),
            b'W' => Some(Self::WATER),
            b'@' | b'O' | b'T' => Some(Self::BLOCKED),
            _ => None,
        }
    }
}

/// What one cell is made of. Start from [`Surface::of`] and set the fields that apply.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// Its class.
    pub terrain: Terrain,
    /// Raises the terrain's cost by this many percent.
    pub surcharge: u16,
    /// Metres above zero. Surfaces with heights join their neighbours on any layer that slope and
    /// step allow; one without joins its neighbours on the same layer.
    pub height: Option<f32>,
    /// Metres of free space above, infinite under open sky, for a surface of solid geometry.
    /// Wide bodies keep away from the walls and ledges round such a surface, as they do from
    /// impassable cells. None for heightmaps and flat maps.
    pub headroom: Option<f32>,
}

impl Surface {
    /// Flat ground of a terrain.
    pub const fn of(terrain: Terrain) -> Self {
        Self { terrain, surcharge: 0, height: None, headroom: None }
    }
}

impl Default for Surface {
    fn default() -> Self {
        Self::of(Terrain::BLOCKED)
    }
}

/// The surfaces of a rectangle of the world, on any number of layers. All is blocked at first.
///
/// Each property has its own array, which exists only once some cell needs it.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    rect: Rect,
    layers: u8,
    pub(crate) terrain: Vec<Terrain>,
    pub(crate) surcharge: Vec<u16>,
    /// NaN stands for none, here and in `headroom`.
    pub(crate) height: Vec<f32>,
    pub(crate) headroom: Vec<f32>,
    /// For each profile, once geometry has been measured. The next exists along with it.
    fits: Vec<Vec<Fit>>,
    /// Rise over run of measured surfaces, in [`GRADIENT_STEPS`](Self::GRADIENT_STEPS).
    pub(crate) gradient: Vec<u8>,
    /// What a filter multiplies each cost by. It is never stored.
    pub(crate) factor: Vec<f32>,
    /// The ground that meshes have left no room on: a column, its terrain and its height.
    #[doc(hidden)]
    pub covered: Vec<(Cell, Terrain, f32)>,
}

/// One row of a [`Patch`], to write to. A property that the patch doesn't have is empty.
#[derive(Debug)]
#[expect(missing_docs, reason = "the fields of a `Surface`, with NaN for none")]
pub struct RowMut<'a> {
    pub terrain: &'a mut [Terrain],
    pub surcharge: &'a mut [u16],
    pub height: &'a mut [f32],
    pub headroom: &'a mut [f32],
    pub gradient: &'a mut [u8],
}

impl Patch {
    /// A blocked rectangle.
    pub fn new(rect: Rect) -> Self {
        let mut patch = Self::default();
        patch.reset(rect);
        patch
    }

    /// Becomes a blocked `rect` with one layer, keeping its memory.
    pub fn reset(&mut self, rect: Rect) {
        (self.rect, self.layers) = (rect, 0);
        self.terrain.clear();
        self.surcharge.clear();
        self.height.clear();
        self.headroom.clear();
        self.gradient.clear();
        self.factor.clear();
        self.covered.clear();
        self.fits.iter_mut().for_each(Vec::clear);
        self.reach_layer(0);
    }

    /// The cells that the patch covers.
    #[inline]
    pub fn rect(&self) -> Rect {
        self.rect
    }

    /// One more than the highest layer that was written to.
    #[inline]
    pub fn layers(&self) -> u8 {
        self.layers
    }

    /// False if the cells differ by terrain alone: no surcharge, height or headroom was set.
    #[inline]
    pub fn has_details(&self) -> bool {
        !self.surcharge.is_empty() || self.has_heights()
    }

    /// False if no height or headroom was set.
    #[inline]
    pub fn has_heights(&self) -> bool {
        !(self.height.is_empty() && self.headroom.is_empty())
    }

    /// The surface of `cell`; blocked outside the patch.
    #[inline]
    pub fn get(&self, cell: Cell) -> Surface {
        let Some(index) = self.index(cell) else { return Surface::default() };
        let known = |values: &[f32]| values.get(index).copied().filter(|value| !value.is_nan());
        Surface {
            terrain: self.terrain[index],
            surcharge: self.surcharge.get(index).copied().unwrap_or(0),
            height: known(&self.height),
            headroom: known(&self.headroom),
        }
    }

    /// Overwrites `cell`. Cells outside the patch, or on layer [`MAX_LAYERS`] and up, are skipped.
    #[inline]
    pub fn set(&mut self, cell: Cell, surface: Surface) {
        if !self.rect.contains(cell) || cell.layer >= MAX_LAYERS {
            return;
        }
        self.reach_layer(cell.layer);
        let Some(index) = self.index(cell) else { return };
        let len = self.terrain.len();
        self.terrain[index] = surface.terrain;
        let surcharge = Some(surface.surcharge).filter(|&percent| percent > 0);
        store(&mut self.surcharge, len, index, surcharge, 0);
        store(&mut self.height, len, index, surface.height, f32::NAN);
        store(&mut self.headroom, len, index, surface.headroom, f32::NAN);
    }

    /// The terrains of row `y`, from the patch's first column; empty outside the patch.
    #[inline]
    pub fn terrain_row(&self, y: i32, layer: u8) -> &[Terrain] {
        match self.index(Cell { x: self.rect.x0, y, layer }) {
            Some(first) => &self.terrain[first..][..self.rect.width() as usize],
            None => &[],
        }
    }

    /// The quick way to fill a flat map: [`terrain_row`](Self::terrain_row), to write to.
    #[inline]
    pub fn terrain_row_mut(&mut self, y: i32, layer: u8) -> &mut [Terrain] {
        self.reach_layer(layer.min(MAX_LAYERS - 1));
        match self.index(Cell { x: self.rect.x0, y, layer }) {
            Some(first) => &mut self.terrain[first..][..self.rect.width() as usize],
            None => &mut [],
        }
    }

    #[inline]
    pub(crate) fn index(&self, cell: Cell) -> Option<usize> {
        (self.rect.contains(cell) && cell.layer < self.layers).then(|| {
            let row = usize::from(cell.layer) * self.rect.height() as usize
                + (cell.y - self.rect.y0) as usize;
            row * self.rect.width() as usize + (cell.x - self.rect.x0) as usize
        })
    }

    #[inline]
    fn reach_layer(&mut self, layer: u8) {
        if layer < self.layers {
            return;
        }
        self.layers = layer + 1;
        let len = self.rect.area() as usize * usize::from(self.layers);
        self.terrain.resize(len, Terrain::BLOCKED);
        if !self.surcharge.is_empty() {
            self.surcharge.resize(len, 0);
        }
        for values in [&mut self.height, &mut self.headroom] {
            if !values.is_empty() {
                values.resize(len, f32::NAN);
            }
        }
        if self.is_measured() {
            self.gradient.resize(len, 0);
            self.fits.iter_mut().for_each(|fits| fits.resize(len, Fit::UNKNOWN));
        }
    }
}

/// What heightmaps and meshes add to the surfaces. [`set`](Patch::set) leaves it as it is.
#[doc(hidden)]
impl Patch {
    /// The steps of a [`gradient`](Self::gradient) that make a slope of 45°.
    pub const GRADIENT_STEPS: f32 = 16.0;

    /// Makes room for heights, and for the fits of so many profiles.
    pub fn begin_measuring(&mut self, profiles: usize) {
        let len = self.terrain.len();
        self.height.resize(len, f32::NAN);
        self.gradient.resize(len, 0);
        self.fits.resize_with(profiles, Vec::new);
        self.fits.iter_mut().for_each(|fits| fits.resize(len, Fit::UNKNOWN));
    }

    /// Makes room for surcharges and for headroom, where it is asked to.
    pub fn make_room(&mut self, surcharge: bool, headroom: bool) {
        let len = self.terrain.len();
        self.surcharge.resize(if surcharge { len } else { self.surcharge.len() }, 0);
        self.headroom.resize(if headroom { len } else { self.headroom.len() }, f32::NAN);
    }

    /// False if no surface has a fit.
    #[inline]
    pub fn is_measured(&self) -> bool {
        !self.gradient.is_empty()
    }

    /// The profiles that it has fits for.
    #[inline]
    pub fn profiles(&self) -> usize {
        if self.is_measured() { self.fits.len() } else { 0 }
    }

    /// How a profile fits on `cell`.
    #[inline]
    pub fn fit(&self, profile: usize, cell: Cell) -> Fit {
        self.index(cell)
            .and_then(|index| self.fits(profile).get(index).copied())
            .unwrap_or_default()
    }

    /// Changes how a profile fits on `cell`, if the patch has room for that.
    #[inline]
    pub fn refit(&mut self, profile: usize, cell: Cell, change: impl FnOnce(Fit) -> Fit) {
        let index = self.index(cell);
        if let Some(fit) = index.and_then(|index| self.fits.get_mut(profile)?.get_mut(index)) {
            *fit = change(*fit);
        }
    }

    /// Gives `cell` a terrain, as a map does. It keeps its height unless it is given one.
    #[inline]
    pub fn paint(&mut self, cell: Cell, terrain: Terrain, height: Option<f32>) {
        let old = self.get(cell);
        if height.is_some() {
            self.unmeasure(cell);
        }
        self.set(cell, Surface { terrain, surcharge: 0, height: height.or(old.height), ..old });
    }

    /// Forgets what was measured of `cell`.
    pub fn unmeasure(&mut self, cell: Cell) {
        (0..self.profiles()).for_each(|profile| self.refit(profile, cell, |_| Fit::UNKNOWN));
        self.set_gradient(cell, 0);
    }

    /// The slope of the face under a measured cell.
    #[inline]
    pub fn gradient(&self, cell: Cell) -> u8 {
        self.index(cell).and_then(|index| self.gradient.get(index).copied()).unwrap_or(0)
    }

    /// Sets [`gradient`](Self::gradient), if the patch has room for it.
    #[inline]
    pub fn set_gradient(&mut self, cell: Cell, gradient: u8) {
        if let Some(slot) = self.index(cell).and_then(|index| self.gradient.get_mut(index)) {
            *slot = gradient;
        }
    }

    /// Multiplies what `cell` costs by `factor`. No layer may be added afterwards.
    pub fn scale_cost(&mut self, cell: Cell, factor: f32) {
        self.factor.resize(self.terrain.len(), 1.0);
        self.index(cell).into_iter().for_each(|index| self.factor[index] *= factor);
    }

    /// The row from `first` on, which must lie in the patch.
    #[inline]
    pub fn row_mut(&mut self, first: Cell) -> RowMut<'_> {
        self.reach_layer(first.layer.min(MAX_LAYERS - 1));
        let row = self.rest_of_row(first);
        RowMut {
            terrain: &mut self.terrain[row.clone()],
            surcharge: self.surcharge.get_mut(row.clone()).unwrap_or_default(),
            height: self.height.get_mut(row.clone()).unwrap_or_default(),
            headroom: self.headroom.get_mut(row.clone()).unwrap_or_default(),
            gradient: self.gradient.get_mut(row).unwrap_or_default(),
        }
    }

    /// The surcharges, heights, headrooms and gradients from `first` on, each of which may be
    /// empty.
    #[inline]
    pub fn detail_rows(&self, first: Cell) -> (&[u16], &[f32], &[f32], &[u8]) {
        let row = self.rest_of_row(first);
        (
            self.surcharge.get(row.clone()).unwrap_or_default(),
            self.height.get(row.clone()).unwrap_or_default(),
            self.headroom.get(row.clone()).unwrap_or_default(),
            self.gradient.get(row).unwrap_or_default(),
        )
    }

    /// A profile's fits from `first` to the end of its row; empty if there are none.
    #[inline]
    pub fn fit_row(&self, profile: usize, first: Cell) -> &[Fit] {
        self.fits(profile).get(self.rest_of_row(first)).unwrap_or_default()
    }

    /// [`fit_row`](Self::fit_row), to write to.
    #[inline]
    pub fn fit_row_mut(&mut self, profile: usize, first: Cell) -> &mut [Fit] {
        let row = self.rest_of_row(first);
        self.fits.get_mut(profile).and_then(|fits| fits.get_mut(row)).unwrap_or_default()
    }

    /// Shrinks to `rect`, which must lie inside it.
    pub fn crop(&mut self, rect: Rect) {
        fn keep<T: Copy>(values: &mut Vec<T>, rows: &[usize], width: usize) {
            if !values.is_empty() {
                for (row, &first) in rows.iter().enumerate() {
                    values.copy_within(first..first + width, row * width);
                }
                values.truncate(rows.len() * width);
            }
        }
        let layer = |layer| (rect.y0..=rect.y1).map(move |y| Cell { x: rect.x0, y, layer });
        let rows: Vec<_> =
            (0..self.layers).flat_map(layer).filter_map(|at| self.index(at)).collect();
        let width = rect.width() as usize;
        keep(&mut self.terrain, &rows, width);
        keep(&mut self.surcharge, &rows, width);
        keep(&mut self.height, &rows, width);
        keep(&mut self.headroom, &rows, width);
        keep(&mut self.gradient, &rows, width);
        self.fits.iter_mut().for_each(|fits| keep(fits, &rows, width));
        self.rect = rect;
    }

    #[inline]
    pub(crate) fn fits(&self, profile: usize) -> &[Fit] {
        self.fits.get(profile).map_or(&[], Vec::as_slice)
    }

    #[inline]
    fn rest_of_row(&self, first: Cell) -> std::ops::Range<usize> {
        self.index(first).map_or(0..0, |at| at..at + self.rect.x1.abs_diff(first.x) as usize + 1)
    }
}

#[inline]
fn store<T: Copy>(values: &mut Vec<T>, len: usize, index: usize, value: Option<T>, none: T) {
    if value.is_some() && values.is_empty() {
        values.resize(len, none);
    }
    if let Some(slot) = values.get_mut(index) {
        *slot = value.unwrap_or(none);
    }
}
