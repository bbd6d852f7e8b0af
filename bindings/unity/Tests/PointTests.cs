using System;
using System.Collections.Generic;
using System.Linq;
using static WorldNav.Tests.Program;

namespace WorldNav.Tests
{
    /// <summary>The calls that take points, in the house of bindings/sample.</summary>
    internal static class PointTests
    {
        private static readonly Vec3 Yard = new Vec3(2, 0, 2.6), Hall = new Vec3(14, 0, 2.6), Upstairs = new Vec3(18.5, 3, 2.7);

        public static void Run()
        {
            foreach (var test in new Action<World>[] { QueriesTakeAFilter, ASavedGameGivesItsAgentsBack })
            {
                using (var world = World.Open("house.zip", Lockstep))
                    test(world);
                Console.WriteLine("ok " + test.Method.Name);
            }
            AGeneratorMakesLand();
        }

        private static void QueriesTakeAFilter(World world)
        {
            var door = VolumeOptions.Default;
            door.Shape = VolumeShape.Prism;
            door.Role = VolumeRole.Area;
            door.Height = 2;
            world.AddVolume(door, "tür", new[] { new Vec3(10, 0, 1), new Vec3(11, 0, 2.6), new Vec3(10, 0, 4) });
            world.Commit();
            var query = Query.Of(QueryKind.Nearest, Yard);
            var goals = new[] { Upstairs, Hall };
            ExpectNear(world.Searcher.Ask(query, goals).Length, 12, "the way to the hall");

            query.Profile = world.Filter(new Dictionary<string, double> { ["tür"] = double.PositiveInfinity });
            var request = world.Request(query, goals);
            for (int frame = 0; world.Poll(request, world.Searcher).Status == RouteStatus.Pending; frame++)
            {
                Expect(frame < 100, "the query is answered");
                world.Update(0.1);
            }
            Expect(world.Searcher.GetAnswerPoints().ToArray().Any(point => point.Position.Z > 9), "the path takes the far door");
            world.Release(request);
        }

        private static void AGeneratorMakesLand()
        {
            var empty = EmptyWorld.Default;
            empty.To = new Vec3(30, 0, 30);
            using (var world = World.OpenEmpty(empty, null, "plain"))
            {
                world.SetGenerator(plot =>
                {
                    using (var ground = Geometry.Heightfield(new float[,] { { 2, 2 }, { 2, 2 } }, plot.Side, plot.Side))
                        plot.Add(ground, SourceOptions.At(plot.Corner));
                });
                GC.Collect();
                world.Generate(Yard, 30);
                using (var tower = Geometry.Cylinder(2, 10))
                    world.AddSource(tower, SourceOptions.At(new Vec3(15, 2, 5)));
                using (var pond = Geometry.Tiles(new byte[,] { { 1, 0 } }, 5, "water"))
                    world.AddSource(pond, SourceOptions.At(new Vec3(10, 0, 20)));
                world.Commit();
                Func<double, double> reach = z =>
                    world.Searcher.Ask(Query.Of(QueryKind.Raycast, new Vec3(2, 2, z), new Vec3(28, 2, z))).Point.X;
                ExpectNear(reach(5.5), 13, "the tower's X", 1.01);
                ExpectNear(reach(22.5), 15, "the pond's X", 0.6);
            }
        }

        private static void ASavedGameGivesItsAgentsBack(World world)
        {
            var body = world.DefaultAgent;
            body.Speed = 6;
            var ids = new[] { world.AddAgent(Yard, body).Id, world.AddAgent(Hall, body).Id };
            world.Go(ids, new[] { Upstairs, world.MarkerPosition("yard") });
            var save = world.SaveGame();
            world.Remove(world.FindAgent(ids[0]));
            world.AddAgent(Upstairs, world.DefaultAgent);
            world.Update(0.1);

            Expect(world.LoadGame(save).HasAgents && world.Agents.Count == 2, "the saved agents replace the others");
            int arrivals = 0;
            foreach (var id in ids)
                world.FindAgent(id).Happened += happened => arrivals += happened.Kind == EventKind.Arrived ? 1 : 0;
            for (int frame = 0; frame < 100; frame++)
                world.Update(0.1);
            Expect(arrivals == 2 && world.FindAgent(ids[0]).Options.Speed == 6, "both walk on as they were");
            ExpectNear((world.GetPoses()[0].Position - Upstairs).Length, 0, "the gap to the goal", 0.02);
        }
    }
}
