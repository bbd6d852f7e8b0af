// The few classes of Unity that the components use, so that those can be compiled and run here. They
// are written from Unity's manual, and prove nothing about Unity itself. A transform has no parent's
// motion and turns only round Y, and a CharacterController meets no walls.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z)
        {
            this.x = x;
            this.y = y;
            this.z = z;
        }

        public static Vector3 zero => default(Vector3);
        public static Vector3 one => new Vector3(1, 1, 1);
        public static Vector3 up => new Vector3(0, 1, 0);
        public static Vector3 left => new Vector3(-1, 0, 0);
        public static Vector3 right => new Vector3(1, 0, 0);
        public static Vector3 forward => new Vector3(0, 0, 1);
        public float magnitude => (float)Math.Sqrt(x * x + y * y + z * z);

        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator -(Vector3 a, Vector3 b) => a + b * -1;
        public static Vector3 operator *(Vector3 a, float by) => Scale(a, new Vector3(by, by, by));
        public static Vector3 operator /(Vector3 a, float by) => a * (1 / by);
        public static bool operator ==(Vector3 a, Vector3 b) => (a - b).magnitude < 1e-5;
        public static bool operator !=(Vector3 a, Vector3 b) => !(a == b);
        public static Vector3 Scale(Vector3 a, Vector3 b) => new Vector3(a.x * b.x, a.y * b.y, a.z * b.z);
        public static Vector3 Min(Vector3 a, Vector3 b) => new Vector3(Math.Min(a.x, b.x), Math.Min(a.y, b.y), Math.Min(a.z, b.z));
        public static Vector3 Max(Vector3 a, Vector3 b) => Min(a * -1, b * -1) * -1;
        public override bool Equals(object other) => other is Vector3 vector && vector == this;
        public override int GetHashCode() => 0;
        public override string ToString() => $"({x}; {y}; {z})";
    }

    public struct Quaternion
    {
        private double yaw;

        public static Quaternion LookRotation(Vector3 ahead) => new Quaternion { yaw = Math.Atan2(ahead.x, ahead.z) };

        public static Vector3 operator *(Quaternion turn, Vector3 v)
        {
            float cos = (float)Math.Cos(turn.yaw), sin = (float)Math.Sin(turn.yaw);
            return new Vector3(v.x * cos + v.z * sin, v.y, v.z * cos - v.x * sin);
        }
    }

    public class Object
    {
        public string name;
    }

    public enum PrimitiveType { Cube, Capsule }

    public class GameObject : Object
    {
        internal static readonly List<GameObject> All = new List<GameObject>();
        internal readonly List<Component> Components = new List<Component>();

        public GameObject(string name)
        {
            transform = new Transform { name = name, gameObject = this };
            All.Add(this);
        }

        public Transform transform { get; }
        public bool activeSelf { get; private set; } = true;

        public static GameObject CreatePrimitive(PrimitiveType type)
        {
            var made = new GameObject(type.ToString());
            if (type == PrimitiveType.Cube)
                made.AddComponent<BoxCollider>();
            return made;
        }

        public T AddComponent<T>() where T : Component
        {
            var component = Activator.CreateInstance<T>();
            component.gameObject = this;
            Components.Add(component);
            (component as Behaviour)?.Refresh();
            return component;
        }

        public void SetActive(bool value)
        {
            activeSelf = value;
            Components.OfType<Behaviour>().ToList().ForEach(behaviour => behaviour.Refresh());
        }
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }
        public Transform transform => gameObject.transform;

        public bool TryGetComponent<T>(out T found) where T : class => (found = gameObject.Components.OfType<T>().FirstOrDefault()) != null;
    }

    public class Transform : Component
    {
        public Vector3 position { get; set; }
        public Quaternion rotation { get; set; }
        public Vector3 localScale { get; set; } = Vector3.one;
        public Transform parent { get; set; }
        public Vector3 lossyScale => localScale;
        public Vector3 right => rotation * Vector3.right;
        public Vector3 forward => rotation * Vector3.forward;
        public Matrix4x4 localToWorldMatrix => new Matrix4x4 { determinant = localScale.x * localScale.y * localScale.z };

        public Vector3 TransformPoint(Vector3 point) => position + TransformVector(point);
        public Vector3 TransformVector(Vector3 vector) => rotation * Vector3.Scale(vector, localScale);
    }

    public class Behaviour : Component
    {
        private bool isEnabled = true, isRunning;

        public bool enabled
        {
            get => isEnabled;
            set
            {
                isEnabled = value;
                Refresh();
            }
        }

        internal void Refresh()
        {
            if (isRunning == (isEnabled && gameObject.activeSelf))
                return;
            isRunning = !isRunning;
            Message(isRunning ? "OnEnable" : "OnDisable")?.Invoke();
        }

        /// <summary>The method that Unity would call by this name, whatever its access.</summary>
        internal Action Message(string method)
        {
            for (var type = GetType(); type != null; type = type.BaseType)
            {
                var found = type.GetMethod(method, BindingFlags.Instance | BindingFlags.NonPublic | BindingFlags.DeclaredOnly);
                if (found != null)
                    return (Action)Delegate.CreateDelegate(typeof(Action), this, found);
            }
            return null;
        }
    }

    public class MonoBehaviour : Behaviour { }

    public class CharacterController : Behaviour
    {
        public void SimpleMove(Vector3 speed) => transform.position += speed * Time.deltaTime;
    }

    public class BoxCollider : Component
    {
        public Vector3 center { get; set; }
        public Vector3 size { get; set; } = Vector3.one;
    }

    public class Mesh : Object
    {
        public Vector3[] vertices { get; set; }
        public int[] triangles { get; set; }
        public bool isReadable => true;
    }

    public class MeshCollider : Component { public Mesh sharedMesh { get; set; } }
    public class MeshFilter : Component { public Mesh sharedMesh { get; set; } }

    public static class Debug
    {
        internal static readonly List<string> Messages = new List<string>();

        public static void LogWarning(object message, Object context) => Messages.Add(message.ToString());
        public static void LogError(object message, Object context) => Messages.Add(message.ToString());
        public static void LogException(Exception exception, Object context) => Messages.Add(exception.ToString());
    }

    public static class Gizmos
    {
        internal static int Lines;

        public static Color color { get; set; }
        public static Matrix4x4 matrix { get; set; }

        public static void DrawLine(Vector3 from, Vector3 to) => Lines++;
        public static void DrawCube(Vector3 center, Vector3 size) { }
        public static void DrawWireCube(Vector3 center, Vector3 size) { }
        public static void DrawWireSphere(Vector3 center, float radius) { }
    }

    public static class Mathf
    {
        public const float Rad2Deg = (float)(180 / Math.PI);

        public static float Abs(float value) => Math.Abs(value);
        public static float Max(float a, float b) => Math.Max(a, b);
        public static float Atan2(float y, float x) => (float)Math.Atan2(y, x);
    }

    public static class Time { public static float deltaTime => 0.05f; }
    public static class Application { public static string streamingAssetsPath { get; internal set; } }
    public static class Physics { public static void SyncTransforms() { } }
    public struct Matrix4x4 { public float determinant { get; internal set; } }
    public struct Color { }

    public struct Color32
    {
        public Color32(byte r, byte g, byte b, byte a) { }

        public static implicit operator Color(Color32 color) => default(Color);
    }

    public sealed class AddComponentMenu : Attribute { public AddComponentMenu(string menuName) { } }
    public sealed class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
    public sealed class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }
    public sealed class HeaderAttribute : Attribute { public HeaderAttribute(string header) { } }
    public sealed class MinAttribute : Attribute { public MinAttribute(float min) { } }
    public sealed class RangeAttribute : Attribute { public RangeAttribute(float min, float max) { } }
}

namespace UnityEngine.AI
{
    public class NavMeshAgent : Behaviour
    {
        public bool isOnNavMesh => true;

        public void SetDestination(Vector3 target) { }
        public void ResetPath() { }
        public void Warp(Vector3 position) => transform.position = position;
    }
}
