// Recast, Detour and DetourCrowd on a Moving AI map, for the benchmark beside this file.
//
// usage: detour routes|crowd MAP < pairs
// Each line of the input is "x y x y" in cells. Each line of the output is a name and a figure.
//
// The settings are those of Recast's tiled sample, with tiles of 64 cells and no erosion. Spans
// come straight from the grid, so Recast is spared the rasterising of triangles.

#include "recast.hpp"

#include <DetourCrowd.h>
#include <DetourNavMeshQuery.h>

#include <fstream>
#include <iostream>

namespace {

constexpr int kTile = 64;
constexpr int kBorder = 3;
constexpr int kHeadroom = 2;

using Rows = std::vector<std::string>;

Rows readMap(const std::string &path) {
  std::ifstream file(path);
  Rows rows;
  for (std::string line; std::getline(file, line);) {
    rows.push_back(line);
  }
  require(rows.size() > 4, "reading the map");
  return {rows.begin() + 4, rows.end()};
}

std::vector<Pair> readPairs() {
  std::vector<Pair> pairs;
  for (Pair pair{}; std::cin >> pair.from[0] >> pair.from[2] >> pair.to[0] >> pair.to[2];) {
    pairs.push_back({{pair.from[0] + 0.5F, 1, pair.from[2] + 0.5F}, {pair.to[0] + 0.5F, 1, pair.to[2] + 0.5F}});
  }
  return pairs;
}

// Builds one tile and puts it in place of the one that was there.
void buildTile(const Rows &rows, int column, int row, dtNavMesh &mesh) {
  rcContext context(false);
  const int side = kTile + 2 * kBorder;
  const int left = column * kTile - kBorder;
  const int top = row * kTile - kBorder;
  const Vector low{static_cast<float>(left), 0, static_cast<float>(top)};
  const Vector high{low[0] + side, 8, low[2] + side};
  const Owned<rcHeightfield> field(rcAllocHeightfield(), rcFreeHeightField);
  require(rcCreateHeightfield(&context, *field, side, side, low.data(), high.data(), 1, 1), "heightfield");
  for (int y = std::max(top, 0); y < std::min<int>(top + side, static_cast<int>(rows.size())); ++y) {
    for (int x = std::max(left, 0); x < std::min<int>(left + side, static_cast<int>(rows[y].size())); ++x) {
      if (rows[y][x] == '.') {
        require(rcAddSpan(&context, *field, x - left, y - top, 0, 1, RC_WALKABLE_AREA, 1), "span");
      }
    }
  }
  const Owned<rcCompactHeightfield> compact(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
  const Owned<rcContourSet> contours(rcAllocContourSet(), rcFreeContourSet);
  const Owned<rcPolyMesh> polygons(rcAllocPolyMesh(), rcFreePolyMesh);
  require(rcBuildCompactHeightfield(&context, kHeadroom, 1, *field, *compact), "compacting");
  require(rcBuildDistanceField(&context, *compact), "distance field");
  require(rcBuildRegions(&context, *compact, kBorder, 0, 400), "regions");
  require(rcBuildContours(&context, *compact, 1.3F, 40, *contours), "contours");
  mesh.removeTile(mesh.getTileRefAt(column, row, 0), nullptr, nullptr);
  if (contours->nconts == 0) {
    return;
  }
  require(rcBuildPolyMesh(&context, *contours, DT_VERTS_PER_POLYGON, *polygons), "polygons");

  dtNavMeshCreateParams tile{};
  tile.walkableHeight = kHeadroom;
  tile.walkableClimb = 1;
  tile.tileX = column;
  tile.tileY = row;
  addTile(*polygons, tile, mesh);
}

void bake(const Rows &rows, dtNavMesh &mesh) {
  const int columns = (static_cast<int>(rows[0].size()) + kTile - 1) / kTile;
  const int tiles = columns * ((static_cast<int>(rows.size()) + kTile - 1) / kTile);
  layOut(mesh, {}, kTile, tiles);
  for (int tile = 0; tile < tiles; ++tile) {
    buildTile(rows, tile % columns, tile / columns, mesh);
  }
}

dtPolyRef nearest(const dtNavMeshQuery &query, const Vector &at) {
  const Vector reach{2, 4, 2};
  const dtQueryFilter filter;
  dtPolyRef polygon = 0;
  query.findNearestPoly(at.data(), reach.data(), &filter, &polygon, nullptr);
  return polygon;
}

void routes(const Rows &rows, dtNavMesh &mesh, const std::vector<Pair> &pairs) {
  dtNavMeshQuery query;
  require(dtStatusSucceed(query.init(&mesh, kMaxNodes)), "query");
  const dtQueryFilter filter;
  std::vector<dtPolyRef> corridor(kMaxNodes);
  std::vector<Vector> corners(kMaxNodes);
  size_t whole = 0;
  std::vector<double> rounds(3);
  std::generate(rounds.begin(), rounds.end(), [&] {
    whole = 0;
    return micros([&] {
      for (const auto &[from, to] : pairs) {
        int length = 0;
        int turns = 0;
        const dtStatus status = query.findPath(nearest(query, from), nearest(query, to), from.data(), to.data(),
                                               &filter, corridor.data(), &length, kMaxNodes);
        query.findStraightPath(from.data(), to.data(), corridor.data(), length, corners[0].data(), nullptr,
                               nullptr, &turns, kMaxNodes);
        whole += status == DT_SUCCESS ? 1 : 0;
      }
    });
  });
  std::vector<double> tiles(pairs.size());
  std::transform(pairs.begin(), pairs.end(), tiles.begin(), [&](const Pair &pair) {
    const int column = static_cast<int>(pair.from[0]) / kTile;
    return micros([&] { buildTile(rows, column, static_cast<int>(pair.from[2]) / kTile, mesh); });
  });
  const auto count = static_cast<double>(pairs.size());
  std::cout << "route " << *std::min_element(rounds.begin(), rounds.end()) / count << '\n'
            << "whole " << static_cast<double>(whole) / count << '\n'
            << "tile " << median(tiles) << '\n';
}

void crowd(dtNavMesh &mesh, const std::vector<Pair> &pairs) {
  dtCrowd crowd;
  dtCrowdAgentParams agent{};
  agent.radius = 0.4F;
  agent.height = kHeadroom;
  agent.maxSpeed = 3;
  agent.maxAcceleration = 20;
  agent.collisionQueryRange = agent.radius * 12;
  agent.pathOptimizationRange = agent.radius * 30;
  agent.updateFlags = DT_CROWD_OBSTACLE_AVOIDANCE;
  require(crowd.init(static_cast<int>(pairs.size()), agent.radius, &mesh), "crowd");
  // The "medium" quality of the samples, which is cheaper than the library's default.
  dtObstacleAvoidanceParams avoidance = *crowd.getObstacleAvoidanceParams(0);
  avoidance.velBias = 0.5F;
  avoidance.adaptiveDivs = 5;
  avoidance.adaptiveRings = avoidance.adaptiveDepth = 2;
  crowd.setObstacleAvoidanceParams(0, &avoidance);
  for (const auto &[from, to] : pairs) {
    crowd.requestMoveTarget(crowd.addAgent(from.data(), &agent), nearest(*crowd.getNavMeshQuery(), to), to.data());
  }
  std::vector<double> ticks(300);
  std::generate(ticks.begin(), ticks.end(), [&] { return micros([&] { crowd.update(1.0F / 60, nullptr); }); });
  std::cout << "tick " << median(ticks) << '\n';
}

} // namespace

int main(int count, char **words) try {
  const std::vector<std::string> arguments(words, words + count);
  const Rows rows = readMap(arguments.at(2));
  const std::vector<Pair> pairs = readPairs();
  dtNavMesh mesh;
  std::cout << "bake " << micros([&] { bake(rows, mesh); }) << '\n';
  if (arguments[1] == "crowd") {
    crowd(mesh, pairs);
  } else {
    routes(rows, mesh, pairs);
  }
  return 0;
} catch (const std::exception &error) {
  std::cerr << "detour: " << error.what() << '\n';
  return 1;
}
