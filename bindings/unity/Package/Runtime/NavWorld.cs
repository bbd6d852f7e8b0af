using System.Collections.Generic;
using System.IO;
using UnityEngine;

namespace WorldNav
{
    /// <summary>Opens a baked world, and updates it and the other components once a frame.</summary>
    [AddComponentMenu("worldnav/Nav World"), DefaultExecutionOrder(-100)]
    public class NavWorld : MonoBehaviour
    {
        [Tooltip("The baked world's folder, inside StreamingAssets.")]
        public string folder = "world";

        [Tooltip("The memory budget, in MiB."), Min(0)]
        public int memoryMiB = 256;

        [Tooltip("Threads that search."), Range(0, 16)]
        public int workers = 1;

        [Tooltip("What a frame may take, in microseconds."), Min(0)]
        public int budget = 1000;

        private readonly List<NavPart> parts = new List<NavPart>();
        private World world;

        /// <summary>The open world, for queries, edits and saves; null while there is none.</summary>
        public static World Current { get; private set; }

        /// <summary>Override this to read the files through an <see cref="IWorldReader"/>.</summary>
        protected virtual World Open(WorldOptions options) =>
            World.Open(Path.Combine(Application.streamingAssetsPath, folder), options);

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

        private static void Publish(World current)
        {
            Current = current;
            foreach (var part in NavPart.Enabled)
                part.MoveTo(current);
        }
    }
}
