// Recast and Detour on the triangles of a 3D level, for the benchmark beside this file.
//
// usage: detour_level [HEIGHTS.r16 RELIEF] [MESH.obj]... < pairs
// The heightfield is square, with a sample a metre from the origin; RELIEF is the height of the
// largest sample. Y is up. Each line of the input is "x y z x y z". Each line of the output is a name
// and figures: "bake" and "tile" in microseconds, "bytes", and for each pair "path", whether it was
// found, its length on the map and its microseconds.
//
// The settings are those of Recast's tiled sample, but for voxels that are fine enough for doors of 1 m.

#include "recast.hpp"

#include <DetourNavMeshQuery.h>

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <limits>
#include <sstream>

namespace {

// The body, in metres and degrees.
constexpr float kRadius = 0.3F;
constexpr float kHeight = 1.8F;
constexpr float kStep = 0.4F;
constexpr float kSlope = 40;

// A voxel in metres, and the body in voxels.
constexpr float kCell = 0.15F;
constexpr float kCellHeight = 0.1F;
constexpr int kErosion = 2;
constexpr int kHeadroom = 18;
constexpr int kClimb = 4;
constexpr int kBorder = kErosion + 3;

// Large tiles make the quickest searches, and small ones the quickest changes.
constexpr int kSearchedTile = 256;
constexpr int kRebuiltTile = 128;
constexpr size_t kRebuilds = 50;
constexpr int kRounds = 5;

struct Geometry {
  std::vector<Vector> vertices;
  std::vector<std::array<int, 3>> triangles;
};

void readHeights(const std::string &path, float relief, Geometry &geometry) {
  std::vector<uint16_t> samples(std::filesystem::file_size(path) / 2);
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char *>(samples.data()), static_cast<std::streamsize>(samples.size() * 2));
  require(file.good(), "reading the heights");
  const int side = static_cast<int>(std::sqrt(samples.size()));
  for (int z = 0; z < side; ++z) {
    for (int x = 0; x < side; ++x) {
      const int here = static_cast<int>(geometry.vertices.size());
      const float height = static_cast<float>(samples[z * side + x]) * relief / UINT16_MAX;
      geometry.vertices.push_back({static_cast<float>(x), height, static_cast<float>(z)});
      if (x + 1 < side && z + 1 < side) {
        geometry.triangles.push_back({here, here + side, here + side + 1});
        geometry.triangles.push_back({here, here + side + 1, here + 1});
      }
    }
  }
}

void readMesh(const std::string &path, Geometry &geometry) {
  std::ifstream file(path);
  require(file.good(), "reading a mesh");
  const int before = static_cast<int>(geometry.vertices.size()) - 1;
  for (std::string line, word; std::getline(file, line);) {
    std::istringstream words(line);
    if (words >> word && word == "v") {
      Vector &vertex = geometry.vertices.emplace_back();
      words >> vertex[0] >> vertex[1] >> vertex[2];
    } else if (words && word == "f") {
      std::vector<int> corners;
      while (words >> word) {
        corners.push_back(before + std::stoi(word));
      }
      for (size_t last = 2; last < corners.size(); ++last) {
        geometry.triangles.push_back({corners[0], corners[last - 1], corners[last]});
      }
    }
  }
}

std::vector<Pair> readPairs() {
  std::vector<Pair> pairs;
  for (Pair p{}; std::cin >> p.from[0] >> p.from[1] >> p.from[2] >> p.to[0] >> p.to[1] >> p.to[2];) {
    pairs.push_back(p);
  }
  return pairs;
}

// A navmesh in tiles of one size, and the triangles that reach into each.
class Tiles {
public:
  Tiles(const Geometry &geometry, int side) : geometry(geometry), side(side) {
    require(!geometry.triangles.empty(), "finding triangles");
    rcCalcBounds(geometry.vertices[0].data(), static_cast<int>(geometry.vertices.size()), low.data(), high.data());
    columns = tileOf(high, 0) + 1;
    rows = tileOf(high, 2) + 1;
    bins.resize(static_cast<size_t>(columns) * rows);
    layOut(mesh, low, width(), columns * rows);
    for (const auto &triangle : geometry.triangles) {
      Vector least = geometry.vertices.at(triangle[0]);
      Vector most = least;
      for (const int corner : triangle) {
        rcVmin(least.data(), geometry.vertices.at(corner).data());
        rcVmax(most.data(), geometry.vertices.at(corner).data());
      }
      const int right = std::min(tileOf(most, 0, kBorder), columns - 1);
      const int bottom = std::min(tileOf(most, 2, kBorder), rows - 1);
      for (int row = tileOf(least, 2, -kBorder); row <= bottom; ++row) {
        for (int column = tileOf(least, 0, -kBorder); column <= right; ++column) {
          std::vector<int> &bin = bins[row * columns + column];
          bin.insert(bin.end(), triangle.begin(), triangle.end());
        }
      }
    }
  }

