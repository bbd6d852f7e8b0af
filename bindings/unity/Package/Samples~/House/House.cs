using System;
using UnityEngine;

namespace WorldNav.Samples
{
    /// <summary>
    /// Put this on an empty object in an empty scene, and press Play. It builds a wall with two doors, and
    /// stairs to an upper floor. A guard walks up and down, and the near door shuts while it is upstairs.
    /// Nothing is baked.
    /// </summary>
    public sealed class House : MonoBehaviour
    {
        private static readonly Vector3 Yard = new Vector3(2, 0, 2.6f), Upstairs = new Vector3(18.5f, 3, 2.7f);

        private GameObject door;

        /// <summary>The one who walks.</summary>
        public NavAgent Guard { get; private set; }

        /// <summary>Adds a component whose fields are set before it is enabled.</summary>
        private static T Add<T>(GameObject owner, Action<T> set) where T : Component
        {
            owner.SetActive(false);
            var component = owner.AddComponent<T>();
            set(component);
            owner.SetActive(true);
            return component;
        }

        private static GameObject Block(float x0, float y0, float z0, float x1, float y1, float z1)
        {
            var block = GameObject.CreatePrimitive(PrimitiveType.Cube);
            block.transform.position = new Vector3(x0 + x1, y0 + y1, z0 + z1) / 2;
            block.transform.localScale = new Vector3(x1 - x0, y1 - y0, z1 - z0);
            return block;
        }

        private void Start()
        {
            Add<NavWorld>(new GameObject("World"), world => world.folder = "");
            Block(0, -1, 0, 20, 0, 12).AddComponent<NavSource>();
            Block(10, 0, 0, 10.2f, 3, 2).AddComponent<NavSource>();
            Block(10, 0, 3.4f, 10.2f, 3, 9).AddComponent<NavSource>();
            Block(10, 0, 10.4f, 10.2f, 3, 12).AddComponent<NavSource>();
            Block(16.5f, 2.8f, 0, 20, 3, 12).AddComponent<NavSource>();
            for (int step = 1; step <= 15; step++)
                Block(11.7f + 0.3f * step, 0, 5, 12 + 0.3f * step, 0.2f * step, 6.5f).AddComponent<NavSource>();

            door = Block(10, 0, 2, 10.2f, 2.2f, 3.4f);
            door.SetActive(false);
            door.AddComponent<NavObstacle>();

            var capsule = GameObject.CreatePrimitive(PrimitiveType.Capsule);
            capsule.transform.position = Yard + Vector3.up;
            Guard = Add<NavAgent>(capsule, guard => guard.baseOffset = 1);
            Guard.Happened += TurnRound;
            Guard.SetDestination(Upstairs, Vector3.left);
        }

        private void TurnRound(WorldEvent happened)
        {
            if (happened.Kind != EventKind.Arrived)
                return;
            door.SetActive(!door.activeSelf);
            Guard.SetDestination(door.activeSelf ? Yard : Upstairs);
        }
    }
}
