//! Routes that are asked for now and answered in a later update.

use crate::game::with_world;
use crate::memory::{Growing, required};
use crate::queries::SEARCHERS;
use crate::{Cell, Priority, RequestId, Route, RouteOptions, SearcherId, Status, WorldId};
use nav_agent::{Command, Request, RequestState};
use nav_stream::ProfileId;
use std::mem::MaybeUninit;

/// Asks for a route, which is searched within the budgets of the next updates. Release the request
/// once its answer has been read. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_request_add(
    world: WorldId,
    from: Cell,
    to: Cell,
    options: *const RouteOptions,
    out: Option<&mut MaybeUninit<RequestId>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let options = unsafe { RouteOptions::read(options) }?.unwrap_or_default();
        let (out, mut request) =
            (required(out, "out")?, Request::new(from.checked()?, to.checked()?));
        request.profile = ProfileId(options.profile);
        request.options = options.into();
        request.shared = options.shared;
        request.priority = match options.priority {
            Priority::Low => nav_agent::Priority::Low,
            Priority::Normal => nav_agent::Priority::Normal,
            Priority::High => nav_agent::Priority::High,
        };
        let id = game.cells().request(request)?;
        game.request_profiles.insert(id, request.profile);
        out.write(id.into());
        Ok(())
    })
}

/// Tells how far a request has got; one that has failed gives its cause as the status. An answer
/// is copied to the searcher `into`, unless that is zero. If a commit cuts the route, the request
/// is pending again.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_request_poll(
    world: WorldId,
    request: RequestId,
    into: SearcherId,
    out: Option<&mut MaybeUninit<Route>>,
) -> Status {
    with_world(world, |game| {
        let out = required(out, "out")?.write(Route::default());
        let route = match game.nav.navigator().poll(request.into())? {
            RequestState::Ready(route) => route,
            RequestState::Failed(error) => return Err(error.clone().into()),
            _ => return Ok(()),
        };
        if into.bits != 0 {
            SEARCHERS.with(into.into(), |scout| {
                scout.check_world(world)?;
                scout.route.clone_from(route);
                scout.route_profile = game.request_profiles[request.into()];
                Ok(())
            })?;
        }
        *out = route.into();
        Ok(())
    })
}

/// Frees a request, and cancels it if it is pending.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_request_release(world: WorldId, request: RequestId) -> Status {
    with_world(world, |game| game.order(Command::Release(request.into())))
}
