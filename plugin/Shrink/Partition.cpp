//===- Partition.cpp - Chooses what to stream in a block ------------------===//
//
// A tensor that crosses a cut exists whole whatever happens on either side, so
// the peak of each piece depends on that piece alone. Two shortest-path sweeps
// then suffice: one for the least peak, one for the fewest changes under it.
//
// Overlaps are the exception. A result lies below the tensor that it replaces,
// so a chain of them drifts down, and may span more than any peak:
//
//   input          [==========]
//   first        [====]
//   second  [=======]
//
//===----------------------------------------------------------------------===//

#include "Shrink/Partition.h"
#include "Support/Tensors.h"

using namespace mlir;
using namespace mlir::arena;
using namespace mlir::arena::shrink;

namespace {
/// One way to run the ops from `begin` to some position.
struct Piece {
  unsigned begin = 0;
  int64_t peak = 0;
  int64_t numChanged = 0;
  /// None for a single op or a layer.
  std::optional<Root> root;
  OpOperand *overwritten = nullptr;
  /// The tensor that the result overlaps, and how far below that it starts.
  Value replaced;
  int64_t lead = 0;
};

/// One way to run the first so many ops.
struct Path {
  Piece last;
  const Path *before = nullptr;
  int64_t peak = 0;
  int64_t numChanged = 0;
  /// The live end of a chain of overlaps, and the bytes that the chain spans.
  Value chainEnd;
  int64_t span = 0;
};

/// The best path to a position, and the one that leaves most room to drift.
struct Paths {
  std::optional<Path> best, narrowest;
};

using Cost = std::pair<int64_t, int64_t>;
} // namespace

static void forEachStream(const Profile &profile, Root root,
                          function_ref<void(const Piece &)> visit) {
  StreamBuilder builder(profile, root);
  do {
    if (!builder.isEfficient())
      continue;
    Piece piece{builder.getBegin(), builder.getPeak(), builder.getNumMembers(),
                root};
    visit(piece);
    if (Overlap overlap = builder.getOverlap(); overlap.bytes != 0) {
      piece.peak -= overlap.bytes;
      piece.replaced = overlap.tensor;
      piece.lead = overlap.lead;
      visit(piece);
    }
  } while (builder.grow());

  // Whether it pays to keep padded windows depends on the whole stream.
  if (builder.keepsPaddedWindow()) {
    assert(root.keepsPaddedWindows && "it keeps none unless it may");
    root.keepsPaddedWindows = false;
    forEachStream(profile, root, visit);
  }
}

static void forEachPieceEndingAt(const Profile &profile, unsigned position,
                                 function_ref<void(const Piece &)> visit) {
  const Profile::Step &step = profile.getSteps()[position];
  OpOperand *input = step.overwritable;
  visit({position, step.getPeak()});
  if (input)
    visit({position, step.getPeak() - step.newBytes, 1, std::nullopt, input,
           input->get()});
  if (step.layer) {
    unsigned begin = profile.getPosition(step.layer->start);
    int64_t liveIn = profile.getSteps()[begin].liveIn;
    visit({begin, liveIn + step.newBytes});
    if (input && input != step.layer->sums &&
        !isReadByReduction(*step.layer, input->get()))
      visit({begin, liveIn, 1, std::nullopt, input, input->get()});
  }
  for (Root root : getRoots(profile, position))
    forEachStream(profile, root, visit);
}

static Path extend(const Profile &profile, const Path &before,
                   const Piece &piece, unsigned position) {
  Path path{piece, &before, std::max(before.peak, piece.peak),
            before.numChanged + piece.numChanged};
  if (piece.replaced) {
    Value replaced = getViewedTensor(piece.replaced);
    path.chainEnd = profile.getSteps()[position].op->getResult(0);
    path.span = piece.lead + (replaced == before.chainEnd
                                  ? before.span
                                  : getTensorBytes(replaced.getType()));
    path.peak = std::max(path.peak, path.span);
  } else if (before.chainEnd &&
             profile.getLastUse(before.chainEnd) > position) {
    path.chainEnd = before.chainEnd;
    path.span = before.span;
  }
  return path;
}

/// Finds the paths to each position that cost least, of those within `limit`.
static std::vector<Paths> sweep(const Profile &profile, int64_t limit,
                                function_ref<Cost(const Path &)> getCost) {
  std::vector<Paths> paths(profile.getSteps().size() + 1);
  paths.front().best.emplace();
  for (unsigned position : llvm::seq<unsigned>(profile.getSteps().size())) {
    Paths &found = paths[position + 1];
    auto tryPath = [&](const std::optional<Path> &before, const Piece &piece) {
      if (!before)
        return;
      Path path = extend(profile, *before, piece, position);
      auto rank = [&](const Path &path) {
        return std::pair(path.span, getCost(path));
      };
      if (path.peak > limit)
        return;
      if (!found.best || getCost(path) < getCost(*found.best))
        found.best = path;
      if (!found.narrowest || rank(path) < rank(*found.narrowest))
        found.narrowest = path;
    };
    forEachPieceEndingAt(profile, position, [&](const Piece &piece) {
      if (piece.peak > limit)
        return;
      tryPath(paths[piece.begin].best, piece);
      tryPath(paths[piece.begin].narrowest, piece);
    });
  }
  return paths;
}

static std::vector<Paths> sweepForLeastPeak(const Profile &profile) {
  return sweep(profile, std::numeric_limits<int64_t>::max(),
               [](const Path &path) { return Cost(path.peak, path.span); });
}

int64_t arena::shrink::findLeastPeak(const Profile &profile) {
  return sweepForLeastPeak(profile).back().best->peak;
}

Partition arena::shrink::partitionBlock(const Profile &profile) {
  std::vector<Paths> lowest = sweepForLeastPeak(profile);
  Partition partition;
  partition.peak = lowest.back().best->peak;
  std::vector<Paths> simplest =
      sweep(profile, partition.peak, [](const Path &path) {
        return Cost(path.numChanged, path.last.peak);
      });

  // Two paths for each position may miss the way that the first sweep found.
  const Paths &end = simplest.back().best ? simplest.back() : lowest.back();
  for (const Path *path = &*end.best; path->before; path = path->before) {
    const Piece &piece = path->last;
    if (piece.root) {
      StreamBuilder builder(profile, *piece.root);
      while (builder.getBegin() != piece.begin)
        builder.grow();
      partition.streams.push_back(builder.getStream());
    } else if (piece.overwritten) {
      partition.overwritten.push_back(piece.overwritten);
    }
    if (OpOperand *input = profile.findDynamicOverwritable(piece.begin))
      partition.overwritten.push_back(input);
  }
  return partition;
}
