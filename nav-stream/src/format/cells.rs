//! The surfaces of one leaf as designers made them, which repairs derive tiles from again.
//!
//! One word holds the number of layers, from bit 8 which details are stored, and from bit 16 the
//! number of profiles that the leaf was measured for. Each layer then has a plane of terrains, one
//! for each stored detail, and one of each profile's fits. In a measured leaf the planes are folded,
//! and a [`Lattice`] comes before them.

use super::lattice::Lattice;
use nav_core::plane::Plane;
use nav_core::{Cell, Fit, Leaf, MAX_LAYERS, Malformed, Patch, Rect, Surface, Terrain};

/// Stands for no height or headroom. As a float it is NaN.
pub(super) const NONE: u32 = u32::MAX;
/// Stands for the lattice's height. It is another NaN.
pub(super) const ON_LATTICE: u32 = u32::MAX - 1;

/// Stands for a plane of fits that equals the first profile's.
pub(super) const AS_FIRST: u32 = u32::MAX;

/// The properties of a cell, in the order of their planes.
pub(super) const TERRAIN: usize = 0;
pub(super) const SURCHARGE: usize = 1;
pub(super) const HEIGHT: usize = 2;
/// Of a measured surface, the height of its ceiling, which is the same over uneven ground.
pub(super) const HEADROOM: usize = 3;
pub(super) const GRADIENT: usize = 4;
/// What they are in a blocked cell with no height.
pub(super) const BLOCKED: [u32; 5] = [0, 0, NONE, NONE, 0];

/// A view of a leaf's stored surfaces.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cells<'a> {
    shape: u32,
    planes: &'a [u32],
}

/// One layer of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layer<'a> {
    pub(super) lattice: Option<Lattice<'a>>,
    planes: [Option<Plane<'a>>; 5],
    /// The planes of all profiles' fits.
    fits: &'a [u32],
}

impl<'a> Cells<'a> {
    /// The words of a leaf in which all is blocked.
    pub(super) const BLOCKED: &'static [u32] = &[0];

    pub(crate) fn new(words: &'a [u32]) -> Self {
        let (&shape, planes) = words.split_first().unwrap_or((&0, &[]));
        Self { shape, planes }
    }

    pub(crate) fn check(self, profiles: usize) -> Result<(), Malformed> {
        if self.is_measured() && self.profiles() != profiles {
            return Err(Malformed("a leaf was measured for other profiles"));
        }
        (0..self.layers())
            .try_fold(self.planes, |words, _| Ok(self.split_layer(words)?.1))
            .map(drop)
    }

    /// One more than the highest layer with a cell that has a terrain, a height or a fit.
    pub(crate) fn layers(self) -> u8 {
        self.shape as u8 & MAX_LAYERS
    }

    /// Whether any surface has fits.
    pub(crate) fn is_measured(self) -> bool {
        self.profiles() > 0
    }

    #[inline]
    pub(crate) fn layer(self, layer: u8) -> Option<Layer<'a>> {
        self.each_layer().nth(layer.into())
    }

    pub(crate) fn surface(self, cell: Cell) -> Surface {
        self.layer(cell.layer).map_or_else(Surface::default, |layer| layer.surface(cell))
    }

    pub(crate) fn fit(self, profile: usize, cell: Cell) -> Fit {
        self.layer(cell.layer).map_or(Fit::UNKNOWN, |layer| layer.fit(profile, cell))
    }

    /// Writes the cells to the part of `patch` that `leaf` covers, which must be blocked.
    pub(crate) fn copy_into(self, leaf: Leaf, patch: &mut Patch) {
        let Some(shared) = leaf.rect().intersection(patch.rect()) else { return };
        let (from, to) = (shared.x0 as usize % 32, (shared.x0 - patch.rect().x0) as usize);
        for (number, layer) in (0..).zip(self.each_layer()) {
            if self.is_measured() {
                patch.begin_measuring(self.profiles());
                layer.copy_measured(shared, number, patch);
            } else if let [Some(terrains), None, None, None, _] = layer.planes {
                for y in shared.y0..=shared.y1 {
                    let values = terrains.row(y as usize % 32);
                    let row = &mut patch.terrain_row_mut(y, number)[to..];
                    for (terrain, &value) in row.iter_mut().zip(&values[from..]) {
                        *terrain = Terrain(value as u8);
                    }
                }
            } else {
                shared.cells().for_each(|cell| patch.set(cell.on(number), layer.surface(cell)));
            }
        }
    }

    #[inline]
    pub(crate) fn each_layer(self) -> impl Iterator<Item = Layer<'a>> {
        (0..self.layers()).scan(self.planes, move |words, _| {
            let (layer, rest) = self.split_layer(words).ok()?;
            *words = rest;
            Some(layer)
        })
    }

    fn profiles(self) -> usize {
        (self.shape >> 16) as usize
    }

    #[inline]
    fn split_layer(self, words: &'a [u32]) -> Result<(Layer<'a>, &'a [u32]), Malformed> {
        let (lattice, mut words) =
            if self.is_measured() { Lattice::split(words)? } else { (None, words) };
        let mut planes = [None; 5];
        for property in stored(self.shape) {
            let (plane, rest) = Plane::split(words)?;
            (planes[property], words) = (Some(plane), rest);
        }
        let first = words;
        let rest =
            (0..self.profiles()).try_fold(words, |words, _| Ok(split_fits(words, first)?.1))?;
        Ok((Layer { lattice, planes, fits: &words[..words.len() - rest.len()] }, rest))
    }
}

