//===- Accel.cpp - The dialect, and its answers to the planner ------------===//
//
// The first part is all that ArenaPlanner needs. The rest is what any dialect
// has.
//
//===----------------------------------------------------------------------===//

#include "Accel.h"
#include "mlir/IR/DialectImplementation.h"
#include "simulator/machine.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::accel;
using arena::BufferUse;
using arena::RegionExecution;

//===----------------------------------------------------------------------===//
// ArenaPlanner's interfaces
//===----------------------------------------------------------------------===//

arena::SlotNeeds AllocOp::getSlotNeeds() {
  arena::SlotNeeds needs;
  needs.isInitialized = getZeroed();
  if (getSpace(getType()) == Space::Sram) {
    uint64_t bytes = getType().getNumElements() * sizeof(int32_t);
    needs.alignment = DmaAlignment;
    needs.padding = llvm::alignTo(bytes, BurstBytes) - bytes;
  }
  return needs;
}

Value AllocOp::materializeSlot(OpBuilder &builder, Value slice) {
  if (getZeroed())
    accel::create<ClearOp>(builder, getLoc(), slice);
  return slice;
}

BufferUse FreeOp::getBufferUse(OpOperand &) { return BufferUse::freed(); }

BufferUse DmaOp::getBufferUse(OpOperand &operand) {
  bool isOnHost = !getSpace(operand.get().getType());
  return BufferUse::heldUntil(getToken(), isOnHost ? 1 : DmaAlignment);
}

bool WaitOp::awaitsToken(OpOperand &) { return true; }

RegionExecution CoresOp::getRegionExecution() {
  return RegionExecution::Concurrently;
}

SmallVector<arena::Induction, 2> CoresOp::getInductions() {
  Builder builder(getContext());
  return {{getBody()->getArgument(0), builder.getIndexAttr(0),
           builder.getIndexAttr(getCount()), builder.getIndexAttr(1)}};
}

RegionExecution RepeatOp::getRegionExecution() {
  return RegionExecution::Repeatedly;
}

SmallVector<arena::ControlEdge, 4> RepeatOp::getControlEdges() {
  // The count is positive, so no edge goes past the body.
  Operation *yield = getBody()->getTerminator();
  unsigned carried = getNumResults();
  return {{*this, &getRegion(), carried},
          {yield, &getRegion(), carried},
          {yield, nullptr, carried}};
}

//===----------------------------------------------------------------------===//
// Verification
//===----------------------------------------------------------------------===//

std::optional<Space> accel::getSpace(Type type) {
  Attribute space = cast<MemRefType>(type).getMemorySpace();
  if (auto own = dyn_cast_if_present<SpaceAttr>(space))
    return own.getValue();
  return std::nullopt;
}

static bool isContiguous(Type row) {
  MemRefLayoutAttrInterface layout = cast<MemRefType>(row).getLayout();
  auto strided = dyn_cast<StridedLayoutAttr>(layout);
  return strided ? strided.getStrides().back() == 1 : layout.isIdentity();
}

static bool isTile(Type row) {
  return getSpace(row) && cast<MemRefType>(row).getLayout().isIdentity();
}

LogicalResult DmaOp::verify() {
  Type tile = getSource().getType(), host = getTarget().getType();
  if (getSpace(host))
    std::swap(tile, host);
  if (getSpace(host) || getSpace(tile) != Space::Sram || !isTile(tile))
    return emitOpError("must copy between the host and a tile in SRAM");
  return success();
}

LogicalResult CoresOp::verifyRegions() {
  Block *body = getBody();
  if (body->getNumArguments() != 1 ||
      !body->getArgument(0).getType().isIndex() ||
      body->getTerminator()->getNumOperands() != 0)
    return emitOpError("body must take one index and yield nothing");
  if ((*this)->getParentOfType<CoresOp>())
    return emitOpError("cannot be nested");
  return success();
}

LogicalResult RepeatOp::verifyRegions() {
  TypeRange types = getResultTypes();
  if (!llvm::equal(types, getInits().getTypes()) ||
      !llvm::equal(types, getBody()->getArgumentTypes()) ||
      !llvm::equal(types, getBody()->getTerminator()->getOperandTypes()))
    return emitOpError("must take, pass, yield and return the same types");
  return success();
}

//===----------------------------------------------------------------------===//
// Generated code
//===----------------------------------------------------------------------===//

#include "AccelDialect.cpp.inc"
#include "AccelEnums.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "AccelAttrs.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "AccelTypes.cpp.inc"
#define GET_OP_CLASSES
#include "Accel.cpp.inc"

void AccelDialect::initialize() {
  addAttributes<SpaceAttr>();
  addTypes<TokenType>();
  addOperations<
#define GET_OP_LIST
#include "Accel.cpp.inc"
      >();
}
