//! Limits on a velocity, and the search for the best velocity within them.
//!
//! After van den Berg, Guy, Lin and Manocha, "Reciprocal n-Body Collision Avoidance", 2011.

use super::vector::Vector;

/// The half-plane of velocities that go towards `normal` no faster than `speed`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    /// Of length 1.
    pub normal: Vector,
    pub speed: f32,
}

impl Limit {
    /// Closes a `gap` that lies towards `normal` in no less than `1 / rate` seconds. Standing
    /// still always obeys it, so any number of these can be met together.
    pub(super) fn gap(normal: Vector, gap: f32, rate: f32) -> Self {
        Self { normal, speed: gap.max(0.0) * rate }
    }

    pub(super) fn allows(self, velocity: Vector) -> bool {
        velocity.dot(self.normal) <= self.speed
    }
}

/// Another body, as seen by the one that avoids it.
pub(super) struct Encounter {
    /// From our centre to its centre; longer than `reach`.
    pub offset: Vector,
    /// The distance of the centres at which the two touch.
    pub reach: f32,
    /// Our velocity less its velocity.
    pub closing: Vector,
}

impl Encounter {
    /// The ORCA half-plane for a body that has `velocity` and takes `share` of the change that
    /// keeps the two apart for `horizon` seconds.
    pub(super) fn limit(&self, velocity: Vector, share: f32, horizon: f32) -> Limit {
        let Self { offset, reach, closing } = *self;
        let from_cap = closing - offset * (1.0 / horizon);
        let along = from_cap.dot(offset);
        let (normal, room);
        if along < 0.0 && along * along > reach * reach * from_cap.length_squared() {
            let distance = from_cap.length();
            normal = from_cap * (-1.0 / distance);
            room = distance - reach / horizon;
        } else {
            let leg = (offset.length_squared() - reach * reach).max(0.0).sqrt();
            let side = if closing.dot(offset.right()) >= 0.0 { leg } else { -leg };
            normal = (offset * reach - offset.right() * side) * (1.0 / offset.length_squared());
            room = -closing.dot(normal);
        }
        Limit { normal, speed: velocity.dot(normal) + room * share }
    }
}

/// Finds the velocity nearest to a preferred velocity, under limits that are added one by one.
#[derive(Debug, Default)]
pub(super) struct Solver {
    limits: Vec<Limit>,
    preferred: Vector,
    max_speed: f32,
    best: Vector,
}

impl Solver {
    pub(super) fn start(&mut self, preferred: Vector, max_speed: f32) {
        self.limits.clear();
        (self.preferred, self.max_speed, self.best) =
            (preferred, max_speed, preferred.at_most(max_speed));
    }

    pub(super) fn best(&self) -> Vector {
        self.best
    }

    /// Adds a limit that allows standing still, as all before it must.
    #[inline]
    pub(super) fn require(&mut self, limit: Limit) {
        if !self.request(limit) {
            // Only rounding can have hidden the common velocity.
            self.best = Vector::ZERO;
            self.limits.push(limit);
        }
    }

    /// Adds a limit, unless it can't be met along with those before it.
    #[inline]
    pub(super) fn request(&mut self, limit: Limit) -> bool {
        if limit.speed >= self.max_speed {
            return true;
        }
        if !limit.allows(self.best) {
            let Some(best) = self.best_on_edge(limit) else { return false };
            self.best = best;
        }
        self.limits.push(limit);
        true
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.limits.capacity() * size_of::<Limit>()
    }

    fn best_on_edge(&self, edge: Limit) -> Option<Vector> {
        const PARALLEL: f32 = 1e-5;
        let half_chord_squared = self.max_speed * self.max_speed - edge.speed * edge.speed;
        if half_chord_squared < 0.0 {
            return None;
        }
        let (middle, along) = (edge.normal * edge.speed, edge.normal.right());
        let mut high = half_chord_squared.sqrt();
        let mut low = -high;
        for limit in &self.limits {
            let (slope, room) = (along.dot(limit.normal), limit.speed - middle.dot(limit.normal));
            if slope > PARALLEL {
                high = high.min(room / slope);
            } else if slope < -PARALLEL {
                low = low.max(room / slope);
            } else if room < -PARALLEL {
                return None;
            }
        }
        (low <= high).then(|| middle + along * self.preferred.dot(along).clamp(low, high))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random(rng: &mut fastrand::Rng, size: f32) -> Vector {
        Vector::new(rng.f32() - 0.5, rng.f32() - 0.5) * (2.0 * size)
    }

    #[test]
    fn no_allowed_velocity_is_nearer_to_the_wish() {
        let (mut rng, mut solver) = (fastrand::Rng::with_seed(1), Solver::default());
        for _ in 0..300 {
            let preferred = random(&mut rng, 4.0);
            let limits = [(); 5].map(|()| {
                let normal = random(&mut rng, 1.0);
                Limit::gap(normal * (1.0 / normal.length()), rng.f32() - 0.2, 3.0)
            });
            solver.start(preferred, 3.0);
            limits.iter().for_each(|&limit| solver.require(limit));
            let best = solver.best();
            assert!(best.length() < 3.001);
            assert!(limits.iter().all(|limit| best.dot(limit.normal) < limit.speed + 1e-3));
            for rival in [(); 200].map(|()| random(&mut rng, 3.0).at_most(3.0)) {
                if limits.iter().all(|limit| limit.allows(rival)) {
                    assert!((best - preferred).length() < (rival - preferred).length() + 1e-3);
                }
            }
        }
    }

    #[test]
    fn an_allowed_velocity_meets_nobody_within_the_horizon() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..5000 {
            let [offset, ours, theirs, chosen] = [(); 4].map(|()| random(&mut rng, 3.0));
            let encounter = Encounter { offset, reach: 0.8, closing: ours - theirs };
            if offset.length() > 0.8 && encounter.limit(ours, 1.0, 2.0).allows(chosen) {
                let closing = chosen - theirs;
                let nearest = (offset.dot(closing) / closing.length_squared()).clamp(0.0, 2.0);
                assert!((offset - closing * nearest).length() > 0.799);
            }
        }
    }
}
