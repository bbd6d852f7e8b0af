using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.AI;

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

        [Min(0)]
        public float radius = 0.4f;

        [Tooltip("How far the transform is above the feet.")]
        public float baseOffset;

        [Tooltip("In degrees a second. 0 leaves the rotation alone."), Min(0)]
        public float turnSpeed = 540;

        [Tooltip("Stand at each link until FinishLink is called.")]
        public bool waitAtLinks;

        private readonly Queue<WorldEvent> events = new Queue<WorldEvent>();
        private NavMeshAgent navMeshAgent;
        private CharacterController controller;
        private Vector3? destination, handedOver;

        /// <summary>Raised for each arrival, reroute, link and so on, after the character has moved.</summary>
        public event Action<WorldEvent> Happened;

        /// <summary>Its status, options and further orders; null while there is no world.</summary>
        public Agent Agent { get; private set; }

        private Vec3 Feet => (transform.position - Vector3.up * baseOffset).ToNav();

        /// <summary>Sends it to a position, now or as soon as there is a world.</summary>
        public void SetDestination(Vector3 position)
        {
            destination = position;
            Agent?.Send(position.ToNav());
        }

        /// <summary>Has it stand where it is.</summary>
        public void Stop()
        {
            target = null;
            destination = null;
            Agent?.Stop();
        }

        /// <summary>Puts it on the far end of the link that it waits at.</summary>
        public void FinishLink()
        {
            Agent.FinishLink();
            var position = Agent.Status.Position.ToUnity() + Vector3.up * baseOffset;
            if (navMeshAgent != null)
                navMeshAgent.Warp(position);
            else
                transform.position = position;
            handedOver = null;
            // Or the controller would move on from where physics saw it last.
            if (controller != null)
                Physics.SyncTransforms();
        }

        protected override void Enter()
        {
            // Neither can move a character while it is disabled.
            navMeshAgent = TryGetComponent(out NavMeshAgent walker) && walker.enabled ? walker : null;
            controller = TryGetComponent(out CharacterController body) && body.enabled ? body : null;
            var options = World.DefaultAgent;
            options.Profile = World.FindProfile(profile);
            options.Speed = speed;
            options.Radius = radius;
            options.WaitAtLinks = waitAtLinks;
            options.External = navMeshAgent != null || controller != null;
            Agent = World.Spawn(World.Locate(Feet, options.Profile), options);
            Agent.Happened += events.Enqueue;
            if (destination.HasValue)
                SetDestination(destination.Value);
        }

        protected override void Step()
        {
            if (target != null && target.position != destination)
                SetDestination(target.position);
            var status = Agent.Status;
            if (navMeshAgent != null)
                HandOver(Agent.NextCorner()?.ToUnity());
            else
                Move(status);
            if (Agent.Options.External)
                Agent.Report(Feet);

            while (events.Count > 0)
            {
                var happened = events.Dequeue();
                // An external agent always waits at a link.
                if (happened.Kind == EventKind.LinkReached && Agent.Options.External && !waitAtLinks)
                    FinishLink();
                Happened?.Invoke(happened);
            }
        }

        protected override void Leave()
        {
            World.Remove(Agent);
            Agent = null;
            handedOver = null;
            events.Clear();
        }

        private void HandOver(Vector3? corner)
        {
            if (corner == handedOver || !navMeshAgent.isOnNavMesh)
                return;
            handedOver = corner;
            if (corner.HasValue)
                navMeshAgent.SetDestination(corner.Value);
            else
                navMeshAgent.ResetPath();
        }

        private void Move(AgentStatus status)
        {
            var velocity = (controller != null ? status.DesiredVelocity : status.Velocity).ToUnity();
            if (controller != null)
            {
                controller.SimpleMove(velocity);
            }
            else
            {
                var position = status.Position.ToUnity();
                position.y = status.HasHeight ? position.y + baseOffset : transform.position.y;
                transform.position = position;
            }
            if (turnSpeed > 0 && velocity != Vector3.zero)
            {
                var ahead = Quaternion.LookRotation(velocity);
                transform.rotation = Quaternion.RotateTowards(transform.rotation, ahead, turnSpeed * Time.deltaTime);
            }
        }
    }
}
