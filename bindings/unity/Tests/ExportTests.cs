using System;
using static WorldNav.Tests.Program;

namespace WorldNav.Tests
{
    /// <summary>A hill that slopes differently along X and Z, with a hole, a wall and a pillar.</summary>
    internal static class ExportTests
    {
        public static void Export(string folder)
        {
            var heights = new float[33, 33];
            var surface = new bool[32, 32];
            for (int z = 0; z < 33; z++)
            {
                for (int x = 0; x < 33; x++)
                {
                    heights[z, x] = (float)(Ground(x - 10, z + 40).Y - 5) / 20;
                    if (x < 32 && z < 32)
                        surface[z, x] = x / 4 != 6 || z / 4 != 1;
                }
            }
            var export = new LevelExport(folder, 0.5);
            export.AddTerrain(new Vec3(-10, 5, 40), new Vec3(32, 20, 32), heights, surface);
            export.AddBox("wall\nf 1 2", Ground(0, 60), new Vec3(-1, 0, 0), new Vec3(0, 4, 0), new Vec3(0, 0, 3));
            export.AddCapsule("pillar", Ground(10, 65), Ground(10, 65) + new Vec3(0, 4, 0), 1);
            export.Finish("a \"hill\"", 0, 1.8, 45, 0.4);
        }

        public static void CheckBaked(string folder)
        {
            using (var world = World.Open(folder, Lockstep))
            {
                var searcher = world.Searcher;
                foreach (var spot in new[] { Ground(-8, 42), Ground(20, 55), Ground(-5, 70) })
                    ExpectNear((searcher.Position(world.Locate(spot)) - spot).Length, 0, "the gap to the ground", 0.01);
                ExpectNear(searcher.Raycast(Ground(-8, 60), Ground(8, 60)).End.X, -1, "the wall's X", 0.5);
                ExpectNear(searcher.Raycast(Ground(10, 55), Ground(10, 70)).End.Z, 64, "the pillar's Z", 0.5);
                // The hole's squares reach from 14 to 18 along X, and from 44 to 48 along Z.
                foreach (double side in new[] { -1.0, 1.0 })
                {
                    Func<double, double, bool> isGround = (x, z) =>
                        searcher.Describe(world.CellAt(Ground(16 + side * x, 46 + side * z))).Passable;
                    Expect(!isGround(2, 0) && !isGround(0, 2) && !isGround(2, 2), "the hole reaches its rim");
                    Expect(isGround(2.5, 0) && isGround(0, 2.5), "and no farther");
                }
                Expect(searcher.IsReachable(world.Locate(Ground(-8, 60)), world.Locate(Ground(8, 60))), "there is a way round");
            }
        }

        private static Vec3 Ground(double x, double z) => new Vec3(x, 5 + 0.1 * (x + 10) + 0.2 * (z - 40), z);
    }
}
