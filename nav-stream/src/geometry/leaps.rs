//! Finds the jumps and drops that shorten a way.
//!
//! Those that begin in a leaf follow from the 3×3 leaves round it alone. So a bake and a change in
//! play find the same, in whatever pieces they work.

use super::arc::Arc;
use super::face::Face;
use super::{Bodies, TriangleMesh};
use crate::WorldSpec;
use crate::recipe::{ProfileEnd, Recipe};
use hashbrown::HashMap;
use nav_core::{
    Cell, Cost, Dir, Field, LEAF_CELLS, LEAF_SIDE, Leaf, Leap, LinkEnd, Obstruction, Patch, Rect,
    Tile,
};
use std::collections::VecDeque;

/// The longest leap, in cells. It ends in the next leaf at the farthest.
const MAX_LEAP: f64 = 31.0;
/// The most cells for a gap and twice the body's radius. Each end lies up to a cell and a half beyond.
pub const MAX_JUMP: f64 = MAX_LEAP - 3.0;
/// The most that begin in one leaf, for each profile.
const MAX_PER_LEAF: usize = 12;
/// A leap must save a walk of this many metres, within these many cells.
const DETOUR: (f64, [f64; 2]) = (8.0, [8.0, 32.0]);
/// A body that steps off a ledge carries this share of its fall.
const CARRY: f64 = 0.5;
/// With their quarter turns, these are sixteen directions.
const HEADINGS: [[f64; 2]; 4] = [[1.0, 0.0], [1.0, 0.5], [1.0, 1.0], [0.5, 1.0]];

/// Both ends of each leap that begins in one of `origins`. `patch` must hold the leaves round them,
/// with their halo.
pub(crate) fn find_leaps(
    patch: &Patch,
    meshes: &[&TriangleMesh],
    origins: &[Leaf],
    spec: &WorldSpec,
    recipe: &Recipe,
) -> Vec<ProfileEnd> {
    let (bodies, mut ends, mut field) = (Bodies::of(spec), Vec::new(), Field::default());
    let around = |origin: &Leaf| origin.rect().grown(LEAF_SIDE);
    for profile in spec.profile_ids().map(|id| id.index()).filter(|&it| spec.profiles[it].leaps()) {
        let mut tiles = HashMap::new();
        for leaf in origins.iter().flat_map(|origin| around(origin).leaves()) {
            tiles.entry(leaf).or_insert_with(|| {
                let mut words = Vec::new();
                field.derive(patch, leaf, &recipe.rules[profile]);
                Tile::write(&field, &[], &mut words);
                words
            });
        }
        for origin in origins {
            let tiles = around(origin).leaves().map(|leaf| Tile::trusted(&tiles[&leaf])).collect();
            let site =
                Site { patch, meshes, spec, bodies: &bodies, profile, area: around(origin), tiles };
            ends.extend(site.choose(*origin).into_iter().map(|end| ProfileEnd::of(end, profile)));
        }
    }
    ends
}

/// A leaf and those round it, as one profile sees them.
struct Site<'a> {
    patch: &'a Patch,
    meshes: &'a [&'a TriangleMesh],
    spec: &'a WorldSpec,
    bodies: &'a Bodies,
    profile: usize,
    area: Rect,
    /// Row by row.
    tiles: Vec<Tile<'a>>,
}

