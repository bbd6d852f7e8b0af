using UnityEngine;

namespace WorldNav
{
    /// <summary>Blocks the floors on which a body would meet it, or makes those in it dearer.</summary>
    [AddComponentMenu("worldnav/Nav Obstacle")]
    public sealed class NavObstacle : NavVolume
    {
        [Tooltip("1 blocks. A higher factor makes the ground that many times dearer instead."), Range(1, 650)]
        public float costFactor = 1;

        internal override string Assign(ref VolumeOptions options)
        {
            options.Role = costFactor > 1 ? VolumeRole.Cost : VolumeRole.Obstacle;
            options.CostFactor = costFactor;
            return null;
        }
    }
}
