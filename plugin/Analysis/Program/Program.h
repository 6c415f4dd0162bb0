//===- Program.h - An inventory of what is being planned --------*- C++ -*-===//

#ifndef ARENAPLANNER_ANALYSIS_PROGRAM_PROGRAM_H
#define ARENAPLANNER_ANALYSIS_PROGRAM_PROGRAM_H

#include "Analysis/Program/SkipReason.h"
#include "Interfaces/Ask.h"
#include "Interfaces/Devices.h"
#include "Support/Attributes.h"
#include "Support/Footprint.h"
#include "Support/Settings.h"
#include "mlir/IR/Operation.h"

#include <memory>

namespace mlir::arena {

/// Regions nested deeper than this are an error: the analyses recurse on them.
constexpr unsigned kMaxNesting = 256;

/// A `Value` hashes to anywhere in a table. Its address keeps the values of
/// neighbouring ops close together, which saves a cache miss for each.
using ValueIndices = llvm::SmallDenseMap<const void *, unsigned, 32>;

/// A direct call of a `func.func` whose body is being planned too.
struct Call {
  Operation *op;
  unsigned caller;
  unsigned callee;
};

/// The body of a function, or any other region that is isolated from above.
struct Procedure {
  Operation *op;
  Region *body;
  const TargetSizes *sizes;
  /// Indices into `Program::calls`.
  SmallVector<unsigned, 2> incoming = {};
  SmallVector<unsigned, 2> outgoing = {};
  SmallVector<Operation *, 0> indirectCalls = {};
  SmallVector<Operation *, 1> returns = {};
  unsigned numSites = 0;
  /// Whether it may have callers other than `incoming`.
  bool isEntry = false;
  bool isAddressTaken = false;
  /// Whether its address may reach code that is not being planned.
  bool addressEscapes = false;
  /// Whether it is a `gpu.func` that can hold workgroup memory.
  bool isKernel = false;
  /// Whether the linker may choose another body.
  bool isReplaceable = false;
  /// Whether control may come back into it other than by a call.
  bool isResumable = false;
  bool hasFrees = false;

  /// Whether its body tells what a call has done by the time that it returns.
  bool isTransparent() const { return !isReplaceable && !isResumable; }
};

struct FormulaNode;

/// A buffer that could be given a slot.
struct Site {
  enum Kind : uint8_t { Heap, Port, WorkgroupAttribution };

  /// The result of an allocation, or an argument of a procedure.
  Value value;
  unsigned procedure;
  Kind kind;
  Sharing sharing = Sharing::None;
  Footprint footprint = {};
  std::optional<Skip> skip = std::nullopt;
  std::optional<uint64_t> pin = std::nullopt;
  /// Set if it goes in the tail. The size of its footprint is then zero.
  const FormulaNode *tailBytes = nullptr;
};

/// One buffer that an op may free. Only `bufferization.dealloc` has several.
struct Free {
  Operation *op;
  unsigned operand;
};

/// The attribute `name` of one entry in the `arg_attrs` or `res_attrs` of a
/// function or a call, or null.
Attribute getListedAttr(Operation *op, StringRef list, unsigned index,
                        StringRef name);

struct Program {
  /// Fails with an error if regions are nested too deeply.
  static FailureOr<Program> collect(Operation *root,
                                    const Settings &settings = {});

  /// The index of the site that defines `value`, if any.
  std::optional<unsigned> findSite(Value value) const;
  /// The procedure that `op` calls, if `op` is one of `calls`.
  std::optional<unsigned> findCallee(Operation *op) const;
  /// The procedure that has `value` as a parameter, or null.
  const Procedure *findOwnerOfParameter(Value value) const;
  /// The sizes that hold in `region`.
  const TargetSizes &getSizes(Region *region) const;

  /// Whether the regions of `op` are procedures of their own.
  bool holdsProcedures(Operation *op) const;

  /// What the function that a call names, or else the call, says of `argument`
  /// under that name. Null for the operands of other ops.
  Attribute getArgumentAttr(OpOperand &argument, StringRef name) const;
  /// Whether the op, or the function that it calls, is marked `arena.borrows`.
  bool isMarkedAsBorrowing(Operation *op) const;
  /// Whether attributes say that the op neither keeps nor frees `operand`,
  /// which may be a raw address.
  bool isSaidToBorrow(OpOperand &operand) const;
  /// What the op does with a memref, going by attributes and then by `Ask.h`.
  BufferUse getUse(OpOperand &operand) const;

  /// Appends the values that `value` is passed on from, unchanged: by a merge,
  /// a call or a return. Returns whether there can be no others. Values that
  /// are defined together list their sources in the same order.
  bool getSources(Value value, SmallVectorImpl<Value> &sources) const;
  /// The same, for a parameter or the result of a call alone.
  bool getSourcesAcrossCalls(Value value,
                             SmallVectorImpl<Value> &sources) const;

  Operation *root = nullptr;
  SmallVector<Procedure, 0> procedures;
  SmallVector<Call, 0> calls;
  SmallVector<Site, 0> sites;
  SmallVector<Free, 0> frees;
  /// Each `bufferization.dealloc`, even one that lists nothing to free.
  std::vector<Operation *> conditionalDeallocs;
  /// The operands that are held until a token is awaited.
  std::vector<OpOperand *> heldOperands;
  std::vector<std::string> trustedDialects;

private:
  friend class ProgramCollector;

  const Procedure *findProcedure(Region &body) const;

  ValueIndices siteIndices;
  DenseMap<Operation *, unsigned> callees;
  /// By call of any dialect: the function that it names, if that states
  /// anything of its arguments.
  DenseMap<Operation *, Operation *> annotatedCallees;
  DenseMap<Region *, unsigned> procedureIndices;
  std::vector<std::unique_ptr<TargetSizes>> targetSizes;
};

} // namespace mlir::arena

#endif // ARENAPLANNER_ANALYSIS_PROGRAM_PROGRAM_H
