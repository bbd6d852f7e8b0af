//! What a commit changed, and what that means for the routes that a game holds.

use super::raster::Mask;
use crate::{ProfileId, Snapshot};
use nav_core::{Cell, CellCost, Cost, Dir, Leaf, Path, Rect, ShortcutTree, Tile};
use nav_hpa::{ClusterId, Hop, Route, Status};

/// More openings than this are merged, so that asking about a route stays cheap.
const MAX_OPENINGS: usize = 16;

/// What a commit means for a route that was planned before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Impact {
    /// The route is as good as it was.
    None,
    /// The route is still valid, but a cheaper or a complete one may exist now.
    MaybeShorter,
    /// The route may be cut or dearer. Plan it again.
    Harmed,
}

/// What one commit changed, for each profile.
///
/// Its questions read no cells. They may raise a false alarm, but never miss a change.
#[derive(Clone, Debug, Default)]
pub struct Commit {
    revision: u64,
    /// By profile; empty if the commit changed nothing.
    profiles: Vec<Difference>,
    pub(super) has_new_land: bool,
    /// Sorted by leaf and layer.
    pub(super) moved: Vec<((Leaf, u8), Mask)>,
}

impl Commit {
    pub(super) fn new(after: &Snapshot, profiles: Vec<Difference>) -> Self {
        Self { revision: after.revision(), profiles, ..Self::default() }
    }

    pub(super) fn empty(snapshot: &Snapshot) -> Self {
        Self::new(snapshot, Vec::new())
    }

    /// The world's revision after the commit. It rises with each commit that changes something.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether the world is as it was: nothing was waiting, or the changes cancelled out.
    pub fn is_empty(&self) -> bool {
        self.profiles.is_empty()
    }

    /// Whether geometry has [moved](Self::has_moved) any floor.
    pub fn has_moved_floors(&self) -> bool {
        !self.moved.is_empty()
    }

    /// Whether geometry has taken away the floor that `cell` named, or given it another layer. Find it
    /// again by its height.
    pub fn has_moved(&self, cell: Cell) -> bool {
        holds(&self.moved, cell)
    }

    /// Whether a generator has added land.
    pub fn has_new_land(&self) -> bool {
        self.has_new_land
    }

    /// Rectangles round the cells whose cost, passability or links changed, and round those whose
    /// moves changed with a height. Each lies inside one leaf. The moves of the cells next to them
    /// may have changed too.
    pub fn areas(&self, profile: ProfileId) -> &[Rect] {
        self.of(profile).map_or(&[], |difference| &difference.areas)
    }

    /// The clusters of all levels whose portals or distances changed, sorted.
    pub fn clusters(&self, profile: ProfileId) -> &[ClusterId] {
        self.of(profile).map_or(&[], |difference| &difference.clusters)
    }

    /// Whether any cell, move or link opened or got cheaper.
    pub fn opened(&self, profile: ProfileId) -> bool {
        self.of(profile).is_some_and(|difference| !difference.openings.is_empty())
    }

    /// What the commit means for a route, or for a query that found none. Of several goals, only
    /// the one that the route chose is considered.
    pub fn impact(&self, profile: ProfileId, route: &Route) -> Impact {
        let Some(difference) = self.of(profile) else { return Impact::None };
        let may_improve = match (route.status(), route.path().start()) {
            (Status::Stale, _) => return Impact::Harmed,
            (Status::OutOfBounds, _) => false,
            _ if difference.harms_route(route) => return Impact::Harmed,
            (Status::Found, Some(from)) => difference.may_shorten(from, route.goal(), route.cost()),
            _ => !difference.openings.is_empty(),
        };
        if may_improve { Impact::MaybeShorter } else { Impact::None }
    }

    /// Whether `path` may be cut or dearer now.
    pub fn harms_path(&self, profile: ProfileId, path: &Path) -> bool {
        self.of(profile).is_some_and(|difference| difference.harms_path(path))
    }

