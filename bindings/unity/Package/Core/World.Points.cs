using System;
using System.Collections.Generic;
using System.Linq;

namespace WorldNav
{
    // The calls that take points, and find their floors by themselves.
    public sealed unsafe partial class World
    {
        private readonly Results<AgentPose> poses = new Results<AgentPose>();

        /// <summary>
        /// Whether the land round a position is in memory, so that adding or placing something there
        /// reads no file. If not, the loaders read it: ask again after an update.
        /// </summary>
        public bool Preload(Vec3 position, double radius = 0)
        {
            bool isLoaded;
            Check(Native.worldnav_preload(Id, position, radius, (byte*)&isLoaded));
            return isLoaded;
        }

        /// <summary>Where a marker is, on its floor.</summary>
        public Vec3 MarkerPosition(string name)
        {
            Vec3 position;
            fixed (byte* text = Native.Utf8(name))
                Check(Native.worldnav_marker_position(Id, text, &position));
            return position;
        }

        /// <summary>Adds an agent exactly at a point if it fits there, and else at the nearest place on that floor.</summary>
        public Agent AddAgent(Vec3 at, AgentOptions options)
        {
            AgentId id;
            Check(Native.worldnav_agent_add(Id, at, &options, &id));
            return Enrol(id, options);
        }

        /// <summary>Sends each agent to its point, in one call.</summary>
        public void Go(AgentId[] ids, Vec3[] goals)
        {
            fixed (AgentId* first = ids)
            fixed (Vec3* points = goals)
                Check(Native.worldnav_agents_go(Id, first, points, SameLength(ids, goals)));
        }

        /// <summary>Does <see cref="Agent.Place"/> for each agent, in one call.</summary>
        public void Place(AgentId[] ids, Vec3[] positions)
        {
            fixed (AgentId* first = ids)
            fixed (Vec3* feet = positions)
                Check(Native.worldnav_agents_place(Id, first, feet, SameLength(ids, positions)));
        }

        /// <summary>Every agent's pose, in one call.</summary>
        public Results<AgentPose> GetPoses()
        {
            UIntPtr count;
            Status status;
            do
            {
                fixed (AgentPose* buffer = poses.Items)
                    status = Native.worldnav_get_poses(Id, buffer, poses.Capacity, &count);
            } while (!poses.Accept(status, count));
            return poses;
        }

        /// <summary>
        /// The number of a profile under a filter, which serves wherever a profile's does. Each tag has a
        /// factor on its cost, or infinity to close it. The first call for them reads the chunks of their areas.
        /// </summary>
        public byte Filter(IReadOnlyDictionary<string, double> factors, byte profile = 0)
        {
            using (var tags = new PinnedTexts(factors.Keys.ToArray()))
            {
                var rules = factors.Values.Zip(tags.Pointers, (factor, tag) => new TagRule { Tag = (byte*)tag, Factor = factor }).ToArray();
                byte filtered;
                fixed (TagRule* first = rules)
                    Check(Native.worldnav_filter_profile(Id, profile, first, (UIntPtr)rules.Length, &filtered));
                return filtered;
            }
        }

        /// <summary>Has later updates answer a query within their budgets. Release it afterwards.</summary>
        public QueryId Request(Query query, Vec3[] goals = null)
        {
            QueryId id;
            fixed (Vec3* first = goals)
            {
                query.Goals = first;
                query.GoalCount = Native.Count(goals);
                Check(Native.worldnav_query_add(Id, &query, &id));
            }
            return id;
        }

        /// <summary>A query's answer, which may be pending. Its points are copied to <paramref name="into"/>.</summary>
        public Answer Poll(QueryId query, Searcher into = null)
        {
            Answer answer;
            Check(Native.worldnav_query_poll(Id, query, into?.Id ?? default(SearcherId), &answer));
            return answer;
        }

        /// <summary>Frees a query, and cancels it if it is pending.</summary>
        public void Release(QueryId query) => Check(Native.worldnav_query_release(Id, query));

        /// <summary>Adds a volume. An area needs its tag for a name, ground its terrain, and a prism its corners.</summary>
        public ObstacleId AddVolume(VolumeOptions options, string name = null, Vec3[] corners = null)
        {
            ObstacleId id;
            fixed (byte* text = Native.Utf8(name))
            fixed (Vec3* points = corners)
            {
                options = options.With(text, points, Native.Count(corners));
                Check(Native.worldnav_volume_add(Id, &options, &id));
            }
            return id;
        }

        /// <summary>Moves or otherwise replaces a volume.</summary>
        public void Set(ObstacleId volume, VolumeOptions options, string name = null, Vec3[] corners = null)
        {
            fixed (byte* text = Native.Utf8(name))
            fixed (Vec3* points = corners)
            {
                options = options.With(text, points, Native.Count(corners));
                Check(Native.worldnav_volume_set(Id, volume, &options));
            }
        }

        /// <summary>Adds a link between the nearest places to stand at its ends.</summary>
        public LinkId AddLink(PointLink link, string tag = null)
        {
            LinkId id;
            fixed (byte* text = Native.Utf8(tag))
            {
                link.Tag = text;
                Check(Native.worldnav_point_link_add(Id, &link, &id));
            }
            return id;
        }

        /// <summary>Replaces an added link. False if an end has no floor near it, and nothing has changed.</summary>
        public bool TrySet(LinkId id, PointLink link, string tag = null)
        {
            fixed (byte* text = Native.Utf8(tag))
            {
                link.Tag = text;
                return Native.IsFound(Native.worldnav_point_link_set(Id, id, &link));
            }
        }

        /// <summary>Like <see cref="Save"/>, with every agent's pose, options and order too.</summary>
        public byte[] SaveGame(byte[] extra = null) => Collect<byte>((bytes, count) =>
        {
            fixed (byte* buffer = bytes.Items, first = extra)
                return Native.worldnav_save_game_bytes(Id, first, Native.Count(extra), buffer, bytes.Capacity, count);
        });

        /// <summary>
        /// Loads a save of either kind, and commits. If it has agents, they replace the present ones:
        /// get each by its saved handle from <see cref="FindAgent"/>, and drop the earlier objects.
        /// </summary>
        public LoadedGame LoadGame(byte[] save)
        {
            LoadedGame loaded;
            fixed (byte* bytes = save)
                Check(Native.worldnav_load_game_bytes(Id, bytes, Native.Count(save), &loaded));
            if (loaded.HasAgents)
                EnrolAnew();
            return loaded;
        }
    }
}
