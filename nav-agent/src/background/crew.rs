//! Work that the game's thread shares with idle threads within one update.

use crate::Error;
use std::sync::{Mutex, PoisonError, RwLock};

/// Does a small part of some work, on any thread. False once none is left.
pub(crate) type Help<'a> = &'a (dyn Fn() -> bool + Sync + 'a);

/// Threads that may lend a hand.
pub(crate) trait Crew {
    /// Runs `own`, while other threads call `help`. None need come, so `own` has to do whatever
    /// they don't. It returns when all have left, and panics if one of them did.
    fn share(&self, help: Help, own: &mut dyn FnMut());
}

/// Where work is put up for other threads. It may borrow from the stack of the thread that posts it.
#[derive(Default)]
pub(super) struct Board {
    work: RwLock<Option<Help<'static>>>,
    failure: Mutex<Option<Error>>,
}

impl std::fmt::Debug for Board {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("Board")
    }
}

impl Board {
    /// Keeps `help` posted while `own` runs.
    #[allow(unsafe_code, reason = "threads that outlive the work can't borrow it safely")]
    pub(super) fn post(&self, help: Help, own: impl FnOnce()) {
        struct Posted<'a>(&'a Board);
        impl Drop for Posted<'_> {
            fn drop(&mut self) {
                *self.0.work.write().unwrap_or_else(PoisonError::into_inner) = None;
            }
        }
        let posted = Posted(self);
        // SAFETY: only the lifetime changes. `Board::help` alone uses the reference, and only under
        // the read lock. Dropping `posted` takes the write lock and removes it before this function
        // returns or unwinds.
        let help = unsafe { std::mem::transmute::<Help<'_>, Help<'static>>(help) };
        *self.work.write().unwrap_or_else(PoisonError::into_inner) = Some(help);
        own();
        drop(posted);
        let failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner).take();
        failure.inspect(|error| panic!("on another thread: {error}"));
    }

    /// Does a part of the posted work. False if none is left.
    pub(super) fn help(&self) -> bool {
        let work = self.work.read().unwrap_or_else(PoisonError::into_inner);
        Error::catch(|| work.is_some_and(|help| help())).unwrap_or_else(|error| {
            *self.failure.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
            false
        })
    }
}
