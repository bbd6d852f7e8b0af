using System;
using System.Collections.Generic;
using UnityEngine;

namespace WorldNav
{
    /// <summary>
    /// A component that is in the world while both it and a <see cref="NavWorld"/> are enabled,
    /// whichever comes first.
    /// </summary>
    public abstract class NavPart : MonoBehaviour
    {
        internal static readonly List<NavPart> Enabled = new List<NavPart>();

        /// <summary>The world that it is in; null while there is none.</summary>
        protected World World { get; private set; }

        internal bool IsInWorld => World != null;

        /// <summary>What it holds in the world that a load replaces.</summary>
        internal virtual SavedPart Saved => default(SavedPart);

        /// <summary>Adds it to <see cref="World"/>.</summary>
        protected abstract void Enter();

        /// <summary>Runs after each update of the world.</summary>
        protected virtual void Step()
        {
        }

        /// <summary>Removes it from <see cref="World"/>.</summary>
        protected abstract void Leave();

        internal void MoveTo(World world)
        {
            if (World != null)
                Leave();
            World = world;
            EnterAnew();
        }

        /// <summary>Enters without leaving first, as after a load has voided its handle.</summary>
        internal void EnterAnew()
        {
            try
            {
                if (World != null)
                    Enter();
            }
            catch (Exception refusal)
            {
                World = null;
                Debug.LogException(refusal, this);
            }
        }

        /// <summary>Steps it, and keeps its failure from the other components.</summary>
        internal void Run()
        {
            try
            {
                if (World != null)
                    Step();
            }
            catch (Exception failure)
            {
                Debug.LogException(failure, this);
            }
        }

        private void OnEnable()
        {
            Enabled.Add(this);
            MoveTo(NavWorld.Current);
        }

        private void OnDisable()
        {
            Enabled.Remove(this);
            MoveTo(null);
        }
    }
}
