//! Triangles in their places, filed so that those near a patch are found quickly.

use super::face::{cells_near, extent, normal};
use super::{Bins, Vertex};
use nav_core::{Rect, Terrain};
use serde::{Deserialize, Serialize};

type TriangleBins = Bins<6>;

/// A mesh must reach this far into a cell to cover it, so that one that ends on a line between
/// cells doesn't spill over it by rounding.
const SLACK: f64 = 1.0 / 256.0;

/// The cells that a mesh covers, given its [`extent`]. There is at least one.
pub fn cells_under([low, high]: [Vertex; 2]) -> Rect {
    let [x0, y0] = [0, 1].map(|axis| (low[axis] + SLACK).floor() as i32);
    let [x1, y1] = [0, 1].map(|axis| (high[axis] - SLACK).floor() as i32);
    Rect::new(x0, y0, x1.max(x0), y1.max(y0))
}

/// One face of a [`TriangleMesh`], anticlockwise as seen from outside.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Triangle {
    /// Indices of the mesh's vertices.
    pub corners: [u32; 3],
    /// What it is made of; none if nobody may stand on it, whatever its slope.
    pub terrain: Option<Terrain>,
    /// Whether it bounds a closed solid.
    pub is_solid: bool,
    /// Whether it is too steep for every profile, whatever their own limits are.
    pub is_wall: bool,
    /// The removable part that it belongs to, counted from 1.
    pub part: u32,
}

/// Triangles, of which a later one counts where two lie in one plane.
#[derive(Debug, Default)]
pub struct TriangleMesh {
    /// What the triangles' corners refer to.
    pub vertices: Vec<Vertex>,
    triangles: Vec<Triangle>,
    bins: TriangleBins,
}

impl TriangleMesh {
    /// Adds a triangle, unless it has no area.
    pub fn push(&mut self, triangle: Triangle) {
        let corners = self.corners(&triangle);
        if normal(corners) == [0.0; 3] {
            return;
        }
        let ([low, high], side) = (extent(&corners), TriangleBins::SIDE);
        let band = |row: f64| (row.floor() as i32).div_euclid(side);
        for y0 in (band(low[1])..=band(high[1])).map(|band| band * side) {
            if let Some([x0, x1]) = cells_near(&corners, [y0, y0 + side - 1], 0.0) {
                self.bins.insert(Rect::new(x0, y0, x1, y0), self.triangles.len() as u32);
            }
        }
        self.triangles.push(triangle);
    }

    /// All of them, in order.
    pub fn triangles(&self) -> &[Triangle] {
        &self.triangles
    }

    /// Where a triangle's corners are.
    pub fn corners(&self, triangle: &Triangle) -> [Vertex; 3] {
        triangle.corners.map(|corner| self.vertices[corner as usize])
    }

    /// The triangles that may reach into `area`, in the order in which they were added.
    pub fn near(&self, area: Rect) -> impl Iterator<Item = &Triangle> {
        self.bins
            .items_in(area)
            .into_iter()
            .map(|index| &self.triangles[index as usize])
            .filter(move |triangle| self.bounds(triangle).intersection(area).is_some())
    }

    /// The cells that hold a triangle.
    pub(crate) fn bounds(&self, triangle: &Triangle) -> Rect {
        let [low, high] = extent(&self.corners(triangle)).map(|at| at.map(|it| it.floor() as i32));
        Rect::new(low[0], low[1], high[0], high[1])
    }
}
