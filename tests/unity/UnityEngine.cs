// A stand-in for the part of Unity that our component uses, as Unity's manual describes it.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text.RegularExpressions;

namespace UnityEngine
{
    public class ContextMenu : Attribute { public ContextMenu(string itemName) {} }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) {} }
    public class SerializeField : Attribute {}
    public class HideInInspector : Attribute {}

    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public static Vector3 one => new Vector3(1, 1, 1);
        public static Vector3 right => new Vector3(1, 0, 0);
        public static Vector3 up => new Vector3(0, 1, 0);
        public static Vector3 forward => new Vector3(0, 0, 1);
        public float magnitude => (float)Math.Sqrt(x * x + y * y + z * z);
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator -(Vector3 a, Vector3 b) => a + b * -1;
        public static Vector3 operator *(Vector3 a, float d) => new Vector3(a.x * d, a.y * d, a.z * d);
        public static Vector3 operator /(Vector3 a, float d) => a * (1 / d);
        public static Vector3 Scale(Vector3 a, Vector3 b) => new Vector3(a.x * b.x, a.y * b.y, a.z * b.z);
        public static Vector3 Cross(Vector3 a, Vector3 b) =>
            new Vector3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
    }

    public struct Quaternion
    {
        public float x, y, z, w;
        public Quaternion(float x, float y, float z, float w) { this.x = x; this.y = y; this.z = z; this.w = w; }
        Quaternion(Vector3 v, float w) : this(v.x, v.y, v.z, w) {}
        Vector3 Axis => new Vector3(x, y, z);
        public static Quaternion identity => new Quaternion(0, 0, 0, 1);
        public static Quaternion Inverse(Quaternion q) => new Quaternion(q.Axis * -1, q.w);
        public static Quaternion operator *(Quaternion a, Quaternion b) => new Quaternion(
            b.Axis * a.w + a.Axis * b.w + Vector3.Cross(a.Axis, b.Axis), a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z);
        public static Vector3 operator *(Quaternion q, Vector3 v) => (q * new Quaternion(v, 0) * Inverse(q)).Axis;

        public static Quaternion LookRotation(Vector3 forward, Vector3 upwards)
        {
            Vector3 c = forward / forward.magnitude, a = Vector3.Cross(upwards, c);
            a = a / a.magnitude;
            Vector3 b = Vector3.Cross(c, a);
            // Each is the answer times one of its own components, so the longest is the most exact.
            Quaternion q = new[] {
                new Quaternion(1 + a.x - b.y - c.z, b.x + a.y, c.x + a.z, b.z - c.y),
                new Quaternion(b.x + a.y, 1 - a.x + b.y - c.z, c.y + b.z, c.x - a.z),
                new Quaternion(c.x + a.z, c.y + b.z, 1 - a.x - b.y + c.z, a.y - b.x),
                new Quaternion(b.z - c.y, c.x - a.z, a.y - b.x, 1 + a.x + b.y + c.z),
            }.OrderBy(each => -(each * Inverse(each)).w).First();
            float length = (float)Math.Sqrt((q * Inverse(q)).w);
            return new Quaternion(q.Axis / length, q.w / length);
        }
    }

    public struct Bounds { public Vector3 center, size; }
    public class Object { public virtual string name { get; set; } }
    public class TextAsset : Object { public string text; }
    public class Mesh : Object { public Bounds bounds; }

    public class GameObject : Object
    {
        internal readonly List<Component> components = new List<Component>();
        public readonly Transform transform;
        public GameObject(string name) { this.name = name; transform = AddComponent<Transform>(); }

        public T AddComponent<T>() where T : Component
        {
            T added = Activator.CreateInstance<T>();
            added.gameObject = this;
            components.Add(added);
            return added;
        }
    }

    public class Component : Object
    {
        public GameObject gameObject;
        public Transform transform => gameObject.transform;
        public override string name => gameObject.name;
        public T GetComponent<T>() => gameObject.components.OfType<T>().FirstOrDefault();
        public T[] GetComponentsInChildren<T>(bool includeInactive) => gameObject.components.OfType<T>()
            .Concat(transform.Cast<Transform>().SelectMany(each => each.GetComponentsInChildren<T>(true))).ToArray();
    }

    public class MonoBehaviour : Component {}
    public class MeshFilter : Component { public Mesh sharedMesh; }
    public class MeshRenderer : Component { public bool enabled = true; }
    public class Collider : Component {}
    public class BoxCollider : Collider { public Vector3 center, size; }
    public class SphereCollider : Collider { public Vector3 center; public float radius; }
    public class CapsuleCollider : Collider { public Vector3 center; public float radius, height; public int direction; }
    public class MeshCollider : Collider { public Mesh sharedMesh; public bool convex; }

    public class Transform : Component, IEnumerable
    {
        readonly List<Transform> children = new List<Transform>();
        public Transform parent { get; private set; }
        public Vector3 localPosition, localScale = Vector3.one;
        public Quaternion localRotation = Quaternion.identity;
        public Vector3 position => parent == null ? localPosition : parent.TransformPoint(localPosition);
        public Quaternion rotation => parent == null ? localRotation : parent.rotation * localRotation;
        public Vector3 lossyScale => new Vector3(
            TransformVector(Vector3.right).magnitude, TransformVector(Vector3.up).magnitude, TransformVector(Vector3.forward).magnitude);
        public int childCount => children.Count;
        public IEnumerator GetEnumerator() => children.GetEnumerator();
        public Vector3 TransformPoint(Vector3 point) => position + TransformVector(point);

        public Vector3 TransformVector(Vector3 vector)
        {
            vector = localRotation * Vector3.Scale(localScale, vector);
            return parent == null ? vector : parent.TransformVector(vector);
        }

        public Vector3 InverseTransformPoint(Vector3 point)
        {
            point = Quaternion.Inverse(localRotation) * ((parent == null ? point : parent.InverseTransformPoint(point)) - localPosition);
            return new Vector3(point.x / localScale.x, point.y / localScale.y, point.z / localScale.z);
        }

        public void SetParent(Transform parent, bool worldPositionStays)
        {
            if (worldPositionStays || this.parent != null) throw new NotSupportedException();
            this.parent = parent;
            parent.children.Add(this);
        }

        public void SetPositionAndRotation(Vector3 position, Quaternion rotation)
        {
            localPosition = parent.InverseTransformPoint(position);
            localRotation = Quaternion.Inverse(parent.rotation) * rotation;
        }
    }

    public static class Debug
    {
        public static void LogWarning(object message, Object context) { Console.WriteLine("warning\t" + message); }
        public static void LogError(object message, Object context) { Console.WriteLine("error\t" + message); }
    }

    // It fills public fields by name, and skips other keys. A null gives zero, or something empty.
    public static class JsonUtility
    {
        public static T FromJson<T>(string json)
        {
            var tokens = Regex.Matches(json, @"""(?:[^""\\]|\\.)*""|[\w.+-]+|[{}\[\]]").Cast<Match>();
            return (T)Read(new Queue<string>(tokens.Select(each => each.Value)), typeof(T));
        }

        static object Read(Queue<string> tokens, Type type)
        {
            string token = tokens.Dequeue();
            if (token == "[")
            {
                var items = new ArrayList();
                while (tokens.Peek() != "]") items.Add(Read(tokens, type?.GetElementType()));
                tokens.Dequeue();
                return type == null ? null : items.ToArray(type.GetElementType());
            }
            if (token == "{")
            {
                object made = type == null ? null : Activator.CreateInstance(type);
                while ((token = tokens.Dequeue()) != "}")
                {
                    var field = type?.GetField(token.Trim('"'));
                    object value = Read(tokens, field?.FieldType);
                    field?.SetValue(made, value);
                }
                return made;
            }
            if (type == null) return null;
            if (type == typeof(string)) return token == "null" ? "" : Regex.Unescape(token.Substring(1, token.Length - 2));
            if (token == "null") return type.IsArray ? Array.CreateInstance(type.GetElementType(), 0) : Activator.CreateInstance(type);
            return Convert.ChangeType(token, type, CultureInfo.InvariantCulture);
        }
    }
}
