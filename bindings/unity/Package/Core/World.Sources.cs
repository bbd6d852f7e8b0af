using System;

namespace WorldNav
{
    // The loaders build geometry, and it takes effect in a later update or at the next commit.
    public sealed unsafe partial class World
    {
        /// <summary>Whether any source or part has yet to take effect.</summary>
        public bool IsBuilding
        {
            get
            {
                bool isBuilding;
                Check(Native.worldnav_is_building(Id, (byte*)&isBuilding));
                return isBuilding;
            }
        }

        /// <summary>Opens a world with no land, for sources or a generator to fill. Saves carry its name.</summary>
        public static World OpenEmpty(EmptyWorld empty, WorldOptions? options = null, string name = null)
        {
            var chosen = CheckVersionAndChoose(options);
            WorldId id;
            fixed (byte* text = Native.Utf8(name))
            {
                empty.Name = text;
                Native.Check(Native.worldnav_open_empty(&empty, &chosen, &id));
            }
            return new World(id);
        }

        /// <summary>Places a geometry, whose floors are ground unless a terrain is named.</summary>
        public SourceId AddSource(Geometry geometry, SourceOptions options, string terrain = null)
        {
            SourceId id;
            fixed (byte* text = Native.Utf8(terrain))
            {
                options = options.With(geometry, text);
                Check(Native.worldnav_source_add(Id, &options, &id));
            }
            GC.KeepAlive(geometry);
            return id;
        }

        /// <summary>Moves or otherwise replaces a source.</summary>
        public void Set(SourceId source, Geometry geometry, SourceOptions options, string terrain = null)
        {
            fixed (byte* text = Native.Utf8(terrain))
            {
                options = options.With(geometry, text);
                Check(Native.worldnav_source_set(Id, source, &options));
            }
            GC.KeepAlive(geometry);
        }

        /// <summary>Removes a source.</summary>
        public void Remove(SourceId source) => Check(Native.worldnav_source_remove(Id, source));

        /// <summary>Takes away a baked part that was marked removable, or brings it back.</summary>
        public void SwitchPart(string name, bool present)
        {
            fixed (byte* text = Native.Utf8(name))
                Check(Native.worldnav_part_switch(Id, text, Native.Flag(present)));
        }

        /// <summary>
        /// Has an empty world's land made round anchors and ahead of agents. Any thread may call the generator,
        /// which may use only geometry and its plot, and must always give a plot the same sources. After an
        /// exception the plot is asked for again later.
        /// </summary>
        public void SetGenerator(Action<Plot> generator)
        {
            var wrapped = Callbacks.Wrap(generator ?? throw new ArgumentNullException(nameof(generator)));
            Check(Native.worldnav_set_generator(Id, &wrapped));
        }

        /// <summary>Generates the land round a position and commits, as a loading screen would.</summary>
        public void Generate(Vec3 position, double radius) => Check(Native.worldnav_generate(Id, position, radius));
    }
}
