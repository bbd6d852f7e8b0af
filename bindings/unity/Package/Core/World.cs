using System;
using System.Runtime.InteropServices;

namespace WorldNav
{
    /// <summary>
    /// An open world with its agents, requests and changes. Use it from one thread, and call
    /// <see cref="Update"/> once a frame. A refused call throws a <see cref="WorldNavException"/>.
    /// </summary>
    public sealed unsafe partial class World : IDisposable
    {
        internal readonly WorldId Id;
        private readonly OwnedHandle handle;
        private readonly Results<DebugLine> lines = new Results<DebugLine>();
        private readonly Results<DebugQuad> quads = new Results<DebugQuad>();

        private World(WorldId id)
        {
            Id = id;
            // Weak, so that a world that nobody disposes of can be collected.
            var self = GCHandle.Alloc(this, GCHandleType.Weak);
            handle = new OwnedHandle(() =>
            {
                var status = Native.worldnav_destroy(id);
                self.Free();
                return status;
            });
            Check(Native.worldnav_set_log(id, Callbacks.LogPointer, (void*)GCHandle.ToIntPtr(self)));
            WorldInfo info;
            Check(Native.worldnav_get_info(id, &info, (UIntPtr)sizeof(WorldInfo)));
            Info = info;
            Searcher = new Searcher(this);
        }

        /// <summary>How it lies in the engine.</summary>
        public WorldInfo Info { get; }

        /// <summary>The searcher for the world's own thread.</summary>
        public Searcher Searcher { get; }

        /// <summary>Takes the library's messages. It must not call the library.</summary>
        public Action<LogLevel, string> Log { get; set; }

        /// <summary>What happened in the last update.</summary>
        public Results<WorldEvent> Events { get; } = new Results<WorldEvent>();

        /// <summary>Its counters.</summary>
        public Stats Stats
        {
            get
            {
                Stats stats;
                Check(Native.worldnav_get_stats(Id, &stats, (UIntPtr)sizeof(Stats)));
                return stats;
            }
        }

        /// <summary>
        /// Opens the baked world in a folder or a pack. Either may lie uncompressed in an Android package,
        /// as in <c>jar:file:///data/app/base.apk!/assets/world.zip</c>.
        /// </summary>
        public static World Open(string folder, WorldOptions? options = null)
        {
            const string Archive = "jar:file://";
            if (folder != null && folder.StartsWith(Archive, StringComparison.Ordinal))
                folder = folder.Substring(Archive.Length);
            var chosen = CheckVersionAndChoose(options);
            WorldId id;
            fixed (byte* path = Native.Utf8(folder))
                Native.Check(Native.worldnav_open(path, &chosen, &id));
            return new World(id);
        }

        /// <summary>Opens a baked world whose files come from the game.</summary>
        public static World Open(IWorldReader reader, WorldOptions? options = null)
        {
            var chosen = CheckVersionAndChoose(options);
            var wrapped = Callbacks.Wrap(reader);
            WorldId id;
            Native.Check(Native.worldnav_open_reader(&wrapped, &chosen, &id));
            return new World(id);
        }

        /// <summary>Ends its threads and frees it. Searchers that you have made go on working.</summary>
        public void Dispose()
        {
            Searcher.Dispose();
            handle.Dispose();
        }

        /// <summary>
        /// Runs one frame of <paramref name="dt"/> seconds, reads every agent, and raises their events.
        /// </summary>
        public void Update(double dt, uint budgetMicroseconds = 1000)
        {
            Check(Native.worldnav_update(Id, dt, budgetMicroseconds));
            UIntPtr count;
            Status status;
            do
            {
                fixed (WorldEvent* buffer = Events.Items)
                    status = Native.worldnav_get_events(Id, buffer, Events.Capacity, &count);
            } while (!Events.Accept(status, count));
            UpdateAgents();
        }

        /// <summary>For <c>EngineJobs</c>, on any thread: searches a little. False if there was no work.</summary>
        public bool HelpSearch()
        {
            bool worked;
            Check(Native.worldnav_help_search(Id, (byte*)&worked));
            return worked;
        }

        /// <summary>For <c>EngineJobs</c>, on any thread: reads one file. False if there was no work.</summary>
        public bool HelpLoad()
        {
            bool worked;
            Check(Native.worldnav_help_load(Id, (byte*)&worked));
            return worked;
        }

