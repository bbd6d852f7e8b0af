//! Handles, and the tables that know which worlds and searchers are alive.

use crate::status::{Outcome, Status};
use slotmap::{DefaultKey, Key, KeyData, SlotMap};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, RwLock};

/// An open world, with its agents, requests and changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct WorldId {
    /// Zero for none.
    pub bits: u64,
}

/// Answers queries at once, and holds one route and one answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct SearcherId {
    /// Zero for none.
    pub bits: u64,
}

/// An agent of one world.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct AgentId {
    /// Zero for none.
    pub bits: u64,
}

/// An anchor of one world.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct AnchorId {
    /// Zero for none.
    pub bits: u64,
}

/// A request for a route in one world.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RequestId {
    /// Zero for none.
    pub bits: u64,
}

/// A query that the updates of one world answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct QueryId {
    /// Zero for none.
    pub bits: u64,
}

/// An obstacle or volume of one world. It survives a save.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ObstacleId {
    /// Zero for none.
    pub bits: u64,
}

/// A baked or added link of one world. It survives a save.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LinkId {
    /// Zero for none.
    pub bits: u64,
}

/// A model that any world can place, any number of times.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct GeometryId {
    /// Zero for none.
    pub bits: u64,
}

/// A geometry that is placed in one world. It survives a save.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct SourceId {
    /// Zero for none.
    pub bits: u64,
}

/// The sources of a plot, while a generator makes them.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LandId {
    /// Zero for none.
    pub bits: u64,
}

/// A flow field of one world.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FieldId {
    /// Zero for none.
    pub bits: u64,
}

macro_rules! convert_keys {
    ($($handle:ty = $key:ty),*) => {$(
        impl From<$handle> for $key {
            fn from(handle: $handle) -> Self {
                KeyData::from_ffi(handle.bits).into()
            }
        }

        impl From<$key> for $handle {
            fn from(key: $key) -> Self {
                Self { bits: key.data().as_ffi() }
            }
        }
    )*};
}

convert_keys!(
    WorldId = DefaultKey,
    SearcherId = DefaultKey,
    AgentId = nav_agent::AgentId,
    AnchorId = nav_agent::AnchorId,
    RequestId = nav_agent::RequestId,
    QueryId = nav_agent::QueryId,
    GeometryId = DefaultKey,
    SourceId = worldnav::SourceId,
    LandId = DefaultKey,
    FieldId = worldnav::FieldId,
    ObstacleId = nav_stream::ObstacleId
);

// Baked links count from zero, which here stands for none.
impl From<LinkId> for nav_core::LinkId {
    fn from(handle: LinkId) -> Self {
        Self(handle.bits.wrapping_sub(1))
    }
}

impl From<nav_core::LinkId> for LinkId {
    fn from(link: nav_core::LinkId) -> Self {
        Self { bits: link.0.wrapping_add(1) }
    }
}

/// An object that calls take turns on. It is empty once it has been destroyed.
pub(crate) struct Slot<T, Shared> {
    /// What can be used without waiting for a turn.
    pub(crate) shared: Shared,
    object: Mutex<Option<T>>,
}

type Slots<T, Shared> = SlotMap<DefaultKey, Arc<Slot<T, Shared>>>;

/// The live objects of one kind. Only a table that outlives them can tell that a handle is stale,
/// so it is the one thing that all worlds of a process share.
pub(crate) struct Table<T, Shared = ()> {
    kind: &'static str,
    slots: LazyLock<RwLock<Slots<T, Shared>>>,
}

impl<T, Shared> Table<T, Shared> {
    pub(crate) const fn new(kind: &'static str) -> Self {
        Self { kind, slots: LazyLock::new(RwLock::default) }
    }

    pub(crate) fn insert(&self, object: T, shared: Shared) -> DefaultKey {
        let slot = Arc::new(Slot { shared, object: Mutex::new(Some(object)) });
        self.slots.write().unwrap_or_else(PoisonError::into_inner).insert(slot)
    }

    pub(crate) fn slot(&self, key: DefaultKey) -> Outcome<Arc<Slot<T, Shared>>> {
        self.alive(self.slots.read().unwrap_or_else(PoisonError::into_inner).get(key).cloned())
    }

    /// Waits for the object's turn, and runs `work` on it.
    pub(crate) fn with(&self, key: DefaultKey, work: impl FnOnce(&mut T) -> Outcome) -> Outcome {
        let slot = self.slot(key)?;
        let mut object = slot.object.lock().map_err(|_| {
            Status::Panic
                .because(format_args!("an earlier call on this {} has panicked", self.kind))
        })?;
        work(self.alive(object.as_mut())?)
    }

    /// Waits for the call that is under way, and drops the object on this thread.
    pub(crate) fn destroy(&self, key: DefaultKey) -> Outcome {
        self.take(key).map(drop)
    }

    /// Like [`destroy`](Self::destroy), but hands the object over.
    pub(crate) fn take(&self, key: DefaultKey) -> Outcome<Option<T>> {
        let slot = self.slots.write().unwrap_or_else(PoisonError::into_inner).remove(key);
        let slot = self.alive(slot)?;
        Ok(slot.object.lock().unwrap_or_else(PoisonError::into_inner).take())
    }

    fn alive<U>(&self, found: Option<U>) -> Outcome<U> {
        let kind = self.kind;
        found.ok_or_else(|| Status::StaleHandle.because(format_args!("there is no such {kind}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::status::call;

    #[test]
    fn after_a_panic_an_object_can_only_be_destroyed() {
        let table = Table::new("counter");
        let key = table.insert(0, ());
        assert_eq!(call(|| table.with(key, |_| panic!("half done"))), Status::Panic);
        assert_eq!(call(|| table.with(key, |_| Ok(()))), Status::Panic);
        assert_eq!(call(|| table.destroy(key)), Status::Ok);
        assert_eq!(call(|| table.destroy(key)), Status::StaleHandle);
    }
}
