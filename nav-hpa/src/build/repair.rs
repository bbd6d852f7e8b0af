//! Carries changed leaves up the hierarchy, as far as they make a difference.

use super::ParentBuilder;
use super::thinning::{Thinning, Verdict};
use crate::cluster::Label;
use crate::{Cluster, ClusterId, GraphMut};
use nav_core::{Budget, Dir, Pause};

/// A resumable repair, after which the graph equals one built afresh.
///
/// A cluster whose portals and distances come out as they were stops the repair there.
#[derive(Debug, Default)]
pub struct Repair {
    changed: Vec<ClusterId>,
    /// The parents whose portals or labels changed.
    reshaped: Vec<ClusterId>,
    /// How many of `changed` have had their parents listed, counted in sides: four a cluster.
    examined: usize,
    /// The parents still to build on the current level, the next one last.
    parents: Vec<ClusterId>,
    stage: Stage,
    /// Whether the root may have changed. Distances don't bear on it, since it has no portals.
    is_root_stale: bool,
    builder: ParentBuilder,
    thinning: Thinning,
    words: [Vec<u32>; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Stage {
    #[default]
    Listing,
    /// The rest are what is to be done for the next parent.
    Starting,
    Building,
    Storing,
}

impl Repair {
    /// Sets out to repair the levels above the leaves whose clusters were replaced.
    pub fn start(&mut self, changed_leaves: impl IntoIterator<Item = ClusterId>) {
        self.changed.clear();
        self.changed.extend(changed_leaves);
        self.changed.sort_unstable();
        self.changed.dedup();
        self.reshaped.clear();
        self.parents.clear();
        (self.examined, self.stage, self.is_root_stale) = (0, Stage::Listing, false);
    }

    /// Repairs until done, or until a [`Pause`], after which another call goes on.
    pub fn step(&mut self, graph: &mut dyn GraphMut, budget: &mut Budget) -> Result<(), Pause> {
        loop {
            self.stage = match (self.stage, self.parents.last()) {
                (Stage::Listing, _) => {
                    self.list_parents(graph, budget)?;
                    if self.parents.is_empty() {
                        return Ok(());
                    }
                    Stage::Starting
                }
                (_, None) => Stage::Listing,
                (Stage::Starting, Some(&id)) => {
                    self.builder.restart(id, |id| self.changed.binary_search(&id).is_ok());
                    self.words[0].clear();
                    Stage::Building
                }
                (Stage::Building, _) => {
                    self.builder.step(graph, budget, &mut self.words[0])?;
                    Stage::Storing
                }
                (Stage::Storing, Some(&id)) => {
                    budget.check()?;
                    self.store(graph, id)?;
                    budget.spend(10 + self.words[0].len() as u64 / 64);
                    self.parents.pop();
                    Stage::Starting
                }
            };
        }
    }

    /// The clusters of all levels whose portals or distances changed, sorted.
    pub fn changed(&self) -> &[ClusterId] {
        &self.changed
    }

    /// The clusters above the leaves in which more than distances changed, sorted.
    #[doc(hidden)]
    pub fn reshaped(&self) -> &[ClusterId] {
        &self.reshaped
    }

    fn list_parents(&mut self, graph: &mut dyn GraphMut, budget: &mut Budget) -> Result<(), Pause> {
        let layout = graph.layout();
        while let Some(&id) = self.changed.get(self.examined / 4) {
            let dir = Dir::STRAIGHT[self.examined % 4];
            let neighbour = id.offset(dir.dx(), dir.dy());
            if id.level < layout.top() {
                if id.level == 0 || id.level + 1 < layout.top() || self.is_root_stale {
                    self.parents.push(id.parent());
                }
                if neighbour.parent() != id.parent()
                    && layout.holds(neighbour)
                    && self.changed.binary_search(&neighbour).is_err()
                {
                    budget.check()?;
                    if !self.border_holds(graph, neighbour, dir.reversed())? {
                        self.parents.push(neighbour.parent());
                    }
                    budget.spend(20);
                }
            }
            self.examined += 1;
        }
        self.parents.sort_unstable_by(|a, b| b.cmp(a));
        self.parents.dedup();
        Ok(())
    }

    /// Whether the parent of `id` would thin the border in `dir` as it did before.
    fn border_holds(
        &mut self,
        graph: &mut dyn GraphMut,
        id: ClusterId,
        dir: Dir,
    ) -> Result<bool, Pause> {
        for (words, id) in self.words.iter_mut().zip([id, id.offset(dir.dx(), dir.dy())]) {
            words.clear();
            words.extend_from_slice(graph.cluster(id)?.interface());
        }
        let [child, neighbour] = self.words.each_ref().map(|words| Cluster::trusted(words));
        let (layout, is_version_1) = (graph.layout(), graph.format_version() == 1);
        let parent = graph.cluster(id.parent())?;
        Ok(self.thinning.judge([child, neighbour], dir, id.side(), is_version_1).iter().all(
            |crossing| {
                let portal = child.portal(crossing.portals[0], layout.origin(id));
                let was_kept = parent.find(&portal, layout.origin(id.parent())).is_some();
                let pocket = Label::Pocket(crossing.portals[0] as u32);
                let was_pocket = parent.label(id.slot(), crossing.regions[0]) == Some(pocket);
                was_kept == (crossing.verdict == Verdict::Kept)
                    && was_pocket == (crossing.verdict == Verdict::Pocket(0))
            },
        ))
    }

    fn store(&mut self, graph: &mut dyn GraphMut, id: ClusterId) -> Result<(), Pause> {
        let (words, is_under_root) = (&self.words[0], id.level + 1 == graph.layout().top());
        let (old, new) = (graph.cluster(id)?, Cluster::trusted(words));
        let visible = old.interface() != new.interface();
        self.is_root_stale |= is_under_root && old.outline() != new.outline();
        let [old_shape, new_shape] =
            [old, new].map(|it| (it.outline(), &it.words()[it.interface().len()..]));
        let is_reshaped = old_shape != new_shape;
        if old != new {
            graph.replace(id, words)?;
        }
        if visible {
            self.changed.push(id);
        }
        self.reshaped.extend(is_reshaped.then_some(id));
        Ok(())
    }
}