        /// <summary>The number of a profile.</summary>
        public byte FindProfile(string name)
        {
            byte profile;
            fixed (byte* text = Native.Utf8(name))
                Check(Native.worldnav_find_profile(Id, text, &profile));
            return profile;
        }

        /// <summary>The number of a terrain.</summary>
        public byte FindTerrain(string name)
        {
            byte terrain;
            fixed (byte* text = Native.Utf8(name))
                Check(Native.worldnav_find_terrain(Id, text, &terrain));
            return terrain;
        }

        /// <summary>The cell of a marker.</summary>
        public Cell FindMarker(string name)
        {
            Cell cell;
            fixed (byte* text = Native.Utf8(name))
                Check(Native.worldnav_find_marker(Id, text, &cell));
            return cell;
        }

        /// <summary>The cell on layer 0 under or over a position. It reads no file.</summary>
        public Cell CellAt(Vec3 position)
        {
            Cell cell;
            Check(Native.worldnav_cell_at(Id, position, &cell));
            return cell;
        }

        /// <summary>
        /// The passable cell at or within four cells, and at least 1 unit, of a position, or else <see cref="CellAt"/>.
        /// It reads that chunk if it is not in memory.
        /// </summary>
        public Cell Locate(Vec3 position, byte profile = 0) =>
            Searcher.Snap(position, Math.Max(4 * Info.CellSize, 1), profile) ?? CellAt(position);

        /// <summary>Adds a place round which the world stays in memory and agents are fully simulated.</summary>
        public AnchorId AddAnchor(Vec3 position, double radius)
        {
            AnchorId anchor;
            Check(Native.worldnav_anchor_add(Id, position, radius, &anchor));
            return anchor;
        }

        /// <summary>Gives an anchor another place or radius.</summary>
        public void Move(AnchorId anchor, Vec3 position, double radius) =>
            Check(Native.worldnav_anchor_move(Id, anchor, position, radius));

        /// <summary>Removes an anchor.</summary>
        public void Remove(AnchorId anchor) => Check(Native.worldnav_anchor_remove(Id, anchor));

        /// <summary>Asks for a route within the budgets of the next updates. Release the request afterwards.</summary>
        public RequestId Request(Cell from, Cell to, RouteOptions? options = null)
        {
            var chosen = options ?? RouteOptions.Default;
            RequestId request;
            Check(Native.worldnav_request_add(Id, from, to, &chosen, &request));
            return request;
        }

        /// <summary>How far a request has got. An answer is copied to <paramref name="into"/>.</summary>
        public Route Poll(RequestId request, Searcher into = null)
        {
            Route route;
            Check(Native.worldnav_request_poll(Id, request, into?.Id ?? default(SearcherId), &route));
            return route;
        }

        /// <summary>Frees a request, and cancels it if it is pending.</summary>
        public void Release(RequestId request) => Check(Native.worldnav_request_release(Id, request));

        /// <summary>Makes a debug drawing. Render the quads, then the lines.</summary>
        public void Draw(DrawOptions options, out Results<DebugQuad> drawnQuads, out Results<DebugLine> drawnLines)
        {
            Check(Native.worldnav_draw(Id, &options));
            UIntPtr count;
            Status status;
            do
            {
                fixed (DebugQuad* buffer = quads.Items)
                    status = Native.worldnav_get_debug_quads(Id, buffer, quads.Capacity, &count);
            } while (!quads.Accept(status, count));
            do
            {
                fixed (DebugLine* buffer = lines.Items)
                    status = Native.worldnav_get_debug_lines(Id, buffer, lines.Capacity, &count);
            } while (!lines.Accept(status, count));
            drawnQuads = quads;
            drawnLines = lines;
        }

        /// <summary>Writes every later call to a script for <c>worldnav run</c>. Start right after opening.</summary>
        public void StartRecording(string path)
        {
            fixed (byte* text = Native.Utf8(path))
                Check(Native.worldnav_record_start(Id, text));
        }

        /// <summary>Ends the recording.</summary>
        public void StopRecording() => Check(Native.worldnav_record_stop(Id));

        internal void Check(Status status) => handle.Check(status);

        private static WorldOptions CheckVersionAndChoose(WorldOptions? options)
        {
            Native.Check(Native.worldnav_check_version(Native.VersionMajor, Native.VersionMinor));
            return options ?? WorldOptions.Default;
        }
    }
}
