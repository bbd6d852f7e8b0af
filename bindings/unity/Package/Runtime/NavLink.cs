using UnityEngine;

namespace WorldNav
{
    /// <summary>A door, ladder or teleporter from here to another place. Enable it anew after a change.</summary>
    [AddComponentMenu("worldnav/Nav Link")]
    public sealed class NavLink : NavPart
    {
        [Tooltip("The far end, relative to this transform.")]
        public Vector3 end = new Vector3(0, 0, 2);

        [Tooltip("In steps over plain ground."), Min(0)]
        public float cost = 4;

        public bool twoWay = true;

        [Tooltip("What a profile's link_kinds refers to. Empty: open to all.")]
        public string kind = "";

        /// <summary>The handle that agents' events name it by.</summary>
        public LinkId Id { get; private set; }

        protected override void Enter()
        {
            var options = LinkOptions.Default;
            options.From = World.Locate(transform.position.ToNav());
            options.To = World.Locate(transform.TransformPoint(end).ToNav());
            options.Cost = cost;
            options.TwoWay = twoWay;
            Id = World.AddLink(options, string.IsNullOrEmpty(kind) ? null : kind);
        }

        protected override void Leave() => World.Remove(Id);

        private void OnDrawGizmosSelected() => Gizmos.DrawLine(transform.position, transform.TransformPoint(end));
    }
}
