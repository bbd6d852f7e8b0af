//! The levels above the leaves, for a filtered profile.
//!
//! From [`FIRST_OUTLINE`] up, a cluster that holds anything of the filter's is only an outline, and
//! searches go through its children. Nearly every large cluster is such a one for every filter, so
//! measuring them would multiply the cost of each commit by the number of filters. An outline changes
//! only with its own portals, or with what is connected under it.

use super::commit::Difference;
use super::draft::Draft;
use crate::PageKey;
use crate::overlay::Overlay;
use nav_core::{Budget, Dir, Pause};
use nav_hpa::{ClusterId, Graph, ParentBuilder};

const FIRST_OUTLINE: u8 = 2;
/// The work of finding out whether a fork differs under a cluster, in units of a budget.
const LOOKING_WORK: u64 = 10;

/// A resumable repair of a fork's upper levels, once those of its baked profile are done.
#[derive(Debug, Default)]
pub(super) struct ForkRepair {
    /// That of the clusters whose parents are listed next.
    level: u8,
    /// The next one last, each with whether an outline of it would surely stay as it is.
    parents: Vec<(ClusterId, bool)>,
    is_building: bool,
    is_built: bool,
    builder: ParentBuilder,
    words: Vec<u32>,
}

impl ForkRepair {
    pub(super) fn start(&mut self) {
        (self.level, self.is_building, self.is_built) = (0, false, false);
        self.parents.clear();
    }

    /// `shared` is what changed for the baked profile. `changed` holds the leaves that did for the
    /// fork, and gains the clusters above them.
    pub(super) fn step(
        &mut self,
        draft: &mut Draft,
        shared: &Difference,
        changed: &mut Vec<ClusterId>,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        loop {
            while let Some(&(id, keeps_outline)) = self.parents.last() {
                budget.check()?;
                let is_own = is_own(draft, draft.overlay, id);
                let is_settled = keeps_outline && shared.reshaped.binary_search(&id).is_err();
                let is_changed =
                    if !self.is_building && (is_settled || !is_own && !differs_under(draft, id)) {
                        !is_own && shared.clusters.binary_search(&id).is_ok()
                    } else {
                        self.rebuild(draft, id, changed, budget)?
                    };
                changed.extend(is_changed.then_some(id));
                budget.spend(LOOKING_WORK);
                self.parents.pop();
            }
            if self.level == draft.layout().top() {
                return Ok(());
            }
            changed.sort_unstable();
            self.list_parents(draft, shared, changed);
            self.level += 1;
        }
    }

    /// A parent reads its children and the clusters that border them.
    fn list_parents(&mut self, draft: &Draft, shared: &Difference, changed: &[ClusterId]) {
        let (layout, before) = (draft.layout(), draft.reader.snapshot().overlay());
        let only_ours = changed.iter().filter(|id| shared.clusters.binary_search(id).is_err());
        for &id in shared.clusters.iter().chain(only_ours).filter(|id| id.level == self.level) {
            let beside = Dir::STRAIGHT.map(|dir| id.offset(dir.dx(), dir.dy()));
            let around = beside.into_iter().chain([id]).filter(|&it| layout.holds(it));
            // Where all is shared, a border is thinned as the baked profile's is.
            let keeps_outline = id.level + 1 >= FIRST_OUTLINE
                && shared.rewired.binary_search(&id).is_err()
                && !is_own(draft, before, id)
                && !around.clone().any(|it| is_own(draft, draft.overlay, it));
            // An outline that stays hides whatever the baked profile has in its place.
            let is_hidden = id.level >= FIRST_OUTLINE
                && changed.binary_search(&id).is_err()
                && [before, draft.overlay].iter().all(|overlay| is_own(draft, overlay, id));
            self.parents
                .extend(around.filter(|_| !is_hidden).map(|it| (it.parent(), keeps_outline)));
        }
        self.parents.sort_unstable();
        self.parents.dedup_by_key(|parent| parent.0);
        self.parents.reverse();
    }

    /// Tells whether the levels above can see a change in the cluster.
    fn rebuild(
        &mut self,
        draft: &mut Draft,
        id: ClusterId,
        changed: &[ClusterId],
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        if !self.is_building && differs_under(draft, id) {
            // The borders that haven't changed are taken from the cluster that the fork reads now.
            if is_own(draft, draft.overlay, id) {
                self.builder.restart(id, |child| changed.binary_search(&child).is_ok());
            } else {
                self.builder.restart(id, |child| is_own(draft, draft.overlay, child));
            }
            if id.level >= FIRST_OUTLINE {
                self.builder.leave_out_distances();
            }
            self.words.clear();
            self.is_building = true;
        }
        if self.is_building && !self.is_built {
            self.builder.step(draft, budget, &mut self.words)?;
            self.is_built = true;
        }
        // This read pins the page, so the ones after it can't pause.
        draft.reader.cluster(id)?;
        let Some((key, slot)) =
            draft.reader.snapshot().base().paging.cluster_slot(id, draft.reader.profile())
        else {
            return Ok(false);
        };
        let was_own = draft.overlay.get((key, slot)).is_some();
        if was_own {
            draft.overlay.set(key, slot, None);
        }
        if self.is_built && draft.cluster(id)?.words() != self.words {
            draft.overlay.set(key, slot, Some(&self.words));
        }
        (self.is_building, self.is_built) = (false, false);
        self.words.clear();
        self.words.extend_from_slice(draft.cluster(id)?.interface());
        Ok(draft.reader.cluster(id)?.interface() != self.words
            || was_own != is_own(draft, draft.overlay, id))
    }
}

/// Whether the fork has a cluster of its own among those that `id` is built from.
fn differs_under(draft: &Draft, id: ClusterId) -> bool {
    let (first, mut page) = (id.children().next().unwrap_or(id), None);
    let children = (-1..5).flat_map(|dy| (-1..5).map(move |dx| first.offset(dx, dy)));
    children.filter_map(|child| own_slot(draft, child)).any(|(key, slot)| {
        let known = page.filter(|&(known, _)| known == key);
        let (_, patch) = *page.insert(known.unwrap_or_else(|| (key, draft.overlay.page(key))));
        patch.is_some_and(|patch| patch.get(slot).is_some())
    })
}

/// Whether `overlay` has the cluster for the fork alone.
fn is_own(draft: &Draft, overlay: &Overlay, id: ClusterId) -> bool {
    own_slot(draft, id).is_some_and(|place| overlay.get(place).is_some())
}

#[inline]
fn own_slot(draft: &Draft, id: ClusterId) -> Option<(PageKey, u32)> {
    let (own, paging) = (draft.reader.profile(), &draft.reader.snapshot().base().paging);
    let (key, slot) = paging.cluster_slot(id, own)?;
    Some((key, if id.level == 0 { (u32::from(own.0) + 1) * paging.leaves() + slot } else { slot }))
}
