using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace WorldNav
{
    internal enum PartKind : byte
    {
        /// <summary>A load leaves it alone.</summary>
        Unsaved,
        Agent,
        Volume,
        Link,
        Source,
    }

    /// <summary>What a component holds in the world.</summary>
    internal readonly struct SavedPart
    {
        public readonly PartKind Kind;
        public readonly ulong Bits;

        public SavedPart(PartKind kind, ulong bits)
        {
            Kind = kind;
            Bits = bits;
        }
    }

    /// <summary>A save of the world, whose extra bytes say which of its handles were the components'.</summary>
    internal static class SceneSave
    {
        private const string Mark = "worldnav components 1";

        public static byte[] Write(World world, IEnumerable<NavPart> parts)
        {
            var list = new MemoryStream();
            var writer = new BinaryWriter(list);
            var names = new HashSet<string>();
            writer.Write(Mark);
            foreach (var part in parts)
            {
                string name = (part as NavAgent)?.SaveName ?? "";
                if (part is NavAgent && !names.Add(name))
                    throw new InvalidOperationException($"two Nav Agents would be saved as \"{name}\"; give each a saveName");
                writer.Write(name);
                writer.Write((byte)part.Saved.Kind);
                writer.Write(part.Saved.Bits);
            }
            return world.SaveGame(list.ToArray());
        }

        /// <summary>
        /// Agents go back to their characters. All else that components held is taken out, and added
        /// anew by the components that there are now.
        /// </summary>
        public static LoadedGame Read(World world, IEnumerable<NavPart> parts, byte[] save)
        {
            var loaded = world.LoadGame(save);
            var agents = new Dictionary<string, Agent>();
            foreach (var entry in ReadList(world.GetLoadedExtra()))
            {
                var saved = entry.Value;
                if (saved.Kind != PartKind.Agent)
                    Remove(world, saved);
                else if (world.FindAgent(new AgentId { Bits = saved.Bits }) is Agent agent)
                    agents[entry.Key] = agent;
            }
            foreach (var part in parts.Where(part => loaded.HasAgents || !(part is NavAgent)))
            {
                if (part is NavAgent character && agents.TryGetValue(character.SaveName, out var agent))
                {
                    agents.Remove(character.SaveName);
                    character.Adopt(agent);
                }
                else
                {
                    part.EnterAnew();
                }
            }
            foreach (var unclaimed in agents.Values)
                world.Remove(unclaimed);
            return loaded;
        }

        private static IEnumerable<KeyValuePair<string, SavedPart>> ReadList(byte[] extra)
        {
            // A save that was made without the components has no list.
            if (!extra.Skip(1).Take(Mark.Length).SequenceEqual(Mark.Select(letter => (byte)letter)))
                yield break;
            var reader = new BinaryReader(new MemoryStream(extra));
            reader.ReadString();
            while (reader.BaseStream.Position < extra.Length)
            {
                string name = reader.ReadString();
                yield return new KeyValuePair<string, SavedPart>(name, new SavedPart((PartKind)reader.ReadByte(), reader.ReadUInt64()));
            }
        }

        private static void Remove(World world, SavedPart saved)
        {
            try
            {
                if (saved.Kind == PartKind.Volume)
                    world.Remove(new ObstacleId { Bits = saved.Bits });
                else if (saved.Kind == PartKind.Link)
                    world.Remove(new LinkId { Bits = saved.Bits });
                else if (saved.Kind == PartKind.Source)
                    world.Remove(new SourceId { Bits = saved.Bits });
            }
            catch (WorldNavException refusal) when (refusal.Status == Status.StaleHandle)
            {
                // It didn't fit this bake, and the load has left it out.
            }
        }
    }
}
