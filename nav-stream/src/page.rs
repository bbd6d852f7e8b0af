//! The pieces that a world is loaded in.

use std::fmt;

/// Names a chunk, or a page of the graph above the chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PageKey {
    /// 0 for a chunk; for a graph page, the level of its clusters.
    pub(crate) level: u8,
    /// Counted in pages of this level, from the layout's origin. Rows come first in the order.
    pub(crate) y: u32,
    pub(crate) x: u32,
}

impl PageKey {
    /// Whether this is a chunk of cells, not a graph page.
    pub fn is_chunk(self) -> bool {
        self.level == 0
    }
}

impl fmt::Display for PageKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.level {
            0 => write!(f, "chunk {}, {}", self.x, self.y),
            level => write!(f, "graph page {}, {} of level {level}", self.x, self.y),
        }
    }
}
