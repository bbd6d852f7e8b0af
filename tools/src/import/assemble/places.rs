//! Links and markers, on cells where a body fits.

use crate::import::LevelSource;
use crate::import::config::{LinkConfig, Location, MarkerConfig, Placed, WorldConfig};
use crate::import::error::{ImportError, Result, ensure};
use crate::import::outline::in_cells;
use crate::import::trial::Trial;
use nav_core::{Cell, Grid, MAX_LAYERS, Rect};
use nav_stream::{Link, Marker, ProfileId, Searcher, WorldSpec};

/// How far a place may move beyond the body's radius, in metres.
const REACH: f64 = 1.0;
/// Of each kind of warning, this many are given one by one.
const SHOWN: usize = 10;

/// A link's end or a marker.
struct Place {
    given: Location,
    /// Where it was given, until it has snapped.
    cell: Cell,
    /// The profiles that it is for, the narrowest first.
    users: Vec<ProfileId>,
    /// Where its table begins in `world.toml`.
    offset: usize,
}

/// What the places are put on.
pub(super) struct Site<'a> {
    pub(super) source: &'a LevelSource,
    pub(super) bounds: Rect,
    pub(super) has_meshes: bool,
    pub(super) threads: usize,
}

/// Gives `spec` its links and markers.
pub(super) fn add(
    config: &WorldConfig,
    site: &Site,
    spec: &mut WorldSpec,
    notes: &mut Vec<String>,
) -> Result<()> {
    let (mut places, mut unknown_kinds) = (Vec::new(), Vec::new());
    for link in &config.link {
        let (offset, link) = (link.span().start, link.get_ref());
        let knows = |kinds: &Vec<String>| link.kind.as_ref().is_none_or(|it| kinds.contains(it));
        let users =
            users(spec, |id| spec.profiles[id.index()].link_kinds.as_ref().is_none_or(knows));
        if let (Some(kind), []) = (&link.kind, &users[..]) {
            unknown_kinds.push((offset, format!("no profile's `link_kinds` has {kind:?}")));
        }
        places.extend([link.from, link.to].map(|end| Place::new(end, users.clone(), offset, spec)));
    }
    spec.markers = config.marker.iter().map(|marker| marker_of(marker.get_ref(), spec)).collect();
    spec.validate()?;
    for (marker, text) in spec.markers.iter().zip(&config.marker) {
        let users = users(spec, |id| marker.profiles.contains(&spec.profiles[id.index()].name));
        places.push(Place::new(text.get_ref().at, users, text.span().start, spec));
    }
    for place in &places {
        place.check_inside(site.bounds).map_err(|error| config.blame(error, place.offset))?;
    }

    let ends = 2 * config.link.len();
    let may_move = |index, place: &Place| match (place.given, place.users.first()) {
        (Placed::Engine(_), _) => true,
        // A cell is meant as it stands, unless a body's width is all that keeps it from it.
        (_, Some(user)) if index < ends => {
            site.has_meshes || spec.profiles[user.index()].body.radius > spec.cell_size / 2.0
        }
        _ => false,
    };
    let loose = places.iter_mut().enumerate().filter(|(index, place)| may_move(*index, place));
    let unfit = snap_all(loose.map(|(_, place)| place).collect(), site, spec)?;
    warn(config, unknown_kinds, notes);
    warn(config, unfit, notes);

    let links = config.link.iter().zip(places.as_chunks().0);
    spec.links = links.map(|(link, ends)| link_of(link.get_ref(), ends, spec)).collect();
    spec.markers.iter_mut().zip(&places[ends..]).for_each(|(marker, place)| marker.at = place.cell);
    spec.validate()?;
    spec.validate_places(site.bounds)
        .map_err(|error| first_misplaced(config, spec, site.bounds).unwrap_or_else(|| error.into()))
}

fn users(spec: &WorldSpec, is_user: impl Fn(ProfileId) -> bool) -> Vec<ProfileId> {
    let mut users: Vec<_> = spec.profile_ids().filter(|&id| is_user(id)).collect();
    let radius = |id: &ProfileId| spec.profiles[id.index()].body.radius;
    users.sort_by(|a, b| radius(a).total_cmp(&radius(b)));
    users
}

/// Returns a warning for each position where nobody fits.
fn snap_all(
    places: Vec<&mut Place>,
    site: &Site,
    spec: &WorldSpec,
) -> Result<Vec<(usize, String)>> {
    let widest = spec.profile_ids().map(|id| reach(spec, id)).max().unwrap_or(0) as i32;
    let inside = places.iter().filter(|place| site.bounds.contains(place.cell));
    let windows = inside.map(|place| Rect::from(place.cell).grown(2 * widest + 2));
    let Some(trial) = Trial::bake(site.source, spec, windows, site.threads)? else {
        return Ok(Vec::new());
    };
    let (mut searcher, mut unfit) = (trial.world.searcher(), Vec::new());
    for place in places {
        if let Some(cell) = place.snap(&mut searcher, spec)? {
            place.cell = cell;
        } else if let Placed::Engine(position) = place.given {
            let position = position.numbers();
            place.cell = place.closed_floor(&mut searcher, spec.transform().to_height(position))?;
            if !place.users.is_empty() {
                unfit
                    .push((place.offset, format!("no body fits within {REACH} m of {position:?}")));
            }
        }
    }
    Ok(unfit)
}

