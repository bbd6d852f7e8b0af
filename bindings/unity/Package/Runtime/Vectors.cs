using UnityEngine;

namespace WorldNav
{
    /// <summary>Between Unity's vectors and the library's. The axes are the same.</summary>
    public static class Vectors
    {
        /// <summary>The library's vector.</summary>
        public static Vec3 ToNav(this Vector3 vector) => new Vec3(vector.x, vector.y, vector.z);

        /// <summary>Unity's vector.</summary>
        public static Vector3 ToUnity(this Vec3 vector) => new Vector3((float)vector.X, (float)vector.Y, (float)vector.Z);
    }
}
