//! Who has the right of way in a jam.
//!
//! Letting agents through one by one, in order of rank, would turn a door round for each of them.
//! So the right of way belongs to a stream. The highest claim in a jam spreads from neighbour to
//! neighbour; those who go its way hold it too, and the rest give way to it.

use super::body::{Body, Role};
use super::claim::Claim;
use super::tuning::{ALIKE, FLOW, IDLE, KNOTTED, LONGEST_WAIT, MAX_HOPS, OPPOSED, SAY};
use super::vector::Vector;

impl Claim {
    /// The claim that `body` goes by after a step of `dt` seconds among `others`.
    pub(super) fn agreed<'a>(
        body: &Body,
        others: impl Iterator<Item = &'a Body> + Clone,
        dt: f32,
    ) -> Self {
        let is_under_way = body.role == Role::Steered && !body.awaits_turn();
        let may_share = |claim: &Self| {
            is_under_way && !body.is_arriving && claim.heading.dot(body.heading) > ALIKE
        };
        let old = body.claim;
        let keeps = old.is_held() && (may_share(&old) || is_under_way && old.is_exclusive());
        let mut best = if keeps && old.rank > body.rank { old } else { body.own_claim() };
        for other in others.clone() {
            let mut claim = other.claim;
            // A claim is joined only from a holder, so that it ends when its stream has passed.
            match may_share(&claim) {
                true if !claim.is_held() || other.facing.dot(body.facing) < OPPOSED => continue,
                true => {}
                false => claim.hops += 1,
            }
            if claim.hops <= MAX_HOPS && (claim.rank, best.hops) > (best.rank, claim.hops) {
                best = claim;
            }
        }

        let takeover = Self { rank: body.rank.above(best.rank), ..body.own_claim() };
        if !best.is_held() {
            let waited = if old.is_held() { 0.0 } else { body.tenure };
            let is_due = waited > LONGEST_WAIT && body.rank.standing >= best.rank.standing;
            let takes_over =
                is_under_way && best.hops == 1 && (best.idle > IDLE + best.grace() || is_due);
            return if takes_over { takeover } else { best };
        }
        let rank = best.rank;
        let progress = body.velocity * (1.0 / body.max_speed.max(1e-6));
        let mut heading = best.heading + body.heading * SAY + progress * FLOW;
        best.idle = if old.is_held() { body.stall.min(body.tenure) } else { 0.0 };
        for fellow in
            others.map(|other| other.claim).filter(|claim| claim.rank == rank && claim.is_held())
        {
            heading += fellow.heading;
            best.idle = best.idle.min(fellow.idle + 2.0 * dt);
        }
        match best.is_exclusive() {
            true => best,
            false if is_under_way && best.idle > KNOTTED + best.grace() => {
                Self { heading: Vector::ZERO, ..takeover }
            }
            false => Self { heading: heading.direction(), ..best },
        }
    }
}
