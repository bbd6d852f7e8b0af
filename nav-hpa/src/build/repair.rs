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
    /// How many of `changed` have had their parents listed, counted in sides: four a cluster.
    examined: usize,
    /// The parents still to build on the current level, the next one last.
    parents: Vec<ClusterId>,
    stage: Stage,
    builder: ParentBuilder,
    thinning: Thinning,
    words: [Vec<u32>; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Stage {
    #[default]
    Listing,
    Building,
}

impl Repair {
    /// Sets out to repair the levels above the leaves whose clusters were replaced.
    pub fn start(&mut self, changed_leaves: impl IntoIterator<Item = ClusterId>) {
        self.changed.clear();
        self.changed.extend(changed_leaves);
        self.changed.sort_unstable();
        self.changed.dedup();
        self.parents.clear();
        (self.examined, self.stage) = (0, Stage::Listing);
    }

    /// Repairs until done, or until a [`Pause`], after which another call goes on.
    pub fn step(&mut self, graph: &mut dyn GraphMut, budget: &mut Budget) -> Result<(), Pause> {
        loop {
            if self.stage == Stage::Listing {
                self.list_parents(graph, budget)?;
                let Some(&first) = self.parents.last() else { return Ok(()) };
                self.builder.start(first);
                self.stage = Stage::Building;
            }
            while let Some(&id) = self.parents.last() {
                budget.check()?;
                self.rebuild(graph, id)?;
                budget.spend(self.builder.work());
                self.parents.pop();
                self.builder.start(self.parents.last().copied().unwrap_or(id));
            }
            self.stage = Stage::Listing;
        }
    }

    /// The clusters of all levels whose portals or distances changed, sorted.
    pub fn changed(&self) -> &[ClusterId] {
        &self.changed
    }

    fn list_parents(&mut self, graph: &mut dyn GraphMut, budget: &mut Budget) -> Result<(), Pause> {
        let layout = graph.layout();
        while let Some(&id) = self.changed.get(self.examined / 4) {
            let dir = Dir::STRAIGHT[self.examined % 4];
            let neighbour = id.offset(dir.dx(), dir.dy());
            if id.level < layout.top() {
                self.parents.push(id.parent());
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
        let layout = graph.layout();
        let parent = graph.cluster(id.parent())?;
        Ok(self.thinning.judge(child, neighbour, dir, id.side()).iter().all(|crossing| {
            let portal = child.portal(crossing.portals[0], layout.origin(id));
            let was_kept = parent.find(&portal, layout.origin(id.parent())).is_some();
            let pocket = Label::Pocket(crossing.portals[0] as u32);
            let was_pocket = parent.label(id.slot(), crossing.regions[0]) == Some(pocket);
            was_kept == (crossing.verdict == Verdict::Kept)
                && was_pocket == (crossing.verdict == Verdict::Pocket(0))
        }))
    }

    fn rebuild(&mut self, graph: &mut dyn GraphMut, id: ClusterId) -> Result<(), Pause> {
        let words = &mut self.words[0];
        words.clear();
        self.builder.step(graph, words)?;
        let (old, new) = (graph.cluster(id)?, Cluster::trusted(words));
        let visible = old.interface() != new.interface();
        if old != new {
            graph.replace(id, words)?;
        }
        if visible {
            self.changed.push(id);
        }
        Ok(())
    }
}
