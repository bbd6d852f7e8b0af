using System.IO;
using System.Threading;

namespace WorldNav.Tests
{
    /// <summary>Reads a world's folder, and counts what the thread that made it has read itself.</summary>
    internal sealed class FolderReader : IWorldReader
    {
        private readonly string folder;
        private readonly Thread owner = Thread.CurrentThread;

        public FolderReader(string folder) => this.folder = folder;

        public int OwnReads { get; private set; }

        public long Length(string name) => new FileInfo(Path.Combine(folder, name)).Length;

        public Stream Open(string name)
        {
            if (Thread.CurrentThread == owner)
                OwnReads++;
            return File.OpenRead(Path.Combine(folder, name));
        }
    }
}
