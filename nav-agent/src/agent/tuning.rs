//! The numbers that shape how agents behave. Those of avoidance and of squads stand in their
//! folders, since they only make sense together.

// Behaviour

/// Cells between the bodies at which a chaser has caught up, and the cells more at which it sets
/// off again, so that it doesn't start and stop in every frame.
pub(crate) const CATCH_GAP: f64 = 0.15;
pub(crate) const ESCAPE_GAP: f64 = 0.5;
/// Seconds between two aims of a chaser, at least and at most.
pub(crate) const AIM_PERIOD: [f64; 2] = [0.05, 2.0];
/// The part of its distance by which a goal may move before the way there is likely to differ.
pub(crate) const GOAL_DRIFT: f64 = 0.125;
/// Cells that a chaser looks at most, which bounds the cost of its rays.
pub(crate) const SIGHT: f64 = 256.0;
/// Cells between the bodies at two places of a group, through which latecomers can pass.
pub(crate) const GROUP_GAP: f64 = 0.4;
/// Seconds between two moves of a station in a formation, and of walking by which it lies ahead.
pub(crate) const MARCH_BEAT: f64 = 0.2;
pub(crate) const STATION_LEAD: f64 = 0.8;
/// The share of its pace that a formation keeps however its members lag, and that pace as a share
/// of the slowest member's speed, which leaves some to catch up with.
pub(crate) const MARCH_PACE: [f64; 2] = [0.2, 0.85];
/// Cells a second that a member adds for each cell that it is behind.
pub(crate) const CATCH_UP: f64 = 1.5;
/// Cells of walking that a cell of distance is worth to one who flees, and how many it looks at.
pub(crate) const FLIGHT_URGE: f64 = 3.0;
pub(crate) const FLIGHT_CELLS: usize = 16_384;
/// How often an agent at rest that crowds sweep away goes back to its place.
pub(crate) const MAX_RETURNS: u8 = 3;

// Paths

/// Two estimates of one way differ by up to this cost, as corners interpolate, plus that share,
/// as portals mislead. A smaller gain is no reason to change course.
pub(crate) const COST_NOISE: f64 = 1.5;
pub(crate) const ESTIMATE_NOISE: f64 = 0.03;
/// Seconds without shortcuts, by the number of times that one has shut on this journey.
pub(crate) const BACKOFF: [f64; 5] = [0.0, 1.0, 4.0, 16.0, 64.0];
/// Seconds between two replans of a route that may well be fine: near an anchor, and far from all.
pub(crate) const REPLAN_INTERVAL: [f64; 2] = [0.5, 5.0];
/// Such replans in a second, near and far, so that one commit can't set thousands off at once.
pub(crate) const REPLAN_RATE: [f64; 2] = [120.0, 30.0];
/// Commits that routes may lag behind. Beyond that, to replan all is cheaper than to catch up.
pub(crate) const MAX_BACKLOG: u64 = 64;
/// The cost ahead up to which chunks are fetched, which gives a slow disk some seconds.
pub(crate) const PREFETCH_COST: f32 = 160.0;

// Hosts

/// The fewest that share a field, and the most fields at once.
pub(crate) const MIN_HOST: usize = 32;
pub(crate) const MAX_HOSTS: usize = 16;
/// A field over this many cells costs about as much as one agent's search.
pub(crate) const HOST_RANGE: u32 = 200;
/// A field leads an agent whose own goal is nearer to the field's than its trip divided by this,
pub(crate) const KINSHIP: u32 = 16;
/// until this many times the way between the two goals is left.
pub(crate) const HANDOVER: f64 = 4.0;
/// Steps in a member's first leg, which is short since thousands wait for theirs.
pub(crate) const FIRST_LED_STEPS: u64 = 24;
/// Leaves that a distant member is led through at a time.
pub(crate) const LED_LEAVES: usize = 16;
/// A field that has reached more portals, at some 24 bytes each, leaves its members to search.
pub(crate) const MAX_FIELD_PORTALS: usize = 1 << 19;
/// Units of work a second that mending a field may take, in a world that keeps changing.
pub(crate) const REPAIR_RATE: f64 = 400_000.0;
/// Seconds for which a field outlasts its last member.
pub(crate) const HOST_PATIENCE: f64 = 10.0;
/// The radii that each file of a square crowd takes of its front, and the cells in the widest.
pub(crate) const LANE_ROOM: f64 = 4.0;
pub(crate) const MAX_FRONT: f64 = 44.0;
/// Cells by which a lane may move sideways in a cell of its way.
pub(crate) const LANE_SLOPE: f64 = 0.7;
/// A lane leads over ground up to this many times as dear as that of the best way.
pub(crate) const MAX_LANE_COST: f64 = 1.25;

// Following

