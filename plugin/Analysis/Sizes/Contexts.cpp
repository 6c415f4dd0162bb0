//===- Contexts.cpp - Bounds for one call at a time -----------------------===//
//
// Over all calls, each dimension may reach its bound although no call takes
// them there together. A context is a `Bounds` of its own, for the values of
// one chain of calls: a parameter is that call's operand, and the result of a
// call is found in a further context. Where there would be too many, the
// general `Bounds` stands in, which holds for every call.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Sizes/Bounds.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::arena;

constexpr size_t kMaxContextsOfProcedure = 32;
constexpr unsigned kMaxContexts = 4096;
/// This ends recursion.
constexpr unsigned kMaxCallsInContext = 8;

Bounds &Bounds::enter(Operation *op) {
  if (auto known = callees.find(op); known != callees.end())
    return *known->second;
  unsigned length = 0;
  for (Bounds *outer = this; outer->call; outer = outer->caller)
    ++length;
  if (length == kMaxCallsInContext || shared->numContexts == kMaxContexts)
    return shared->general;
  ++shared->numContexts;
  return *(callees[op] = std::unique_ptr<Bounds>(new Bounds(*this, op)));
}

SmallVector<Bounds *, 2> Bounds::getContexts(unsigned index) {
  Bounds &anyCall = shared->general.enter(nullptr);
  const Procedure &procedure = program.procedures[index];
  // A procedure that calls itself sees this first entry.
  auto [known, isNew] = shared->contexts.try_emplace(index, 1, &anyCall);
  if (!isNew || procedure.isEntry || procedure.incoming.empty() ||
      procedure.incoming.size() > kMaxContextsOfProcedure ||
      depth >= kMaxExpressionDepth)
    return known->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  SmallVector<Bounds *, 2> contexts;
  for (unsigned incoming : procedure.incoming) {
    const Call &edge = program.calls[incoming];
    SmallVector<Bounds *, 2> callers = getContexts(edge.caller);
    if (callers.size() * procedure.incoming.size() > kMaxContextsOfProcedure)
      callers = {&anyCall};
    for (Bounds *outer : callers)
      contexts.push_back(&outer->enter(edge.op));
  }
  return shared->contexts[index] = contexts;
}

std::optional<SmallVector<Bounds::Source>>
Bounds::getSourcesAcrossCalls(Value value) {
  const Procedure *owner = program.findOwnerOfParameter(value);
  if (owner && call)
    return {
        {{caller, call->getOperand(cast<BlockArgument>(value).getArgNumber()),
          call}}};
  SmallVector<Value> values;
  if (!program.getSourcesAcrossCalls(value, values))
    return std::nullopt;
  SmallVector<Source> sources;
  if (owner) {
    for (auto [operand, edge] : llvm::zip_equal(values, owner->incoming))
      sources.push_back({&shared->general, operand, program.calls[edge].op});
    return sources;
  }
  Operation *op = value.getDefiningOp();
  Bounds *context = caller ? &enter(op) : this;
  for (auto [operand, exit] : llvm::zip_equal(
           values, program.procedures[*program.findCallee(op)].returns))
    sources.push_back({context, operand, exit});
  return sources;
}

std::optional<uint64_t> Bounds::getMaxElements(Value buffer,
                                               unsigned procedure) {
  auto type = cast<MemRefType>(buffer.getType());
  SmallVector<int64_t> shape(type.getShape());
  for (auto [dim, extent] : llvm::enumerate(shape)) {
    if (!ShapedType::isDynamic(extent))
      continue;
    std::optional<int64_t> max = getMaxExtent(buffer, dim);
    if (!max)
      return std::nullopt;
    extent = *max;
  }
  SmallVector<Bounds *, 2> contexts = {this};
  if (!type.hasStaticShape() && !program.calls.empty())
    contexts = getContexts(procedure);
  uint64_t most = 0;
  for (Bounds *context : contexts) {
    uint64_t count = 1;
    for (auto [dim, max] : llvm::enumerate(shape)) {
      int64_t extent = type.isDynamicDim(dim)
                           ? context->getMaxExtent(buffer, dim).value_or(max)
                           : max;
      count = llvm::SaturatingMultiply<uint64_t>(count, std::min(extent, max));
    }
    most = std::max(most, count);
  }
  return most;
}
