//! One leaf as one profile sees it: which cells are passable, at what cost, with which moves.

use crate::plane::{self, Plane};
use crate::{Cell, CellCost, Cost, Field, LEAF_CELLS, LinkEnd, LinkId, MAX_LAYERS, Moves};

// A tile is these words; then 32 rows of passability bits for each layer, and perhaps as many of
// regular cells; then the link ends; then, unless it is level and uniform, each layer's offset to
// its planes of costs and moves.
/// Layers in bits 0..4, the three flags below, and the number of link ends from bit 8.
const SHAPE: usize = 0;
const MIN_COST: usize = 1;
const MAX_COST: usize = 2;
/// Passability of the cells next to the leaf: above, below, left, right, and the corners.
const RIM: usize = 3;
const ROWS: usize = 8;
const ROUGH: u32 = 1 << 4;
/// The leaf and its rim are level and wholly passable, so no rows are stored.
const OPEN: u32 = 1 << 5;
/// A rough tile has the rows of [`Tile::regular`].
const HAS_REGULAR: u32 = 1 << 6;
const LINK_WORDS: usize = 9;

/// Stored words that break their format's rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(pub &'static str);

/// One leaf as one profile sees it, borrowed from wherever a [`Grid`](crate::Grid) stores it.
///
/// Methods that take a [`Cell`] use only its place inside its leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile<'a> {
    words: &'a [u32],
}

impl<'a> Tile<'a> {
    /// The tile with no passable cell.
    pub const EMPTY: Tile<'static> = Tile { words: &[0, 1000, 1000, 0, 0, 0, 0, 0] };

    /// Views words that [`write`](Self::write) made or [`check`](Self::check) has accepted.
    /// With any others, the tile's methods may panic.
    #[inline]
    #[doc(hidden)]
    pub fn trusted(words: &'a [u32]) -> Self {
        Self { words }
    }

    /// Views words from a file, if no method can fail on them.
    #[doc(hidden)]
    pub fn check(words: &'a [u32]) -> Result<Self, Malformed> {
        let tile = Self { words };
        if words.len() < ROWS || words.len() < tile.planes_at() {
            return Err(Malformed("a tile is cut short"));
        }
        let costs = words[MIN_COST]..=words[MAX_COST];
        if costs.is_empty() || *costs.start() == 0 || *costs.end() > CellCost::MAX.0 {
            return Err(Malformed("a tile's costs are out of range"));
        }
        if tile.layers() > 1 && tile.is_level() {
            return Err(Malformed("a tile of several layers has no moves"));
        }
        if words[SHAPE] & OPEN != 0 && words[SHAPE] as u8 != OPEN as u8 | 1 {
            return Err(Malformed("an open tile is not one level layer"));
        }
        if tile.is_plain() {
            return Ok(tile);
        }
        for layer in 0..tile.layers() {
            let (plane, rest) = Plane::split(tile.planes(layer))?;
            if !plane.values().all(|cost| costs.contains(&cost)) {
                return Err(Malformed("a cell's cost is out of its tile's range"));
            }
            if !tile.is_level() {
                Plane::split(rest)?;
            }
        }
        Ok(tile)
    }

    /// Appends the tile of `field`'s leaf to `out`, with those of `links` that stand on its
    /// passable cells.
    #[doc(hidden)]
    pub fn write(field: &Field, links: &[LinkEnd], out: &mut Vec<u32>) {
        let (base, layers) = (out.len(), field.layers());
        if layers == 0 {
            return out.extend_from_slice(Self::EMPTY.words);
        }
        let [min, max] = field.cost_range();
        // Tiles of maps and masks are written as in version 1, where repairs must match them.
        let (rough, compact) = (!field.is_level(), field.is_measured());
        let rows = |layer| (0..32).map(move |y| (field.row(y, layer) >> Field::MARGIN) as u32);
        let rim = if rough { [0; 5] } else { rim(field) };
        let open = compact && rim == [!0, !0, !0, !0, 15] && rows(0).all(|row| row == !0);
        let flag = |flag: u32, is_set: bool| if is_set { flag } else { 0 };
        let flags = flag(ROUGH, rough) | flag(OPEN, open) | flag(HAS_REGULAR, rough && compact);
        out.extend([u32::from(layers) | flags, min.0, max.0]);
        out.extend(rim);
        if !open {
            out.extend((0..layers).flat_map(rows));
        }
        if rough && compact {
            out.extend((0..layers).flat_map(|layer| field.regular(layer)));
        }
        let leaf = field.leaf();
        for end in links.iter().filter(|end| end.here.leaf() == leaf) {
            if field.cost(end.here).is_some() {
                out.extend(link_words(end));
                out[base + SHAPE] += 1 << 8;
            }
        }
        if rough || min < max {
            let table = out.len();
            let write = if compact { plane::write_folded } else { plane::write };
            out.resize(table + usize::from(layers), 0);
            for layer in 0..layers {
                out[table + usize::from(layer)] = (out.len() - base) as u32;
                let cost = |index| {
                    let cell = leaf.cell(index, layer);
                    let cost = if compact { field.bare_cost(cell) } else { field.cost(cell) };
                    cost.map_or(min, |cost| cost.clamp(min, max)).0
                };
                write(&std::array::from_fn::<_, LEAF_CELLS, _>(cost), out);
                if rough {
                    write(
                        &std::array::from_fn(|index| field.moves(leaf.cell(index, layer)).0),
                        out,
                    );
                }
            }
        }
    }

