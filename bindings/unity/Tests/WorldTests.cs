using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using System.Threading;
using static WorldNav.Tests.Program;

namespace WorldNav.Tests
{
    /// <summary>The C# layer on the yard of bindings/sample.</summary>
    internal static class WorldTests
    {
        private const double FarDoorCost = 47.142;
        private static readonly Vec3 Here = new Vec3(101.25, 3, -18.75), There = new Vec3(122.75, 3, -18.75);

        public static void Run()
        {
            var tests = new Action<World>[]
            {
                AGuardWalksRoundACrate, PhysicsFollowsTheCorners, AgentsKeepTheirOwnStatus, ASaveKeepsItsHandles,
                ATremblingObstacleCommitsNothing, FramesMakeNoGarbage, MistakesThrow,
            };
            foreach (var test in tests)
            {
                using (var world = World.Open("yard", Lockstep))
                    test(world);
                Console.WriteLine("ok " + test.Method.Name);
            }
            LoadersCallAReader();
        }

        private static double Cost(World world) => world.Searcher.FindRoute(world.Locate(Here), world.Locate(There)).Cost;

        private static ObstacleOptions Crate()
        {
            var crate = ObstacleOptions.Default;
            crate.Centre = new Vec3(110.25, 3, -18.75);
            crate.Length = crate.Width = 0.4;
            return crate;
        }

        private static Agent SendGuard(World world, double speed, bool external = false)
        {
            var body = world.DefaultAgent;
            body.Speed = speed;
            body.External = external;
            var guard = world.Spawn(world.Locate(Here), body);
            guard.Send(There);
            return guard;
        }

        private static void AGuardWalksRoundACrate(World world)
        {
            ExpectNear(Cost(world), 43, "the straight route's cost");
            var guard = SendGuard(world, 3);
            var seen = new List<EventKind>();
            guard.Happened += happened => seen.Add(happened.Kind);
            for (int frame = 0; !seen.Contains(EventKind.Arrived); frame++)
            {
                Expect(frame < 3600, "the guard arrives");
                if (frame == 60)
                    world.AddObstacle(Crate());
                world.Update(1.0 / 60);
                var at = guard.Status.Position;
                if (at.X > 110 && at.X < 110.5)
                    ExpectNear(at.Z, -16.25, "the door's Z", 0.25);
            }
            Expect(seen.Contains(EventKind.Rerouted), "the guard was rerouted");
            ExpectNear((guard.Status.Position - There).Length, 0, "the distance to the goal");
            ExpectNear(Cost(world), FarDoorCost, "the new route's cost");
        }

        private static void PhysicsFollowsTheCorners(World world)
        {
            world.AddObstacle(Crate());
            var guard = SendGuard(world, 3, external: true);
            var feet = Here;
            for (int frame = 0; guard.Status.State != AgentState.Arrived; frame++)
            {
                Expect(frame < 3600, "the body arrives");
                world.Update(1.0 / 60);
                var way = (guard.NextCorner() ?? feet) - feet;
                feet += way * Math.Min(1, 0.05 / way.Length);
                guard.Report(feet);
            }
            ExpectNear((feet - There).Length, 0, "the distance to the goal", 0.2);
        }

        private static void AgentsKeepTheirOwnStatus(World world)
        {
            var agents = new List<Agent>();
            for (int x = 0; x < 40; x++)
                agents.Add(world.Spawn(new Cell(x, 7), world.DefaultAgent));
            world.Update(0);
            world.Remove(agents[3]);
            world.Update(0);
            Expect(world.Agents.Count == 39, "the list has grown to hold all");
            ExpectNear(agents[39].Status.Position.X, 119.75, "the last agent's X");
            agents[39].Teleport(new Cell(0, 0));
            ExpectNear(agents[39].Status.Position.X, 100.25, "its X after a jump");
            ExpectStatus(Status.StaleHandle, () => world.Remove(agents[3]));
        }

