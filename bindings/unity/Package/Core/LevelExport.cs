using System;
using System.IO;
using System.Linq;
using System.Text;
using static System.FormattableString;

namespace WorldNav
{
    /// <summary>
    /// Writes terrains and colliders as a <c>world.toml</c> with its sources, in Unity's own
    /// coordinates: Y is up, and nothing is mirrored.
    /// </summary>
    public sealed class LevelExport
    {
        private const int CapsuleSides = 12, CapsuleRings = 3;
        /// <summary>A hole reaches this many cells past its squares, so that no ground is left on its rim or between two.</summary>
        private const double HoleMargin = 0.01;
        private static readonly int[] BoxFaces = { 0, 1, 3, 2, 4, 5, 7, 6, 0, 1, 5, 4, 2, 3, 7, 6, 0, 2, 6, 4, 1, 3, 7, 5 };

        private readonly string folder;
        private readonly double cellSize;
        private readonly StringBuilder terrains = new StringBuilder(), holes = new StringBuilder(), meshes = new StringBuilder();
        private Vec3 origin;
        private int terrainCount, vertexCount;

        /// <summary>Begins an export into a folder, for cells of <paramref name="cellSize"/> metres.</summary>
        public LevelExport(string folder, double cellSize)
        {
            this.folder = Directory.CreateDirectory(folder).FullName;
            this.cellSize = cellSize > 0 ? cellSize : throw new ArgumentOutOfRangeException(nameof(cellSize));
        }

        /// <summary>
        /// Adds a terrain. Its heights, from 0 to 1, and its surface, which is false in a hole and has
        /// one entry for each square between the heights, are indexed by Z and then X.
        /// </summary>
        public void AddTerrain(Vec3 corner, Vec3 size, float[,] heights, bool[,] surface)
        {
            int rows = heights.GetLength(0), columns = heights.GetLength(1);
            // The first sample lies on a cell's centre.
            if (terrainCount == 0)
                origin = new Vec3(corner.X - cellSize / 2, 0, corner.Z - cellSize / 2);
            string file = Invariant($"terrain{terrainCount++}.r32");
            using (var raw = new BinaryWriter(File.Create(Path.Combine(folder, file))))
            {
                for (int z = 0; z < rows; z++)
                {
                    for (int x = 0; x < columns; x++)
                        raw.Write(heights[z, x]);
                }
            }
            var at = (corner - origin) * (1 / cellSize);
            terrains.Append(Invariant($"\n[[source]]\npath = \"{file}\"\nsize = [{columns}, {rows}]\n"))
                .Append(Invariant($"at = [{(long)Math.Floor(at.X)}, {(long)Math.Floor(at.Z)}]\n"))
                .Append(Invariant($"spacing = [{size.X / (columns - 1):R}, {size.Z / (rows - 1):R}]\n"))
                .Append(Invariant($"height_range = [{corner.Y:R}, {corner.Y + size.Y:R}]\n"));
            AddHoles(corner, size.X / (columns - 1), size.Z / (rows - 1), surface);
        }

        /// <summary>Adds triangles, which are inside out if a transform has <paramref name="mirrored"/> them.</summary>
        public void AddMesh(string name, Vec3[] vertices, int[] triangles, bool mirrored = false)
        {
            int first = Begin(name, vertices), second = mirrored ? 2 : 1;
            for (int i = 0; i + 2 < triangles.Length; i += 3)
                AddFace(first, triangles[i], triangles[i + second], triangles[i + 3 - second]);
        }

        /// <summary>Adds a box by its centre, and the vectors from there to three faces that meet.</summary>
        public void AddBox(string name, Vec3 centre, Vec3 x, Vec3 y, Vec3 z)
        {
            var corners = Enumerable.Range(0, 8)
                .Select(bits => centre + x * ((bits & 1) * 2 - 1) + y * ((bits & 2) - 1) + z * ((bits & 4) / 2 - 1));
            AddConvex(name, centre, corners.ToArray(), BoxFaces);
        }

