using System;
using System.Collections.Generic;

namespace WorldNav
{
    public sealed unsafe partial class World
    {
        private readonly Dictionary<ulong, Agent> agents = new Dictionary<ulong, Agent>();
        private bool agentsChanged;

        /// <summary>Every agent, as of the last update.</summary>
        public Results<AgentStatus> Agents { get; } = new Results<AgentStatus>();

        /// <summary>The defaults for an agent, in this world's units. Start from these.</summary>
        public AgentOptions DefaultAgent
        {
            get
            {
                AgentOptions options;
                Check(Native.worldnav_agent_options_init(Id, &options, (UIntPtr)sizeof(AgentOptions)));
                return options;
            }
        }

        /// <summary>Adds an agent on a cell's centre.</summary>
        public Agent Spawn(Cell at, AgentOptions options)
        {
            AgentId id;
            Check(Native.worldnav_agent_spawn(Id, at, &options, &id));
            return Enrol(id, options);
        }

        /// <summary>The agent that a handle names; null if there is none.</summary>
        public Agent FindAgent(AgentId id) => agents.TryGetValue(id.Bits, out var agent) ? agent : null;

        /// <summary>Removes an agent.</summary>
        public void Remove(Agent agent)
        {
            Check(Native.worldnav_agent_remove(Id, Own(agent)));
            agents.Remove(agent.Id.Bits);
            agent.Index = int.MaxValue;
            agentsChanged = true;
        }

        /// <summary>Sends each agent to its goal, in one call.</summary>
        public void Send(AgentId[] ids, Cell[] goals)
        {
            fixed (AgentId* first = ids)
            fixed (Cell* cells = goals)
                Check(Native.worldnav_agents_send(Id, first, cells, SameLength(ids, goals)));
        }

        /// <summary>Sends agents to places of their own round one cell.</summary>
        public void SendGroup(AgentId[] ids, Cell to)
        {
            fixed (AgentId* first = ids)
                Check(Native.worldnav_agents_send_group(Id, first, (UIntPtr)ids.Length, to));
        }

        /// <summary>Tells where physics has moved the feet of external agents, in one call.</summary>
        public void Report(AgentId[] ids, Vec3[] positions)
        {
            fixed (AgentId* first = ids)
            fixed (Vec3* feet = positions)
                Check(Native.worldnav_agents_report(Id, first, feet, SameLength(ids, positions)));
        }

        internal AgentId Own(Agent agent) =>
            agent.World == this ? agent.Id : throw new ArgumentException("the agent is another world's");

        private static UIntPtr SameLength(Array ids, Array values) =>
            ids.Length == values.Length ? (UIntPtr)ids.Length : throw new ArgumentException("the arrays differ in length");

        private Agent Enrol(AgentId id, AgentOptions options)
        {
            agentsChanged = true;
            return agents[id.Bits] = new Agent(this, id, options);
        }

        private void EnrolAnew()
        {
            foreach (var agent in agents.Values)
                agent.Index = int.MaxValue;
            agents.Clear();
            foreach (var pose in GetPoses())
            {
                AgentOptions options;
                Check(Native.worldnav_get_agent_options(Id, pose.Agent, &options, (UIntPtr)sizeof(AgentOptions)));
                Enrol(pose.Agent, options);
            }
            ReadAgents();
        }

        private void ReadAgents()
        {
            UIntPtr count;
            Status status;
            do
            {
                fixed (AgentStatus* buffer = Agents.Items)
                    status = Native.worldnav_get_agents(Id, buffer, Agents.Capacity, &count);
            } while (!Agents.Accept(status, count));

            // The order changes only when an agent comes or goes.
            for (int index = 0; agentsChanged && index < Agents.Count; index++)
                agents[Agents[index].Agent.Bits].Index = index;
            agentsChanged = false;
        }

        private void UpdateAgents()
        {
            ReadAgents();
            foreach (var happened in Events)
            {
                if (agents.TryGetValue(happened.Agent.Bits, out var agent))
                    agent.Raise(happened);
            }
        }
    }
}
