using System;
using System.IO;
using System.Runtime.InteropServices;

namespace WorldNav
{
    /// <summary>
    /// Hands out a world's files, such as <c>manifest.bin</c>. Any thread may call it, and many at
    /// once. It must not call the library. An exception fails that one read.
    /// </summary>
    public interface IWorldReader
    {
        /// <summary>The file's length in bytes.</summary>
        long Length(string name);

        /// <summary>The file's content. The caller disposes of it.</summary>
        Stream Open(string name);
    }

    /// <summary>IL2CPP knows this attribute by its name, so no reference to the engine is needed.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type signature) => Signature = signature;

        public Type Signature { get; }
    }

    /// <summary>
    /// What native code calls. Ahead-of-time compilers need static methods, so each finds its object
    /// through a GCHandle. No exception may leave one.
    /// </summary>
    internal static unsafe class Callbacks
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate long LengthFunction(IntPtr user, IntPtr name);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate long ReadFunction(IntPtr user, IntPtr name, IntPtr buffer, long length);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void ReleaseFunction(IntPtr user);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void LogFunction(IntPtr user, LogLevel level, IntPtr message);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate byte GenerateFunction(IntPtr user, IntPtr plot);

        // A function pointer lasts only as long as its delegate.
        private static readonly LengthFunction KeptLength = Length;
        private static readonly ReadFunction KeptRead = Read;
        private static readonly ReleaseFunction KeptRelease = Release;
        private static readonly LogFunction KeptLog = Log;
        private static readonly GenerateFunction KeptGenerate = Generate;

        public static IntPtr LogPointer => Marshal.GetFunctionPointerForDelegate(KeptLog);

        public static Reader Wrap(IWorldReader reader) => new Reader
        {
            User = (void*)GCHandle.ToIntPtr(GCHandle.Alloc(reader)),
            Length = Marshal.GetFunctionPointerForDelegate(KeptLength),
            Read = Marshal.GetFunctionPointerForDelegate(KeptRead),
            Release = Marshal.GetFunctionPointerForDelegate(KeptRelease),
        };

        public static Generator Wrap(Action<Plot> generator) => new Generator
        {
            User = (void*)GCHandle.ToIntPtr(GCHandle.Alloc(generator)),
            Generate = Marshal.GetFunctionPointerForDelegate(KeptGenerate),
            Release = Marshal.GetFunctionPointerForDelegate(KeptRelease),
        };

        private static IWorldReader ReaderOf(IntPtr user) => (IWorldReader)GCHandle.FromIntPtr(user).Target;

        [MonoPInvokeCallback(typeof(LengthFunction))]
        private static long Length(IntPtr user, IntPtr name)
        {
            try
            {
                return ReaderOf(user).Length(Native.Text((byte*)name));
            }
            catch (Exception)
            {
                return -1;
            }
        }

        [MonoPInvokeCallback(typeof(ReadFunction))]
        private static long Read(IntPtr user, IntPtr name, IntPtr buffer, long length)
        {
            try
            {
                using (var file = ReaderOf(user).Open(Native.Text((byte*)name)))
                using (var target = new UnmanagedMemoryStream((byte*)buffer, 0, length, FileAccess.Write))
                {
                    var piece = new byte[Math.Min(length, 16384)];
                    int read;
                    while ((read = file.Read(piece, 0, (int)Math.Min(piece.Length, length - target.Length))) > 0)
                        target.Write(piece, 0, read);
                    return target.Length;
                }
            }
            catch (Exception)
            {
                return -1;
            }
        }

        [MonoPInvokeCallback(typeof(GenerateFunction))]
        private static byte Generate(IntPtr user, IntPtr plot)
        {
            try
            {
                ((Action<Plot>)GCHandle.FromIntPtr(user).Target)(*(Plot*)plot);
                return 1;
            }
            catch (Exception)
            {
                return 0;
            }
        }

        [MonoPInvokeCallback(typeof(ReleaseFunction))]
        private static void Release(IntPtr user) => GCHandle.FromIntPtr(user).Free();

        [MonoPInvokeCallback(typeof(LogFunction))]
        private static void Log(IntPtr user, LogLevel level, IntPtr message)
        {
            try
            {
                (GCHandle.FromIntPtr(user).Target as World)?.Log?.Invoke(level, Native.Text((byte*)message));
            }
            catch (Exception)
            {
                // A log that fails has nowhere to say so.
            }
        }
    }
}
