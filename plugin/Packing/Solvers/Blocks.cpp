//===- Blocks.cpp - Items joined into rectangles without waste ------------===//
//
// Each new root is matched with the roots that share a whole side with it, and
// the likeliest matches are joined first.
//
// Sizes and times also match by chance, and one such join keeps the rightful
// partners apart. But a chance join seldom leads to another, so it stays at the
// surface of its block, while good joins get buried under later ones. Breaking
// surfaces over and over thus anneals the blocks, much as a crystal grows.
//
//===----------------------------------------------------------------------===//

#include "Packing/Solvers/Blocks.h"

namespace mlir::arena::packing {

/// On each side of a root. Equal items would otherwise make a quadratic number.
constexpr size_t kMaxMatches = 4;

Blocks::Blocks(const Problem &problem, Random &random, StepLimit &allowed)
    : problem(problem), random(random), limit(&allowed),
      starting(problem.getNumSections() + 1), ending(starting.size()) {
  for (const Item &item : problem.getItems())
    blocks.push_back({item, item.hull});
  for (auto [index, item] : llvm::enumerate(problem.getItems())) {
    // A pin stays alone, and so does an item with holes, which is no rectangle.
    if (item.numSpans == 1 && !problem.isPin(index))
      addRoot(index);
    else
      ++numRoots;
  }
  limit->spend(100 * blocks.size());
  joinMatches();
}

/// The newest of `edges`: a boundary may have any number.
ArrayRef<Blocks::Edge> Blocks::scan(const Edges &edges) {
  ArrayRef<Edge> newest = ArrayRef<Edge>(edges).take_back(64);
  limit->spend(6 + newest.size());
  return newest;
}

/// The newest roots that have exactly this span.
SmallVector<uint32_t, 4> Blocks::findRootsOver(Span span) {
  bool forward = starting[span.begin].size() < ending[span.end].size();
  SmallVector<uint32_t, 4> found;
  for (const Edge &edge :
       llvm::reverse(scan(forward ? starting[span.begin] : ending[span.end])))
    if (edge.otherEnd == (forward ? span.end : span.begin) &&
        found.size() < kMaxMatches)
      found.push_back(edge.block);
  return found;
}

/// The newest roots among `edges` that have exactly this size.
SmallVector<uint32_t, 4> Blocks::findRootsOfSize(const Edges &edges,
                                                 uint64_t size) {
  SmallVector<uint32_t, 4> found;
  for (const Edge &edge : llvm::reverse(scan(edges)))
    if (edge.size == size && found.size() < kMaxMatches)
      found.push_back(edge.block);
  return found;
}

void Blocks::toggleRoot(uint32_t index) {
  Block &block = blocks[index];
  block.isRoot = !block.isRoot;
  toggled.push_back(index);
  limit->spend(30);
  if (block.isRoot) {
    ++numRoots;
    starting[block.span.begin].push_back({block.size, block.span.end, index});
    ending[block.span.end].push_back({block.size, block.span.begin, index});
    return;
  }
  --numRoots;
  for (Edges *edges : {&starting[block.span.begin], &ending[block.span.end]}) {
    auto edge = llvm::find_if(llvm::reverse(*edges), [&](const Edge &other) {
      return other.block == index;
    });
    assert(edge != edges->rend() && "a root has an edge at both ends");
    limit->spend(edge - edges->rbegin());
    *edge = edges->back();
    edges->pop_back();
  }
}

/// Makes a root, and notes the stacks and chains that it could be in.
void Blocks::addRoot(uint32_t index) {
  Span span = blocks[index].span;
  uint64_t size = blocks[index].size;
  for (uint32_t other : findRootsOver(span))
    addMatch(Kind::Stack, other, index);
  for (uint32_t other : findRootsOfSize(ending[span.begin], size))
    addMatch(Kind::Chain, other, index);
  for (uint32_t other : findRootsOfSize(starting[span.end], size))
    addMatch(Kind::Chain, index, other);
  toggleRoot(index);
}

/// A join is less likely to be chance if the edge that matches is long, and if
/// the result has a partner of its own.
void Blocks::addMatch(Kind kind, uint32_t first, uint32_t second) {
  Span span = {blocks[first].span.begin, blocks[second].span.end};
  uint64_t edgeLength = blocks[first].size;
  unsigned numPartners = 0;
  if (kind == Kind::Stack) {
    uint64_t size = blocks[first].size + blocks[second].size;
    for (const Edges *edges : {&ending[span.begin], &starting[span.end]})
      numPartners += !findRootsOfSize(*edges, size).empty();
    edgeLength = span.getLength();
    // Only the padding on top is free.
    if (blocks[first].padding > blocks[second].padding)
      std::swap(first, second);
  } else {
    numPartners = !findRootsOver(span).empty();
  }
  limit->spend(60);
  matches.push({logScale(edgeLength) + 6 * kOctave * numPartners +
                    random.below(9 * kOctave),
                first, second, kind});
}

/// Returns false if the second block would not be aligned.
bool Blocks::join(Kind kind, uint32_t first, uint32_t second) {
  const Block &a = blocks[first], &b = blocks[second];
  assert((kind == Kind::Stack ? a.span == b.span : a.size == b.size) &&
         "a block is a full rectangle");
  Block block = {{}, a.span, kind, /*isRoot=*/false, first, second};
  uint64_t offset = getSecondOffset(block);
  if (!llvm::isAligned(b.alignment, offset))
    return false;
  block.span.include(b.span);
  block.size = offset + b.size;
  block.padding = block.size - std::max(a.getEnd(0), b.getEnd(offset));
  block.alignment = std::max(a.alignment, b.alignment);
  toggleRoot(first);
  toggleRoot(second);

  if (unused.empty()) {
    unused.push_back(blocks.size());
    blocks.emplace_back();
  }
  uint32_t index = unused.back();
  unused.pop_back();
  blocks[index] = block;
  made.push_back(index);
  addRoot(index);
  return true;
}

/// Leaves no match behind, even if the steps run out.
void Blocks::joinMatches() {
  while (!matches.empty()) {
    auto [score, first, second, kind] = matches.top();
    matches.pop();
    if (!limit->isExhausted() && blocks[first].isRoot &&
        blocks[second].isRoot && !join(kind, first, second))
      join(kind, second, first);
  }
}

/// Breaks a block into `pieces`, to a random depth.
void Blocks::split(uint32_t index) {
  broken.push_back(index);
  for (uint32_t half : {blocks[index].first, blocks[index].second}) {
    Kind kind = blocks[half].kind;
    if (kind != Kind::Item && broken.size() < 256 &&
        random.percent(kind == blocks[index].kind ? 60 : 38))
      split(half);
    else
      pieces.push_back(half);
  }
}

/// Breaks a root and some that it touches, and joins the pieces again. A result
/// with more roots is mostly undone.
void Blocks::rejoinAround(uint32_t index) {
  for (SmallVector<uint32_t> *list : {&toggled, &made, &broken, &pieces})
    list->clear();
  uint32_t before = numRoots;
  toggleRoot(index);
  split(index);
  while (random.percent(65)) {
    Span span = blocks[pieces[random.below(pieces.size())]].span;
    uint32_t boundary = random.percent(50) ? span.begin : span.end;
    const Edges &edges = (random.percent(50) ? starting : ending)[boundary];
    if (edges.empty())
      continue;
    uint32_t neighbour = edges[random.below(edges.size())].block;
    if (blocks[neighbour].kind != Kind::Item) {
      toggleRoot(neighbour);
      split(neighbour);
    }
  }
  for (uint32_t piece : pieces)
    addRoot(piece);
  joinMatches();

  bool keep = true;
  for (uint32_t count = before; keep && count < numRoots; ++count)
    keep = random.percent(25);
  if (!keep)
    for (size_t step = toggled.size(); step--;)
      toggleRoot(toggled[step]);
  llvm::append_range(unused, keep ? broken : made);
}

void Blocks::improve(StepLimit &allowed) {
  limit = &allowed;
  while (numRoots > 1 && !limit->isExhausted()) {
    std::vector<uint32_t> roots;
    for (uint32_t index = problem.size(); index < blocks.size(); ++index)
      if (blocks[index].isRoot)
        roots.push_back(index);
    if (roots.empty())
      return;
    limit->spend(2 * blocks.size());
    // Enough moves to pay for listing the roots.
    for (size_t move = roots.size() + blocks.size() / 16;
         move-- && numRoots > 1 && !limit->isExhausted();) {
      uint32_t &root = roots[random.below(roots.size())];
      if (!blocks[root].isRoot)
        continue;
      rejoinAround(root);
      if (!blocks[root].isRoot && !made.empty())
        root = made.back();
    }
  }
}

Problem Blocks::getCoarseProblem() const {
  Problem coarse;
  for (auto [index, block] : llvm::enumerate(blocks)) {
    if (problem.isPin(index))
      coarse.addPin(problem.getPins()[index], block,
                    problem.getSpans(problem[index]), index);
    else if (block.isRoot)
      coarse.add(block, block.span, index);
    else if (index < problem.size() && problem[index].numSpans > 1)
      coarse.add(block, problem.getSpans(problem[index]), index);
  }
  coarse.finish();
  return coarse;
}

Placement Blocks::expand(const Problem &coarse,
                         const Placement &placement) const {
  Placement expanded;
  expanded.offsets.resize(problem.size());
  expanded.height = placement.height;
  SmallVector<std::pair<uint32_t, uint64_t>> worklist;
  for (auto [item, offset] :
       llvm::zip_equal(coarse.getItems(), placement.offsets))
    worklist.emplace_back(item.origin, offset);
  while (!worklist.empty()) {
    auto [index, offset] = worklist.pop_back_val();
    const Block &block = blocks[index];
    if (block.kind == Kind::Item)
      expanded.offsets[index] = offset;
    else
      worklist.append({{block.first, offset},
                       {block.second, offset + getSecondOffset(block)}});
  }
  return expanded;
}

} // namespace mlir::arena::packing