/// Reads a profile's plane from `words`, or from the `first` profile's if it is the same.
#[inline]
fn split_fits<'a>(words: &'a [u32], first: &'a [u32]) -> Result<(Plane<'a>, &'a [u32]), Malformed> {
    match words {
        [AS_FIRST, rest @ ..] => Ok((Plane::split(first)?.0, rest)),
        _ => Plane::split(words),
    }
}

/// The properties that have planes. The terrain always does.
#[inline]
pub(super) fn stored(shape: u32) -> impl Iterator<Item = usize> {
    (0..BLOCKED.len()).filter(move |property| (shape >> 7 | 1) >> property & 1 == 1)
}

impl<'a> Layer<'a> {
    /// The methods that take a [`Cell`] use only its place inside its leaf.
    pub(crate) fn surface(&self, cell: Cell) -> Surface {
        let mut surface = Surface::of(Terrain(self.value(TERRAIN, cell) as u8));
        (surface.surcharge, surface.height) =
            (self.value(SURCHARGE, cell) as u16, self.height(cell));
        let stored = Some(f32::from_bits(self.value(HEADROOM, cell))).filter(|it| !it.is_nan());
        let floor = surface.height.filter(|_| stored.is_some() && self.fit(0, cell).is_measured());
        surface.headroom = stored.map(|stored| stored - floor.unwrap_or(0.0));
        surface
    }

    #[inline]
    pub(crate) fn height(&self, cell: Cell) -> Option<f32> {
        match self.value(HEIGHT, cell) {
            ON_LATTICE => self.lattice.map(|lattice| lattice.get(cell.index())),
            bits => Some(f32::from_bits(bits)).filter(|height| !height.is_nan()),
        }
    }

    #[inline]
    pub(crate) fn has_height(&self, cell: Cell) -> bool {
        self.value(HEIGHT, cell) != NONE
    }

    #[inline]
    pub(crate) fn fit(&self, profile: usize, cell: Cell) -> Fit {
        self.fit_planes()
            .nth(profile)
            .map_or(Fit::UNKNOWN, |fits| Fit(fits.get(cell.index()) as u16))
    }

    #[inline]
    fn value(&self, property: usize, cell: Cell) -> u32 {
        self.planes[property].map_or(BLOCKED[property], |plane| plane.get(cell.index()))
    }

    #[inline]
    fn fit_planes(&self) -> impl Iterator<Item = Plane<'a>> {
        let (first, mut words) = (self.fits, self.fits);
        std::iter::from_fn(move || {
            let (plane, rest) = split_fits(words, first).ok()?;
            words = rest;
            Some(plane)
        })
    }

    /// Copies `area`, a row at a time.
    fn copy_measured(&self, area: Rect, layer: u8, patch: &mut Patch) {
        let columns = area.x0 as usize % 32..=area.x1 as usize % 32;
        let rows = |plane: Plane<'a>| {
            (area.y0..=area.y1).scan([0; 32], move |values, y| {
                if y == area.y0 || !plane.repeats(y as usize % 32) {
                    *values = plane.row(y as usize % 32);
                }
                Some((Cell { x: area.x0, y, layer }, *values))
            })
        };
        let property = |property: usize| self.planes[property].into_iter().flat_map(rows);
        fn fill<T>(row: &mut [T], values: &[u32], convert: impl Fn(u32) -> T) {
            row.iter_mut().zip(values).for_each(|(slot, &value)| *slot = convert(value));
        }
        patch.make_room(self.planes[SURCHARGE].is_some(), self.planes[HEADROOM].is_some());
        for (first, values) in property(TERRAIN) {
            fill(patch.row_mut(first).terrain, &values[columns.clone()], |it| Terrain(it as u8));
        }
        for (first, values) in property(SURCHARGE) {
            fill(patch.row_mut(first).surcharge, &values[columns.clone()], |it| it as u16);
        }
        for (first, values) in property(GRADIENT) {
            fill(patch.row_mut(first).gradient, &values[columns.clone()], |it| it as u8);
        }
        for (profile, plane) in self.fit_planes().enumerate() {
            for (first, values) in rows(plane) {
                fill(patch.fit_row_mut(profile, first), &values[columns.clone()], |it| {
                    Fit(it as u16)
                });
            }
        }
        let mut smooth =
            self.lattice.map(|it| it.rows(area.y0 as usize % 32..=area.y1 as usize % 32));
        for (first, mut values) in property(HEIGHT) {
            let smooth = smooth.as_mut().and_then(Iterator::next).unwrap_or([f32::NAN; 32]);
            for (value, smooth) in values.iter_mut().zip(smooth) {
                *value = if *value == ON_LATTICE { smooth.to_bits() } else { *value };
            }
            fill(patch.row_mut(first).height, &values[columns.clone()], f32::from_bits);
        }
        for (first, mut values) in property(HEADROOM) {
            let floors = patch.detail_rows(first).1.iter().zip(patch.fit_row(0, first));
            for (value, (height, fit)) in values[columns.clone()].iter_mut().zip(floors) {
                let floor = if fit.is_measured() { *height } else { 0.0 };
                *value = (f32::from_bits(*value) - floor).to_bits();
            }
            fill(patch.row_mut(first).headroom, &values[columns.clone()], f32::from_bits);
        }
    }
}
