using System;
using UnityEngine;
using static WorldNav.Tests.Program;

namespace WorldNav.Tests
{
    /// <summary>The components, on the stand-in for Unity.</summary>
    internal static class ComponentTests
    {
        private static readonly Vector3 Yard = new Vector3(2, 0, 2.6f), Hall = new Vector3(14, 0, 2.6f);
        private static readonly Vector3 Upstairs = new Vector3(18.5f, 3, 2.7f), NearDoor = new Vector3(10.1f, 1, 2.6f);
        private static readonly Vector3 West = new Vector3(-1, 0, 0);

        public static void Run()
        {
            var tests = new Action<Scene>[]
            {
                AGuardTakesTheStairsWhenTheDoorShuts, ACharacterThatIsMovedGoesBack, ADisabledAgentStands, AChaserWaitsForItsQuarry,
                AnAgentWithoutAFloorSaysSo, RulesCloseAnArea, AGroupLinesUp, ALoadPutsCharactersBack, FollowingATargetMakesNoGarbage,
                AMeshBecomesAFloor,
            };
            foreach (var test in tests)
            {
                using (var scene = new Scene())
                    test(scene);
                Console.WriteLine("ok " + test.Method.Name);
            }
            NoChunkIsReadOnTheGamesThread();
            TheSampleWalksUpAndDown();
        }

        private static void ExpectAt(Component character, Vector3 place, double tolerance = 0.02) =>
            ExpectNear((character.transform.position - place).magnitude, 0, $"the gap from {character.transform.position} to {place}", tolerance);

        private static void Door(NavVolume door)
        {
            door.transform.rotation = Quaternion.LookRotation(West);
            door.size = new Vector3(1.2f, 2, 0.2f);
        }

        private static void WithController(NavAgent agent) => agent.gameObject.AddComponent<CharacterController>();

        private static void AGuardTakesTheStairsWhenTheDoorShuts(Scene scene)
        {
            var guard = scene.Add<NavAgent>("guard", Yard + Vector3.up, agent => agent.baseOffset = 1);
            scene.Play(3);
            ExpectAt(guard, Yard + Vector3.up);
            Expect(guard.transform.forward == new Vector3(0, 0, 1), "it faces as it was put");
            guard.SetDestination(Upstairs, West);
            scene.Play(10);
            scene.Add<NavObstacle>("door", NearDoor, Door);
            scene.Add<NavGizmos>("gizmos", Yard).Message("OnDrawGizmos")();
            Expect(Gizmos.Lines > 0, "gizmos are drawn");
            Expect(scene.Until(guard, EventKind.Arrived) > 9, "it takes the far door");
            ExpectAt(guard, Upstairs + Vector3.up);
            Expect(guard.transform.forward == West, "it turns as it was told");
        }

        private static void ACharacterThatIsMovedGoesBack(Scene scene)
        {
            foreach (var set in new Action<NavAgent>[] { null, WithController })
            {
                var guard = scene.Add("guard", Yard, set);
                for (int round = 0; round < 4; round++)
                {
                    if (round < 2)
                        guard.SetDestination(Hall);
                    else if (round == 2)
                        guard.target = scene.Add<NavAnchor>("post", Hall).transform;
                    scene.Until(guard, EventKind.Arrived);
                    ExpectAt(guard, Hall, 0.2);
                    guard.transform.position = Yard;
                    scene.Play(1);
                    ExpectAt(guard, Yard, 0.2);
                }
                guard.enabled = false;
            }
        }

        private static void ADisabledAgentStands(Scene scene)
        {
            var guard = scene.Add<NavAgent>("guard", Yard, agent => agent.SetDestination(Hall));
            scene.Play(10);
            var left = guard.transform.position;
            guard.enabled = false;
            scene.Play(20);
            guard.enabled = true;
            scene.Play(1);
            ExpectAt(guard, left, 0.2);
            scene.Until(guard, EventKind.Arrived);
            ExpectAt(guard, Hall);
        }

