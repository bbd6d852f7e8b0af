using System;
using System.Diagnostics;
using System.Linq;

namespace WorldNav.Tests
{
    /// <summary>The frame of bindings/c/examples/frame.rs, through the C# layer.</summary>
    internal static class FrameBenchmark
    {
        private const int Agents = 1000, WarmFrames = 60, Frames = 200, Rounds = 5;

        public static void Run(string folder)
        {
            var best = Enumerable.Repeat(long.MaxValue, WarmFrames + Frames).ToArray();
            double sum = 0;
            for (int round = 0; round < Rounds; round++)
            {
                using (var world = World.Open(folder, Program.Lockstep))
                {
                    Populate(world);
                    for (int frame = 0; frame < best.Length; frame++)
                    {
                        long start = Stopwatch.GetTimestamp();
                        sum = RunFrame(world);
                        best[frame] = Math.Min(best[frame], Stopwatch.GetTimestamp() - start);
                    }
                }
            }
            double microseconds = best.Skip(WarmFrames).Average() * 1e6 / Stopwatch.Frequency;
            Console.WriteLine(FormattableString.Invariant($"{microseconds:F1} {sum:F6}"));
        }

        private static void Populate(World world)
        {
            var options = world.DefaultAgent;
            options.Speed = 3;
            for (int i = 0; i < Agents; i++)
            {
                var at = new Vec3(68.5 + 3 * (i % 40), 3, 90.5 + 3 * (i / 40));
                world.AddAgent(at, options).Go(new Vec3(256 - at.X, 3, 256 - at.Z));
            }
        }

        private static double RunFrame(World world)
        {
            world.Update(1.0 / 60, 10000);
            var agents = world.Agents;
            double sum = 0;
            for (int i = 0; i < agents.Count; i++)
                sum += agents[i].Position.X;
            return sum;
        }
    }
}
