//! A world's shortcuts, grouped so that those far from a goal can be dealt with at once.

use crate::{Cell, Cost, Rect, Shortcut};
use std::ops::Range;

/// A group of at most so many shortcuts is not split.
const FEW: usize = 8;

/// One shortcut, or a bound on several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShortcutBound {
    /// Where they begin.
    pub from: Rect,
    /// Where they end.
    pub to: Rect,
    /// The least that any costs.
    pub cost: Cost,
}

impl From<&Shortcut> for ShortcutBound {
    fn from(shortcut: &Shortcut) -> Self {
        Self { from: shortcut.from.into(), to: shortcut.to.into(), cost: shortcut.cost }
    }
}

impl ShortcutBound {
    fn union(self, other: Self) -> Self {
        let (from, to) = (self.from.union(other.from), self.to.union(other.to));
        Self { from, to, cost: self.cost.min(other.cost) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Group {
    bound: ShortcutBound,
    shortcuts: Range<u32>,
    /// The first group that is not inside this one. Those before it follow this one.
    next: u32,
}

/// A binary tree over shortcuts, which splits them by where they end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ShortcutTree {
    /// Sorted by [`order`].
    shortcuts: Vec<Shortcut>,
    groups: Vec<Group>,
}

impl ShortcutTree {
    /// The same shortcuts in any order make the same tree.
    pub fn new(mut shortcuts: Vec<Shortcut>) -> Self {
        // A stable sort merges a sorted list and a few more in one pass.
        shortcuts.sort_by_key(order);
        let mut tree = Self { shortcuts, groups: Vec::new() };
        tree.group(0..tree.shortcuts.len());
        tree
    }

    /// This tree without `lost` and with `gained`. A shortcut may be in each more than once.
    pub fn exchange(&self, lost: &Self, gained: &Self) -> Self {
        let mut lost = lost.all().iter().peekable();
        let kept = self.all().iter().filter(|shortcut| lost.next_if_eq(shortcut).is_none());
        Self::new(kept.chain(gained.all()).copied().collect())
    }

    /// Every shortcut, in a fixed order.
    pub fn all(&self) -> &[Shortcut] {
        &self.shortcuts
    }

    /// The bound on all of them, if there are any.
    pub fn bound(&self) -> Option<ShortcutBound> {
        self.groups.first().map(|root| root.bound)
    }

    /// Appends bounds that cover every shortcut once: that of each largest group for which
    /// `is_enough` holds, and single shortcuts elsewhere.
    pub(crate) fn cover(
        &self,
        is_enough: impl Fn(&ShortcutBound) -> bool,
        out: &mut Vec<ShortcutBound>,
    ) {
        let mut at = 0;
        while let Some(Group { bound, shortcuts, next }) = self.groups.get(at) {
            if self.shortcuts.len() > FEW && is_enough(bound) {
                out.push(*bound);
                at = *next as usize;
                continue;
            }
            at += 1;
            if at == *next as usize {
                let shortcuts = &self.shortcuts[shortcuts.start as usize..shortcuts.end as usize];
                out.extend(shortcuts.iter().map(ShortcutBound::from));
            }
        }
    }

    /// Appends the group of the shortcuts in `range`, and those inside it.
    fn group(&mut self, range: Range<usize>) -> Option<ShortcutBound> {
        let (shortcuts, at) = (&self.shortcuts[range.clone()], self.groups.len());
        let [first, last] = [shortcuts.first()?, shortcuts.last()?].map(|it| z_order(it.to));
        let span = range.start as u32..range.end as u32;
        self.groups.push(Group { bound: (&shortcuts[0]).into(), shortcuts: span, next: 0 });
        let bound = match (first ^ last).checked_ilog2().filter(|_| shortcuts.len() > FEW) {
            Some(bit) => {
                let middle =
                    range.start + shortcuts.partition_point(|it| z_order(it.to) >> bit & 1 == 0);
                self.group(range.start..middle)?.union(self.group(middle..range.end)?)
            }
            None => shortcuts.iter().map(ShortcutBound::from).reduce(ShortcutBound::union)?,
        };
        (self.groups[at].bound, self.groups[at].next) = (bound, self.groups.len() as u32);
        Some(bound)
    }
}

fn order(shortcut: &Shortcut) -> (u64, Shortcut) {
    (z_order(shortcut.to), *shortcut)
}

/// The bits of `x` and `y` in turn, so that the cells of each aligned square come together.
fn z_order(cell: Cell) -> u64 {
    let spread = |at: i32| {
        let widen =
            |bits: u64, shift: u32| (bits | bits << shift) & (u64::MAX / ((1 << shift) + 1));
        [16, 8, 4, 2, 1].into_iter().fold(u64::from(at as u32 ^ 1 << 31), widen)
    };
    spread(cell.x) | spread(cell.y) << 1
}