/// Cells that an agent keeps from walls, at least and at most. A gap of one cell must leave play.
pub(crate) const CLEARANCE: [f64; 2] = [0.1, 0.45];
/// Steps that are refined and pulled straight at a time. They are one piece of work.
pub(crate) const LEG_STEPS: u64 = 64;
/// Steps of corridor that must lie ahead, so that the next leg has time to come.
pub(crate) const LOOKAHEAD: u64 = 16;
/// Cells by which a local search may stray from the corridor: to repair it, rejoin it, or lead its
/// end to a goal that has moved. Anything farther is left to a new route.
pub(crate) const LOCAL_REACH: i32 = 8;
/// Steps ahead at which an agent that is off its path rejoins it, so that it doesn't turn back.
pub(crate) const REJOIN_STEPS: u64 = 6;
/// Cells between the side exits of a D* Lite window. Each costs a short walk to price.
pub(crate) const EXIT_SPACING: usize = 4;
/// A chaser runs straight over ground up to this many times as dear as the cheapest.
pub(crate) const MAX_DIRECT_COST: f64 = 1.1;
/// Games draw a line between the positions of two updates. Up to this many cells, an agent waits
/// at a corner rather than let that line cut a wall.
pub(crate) const MAX_CHORD: f64 = 4.0;
/// Cells within which a steered agent has reached a corner; its goal in a crowd, which gets it all
/// but exactly there; and its goal under physics, which doesn't.
pub(crate) const CORNER_REACH: f64 = 0.2;
pub(crate) const CROWD_REACH: f64 = 0.03;
pub(crate) const PHYSICS_REACH: f64 = 0.25;
/// Seconds after which a steered agent that stays in one cell looks for its corners again.
pub(crate) const LOOK_PERIOD: f64 = 0.25;
/// The share of its speed that slowing down never goes below, so that the agent gets there.
pub(crate) const CREEP: f64 = 0.1;
/// Seconds for which a penalty area lasts, and the cost of a step in it: more than a local detour.
pub(crate) const PENALTY_TIME: f64 = 15.0;
pub(crate) const PENALTY_COST: u64 = 200;
/// The bodies that one penalty area takes in, which bounds the cost of a step in its search.
pub(crate) const MAX_BLOCKERS: usize = 96;
/// Where ground differs in cost, a hop is taken to be at most this many times its straight line.
pub(crate) const MAX_WINDING: f64 = 1.05;

// Locomotion

/// Seconds in the longest step that steers well, and the most steps that an update is cut into.
pub(crate) const MAX_STEP: f64 = 0.1;
pub(crate) const MAX_STEPS: f64 = 100.0;
/// Far agents move more often while moving takes under the first share of the budget, and less often
/// while it takes over the second.
pub(crate) const MOVING_SHARE: [f64; 2] = [0.45, 0.6];
/// Cells from an anchor within which agents move in every step, however short the budget.
pub(crate) const LEAST_REACH: f64 = 24.0;
/// Cells outside an anchor's circle within which an agent is simulated, and beyond which it is
/// distant. The gap keeps it from changing over and over.
pub(crate) const NEAR_MARGIN: f64 = 8.0;
pub(crate) const FAR_MARGIN: f64 = 24.0;
/// A distant agent is moved once in this many updates or seconds, whichever is sooner.
pub(crate) const DISTANT_UPDATES: usize = 16;
pub(crate) const DISTANT_SECONDS: f64 = 0.25;
/// No more than this many are moved in one update, unless one would then wait for so many seconds.
pub(crate) const DISTANT_QUOTA: f64 = 1024.0;
pub(crate) const DISTANT_PATIENCE: f64 = 1.0;
/// From so many on, distant agents give back what they don't need. Fewer keep it, so that coming
/// and going allocates nothing.
pub(crate) const MANY_DISTANT: usize = 256;
/// Cells within which ground is sought for a point: few at first, which mostly does.
pub(crate) const SNAP_REACH: [i32; 3] = [4, 16, 64];
pub(crate) const MAX_SNAP: u32 = 256;
/// Likewise, how many of the cells that a buried agent could have walked to are looked at.
pub(crate) const ESCAPE_CELLS: [usize; 3] = [64, 512, 4096];
/// Cells by which an agent at rest may be off its place and still lean to the exact point.
pub(crate) const BERTH_PLAY: f64 = 0.1;

// Progress

/// An agent makes progress if it gains a cell, or this share of what its speed allows.
pub(crate) const PROGRESS_SHARE: f64 = 0.2;
/// How fast patience runs out among others who are on their way: for one whose right of way gets
/// it nowhere, and for one in a passage too narrow to pass in. Turning a file round takes long.
pub(crate) const DEADLOCK_RATE: f64 = 0.25;
pub(crate) const FILE_RATE: f64 = 0.125;
