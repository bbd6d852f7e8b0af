//! The places where two islands nearly touch.

use nav_core::{Cell, Dir, Fit, Grid, Leaf, Obstruction, Pause, Rect};
use nav_hpa::{Island, leaf_islands};
use nav_stream::Reader;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::f64::consts::FRAC_1_SQRT_2;

/// A smaller island, in square metres, is no room: a table, a sill, or a part of the opening.
const LEAST_AREA: f64 = 1.5;
/// Under the open sky, a smaller floor is the top of a rock or a cart.
const LEAST_OPEN_AREA: f64 = 8.0;
/// The longest narrow passage or flight of stairs that is followed, in metres.
const LONGEST_PASSAGE: f64 = 12.0;
/// Two islands get one contact in each square of this many cells a side.
const CONTACT_SPACING: i32 = 4;

/// Two cells, with nothing between them but floor that is closed by a small margin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub(super) islands: [Island; 2],
    pub(super) cells: [Cell; 2],
}

/// The passable cells of each island, and the leaves that they lie in.
pub(super) struct Islands(BTreeMap<Island, (u64, Vec<Leaf>)>);

impl Islands {
    pub(super) fn count(reader: &mut Reader, areas: &[Rect]) -> Result<Self, Pause> {
        let corners: BTreeSet<_> =
            areas.iter().flat_map(|area| area.leaves()).map(Leaf::origin).collect();
        let mut islands = BTreeMap::<_, (u64, Vec<_>)>::new();
        for leaf in corners.into_iter().map(Cell::leaf) {
            leaf_islands(reader, leaf, |island, rows| {
                let (cells, leaves) = islands.entry(island).or_default();
                *cells +=
                    rows.as_flattened().iter().map(|row| u64::from(row.count_ones())).sum::<u64>();
                leaves.extend((leaves.last() != Some(&leaf)).then_some(leaf));
            })?;
        }
        Ok(Self(islands))
    }

    pub(super) fn cells(&self, island: Island) -> u64 {
        self.0.get(&island).map_or(0, |(cells, _)| *cells)
    }

    /// The number of its cells, and the one nearest to their middle.
    pub(super) fn describe(
        &self,
        reader: &mut Reader,
        island: Island,
    ) -> Result<(u64, Cell), Pause> {
        let cells = self.members(reader, island)?;
        let mean = |axis: fn(&Cell) -> i32| {
            (cells.iter().map(|cell| i64::from(axis(cell))).sum::<i64>() / cells.len() as i64)
                as i32
        };
        let middle = Cell::new(mean(|cell| cell.x), mean(|cell| cell.y));
        let nearest = cells.iter().min_by_key(|cell| cell.steps_to(middle));
        Ok((cells.len() as u64, nearest.copied().unwrap_or(middle)))
    }

    /// Those of each island but the largest that has a floor or a roof of a mesh, from the larger.
    pub(super) fn contacts(&self, reader: &mut Reader) -> Result<Vec<Contact>, Pause> {
        let cell_size = reader.snapshot().spec().cell_size;
        let least = (LEAST_AREA / (cell_size * cell_size)) as u64;
        let mut rooms: Vec<_> =
            self.0.keys().copied().filter(|&it| self.cells(it) >= least).collect();
        rooms.sort_by_key(|&island| std::cmp::Reverse(self.cells(island)));
        let mut scout = Scout::new(reader, self, least);
        for &island in rooms.iter().skip(1) {
            let cells = self.members(scout.reader, island)?;
            let (stride, mut is_roofed, mut built) = ((least / 2).max(1), false, 0);
            for &cell in cells.iter().step_by(stride as usize) {
                if let Some(headroom) = scout.reader.surface(cell)?.headroom {
                    (is_roofed, built) = (is_roofed || headroom.is_finite(), built + stride);
                }
            }
            if is_roofed || built as f64 * cell_size * cell_size >= LEAST_OPEN_AREA {
                scout.spread(island, &cells)?;
            }
        }
        Ok(scout.contacts)
    }

    fn members(&self, reader: &mut Reader, island: Island) -> Result<Vec<Cell>, Pause> {
        let mut cells = Vec::new();
        for &leaf in self.0.get(&island).into_iter().flat_map(|(_, leaves)| leaves) {
            leaf_islands(reader, leaf, |other, rows| {
                let rows = rows.as_flattened().iter().enumerate();
                for (row, bits) in rows.filter(|&(_, &bits)| other == island && bits != 0) {
                    let columns = (0..32).filter(|column| bits >> column & 1 == 1);
                    cells.extend(columns.map(|x| leaf.cell(row % 32 * 32 + x, (row / 32) as u8)));
                }
            })?;
        }
        Ok(cells)
    }
}

