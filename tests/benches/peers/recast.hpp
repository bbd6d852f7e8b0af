// What detour.cpp and detour_level.cpp share.

#pragma once

#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <Recast.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

constexpr int kMaxNodes = 65535;
constexpr int kPolyAndTileBits = 22;

using Vector = std::array<float, 3>;
template <class T> using Owned = std::unique_ptr<T, void (*)(T *)>;

struct Pair {
  Vector from;
  Vector to;
};

inline void require(bool ok, const char *step) {
  if (!ok) {
    throw std::runtime_error(std::string(step) + " failed");
  }
}

template <class Work> double micros(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values.at(values.size() / 2);
}

// Makes room for `tiles` square tiles, and leaves the other bits of a reference to their polygons.
inline void layOut(dtNavMesh &mesh, const Vector &origin, float side, int tiles) {
  dtNavMeshParams layout{};
  std::copy(origin.begin(), origin.end(), layout.orig);
  layout.tileWidth = layout.tileHeight = side;
  for (layout.maxTiles = 1; layout.maxTiles < tiles;) {
    layout.maxTiles *= 2;
  }
  layout.maxPolys = (1 << kPolyAndTileBits) / layout.maxTiles;
  require(dtStatusSucceed(mesh.init(&layout)), "navmesh");
}

// Adds `polygons` to the mesh, and returns their bytes. `tile` brings the place, body and details.
inline int addTile(rcPolyMesh &polygons, dtNavMeshCreateParams tile, dtNavMesh &mesh) {
  std::fill_n(polygons.flags, polygons.npolys, 1);
  tile.verts = polygons.verts;
  tile.vertCount = polygons.nverts;
  tile.polys = polygons.polys;
  tile.polyAreas = polygons.areas;
  tile.polyFlags = polygons.flags;
  tile.polyCount = polygons.npolys;
  tile.nvp = polygons.nvp;
  tile.cs = polygons.cs;
  tile.ch = polygons.ch;
  std::copy_n(polygons.bmin, 3, tile.bmin);
  std::copy_n(polygons.bmax, 3, tile.bmax);
  tile.buildBvTree = true;
  unsigned char *data = nullptr;
  int size = 0;
  if (dtCreateNavMeshData(&tile, &data, &size)) {
    require(dtStatusSucceed(mesh.addTile(data, size, DT_TILE_FREE_DATA, 0, nullptr)), "adding a tile");
  }
  return size;
}
