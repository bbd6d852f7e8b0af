using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEngine;

namespace WorldNav
{
    /// <summary>Opens a baked world, and updates it and the other components once a frame.</summary>
    [AddComponentMenu("worldnav/Nav World"), DefaultExecutionOrder(-100)]
    public class NavWorld : MonoBehaviour
    {
        [Tooltip("The baked world's folder or pack, inside StreamingAssets. Empty: nothing is baked, and Nav Sources make the land.")]
        public string folder = "world";

        [Tooltip("The memory budget, in MiB."), Min(0)]
        public int memoryMiB = 256;

        [Tooltip("Threads that search."), Range(0, 16)]
        public int workers = 1;

        [Tooltip("What a frame may take, in microseconds."), Min(0)]
        public int budget = 1000;

        [Header("If nothing is baked"), Tooltip("How far the land may reach from the origin."), Min(1)]
        public float reach = 1000;

        [Min(0.01f)]
        public float cellSize = 0.25f;

        public float agentRadius = 0.4f;
        public float agentHeight = 1.8f;
        public float maxSlope = 45;
        public float maxStep = 0.3f;

        private readonly List<NavPart> parts = new List<NavPart>();
        private World world;

        /// <summary>The open world, for queries, edits and saves; null while there is none.</summary>
        public static World Current { get; private set; }

        private static World Opened => Current ?? throw new InvalidOperationException("no Nav World is enabled");

        private static NavPart[] SavedParts =>
            NavPart.Enabled.Where(part => part.IsInWorld && part.Saved.Kind != PartKind.Unsaved).ToArray();

        /// <summary>The changes, and the agents with their orders, for the game's save.</summary>
        public static byte[] Save() => SceneSave.Write(Opened, SavedParts);

        /// <summary>
        /// Puts each enabled Nav Agent back where it was saved, with its order, and restores the changes that
        /// scripts had made. The other components stay as the scene has them, so restore that first.
        /// </summary>
        public static LoadedGame Load(byte[] save) => SceneSave.Read(Opened, SavedParts, save);

        /// <summary>Override this to read the files through an <see cref="IWorldReader"/>.</summary>
        protected virtual World Open(WorldOptions options) => string.IsNullOrEmpty(folder)
            ? World.OpenEmpty(DescribeEmpty(), options)
            : World.Open(Path.Combine(Application.streamingAssetsPath, folder), options);

        /// <summary>Opens the world.</summary>
        protected void OnEnable()
        {
            if (Current != null)
            {
                Debug.LogError("Another Nav World is enabled already.", this);
                return;
            }
            var options = WorldOptions.Default;
            options.MemoryBytes = (ulong)memoryMiB << 20;
            options.Workers = (uint)workers;
            world = Open(options);
            world.Log = (level, message) =>
            {
                // Errors are thrown as well.
                if (level == LogLevel.Warning)
                    Debug.LogWarning(message, this);
            };
            Publish(world);
        }

        /// <summary>Runs the frame.</summary>
        protected void Update()
        {
            if (world == null)
                return;
            world.Update(Time.deltaTime, (uint)budget);
            NavSource.Notice(world);
            // A copy, since a handler may enable or disable components.
            parts.Clear();
            foreach (var part in NavPart.Enabled)
                parts.Add(part);
            foreach (var part in parts)
                part.Run();
        }

        /// <summary>Closes the world.</summary>
        protected void OnDisable()
        {
            if (world == null)
                return;
            Publish(null);
            world.Dispose();
            world = null;
        }

        private EmptyWorld DescribeEmpty()
        {
            var empty = EmptyWorld.Default;
            empty.From = new Vec3(-reach, 0, -reach);
            empty.To = new Vec3(reach, 0, reach);
            empty.CellSize = Math.Round(cellSize, 5);
            empty.Radius = agentRadius;
            empty.Height = agentHeight;
            empty.MaxSlope = maxSlope;
            empty.MaxStep = maxStep;
            return empty;
        }

        private static void Publish(World current)
        {
            Current = current;
            foreach (var part in NavPart.Enabled)
                part.MoveTo(current);
        }
    }
}
