using System;
using UnityEngine;

namespace WorldNav
{
    /// <summary>What the areas and links of one tag mean to an agent.</summary>
    [Serializable]
    public struct NavRule
    {
        [Tooltip("A Nav Area's tag, or a link's kind.")]
        public string tag;

        [Tooltip("Multiplies their cost. 0 keeps the agent out."), Range(0, 650)]
        public float costFactor;
    }
}