        private static void AChaserWaitsForItsQuarry(Scene scene)
        {
            var thief = scene.Add<NavAgent>("thief", Upstairs);
            thief.enabled = false;
            var guard = scene.Add<NavAgent>("guard", Yard, agent => agent.Chase(thief));
            scene.Play(5);
            thief.enabled = true;
            scene.Until(guard, EventKind.Arrived);
            ExpectAt(guard, Upstairs, 1.5);
        }

        private static void AnAgentWithoutAFloorSaysSo(Scene scene)
        {
            var guard = scene.Add<NavAgent>("guard", West * 50, agent => agent.SetDestination(Hall));
            scene.Until(guard, EventKind.Unreachable);
            scene.Play(5);
            Expect(!guard.IsOnFloor && Debug.Messages.Count == 1 && Debug.Messages[0].Contains("No floor"), "it warns once");
            Debug.Messages.Clear();
            ExpectAt(guard, West * 50);
            guard.transform.position = Yard;
            scene.Until(guard, EventKind.Arrived);
            ExpectAt(guard, Hall);
        }

        private static void RulesCloseAnArea(Scene scene)
        {
            var stranger = scene.Add<NavAgent>("stranger", Yard, agent => agent.rules = new[] { new NavRule { tag = "area" } });
            scene.Add<NavArea>("door", NearDoor, Door);
            stranger.SetDestination(Hall);
            Expect(scene.Until(stranger, EventKind.Arrived) > 9, "a stranger takes the far door");
            var owner = scene.Add<NavAgent>("owner", Yard, agent => agent.SetDestination(Hall + West * 2));
            Expect(scene.Until(owner, EventKind.Arrived) < 3, "the owner takes the near one");
        }

        private static void AGroupLinesUp(Scene scene)
        {
            var group = scene.Add<NavGroup>("squad", Yard);
            for (int number = 0; number < 3; number++)
                group.members.Add(scene.Add<NavAgent>("guard", Yard + Vector3.right * number, agent => agent.SetDestination(Upstairs)));
            group.formation = Formation.Line;
            group.spacing = 1.5f;
            group.SetDestination(new Vector3(6, 0, 8), West);
            scene.Play(200);
            group.members.Sort((a, b) => a.transform.position.z.CompareTo(b.transform.position.z));
            for (int number = 0; number < 3; number++)
                ExpectAt(group.members[number], new Vector3(6, 0, 6.5f + 1.5f * number), 0.2);

            var field = NavWorld.Current.AddField(Hall.ToNav());
            Expect(NavWorld.Current.Sample(field, Yard.ToNav()).Direction.X > 0.9, "a field leads through the door");
            NavWorld.Current.Remove(field);
        }

        private static void ALoadPutsCharactersBack(Scene scene)
        {
            var guard = scene.Add<NavAgent>("guard", Yard, agent => agent.SetDestination(Upstairs));
            var gone = scene.Add<NavAgent>("gone", Hall);
            var door = scene.Add<NavObstacle>("door", NearDoor, Door);
            var crate = scene.Add<NavObstacle>("crate", new Vector3(1, 0, 11));
            scene.Play(20);
            Vector3 at = guard.transform.position, ahead = guard.transform.forward;
            var save = NavWorld.Save();
            guard.enabled = gone.enabled = crate.enabled = false;
            guard = scene.Add<NavAgent>("guard", Hall);
            var newcomer = scene.Add<NavAgent>("newcomer", Yard + West);

            Expect(NavWorld.Load(save).HasAgents, "the save has agents");
            ExpectAt(guard, at);
            Expect(guard.transform.forward == ahead, "it faces as it did");
            Expect(scene.Until(guard, EventKind.Arrived) > 9, "it walks on to the far door");
            ExpectAt(guard, Upstairs);
            Expect(NavWorld.Current.Agents.Count == 2 && newcomer.IsOnFloor, "only the scene's characters have agents");
            door.enabled = false;
            Expect(NavWorld.Current.GetObstacles().Length == 0, "the door was there once");
        }

