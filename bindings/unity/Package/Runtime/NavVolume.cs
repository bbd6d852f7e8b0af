using UnityEngine;

namespace WorldNav
{
    /// <summary>An upright box or cylinder that follows its transform.</summary>
    public abstract class NavVolume : NavPart
    {
        [Tooltip("A cylinder that fills the box, instead of the box.")]
        public bool round;

        public Vector3 center;
        public Vector3 size = Vector3.one;

        private MovingVolume volume;

        internal override SavedPart Saved => new SavedPart(PartKind.Volume, volume.Id.Bits);

        /// <summary>Sets its role, and gives the name that the role needs.</summary>
        internal abstract string Assign(ref VolumeOptions options);

        protected override void Enter() => volume = new MovingVolume(World, Describe(out string roleName), roleName);

        protected override void Step() => volume.Follow(Describe(out string roleName), roleName);

        protected override void Leave() => volume.Dispose();

        private VolumeOptions Describe(out string roleName)
        {
            Vector3 extent = Vector3.Scale(size, transform.lossyScale), right = transform.right;
            var options = VolumeOptions.Default;
            options.Shape = round ? VolumeShape.Cylinder : VolumeShape.Box;
            options.Centre = transform.TransformPoint(center).ToNav();
            options.Extent = new Vec3(Mathf.Abs(extent.x), Mathf.Abs(extent.y), Mathf.Abs(extent.z));
            options.Degrees = Mathf.Atan2(-right.z, right.x) * Mathf.Rad2Deg;
            options.Radius = Mathf.Max(Mathf.Abs(extent.x), Mathf.Abs(extent.z)) / 2;
            options.Height = options.Extent.Y;
            roleName = Assign(ref options);
            return options;
        }

        protected void OnDrawGizmosSelected()
        {
            Gizmos.matrix = transform.localToWorldMatrix;
            Gizmos.DrawWireCube(center, size);
        }
    }
}