/// The cells of one island in a leaf: for each layer, bit x of row y.
type Part = (Island, Vec<[u32; 32]>);

/// Spreads from an island over the floor that finer cells might open.
struct Scout<'a> {
    reader: &'a mut Reader,
    islands: &'a Islands,
    /// The cells of the smallest room.
    least: u64,
    /// The most that a floor rises from one cell to the next, in metres.
    rise: f32,
    /// In cells.
    longest: u32,
    /// Whether the body is so wide that no opening it fits can lie between two cells' centres.
    is_wide: bool,
    parts: HashMap<Leaf, Vec<Part>>,
    contacts: Vec<Contact>,
}

impl<'a> Scout<'a> {
    fn new(reader: &'a mut Reader, islands: &'a Islands, least: u64) -> Self {
        let spec = reader.snapshot().spec();
        let (body, cell_size) = (spec.profiles[reader.profile().index()].body, spec.cell_size);
        let gradient = libm::tan(body.max_slope.min(60.0).to_radians());
        Self {
            rise: (body.max_step + gradient * cell_size) as f32,
            longest: (LONGEST_PASSAGE / cell_size) as u32,
            is_wide: body.radius / cell_size > FRAC_1_SQRT_2,
            reader,
            islands,
            least,
            parts: HashMap::new(),
            contacts: Vec::new(),
        }
    }

    fn spread(&mut self, island: Island, cells: &[Cell]) -> Result<(), Pause> {
        let (mut queue, mut seen, mut met) = (VecDeque::new(), HashSet::new(), HashSet::new());
        for &cell in cells {
            if self.reader.tile(cell.leaf())?.moves(cell).steps(cell).count() < 8 {
                queue.push_back((cell, self.reader.surface(cell)?.height.unwrap_or(0.0), cell, 0));
            }
        }
        while let Some((cell, height, start, steps)) = queue.pop_front() {
            if steps == self.longest {
                break;
            }
            for dir in Dir::STRAIGHT {
                let Some((next, height)) = self.onward(cell, height, dir)? else { continue };
                match self.island(next)? {
                    Some(other) if other == island => {}
                    Some(other) if self.islands.cells(other) >= self.least => {
                        let square = [next.x, next.y].map(|at| at.div_euclid(CONTACT_SPACING));
                        if met.insert((other, square)) {
                            self.contacts
                                .push(Contact { islands: [island, other], cells: [start, next] });
                        }
                    }
                    _ if seen.insert(next) => queue.push_back((next, height, start, steps + 1)),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// The floor beside `cell` that a way through an opening might take, and its height.
    ///
    /// A place where the body fits is at most half a diagonal from its cell's centre, so at that
    /// centre the body reaches no further than that into anything.
    fn onward(&mut self, cell: Cell, height: f32, dir: Dir) -> Result<Option<(Cell, f32)>, Pause> {
        let column = cell.step(dir);
        for next in (0..nav_core::MAX_LAYERS).map(|layer| column.on(layer)) {
            let surface = self.reader.surface(next)?;
            let is_flat = surface.terrain != nav_core::Terrain::BLOCKED;
            let Some(floor) = surface.height.or(is_flat.then_some(0.0)) else {
                // A narrow body may fit through a gap in the wall that this centre lies in.
                let may_hide_gap = !self.is_wide && self.island(cell)?.is_some();
                return Ok(may_hide_gap.then_some((next, height)));
            };
            if (floor - height).abs() > self.rise {
                continue;
            }
            let (here, there) = (self.reader.fit(cell)?, self.reader.fit(next)?);
            let leads = |from: Fit, dir, to: Cell| {
                !from.is_measured() || from.onward(dir) == Some(to.layer)
            };
            let is_joined = if dir < Dir::West {
                leads(here, dir, next)
            } else {
                leads(there, dir.reversed(), cell)
            };
            let is_near_miss = self.reader.obstruction(next)? <= Some(Obstruction::Wall)
                && there.overlap() <= FRAC_1_SQRT_2;
            return Ok((is_near_miss && (is_joined || !self.is_wide)).then_some((next, floor)));
        }
        Ok(None)
    }

    fn island(&mut self, cell: Cell) -> Result<Option<Island>, Pause> {
        let leaf = cell.leaf();
        if !self.parts.contains_key(&leaf) {
            let mut parts = Vec::new();
            leaf_islands(self.reader, leaf, |island, rows| parts.push((island, rows.to_vec())))?;
            self.parts.insert(leaf, parts);
        }
        let has_cell = |(_, layers): &&Part| {
            let rows = layers.get(usize::from(cell.layer));
            rows.is_some_and(|rows| rows[cell.index() / 32] >> (cell.index() % 32) & 1 == 1)
        };
        Ok(self.parts[&leaf].iter().find(has_cell).map(|(island, _)| *island))
    }
}