    /// Whether something opened that could lead from `from` to `goal` for less than `cost`.
    pub fn may_shorten(&self, profile: ProfileId, from: Cell, goal: Cell, cost: f64) -> bool {
        self.of(profile).is_some_and(|difference| difference.may_shorten(from, goal, cost))
    }

    fn of(&self, profile: ProfileId) -> Option<&Difference> {
        self.profiles.get(profile.index())
    }
}

/// How the world differs for one profile.
#[derive(Clone, Debug)]
pub(super) struct Difference {
    areas: Vec<Rect>,
    pub(super) clusters: Vec<ClusterId>,
    /// Those of a baked profile above the leaves in which more than distances changed.
    pub(super) reshaped: Vec<ClusterId>,
    /// Those of them that connect other regions than they did. Only filters need to know.
    pub(super) rewired: Vec<ClusterId>,
    /// The cells that closed, got dearer, or lost a move or a link, sorted by leaf and layer.
    harmed: Vec<((Leaf, u8), Mask)>,
    /// Holds the harmed cells, and those from which a step could graze one.
    danger: Option<Rect>,
    /// Hold the cells that opened, got cheaper, or gained a move or a link.
    openings: Vec<Rect>,
    min_cost: CellCost,
    /// Where all shortcuts begin, and where they end.
    shortcuts: Option<[Rect; 2]>,
}

impl Difference {
    pub(super) fn new(min_cost: CellCost) -> Self {
        let (areas, clusters, reshaped, rewired, harmed, openings) = Default::default();
        Self {
            areas,
            clusters,
            reshaped,
            rewired,
            harmed,
            danger: None,
            openings,
            min_cost,
            shortcuts: None,
        }
    }

    /// Notes how a leaf's tile changed, as [`compare`] has found. Leaves must come in order.
    pub(super) fn note(&mut self, leaf: Leaf, layers: &[[Mask; 2]]) {
        let mut changed = None;
        for (layer, &[worse, better]) in (0..).zip(layers) {
            if let Some(bounds) = worse.bounds(leaf) {
                self.harmed.push(((leaf, layer), worse));
                include(&mut self.danger, bounds.grown(1));
                include(&mut changed, bounds);
            }
            if let Some(bounds) = better.bounds(leaf) {
                self.open(bounds);
                include(&mut changed, bounds);
            }
        }
        self.areas.extend(changed);
    }

    /// Notes the shortcuts of the world after the commit.
    pub(super) fn allow_for(&mut self, shortcuts: &ShortcutTree) {
        self.shortcuts = shortcuts.bound().map(|all| [all.from, all.to]);
    }

    fn open(&mut self, area: Rect) {
        // A new diagonal passes beside an opened cell, not through it.
        let area = area.grown(1);
        if self.openings.len() < MAX_OPENINGS {
            return self.openings.push(area);
        }
        let growth = |known: &&mut Rect| known.union(area).area() - known.area();
        if let Some(nearest) = self.openings.iter_mut().min_by_key(growth) {
            *nearest = nearest.union(area);
        }
    }

    fn is_harmed(&self, cell: Cell) -> bool {
        holds(&self.harmed, cell)
    }

    fn harms_route(&self, route: &Route) -> bool {
        self.harms_path(route.path())
            || self.harms_path(route.draft())
            || route.hops().iter().any(|hop| self.harms_hop(hop))
    }

    #[inline]
    fn harms_hop(&self, hop: &Hop) -> bool {
        // Every agent asks this of every hop, so the few clusters of a small commit are compared
        // without a branch.
        let same = |id: &ClusterId| {
            (id.x == hop.cluster.x) & (id.y == hop.cluster.y) & (id.level == hop.cluster.level)
        };
        let is_changed = match self.clusters.len() {
            ..=8 => self.clusters.iter().fold(false, |any, id| any | same(id)),
            _ => self.clusters.binary_search(&hop.cluster).is_ok(),
        };
        // A hop to the goal ends at no portal, so it can be cut while its cluster stays the same.
        let leaf = hop.to.leaf();
        is_changed
            || self.danger.is_some_and(|danger| danger.intersection(leaf.rect()).is_some())
                && hop.cluster.level == 0
                && self.harmed.binary_search_by_key(&leaf, |((leaf, _), _)| *leaf).is_ok()
    }

