//! A way out of a cluster, and the two words that it is stored as.

use crate::toll;
use nav_core::{Cell, Dir, LinkId};

pub(crate) const OFFSET_MASK: u32 = (1 << LAYER_SHIFT) - 1;
/// In `xs` the portal's layer; in `ys` the layer beyond it.
const LAYER_SHIFT: u32 = 22;
/// In `xs` the direction out of the cluster, or [`BY_LINK`].
pub(crate) const WAY_SHIFT: u32 = 26;
const BY_LINK: u32 = 8;

/// A way out of a cluster. The cluster beyond has a portal that is its mirror image.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Portal {
    /// The last cell inside.
    pub cell: Cell,
    /// The cell that it leads to: a neighbour, or a link's other end.
    pub beyond: Cell,
    /// The link, if the portal is the end of one.
    pub link: Option<LinkId>,
    /// The cost of going through; none at the far end of a one-way link.
    pub toll: Option<f32>,
}

impl Portal {
    /// The direction of the step, if the portal is no link.
    #[inline]
    pub(crate) fn dir(&self) -> Option<Dir> {
        let delta = |from: i32, to: i32| to.wrapping_sub(from);
        let dir =
            Dir::towards(delta(self.cell.x, self.beyond.x), delta(self.cell.y, self.beyond.y));
        dir.filter(|_| self.link.is_none())
    }

    /// The same crossing, seen from beyond. The toll is not reversed.
    #[inline]
    #[must_use]
    pub fn mirrored(&self) -> Self {
        Self { cell: self.beyond, beyond: self.cell, ..*self }
    }

    /// Its words in `xs` and `ys`.
    #[inline]
    pub(crate) fn encode(&self, origin: Cell) -> [u32; 2] {
        let way = self.dir().map_or(BY_LINK, |dir| dir as u32);
        let x = self.cell.x.wrapping_sub(origin.x) as u32;
        let y = self.cell.y.wrapping_sub(origin.y) as u32;
        [
            x | u32::from(self.cell.layer) << LAYER_SHIFT | way << WAY_SHIFT,
            y | u32::from(self.beyond.layer) << LAYER_SHIFT,
        ]
    }

    /// From its words. Where a link's portal leads is in the link table instead.
    #[inline(always)]
    pub(crate) fn decode([x, y]: [u32; 2], toll: u16, origin: Cell) -> Self {
        let layer = |word: u32| (word >> LAYER_SHIFT) as u8 & 15;
        let cell = origin.offset((x & OFFSET_MASK) as i32, (y & OFFSET_MASK) as i32).on(layer(x));
        let beyond = cell.step(Dir::ALL[(x >> WAY_SHIFT) as usize % 8]);
        let toll = toll::way(toll);
        Self { cell, beyond: beyond.on(layer(y)), link: None, toll }
    }

    /// What a step's [`mirrored`](Self::mirrored) would encode to, from its own words. `shift` leads
    /// from its offsets to its mirror image's.
    #[inline(always)]
    pub(crate) fn mirror_words([x, y]: [u32; 2], shift: [i32; 2]) -> [u32; 2] {
        let (back, layer) = (((x >> WAY_SHIFT) ^ 4) << WAY_SHIFT, 15 << LAYER_SHIFT);
        [
            (x & OFFSET_MASK).wrapping_add_signed(shift[0]) | y & layer | back,
            (y & OFFSET_MASK).wrapping_add_signed(shift[1]) | x & layer,
        ]
    }

    /// From the words of a step out of a cluster with this `side`: how many clusters to the right
    /// and down it leads, and its mirror image's words there.
    #[inline(always)]
    pub(crate) fn across(words: [u32; 2], side: u32) -> ([i32; 2], [u32; 2]) {
        let dir = Dir::ALL[(words[0] >> WAY_SHIFT) as usize % 8];
        let [dx, dy] = [(words[0], dir.dx()), (words[1], dir.dy())]
            .map(|(word, step)| ((word & OFFSET_MASK) as i32 + step) >> side.trailing_zeros());
        let shift = [dir.dx() - dx * side as i32, dir.dy() - dy * side as i32];
        ([dx, dy], Self::mirror_words(words, shift))
    }

    /// Whether two portals' words put them on the same cell.
    #[inline]
    pub(super) fn share_cell([ax, ay]: [u32; 2], [bx, by]: [u32; 2]) -> bool {
        (ax ^ bx) << (32 - WAY_SHIFT) | (ay ^ by) & OFFSET_MASK == 0
    }

    #[inline(always)]
    pub(crate) fn is_link(x_word: u32) -> bool {
        x_word >> WAY_SHIFT >= BY_LINK
    }
}
