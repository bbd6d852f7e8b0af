using System;
using System.Collections.Generic;
using UnityEngine;

namespace WorldNav
{
    /// <summary>
    /// Leads a character to a destination. It hands its way to an enabled NavMeshAgent or
    /// CharacterController on the same object, and otherwise moves the transform itself.
    /// </summary>
    [AddComponentMenu("worldnav/Nav Agent")]
    public sealed class NavAgent : NavPart
    {
        [Tooltip("It heads for this, if set.")]
        public Transform target;

        public string profile = "default";

        [Min(0)]
        public float speed = 3.5f;

        [Tooltip("With one, it brakes for bends and rounds them. 0: at once."), Min(0)]
        public float acceleration;

        [Min(0)]
        public float radius = 0.4f;

        [Tooltip("It has arrived with this much of its way left."), Min(0)]
        public float stoppingDistance;

        [Tooltip("How far the transform is above the feet.")]
        public float baseOffset;

        [Tooltip("In degrees a second. 0 leaves the rotation alone."), Min(0)]
        public float turnSpeed = 540;

        [Tooltip("Stand at each link until FinishLink is called.")]
        public bool waitAtLinks;

        [Tooltip("The areas and links that it keeps out of, or would rather avoid.")]
        public NavRule[] rules = { };

        [Tooltip("What a save knows it by. Empty: its path in the hierarchy.")]
        public string saveName = "";

        private readonly Queue<WorldEvent> events = new Queue<WorldEvent>();
        private CharacterBody body;
        private Footing footing;
        private bool isFresh;

        // The order is kept, for when it has no world or no floor yet.
        private Order? order;
        private Vec3[] orderPoints;
        private NavAgent quarry;
        private Vector3? destination;
        private bool isPassed;

        // How the last step has left the transform, and the facing that it has shown.
        private Vector3 leftAt, leftFacing, shownFacing;

        private enum Footing
        {
            /// <summary>The land under the character is being read. It stands still meanwhile.</summary>
            Unknown,
            Found,
            /// <summary>No floor is near the character.</summary>
            None,
        }

        /// <summary>Raised for each arrival, reroute, link and so on, after the character has moved.</summary>
        public event Action<WorldEvent> Happened;

        /// <summary>Its status, options and further orders; null while there is no world.</summary>
        public Agent Agent { get; private set; }

        /// <summary>Whether it has found the floor under its character. It takes orders before that too.</summary>
        public bool IsOnFloor => Agent != null && footing == Footing.Found;

        internal override SavedPart Saved => new SavedPart(PartKind.Agent, Agent.Id.Bits);

        internal bool IsLoading => footing == Footing.Unknown || isFresh;

        internal string SaveName => string.IsNullOrEmpty(saveName) ? PathOf(transform) : saveName;

        /// <summary>Whether it would choose its floor or its way without some of the scene's sources or links.</summary>
        private static bool IsSceneLoading => NavSource.Building.Count + NavLink.Loading.Count > 0;

        private Vector3 Offset => Vector3.up * baseOffset;

        private Vec3 Feet => (transform.position - Offset).ToNav();

        /// <summary>Sends it exactly to a position, or as near as it can get. It may be called in every frame.</summary>
        public void SetDestination(Vector3 position) => SetDestination(position, Vector3.zero);

        /// <summary>The same, and has it turn to a direction on arrival.</summary>
        public void SetDestination(Vector3 position, Vector3 facing)
        {
            var go = Order.Default;
            go.Point = position.ToNav();
            go.Facing = facing.ToNav();
            Keep(go, null, null);
            destination = position;
        }

        /// <summary>Has it follow another agent, in place of its target.</summary>
        public void Chase(NavAgent other)
        {
            var chase = Order.Default;
            chase.Kind = OrderKind.Chase;
            target = null;
            Keep(chase, null, other);
        }

        /// <summary>Gives it any order in place of its target, such as to flee or to patrol some points.</summary>
        public void Give(Order newOrder, params Vector3[] points)
        {
            target = null;
            Keep(newOrder, Array.ConvertAll(points, Vectors.ToNav), null);
        }

        /// <summary>Has it stand where it is.</summary>
        public void Stop()
        {
            ForgetOrder();
            Agent?.Stop();
        }

        /// <summary>Puts it on the far end of the link that it waits at.</summary>
        public void FinishLink()
        {
            Agent.FinishLink();
            Jump(Agent.Pose);
        }

        internal void ForgetOrder()
        {
            target = null;
            Keep(null, null, null);
        }

        internal void Adopt(Agent saved)
        {
            Keep(null, null, null);
            Hold(saved);
            footing = Footing.Found;
            isFresh = false;
            Jump(Agent.Pose);
            shownFacing = Vector3.zero;
            Turn(Agent.Pose);
        }

