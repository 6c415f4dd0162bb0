//===- Interfaces.td - What the planner asks of an op ------*- tablegen -*-===//
//
// An op that implements none of these may do anything with a buffer, at any
// time. The types that the methods return are in Interfaces.h.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_INTERFACES_TD
#define ARENAPLANNER_INTERFACES_TD

include "mlir/IR/OpBase.td"

class Arena_OpInterface<string name> : OpInterface<name> {
  let cppNamespace = "::mlir::arena";
}

def Arena_BufferUseOpInterface : Arena_OpInterface<"BufferUseOpInterface"> {
  let description = [{
    How an op uses its memref operands, and which work in flight it waits for.
    Whether it writes a buffer is read from its memory effects.
  }];
  let methods = [
    InterfaceMethod<"What the op does with the memref `operand`.",
      "::mlir::arena::BufferUse", "getBufferUse",
      (ins "::mlir::OpOperand &":$operand), "", [{
        return ::mlir::arena::BufferUse::kept();
      }]>,
    InterfaceMethod<[{
        Whether `operand` is a token whose work has finished when the op
        returns.
      }],
      "bool", "awaitsToken", (ins "::mlir::OpOperand &":$operand), "", [{
        return false;
      }]>,
    InterfaceMethod<[{
        The tokens that take over the token `operand`: once one of them has been
        awaited, so has `operand`.
      }],
      "::llvm::SmallVector<::mlir::Value, 1>", "getJoinedTokens",
      (ins "::mlir::OpOperand &":$operand), "", [{
        return {};
      }]>
  ];
}

def Arena_RegionExecutionOpInterface
    : Arena_OpInterface<"RegionExecutionOpInterface"> {
  let description = [{
    When an op runs its regions, and how values pass in and out of them.
  }];
  let methods = [
    InterfaceMethod<"How the regions run.",
      "::mlir::arena::RegionExecution", "getRegionExecution">,
    InterfaceMethod<[{
        For `Once` and `Repeatedly`: every way that control enters or leaves a
        region, or none if that is not known. Without them, a buffer that a
        terminator takes escapes.
      }],
      "::llvm::SmallVector<::mlir::arena::ControlEdge, 4>", "getControlEdges",
      (ins), "", [{
        return {};
      }]>,
    InterfaceMethod<[{
        The variables that together tell apart all runs of the op's only region,
        or none. A concurrent region can hold allocations only if these are
        bounded: each run then gets its own.
      }],
      "::llvm::SmallVector<::mlir::arena::Induction, 2>", "getInductions",
      (ins), "", [{
        return {};
      }]>,
    InterfaceMethod<"For `Concurrently`: whether `limitWorkers` may be called.",
      "bool", "canLimitWorkers", (ins), "", [{
        return false;
      }]>,
    InterfaceMethod<[{
        Makes sure that at most `count` runs are under way at once. It may
        replace the op, and has to move the ops of its region, not clone them.
        Returns an index below `count` that those ops can use, and that differs
        between any two runs under way. `builder` is just before the op.
      }],
      "::mlir::Value", "limitWorkers",
      (ins "::mlir::OpBuilder &":$builder, "unsigned":$count), "", [{
        llvm_unreachable("this op cannot limit its workers");
      }]>
  ];
}

def Arena_SlotAllocationOpInterface
    : Arena_OpInterface<"SlotAllocationOpInterface"> {
  let description = [{
    An op whose only result is a new buffer, which may become a slot.
  }];
  let methods = [
    InterfaceMethod<"What the buffer needs, beyond what its type says.",
      "::mlir::arena::SlotNeeds", "getSlotNeeds", (ins), "", [{
        return {};
      }]>,
    InterfaceMethod<[{
        Returns the value that replaces the op's result, and emits whatever the
        op did besides allocating. `slice` is the slot, with the result's shape.
        `builder` is just before the op, which the planner then erases. This is
        not called with `addressing=offsets`.
      }],
      "::mlir::Value", "materializeSlot",
      (ins "::mlir::OpBuilder &":$builder, "::mlir::Value":$slice), "", [{
        return slice;
      }]>
  ];
}

#endif // ARENAPLANNER_INTERFACES_TD
