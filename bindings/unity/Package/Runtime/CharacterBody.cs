using UnityEngine;
using UnityEngine.AI;

namespace WorldNav
{
    /// <summary>Moves a character by its NavMeshAgent, its CharacterController, or else its transform.</summary>
    internal sealed class CharacterBody
    {
        private readonly Transform transform;
        private readonly NavMeshAgent navMeshAgent;
        private readonly CharacterController controller;
        private Vector3? handedOver;

        public CharacterBody(Component character)
        {
            transform = character.transform;
            // Neither can move a character while it is disabled.
            navMeshAgent = character.TryGetComponent(out NavMeshAgent walker) && walker.enabled ? walker : null;
            controller = character.TryGetComponent(out CharacterController body) && body.enabled ? body : null;
        }

        /// <summary>Whether Unity moves it, and the library is told where to.</summary>
        public bool IsExternal => navMeshAgent != null || controller != null;

        /// <summary>Whether Unity turns it while it walks.</summary>
        public bool TurnsItself => navMeshAgent != null;

        public void Move(Agent agent, in AgentPose pose, Vector3 offset)
        {
            if (navMeshAgent != null)
                HandOver(agent.NextCorner()?.ToUnity());
            else if (controller != null)
                controller.SimpleMove(pose.DesiredVelocity.ToUnity());
            else
                transform.position = pose.Position.ToUnity() + offset;
        }

        public void Jump(Vector3 position)
        {
            if (navMeshAgent != null)
                navMeshAgent.Warp(position);
            else
                transform.position = position;
            handedOver = null;
            // Or the controller would move on from where physics saw it last.
            if (controller != null)
                Physics.SyncTransforms();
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
    }
}