        protected override void Enter()
        {
            body = new CharacterBody(this);
            var options = World.DefaultAgent;
            options.Profile = World.FindProfile(profile);
            options.Speed = speed;
            options.Acceleration = acceleration;
            options.BrakesForBends = acceleration > 0;
            options.Radius = radius;
            options.ArrivalRadius = stoppingDistance;
            options.TurnRate = turnSpeed;
            options.WaitAtLinks = waitAtLinks;
            options.External = body.IsExternal;
            // A cell takes no reading. Its floor is found once the loaders have brought the land.
            Hold(World.Spawn(World.Info.Bounds.Nearest(World.CellAt(Feet)), options));
            footing = Footing.Unknown;
            isFresh = true;
            if (!IsSceneLoading && World.Preload(Feet) && Agent.Place(Feet))
                footing = Footing.Found;
            leftAt = transform.position;
            leftFacing = Vector3.zero;
            Pass();
        }

        protected override void Step()
        {
            if (isFresh)
                JoinScene();
            bool wasMoved = (transform.position - leftAt).magnitude > Mathf.Max(radius, (float)World.Info.CellSize);
            if (wasMoved && !body.IsExternal && footing == Footing.Found)
                footing = Footing.Unknown;
            if (footing != Footing.Found)
                FindFloor();
            if (footing == Footing.Found)
                Walk();
            if (footing == Footing.Found && !isPassed)
                Pass();
            // The library knows a repeated order, and whether the character has left its place since.
            if (target != null && (footing == Footing.Found || target.position != destination))
                SetDestination(target.position);
            leftAt = transform.position;

            while (events.Count > 0)
            {
                var happened = events.Dequeue();
                // An external agent always waits at a link.
                if (happened.Kind == EventKind.LinkReached && body.IsExternal && !waitAtLinks)
                    FinishLink();
                Happened?.Invoke(happened);
            }
        }

        protected override void Leave()
        {
            World.Remove(Agent);
            Agent = null;
            events.Clear();
        }

        private static string PathOf(Transform place) => place.parent == null ? place.name : PathOf(place.parent) + "/" + place.name;

        private void Hold(Agent agent)
        {
            events.Clear();
            Agent = agent;
            Agent.Happened += happened =>
            {
                if (footing == Footing.Found)
                    events.Enqueue(happened);
            };
        }

        /// <summary>The first step, by which the components that were enabled after it have entered too.</summary>
        private void JoinScene()
        {
            isFresh = false;
            if (IsSceneLoading)
            {
                footing = Footing.Unknown;
                isPassed = false;
            }
            if (rules.Length == 0)
                return;
            var factors = new Dictionary<string, double>();
            foreach (var rule in rules)
                factors[rule.tag] = rule.costFactor > 0 ? rule.costFactor : double.PositiveInfinity;
            var options = Agent.Options;
            options.Profile = World.Filter(factors, options.Profile);
            Agent.Options = options;
        }

        private void Keep(Order? newOrder, Vec3[] points, NavAgent chased)
        {
            order = newOrder;
            orderPoints = points;
            quarry = chased;
            destination = null;
            if (Agent != null)
                Pass();
        }

        /// <summary>Passes the kept order on. With no floor near, that ends at once.</summary>
        private void Pass()
        {
            isPassed = false;
            if (!order.HasValue)
                return;
            var given = order.Value;
            if (!ReferenceEquals(quarry, null))
            {
                if (quarry.Agent == null)
                    return;
                given.Target = quarry.Agent.Id;
            }
            isPassed = footing == Footing.Found;
            if (footing == Footing.None)
                events.Enqueue(new WorldEvent { Kind = EventKind.Unreachable, Agent = Agent.Id });
            else
                Agent.Give(given, orderPoints);
        }

        private void FindFloor()
        {
            leftAt = transform.position;
            if (!World.Preload(Feet) || IsSceneLoading)
                return;
            var before = footing;
            footing = Agent.Place(Feet) ? Footing.Found : Footing.None;
            leftFacing = Vector3.zero;
            if (footing == Footing.None && before != Footing.None)
            {
                Debug.LogWarning("No floor is near this Nav Agent. It sets off when there is one.", this);
                Agent.Stop();
                Pass();
            }
            else if (order.HasValue && !isPassed)
            {
                // What it has made of the order on a floor that was only a guess doesn't count.
                Agent.Stop();
            }
        }

        private void Walk()
        {
            var ahead = transform.forward;
            // The game has turned it.
            if (ahead != leftFacing && turnSpeed > 0 && !body.TurnsItself && (ahead.x != 0 || ahead.z != 0))
                Agent.Face(ahead.ToNav());
            var pose = Agent.Pose;
            body.Move(Agent, pose, Offset);
            Turn(pose);
            if (body.IsExternal && !(World.Preload(Feet) && Agent.Place(Feet)))
                Agent.Report(Feet);
        }

        private void Turn(in AgentPose pose)
        {
            var facing = pose.Facing.ToUnity();
            if (turnSpeed > 0 && facing != shownFacing && !body.TurnsItself)
                transform.rotation = Quaternion.LookRotation(facing);
            shownFacing = facing;
            leftFacing = transform.forward;
        }

        private void Jump(in AgentPose pose)
        {
            body.Jump(pose.Position.ToUnity() + Offset);
            leftAt = transform.position;
        }
    }
}
