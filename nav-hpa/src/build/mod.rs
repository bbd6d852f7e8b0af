//! Building clusters: leaves from cells, parents from children, and repairs from both.

mod entrances;
mod leaf;
mod lengthwise;
mod min_plus;
mod parent;
mod repair;
mod sets;
mod thinning;

pub use leaf::LeafBuilder;
pub use parent::ParentBuilder;
pub use repair::Repair;