        /// <summary>Adds a capsule by the centres of its caps. For a sphere they are the same.</summary>
        public void AddCapsule(string name, Vec3 from, Vec3 to, double radius)
        {
            double length = (to - from).Length;
            var axis = length > 0 ? (to - from) * (1 / length) : new Vec3(0, 1, 0);
            var across = axis.Cross(Math.Abs(axis.X) < 0.5 ? new Vec3(1, 0, 0) : new Vec3(0, 1, 0));
            across *= 1 / across.Length;
            var vertices = new Vec3[(2 * CapsuleRings + 2) * CapsuleSides];
            for (int i = 0; i < vertices.Length; i++)
            {
                int ring = i / CapsuleSides;
                bool isLow = ring <= CapsuleRings;
                double rise = (ring - CapsuleRings - (isLow ? 0 : 1)) * Math.PI / 2 / CapsuleRings;
                double turn = i % CapsuleSides * 2 * Math.PI / CapsuleSides;
                var outward = across * Math.Cos(turn) + axis.Cross(across) * Math.Sin(turn);
                vertices[i] = (isLow ? from : to) + (outward * Math.Round(Math.Cos(rise), 9) + axis * Math.Sin(rise)) * radius;
            }
            var faces = Enumerable.Range(0, vertices.Length - CapsuleSides).SelectMany(i =>
            {
                int next = i - i % CapsuleSides + (i + 1) % CapsuleSides;
                return new[] { i, next, next + CapsuleSides, i + CapsuleSides };
            });
            AddConvex(name, (from + to) * 0.5, vertices, faces.ToArray());
        }

        /// <summary>Writes the rest, and gives the path of the <c>world.toml</c>.</summary>
        public string Finish(string worldName, double radius, double height, double maxSlope, double maxStep)
        {
            if (terrainCount + vertexCount == 0)
                throw new InvalidOperationException("there is no terrain and no collider to export");
            var toml = new StringBuilder(Invariant($"name = \"{Plain(worldName)}\"\ncell_size = {cellSize:R}\n"))
                .Append(Invariant($"origin = [{origin.X:R}, 0, {origin.Z:R}]\n")).Append(terrains);
            if (vertexCount > 0)
            {
                File.WriteAllText(Path.Combine(folder, "colliders.obj"), meshes.ToString());
                toml.Append("\n[[source]]\npath = \"colliders.obj\"\n");
            }
            toml.Append(holes).Append(Invariant($"\n[profile.default]\nradius = {radius:G6}\nheight = {height:G6}\n"))
                .Append(Invariant($"max_slope = {maxSlope:G6}\nmax_step = {maxStep:G6}\n"));
            string path = Path.Combine(folder, "world.toml");
            File.WriteAllText(path, toml.ToString());
            return path;
        }

        /// <summary>A name that can't end its line or string.</summary>
        private static string Plain(string name) =>
            string.Concat(name.Select(letter => char.IsLetterOrDigit(letter) || letter == '-' ? letter : '_'));

        /// <summary>Covers the squares without a surface by rectangles. A missing sample would take four squares.</summary>
        private void AddHoles(Vec3 corner, double width, double depth, bool[,] surface)
        {
            var isDone = (bool[,])surface.Clone();
            int rows = surface.GetLength(0), columns = surface.GetLength(1);
            double margin = HoleMargin * cellSize;
            for (int z = 0; z < rows; z++)
            {
                for (int x = 0; x < columns; x++)
                {
                    if (isDone[z, x])
                        continue;
                    int endX = x, endZ = z;
                    while (endX < columns && !isDone[z, endX])
                        endX++;
                    var run = Enumerable.Range(x, endX - x).ToList();
                    for (; endZ < rows && run.TrueForAll(column => !isDone[endZ, column]); endZ++)
                        run.ForEach(column => isDone[endZ, column] = true);
                    holes.Append("\n[[volume]]\nhole = true\nrect = { engine = [")
                        .Append(Invariant($"{corner.X + x * width - margin:R}, {corner.Z + z * depth - margin:R}, "))
                        .Append(Invariant($"{corner.X + endX * width + margin:R}, {corner.Z + endZ * depth + margin:R}"))
                        .Append("] }\n");
                }
            }
        }

        /// <summary>Adds faces of four corners, each turned away from the centre.</summary>
        private void AddConvex(string name, Vec3 centre, Vec3[] vertices, int[] faces)
        {
            int first = Begin(name, vertices);
            for (int i = 0; i < faces.Length; i += 4)
            {
                for (int half = 1; half <= 2; half++)
                {
                    int a = faces[i], b = faces[i + half], c = faces[i + half + 1];
                    double facing = (vertices[b] - vertices[a]).Cross(vertices[c] - vertices[a]).Dot(vertices[a] - centre);
                    AddFace(first, a, facing < 0 ? c : b, facing < 0 ? b : c);
                }
            }
        }

        /// <summary>Begins an object, and gives the number of its first vertex.</summary>
        private int Begin(string name, Vec3[] vertices)
        {
            meshes.Append("o ").Append(Plain(name)).Append('\n');
            foreach (var vertex in vertices)
                meshes.Append(Invariant($"v {vertex.X:G9} {vertex.Y:G9} {vertex.Z:G9}\n"));
            vertexCount += vertices.Length;
            return vertexCount - vertices.Length + 1;
        }

        private void AddFace(int first, int a, int b, int c) =>
            meshes.Append(Invariant($"f {first + a} {first + b} {first + c}\n"));
    }
}
