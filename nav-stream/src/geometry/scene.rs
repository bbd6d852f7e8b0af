//! The faces and the ground of one patch, cell by cell.

use super::face::{Face, cells_near};
use super::{Bodies, TriangleMesh};
use nav_core::{Cell, Fit, Patch, Point, Rect, Terrain};

/// A floor carries a body this many metres beyond its edge if nothing else does, so that gaps
/// between planks and cracks between tiles close.
const OVERHANG: f64 = 0.05;

/// A face that spans fewer columns than this counts as near all the cells of its bounds.
const NARROW_FACE: f64 = 3.0;

/// The ground of one cell, before any mesh stood on it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Soil {
    /// NaN where there is none.
    pub(super) height: f32,
    pub(super) gradient: u8,
    pub(super) is_blocked: bool,
}

pub(super) struct Scene<'a> {
    pub(super) bodies: &'a Bodies,
    pub(super) area: Rect,
    pub(super) faces: Vec<Face>,
    /// [`OVERHANG`] in cells. It stays inside a cell.
    pub(super) overhang: f64,
    /// The cells that any face bears on, row by row.
    pub(super) zone: Vec<Cell>,
    /// Where the faces of each cell begin in `lists`.
    starts: Vec<u32>,
    lists: Vec<u32>,
    soil: Vec<Soil>,
    /// For each profile, how it fits on the bare ground.
    soil_fits: Vec<Vec<Fit>>,
}

impl<'a> Scene<'a> {
    /// None if no face bears on the patch.
    pub(super) fn gather(
        patch: &Patch,
        meshes: &[&TriangleMesh],
        bodies: &'a Bodies,
    ) -> Option<Self> {
        let (area, influence) = (patch.rect(), bodies.influence());
        let faces = meshes.iter().flat_map(|mesh| {
            let near = mesh.near(area.grown(influence + 1));
            near.map(|triangle| Face::new(triangle, mesh.corners(triangle), bodies.cell_size))
        });
        let faces = Some(faces.collect::<Vec<_>>()).filter(|faces| !faces.is_empty())?;
        let soil = |cell| {
            let surface = patch.get(cell);
            let is_blocked = surface.terrain == Terrain::BLOCKED;
            // A flat map lies at zero.
            let height = surface.height.unwrap_or(if is_blocked { f32::NAN } else { 0.0 });
            Soil { height, gradient: patch.gradient(cell), is_blocked }
        };
        let fits = |profile| {
            let row = |y| patch.fit_row(profile, Cell::new(area.x0, y));
            (area.y0..=area.y1).flat_map(row).copied().collect()
        };
        let mut scene = Self {
            bodies,
            area,
            faces,
            overhang: (OVERHANG / bodies.cell_size).min(0.45),
            zone: Vec::new(),
            starts: vec![0; area.area() as usize + 2],
            lists: Vec::new(),
            soil: area.cells().map(soil).collect(),
            soil_fits: (0..bodies.count()).map(fits).collect(),
        };
        scene.file_faces();
        Some(scene)
    }

    /// The rows of the patch in which `face` comes within about `margin` cells.
    pub(super) fn rows_near(&self, face: &Face, margin: f64) -> impl Iterator<Item = Rect> {
        let [first, last] = [face.low[1] - margin, face.high[1] + margin].map(|y| y.floor() as i32);
        let (area, corners) = (self.area, face.corners);
        let columns = [face.low[0] - margin, face.high[0] + margin].map(|x| x.floor() as i32);
        let is_narrow = face.high[0] - face.low[0] < NARROW_FACE;
        (first.max(area.y0)..=last.min(area.y1)).filter_map(move |y| {
            let [x0, x1] = if is_narrow { columns } else { cells_near(&corners, [y, y], margin)? };
            Rect::new(x0, y, x1, y).intersection(area)
        })
    }

    /// The numbers of the faces in or next to a cell, in order.
    #[inline]
    pub(super) fn faces_at(&self, cell: Cell) -> &[u32] {
        let Some(index) = self.index(cell) else { return &[] };
        &self.lists[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    #[inline]
    pub(super) fn soil(&self, cell: Cell) -> Option<Soil> {
        Some(self.soil[self.index(cell)?]).filter(|soil| !soil.height.is_nan())
    }

    /// How a profile fits on the bare ground. On a flat map it fits everywhere.
    #[inline]
    pub(super) fn soil_fit(&self, profile: usize, cell: Cell) -> Fit {
        let fit = self.index(cell).and_then(|index| self.soil_fits[profile].get(index));
        fit.copied().filter(|fit| fit.is_measured()).unwrap_or(Fit::CLEAR)
    }

    /// Whether a heightfield has found the ground of a cell gentle and unbroken.
    #[inline]
    pub(super) fn is_judged_gentle(&self, profile: usize, cell: Cell) -> bool {
        self.index(cell).and_then(|index| self.soil_fits[profile].get(index)) == Some(&Fit::CLEAR)
    }

    /// The height of the ground at a position in a cell whose own is `fallback`.
    pub(super) fn soil_height(&self, at: Point, fallback: f32) -> f64 {
        let corner = Point::new(at.x - 0.5, at.y - 0.5).cell();
        let (across, down) = (at.x - corner.centre().x, at.y - corner.centre().y);
        let height =
            |dx, dy| f64::from(self.soil(corner.offset(dx, dy)).map_or(fallback, |it| it.height));
        let [top, bottom] =
            [0, 1].map(|dy| height(0, dy) + (height(1, dy) - height(0, dy)) * across);
        top + (bottom - top) * down
    }

    /// The place of a cell's column in arrays that cover the patch.
    #[inline]
    pub(super) fn index(&self, cell: Cell) -> Option<usize> {
        let Rect { x0, y0, .. } = self.area;
        let index = || (cell.y - y0) as usize * self.area.width() as usize + (cell.x - x0) as usize;
        self.area.contains(cell).then(index)
    }

    /// A counting sort of the faces by cell.
    fn file_faces(&mut self) {
        let (mut rows, mut is_near) = (Vec::new(), vec![false; self.soil.len()]);
        let indices = |row: Rect| {
            let first = self.index(Cell::new(row.x0, row.y0)).unwrap_or_default();
            first..first + row.width() as usize
        };
        for (number, face) in (0..).zip(&self.faces) {
            rows.extend(self.rows_near(face, self.overhang).map(|row| (number, indices(row))));
            let influence = self.bodies.influence().into();
            self.rows_near(face, influence).for_each(|row| is_near[indices(row)].fill(true));
        }
        self.zone =
            self.area.cells().zip(is_near).filter_map(|(cell, is)| is.then_some(cell)).collect();
        for index in rows.iter().flat_map(|(_, row)| row.clone()) {
            self.starts[index + 2] += 1;
        }
        (2..self.starts.len()).for_each(|index| self.starts[index] += self.starts[index - 1]);
        self.lists.resize(self.starts[self.starts.len() - 1] as usize, 0);
        for (number, row) in rows {
            for next in &mut self.starts[row.start + 1..row.end + 1] {
                self.lists[*next as usize] = number;
                *next += 1;
            }
        }
    }
}