    fn harms_path(&self, path: &Path) -> bool {
        let Some(danger) = self.danger else { return false };
        let waypoints = path.waypoints();
        waypoints.iter().any(|at| danger.contains(at.cell) && self.is_harmed(at.cell))
            || waypoints.array_windows().any(|[from, to]| {
                to.link.is_none()
                    && danger.intersection(Rect::spanning(from.cell, to.cell)).is_some()
                    && self.harms_walk(from.cell, to.cell)
            })
    }

    fn harms_walk(&self, from: Cell, to: Cell) -> bool {
        let Some(dir) = Dir::towards(to.x - from.x, to.y - from.y) else { return false };
        let (dx, dy) = (dir.dx(), dir.dy());
        (0..from.steps_to(to) as i32).map(|step| from.offset(dx * step, dy * step)).any(|at| {
            let grazes = || self.is_harmed(at.offset(dx, 0)) || self.is_harmed(at.offset(0, dy));
            self.is_harmed(at) || dir.is_diagonal() && grazes()
        })
    }

    fn may_shorten(&self, from: Cell, goal: Cell, cost: f64) -> bool {
        let (from, goal) = (from.into(), goal.into());
        let via = |opening| self.at_least(from, opening) + self.at_least(opening, goal);
        self.openings.iter().any(|&opening| via(opening).to_f64() < cost)
            && self.at_least(from, goal).to_f64() < cost
    }

    /// No way from `a` to `b` costs less.
    fn at_least(&self, a: Rect, b: Rect) -> Cost {
        let walk = |a: Rect, b: Rect| {
            let there = b.nearest(Cell::new(a.x0, a.y0));
            let here = a.nearest(there);
            Cost::octile(here, b.nearest(here), self.min_cost)
        };
        let jump = self.shortcuts.map(|[starts, ends]| walk(a, starts) + walk(ends, b));
        walk(a, b).min(jump.unwrap_or(Cost::INFINITE))
    }
}

fn holds(masks: &[((Leaf, u8), Mask)], cell: Cell) -> bool {
    let found = masks.binary_search_by_key(&(cell.leaf(), cell.layer), |(key, _)| *key);
    found.is_ok_and(|at| masks[at].1.contains(cell))
}

/// For each layer, the cells within `area` that got worse and those that got better.
pub(super) fn compare(old: Tile, new: Tile, area: Rect, layers: &mut Vec<[Mask; 2]>) {
    let of = |layer| [(old, new), (new, old)].map(|(a, b)| losses(a, b, area, layer));
    layers.clear();
    layers.extend((0..old.layers().max(new.layers())).map(of));
}

/// The cells of `area` on one layer that are worse in `new` than in `old`.
fn losses(old: Tile, new: Tile, area: Rect, layer: u8) -> Mask {
    let (was_open, is_open) = (old.rows(layer), new.rows(layer));
    let mut lost = Mask(std::array::from_fn(|y| was_open[y] & !is_open[y]));
    let level = old.is_level() && new.is_level();
    if !level || new.max_cost() > old.min_cost() {
        Mask(std::array::from_fn(|y| was_open[y] & is_open[y])).visit(area, |cell| {
            let cell = cell.on(layer);
            if new.cost(cell) > old.cost(cell) || !level && loses_move(old, new, cell) {
                lost.insert(cell);
            }
        });
    }
    for end in old.links().filter(|end| end.here.layer == layer) {
        if !new.links().any(|kept| kept == end) {
            lost.insert(end.here);
        }
    }
    lost
}

fn loses_move(old: Tile, new: Tile, cell: Cell) -> bool {
    let (old, new) = (old.moves(cell), new.moves(cell));
    let lost = |dir| old.step(cell, dir).is_some_and(|to| new.step(cell, dir) != Some(to));
    old != new && Dir::ALL.into_iter().any(lost)
}

fn include(all: &mut Option<Rect>, more: Rect) {
    *all = Some(all.map_or(more, |all| all.union(more)));
}
