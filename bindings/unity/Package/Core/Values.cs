using System;

namespace WorldNav
{
    public partial struct Vec3
    {
        /// <summary>A vector from its parts.</summary>
        public Vec3(double x, double y, double z)
        {
            X = x;
            Y = y;
            Z = z;
        }

        /// <summary>Its length.</summary>
        public double Length => Math.Sqrt(Dot(this));

        /// <summary>The sum.</summary>
        public static Vec3 operator +(Vec3 a, Vec3 b) => new Vec3(a.X + b.X, a.Y + b.Y, a.Z + b.Z);

        /// <summary>The difference.</summary>
        public static Vec3 operator -(Vec3 a, Vec3 b) => new Vec3(a.X - b.X, a.Y - b.Y, a.Z - b.Z);

        /// <summary>A multiple.</summary>
        public static Vec3 operator *(Vec3 a, double by) => new Vec3(a.X * by, a.Y * by, a.Z * by);

        internal double Dot(Vec3 b) => X * b.X + Y * b.Y + Z * b.Z;

        internal Vec3 Cross(Vec3 b) => new Vec3(Y * b.Z - Z * b.Y, Z * b.X - X * b.Z, X * b.Y - Y * b.X);
    }

    public partial struct Cell
    {
        /// <summary>A cell from its column, row and layer.</summary>
        public Cell(int x, int y, int layer = 0)
        {
            X = x;
            Y = y;
            Layer = layer;
        }
    }

    public partial struct Area
    {
        /// <summary>The cell inside that is nearest to another.</summary>
        public Cell Nearest(Cell cell) =>
            new Cell(Math.Min(Math.Max(cell.X, X0), X1), Math.Min(Math.Max(cell.Y, Y0), Y1), cell.Layer);
    }

    public unsafe partial struct WorldOptions
    {
        /// <summary>The defaults. Start from these.</summary>
        public static WorldOptions Default
        {
            get
            {
                WorldOptions options;
                Native.Check(Native.worldnav_world_options_init(&options, (UIntPtr)sizeof(WorldOptions)));
                return options;
            }
        }
    }

    public unsafe partial struct RouteOptions
    {
        /// <summary>The defaults. Start from these.</summary>
        public static RouteOptions Default
        {
            get
            {
                RouteOptions options;
                Native.Check(Native.worldnav_route_options_init(&options, (UIntPtr)sizeof(RouteOptions)));
                return options;
            }
        }
    }

    public unsafe partial struct ObstacleOptions
    {
        /// <summary>The defaults. Start from these.</summary>
        public static ObstacleOptions Default
        {
            get
            {
                ObstacleOptions options;
                Native.Check(Native.worldnav_obstacle_options_init(&options, (UIntPtr)sizeof(ObstacleOptions)));
                return options;
            }
        }
    }

    public unsafe partial struct LinkOptions
    {
        /// <summary>The defaults. Start from these.</summary>
        public static LinkOptions Default
        {
            get
            {
                LinkOptions options;
                Native.Check(Native.worldnav_link_options_init(&options, (UIntPtr)sizeof(LinkOptions)));
                return options;
            }
        }
    }

    public unsafe partial struct DrawOptions
    {
        /// <summary>The defaults. Start from these.</summary>
        public static DrawOptions Default
        {
            get
            {
                DrawOptions options;
                Native.Check(Native.worldnav_draw_options_init(&options, (UIntPtr)sizeof(DrawOptions)));
                return options;
            }
        }
    }

    public unsafe partial struct Order
    {
        /// <summary>The defaults. Start from these.</summary>
        public static Order Default
        {
            get
            {
                Order value;
                Native.Check(Native.worldnav_order_init(&value, (UIntPtr)sizeof(Order)));
                return value;
            }
        }
    }

    public unsafe partial struct PointLink
    {
        /// <summary>The defaults. Start from these.</summary>
        public static PointLink Default
        {
            get
            {
                PointLink value;
                Native.Check(Native.worldnav_point_link_init(&value, (UIntPtr)sizeof(PointLink)));
                return value;
            }
        }
    }

    public unsafe partial struct Query
    {
        /// <summary>The defaults. Start from these.</summary>
        public static Query Default
        {
            get
            {
                Query value;
                Native.Check(Native.worldnav_query_init(&value, (UIntPtr)sizeof(Query)));
                return value;
            }
        }

        /// <summary>The default query of a kind, about one point or two.</summary>
        public static Query Of(QueryKind kind, Vec3 from, Vec3 to = default(Vec3))
        {
            var query = Default;
            query.Kind = kind;
            query.From = from;
            query.To = to;
            return query;
        }
    }

    public unsafe partial struct VolumeOptions
    {
        /// <summary>The defaults. Start from these.</summary>
        public static VolumeOptions Default
        {
            get
            {
                VolumeOptions value;
                Native.Check(Native.worldnav_volume_options_init(&value, (UIntPtr)sizeof(VolumeOptions)));
                return value;
            }
        }

        internal VolumeOptions With(byte* name, Vec3* points, UIntPtr pointCount)
        {
            Name = name;
            Points = points;
            PointCount = pointCount;
            return this;
        }
    }

    public unsafe partial struct EmptyWorld
    {
        /// <summary>The defaults. Start from these.</summary>
        public static EmptyWorld Default
        {
            get
            {
                EmptyWorld value;
                Native.Check(Native.worldnav_empty_world_init(&value, (UIntPtr)sizeof(EmptyWorld)));
                return value;
            }
        }
    }

    public unsafe partial struct SourceOptions
    {
        /// <summary>The defaults. Start from these.</summary>
        public static SourceOptions Default
        {
            get
            {
                SourceOptions value;
                Native.Check(Native.worldnav_source_options_init(&value, (UIntPtr)sizeof(SourceOptions)));
                return value;
            }
        }

        /// <summary>The defaults, with the geometry's origin at a position.</summary>
        public static SourceOptions At(Vec3 position)
        {
            var options = Default;
            options.Position = position;
            return options;
        }

        internal SourceOptions With(Geometry geometry, byte* terrain)
        {
            Geometry = geometry.Id;
            Terrain = terrain;
            return this;
        }
    }

    public unsafe partial struct GroupOrder
    {
        /// <summary>The defaults. Start from these.</summary>
        public static GroupOrder Default
        {
            get
            {
                GroupOrder value;
                Native.Check(Native.worldnav_group_order_init(&value, (UIntPtr)sizeof(GroupOrder)));
                return value;
            }
        }
    }
}
