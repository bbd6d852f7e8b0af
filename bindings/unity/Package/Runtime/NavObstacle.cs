using UnityEngine;

namespace WorldNav
{
    /// <summary>An upright box or cylinder that blocks the floors that it touches, or makes them dearer.</summary>
    [AddComponentMenu("worldnav/Nav Obstacle")]
    public sealed class NavObstacle : NavPart
    {
        /// <summary>A body's base is seldom exactly on the floor that it stands on.</summary>
        private const float ReachBelow = 0.5f;

        [Tooltip("A cylinder that fills the box, instead of the box.")]
        public bool round;

        public Vector3 center;
        public Vector3 size = Vector3.one;

        [Tooltip("1 blocks. A higher factor makes the ground that many times dearer instead."), Range(1, 650)]
        public float costFactor = 1;

        private MovingObstacle obstacle;

        protected override void Enter() => obstacle = new MovingObstacle(World, Describe());

        protected override void Step() => obstacle.Follow(Describe());

        protected override void Leave() => obstacle.Dispose();

        private ObstacleOptions Describe()
        {
            Vector3 middle = transform.TransformPoint(center), extent = Vector3.Scale(size, transform.lossyScale);
            var options = ObstacleOptions.Default;
            options.Shape = round ? ObstacleShape.Circle : ObstacleShape.Box;
            options.Effect = costFactor > 1 ? ObstacleEffect.Cost : ObstacleEffect.Block;
            options.CostFactor = costFactor;
            options.Centre = middle.ToNav();
            options.Direction = transform.right.ToNav();
            options.Length = Mathf.Abs(extent.x);
            options.Width = Mathf.Abs(extent.z);
            options.Radius = Mathf.Max(Mathf.Abs(extent.x), Mathf.Abs(extent.z)) / 2;
            options.Bottom = middle.y - Mathf.Abs(extent.y) / 2 - ReachBelow;
            options.Top = middle.y + Mathf.Abs(extent.y) / 2;
            return options;
        }

        private void OnDrawGizmosSelected()
        {
            Gizmos.matrix = transform.localToWorldMatrix;
            Gizmos.DrawWireCube(center, size);
        }
    }
}
