//! The numbers of avoidance. They were tuned together, on the scenes of the crowd tests.

// Steering

/// Seconds for which ORCA keeps agents apart.
pub(super) const HORIZON: f32 = 1.0;
/// Seconds that an agent on a clear run may take to change course, and the steps that it may
/// coast meanwhile.
pub(super) const REACTION: f32 = 0.07;
pub(super) const MAX_COAST: u32 = 3;
/// Seconds of its own walk that an agent looks ahead.
pub(super) const FORESIGHT: f32 = 0.8;
/// Cells that it looks ahead at most.
pub(super) const MAX_SIGHT: f32 = 3.0;
/// Seconds in the shortest step that moves anybody.
pub(super) const SHORTEST_STEP: f64 = 1e-6;
/// Cells that it goes in one step among others at most.
pub(super) const MAX_STRIDE: f32 = 8.0;
/// Its sight narrows while it sees more than this many.
pub(super) const COMPANY: usize = 6;
/// ORCA plans for bodies this much wider, so that they pass without brushing.
pub(super) const PADDING: f32 = 1.1;
/// Seconds that an agent goes on jostling after a jam has let it go.
pub(super) const COOLING: f32 = 0.6;
/// In a jam, two bodies may be pressed into each other by this part of the smaller radius.
pub(super) const SQUEEZE: f32 = 0.19;
/// In a knot that nobody can back out of, a body may be pressed this part of its radius into walls.
pub(super) const WALL_SQUEEZE: f32 = 0.25;
/// Bodies whose centres are nearer than this part of their radii may pass through each other to
/// get free.
pub(super) const TANGLED: f32 = 0.7;
/// An agent tangled with this many looks no further, so a heap of any size takes linear time.
pub(super) const MAX_TANGLED: usize = 8;

// Being held up

/// An agent is slow below this part of its preferred velocity, and gets nowhere below that.
pub(super) const SLOW: f32 = 0.78;
pub(super) const STALLED: f32 = 0.23;
/// It is in a jam once it has been slow for this many seconds.
pub(super) const PATIENCE: f32 = 0.2;
/// Seconds of getting nowhere that it remembers.
pub(super) const MAX_STALL: f32 = 10.0;
/// Its heading runs from this many cells behind it to this many towards its goal.
pub(super) const OUTLOOK: f32 = 12.0;
/// It is arriving within this many radii of its goal.
pub(super) const ARRIVING: f32 = 6.0;
/// It is driven off its goal this often before it insists. Two whose goals lie just behind the two
/// sides of a door would otherwise yield by turns for ever.
pub(super) const MAX_RETREATS: u8 = 2;

// Right of way

/// Agents give way to a claim that has passed through at most this many others who do.
pub(super) const MAX_HOPS: u8 = 8;
/// When none of a claim's holders has got anywhere for this many seconds, those who give way take
/// over. They may be in a dead end that the holders bar.
pub(super) const IDLE: f32 = 1.8;
/// If nobody takes over by then, the holders are in each other's way, and one goes on alone.
pub(super) const KNOTTED: f32 = 2.4;
/// Nobody gives way for longer than this to an endless stream of the same priority.
pub(super) const LONGEST_WAIT: f32 = 20.0;
/// How much a holder's own heading counts in the heading of the claim, and how much the way that
/// it really moves, which lines the claim up with the door.
pub(super) const SAY: f32 = 0.1;
pub(super) const FLOW: f32 = 0.3;
/// An agent goes a claim's way if the cosine between their headings is above this.
pub(super) const ALIKE: f32 = 0.5;

// Moving in a jam

