// Builds a model from a file of rows, runs the component twice on its root, and prints the result.
// A row is a name, its parent's row, a position, a rotation, a scale and, for a mesh, its bounds.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using UnityEngine;

static class Player
{
    static string Text(Vector3 v) => $"{v.x} {v.y} {v.z}";

    static void Main(string[] arguments)
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        var nodes = new List<Transform>();
        foreach (string[] row in File.ReadLines(arguments[0]).Select(line => line.Split('\t')))
        {
            float[] n = row.Skip(2).Select(float.Parse).ToArray();
            Transform node = new GameObject(row[0]).transform;
            if (nodes.Count > 0) node.SetParent(nodes[int.Parse(row[1])], false);
            node.localPosition = new Vector3(n[0], n[1], n[2]);
            node.localRotation = new Quaternion(n[3], n[4], n[5], n[6]);
            node.localScale = new Vector3(n[7], n[8], n[9]);
            nodes.Add(node);
            if (n.Length == 10) continue;
            var bounds = new Bounds { center = new Vector3(n[10], n[11], n[12]), size = new Vector3(n[13], n[14], n[15]) };
            node.gameObject.AddComponent<MeshFilter>().sharedMesh = new Mesh { bounds = bounds };
            node.gameObject.AddComponent<MeshRenderer>();
        }
        var component = nodes[0].gameObject.AddComponent<HitchpointPoints>();
        component.attachments = new TextAsset { text = File.ReadAllText(arguments[1]) };
        component.Build();
        component.Build();
        var data = component.data;
        var bodies = data.bodies.Concat(data.characters ?? new HitchpointPoints.Body[0]);
        var points = bodies.SelectMany(body => body.sockets.Concat(body.seats).Concat(body.grab_points));
        foreach (var point in points.Concat(data.bone_points).Where(each => each.transform != null))
        {
            var axes = new[] { Vector3.right, Vector3.up, Vector3.forward }.Select(each => Text(point.Rotation * each));
            Console.WriteLine($"point\t{point.name}\t{string.Join(" ", axes)} {Text(point.transform.position)}");
            Console.WriteLine($"limits\t{point.name}\t{point.max_force} {point.max_torque} {point.hinge_limits?.Length ?? 0}");
        }
        Console.WriteLine($"added\t{nodes[0].GetComponentsInChildren<Transform>(true).Length - nodes.Count}");
        foreach (Collider each in nodes[0].GetComponentsInChildren<Collider>(true))
        {
            var fields = each.GetType().GetFields().Where(field => field.FieldType.IsValueType).Select(field => field.GetValue(each));
            var numbers = fields.Select(value => value is Vector3 ? Text((Vector3)value) : Convert.ToSingle(value).ToString());
            if (each.GetComponent<MeshRenderer>().enabled) throw new Exception(each.name + " is drawn");
            Console.WriteLine($"collider\t{each.name} {each.GetType().Name}\t{string.Join(" ", numbers)}");
        }
    }
}
