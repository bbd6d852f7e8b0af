using System;

namespace WorldNav
{
    // Every change counts from the next update or commit.
    public sealed unsafe partial class World
    {
        /// <summary>Adds an obstacle. A polygon needs its corners.</summary>
        public ObstacleId AddObstacle(ObstacleOptions options, Vec3[] polygon = null)
        {
            ObstacleId obstacle;
            fixed (Vec3* points = polygon)
            {
                options.Points = points;
                options.PointCount = Native.Count(polygon);
                Check(Native.worldnav_obstacle_add(Id, &options, &obstacle));
            }
            return obstacle;
        }

        /// <summary>Moves or otherwise replaces an obstacle.</summary>
        public void Set(ObstacleId obstacle, ObstacleOptions options, Vec3[] polygon = null)
        {
            fixed (Vec3* points = polygon)
            {
                options.Points = points;
                options.PointCount = Native.Count(polygon);
                Check(Native.worldnav_obstacle_set(Id, obstacle, &options));
            }
        }

        /// <summary>Removes an obstacle.</summary>
        public void Remove(ObstacleId obstacle) => Check(Native.worldnav_obstacle_remove(Id, obstacle));

        /// <summary>Adds a link. Without a kind it is open to every profile.</summary>
        public LinkId AddLink(LinkOptions options, string kind = null)
        {
            LinkId link;
            fixed (byte* text = Native.Utf8(kind))
            {
                options.Kind = text;
                Check(Native.worldnav_link_add(Id, &options, &link));
            }
            return link;
        }

        /// <summary>Replaces an added link.</summary>
        public void Set(LinkId link, LinkOptions options, string kind = null)
        {
            fixed (byte* text = Native.Utf8(kind))
            {
                options.Kind = text;
                Check(Native.worldnav_link_set(Id, link, &options));
            }
        }

        /// <summary>The link that has a name.</summary>
        public LinkId FindLink(string name)
        {
            LinkId link;
            fixed (byte* text = Native.Utf8(name))
                Check(Native.worldnav_find_link(Id, text, &link));
            return link;
        }

        /// <summary>Switches a baked or added link on or off.</summary>
        public void Switch(LinkId link, bool enabled) => Check(Native.worldnav_link_switch(Id, link, Native.Flag(enabled)));

        /// <summary>Removes an added link.</summary>
        public void Remove(LinkId link) => Check(Native.worldnav_link_remove(Id, link));

        /// <summary>Gives an area of one layer a terrain.</summary>
        public void Fill(Area area, byte terrain, int layer = 0) => Check(Native.worldnav_fill(Id, area, layer, terrain));

        /// <summary>Overwrites cells from a corner on with terrains, indexed by row and then column.</summary>
        public void Edit(Cell corner, byte[,] terrains)
        {
            UIntPtr width = (UIntPtr)terrains.GetLength(1), height = (UIntPtr)terrains.GetLength(0);
            fixed (byte* first = terrains)
                Check(Native.worldnav_edit(Id, corner, first, width, height));
        }

        /// <summary>Takes back the edits in an area.</summary>
        public void Revert(Area area) => Check(Native.worldnav_revert(Id, area));

        /// <summary>Takes back every change.</summary>
        public void Reset() => Check(Native.worldnav_reset(Id));

        /// <summary>Commits every change now, however long that takes.</summary>
        public void Commit() => Check(Native.worldnav_commit(Id));

        /// <summary>Every obstacle, committed or not.</summary>
        public ObstacleInfo[] GetObstacles() => Collect<ObstacleInfo>((list, count) =>
        {
            fixed (ObstacleInfo* buffer = list.Items)
                return Native.worldnav_get_obstacles(Id, buffer, list.Capacity, count);
        });

        /// <summary>The baked links and then the added ones, committed or not, also those that are off.</summary>
        public LinkInfo[] GetLinks() => Collect<LinkInfo>((list, count) =>
        {
            fixed (LinkInfo* buffer = list.Items)
                return Native.worldnav_get_links(Id, buffer, list.Capacity, count);
        });

        /// <summary>Every edit, obstacle and link, for the game's save. Extra bytes ride along unread.</summary>
        public byte[] Save(byte[] extra = null) => Collect<byte>((bytes, count) =>
        {
            fixed (byte* buffer = bytes.Items, first = extra)
                return Native.worldnav_save_bytes(Id, first, Native.Count(extra), buffer, bytes.Capacity, count);
        });

        /// <summary>The extra bytes of the save that was loaded last.</summary>
        public byte[] GetLoadedExtra() => Collect<byte>((bytes, count) =>
        {
            fixed (byte* buffer = bytes.Items)
                return Native.worldnav_get_loaded_extra(Id, buffer, bytes.Capacity, count);
        });

        /// <summary>Replaces every change with those of a save, and counts those that don't fit this bake.</summary>
        public int Load(byte[] save)
        {
            UIntPtr misfits;
            fixed (byte* bytes = save)
                Check(Native.worldnav_load_bytes(Id, bytes, (UIntPtr)save.Length, &misfits));
            return (int)misfits;
        }

        private delegate Status Filler<T>(Results<T> list, UIntPtr* count) where T : struct;

        // It makes garbage, so it is not for the calls of every frame.
        private static T[] Collect<T>(Filler<T> fill) where T : struct
        {
            var list = new Results<T>();
            UIntPtr count;
            Status status;
            do
                status = fill(list, &count);
            while (!list.Accept(status, count));
            return list.ToArray();
        }
    }
}
