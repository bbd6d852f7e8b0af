using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace WorldNav
{
    /// <summary>
    /// Makes the object's BoxCollider, MeshCollider or else its mesh a part of the level while the game runs.
    /// Each move builds it again, so give what moves all the time a Nav Obstacle instead.
    /// </summary>
    [AddComponentMenu("worldnav/Nav Source")]
    public sealed class NavSource : NavPart
    {
        /// <summary>Those that haven't taken effect since they were enabled.</summary>
        internal static readonly HashSet<NavSource> Building = new HashSet<NavSource>();

        /// <summary>It is built again when a point of it has moved by about so many metres.</summary>
        private const double Tolerance = 0.02;

        [Tooltip("What its floors are made of.")]
        public string terrain = "ground";

        private static bool isWorldBusy;
        private Geometry geometry;
        private Vector3 centre;
        private float reach;
        private SourceId id;
        private SourceOptions placed;

        internal override SavedPart Saved => new SavedPart(PartKind.Source, id.Bits);

        /// <summary>Runs once after each update, so that one source's move doesn't hold up the next one's.</summary>
        internal static void Notice(World world)
        {
            isWorldBusy = world.IsBuilding;
            if (!isWorldBusy)
                Building.Clear();
        }

        protected override void Enter()
        {
            geometry?.Dispose();
            geometry = Model();
            placed = Describe();
            id = World.AddSource(geometry, placed, terrain);
            Building.Add(this);
        }

        protected override void Step()
        {
            var now = Describe();
            double turn = (now.XAxis - placed.XAxis).Length + (now.YAxis - placed.YAxis).Length + (now.ZAxis - placed.ZAxis).Length;
            if (isWorldBusy || (now.Position - placed.Position).Length + turn * reach < Tolerance)
                return;
            placed = now;
            World.Set(id, geometry, placed, terrain);
        }

        protected override void Leave()
        {
            Building.Remove(this);
            World.Remove(id);
            geometry.Dispose();
        }

        private Geometry Model()
        {
            if (TryGetComponent(out BoxCollider box))
            {
                centre = box.center;
                reach = box.size.magnitude / 2;
                return Geometry.Box(box.size.ToNav());
            }
            var mesh = TryGetComponent(out MeshCollider shaped) ? shaped.sharedMesh
                : TryGetComponent(out MeshFilter shown) ? shown.sharedMesh : null;
            if (mesh == null || !mesh.isReadable)
                throw new InvalidOperationException("a Nav Source needs a BoxCollider, or a mesh with Read/Write on");
            var vertices = mesh.vertices;
            centre = Vector3.zero;
            reach = vertices.Select(vertex => vertex.magnitude).DefaultIfEmpty().Max();
            return Geometry.Mesh(vertices.SelectMany(vertex => new[] { vertex.x, vertex.y, vertex.z }).ToArray(), mesh.triangles);
        }

        private SourceOptions Describe()
        {
            var options = SourceOptions.Default;
            options.Position = transform.TransformPoint(centre).ToNav();
            options.XAxis = transform.TransformVector(Vector3.right).ToNav();
            options.YAxis = transform.TransformVector(Vector3.up).ToNav();
            options.ZAxis = transform.TransformVector(Vector3.forward).ToNav();
            return options;
        }
    }
}
