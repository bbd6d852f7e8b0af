using UnityEngine;

namespace WorldNav
{
    /// <summary>Gives the floors in it a tag. That affects only the agents that have a rule for it.</summary>
    [AddComponentMenu("worldnav/Nav Area")]
    public sealed class NavArea : NavVolume
    {
        [Tooltip("What a Nav Agent's rules know it by.")]
        public string areaTag = "area";

        internal override string Assign(ref VolumeOptions options)
        {
            options.Role = VolumeRole.Area;
            return areaTag;
        }
    }
}
