//! Walks a body of no width along a straight line, over the exact section of the geometry.
//!
//! This one test decides what is a step, a stair, a ledge and a wall, so none of them depends on
//! the size of a cell.

use super::face::SLIVER;
use super::scene::Scene;
use super::{Body, STEP_SEARCH, TOUCHING};
use nav_core::{Cell, Obstruction, Patch, Point, Rect, Terrain};

/// Edges with less level ground between them than this many metres are one edge.
const MIN_TREAD: f64 = 0.1;
/// Distances that differ by less, in cells, are the same.
const SAME_PLACE: f64 = 1e-6;
/// A walk that is on a face for fewer cells than this only touches its edge.
const GRAZE: f64 = 0.02;

/// Where and why a walk ended early.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stop {
    /// The wall, or else the end of the last firm ground.
    pub(super) at: Point,
    pub(super) by: Obstruction,
    /// Of the steep face that stopped it; infinite for an upright edge.
    pub(super) gradient: f64,
    /// Whether that face is the bare ground's.
    pub(super) is_hillside: bool,
}

/// Where a walk got to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arrival {
    pub(super) height: f64,
    /// What ended the last firm ground, for when there proves to be no floor at that height.
    pub(super) otherwise: Stop,
    /// The lowest and the highest that steps and steep faces have taken it since it last rested.
    swing: [f64; 2],
    is_firm: bool,
    /// The last steep face of a mesh that it has crossed.
    crossed: Option<Crossed>,
}

/// A place on a steep face.
#[derive(Clone, Copy, Debug)]
struct Crossed {
    at: Point,
    height: f64,
    uphill: [f64; 2],
    /// What ends the walk if the face proves to be no step.
    otherwise: Stop,
}

/// A face, or a piece of ground, where the upright plane of a walk cuts it.
#[derive(Clone, Copy, Debug)]
struct Span {
    /// Each is a distance along the walk and a height.
    ends: [[f64; 2]; 2],
    steepness: f64,
    /// The way that a mesh's face rises.
    uphill: Option<[f64; 2]>,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// The underside of a solid, or a face outside the heights that may be floors.
    Ceiling,
    Floor,
    Ground,
    /// Blocked terrain.
    Barred,
    /// The margin round a floor. It is in nobody's way.
    Overhang,
}

impl Span {
    #[inline]
    fn height(&self, along: f64) -> f64 {
        let [[first, from], [last, to]] = self.ends;
        from + (to - from) * ((along - first) / (last - first)).clamp(0.0, 1.0)
    }

    #[inline]
    fn covers(&self, along: f64) -> bool {
        self.ends[0][0] <= along + SAME_PLACE && along + SAME_PLACE < self.ends[1][0]
    }
}

/// Walks one profile's body through a scene.
pub(super) struct Walker<'a> {
    scene: &'a Scene<'a>,
    profile: usize,
    body: Body,
    faces: Vec<u32>,
    spans: Vec<Span>,
    /// Upright faces: a distance along the walk, the bottom and the top.
    uprights: Vec<[f64; 3]>,
    /// The farthest that the last walk's feet have been from their first height.
    strayed: std::cell::Cell<f64>,
}

impl<'a> Walker<'a> {
    pub(super) fn new(scene: &'a Scene<'a>, profile: usize) -> Self {
        let (faces, spans, uprights, strayed) = Default::default();
        Self { scene, profile, body: scene.bodies.each[profile], faces, spans, uprights, strayed }
    }

    /// Walks from the floor at `height` over `from` to `to`.
    pub(super) fn walk(&mut self, from: Point, height: f64, to: Point) -> Result<Arrival, Stop> {
        let arrival = self.go(from, height, to, false)?;
        // A line across the tip of a slope rises little, however high the slope is.
        match arrival.crossed {
            Some(it) if !self.is_step(it.at, it.height, it.uphill) => Err(it.otherwise),
            _ => Ok(arrival),
        }
    }

    /// What a [`walk`](Self::walk) to a neighbour's centre would end on, in the common case that one
    /// level face or gentle ground lies under both, and all else is below it or overhead.
    pub(super) fn glide(&self, from: Cell, height: f64, to: Cell) -> Option<f64> {
        let scene = self.scene;
        let ground = |cell| {
            let soil = scene.soil(cell).filter(|_| scene.is_judged_gentle(self.profile, cell));
            soil.filter(|soil| !soil.is_blocked).map(|soil| f64::from(soil.height))
        };
        let end = ground(to).filter(|_| ground(from) == Some(height));
        let (low, high) = end.map_or((height, height), |end| (height.min(end), height.max(end)));
        let mut is_carried = end.is_some();
        for &number in [from, to].iter().flat_map(|&cell| scene.faces_at(cell)) {
            let face = &scene.faces[number as usize];
            if face.high[2] < low - TOUCHING || face.low[2] > high + self.body.height {
                continue;
            }
            let is_flush = end.is_none() && face.high[2] <= height + TOUCHING / 2.0;
            if !is_flush || face.terrain == Some(Terrain::BLOCKED) {
                return None;
            }
            is_carried = is_carried
                || face.steepness == 0.0
                    && face.terrain.is_some()
                    && [from, to].iter().all(|cell| face.depth(cell.centre()).0 > 0.0);
        }
        let is_under = |cell| {
            scene.soil(cell).is_none() || ground(cell).is_some_and(|it| it < height - TOUCHING)
        };
        (is_carried && (end.is_some() || is_under(from) && is_under(to)))
            .then(|| end.unwrap_or(height))
    }

