using System;

namespace WorldNav
{
    /// <summary>A model that any world can place, any number of times. Its sources stay when it is disposed of.</summary>
    public sealed unsafe class Geometry : IDisposable
    {
        private readonly OwnedHandle handle;

        private Geometry(GeometryId id)
        {
            Id = id;
            handle = new OwnedHandle(() => Native.worldnav_geometry_destroy(id));
        }

        internal GeometryId Id { get; }

        /// <summary>Triangles that wind as Unity's do, with three numbers for each vertex. Closed surfaces are solid.</summary>
        public static Geometry Mesh(float[] vertices, int[] triangles)
        {
            if (vertices.Length % 3 != 0 || triangles.Length % 3 != 0)
                throw new ArgumentException("a vertex and a triangle take three numbers each");
            GeometryId id;
            fixed (float* points = vertices)
            fixed (int* corners = triangles)
            {
                Native.Check(Native.worldnav_geometry_mesh(
                    points, (UIntPtr)(vertices.Length / 3), (uint*)corners, (UIntPtr)(triangles.Length / 3), &id));
            }
            return new Geometry(id);
        }

        /// <summary>Ground, indexed by row and then column, with minus infinity for a hole. A row runs along X.</summary>
        public static Geometry Heightfield(float[,] heights, double columnSpacing, double rowSpacing)
        {
            GeometryId id;
            uint columns = (uint)heights.GetLength(1), rows = (uint)heights.GetLength(0);
            fixed (float* first = heights)
                Native.Check(Native.worldnav_geometry_heightfield(first, columns, rows, columnSpacing, rowSpacing, &id));
            return new Geometry(id);
        }

        /// <summary>Squares, indexed by row and then column. Each is an index of the terrains' names.</summary>
        public static Geometry Tiles(byte[,] tiles, double side, params string[] terrains)
        {
            GeometryId id;
            uint columns = (uint)tiles.GetLength(1), rows = (uint)tiles.GetLength(0);
            using (var names = new PinnedTexts(terrains))
            {
                fixed (byte* first = tiles)
                fixed (IntPtr* texts = names.Pointers)
                    Native.Check(Native.worldnav_geometry_tiles(first, columns, rows, side, (byte**)texts, Native.Count(terrains), &id));
            }
            return new Geometry(id);
        }

        /// <summary>A solid box round the origin.</summary>
        public static Geometry Box(Vec3 extent)
        {
            GeometryId id;
            Native.Check(Native.worldnav_geometry_box(extent, &id));
            return new Geometry(id);
        }

        /// <summary>A solid, upright cylinder round the origin.</summary>
        public static Geometry Cylinder(double radius, double height)
        {
            GeometryId id;
            Native.Check(Native.worldnav_geometry_cylinder(radius, height, &id));
            return new Geometry(id);
        }

        /// <summary>Frees it.</summary>
        public void Dispose() => handle.Dispose();

        internal void Check(Status status) => handle.Check(status);
    }

    public unsafe partial struct Plot
    {
        /// <summary>Adds a source to the plot, during the generator's call.</summary>
        public void Add(Geometry geometry, SourceOptions options, string terrain = null)
        {
            fixed (byte* text = Native.Utf8(terrain))
            {
                options = options.With(geometry, text);
                geometry.Check(Native.worldnav_land_add(Land, &options));
            }
        }
    }
}
