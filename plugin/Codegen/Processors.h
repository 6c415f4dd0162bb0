//===- Processors.h - What differs between processors -----------*- C++ -*-===//

#ifndef ARENAPLANNER_CODEGEN_PROCESSORS_H
#define ARENAPLANNER_CODEGEN_PROCESSORS_H

#include "Codegen/Layer.h"
#include "Support/Compat.h"

#include "mlir/IR/SymbolTable.h"

namespace mlir::arena::kernels {

struct Address {
  Value pointer;
  Type element;
  /// In elements. It becomes part of the load or store.
  int64_t offset = 0;

  Address operator+(int64_t more) const {
    return {pointer, element, offset + more};
  }
  unsigned getElementBytes() const {
    return element.getIntOrFloatBitWidth() / 8;
  }
};

/// Writes the ops of a kernel. A value is a scalar, or a vector of *lanes*.
struct Emitter {
  OpBuilder builder;
  Location loc;
  SymbolTable &symbols;

  template <typename OpTy, typename... Args>
  Value make(Args &&...args) {
    return create<OpTy>(builder, loc, std::forward<Args>(args)...);
  }
  Value number(Type type, int64_t value);
  Value index(int64_t value) { return number(builder.getIndexType(), value); }
  /// Sign-extends or truncates each lane.
  Value resize(Value value, unsigned bits);
  Type getPointerType();
  /// Gives the pointer, moved on by `more` elements if that is not null.
  Value point(Address address, Value more = {});
  Value load(Address address, int64_t count = 1);
  /// Loads the first `count` lanes, and takes the others from `padding`.
  Value loadFirst(Address address, int64_t count, Value padding);
  /// Stores the first `count` lanes.
  void store(Value value, Address address, int64_t count = 1);
  /// Calls one of LLVM's intrinsics, whose result is like its first operand.
  Value call(StringRef intrinsic, ValueRange operands);
  /// Gives `value` through empty inline assembly, which LLVM cannot see into.
  Value hide(Value value, bool keepsOrder);
};

/// The outputs that are computed together, so that they share their loads.
struct BlockShape {
  int64_t pixels, channels;
  /// How many steps along the taps a loop's body holds.
  int64_t steps;
};

/// What a step of a dot product loads. Of a *pair* of channels, both weights
/// are one halfword: `low + 256 * high`. Where products take halfwords, that
/// saves widening the high one, whose sum is recovered at the end.
enum class Operand : uint8_t { Inputs, Weights, LowOfPair, HighOfPair };

/// The portable way to do each thing, which some processors improve on.
class Processor {
public:
  /// Returns null if LLVM does better with plain loops.
  static std::unique_ptr<Processor> get(StringRef features);
  virtual ~Processor() = default;

  /// How many channels a value holds, if a lane needs `bits`.
  virtual int64_t countLanes(unsigned /*bits*/) const { return 1; }
  /// In a dense layer, all channels read the same inputs.
  virtual BlockShape getBlock(bool isDense, int64_t pixels) const;

  /// Hides where a table is. LLVM would turn a small one into constants, load
  /// them ahead of the loops, and spill them.
  virtual Value hideTable(Emitter & /*emit*/, Value pointer) const {
    return pointer;
  }
  /// Keeps a pointer that a loop carries as it is. LLVM would make several of
  /// it, for which there are no registers.
  virtual Value pin(Emitter & /*emit*/, Value pointer) const { return pointer; }

  /// How many of `available` adjacent taps one step of a dot product takes.
  virtual int64_t getStepWidth(int64_t /*available*/) const { return 1; }
  /// The order of a step's taps in a pair, if pairs pay for this width.
  virtual ArrayRef<int> getOrderInPair(int64_t /*width*/) const { return {}; }
  virtual SmallVector<Value, 2> loadStep(Emitter &emit, Address address,
                                         int64_t width, Operand operand) const;
  virtual Value addStep(Emitter &emit, Value sum, ArrayRef<Value> inputs,
                        ArrayRef<Value> weights) const;

  using ColumnLoader = function_ref<Value(const Column &)>;
  virtual Value rescale(Emitter &emit, Value input, const Rescale &how,
                        ColumnLoader load) const;

protected:
  /// `input * multiplier / 2^31`, rounded with ties up.
  virtual Value multiplyHigh(Emitter &emit, Value input,
                             const Column &multiplier, ColumnLoader load) const;
};

} // namespace mlir::arena::kernels

#endif // ARENAPLANNER_CODEGEN_PROCESSORS_H
