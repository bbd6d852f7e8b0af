//! A whole grid in memory.

use crate::{
    Cell, CellCost, Cost, Field, Grid, Leaf, LinkEnd, LinkId, Patch, Pause, Rect, Rules, Shortcut,
    Surface, Terrain, Tile,
};
use hashbrown::HashMap;

/// A [`Grid`] that holds all its tiles, for maps that need no baking or streaming.
///
/// ```
/// use nav_core::{Cell, FlatGrid, Grid};
///
/// let mut grid = FlatGrid::from_rows(&["..@", "..."]);
/// assert_eq!(grid.cost(Cell::new(2, 0)), Ok(None));
/// ```
#[derive(Debug)]
pub struct FlatGrid {
    patch: Patch,
    rules: Rules,
    min_cost: CellCost,
    links: Vec<LinkEnd>,
    shortcuts: Vec<Shortcut>,
    tiles: HashMap<Leaf, Vec<u32>>,
    field: Field,
}

impl FlatGrid {
    /// The cells of `patch` as `rules` see them.
    pub fn new(patch: Patch, rules: Rules) -> Self {
        let mut grid = Self {
            min_cost: rules.min_cost(),
            patch,
            rules,
            links: Vec::new(),
            shortcuts: Vec::new(),
            tiles: HashMap::new(),
            field: Field::default(),
        };
        grid.derive(grid.bounds());
        grid
    }

    /// From rows of Moving AI map characters, under the default rules. Any other character, and
    /// whatever a short row leaves out, is blocked.
    pub fn from_rows(rows: &[&str]) -> Self {
        let width = rows.iter().map(|row| row.len()).max().unwrap_or(0);
        let mut patch = Patch::new(Rect::sized(Cell::new(0, 0), width as u32, rows.len() as u32));
        for (y, row) in (0..).zip(rows) {
            for (terrain, character) in patch.terrain_row_mut(y, 0).iter_mut().zip(row.bytes()) {
                *terrain = Terrain::from_map_char(character).unwrap_or(Terrain::BLOCKED);
            }
        }
        Self::new(patch, Rules::default())
    }

    /// The surfaces that the tiles are derived from.
    pub fn patch(&self) -> &Patch {
        &self.patch
    }

    /// The rules that the tiles are derived with.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Both ends of every link.
    pub fn links(&self) -> &[LinkEnd] {
        &self.links
    }

    /// Overwrites the cells of `area` on one layer. The grid doesn't grow.
    pub fn fill(&mut self, area: Rect, layer: u8, surface: Surface) {
        let Some(area) = area.intersection(self.bounds()) else { return };
        area.cells().for_each(|cell| self.patch.set(cell.on(layer), surface));
        self.derive(area.grown(self.rules.halo()));
    }

    /// Adds a link.
    pub fn link(&mut self, from: Cell, to: Cell, cost: Cost, two_way: bool) -> LinkId {
        let id = LinkId(self.links.len() as u64 / 2);
        let ends = LinkEnd::pair(id, from, to, cost, two_way);
        self.links.extend(ends);
        self.shortcuts.extend(ends.iter().filter_map(|end| end.shortcut(self.min_cost)));
        self.derive(from.into());
        self.derive(to.into());
        id
    }

    fn derive(&mut self, area: Rect) {
        for leaf in area.intersection(self.bounds()).into_iter().flat_map(Rect::leaves) {
            self.field.derive(&self.patch, leaf, &self.rules);
            let words = self.tiles.entry(leaf).or_default();
            words.clear();
            Tile::write(&self.field, &self.links, words);
        }
    }
}

impl Grid for FlatGrid {
    #[inline]
    fn tile(&mut self, leaf: Leaf) -> Result<Tile<'_>, Pause> {
        Ok(self.tiles.get(&leaf).map_or(Tile::EMPTY, |words| Tile::trusted(words)))
    }

    fn bounds(&self) -> Rect {
        self.patch.rect()
    }

    fn min_cost(&self) -> CellCost {
        self.min_cost
    }

    fn shortcuts(&self) -> &[Shortcut] {
        &self.shortcuts
    }
}
