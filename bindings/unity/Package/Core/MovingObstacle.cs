using System;

namespace WorldNav
{
    /// <summary>
    /// A box or circle that follows an object of the game. It passes on only changes that matter, so
    /// a body that trembles at rest causes no commits.
    /// </summary>
    public sealed class MovingObstacle : IDisposable
    {
        private const double ToleranceInCells = 0.25;
        private readonly World world;
        private readonly ObstacleId id;
        private ObstacleOptions placed;

        /// <summary>Adds the obstacle.</summary>
        public MovingObstacle(World world, ObstacleOptions options)
        {
            this.world = world;
            id = world.AddObstacle(options);
            placed = options;
        }

        /// <summary>Replaces the obstacle if it has changed, or an edge has moved by a quarter of a cell.</summary>
        public void Follow(ObstacleOptions options)
        {
            bool isAlike = options.Shape == placed.Shape && options.Effect == placed.Effect
                && options.CostFactor == placed.CostFactor && options.Layer == placed.Layer
                && options.Terrain == placed.Terrain;
            if (isAlike && Drift(placed, options) < ToleranceInCells * world.Info.CellSize)
                return;
            world.Set(id, options);
            placed = options;
        }

        /// <summary>Removes the obstacle.</summary>
        public void Dispose() => world.Remove(id);

        /// <summary>About how far any point of it has moved.</summary>
        private static double Drift(ObstacleOptions a, ObstacleOptions b)
        {
            double turn = (a.Direction * (1 / a.Direction.Length) - b.Direction * (1 / b.Direction.Length)).Length;
            double growth = (Gap(a.Length, b.Length) + Gap(a.Width, b.Width)) / 2 + Gap(a.Radius, b.Radius);
            double sideways = (a.Centre - b.Centre).Length + growth + turn * (b.Length + b.Width) / 2;
            return Math.Max(sideways, Math.Max(Gap(a.Bottom, b.Bottom), Gap(a.Top, b.Top)));
        }

        // Equal infinities have no difference to take.
        private static double Gap(double a, double b) => a == b ? 0 : Math.Abs(a - b);
    }
}
