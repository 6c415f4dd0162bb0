//===- FormulaEmitter.h - Computes formulas in the program ------*- C++ -*-===//

#ifndef ARENAPLANNER_REWRITE_FORMULAEMITTER_H
#define ARENAPLANNER_REWRITE_FORMULAEMITTER_H

#include "Analysis/Tail/Formulas.h"
#include "mlir/IR/Builders.h"

#include <map>

namespace mlir::arena {

/// Emits each part of a formula once, all at one place.
class FormulaEmitter {
public:
  FormulaEmitter(OpBuilder builder, Location loc, uint64_t maxIndex)
      : builder(builder), loc(loc), maxIndex(maxIndex) {}

  /// Without this, a leaf is read from its parameter.
  void bind(Formula leaf, Value value) { values[leaf] = value; }
  /// A count that overflows is negative as a signed index.
  Value emit(Formula formula);

private:
  Value getIndex(uint64_t number);
  Value add(Value lhs, Value rhs);
  Value multiply(Value lhs, Value rhs);
  Value clamp(Value integer);
  Value emitNode(const FormulaNode &node, ArrayRef<Value> operands);

  OpBuilder builder;
  Location loc;
  uint64_t maxIndex;
  DenseMap<Formula, Value> values;
  std::map<uint64_t, Value> indices;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_REWRITE_FORMULAEMITTER_H
