using System;
using System.Runtime.InteropServices;
using System.Text;

namespace WorldNav
{
    /// <summary>A call that the library has refused.</summary>
    public sealed class WorldNavException : Exception
    {
        internal WorldNavException(Status status, string message) : base(message) => Status = status;

        /// <summary>The kind of failure.</summary>
        public Status Status { get; }
    }

    internal static unsafe partial class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        private const string Library = "__Internal";
#else
        private const string Library = "worldnav_c";
#endif

        public static void Check(Status status)
        {
            if (status != Status.Ok)
                throw new WorldNavException(status, Text(worldnav_last_error()));
        }

        /// <summary>Checks a status for which "not found" is an answer.</summary>
        public static bool IsFound(Status status)
        {
            if (status != Status.NotFound)
                Check(status);
            return status == Status.Ok;
        }

        public static byte Flag(bool value) => value ? (byte)1 : (byte)0;

        public static UIntPtr Count(Array items) => (UIntPtr)(items?.Length ?? 0);

        public static byte[] Utf8(string text)
        {
            // The library would read only as far as the zero, and so name something else.
            if (text != null && text.IndexOf('\0') >= 0)
                throw new WorldNavException(Status.InvalidArgument, "a name holds a zero character");
            return text == null ? null : Encoding.UTF8.GetBytes(text + "\0");
        }

        public static string Text(byte* text)
        {
            int length = 0;
            while (text[length] != 0)
                length++;
            return Encoding.UTF8.GetString(text, length);
        }
    }

    /// <summary>Strings in UTF-8, which stay where they are until it is disposed of.</summary>
    internal sealed class PinnedTexts : IDisposable
    {
        private readonly GCHandle[] pins;

        public PinnedTexts(string[] texts)
        {
            pins = Array.ConvertAll(Array.ConvertAll(texts, Native.Utf8), text => GCHandle.Alloc(text, GCHandleType.Pinned));
            Pointers = Array.ConvertAll(pins, pin => pin.AddrOfPinnedObject());
        }

        public IntPtr[] Pointers { get; }

        public void Dispose() => Array.ForEach(pins, pin => pin.Free());
    }

    /// <summary>
    /// Destroys a world, searcher or geometry once, at the latest when it is collected. It keeps the
    /// bits itself, as an IntPtr may have only 32. The library refuses stale handles, so calls need not
    /// count references.
    /// </summary>
    internal sealed class OwnedHandle : SafeHandle
    {
        private readonly Func<Status> destroy;

        public OwnedHandle(Func<Status> destroy) : base(IntPtr.Zero, true) => this.destroy = destroy;

        public override bool IsInvalid => false;

        /// <summary>Checks a call's status, and keeps the handle alive until that call is over.</summary>
        public void Check(Status status)
        {
            Native.Check(status);
            GC.KeepAlive(this);
        }

        protected override bool ReleaseHandle() => destroy() == Status.Ok;
    }
}
