using System;
using System.IO;
using System.Linq;
using System.Threading;
using UnityEngine;
using static WorldNav.Tests.Program;

namespace WorldNav.Tests
{
    /// <summary>Plays components on the stand-in for Unity, in the house of bindings/sample.</summary>
    internal sealed class Scene : IDisposable
    {
        private readonly Action update;
        private readonly bool hasThreads;

        /// <summary>In lockstep from an Android package, or else with threads and a reader.</summary>
        public Scene(IWorldReader reader = null)
        {
            Application.streamingAssetsPath = $"jar:file://{Path.GetFullPath("base.apk")}!/assets";
            hasThreads = reader != null;
            update = Add<TestWorld>("world", Vector3.zero, world =>
            {
                world.folder = "house.zip";
                world.Reader = reader;
            }).Message("Update");
        }

        /// <summary>With the world that a script makes when it starts.</summary>
        public Scene(Behaviour script)
        {
            script.Message("Start")();
            hasThreads = true;
            update = GameObject.All.SelectMany(made => made.Components).OfType<NavWorld>().Single().Message("Update");
        }

        public T Add<T>(string name, Vector3 at, Action<T> set = null) where T : Behaviour
        {
            var owner = new GameObject(name);
            owner.SetActive(false);
            owner.transform.position = at;
            var added = owner.AddComponent<T>();
            set?.Invoke(added);
            owner.SetActive(true);
            return added;
        }

        public void Play(int frames)
        {
            for (int frame = 0; frame < frames; frame++)
                update();
        }

        /// <summary>Plays until an agent raises an event, and gives the highest Z that it has been at.</summary>
        public float Until(NavAgent agent, EventKind kind)
        {
            bool hasHappened = false;
            Action<WorldEvent> listen = happened => hasHappened |= happened.Kind == kind;
            agent.Happened += listen;
            float farthest = float.MinValue;
            for (int frame = 0; !hasHappened; frame++)
            {
                if (frame == (hasThreads ? 60000 : 1000))
                    Expect(false, $"{kind} at {agent.transform.position}; the log: {string.Join("\n", Debug.Messages)}");
                update();
                farthest = Math.Max(farthest, agent.transform.position.z);
                if (hasThreads)
                    Thread.Sleep(1);
            }
            agent.Happened -= listen;
            return farthest;
        }

        public void Dispose()
        {
            GameObject.All.ForEach(made => made.SetActive(false));
            GameObject.All.Clear();
            if (Debug.Messages.Count > 0)
                Expect(false, "nothing is logged, but: " + Debug.Messages[0]);
        }

        private sealed class TestWorld : NavWorld
        {
            public IWorldReader Reader { get; set; }

            protected override World Open(WorldOptions options) => Reader == null ? base.Open(Lockstep) : World.Open(Reader, options);
        }
    }
}
