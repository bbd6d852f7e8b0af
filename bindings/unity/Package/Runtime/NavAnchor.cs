using UnityEngine;

namespace WorldNav
{
    /// <summary>Keeps the world round a player or camera in memory, and its agents fully simulated.</summary>
    [AddComponentMenu("worldnav/Nav Anchor")]
    public sealed class NavAnchor : NavPart
    {
        [Min(0)]
        public float radius = 100;

        private AnchorId anchor;

        protected override void Enter() => anchor = World.AddAnchor(transform.position.ToNav(), radius);

        protected override void Step() => World.Move(anchor, transform.position.ToNav(), radius);

        protected override void Leave() => World.Remove(anchor);

        private void OnDrawGizmosSelected() => Gizmos.DrawWireSphere(transform.position, radius);
    }
}
