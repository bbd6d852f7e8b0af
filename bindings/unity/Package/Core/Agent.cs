using System;

namespace WorldNav
{
    /// <summary>A body that a <see cref="WorldNav.World"/> leads to a destination.</summary>
    public sealed unsafe class Agent
    {
        /// <summary>Its place in the world's list of agents, once an update has put it there.</summary>
        internal int Index = int.MaxValue;
        private readonly Results<Corner> corners = new Results<Corner>();
        private AgentOptions options;

        internal Agent(World world, AgentId id, AgentOptions options)
        {
            World = world;
            Id = id;
            this.options = options;
        }

        /// <summary>Raised by <see cref="World.Update"/> for each event of this agent.</summary>
        public event Action<WorldEvent> Happened;

        /// <summary>Its world.</summary>
        public World World { get; }

        /// <summary>Its handle, for calls on many agents at once.</summary>
        public AgentId Id { get; }

        /// <summary>Its body and manner.</summary>
        public AgentOptions Options
        {
            get => options;
            set
            {
                World.Check(Native.worldnav_agent_configure(World.Id, Id, &value));
                options = value;
            }
        }

        /// <summary>Where it is and what it is doing, as of the last update or jump.</summary>
        public AgentStatus Status
        {
            get
            {
                if (Index < World.Agents.Count)
                    return World.Agents[Index];
                return ReadStatus();
            }
        }

        /// <summary>Where it is, which way it faces, and how far along a link it is.</summary>
        public AgentPose Pose
        {
            get
            {
                AgentPose pose;
                World.Check(Native.worldnav_get_pose(World.Id, Id, &pose));
                return pose;
            }
        }

        /// <summary>Sends it exactly to a point, or as near as it can get. It reads no file.</summary>
        public void Go(Vec3 goal)
        {
            var id = Id;
            World.Check(Native.worldnav_agents_go(World.Id, &id, &goal, (UIntPtr)1));
        }

        /// <summary>Gives it any order. A patrol, and the choice of the nearest, need their points.</summary>
        public void Give(Order order, Vec3[] points = null)
        {
            fixed (Vec3* first = points)
            {
                order.Points = first;
                order.PointCount = Native.Count(points);
                World.Check(Native.worldnav_agent_order(World.Id, Id, &order));
            }
        }

        /// <summary>
        /// Tells where the game has moved an external agent's feet, or puts any other there. It keeps its
        /// order. False if no floor is near, and nothing has changed.
        /// </summary>
        public bool Place(Vec3 feet)
        {
            var id = Id;
            if (!Native.IsFound(Native.worldnav_agents_place(World.Id, &id, &feet, (UIntPtr)1)))
                return false;
            if (!options.External)
                Jump(WorldNav.Status.Ok);
            return true;
        }

        /// <summary>Turns it at once.</summary>
        public void Face(Vec3 direction) => World.Check(Native.worldnav_agent_face(World.Id, Id, direction));

        /// <summary>Multiplies its speed on a terrain.</summary>
        public void SetTerrainSpeed(string terrain, double factor)
        {
            fixed (byte* text = Native.Utf8(terrain))
                World.Check(Native.worldnav_agent_set_terrain_speed(World.Id, Id, text, factor));
        }

        /// <summary>The corners ahead of it.</summary>
        public Results<Corner> GetCorners()
        {
            UIntPtr count;
            Status status;
            do
            {
                fixed (Corner* buffer = corners.Items)
                    status = Native.worldnav_get_agent_corners(World.Id, Id, buffer, corners.Capacity, &count);
            } while (!corners.Accept(status, count));
            return corners;
        }

        /// <summary>The point to walk straight to; none while it has to stand.</summary>
        public Vec3? NextCorner()
        {
            var ahead = GetCorners();
            if (Status.State != AgentState.Moving || ahead.Count == 0 || ahead[0].Link.Bits != 0)
                return null;
            return ahead[0].Position;
        }

        /// <summary>Sends it to a cell. Repeating the order changes nothing.</summary>
        public void Send(Cell goal)
        {
            var id = Id;
            World.Check(Native.worldnav_agents_send(World.Id, &id, &goal, (UIntPtr)1));
        }

        /// <summary>Sends it to the cell that <see cref="World.Locate"/> gives.</summary>
        public void Send(Vec3 goal) => Send(World.Locate(goal, options.Profile));

        /// <summary>Has it follow another agent, or aim at where the two will meet.</summary>
        public void Chase(Agent target, bool intercept = true) =>
            World.Check(Native.worldnav_agent_chase(World.Id, Id, World.Own(target), Native.Flag(intercept)));

        /// <summary>Has it stand where it is.</summary>
        public void Stop() => World.Check(Native.worldnav_agent_stop(World.Id, Id));

        /// <summary>Puts it on a cell. It keeps its destination.</summary>
        public void Teleport(Cell to) => Jump(Native.worldnav_agent_teleport(World.Id, Id, to));

        /// <summary>Puts it on the far end of the link that it waits at.</summary>
        public void FinishLink() => Jump(Native.worldnav_agent_finish_link(World.Id, Id));

        /// <summary>Shoves it at the next update, as far as the walls allow.</summary>
        public void Push(Vec3 by) => World.Check(Native.worldnav_agent_push(World.Id, Id, by));

        /// <summary>Tells where physics has moved the feet of an external agent.</summary>
        public void Report(Vec3 feet)
        {
            var id = Id;
            World.Check(Native.worldnav_agents_report(World.Id, &id, &feet, (UIntPtr)1));
        }

        internal void Raise(WorldEvent happened) => Happened?.Invoke(happened);

        private AgentStatus ReadStatus()
        {
            AgentStatus status;
            World.Check(Native.worldnav_get_agent(World.Id, Id, &status));
            return status;
        }

        private void Jump(Status status)
        {
            World.Check(status);
            if (Index < World.Agents.Count)
                World.Agents[Index] = ReadStatus();
        }
    }
}