    /// Whether the steep piece under `at`, which rises along `uphill`, is no more than a step in all.
    pub(super) fn is_step(&mut self, at: Point, height: f64, uphill: [f64; 2]) -> bool {
        let length =
            (self.body.step / self.body.gradient + MIN_TREAD) / self.scene.bodies.cell_size;
        let scale =
            length.min(STEP_SEARCH) / Point::new(uphill[0], uphill[1]).distance(Point::default());
        let mut swing = |sign: f64| {
            let to = Point::new(at.x + uphill[0] * scale * sign, at.y + uphill[1] * scale * sign);
            self.go(at, height, to, true).ok().filter(|it| it.is_firm).map(|it| it.swing)
        };
        let both = swing(1.0).and_then(|up| Some((up, swing(-1.0)?)));
        both.is_some_and(|(up, down)| up[1].max(down[1]) - up[0].min(down[0]) <= self.body.step)
    }

    fn go(
        &mut self,
        from: Point,
        height: f64,
        to: Point,
        until_firm: bool,
    ) -> Result<Arrival, Stop> {
        // Few walks rise or fall by more than a step, so the other storeys are left out at first.
        let play = self.body.step + MIN_TREAD;
        let result = self.go_within(from, height, to, until_firm, play);
        if self.strayed.get() <= play {
            result
        } else {
            self.go_within(from, height, to, until_firm, f64::INFINITY)
        }
    }

    /// Walks among the faces that bear on a body whose feet stay within `play` of `height`.
    fn go_within(
        &mut self,
        from: Point,
        height: f64,
        to: Point,
        until_firm: bool,
        play: f64,
    ) -> Result<Arrival, Stop> {
        let (length, Body { step, height: stature, .. }) = (from.distance(to), self.body);
        let way = [(to.x - from.x) / length, (to.y - from.y) / length];
        let band = [
            height - play - step - 2.0 * TOUCHING,
            height + play + stature.max(step) + 2.0 * TOUCHING,
        ];
        self.cut_faces(from, to, way, band);
        self.cut_ground(from, to, band);
        self.strayed.set(0.0);
        self.follow(from, to, height, until_firm).or_else(|stop| {
            // Few walks need the overhangs, so they are left out at first.
            let is_gap = stop.by == Obstruction::Edge && stop.gradient.is_infinite();
            if is_gap && self.add_overhangs(from, to, way) {
                return self.follow(from, to, height, until_firm);
            }
            Err(stop)
        })
    }

    fn cut_faces(&mut self, from: Point, to: Point, way: [f64; 2], [bottom, top]: [f64; 2]) {
        let scene = self.scene;
        let is_level = |&&number: &&u32| {
            let face = &scene.faces[number as usize];
            face.high[2] >= bottom && face.low[2] <= top
        };
        self.faces.clear();
        for cell in Rect::spanning(from.cell(), to.cell()).cells() {
            self.faces.extend(scene.faces_at(cell).iter().filter(is_level));
        }
        self.faces.sort_unstable();
        self.faces.dedup();
        self.spans.clear();
        self.uprights.clear();
        let (length, thinnest) = (from.distance(to), TOUCHING / self.scene.bodies.cell_size);
        for face in self.faces.iter().map(|&number| &self.scene.faces[number as usize]) {
            let section = face.section(from, way);
            let Some([[first, a], [last, b]]) = section else { continue };
            if first > length || last < 0.0 {
                continue;
            } else if face.is_sliver || last - first < thinnest && face.gradient > 1.0 {
                self.uprights.push([first.max(0.0), a.min(b), a.max(b)]);
            } else {
                let kind = match face.terrain {
                    Some(Terrain::BLOCKED) => Kind::Barred,
                    Some(_) => Kind::Floor,
                    None => Kind::Ceiling,
                };
                // Rounding may have left an underside sticking out from beneath its top.
                let inset =
                    if kind == Kind::Ceiling { SLIVER / self.scene.bodies.cell_size } else { 0.0 };
                let inset = inset.min((last - first) / 4.0);
                self.spans.push(Span {
                    ends: [[first + inset, a], [last - inset, b]],
                    steepness: face.steepness,
                    uphill: (face.gradient > 0.0).then_some(face.rise),
                    kind,
                });
            }
        }
    }

