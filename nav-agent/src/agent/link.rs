//! Taking links.

use super::AgentEventKind;
use super::body::Agent;
use super::routes::Purpose;
use super::shared::Shared;
use crate::context::Context;
use nav_core::{Cell, Grid, LinkId};

/// A link that an agent has reached. It stands at the near end until it lands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    link: LinkId,
    pub to: Cell,
    /// The part of the link's cost that is left; none if the game says when it is done.
    left: Option<f64>,
}

impl Crossing {
    pub(super) fn waits(&self) -> bool {
        self.left.is_none()
    }
}

impl Agent {
    /// Steps onto the link that leads to its next mark.
    pub(super) fn board(&mut self, link: LinkId, shared: &mut Shared) {
        let [from, to] = [1, 0].map(|back| self.way.marks[self.way.next - back]);
        let waits = self.options.wait_at_links || self.is_external();
        self.crossing = Some(Crossing { link, to: to.cell, left: (!waits).then_some(to.cost) });
        self.leave_crowd(shared);
        shared.tell(self.id, AgentEventKind::LinkReached { link, from: from.cell, to: to.cell });
    }

    /// Spends up to `time` on its link. The answer is the time left over, if it has landed.
    pub(super) fn cross(
        &mut self,
        time: f64,
        shared: &mut Shared,
        context: &mut Context,
    ) -> Option<f64> {
        let (crossing, speed) = (self.crossing.as_mut()?, self.options.speed);
        let left = crossing.left.as_mut()?;
        let spare = speed * time - *left;
        *left = (-spare).max(0.0);
        if spare < 0.0 || speed == 0.0 {
            return None;
        }
        if context.graph(self.profile).cost(crossing.to).ok()?.is_some() {
            self.land(shared);
        } else {
            self.crossing = None;
            self.refresh_walker(shared);
            if self.goal.is_some() {
                self.ask_anew(Purpose::Mend, shared);
            }
        }
        Some(spare / speed)
    }

    /// Comes out at the far end of its link.
    pub(super) fn land(&mut self, shared: &mut Shared) {
        let Some(Crossing { link, to, .. }) = self.crossing.take() else { return };
        self.jump(to.centre(), to, shared);
        if self.way.marks.get(self.way.next).is_some_and(|mark| mark.link == Some(link)) {
            self.way.next += 1;
            self.is_astray = false;
        }
        self.queue(shared);
        shared.tell(self.id, AgentEventKind::LinkCrossed { link });
    }
}
