//===- Evaluate.cpp - A formula as a number, and as text ------------------===//
//
// Neither decides what the planned program computes: estimates choose among
// layouts that are all valid, and text goes to reports.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Tail/Evaluate.h"
#include "Interfaces/Repeatable.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::arena;

constexpr size_t kMaxTextLength = 2000;

namespace {
/// A count, or else a value.
struct Estimate {
  uint64_t count = 0;
  Attribute value = {};
};
} // namespace

static Attribute getAttribute(Type type, uint64_t number) {
  if (!type.isIntOrIndex())
    return FloatAttr::get(type, 1.0);
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  return IntegerAttr::get(type, APInt(64, number).zextOrTrunc(width));
}

/// Folds a copy, since a folder may change its op.
static Attribute foldWith(Operation *op, ArrayRef<Estimate> operands) {
  SmallVector<Attribute> constants;
  for (auto [operand, type] : llvm::zip_equal(operands, op->getOperandTypes()))
    constants.push_back(operand.value ? operand.value
                                      : getAttribute(type, operand.count));
  Operation *copy = op->clone();
  SmallVector<OpFoldResult> folded;
  Attribute result;
  if (succeeded(copy->fold(constants, folded)) && !folded.empty()) {
    result = dyn_cast<Attribute>(folded[0]);
    for (auto [operand, constant] :
         llvm::zip_equal(op->getOperands(), constants))
      if (folded[0] == OpFoldResult(operand))
        result = constant;
  }
  copy->destroy();
  return isa_and_present<IntegerAttr, FloatAttr>(result)
             ? result
             : getAttribute(op->getResult(0).getType(), 1);
}

static Estimate estimateNode(const FormulaNode &node,
                             ArrayRef<Estimate> operands,
                             function_ref<uint64_t(Formula)> getLeaf) {
  uint64_t count = 0;
  switch (node.kind) {
  case FormulaNode::Parameter:
    return {0, getAttribute(node.parameter.getType(), getLeaf(&node))};
  case FormulaNode::Literal:
    return {0, node.constant};
  case FormulaNode::Computed:
    return {0, foldWith(node.op, operands)};
  case FormulaNode::Equal:
  case FormulaNode::Less:
    // Only guards read these.
    return {};
  case FormulaNode::Extent:
    return {getLeaf(&node)};
  case FormulaNode::Clamped: {
    APInt number = cast<IntegerAttr>(operands[0].value).getValue();
    return {number.isNegative() ? 0 : number.getLimitedValue()};
  }
  case FormulaNode::Sum:
    count = node.number;
    for (auto [operand, factor] : llvm::zip_equal(operands, node.factors))
      count = llvm::SaturatingMultiplyAdd(operand.count, factor, count);
    return {count};
  case FormulaNode::Product:
    count = 1;
    for (Estimate operand : operands)
      count = llvm::SaturatingMultiply(count, operand.count);
    return {count};
  case FormulaNode::Max:
    for (Estimate operand : operands)
      count = std::max(count, operand.count);
    return {count};
  case FormulaNode::RoundedUp:
    return {llvm::SaturatingAdd(operands[0].count, node.number - 1) &
            -node.number};
  case FormulaNode::Guarded:
    // A layout has to suit the calls that need the bytes.
    return operands[1];
  case FormulaNode::Cheapest:
    for (size_t pair = 0; pair < operands.size(); pair += 2)
      if (operands[pair].count < operands[count].count)
        count = pair;
    return operands[count + 1];
  }
  llvm_unreachable("unknown kind of formula");
}

SmallVector<uint64_t> arena::estimate(ArrayRef<Formula> formulas,
                                      function_ref<uint64_t(Formula)> getLeaf) {
  DenseMap<Formula, Estimate> known;
  for (Formula node : listNodes(formulas)) {
    auto operands = llvm::map_to_vector(
        node->operands, [&](Formula operand) { return known.at(operand); });
    known[node] = estimateNode(*node, operands, getLeaf);
  }
  return llvm::map_to_vector(
      formulas, [&](Formula count) { return known.at(count).count; });
}

std::string arena::getLeafName(Formula leaf) {
  std::string name = "arg" + std::to_string(leaf->parameter.getArgNumber());
  return leaf->kind == FormulaNode::Extent
             ? name + "_dim" + std::to_string(leaf->number)
             : name;
}

static std::string toCall(StringRef name, ArrayRef<std::string> operands) {
  return (name + "(" + llvm::join(operands, ", ") + ")").str();
}

static std::string describeNode(const FormulaNode &node,
                                SmallVector<std::string> operands) {
  std::string number = std::to_string(node.number);
  if (node.kind == FormulaNode::Sum || node.kind == FormulaNode::Product ||
      node.kind == FormulaNode::Computed)
    for (auto [operand, text] : llvm::zip_equal(node.operands, operands))
      if (operand->kind == FormulaNode::Sum && !operand->operands.empty())
        text = (Twine("(") + text + ")").str();
  switch (node.kind) {
  case FormulaNode::Parameter:
  case FormulaNode::Extent:
    return getLeafName(&node);
  case FormulaNode::Literal: {
    std::string text;
    llvm::raw_string_ostream os(text);
    node.constant.print(os, /*elideType=*/true);
    return text;
  }
  case FormulaNode::Computed:
    return describeComputation(node.op, operands);
  case FormulaNode::Equal:
    return llvm::join(operands, " == ");
  case FormulaNode::Less:
    return llvm::join(operands, " < ");
  case FormulaNode::Clamped:
    return operands[0];
  case FormulaNode::Sum:
    for (auto [text, factor] : llvm::zip_equal(operands, node.factors))
      if (factor != 1)
        text = (Twine(factor) + " * " + text).str();
    if (node.number != 0 || operands.empty())
      operands.insert(operands.begin(), number);
    return llvm::join(operands, " + ");
  case FormulaNode::Product:
    return llvm::join(operands, " * ");
  case FormulaNode::Max:
    return toCall("max", operands);
  case FormulaNode::RoundedUp:
    return toCall("align", {operands[0], number});
  case FormulaNode::Guarded:
    return "(" + operands[0] + " ? " +
           (node.number ? operands[1] + " : 0" : "0 : " + operands[1]) + ")";
  case FormulaNode::Cheapest: {
    SmallVector<std::string> costs;
    for (size_t pair = 0; pair < operands.size(); pair += 2) {
      if (operands[pair] != operands[pair + 1])
        return toCall("cheapest", operands);
      costs.push_back(operands[pair]);
    }
    return toCall("min", costs);
  }
  }
  llvm_unreachable("unknown kind of formula");
}

std::string arena::toText(Formula formula) {
  DenseMap<Formula, std::string> texts;
  for (Formula node : listNodes(formula)) {
    std::string text = describeNode(
        *node, llvm::map_to_vector(node->operands, [&](Formula operand) {
          return texts.at(operand);
        }));
    if (text.size() > kMaxTextLength)
      text.replace(kMaxTextLength, std::string::npos, "...");
    texts[node] = std::move(text);
  }
  return texts.at(formula);
}