  // Builds every tile, and returns their bytes.
  size_t buildAll() {
    size_t bytes = 0;
    for (int tile = 0; tile < columns * rows; ++tile) {
      bytes += build(tile % columns, tile / columns);
    }
    return bytes;
  }

  void buildAt(const Vector &point) { build(tileOf(point, 0), tileOf(point, 2)); }

  // The tiles that the box between two points touches.
  void buildUnder(const Pair &box) {
    for (int row = tileOf(box.from, 2); row <= tileOf(box.to, 2); ++row) {
      for (int column = tileOf(box.from, 0); column <= tileOf(box.to, 0); ++column) {
        build(column, row);
      }
    }
  }

  dtNavMesh mesh;

private:
  [[nodiscard]] float width() const { return static_cast<float>(side) * kCell; }

  [[nodiscard]] int tileOf(const Vector &point, int axis, int cellsOn = 0) const {
    return static_cast<int>((point[axis] - low[axis] + static_cast<float>(cellsOn) * kCell) / width());
  }

  // The ground of one tile and its border where the body fits.
  void voxelise(int column, int row, rcCompactHeightfield &compact) {
    const std::vector<int> &bin = bins.at(row * columns + column);
    const int cells = side + 2 * kBorder;
    const Vector least{low[0] + static_cast<float>(column * side - kBorder) * kCell, low[1],
                       low[2] + static_cast<float>(row * side - kBorder) * kCell};
    const float across = static_cast<float>(cells) * kCell;
    const Vector most{least[0] + across, high[1], least[2] + across};
    const Owned<rcHeightfield> field(rcAllocHeightfield(), rcFreeHeightField);
    require(rcCreateHeightfield(&context, *field, cells, cells, least.data(), most.data(), kCell, kCellHeight),
            "heightfield");
    const float *vertices = geometry.vertices[0].data();
    const int vertexCount = static_cast<int>(geometry.vertices.size());
    const int count = static_cast<int>(bin.size() / 3);
    std::vector<unsigned char> areas(count);
    rcMarkWalkableTriangles(&context, kSlope, vertices, vertexCount, bin.data(), count, areas.data());
    require(rcRasterizeTriangles(&context, vertices, vertexCount, bin.data(), areas.data(), count, *field, kClimb),
            "rasterising");
    rcFilterLowHangingWalkableObstacles(&context, kClimb, *field);
    rcFilterLedgeSpans(&context, kHeadroom, kClimb, *field);
    rcFilterWalkableLowHeightSpans(&context, kHeadroom, *field);
    require(rcBuildCompactHeightfield(&context, kHeadroom, kClimb, *field, compact), "compacting");
    require(rcErodeWalkableArea(&context, kErosion, compact), "eroding");
  }