    /// Adds the ground in pieces of at most half a cell, ahead of all faces.
    fn cut_ground(&mut self, from: Point, to: Point, [bottom, _]: [f64; 2]) {
        let (scene, length, faces) = (self.scene, from.distance(to), self.spans.len());
        let pieces = (2.0 * length - SAME_PLACE).ceil().max(1.0);
        for piece in (0..pieces as u32).map(f64::from) {
            let cell = from.towards(to, (piece + 0.5) / pieces).cell();
            let Some(soil) = scene.soil(cell) else { continue };
            let highest = f64::from(soil.height) + self.body.cliff * scene.bodies.cell_size;
            if highest < bottom && scene.is_judged_gentle(self.profile, cell) {
                continue;
            }
            let ends @ [[first, a], [last, b]] =
                [piece / pieces, (piece + 1.0) / pieces].map(|share| {
                    [share * length, scene.soil_height(from.towards(to, share), soil.height)]
                });
            let mut steepness = (b - a).abs() / (last - first) / scene.bodies.cell_size;
            if scene.soil_fit(self.profile, cell).obstruction() == Some(Obstruction::Steep) {
                let own = f64::from(f32::from(soil.gradient) / Patch::GRADIENT_STEPS);
                steepness = steepness.max(own).max(self.body.gradient * 1.01);
            } else if scene.is_judged_gentle(self.profile, cell) {
                // The heightfield's own faces have been judged, and these only come near them.
                steepness = 0.0;
            }
            let kind = if soil.is_blocked { Kind::Barred } else { Kind::Ground };
            self.spans.push(Span { ends, steepness, uphill: None, kind });
        }
        self.spans.rotate_left(faces);
    }

    fn add_overhangs(&mut self, from: Point, to: Point, way: [f64; 2]) -> bool {
        let before = self.spans.len();
        // The rim of a hole in the ground is known only to lie somewhere between two centres.
        if let (Some(soil), None) | (None, Some(soil)) =
            (self.scene.soil(from.cell()), self.scene.soil(to.cell()))
            && !soil.is_blocked
        {
            let ends = [0.0, from.distance(to)].map(|along| [along, soil.height.into()]);
            self.spans.push(Span { ends, steepness: 0.0, uphill: None, kind: Kind::Overhang });
        }
        for face in self.faces.iter().map(|&number| &self.scene.faces[number as usize]) {
            if face.steepness <= self.body.gradient
                && face.terrain.is_some_and(|terrain| terrain != Terrain::BLOCKED)
                && let Some(stretch) = face.overhang(from, way, self.scene.overhang)
            {
                let at = |along: f64| Point::new(from.x + way[0] * along, from.y + way[1] * along);
                let ends = stretch.map(|along| [along, face.height(at(along))]);
                self.spans.push(Span { ends, steepness: 0.0, uphill: None, kind: Kind::Overhang });
            }
        }
        self.spans.len() > before
    }