/// The room that two agents keep, as a part of their radii: if both are on their way, if one
/// is, and if neither is. At rest they must fit on neighbouring cells.
pub(super) const ROOM: [f32; 3] = [0.5, 0.28, 0.14];
/// How hard an agent backs off from a body that it touches, in multiples of its speed: from one
/// with the better claim,
pub(super) const YIELD: f32 = 2.3;
/// from the one before it and the one behind it in its own stream, which differ so that of two at
/// a door one goes first,
pub(super) const FOLLOW: f32 = 1.3;
pub(super) const LEAD: f32 = 0.4;
/// from one that it is wedged against,
pub(super) const MINGLE: f32 = 0.85;
/// and from one that gives way to it.
pub(super) const INSIST: f32 = 0.14;
/// How much of its backing off from a stream goes sideways, out of the stream's path.
pub(super) const SIDESTEP: f32 = 0.5;
/// It leans this far to its right, which breaks every symmetry: within one stream, and among others.
pub(super) const KEEP_RIGHT: [f32; 2] = [0.04, 0.13];
/// A body is ahead, and two ways are opposed, beyond these cosines.
pub(super) const AHEAD: f32 = 0.5;
pub(super) const OPPOSED: f32 = -0.25;
/// The part of its speed that it keeps when it touches the one ahead in its own stream.
pub(super) const QUEUE_PACE: f32 = 0.55;
/// Keeps long steps from overshooting, which would make a jam quiver.
pub(super) const DAMPING: f32 = 0.21;
/// How much of its speed out of an overlap is added to take it off a wall.
pub(super) const OFF_WALL: f32 = 1.1;
/// Seconds that it takes to change velocity.
pub(super) const INERTIA: f32 = 0.08;

// Passages

/// A body that meets another head on is in a crowd if it sees this many.
pub(super) const THRONG: usize = 3;
/// Radii in the width of a lane, and the lanes up to which ground counts as narrow: at first, where
/// that shows no passage, and last for a door between streets.
pub(super) const LANE: f32 = 2.5;
pub(super) const SURVEY_LANES: [f32; 3] = [6.5, 16.5, 2.5];
/// Mouths and cells in the largest passage, which bound the cost of a survey.
pub(super) const MAX_MOUTHS: usize = 4;
pub(super) const MAX_PASSAGE: usize = 2048;
/// Lanes from a mouth within which agents wait for their turn, and those that they keep clear:
/// round the mouth, and on each side of the way out.
pub(super) const APRON: u32 = 10;
pub(super) const CLEAR: u32 = 4;
/// Lanes from a mouth within which the rear of a large crowd knows that its front waits.
pub(super) const MAX_APRON: u32 = 44;
/// A turn lasts at most this many seconds, and so many times the walk through the passage. It may
/// last twice as long for the last few of a crowd, since each change of turn costs time.
pub(super) const TURN: f32 = 40.0;
pub(super) const TURN_WALKS: f32 = 2.0;
/// A large crowd takes long to make way, so a turn lasts at least these seconds for each who waits.
pub(super) const TURN_SHARE: f32 = 0.6;
/// Seconds for which what a survey has found is kept without being needed.
pub(super) const MEMORY: f32 = 10.0;

// At rest

/// Bodies touch when their gap is below this part of their radii.
pub(super) const TOUCH: f32 = 0.35;
/// The part of a pile's area that its bodies cover.
pub(super) const PACKING: f32 = 0.6;
/// Seconds that an agent tries to get farther into a pile that walls keep from being round.
pub(super) const PILE_PATIENCE: f32 = 0.5;
/// A pile may reach this many times as far as a round one, and so many radii more. Those who meet
/// it farther out walk round it, up to [`SKIRT`] radii beyond that.
pub(super) const LOPSIDED: [f32; 2] = [1.1, 12.0];
pub(super) const SKIRT: f32 = 15.0;
/// Seconds of getting nowhere after which they stay where they are.
pub(super) const SKIRT_PATIENCE: f32 = 4.0;
/// Seconds after a nudge before a resting agent starts back,
pub(super) const LINGER: f32 = 0.4;
/// and before it stays where it is.
pub(super) const UNREST: f32 = 15.0;
/// Seconds for which one that sorts itself out may nudge those round it.
pub(super) const FIDGETING: f32 = 1.0;
/// The part of its speed at which it goes back.
pub(super) const STROLL: f32 = 0.7;
/// It is back when it is this near, in cells.
pub(super) const AT_HOME: f32 = 0.001;
/// An agent that comes to rest this near its goal, in cells, is at home on the goal.
pub(super) const LAST_BIT: f32 = 0.15;
/// It is lost if it gets nowhere for this many seconds while more than its radius from home.
pub(super) const LOST: f32 = 1.5;
/// Its own radii that an agent goes without regard for others, where nothing else gets it past.
pub(super) const SQUEEZE_RADII: f32 = 5.0;
