using System;
using System.Globalization;
using System.Threading;

namespace WorldNav.Tests
{
    /// <summary>Runs in a scratch folder that holds the baked worlds. A failure throws.</summary>
    internal static class Program
    {
        public static WorldOptions Lockstep
        {
            get
            {
                var options = WorldOptions.Default;
                options.Lockstep = true;
                options.Workers = options.Loaders = 0;
                return options;
            }
        }

        public static void Expect(bool holds, string what)
        {
            if (!holds)
                throw new InvalidOperationException("failed: " + what);
        }

        public static void ExpectNear(double value, double wanted, string what, double tolerance = 0.001) =>
            Expect(Math.Abs(value - wanted) < tolerance, $"{what} is {value}, not {wanted}");

        private static void Main(string[] arguments)
        {
            // Some languages write a decimal comma, which no file may follow.
            var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
            culture.NumberFormat.NumberDecimalSeparator = ",";
            Thread.CurrentThread.CurrentCulture = culture;
            switch (arguments[0])
            {
                case "export":
                    ExportTests.Export("level");
                    break;
                case "frame":
                    FrameBenchmark.Run(arguments[1]);
                    break;
                default:
                    WorldTests.Run();
                    PointTests.Run();
                    ComponentTests.Run();
                    ExportTests.CheckBaked("hill");
                    break;
            }
        }
    }
}