    /// The words that the tile is stored as.
    #[doc(hidden)]
    pub fn words(&self) -> &'a [u32] {
        self.words
    }

    /// One more than the highest layer with a passable cell.
    #[inline]
    pub fn layers(&self) -> u8 {
        (self.words[SHAPE] as u8) & MAX_LAYERS
    }

    /// Whether the passability bits alone decide the moves: one layer, and no move that heights
    /// forbid or that leads to another layer.
    #[inline]
    pub fn is_level(&self) -> bool {
        self.words[SHAPE] & ROUGH == 0
    }

    /// Whether the tile [is level](Self::is_level) and all its cells cost the same.
    #[inline]
    #[doc(hidden)]
    pub fn is_plain(&self) -> bool {
        self.is_level() && self.min_cost() == self.max_cost()
    }

    /// The cost of the cheapest passable cell.
    #[inline]
    pub fn min_cost(&self) -> CellCost {
        CellCost(self.words[MIN_COST])
    }

    /// The cost of the dearest passable cell.
    #[inline]
    pub fn max_cost(&self) -> CellCost {
        CellCost(self.words[MAX_COST])
    }

    /// Passability: bit x of row y. All clear on a layer that the tile doesn't have.
    #[inline]
    pub fn rows(&self, layer: u8) -> &'a [u32; 32] {
        if layer >= self.layers() {
            return &[0; 32];
        } else if self.is_open_ground() {
            return &[u32::MAX; 32];
        }
        self.block(layer)
    }

    /// Whether the leaf and the cells round it are known to be level and wholly passable.
    #[inline]
    #[doc(hidden)]
    pub fn is_open_ground(&self) -> bool {
        self.words[SHAPE] & OPEN != 0
    }

    /// The passable cells whose moves are those of flat ground with this layer's passability.
    /// Searches take them a row at a time, and ask only the others for their moves. Those lie
    /// where a floor changes its layer, and along thin walls.
    #[inline]
    #[doc(hidden)]
    pub fn regular(&self, layer: u8) -> &'a [u32; 32] {
        if self.is_level() {
            self.rows(layer)
        } else if self.knows_regular() && layer < self.layers() {
            self.block(self.layers() + layer)
        } else {
            &[0; 32]
        }
    }

    /// False if [`regular`](Self::regular) is empty only because it wasn't stored.
    #[inline]
    #[doc(hidden)]
    pub fn knows_regular(&self) -> bool {
        self.words[SHAPE] & (ROUGH | HAS_REGULAR) != ROUGH
    }

    /// Whether `cell` is passable.
    #[inline]
    pub fn is_open(&self, cell: Cell) -> bool {
        self.rows(cell.layer)[(cell.y & 31) as usize] >> (cell.x & 31) & 1 == 1
    }

    /// The cost of `cell`; none if it is impassable.
    #[inline]
    pub fn cost(&self, cell: Cell) -> Option<CellCost> {
        self.is_open(cell).then(|| match self.costs(cell.layer) {
            Some(plane) => CellCost(plane.get(cell.index())),
            None => self.min_cost(),
        })
    }

    /// A layer's costs in thousandths, unless all the tile's cells cost the same. The values of
    /// impassable cells mean nothing.
    #[inline]
    #[doc(hidden)]
    pub fn costs(&self, layer: u8) -> Option<Plane<'a>> {
        if self.min_cost() == self.max_cost() || layer >= self.layers() {
            return None;
        }
        Plane::split(self.planes(layer)).ok().map(|(costs, _)| costs)
    }

    /// The steps that `cell` allows, those out of the leaf included.
    #[inline(always)]
    pub fn moves(&self, cell: Cell) -> Moves {
        let (x, y) = (cell.x & 31, (cell.y & 31) as usize);
        // Inside the leaf, a regular cell's moves follow from the bits round it.
        if (1..31).contains(&y) && (self.regular(cell.layer)[y] & 0x7FFF_FFFE) >> x & 1 == 1 {
            let rows = self.rows(cell.layer);
            let [above, row, below] = [y - 1, y, y + 1].map(|y| u64::from(rows[y] >> (x - 1)));
            return Moves(Moves::flat(above, row, below).0 * (u32::from(cell.layer) + 1));
        }
        self.edge_moves(cell)
    }

    fn edge_moves(&self, cell: Cell) -> Moves {
        if !self.is_open(cell) {
            return Moves::NONE;
        } else if self.is_open_ground() {
            return Moves::flat(7, 7, 7);
        } else if self.is_level() {
            let row = |dy| self.wide_row((cell.y & 31) + dy) >> (cell.x & 31);
            return Moves::flat(row(-1), row(0), row(1));
        }
        self.move_plane(cell.layer).map_or(Moves::NONE, |plane| Moves(plane.get(cell.index())))
    }

    /// A layer's [`Moves`], unless the tile is level.
    #[inline]
    pub(crate) fn move_plane(&self, layer: u8) -> Option<Plane<'a>> {
        if self.is_level() {
            return None;
        }
        let (_, after_costs) = Plane::split(self.planes(layer)).ok()?;
        Plane::split(after_costs).ok().map(|(moves, _)| moves)
    }

    /// Whether any link ends here.
    #[inline]
    pub(crate) fn has_links(&self) -> bool {
        self.words[SHAPE] >> 8 > 0
    }

    /// The links that end on the tile's passable cells. The far end may be impassable.
    #[inline]
    pub fn links(&self) -> impl Iterator<Item = LinkEnd> + use<'a> {
        self.words[self.links_at()..self.planes_at()].as_chunks().0.iter().map(link_from_words)
    }

    /// Row `y` of a level tile, from -1 to 32, with the rim: column -1 is bit 0.
    #[inline]
    pub(crate) fn wide_row(&self, y: i32) -> u64 {
        let rim = &self.words[RIM..ROWS];
        let (middle, left, right) = match y {
            -1 => (rim[0], rim[4], rim[4] >> 1),
            32 => (rim[1], rim[4] >> 2, rim[4] >> 3),
            _ => (self.rows(0)[y as usize & 31], rim[2] >> y, rim[3] >> y),
        };
        u64::from(left & 1) | u64::from(middle) << 1 | u64::from(right & 1) << 33
    }

    #[inline]
    fn block(&self, number: u8) -> &'a [u32; 32] {
        self.words[ROWS + 32 * usize::from(number)..].first_chunk().unwrap_or(&[0; 32])
    }

    #[inline]
    fn links_at(&self) -> usize {
        let blocks = if self.is_open_ground() { 0 } else { usize::from(self.layers()) };
        ROWS + 32 * blocks * if self.words[SHAPE] & HAS_REGULAR == 0 { 1 } else { 2 }
    }

    #[inline]
    fn planes_at(&self) -> usize {
        self.links_at() + LINK_WORDS * (self.words[SHAPE] >> 8) as usize
    }

    #[inline]
    fn planes(&self, layer: u8) -> &'a [u32] {
        let offset = self.words.get(self.planes_at() + usize::from(layer));
        offset.and_then(|&offset| self.words.get(offset as usize..)).unwrap_or(&[])
    }
}