  // Builds one tile in place of the one that was there, and returns its bytes.
  int build(int column, int row) {
    const Owned<rcCompactHeightfield> compact(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    const Owned<rcContourSet> contours(rcAllocContourSet(), rcFreeContourSet);
    const Owned<rcPolyMesh> polygons(rcAllocPolyMesh(), rcFreePolyMesh);
    const Owned<rcPolyMeshDetail> detail(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
    voxelise(column, row, *compact);
    require(rcBuildDistanceField(&context, *compact), "distance field");
    require(rcBuildRegions(&context, *compact, kBorder, 8 * 8, 20 * 20), "regions");
    require(rcBuildContours(&context, *compact, 1.3F, static_cast<int>(12 / kCell), *contours), "contours");
    mesh.removeTile(mesh.getTileRefAt(column, row, 0), nullptr, nullptr);
    if (contours->nconts == 0) {
      return 0;
    }
    require(rcBuildPolyMesh(&context, *contours, DT_VERTS_PER_POLYGON, *polygons), "polygons");
    require(rcBuildPolyMeshDetail(&context, *polygons, *compact, 6 * kCell, kCellHeight, *detail), "details");

    dtNavMeshCreateParams tile{};
    tile.detailMeshes = detail->meshes;
    tile.detailVerts = detail->verts;
    tile.detailVertsCount = detail->nverts;
    tile.detailTris = detail->tris;
    tile.detailTriCount = detail->ntris;
    tile.walkableHeight = kHeight;
    tile.walkableRadius = kRadius;
    tile.walkableClimb = kStep;
    tile.tileX = column;
    tile.tileY = row;
    return addTile(*polygons, tile, mesh);
  }

  const Geometry &geometry;
  int side;
  int columns = 0;
  int rows = 0;
  Vector low{};
  Vector high{};
  std::vector<std::vector<int>> bins;
  rcContext context{false};
};

class Paths {
public:
  explicit Paths(const dtNavMesh &mesh) { require(dtStatusSucceed(query.init(&mesh, kMaxNodes)), "query"); }

  // Snaps both ends, searches and pulls the string. Returns whether the path reaches the goal.
  bool find(const Pair &pair) {
    const Vector reach{1, 1, 1};
    Pair ends{};
    dtPolyRef start = 0;
    dtPolyRef goal = 0;
    query.findNearestPoly(pair.from.data(), reach.data(), &filter, &start, ends.from.data());
    query.findNearestPoly(pair.to.data(), reach.data(), &filter, &goal, ends.to.data());
    int polygons = turns = 0;
    query.findPath(start, goal, ends.from.data(), ends.to.data(), &filter, corridor.data(), &polygons, kMaxNodes);
    query.findStraightPath(ends.from.data(), ends.to.data(), corridor.data(), polygons, corners[0].data(), nullptr,
                           nullptr, &turns, kMaxNodes);
    return polygons > 0 && corridor[polygons - 1] == goal;
  }

  // Of the last path, on the map.
  [[nodiscard]] double length() const {
    double sum = 0;
    for (int n = 1; n < turns; ++n) {
      sum += std::hypot(corners[n][0] - corners[n - 1][0], corners[n][2] - corners[n - 1][2]);
    }
    return sum;
  }

private:
  dtNavMeshQuery query;
  dtQueryFilter filter;
  std::vector<dtPolyRef> corridor = std::vector<dtPolyRef>(kMaxNodes);
  std::vector<Vector> corners = std::vector<Vector>(kMaxNodes);
  int turns = 0;
};

// A pair's time is its least in several rounds over them all.
void timePaths(const dtNavMesh &mesh, const std::vector<Pair> &pairs) {
  Paths paths(mesh);
  std::vector<double> best(pairs.size(), std::numeric_limits<double>::infinity());
  for (int round = 1; round <= kRounds; ++round) {
    for (size_t n = 0; n < pairs.size(); ++n) {
      bool found = false;
      best[n] = std::min(best[n], micros([&] { found = paths.find(pairs[n]); }));
      if (round == kRounds) {
        std::cout << "path " << found << ' ' << paths.length() << ' ' << best[n] << '\n';
      }
    }
  }
}

void timeRebuilds(const Geometry &geometry, const std::vector<Pair> &pairs) {
  Tiles tiles(geometry, kRebuiltTile);
  std::vector<double> times;
  for (size_t n = 0; n < kRebuilds; ++n) {
    const auto rebuild = [&] { tiles.buildAt(pairs.at(n * pairs.size() / kRebuilds).from); };
    times.push_back(std::min({micros(rebuild), micros(rebuild), micros(rebuild)}));
  }
  std::cout << "tile " << median(times) << '\n';
}

void timeBoxes(const Geometry &geometry, const std::vector<Pair> &boxes) {
  Tiles tiles(geometry, kRebuiltTile);
  std::vector<double> times;
  for (const Pair &box : boxes) {
    const auto rebuild = [&] { tiles.buildUnder(box); };
    times.push_back(std::min({micros(rebuild), micros(rebuild), micros(rebuild)}));
  }
  std::cout << "boxes " << median(times) << '\n';
}

} // namespace

int main(int count, char **words) try {
  const std::vector<std::string> arguments(words, words + count);
  const std::vector<Pair> pairs = readPairs();
  Geometry geometry;
  std::unique_ptr<Tiles> tiles;
  size_t bytes = 0;
  // Reading counts as baking, as it does for the product.
  const double bake = micros([&] {
    for (size_t n = 1; n < arguments.size(); ++n) {
      const std::string &path = arguments[n];
      if (std::filesystem::path(path).extension() == ".r16") {
        readHeights(path, std::stof(arguments.at(++n)), geometry);
      } else if (path != "--boxes") {
        readMesh(path, geometry);
      }
    }
    tiles = std::make_unique<Tiles>(geometry, kSearchedTile);
    bytes = tiles->buildAll();
  });
  std::cout.precision(9);
  std::cout << "bake " << bake << "\nbytes " << bytes << '\n';
  if (arguments.back() == "--boxes") {
    timeBoxes(geometry, pairs);
    return 0;
  }
  timePaths(tiles->mesh, pairs);
  timeRebuilds(geometry, pairs);
  return 0;
} catch (const std::exception &error) {
  std::cerr << "detour_level: " << error.what() << '\n';
  return 1;
}
