//===- FormulaEmitter.cpp - Computes formulas in the program --------------===//
//
// Counts saturate at all ones, as unsigned. That needs no constant that depends
// on the width of an index, so it also holds if a lowering picks a narrower
// one.
//
//===----------------------------------------------------------------------===//

#include "Rewrite/FormulaEmitter.h"
#include "Interfaces/Repeatable.h"
#include "Support/Compat.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::arena;

Value FormulaEmitter::getIndex(uint64_t number) {
  // What the target's index cannot hold has overflowed already.
  if (number > maxIndex)
    number = UINT64_MAX;
  Value &index = indices[number];
  if (!index)
    index =
        create<arith::ConstantOp>(builder, loc, builder.getIndexAttr(number));
  return index;
}

Value FormulaEmitter::add(Value lhs, Value rhs) {
  Value sum = create<arith::AddIOp>(builder, loc, lhs, rhs);
  Value wraps =
      create<arith::CmpIOp>(builder, loc, arith::CmpIPredicate::ult, sum, lhs);
  return create<arith::SelectOp>(builder, loc, wraps, getIndex(UINT64_MAX),
                                 sum);
}

Value FormulaEmitter::multiply(Value lhs, Value rhs) {
  auto product = create<arith::MulUIExtendedOp>(builder, loc, lhs, rhs);
  Value wraps = create<arith::CmpIOp>(builder, loc, arith::CmpIPredicate::ne,
                                      product.getHigh(), getIndex(0));
  return create<arith::SelectOp>(builder, loc, wraps, getIndex(UINT64_MAX),
                                 product.getLow());
}

Value FormulaEmitter::clamp(Value integer) {
  if (!integer.getType().isIndex())
    integer = create<arith::IndexCastOp>(builder, loc, builder.getIndexType(),
                                         integer);
  return create<arith::MaxSIOp>(builder, loc, integer, getIndex(0));
}

Value FormulaEmitter::emitNode(const FormulaNode &node,
                               ArrayRef<Value> operands) {
  Value result = operands.empty() ? Value() : operands.front();
  switch (node.kind) {
  case FormulaNode::Parameter:
    return node.parameter;
  case FormulaNode::Literal:
    return create<arith::ConstantOp>(builder, loc, node.constant);
  case FormulaNode::Computed:
    return repeat(node.op, builder, loc, operands);
  case FormulaNode::Equal:
    return create<arith::CmpIOp>(builder, loc, arith::CmpIPredicate::eq,
                                 operands[0], operands[1]);
  case FormulaNode::Less:
    return create<arith::CmpIOp>(builder, loc, arith::CmpIPredicate::slt,
                                 operands[0], operands[1]);
  case FormulaNode::Extent:
    return create<memref::DimOp>(builder, loc, Value(node.parameter),
                                 getIndex(node.number));
  case FormulaNode::Clamped:
    return clamp(result);
  case FormulaNode::Sum:
    result =
        node.number != 0 || operands.empty() ? getIndex(node.number) : Value();
    for (auto [operand, factor] : llvm::zip_equal(operands, node.factors)) {
      Value term = factor == 1 ? operand : multiply(operand, getIndex(factor));
      result = result ? add(result, term) : term;
    }
    return result;
  case FormulaNode::Product:
    for (Value operand : operands.drop_front())
      result = multiply(result, operand);
    return result;
  case FormulaNode::Max:
    for (Value operand : operands.drop_front())
      result = create<arith::MaxUIOp>(builder, loc, result, operand);
    return result;
  case FormulaNode::RoundedUp: {
    Value low = getIndex(node.number - 1);
    Value mask = create<arith::XOrIOp>(builder, loc, low, getIndex(UINT64_MAX));
    return create<arith::AndIOp>(builder, loc, add(result, low), mask);
  }
  case FormulaNode::Guarded: {
    Value ifTrue = operands[1], ifFalse = getIndex(0);
    if (!node.number)
      std::swap(ifTrue, ifFalse);
    return create<arith::SelectOp>(builder, loc, operands[0], ifTrue, ifFalse);
  }
  case FormulaNode::Cheapest: {
    Value least = operands[0];
    result = operands[1];
    for (size_t pair = 2; pair < operands.size(); pair += 2) {
      Value isLess = create<arith::CmpIOp>(
          builder, loc, arith::CmpIPredicate::ult, operands[pair], least);
      result = create<arith::SelectOp>(builder, loc, isLess, operands[pair + 1],
                                       result);
      if (pair + 2 < operands.size())
        least = create<arith::MinUIOp>(builder, loc, operands[pair], least);
    }
    return result;
  }
  }
  llvm_unreachable("unknown kind of formula");
}

Value FormulaEmitter::emit(Formula formula) {
  for (SmallVector<Formula> stack = {formula}; !stack.empty();) {
    Formula node = stack.back();
    size_t depth = stack.size();
    if (!values.contains(node))
      llvm::copy_if(node->operands, std::back_inserter(stack),
                    [&](Formula operand) { return !values.contains(operand); });
    if (stack.size() != depth)
      continue;
    stack.pop_back();
    if (values.contains(node))
      continue;
    Value value = emitNode(
        *node, llvm::map_to_vector(node->operands, [&](Formula operand) {
          return values.at(operand);
        }));
    values[node] = value;
  }
  return values.at(formula);
}
