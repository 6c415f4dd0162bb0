//===- Generators.cpp - Seeded families of packing problems ---------------===//
//
// The tilings cut one rectangle into pieces, so their lower bound can be met.
// They test that the search loses no placement. The families are shaped like
// programs.
//
//===----------------------------------------------------------------------===//

#include "Generators.h"

#include "llvm/ADT/STLExtras.h"

#include <queue>
#include <set>

namespace mlir::arena::packing::test {

using Buffers = std::vector<Buffer>;

namespace {
struct Tile {
  int64_t begin, end, size;

  auto getKey() const { return std::tuple((end - begin) * size, begin, end); }
  bool operator<(const Tile &other) const { return getKey() < other.getKey(); }
};
using Tiles = llvm::SmallVector<Tile, 5>;
} // namespace

/// The order of a tiling's buffers must not give its placement away.
static Buffers shuffle(llvm::ArrayRef<Tile> tiles, Dice &dice) {
  Buffers buffers;
  for (Tile tile : tiles) {
    buffers.push_back(makeBuffer(tile.begin, tile.end, tile.size));
    std::swap(buffers.back(),
              buffers[dice.roll(0, int64_t(buffers.size()) - 1)]);
  }
  return buffers;
}

static Tiles cutInTwo(Tile tile, Dice &dice) {
  auto [begin, end, size] = tile;
  if (size > 1 && (end - begin == 1 || dice.roll(0, 1))) {
    int64_t cut = dice.roll(1, size - 1);
    return {{begin, end, cut}, {begin, end, size - cut}};
  }
  if (end - begin == 1)
    return {};
  int64_t cut = dice.roll(begin + 1, end - 1);
  return {{begin, cut, size}, {cut, end, size}};
}

static Tiles cutPinwheel(Tile tile, Dice &dice) {
  auto [begin, end, size] = tile;
  if (size < 3 || end - begin < 3)
    return {};
  int64_t left = dice.roll(begin + 1, end - 2);
  int64_t right = dice.roll(left + 1, end - 1);
  int64_t low = dice.roll(1, size - 2), high = dice.roll(low + 1, size - 1);
  return {{begin, right, low},
          {begin, left, size - low},
          {left, right, high - low},
          {left, end, size - high},
          {right, end, high}};
}

/// Cuts the largest piece of a square, again and again.
template <int64_t Side, Tiles (*Cut)(Tile, Dice &)>
static Buffers cutSquare(int64_t count, Dice &dice) {
  std::priority_queue<Tile> open;
  open.push({0, Side, Side});
  std::vector<Tile> done;
  for (int64_t numTiles = 1; !open.empty();) {
    Tile tile = open.top();
    open.pop();
    Tiles pieces = numTiles < count ? Cut(tile, dice) : Tiles();
    if (pieces.empty())
      done.push_back(tile);
    else
      numTiles += int64_t(pieces.size()) - 1;
    for (Tile piece : pieces)
      open.push(piece);
  }
  return shuffle(done, dice);
}

/// A tiling with no nested rectangles to speak of: at each time, a few
/// neighbours die and others share their bytes.
static Buffers makeMosaic(int64_t count, Dice &dice) {
  std::vector<Tile> live = {{0, 0, 1 << 20}}, done;
  int64_t time = 1;
  for (; int64_t(live.size() + done.size()) < count; ++time) {
    auto width = int64_t(live.size());
    int64_t numDying = std::min(width, dice.roll(1, 3)), bytes = 0;
    auto first = live.begin() + dice.roll(0, width - numDying);
    for (Tile tile : llvm::make_range(first, first + numDying)) {
      done.push_back({tile.begin, time, tile.size});
      bytes += tile.size;
    }
    std::set<int64_t> cuts = {bytes};
    for (int64_t extra = dice.roll(0, width * width < count ? 3 : 2); extra--;)
      cuts.insert(dice.roll(1, bytes));
    first = live.erase(first, first + numDying);
    int64_t below = 0;
    for (int64_t cut : cuts)
      first =
          live.insert(first, {time, 0, cut - std::exchange(below, cut)}) + 1;
  }
  for (Tile tile : live)
    done.push_back({tile.begin, time, tile.size});
  return shuffle(done, dice);
}

/// Calls `Make` for each index.
template <Buffer (*Make)(int64_t index, int64_t count, Dice &)>
static Buffers makeEach(int64_t count, Dice &dice) {
  Buffers buffers;
  buffers.reserve(count);
  for (int64_t index = 0; index < count; ++index)
    buffers.push_back(Make(index, count, dice));
  return buffers;
}

static Buffer makeRandom(int64_t count, int64_t longest, Dice &dice) {
  int64_t begin = dice.roll(0, count), length = dice.roll(1, longest);
  return makeBuffer(begin, begin + length, dice.roll(1, 1 << 16));
}

static Buffer makeShort(int64_t, int64_t count, Dice &dice) {
  return makeRandom(count, 30, dice);
}

static Buffer makeDense(int64_t, int64_t count, Dice &dice) {
  return makeRandom(count, count / 10 + 10, dice);
}

/// One lifetime in x is longer than 4x, and sizes span fourteen octaves.
static Buffer makeLongTailed(int64_t, int64_t count, Dice &dice) {
  Buffer buffer = makeRandom(count, 1, dice);
  buffer.lifetime[0].end += 4 * count / dice.roll(4, count + 4);
  int64_t octave = int64_t(1) << dice.roll(6, 19);
  buffer.size = dice.roll(octave, 2 * octave);
  return buffer;
}

static Buffer makePadded(int64_t, int64_t count, Dice &dice) {
  Buffer buffer = makeRandom(count, 10, dice);
  buffer.alignment = 64;
  return buffer;
}

static Buffer makeMixed(int64_t, int64_t count, Dice &dice) {
  Buffer buffer = makeRandom(count, 30, dice);
  buffer.size = buffer.size / 32 + 1;
  buffer.alignment = uint64_t(1) << dice.roll(0, 8);
  return buffer;
}

static Buffer makeHoled(int64_t, int64_t count, Dice &dice) {
  Buffer buffer = makeRandom(count, 20, dice);
  while (dice.roll(0, 3) == 0) {
    int64_t begin = buffer.lifetime.back().end + dice.roll(1, 60);
    buffer.lifetime.push_back({begin, begin + dice.roll(1, 20)});
  }
  return buffer;
}

static uint64_t getCyclingSize(int64_t index) {
  return 64 * (1 + index * 7919 % 61);
}

static Buffer makeLine(int64_t index, int64_t, Dice &) {
  return makeBuffer(index, index + 9, getCyclingSize(index), 4);
}

static Buffer makeWindow(int64_t index, int64_t, Dice &dice) {
  return makeBuffer(index, index + 9, 64 * dice.roll(1, 61), 4);
}

static Buffer makeWide(int64_t index, int64_t count, Dice &) {
  return makeBuffer(index, index + count, getCyclingSize(index), 4);
}

static Buffer makeNested(int64_t index, int64_t count, Dice &) {
  return makeBuffer(index, 2 * count - index, getCyclingSize(index), 4);
}

/// One random layer, again and again. A third of its results skip ahead.
static Buffers makeLayers(int64_t count, Dice &dice) {
  int64_t period = dice.roll(12, 60);
  Buffers buffers;
  for (int64_t index = 0; index < count; ++index) {
    if (index < period) {
      int64_t length = dice.roll(0, 2) ? dice.roll(2, 8) : dice.roll(5, period);
      int64_t channels = dice.roll(1, 12);
      buffers.push_back(
          makeBuffer(index, index + length, channels << dice.roll(10, 12), 64));
    } else {
      const Buffer &model = buffers[index - period];
      buffers.push_back(
          makeBuffer(index, model.lifetime[0].end + period, model.size, 64));
    }
  }
  return buffers;
}

llvm::ArrayRef<Family> getTilings() {
  static const Family tilings[] = {
      {"coarse-tiling", cutSquare<1 << 10, cutInTwo>},
      {"pinwheels", cutSquare<1 << 20, cutPinwheel>},
      {"mosaic", makeMosaic}};
  return tilings;
}

llvm::ArrayRef<Family> getFamilies() {
  static const Family families[] = {{"layers", makeLayers},
                                    {"short", makeEach<makeShort>},
                                    {"dense", makeEach<makeDense>},
                                    {"long-tailed", makeEach<makeLongTailed>},
                                    {"padded", makeEach<makePadded>},
                                    {"mixed-alignment", makeEach<makeMixed>},
                                    {"holes", makeEach<makeHoled>},
                                    {"line", makeEach<makeLine>},
                                    {"window", makeEach<makeWindow>},
                                    {"wide", makeEach<makeWide>},
                                    {"nested", makeEach<makeNested>}};
  return families;
}

Buffers generate(llvm::StringRef family, int64_t count, uint64_t seed) {
  Dice dice(seed);
  for (llvm::ArrayRef<Family> list : {getFamilies(), getTilings()})
    for (const Family &known : list)
      if (known.name == family)
        return known.generate(count, dice);
  llvm_unreachable("unknown family");
}

std::vector<Buffer> generateStreams(int64_t numLoops, Dice &dice,
                                    llvm::SmallVectorImpl<Overlap> &overlaps) {
  constexpr int64_t kRows = 32, kPoints = 16;
  int64_t row = 16 * dice.roll(16, 64);
  std::vector<Buffer> buffers = {makeBuffer(0, 1, kRows * row, 4)};
  unsigned input = 0;
  for (int64_t loop = 0; loop < numLoops; ++loop) {
    int64_t begin = 1 + loop * kPoints, end = begin + kPoints;
    bool isNeededAgain = row < 400 && dice.roll(0, 1) == 0;
    buffers[input].lifetime[0].end = end + (isNeededAgain ? 1 : 0);
    int64_t delay = 0;
    auto produce = [&](Buffer buffer, int64_t lead) {
      if (!isNeededAgain)
        overlaps.push_back({unsigned(buffers.size()), input, lead});
      buffers.push_back(std::move(buffer));
    };
    for (int64_t stage = dice.roll(0, 5); stage != 0; --stage) {
      int64_t ring = 3 * 4 * dice.roll(16, 256), window = dice.roll(30, 1500);
      produce(makeBuffer(begin, end, ring, 4), ring - delay * row);
      int64_t time = end - 2 * stage - 2;
      produce(makeBuffer(time, time + dice.roll(1, 3), window),
              window - delay * row);
      delay += dice.roll(1, 2);
    }
    int64_t next = dice.roll(0, 1) ? row : 16 * dice.roll(16, 64);
    int64_t first = 2 * next - delay * row;
    int64_t last = (kRows - delay + 1) * next - (kRows - 1) * row;
    produce(makeBuffer(begin, end, kRows * next, 4), std::max(first, last));
    input = buffers.size() - 1;
    row = next;
  }
  return buffers;
}

} // namespace mlir::arena::packing::test