impl Site<'_> {
    /// Takes the candidates in turn. One stands for all that begin and end a short walk from it.
    fn choose(&self, origin: Leaf) -> Vec<LinkEnd> {
        let (mut candidates, mut ends) = (self.candidates(origin), Vec::new());
        let faces = if candidates.is_empty() { Vec::new() } else { self.faces() };
        let detour = (DETOUR.0 / self.spec.cell_size).clamp(DETOUR.1[0], DETOUR.1[1]) as u8;
        while let Some([from, to]) = candidates.pop().filter(|_| ends.len() < 2 * MAX_PER_LEAF) {
            let Some(leap) = self.judge(from, to, &faces) else { continue };
            let start = self.walk(from, from.steps_to(to) as u8 + detour);
            if start[self.index(to)] == u8::MAX {
                ends.extend(LinkEnd::pair(leap.id(from, to), from, to, self.cost(from, to), false));
            }
            let end = self.walk(to, detour);
            candidates
                .retain(|&[a, b]| start[self.index(a)] > detour / 2 || end[self.index(b)] > detour);
        }
        ends
    }

    /// From each cell on the rim of a floor to the first floor beyond it, in each direction. The
    /// shortest from the cell nearest to the leaf's middle comes last.
    fn candidates(&self, origin: Leaf) -> Vec<[Cell; 2]> {
        let (tile, mut found) = (self.tile(origin.origin()), Vec::new());
        for layer in 0..tile.layers() {
            for from in (0..LEAF_CELLS).map(|index| origin.cell(index, layer)) {
                let moves = tile.moves(from);
                if !tile.is_open(from) || Dir::STRAIGHT.iter().all(|&it| moves.layer(it).is_some())
                {
                    continue;
                }
                let turns = |[x, y]: [f64; 2]| [[x, y], [-y, x], [-x, -y], [y, -x]];
                for way in HEADINGS.into_iter().flat_map(turns) {
                    let first = Dir::towards(way[0].round() as i32, way[1].round() as i32);
                    if first.is_some_and(|dir| moves.layer(dir).is_none()) {
                        found.extend(self.landing(from, way).map(|to| [from, to]));
                    }
                }
            }
        }
        let middle = origin.origin().offset(LEAF_SIDE / 2, LEAF_SIDE / 2);
        found.sort_unstable_by_key(|&[from, to]| {
            let lengths = [middle, to].map(|cell| from.centre().distance(cell.centre()).to_bits());
            std::cmp::Reverse((lengths, from, to))
        });
        found
    }

    fn landing(&self, from: Cell, [dx, dy]: [f64; 2]) -> Option<Cell> {
        let (body, own) = (self.spec.profiles[self.profile].body, self.bodies.each[self.profile]);
        let widest = body.max_jump.max(CARRY * body.max_drop) / self.spec.cell_size;
        let reach = (widest + 2.0 * own.radius + 4.0).min(MAX_LEAP) / (dx * dx + dy * dy).sqrt();
        let start = self.height(from)?;
        for along in (1..=reach as i32).map(f64::from) {
            let column = from.offset((dx * along).round() as i32, (dy * along).round() as i32);
            // The highest floor that is no more than a step up is the one that the body meets.
            let floors = (0..self.patch.layers()).map(|layer| column.on(layer));
            let floors = floors.filter_map(|cell| Some((cell, start - self.height(cell)?)));
            let met = floors.filter(|it| it.1 >= -own.step).min_by(|a, b| a.1.total_cmp(&b.1));
            let Some((cell, descent)) = met else { continue };
            let obstruction = self.patch.fit(self.profile, cell).obstruction();
            if descent <= own.step && obstruction == Some(Obstruction::Wall) {
                return None;
            } else if descent <= own.step.max(body.max_drop + 1e-3) && self.tile(cell).is_open(cell)
            {
                return Some(cell);
            }
        }
        None
    }

    /// What kind of leap leads from one cell to the other, if the body can make it.
    fn judge(&self, from: Cell, to: Cell, faces: &[Face]) -> Option<Leap> {
        let (body, cell_size) = (self.bodies.each[self.profile], self.spec.cell_size);
        let ends = [(from.centre(), self.height(from)?), (to.centre(), self.height(to)?)];
        let (descent, max_jump) =
            (ends[0].1 - ends[1].1, self.spec.profiles[self.profile].body.max_jump);
        let Rect { x0, y0, x1, y1 } = Rect::spanning(from, to).grown(body.radius as i32 + 1);
        let is_near = |face: &&Face| {
            let spans = [[x0, x1 + 1], [y0, y1 + 1]].map(|span| span.map(f64::from));
            (0..2).all(|axis| face.high[axis] >= spans[axis][0] && face.low[axis] <= spans[axis][1])
        };
        let faces = faces.iter().filter(is_near).collect();
        let arc = Arc { patch: self.patch, faces, profile: self.profile, body, cell_size, ends };
        let leap = match arc.gap() {
            gap if descent > body.step && gap <= CARRY * descent + cell_size => Leap::Drop,
            gap if gap > 0.0 && gap <= max_jump => Leap::Jump,
            _ => return None,
        };
        arc.is_clear().then_some(leap)
    }

    /// Never less than a walk of its length, so that no heuristic has to know of it.
    fn cost(&self, from: Cell, to: Cell) -> Cost {
        let rate = [from, to].into_iter().filter_map(|cell| self.tile(cell).cost(cell)).max();
        let level = Cost::octile(from, to, rate.unwrap_or(nav_core::CellCost::GROUND)).to_f64();
        let [a, b] = [from, to].map(|cell| self.height(cell).unwrap_or(0.0) / self.spec.cell_size);
        Cost::from_f64((level * level + (a - b) * (a - b)).sqrt().ceil() + 1.0)
    }

    /// For each cell, the steps of a walk to it; `u8::MAX` if they are more than `limit`.
    fn walk(&self, from: Cell, limit: u8) -> Vec<u8> {
        let mut steps = vec![u8::MAX; self.area.area() as usize * usize::from(self.patch.layers())];
        let mut queue = VecDeque::from([from]);
        steps[self.index(from)] = 0;
        while let Some(cell) = queue.pop_front().filter(|&cell| steps[self.index(cell)] < limit) {
            for (_, next) in self.tile(cell).moves(cell).steps(cell) {
                if self.area.contains(next) && steps[self.index(next)] == u8::MAX {
                    steps[self.index(next)] = steps[self.index(cell)] + 1;
                    queue.push_back(next);
                }
            }
        }
        steps
    }

    fn faces(&self) -> Vec<Face> {
        let of = |mesh: &TriangleMesh, it| Face::new(it, mesh.corners(it), self.spec.cell_size);
        let near = |mesh| TriangleMesh::near(mesh, self.area).map(move |it| of(mesh, it));
        self.meshes.iter().copied().flat_map(near).collect()
    }

    fn height(&self, cell: Cell) -> Option<f64> {
        self.patch.get(cell).height.map(f64::from)
    }

    fn tile(&self, cell: Cell) -> Tile<'_> {
        let [x, y] = [cell.x - self.area.x0, cell.y - self.area.y0].map(|it| it / LEAF_SIDE);
        self.tiles[(3 * y + x) as usize]
    }

    fn index(&self, cell: Cell) -> usize {
        let side = self.area.width() as usize;
        let row = usize::from(cell.layer) * side + (cell.y - self.area.y0) as usize;
        row * side + (cell.x - self.area.x0) as usize
    }
}