    /// Goes from one place where the support may change to the next.
    fn follow(
        &self,
        from: Point,
        to: Point,
        mut height: f64,
        until_firm: bool,
    ) -> Result<Arrival, Stop> {
        let (length, body, start) = (from.distance(to), self.body, height);
        let stop = |along: f64, by, face: Option<&Span>| Stop {
            at: from.towards(to, along / length),
            by,
            gradient: face.map_or(f64::INFINITY, |face| face.steepness),
            is_hillside: face.is_some_and(|face| face.kind == Kind::Ground),
        };
        let (mut along, mut firm, mut steep, mut crossed) = (0.0, 0.0, None, None);
        // The sum of the abrupt rises since the last rest, its range, and the level run since.
        let (mut climbed, mut swing, mut run) = (0.0, [0.0f64; 2], 0.0);
        while along + SAME_PLACE < length {
            let support = self.support(along, height);
            let next = self.next_change(along, length, support);
            for at in [along, next] {
                let feet = support.map_or(height, |support| support.height(at));
                self.strayed.set(self.strayed.get().max((feet - start).abs()));
            }
            if let Some(wall) = self.obstacle([along, next], height, support) {
                return Err(stop(wall, Obstruction::Wall, None));
            }
            let Some(support) =
                support.filter(|it| !matches!(it.kind, Kind::Ceiling | Kind::Barred))
            else {
                return Err(stop(firm, Obstruction::Edge, steep));
            };
            let (first, last) = (support.height(along), support.height(next));
            // Rounding leaves cracks between boxes that touch, and no foot goes down into those.
            let is_crack = (next - along) * self.scene.bodies.cell_size < SLIVER && next < length;
            if is_crack && first < height - 2.0 * TOUCHING {
                along = next;
                continue;
            }
            let is_steep = support.steepness > body.gradient;
            steep = if is_steep { Some(support) } else { None };
            if let Some(uphill) = support.uphill.filter(|_| is_steep && next - along > GRAZE) {
                let (at, height) =
                    (from.towards(to, (along + next) / 2.0 / length), (first + last) / 2.0);
                crossed = Some(Crossed {
                    at,
                    height,
                    uphill,
                    otherwise: stop(firm, Obstruction::Edge, steep),
                });
            }
            for rise in [first - height, if is_steep { last - first } else { 0.0 }] {
                if rise.abs() > if is_steep { 0.0 } else { 2.0 * TOUCHING } {
                    (climbed, run) = (climbed + rise, 0.0);
                    swing = [swing[0].min(climbed), swing[1].max(climbed)];
                }
            }
            if swing[1] - swing[0] > body.step {
                return Err(stop(firm, Obstruction::Edge, steep));
            } else if !is_steep && until_firm {
                return Ok(Arrival {
                    height,
                    otherwise: stop(firm, Obstruction::Edge, None),
                    swing,
                    is_firm: true,
                    crossed,
                });
            } else if !is_steep {
                run += (next - along) * self.scene.bodies.cell_size;
                firm = if support.kind == Kind::Overhang { firm } else { next };
            }
            if run >= MIN_TREAD {
                (climbed, swing) = (0.0, [0.0; 2]);
            }
            (along, height) = (next, last);
        }
        Ok(Arrival {
            height,
            otherwise: stop(firm, Obstruction::Edge, steep),
            swing,
            is_firm: steep.is_none(),
            crossed,
        })
    }

    /// The highest face within a step of `height`, just after `along`.
    fn support(&self, along: f64, height: f64) -> Option<&Span> {
        let within = |overhang: bool| {
            let covering = self.spans.iter().filter(move |span| {
                (span.kind == Kind::Overhang) == overhang && span.covers(along)
            });
            let heights = covering.map(|span| (span.height(along + SAME_PLACE), span));
            heights.filter(|(_, span)| {
                (span.height(along) - height).abs() <= self.body.step + TOUCHING
            })
        };
        let highest = |overhang| {
            let top = within(overhang).map(|(height, _)| height).fold(f64::MIN, f64::max);
            let level = within(overhang).filter(|(height, _)| *height >= top - TOUCHING);
            level.map(|(_, span)| span).max_by_key(|span| span.kind != Kind::Ceiling)
        };
        highest(false).or_else(|| highest(true))
    }

    /// Where a face next begins or ends, or rises through the support.
    fn next_change(&self, along: f64, length: f64, support: Option<&Span>) -> f64 {
        let ends = self.spans.iter().flat_map(|span| span.ends.map(|[place, _]| place));
        let next = ends.filter(|&place| place > along + SAME_PLACE).fold(length, f64::min);
        let Some(support) = support else { return along };
        let others =
            self.spans.iter().filter(|span| span.kind != Kind::Overhang && span.covers(along));
        others.fold(next, |earliest, span| {
            let [before, after] =
                [along, next].map(|at| span.height(at) - support.height(at) - 1.5 * TOUCHING);
            let crossing = along + (next - along) * before / (before - after);
            if before < 0.0 && after > 0.0 {
                earliest.min(crossing.max(along + SAME_PLACE))
            } else {
                earliest
            }
        })
    }

    /// The first place in `stretch` where something is in the body's way.
    fn obstacle(
        &self,
        [along, next]: [f64; 2],
        before: f64,
        support: Option<&Span>,
    ) -> Option<f64> {
        let floor = |at: f64| support.map_or(before, |support| support.height(at));
        let head = self.body.height - TOUCHING;
        let overhead =
            self.spans.iter().filter(|span| span.kind != Kind::Overhang && span.covers(along));
        let overhead = overhead.filter_map(|span| {
            let [first, last] = [along, next].map(|at| span.height(at) - floor(at));
            let sinks = along + (next - along) * (first - head) / (first - last);
            let is_above = first > 2.0 * TOUCHING;
            (is_above && first.min(last) < head).then_some(if first < head { along } else { sinks })
        });
        let slack = TOUCHING / self.scene.bodies.cell_size;
        let uprights = self.uprights.iter().filter_map(|&[at, bottom, top]| {
            let feet = if at <= along + slack { floor(at).max(before) } else { floor(at) };
            let is_here = (along - slack..=next + SAME_PLACE).contains(&at);
            (is_here && top > feet + self.body.step && bottom < feet + head).then_some(at)
        });
        overhead.chain(uprights).reduce(f64::min)
    }
}
