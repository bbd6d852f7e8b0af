using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace WorldNav
{
    /// <summary>Sends agents together, to places of their own or in a formation.</summary>
    [AddComponentMenu("worldnav/Nav Group")]
    public sealed class NavGroup : NavPart
    {
        public List<NavAgent> members = new List<NavAgent>();
        public Formation formation;

        [Tooltip("Between neighbours' centres. 0: enough for a small gap."), Min(0)]
        public float spacing;

        private Vector3? destination;
        private Vector3 facing;

        /// <summary>Sends its enabled members to a position, in place of their own orders.</summary>
        public void SetDestination(Vector3 position) => SetDestination(position, Vector3.zero);

        /// <summary>The same, and has them turn to a direction there.</summary>
        public void SetDestination(Vector3 position, Vector3 direction)
        {
            destination = position;
            facing = direction;
        }

        protected override void Enter()
        {
        }

        protected override void Step()
        {
            if (!destination.HasValue || !World.Preload(destination.Value.ToNav()))
                return;
            var present = members.Where(member => member != null && member.Agent != null).ToList();
            if (present.Any(member => member.IsLoading))
                return;
            var order = GroupOrder.Default;
            order.Point = destination.Value.ToNav();
            order.Facing = facing.ToNav();
            order.Formation = formation;
            order.Spacing = spacing;
            destination = null;
            present.RemoveAll(member => !member.IsOnFloor);
            World.GoTogether(present.Select(member => member.Agent.Id).ToArray(), order);
            present.ForEach(member => member.ForgetOrder());
        }

        protected override void Leave()
        {
        }
    }
}