/// In cells.
fn reach(spec: &WorldSpec, profile: ProfileId) -> u32 {
    let metres = spec.profiles[profile.index()].body.radius + REACH;
    (metres / spec.cell_size).ceil().min(64.0) as u32
}

impl Place {
    fn new(given: Location, users: Vec<ProfileId>, offset: usize, spec: &WorldSpec) -> Self {
        Self { given, cell: cell_of(given, spec), users, offset }
    }

    /// A cell is checked with its link or marker.
    fn check_inside(&self, bounds: Rect) -> Result<()> {
        if let Placed::Engine(position) = self.given {
            ensure!(bounds.contains(self.cell), "{:?} lies outside the world", position.numbers());
        }
        Ok(())
    }

    /// Of the cells that its users snap to, the one that most of them can stand on.
    fn snap(&self, searcher: &mut Searcher, spec: &WorldSpec) -> Result<Option<Cell>> {
        let position = match self.given {
            Placed::Engine(position) => position.numbers(),
            Placed::Cells(_) => {
                let terrain = searcher.surface(self.cell)?.terrain;
                let rules = |id: &ProfileId| spec.rules(&spec.profiles[id.index()]);
                if self.takers(searcher, self.cell)? > 0
                    || self.users.iter().all(|id| rules(id).cost(terrain).is_none())
                {
                    return Ok(None);
                }
                searcher.position(self.cell)?
            }
        };
        let (mut best, mut most) = (None, 0);
        for &user in &self.users {
            searcher.set_profile(user)?;
            let Some(cell) = searcher.snap(position, reach(spec, user))? else { continue };
            let takers = self.takers(searcher, cell)?;
            let floor = searcher.surface(cell)?.height.map(f64::from);
            let rise = floor.map_or(0.0, |floor| spec.transform().to_height(position) - floor);
            let farthest = spec.profiles[user.index()].body.height + REACH + spec.cell_size;
            if takers > most && rise.abs() <= farthest {
                (best, most) = (Some(cell), takers);
            }
        }
        Ok(best)
    }

    /// How many of its users can stand on `cell`.
    fn takers(&self, searcher: &mut Searcher, cell: Cell) -> Result<usize> {
        self.users.iter().try_fold(0, |count, &user| {
            searcher.set_profile(user)?;
            Ok(count + usize::from(searcher.read(|grid| grid.cost(cell))?.is_some()))
        })
    }

    /// The layer nearest to `height` that none of its users can stand on. A change may open that
    /// one later, and any other would be the wrong storey.
    fn closed_floor(&self, searcher: &mut Searcher, height: f64) -> Result<Cell> {
        let mut best = (f64::INFINITY, self.cell);
        for cell in (0..MAX_LAYERS).map(|layer| self.cell.on(layer)) {
            let floor = searcher.surface(cell)?.height;
            let gap = floor.map_or(f64::MAX, |floor| (f64::from(floor) - height).abs());
            if gap < best.0 && self.takers(searcher, cell)? == 0 {
                best = (gap, cell);
            }
        }
        Ok(best.1)
    }
}

fn cell_of(location: Location, spec: &WorldSpec) -> Cell {
    match location {
        Placed::Cells(cell) => cell.0,
        Placed::Engine(position) => spec.transform().to_point(position.numbers()).cell(),
    }
}

fn warn(config: &WorldConfig, warnings: Vec<(usize, String)>, notes: &mut Vec<String>) {
    for (offset, text) in warnings.iter().take(SHOWN) {
        notes.push(format!("warning: {}", config.blame(ImportError::new(text), *offset)));
    }
    if warnings.len() > SHOWN {
        notes.push(format!("warning: and {} more like that", warnings.len() - SHOWN));
    }
}

/// Checks each marker and link alone, to blame its line.
fn first_misplaced(config: &WorldConfig, spec: &WorldSpec, bounds: Rect) -> Option<ImportError> {
    let mut alone = WorldSpec::default();
    let mut check = |marker: Option<&Marker>, link: Option<&Link>, offset| {
        (alone.markers, alone.links) =
            (Vec::from_iter(marker.cloned()), Vec::from_iter(link.cloned()));
        Some(config.blame(alone.validate_places(bounds).err()?.into(), offset))
    };
    let mut markers = spec.markers.iter().zip(&config.marker);
    let mut links = spec.links.iter().zip(&config.link);
    markers
        .find_map(|(marker, text)| check(Some(marker), None, text.span().start))
        .or_else(|| links.find_map(|(link, text)| check(None, Some(link), text.span().start)))
}

fn link_of(config: &LinkConfig, [from, to]: &[Place; 2], spec: &WorldSpec) -> Link {
    let cost = match config.cost {
        Some(Placed::Cells(steps)) => steps,
        Some(Placed::Engine(length)) => in_cells(length, spec),
        None => from.cell.centre().distance(to.cell.centre()).max(1.0),
    };
    let mut link = Link::new(from.cell, to.cell, cost);
    link.two_way = config.two_way;
    link.kind.clone_from(&config.kind);
    link.name.clone_from(&config.name);
    link.enabled = config.enabled.unwrap_or(true);
    link
}

fn marker_of(config: &MarkerConfig, spec: &WorldSpec) -> Marker {
    let mut marker = Marker::new(&config.name, cell_of(config.at, spec));
    marker.reachable_from.clone_from(&config.reachable_from.0);
    if let Some(profiles) = &config.profiles {
        marker.profiles.clone_from(&profiles.0);
    }
    marker
}
