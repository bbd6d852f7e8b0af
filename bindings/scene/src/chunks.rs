//! Having the navigator's loaders bring in the chunks that the game's thread wants to read.

use nav_agent::{Error, Event, Navigator, Priority, Request, RequestId, RequestState};
use nav_core::{Cell, Rect};
use nav_stream::{PageKey, PageState};

/// More chunks wait their turn, so that the game keeps room for requests of its own.
const MAX_ORDERS: usize = 32;

/// A request for the route from a cell to itself, which costs little but its chunk. An anchor would
/// load that too, but it would also change which agents are simulated in full.
#[derive(Debug)]
struct Order {
    chunk: PageKey,
    request: RequestId,
    /// Whether the chunk was asked for since the last update.
    is_wanted: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Chunks {
    orders: Vec<Order>,
}

impl Chunks {
    /// Whether `area` may be read now. If not, its chunks are on their way: ask in every frame.
    pub(crate) fn are_ready(
        &mut self,
        navigator: &mut Navigator,
        area: Rect,
    ) -> Result<bool, Error> {
        // What is resident must not change the frame on which a command is given.
        if navigator.config().lockstep {
            return Ok(true);
        }
        let mut chunks = navigator.world().chunks_in(area);
        chunks.try_fold(true, |others, chunk| Ok(self.is_ready(navigator, chunk)? && others))
    }

    /// Drops the orders that nobody has asked about in the last frame.
    pub(crate) fn prune(&mut self, navigator: &mut Navigator) {
        self.orders.retain_mut(|order| {
            if !order.is_wanted {
                // The game never sees the handle, so it can't be stale.
                navigator.release(order.request).ok();
            }
            std::mem::take(&mut order.is_wanted)
        });
    }

    /// Whether `event` is about an order, and so no news for the game.
    pub(crate) fn owns(&self, event: &Event) -> bool {
        let (Event::Answered(request) | Event::Failed(request)) = event else { return false };
        self.orders.iter().any(|order| order.request == *request)
    }

    /// An order that has been answered counts even if the chunk was evicted again, or a memory
    /// budget that is too small would keep the caller waiting for ever.
    fn is_ready(&mut self, navigator: &mut Navigator, chunk: PageKey) -> Result<bool, Error> {
        let is_in_memory = navigator.world().page_state(chunk) != PageState::OnDisk;
        let Some(order) = self.orders.iter_mut().find(|order| order.chunk == chunk) else {
            if !is_in_memory {
                self.order(navigator, chunk);
            }
            return Ok(is_in_memory);
        };
        order.is_wanted = true;
        match navigator.poll(order.request)? {
            _ if is_in_memory => Ok(true),
            RequestState::Failed(error) => Err(error.clone()),
            state => Ok(matches!(state, RequestState::Ready(_))),
        }
    }

    /// Does nothing while there is no room, here or in the navigator's queue.
    fn order(&mut self, navigator: &mut Navigator, chunk: PageKey) {
        let world = navigator.world();
        let cells = world.page_rect(chunk).and_then(|rect| rect.intersection(world.bounds()));
        let Some(cells) = cells.filter(|_| self.orders.len() < MAX_ORDERS) else { return };
        let corner = Cell::new(cells.x0, cells.y0);
        let mut request = Request::new(corner, corner);
        (request.priority, request.shared) = (Priority::High, false);
        if let Ok(request) = navigator.request(request) {
            self.orders.push(Order { chunk, request, is_wanted: true });
        }
    }
}
