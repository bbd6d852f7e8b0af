using UnityEngine;

namespace WorldNav
{
    /// <summary>Draws what the library knows of the land round this object, while the game runs.</summary>
    [AddComponentMenu("worldnav/Nav Gizmos")]
    public sealed class NavGizmos : MonoBehaviour
    {
        /// <summary>Keeps the drawing out of the ground.</summary>
        private static readonly Vector3 Lift = new Vector3(0, 0.05f, 0);

        public DrawParts parts = DrawParts.Obstacles | DrawParts.Links | DrawParts.Routes | DrawParts.Agents;

        [Tooltip("In cells."), Range(1, 1024)]
        public int reach = 64;

        private static Color Unpack(uint rgba) => new Color32((byte)(rgba >> 24), (byte)(rgba >> 16), (byte)(rgba >> 8), (byte)rgba);

        private void OnDrawGizmos()
        {
            var world = NavWorld.Current;
            if (world == null)
                return;
            var middle = world.CellAt(transform.position.ToNav());
            var options = DrawOptions.Default;
            options.Parts = parts;
            options.Area = new Area { X0 = middle.X - reach, Y0 = middle.Y - reach, X1 = middle.X + reach, Y1 = middle.Y + reach };
            options.Searcher = world.Searcher.Id;
            world.Draw(options, out var quads, out var lines);
            foreach (var quad in quads)
            {
                Vector3 from = quad.From.ToUnity(), to = quad.To.ToUnity();
                Gizmos.color = Unpack(quad.Rgba);
                Gizmos.DrawCube((from + to) / 2 + Lift, Vector3.Max(from, to) - Vector3.Min(from, to));
            }
            foreach (var line in lines)
            {
                Gizmos.color = Unpack(line.Rgba);
                Gizmos.DrawLine(line.From.ToUnity() + Lift, line.To.ToUnity() + Lift);
            }
        }
    }
}