        private static void ASaveKeepsItsHandles(World world)
        {
            var crate = world.AddObstacle(Crate());
            var extra = Encoding.UTF8.GetBytes($"the crate at the near door is {crate.Bits}");
            var save = world.Save(extra);
            world.Reset();
            Expect(world.Load(save) == 0, "the save fits");
            Expect(world.GetObstacles().Single().Id.Bits == crate.Bits, "the crate is listed");
            Expect(world.GetLoadedExtra().SequenceEqual(extra), "the extra bytes come back");
            world.Commit();
            ExpectNear(Cost(world), FarDoorCost, "the cost with the saved crate");
            ExpectNear(world.Searcher.ExtendRoute(10).Cost, FarDoorCost, "the cost of a whole route, extended");
            var floor = world.Searcher.Describe(new Cell(20, 7));
            Expect(floor.Passable && floor.Terrain == 1 && floor.Cost == 1, "the far door is plain ground");
            Expect(!world.Searcher.Describe(new Cell(20, 2)).Passable, "the near door is shut");
            world.Remove(crate);

            var ladder = LinkOptions.Default;
            ladder.From = world.FindMarker("start");
            ladder.To = world.FindMarker("goal");
            var link = world.AddLink(ladder, "ladder");
            Expect(world.GetLinks().Single().Id.Bits == link.Bits, "the ladder is listed");
            var request = world.Request(ladder.From, ladder.To);
            for (int frame = 0; frame < 10; frame++)
                world.Update(0.1);
            ExpectNear(world.Poll(request, world.Searcher).Cost, 1, "the cost by the link");
            Expect(world.Searcher.GetWaypoints()[1].Link.Bits == link.Bits, "the route names the link");
        }

        private static void ATremblingObstacleCommitsNothing(World world)
        {
            var crate = Crate();
            using (var obstacle = new MovingObstacle(world, crate))
            {
                crate.Centre.X += 0.1;
                obstacle.Follow(crate);
                world.Commit();
                var options = DrawOptions.Default;
                options.Area = world.Info.Bounds;
                world.Draw(options, out _, out var lines);
                ExpectNear(lines[0].From.X, 110.05, "the crate's edge");
                crate.Centre.Z += 2.5;
                obstacle.Follow(crate);
                world.Commit();
                ExpectNear(Cost(world), 43, "the cost once the crate has left");
            }
        }

        private static void FramesMakeNoGarbage(World world)
        {
            var guard = SendGuard(world, 6);
            var anchor = world.AddAnchor(Here, 50);
            int arrivals = 0;
            guard.Happened += happened => guard.Send(++arrivals % 2 == 1 ? Here : There);
            long before = 0;
            for (int frame = 0; frame < 300; frame++)
            {
                if (frame == 100)
                    before = GC.GetAllocatedBytesForCurrentThread();
                world.Update(0.1);
                world.Move(anchor, guard.NextCorner() ?? Here, 50);
                Expect(Cost(world) > 0 && world.Searcher.GetPoints().Count == 2 && world.Stats.Agents == 1, "it answers");
            }
            long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
            Expect(garbage == 0 && arrivals > 4, $"{garbage} bytes of garbage, {arrivals} arrivals");
        }

        private static void MistakesThrow(World world)
        {
            string logged = null;
            world.Log = (level, message) => logged = message;
            GC.Collect();
            ExpectStatus(Status.InvalidArgument, () => world.Update(-1));
            Expect(logged.Contains("time step"), "the log has the message");
            ExpectStatus(Status.Version, () => world.AddObstacle(new ObstacleOptions()));
            ExpectStatus(Status.NullPointer, () => world.FindProfile(null));
            Expect(ExpectStatus(Status.Io, () => World.Open("café")).Contains("café"), "the message names the folder");
            world.Dispose();
            ExpectStatus(Status.StaleHandle, () => world.Update(0));
        }

        private static void LoadersCallAReader()
        {
            ExpectStatus(Status.Io, () => World.Open(new FolderReader("nowhere")));
            var options = WorldOptions.Default;
            options.LoadTimeoutMs = 600000;
            using (var world = World.Open(new FolderReader("yard"), options))
            {
                GC.Collect();
                var request = world.Request(world.CellAt(Here), world.CellAt(There));
                for (int frame = 0; world.Poll(request).Status == RouteStatus.Pending; frame++)
                {
                    Expect(frame < 60000, "the request is answered");
                    world.Update(0.01);
                    Thread.Sleep(1);
                }
                ExpectNear(world.Poll(request).Cost, 43, "the cost through a reader");
            }
        }

        private static string ExpectStatus(Status status, Action call)
        {
            try
            {
                call();
            }
            catch (WorldNavException refusal) when (refusal.Status == status)
            {
                return refusal.Message;
            }
            throw new InvalidOperationException($"failed: the call gives {status}");
        }
    }
}
