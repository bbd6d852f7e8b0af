namespace WorldNav
{
    public sealed unsafe partial class World
    {
        /// <summary>Sends agents to places of their own round a point, or in a formation. Give it once.</summary>
        public void GoTogether(AgentId[] ids, GroupOrder order)
        {
            fixed (AgentId* first = ids)
                Check(Native.worldnav_agents_go_together(Id, first, Native.Count(ids), &order));
        }

        /// <summary>Adds a flow field that leads to a point, for bodies that the game moves itself.</summary>
        public FieldId AddField(Vec3 to, byte profile = 0)
        {
            FieldId field;
            Check(Native.worldnav_field_add(Id, to, profile, &field));
            return field;
        }

        /// <summary>Which way a field leads at a point. The first sample far from its goal searches.</summary>
        public Flow Sample(FieldId field, Vec3 at)
        {
            Flow flow;
            Check(Native.worldnav_field_sample(Id, field, at, &flow));
            return flow;
        }

        /// <summary>Removes a flow field.</summary>
        public void Remove(FieldId field) => Check(Native.worldnav_field_remove(Id, field));
    }
}
