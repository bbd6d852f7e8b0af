using System;
using System.Collections.Generic;
using System.Linq;
using UnityEditor;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace WorldNav
{
    /// <summary>Exports the terrains and the fixed colliders of the loaded scenes, for <c>worldnav bake</c>.</summary>
    public sealed class ExportWizard : ScriptableWizard
    {
        [Min(0.01f)]
        public float cellSize = 0.5f;

        public LayerMask layers = ~0;
        public float agentRadius = 0.4f;
        public float agentHeight = 1.8f;
        public float maxSlope = 45;
        public float maxStep = 0.4f;

        [MenuItem("Tools/worldnav/Export Level")]
        private static void Begin() => DisplayWizard<ExportWizard>("Export Level", "Export");

        private static bool IsFixed(Collider collider) =>
            collider.enabled && !collider.isTrigger && collider.attachedRigidbody == null
            && collider.GetComponentInParent<NavAgent>() == null
            && collider.GetComponentInParent<NavObstacle>() == null
            && collider.GetComponent<NavSource>() == null;

        private static void Add(LevelExport export, Terrain terrain)
        {
            var data = terrain.terrainData;
            int samples = data.heightmapResolution, squares = data.holesResolution;
            export.AddTerrain(
                terrain.GetPosition().ToNav(), data.size.ToNav(),
                data.GetHeights(0, 0, samples, samples), data.GetHoles(0, 0, squares, squares));
        }

        private static void Add(LevelExport export, Collider collider)
        {
            var place = collider.transform;
            if (collider is BoxCollider box)
            {
                Func<Vector3, Vec3> half = axis => place.TransformVector(Vector3.Scale(axis, box.size) / 2).ToNav();
                var centre = place.TransformPoint(box.center).ToNav();
                export.AddBox(box.name, centre, half(Vector3.right), half(Vector3.up), half(Vector3.forward));
            }
            else if (collider is SphereCollider)
            {
                var bounds = collider.bounds;
                export.AddCapsule(collider.name, bounds.center.ToNav(), bounds.center.ToNav(), bounds.extents.x);
            }
            else if (collider is CapsuleCollider capsule)
            {
                int along = capsule.direction;
                Vector3 scale = place.lossyScale, axis = Vector3.zero, centre = place.TransformPoint(capsule.center);
                float radius = capsule.radius * Mathf.Max(Mathf.Abs(scale[(along + 1) % 3]), Mathf.Abs(scale[(along + 2) % 3]));
                axis[along] = Mathf.Max(0, capsule.height * Mathf.Abs(scale[along]) / 2 - radius);
                axis = place.rotation * axis;
                export.AddCapsule(capsule.name, (centre - axis).ToNav(), (centre + axis).ToNav(), radius);
            }
            else if (collider is MeshCollider shaped && shaped.sharedMesh != null)
            {
                var vertices = shaped.sharedMesh.vertices.Select(vertex => place.TransformPoint(vertex).ToNav()).ToArray();
                export.AddMesh(shaped.name, vertices, shaped.sharedMesh.triangles, place.localToWorldMatrix.determinant < 0);
            }
        }

        private IEnumerable<T> Find<T>() where T : Component =>
            Enumerable.Range(0, SceneManager.sceneCount).Select(SceneManager.GetSceneAt).Where(scene => scene.isLoaded)
                .SelectMany(scene => scene.GetRootGameObjects()).SelectMany(root => root.GetComponentsInChildren<T>())
                .Where(found => found.gameObject.activeInHierarchy && (layers.value >> found.gameObject.layer & 1) == 1);

        private void OnWizardCreate()
        {
            string folder = EditorUtility.SaveFolderPanel("Export Level", "", "level");
            if (string.IsNullOrEmpty(folder))
                return;
            Physics.SyncTransforms();
            var export = new LevelExport(folder, Math.Round(cellSize, 5));
            foreach (var terrain in Find<Terrain>().Where(found => found.terrainData != null))
                Add(export, terrain);
            foreach (var collider in Find<Collider>().Where(IsFixed))
                Add(export, collider);
            string level = export.Finish(SceneManager.GetActiveScene().name, agentRadius, agentHeight, maxSlope, maxStep);
            Debug.Log($"Exported. Now run: worldnav bake \"{level}\" -o \"{Application.streamingAssetsPath}/world\"");
        }
    }
}
