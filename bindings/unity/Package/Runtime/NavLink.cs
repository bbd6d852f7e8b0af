using System.Collections.Generic;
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

        [Tooltip("What a profile's link_kinds and an agent's rules refer to. Empty: open to all.")]
        public string kind = "";

        /// <summary>Those whose land is being read.</summary>
        internal static readonly HashSet<NavLink> Loading = new HashSet<NavLink>();

        private PointLink link;
        private bool isOpen, hasWarned;

        /// <summary>The handle that agents' events name it by.</summary>
        public LinkId Id { get; private set; }

        internal override SavedPart Saved => new SavedPart(PartKind.Link, Id.Bits);

        private string Kind => string.IsNullOrEmpty(kind) ? null : kind;

        protected override void Enter()
        {
            link = PointLink.Default;
            link.From = transform.position.ToNav();
            link.To = transform.TransformPoint(end).ToNav();
            link.Cost = cost * World.Info.CellSize;
            link.TwoWay = twoWay;

            // It has its handle at once, and stays shut until the floors at its ends are known.
            var shut = LinkOptions.Default;
            shut.From = World.CellAt(link.From);
            shut.To = World.CellAt(link.To);
            shut.To.Layer = 1;
            shut.Enabled = isOpen = hasWarned = false;
            Id = World.AddLink(shut, Kind);
            Loading.Add(this);
        }

        protected override void Step()
        {
            if (isOpen || NavSource.Building.Count > 0)
                return;
            if (!(World.Preload(link.From) & World.Preload(link.To)))
            {
                // Nobody waits for a file that may never come.
                foreach (var happened in World.Events)
                {
                    if (happened.Kind == EventKind.LoadFailed)
                        Loading.Remove(this);
                }
                return;
            }
            Loading.Remove(this);
            isOpen = World.TrySet(Id, link, Kind);
            if (!isOpen && !hasWarned)
                Debug.LogWarning("An end of this Nav Link has no floor near it. It opens when there is one.", this);
            hasWarned = true;
        }

        protected override void Leave()
        {
            Loading.Remove(this);
            World.Remove(Id);
        }

        private void OnDrawGizmosSelected() => Gizmos.DrawLine(transform.position, transform.TransformPoint(end));
    }
}