        private static void FollowingATargetMakesNoGarbage(Scene scene)
        {
            var runner = scene.Add<NavAnchor>("runner", Yard).transform;
            var guards = new[] { scene.Add<NavAgent>("guard", Yard), scene.Add<NavAgent>("body", Yard + West, WithController) };
            scene.Add<NavObstacle>("door", NearDoor, Door);
            long before = 0;
            for (int frame = 0; frame < 200; frame++)
            {
                if (frame == 100)
                    before = GC.GetAllocatedBytesForCurrentThread();
                runner.position = new Vector3(5 + 4 * (float)Math.Cos(frame / 30.0), 0, 6 + 4 * (float)Math.Sin(frame / 30.0));
                guards[0].target = guards[1].target = runner;
                scene.Play(1);
            }
            long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
            Expect(garbage == 0, $"{garbage} bytes of garbage");
            Array.ForEach(guards, guard => ExpectAt(guard, runner.position, 2));
        }

        private static void AMeshBecomesAFloor(Scene scene)
        {
            var guard = scene.Add<NavAgent>("guard", new Vector3(5, 1.5f, 6), agent => agent.SetDestination(Yard));
            var ramp = scene.Add<NavSource>("ramp", new Vector3(5, 0, 9), source =>
            {
                source.transform.rotation = Quaternion.LookRotation(Vector3.forward * -1);
                source.gameObject.AddComponent<MeshFilter>().sharedMesh = new Mesh
                {
                    vertices = new[] { Vector3.left, new Vector3(-1, 2, 4), new Vector3(1, 2, 4), Vector3.right },
                    triangles = new[] { 0, 1, 2, 0, 2, 3 },
                };
            });
            Expect(scene.Until(guard, EventKind.Arrived) > 8, "it begins on the ramp, and walks down");
            ramp.transform.position += Vector3.right * 2;
            scene.Play(20);
            NavWorld.Load(NavWorld.Save());
            guard.SetDestination(new Vector3(7, 1.5f, 6));
            scene.Until(guard, EventKind.Arrived);
            ExpectAt(guard, new Vector3(7, 1.5f, 6), 0.05);
        }

        private static void TheSampleWalksUpAndDown()
        {
            var house = new GameObject("house").AddComponent<Samples.House>();
            using (var scene = new Scene(house))
            {
                Expect(scene.Until(house.Guard, EventKind.Arrived) < 7, "the guard goes in by the near door");
                ExpectAt(house.Guard, Upstairs + Vector3.up);
                Expect(scene.Until(house.Guard, EventKind.Arrived) > 9, "and out by the far one");
                ExpectAt(house.Guard, Yard + Vector3.up);
            }
        }

        private static void NoChunkIsReadOnTheGamesThread()
        {
            var reader = new FolderReader("house");
            using (var scene = new Scene(reader))
            {
                var guard = scene.Add<NavAgent>("guard", Upstairs, agent => agent.SetDestination(Yard));
                var body = scene.Add<NavAgent>("body", new Vector3(1, 0, 11), WithController);
                Expect(guard.Agent != null && !guard.IsOnFloor, "it has its agent before its floor");
                scene.Add<NavObstacle>("door", NearDoor, Door);
                scene.Add<NavLink>("rope", new Vector3(17, 3, 2.6f), link => link.end = new Vector3(-12, -3, 0));
                scene.Until(guard, EventKind.LinkCrossed);
                scene.Until(guard, EventKind.Arrived);
                ExpectAt(guard, Yard);
                body.SetDestination(Hall);
                scene.Until(body, EventKind.Arrived);
                Expect(reader.OwnReads == 1, $"the game's thread reads only the manifest, but has read {reader.OwnReads} files");
            }
        }
    }
}