fn rim(field: &Field) -> [u32; 5] {
    let bit = |x: i32, y: i32| (field.row(y, 0) >> (x + Field::MARGIN)) as u32 & 1;
    let row = |y| (field.row(y, 0) >> Field::MARGIN) as u32;
    let corners = bit(-1, -1) | bit(32, -1) << 1 | bit(-1, 32) << 2 | bit(32, 32) << 3;
    [row(-1), row(32), field.column(-1), field.column(32), corners]
}

fn link_words(end: &LinkEnd) -> [u32; LINK_WORDS] {
    let (id, cost) = (end.id.0, end.cost.to_raw());
    let flags = [end.here.layer, end.there.layer, end.leaves.into(), end.arrives.into()];
    [
        id as u32,
        (id >> 32) as u32,
        cost as u32,
        (cost >> 32) as u32,
        end.here.x as u32,
        end.here.y as u32,
        end.there.x as u32,
        end.there.y as u32,
        u32::from_le_bytes(flags),
    ]
}

fn link_from_words(words: &[u32; LINK_WORDS]) -> LinkEnd {
    let wide = |at: usize| u64::from(words[at]) | u64::from(words[at + 1]) << 32;
    let cell = |at: usize| Cell::new(words[at] as i32, words[at + 1] as i32);
    let [here_layer, there_layer, leaves, arrives] = words[8].to_le_bytes();
    LinkEnd {
        id: LinkId(wide(0)),
        here: cell(4).on(here_layer),
        there: cell(6).on(there_layer),
        cost: Cost::from_raw(wide(2)),
        leaves: leaves != 0,
        arrives: arrives != 0,
    }
}
