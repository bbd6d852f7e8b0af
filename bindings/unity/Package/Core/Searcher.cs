using System;

namespace WorldNav
{
    /// <summary>
    /// Answers queries at once, reads the files that they need, and holds one route and one answer.
    /// Keep one for each thread that asks.
    /// </summary>
    public sealed unsafe class Searcher : IDisposable
    {
        private readonly OwnedHandle handle;
        private readonly Results<Vec3> points = new Results<Vec3>();
        private readonly Results<AnswerPoint> answerPoints = new Results<AnswerPoint>();
        private readonly Results<Waypoint> waypoints = new Results<Waypoint>();

        /// <summary>A searcher for a world.</summary>
        public Searcher(World world)
        {
            SearcherId id;
            world.Check(Native.worldnav_searcher_create(world.Id, &id));
            Id = id;
            handle = Own(id);
        }

        /// <summary>Its handle, for <see cref="DrawOptions.Searcher"/>.</summary>
        public SearcherId Id { get; }

        /// <summary>Frees it.</summary>
        public void Dispose() => handle.Dispose();

        /// <summary>Answers a query about points, and holds the answer's own.</summary>
        public Answer Ask(Query query, Vec3[] goals = null)
        {
            Answer answer;
            fixed (Vec3* first = goals)
            {
                query.Goals = first;
                query.GoalCount = Native.Count(goals);
                handle.Check(Native.worldnav_ask(Id, &query, &answer));
            }
            return answer;
        }

        /// <summary>The points of the held answer. It reads no file.</summary>
        public Results<AnswerPoint> GetAnswerPoints()
        {
            UIntPtr count;
            Status status;
            do
            {
                fixed (AnswerPoint* buffer = answerPoints.Items)
                    status = Native.worldnav_get_answer_points(Id, buffer, answerPoints.Capacity, &count);
            } while (!answerPoints.Accept(status, count));
            return answerPoints;
        }

        /// <summary>Finds a route, and holds it.</summary>
        public Route FindRoute(Cell from, Cell to, RouteOptions? options = null) => FindRoute(from, &to, 1, options);

        /// <summary>Finds the route to the cheapest of the goals, and holds it.</summary>
        public Route FindRoute(Cell from, Cell[] goals, RouteOptions? options = null)
        {
            fixed (Cell* first = goals)
                return FindRoute(from, first, goals.Length, options);
        }

        /// <summary>Works out at least this many more steps of the held first leg.</summary>
        public Route ExtendRoute(uint steps)
        {
            Route route;
            handle.Check(Native.worldnav_extend_route(Id, steps, &route));
            return route;
        }

        /// <summary>The held route as a line on the ground, at any angle or from cell to cell.</summary>
        public Results<Vec3> GetPoints(bool smooth = true)
        {
            UIntPtr count;
            Status status;
            do
            {
                fixed (Vec3* buffer = points.Items)
                    status = Native.worldnav_get_route_points(Id, Native.Flag(smooth), buffer, points.Capacity, &count);
            } while (!points.Accept(status, count));
            return points;
        }

        /// <summary>The held route in cells, with its links.</summary>
        public Results<Waypoint> GetWaypoints()
        {
            UIntPtr count;
            Status status;
            do
            {
                fixed (Waypoint* buffer = waypoints.Items)
                    status = Native.worldnav_get_route_waypoints(Id, buffer, waypoints.Capacity, &count);
            } while (!waypoints.Accept(status, count));
            return waypoints;
        }

        /// <summary>The passable cell that a body stands on, or else the nearest within a distance.</summary>
        public Cell? Snap(Vec3 position, double maxDistance, byte profile = 0)
        {
            Cell cell;
            return Native.IsFound(Native.worldnav_snap(Id, profile, position, maxDistance, &cell)) ? cell : (Cell?)null;
        }

        /// <summary>The centre of a cell, on its surface.</summary>
        public Vec3 Position(Cell cell)
        {
            Vec3 position;
            handle.Check(Native.worldnav_cell_position(Id, cell, &position));
            return position;
        }

        /// <summary>A cell's terrain, and what it costs a profile.</summary>
        public CellInfo Describe(Cell cell, byte profile = 0)
        {
            CellInfo info;
            handle.Check(Native.worldnav_describe_cell(Id, profile, cell, &info));
            return info;
        }

        /// <summary>Whether there is a route.</summary>
        public bool IsReachable(Cell from, Cell to, byte profile = 0)
        {
            bool isReachable;
            handle.Check(Native.worldnav_is_reachable(Id, profile, from, to, (byte*)&isReachable));
            return isReachable;
        }

        /// <summary>The reachable cell nearest to a goal; none if the start is impassable.</summary>
        public Cell? NearestReachable(Cell from, Cell to, byte profile = 0)
        {
            Cell cell;
            return Native.IsFound(Native.worldnav_nearest_reachable(Id, profile, from, to, &cell)) ? cell : (Cell?)null;
        }

        /// <summary>Walks straight over the ground, to a position or to the first thing in the way.</summary>
        public RayHit Raycast(Vec3 from, Vec3 to, double radius = 0, byte profile = 0)
        {
            RayHit hit;
            handle.Check(Native.worldnav_raycast(Id, profile, from, to, radius, &hit));
            return hit;
        }

        private static OwnedHandle Own(SearcherId id) => new OwnedHandle(() => Native.worldnav_searcher_destroy(id));

        private Route FindRoute(Cell from, Cell* goals, int count, RouteOptions? options)
        {
            var chosen = options ?? RouteOptions.Default;
            Route route;
            handle.Check(Native.worldnav_find_route(Id, from, goals, (UIntPtr)count, &chosen, &route));
            return route;
        }
    }
}
