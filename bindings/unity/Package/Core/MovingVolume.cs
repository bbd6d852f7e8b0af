using System;

namespace WorldNav
{
    /// <summary>
    /// A box or cylinder that follows an object of the game. It passes on only changes that matter, so
    /// a body that trembles at rest causes no commits.
    /// </summary>
    public sealed class MovingVolume : IDisposable
    {
        private const double ToleranceInCells = 0.25;
        private readonly World world;
        private VolumeOptions placed;
        private string placedName;

        /// <summary>Adds the volume. An area needs its tag for a name, and ground its terrain.</summary>
        public MovingVolume(World world, VolumeOptions options, string name = null)
        {
            this.world = world;
            Id = world.AddVolume(options, name);
            placed = options;
            placedName = name;
        }

        /// <summary>Its handle.</summary>
        public ObstacleId Id { get; }

        /// <summary>Replaces the volume if it has changed, or an edge has moved by a quarter of a cell.</summary>
        public void Follow(VolumeOptions options, string name = null)
        {
            bool isAlike = options.Shape == placed.Shape && options.Role == placed.Role
                && options.CostFactor == placed.CostFactor && name == placedName;
            if (isAlike && Drift(placed, options) < ToleranceInCells * world.Info.CellSize)
                return;
            world.Set(Id, options, name);
            placed = options;
            placedName = name;
        }

        /// <summary>Removes the volume.</summary>
        public void Dispose() => world.Remove(Id);

        /// <summary>About how far any point of it has moved.</summary>
        private static double Drift(VolumeOptions a, VolumeOptions b)
        {
            double turn = Math.Abs(Math.IEEERemainder(a.Degrees - b.Degrees, 360)) * Math.PI / 180;
            double growth = b.Shape == VolumeShape.Box
                ? ((a.Extent - b.Extent).Length + turn * b.Extent.Length) / 2
                : Math.Abs(a.Radius - b.Radius) + Math.Abs(a.Height - b.Height) / 2;
            return (a.Centre - b.Centre).Length + growth;
        }
    }
}
