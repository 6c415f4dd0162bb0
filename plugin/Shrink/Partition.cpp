//===- Partition.cpp - Chooses what to stream in a block ------------------===//
//
// A tensor that crosses a cut exists whole whatever happens on either side, so
// the peak of each piece depends on that piece alone. Two shortest-path sweeps
// then suffice: one for the least peak, one for the fewest changes under it.
//
//===----------------------------------------------------------------------===//

#include "Shrink/Partition.h"

using namespace mlir;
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
};
} // namespace

static void forEachPieceEndingAt(const Profile &profile, unsigned position,
                                 function_ref<void(const Piece &)> visit) {
  const Profile::Step &step = profile.getSteps()[position];
  visit({position, step.getPeak(), 0, std::nullopt});
  if (step.overwritable)
    visit({position, step.getPeak() - step.newBytes, 1, std::nullopt, step.overwritable});
  if (step.layer) {
    unsigned begin = profile.getPosition(step.layer->start);
    int64_t liveIn = profile.getSteps()[begin].liveIn;
    visit({begin, liveIn + step.newBytes, 0, std::nullopt});
    if (step.overwritable && step.overwritable != step.layer->sums &&
        !isReadByReduction(*step.layer, step.overwritable->get()))
      visit({begin, liveIn, 1, std::nullopt, step.overwritable});
  }
  for (Root root : getRoots(profile, position)) {
    // Whether it pays to keep padded windows depends on the whole stream.
    auto visitStreams = [&] {
      StreamBuilder builder(profile, root);
      do {
        if (builder.isEfficient())
          visit({builder.getBegin(), builder.getPeak(), builder.getNumMembers(),
                 root});
      } while (builder.grow());
      return builder.keepsPaddedWindow();
    };
    if (visitStreams()) {
      root.keepsPaddedWindows = false;
      visitStreams();
    }
  }
}

static int64_t findLeastPeak(const Profile &profile) {
  // The least peak of the first so many ops.
  std::vector<int64_t> peaks = {0};
  for (unsigned position : llvm::seq<unsigned>(profile.getSteps().size())) {
    int64_t least = std::numeric_limits<int64_t>::max();
    forEachPieceEndingAt(profile, position, [&](const Piece &piece) {
      least = std::min(least, std::max(peaks[piece.begin], piece.peak));
    });
    peaks.push_back(least);
  }
  return peaks.back();
}

Partition arena::shrink::partitionBlock(const Profile &profile) {
  Partition partition;
  partition.peak = findLeastPeak(profile);

  // The last piece of the best way to run the first so many ops, with the
  // number of changes in all of its pieces.
  struct Path {
    Piece last;
    int64_t numChanged = 0;
  };
  std::vector<std::optional<Path>> paths = {Path()};
  for (unsigned position : llvm::seq<unsigned>(profile.getSteps().size())) {
    std::optional<Path> best;
    forEachPieceEndingAt(profile, position, [&](const Piece &piece) {
      const std::optional<Path> &before = paths[piece.begin];
      if (!before || piece.peak > partition.peak)
        return;
      int64_t numChanged = before->numChanged + piece.numChanged;
      if (!best || std::tie(numChanged, piece.peak) <
                       std::tie(best->numChanged, best->last.peak))
        best = Path{piece, numChanged};
    });
    paths.push_back(best);
  }

  for (unsigned end = profile.getSteps().size(); end != 0;) {
    const Piece &piece = paths[end]->last;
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
    end = piece.begin;
  }
  return partition;
}
