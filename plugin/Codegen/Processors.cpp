//===- Processors.cpp - What differs between processors -------------------===//
//
// Each block is as large as LLVM keeps in the processor's registers.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Processors.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::arena;
using namespace mlir::arena::kernels;
using arith::AddIOp, arith::AndIOp, arith::MulIOp, arith::ShLIOp,
    arith::ShRSIOp, arith::ShRUIOp;

//===----------------------------------------------------------------------===//
// Emitter
//===----------------------------------------------------------------------===//

Value Emitter::number(Type type, int64_t value) {
  TypedAttr number = builder.getIntegerAttr(getElementTypeOrSelf(type), value);
  if (auto vector = dyn_cast<VectorType>(type))
    number = DenseElementsAttr::get(vector, Attribute(number));
  return make<arith::ConstantOp>(number);
}

Value Emitter::resize(Value value, unsigned bits) {
  Type type = builder.getIntegerType(bits);
  if (auto vector = dyn_cast<VectorType>(value.getType()))
    type = vector.clone(type);
  unsigned old = getElementTypeOrSelf(value).getIntOrFloatBitWidth();
  return old == bits  ? value
         : old < bits ? make<arith::ExtSIOp>(type, value)
                      : make<arith::TruncIOp>(type, value);
}

static Value maskFirstLanes(Emitter &emit, VectorType type, int64_t count) {
  SmallVector<bool> mask(type.getNumElements());
  std::fill_n(mask.begin(), count, true);
  return emit.make<arith::ConstantOp>(emit.builder.getBoolVectorAttr(mask));
}

Type Emitter::getPointerType() {
  return LLVM::LLVMPointerType::get(builder.getContext());
}

Value Emitter::point(Address address, Value more) {
  Value pointer = address.pointer;
  for (Value offset : {more, number(builder.getI64Type(), address.offset)})
    if (offset)
      pointer = make<LLVM::GEPOp>(getPointerType(), address.element, pointer,
                                  ValueRange(offset));
  return pointer;
}

Value Emitter::load(Address address, int64_t count) {
  Type type =
      count == 1 ? address.element : VectorType::get(count, address.element);
  return make<LLVM::LoadOp>(type, point(address), address.getElementBytes());
}

Value Emitter::loadFirst(Address address, int64_t count, Value padding) {
  auto type = cast<VectorType>(padding.getType());
  Value pointer = point(address);
  return make<LLVM::MaskedLoadOp>(
      TypeRange(type),
      ValueRange{pointer, maskFirstLanes(*this, type, count), padding},
      builder.getNamedAttr(
          "alignment", builder.getI32IntegerAttr(address.getElementBytes())));
}

void Emitter::store(Value value, Address address, int64_t count) {
  auto type = dyn_cast<VectorType>(value.getType());
  Value pointer = point(address);
  if (!type || count == type.getNumElements())
    create<LLVM::StoreOp>(builder, loc, value, pointer,
                          address.getElementBytes());
  else
    create<LLVM::MaskedStoreOp>(builder, loc, value, pointer,
                                maskFirstLanes(*this, type, count),
                                address.getElementBytes());
}

Value Emitter::hide(Value value, bool keepsOrder) {
  SmallVector<NamedAttribute> attributes = {
      builder.getNamedAttr("asm_string", builder.getStringAttr("")),
      builder.getNamedAttr("constraints", builder.getStringAttr("=r,0"))};
  if (keepsOrder)
    attributes.push_back(
        builder.getNamedAttr("has_side_effects", builder.getUnitAttr()));
  return create<LLVM::InlineAsmOp>(builder, loc, TypeRange(value.getType()),
                                   ValueRange(value), attributes)
      .getResult(0);
}

Value Emitter::call(StringRef intrinsic, ValueRange operands) {
  auto callee = symbols.lookup<func::FuncOp>(intrinsic);
  if (!callee) {
    callee = func::FuncOp::create(
        builder.getUnknownLoc(), intrinsic,
        builder.getFunctionType(operands, operands[0].getType()));
    callee.setPrivate();
    symbols.insert(callee);
  }
  return create<func::CallOp>(builder, loc, callee, operands).getResult(0);
}

//===----------------------------------------------------------------------===//
// Any processor
//===----------------------------------------------------------------------===//

/// The first size that leaves no pixels over, or else the very first.
static int64_t divideEvenly(int64_t pixels, ArrayRef<int64_t> sizes) {
  const auto *even =
      llvm::find_if(sizes, [&](int64_t size) { return pixels % size == 0; });
  return even == sizes.end() ? sizes.front() : *even;
}

BlockShape Processor::getBlock(bool isDense, int64_t pixels) const {
  if (pixels == 1)
    return {1, isDense ? 4 : 2, 10};
  return isDense ? BlockShape{2, 3, 4}
                 : BlockShape{divideEvenly(pixels, {4, 5, 3}), 1, 9};
}

SmallVector<Value, 2> Processor::loadStep(Emitter &emit, Address address,
                                          int64_t width,
                                          Operand /*operand*/) const {
  return {emit.resize(emit.load(address, width), 32)};
}

Value Processor::addStep(Emitter &emit, Value sum, ArrayRef<Value> inputs,
                         ArrayRef<Value> weights) const {
  return emit.make<AddIOp>(sum, emit.make<MulIOp>(inputs[0], weights[0]));
}

Value Processor::multiplyHigh(Emitter &emit, Value input,
                              const Column &multiplier,
                              ColumnLoader load) const {
  Value product = emit.make<MulIOp>(emit.resize(input, 64),
                                    emit.resize(load(multiplier), 64));
  Type wide = product.getType();
  Value rounded = emit.make<AddIOp>(product, emit.number(wide, 1 << 30));
  return emit.resize(emit.make<ShRSIOp>(rounded, emit.number(wide, 31)), 32);
}

/// Takes one from a negative value, so that its ties go down when it is
/// shifted.
static Value breakTiesAwayFromZero(Emitter &emit, Value value,
                                   const Rescale &how,
                                   Processor::ColumnLoader load) {
  if (how.isRectified)
    return value;
  Value sign = emit.make<ShRSIOp>(value, emit.number(value.getType(), 31));
  Value mask = load(how.shift.map([](int64_t bits) { return bits ? -1 : 0; }));
  return emit.make<AddIOp>(value, emit.make<AndIOp>(sign, mask));
}

/// Adds the half just before the last bit is shifted out, where it cannot
/// overflow.
Value Processor::rescale(Emitter &emit, Value input, const Rescale &how,
                         ColumnLoader load) const {
  Value value = breakTiesAwayFromZero(
      emit, multiplyHigh(emit, input, how.multiplier, load), how, load);
  value = emit.make<ShRSIOp>(
      value, load(how.shift.map([](int64_t bits) { return bits - !!bits; })));
  Value last = load(how.shift.map([](int64_t bits) { return !!bits; }));
  return emit.make<ShRSIOp>(emit.make<AddIOp>(value, last), last);
}

namespace {
/// The portable kernels may be printed as C, but these may have assembly.
class Arm : public Processor {
  Value hideTable(Emitter &emit, Value pointer) const override {
    return emit.hide(pointer, /*keepsOrder=*/false);
  }
  Value pin(Emitter &emit, Value pointer) const override {
    return emit.hide(pointer, /*keepsOrder=*/true);
  }
};

//===----------------------------------------------------------------------===//
// Cortex-M0 and M23: eight registers, and no 64-bit product
//===----------------------------------------------------------------------===//

class Thumb1 : public Arm {
  BlockShape getBlock(bool isDense, int64_t pixels) const override {
    if (isDense)
      return {1, 4, 7};
    return pixels == 1 ? BlockShape{1, 2, 10} : BlockShape{3, 1, 9};
  }

  /// LDRSB takes no immediate offset, and LLVM would spill the offsets.
  SmallVector<Value, 2> loadStep(Emitter &emit, Address address,
                                 int64_t /*width*/,
                                 Operand /*operand*/) const override {
    Value byte = emit.make<arith::ExtUIOp>(emit.builder.getI32Type(),
                                           emit.load(address));
    return {
        emit.resize(emit.resize(emit.hide(byte, /*keepsOrder=*/false), 8), 32)};
  }

  /// LLVM would finish one sum before the next, and spill what they share.
  Value addStep(Emitter &emit, Value sum, ArrayRef<Value> inputs,
                ArrayRef<Value> weights) const override {
    return emit.hide(Processor::addStep(emit, sum, inputs, weights),
                     /*keepsOrder=*/true);
  }

  /// Long multiplication by halves. No partial sum overflows.
  Value multiplyHigh(Emitter &emit, Value input, const Column &multiplier,
                     ColumnLoader load) const override {
    auto number = [&](int64_t value) { return load({{value}}); };
    auto lowHalf = [&](Value x) {
      return emit.make<AndIOp>(x, number(0xFFFF));
    };
    auto highHalf = [&](Value x) { return emit.make<ShRSIOp>(x, number(16)); };
    auto multiplyAdd = [&](Value x, Value y, Value addend) {
      return emit.make<AddIOp>(emit.make<MulIOp>(x, y), addend);
    };
    Value factor = load(multiplier);
    Value carry = emit.make<ShRUIOp>(
        emit.make<MulIOp>(lowHalf(input), lowHalf(factor)), number(16));
    Value middle = multiplyAdd(highHalf(input), lowHalf(factor),
                               emit.make<AddIOp>(carry, number(1 << 14)));
    Value low = multiplyAdd(lowHalf(input), highHalf(factor), lowHalf(middle));
    Value high =
        multiplyAdd(highHalf(input), highHalf(factor), highHalf(middle));
    return emit.make<AddIOp>(emit.make<ShLIOp>(high, number(1)),
                             emit.make<ShRUIOp>(low, number(15)));
  }
};

//===----------------------------------------------------------------------===//
// The DSP extension: two products of halfwords at once
//===----------------------------------------------------------------------===//

class Dsp : public Arm {
  BlockShape getBlock(bool isDense, int64_t pixels) const override {
    if (!isDense)
      return Processor::getBlock(isDense, pixels);
    return pixels == 1 ? BlockShape{1, 4, 4} : BlockShape{2, 2, 8};
  }

  int64_t getStepWidth(int64_t available) const override {
    return available >= 4 ? 4 : 1;
  }

  ArrayRef<int> getOrderInPair(int64_t width) const override {
    static constexpr std::array kEvenAndOdd = {0, 2, 1, 3};
    return ArrayRef(kEvenAndOdd).take_front(width);
  }

  /// Gives the even taps in one word, and the odd ones in another.
  SmallVector<Value, 2> loadStep(Emitter &emit, Address address, int64_t width,
                                 Operand operand) const override {
    auto loadBytes = [&](int64_t first, unsigned count) {
      return emit.make<LLVM::BitcastOp>(emit.builder.getIntegerType(8 * count),
                                        emit.load(address + first, count));
    };
    auto widen = [&](Value word) { return emit.call("llvm.arm.sxtb16", word); };
    if (width == 1 && operand == Operand::HighOfPair)
      return {emit.resize(loadBytes(0, 2), 32)};
    if (width == 1)
      return Processor::loadStep(emit, address, width, operand);
    Value word = loadBytes(0, 4);
    if (operand == Operand::HighOfPair)
      return {word, loadBytes(4, 4)};
    if (operand == Operand::LowOfPair)
      return {widen(word), widen(loadBytes(4, 4))};
    Value rotated = emit.make<arith::OrIOp>(
        emit.make<ShRUIOp>(word, emit.number(word.getType(), 8)),
        emit.make<ShLIOp>(word, emit.number(word.getType(), 24)));
    return {widen(word), widen(rotated)};
  }

  Value addStep(Emitter &emit, Value sum, ArrayRef<Value> inputs,
                ArrayRef<Value> weights) const override {
    if (inputs.size() == 1)
      return emit.hide(Processor::addStep(emit, sum, inputs, weights),
                       /*keepsOrder=*/false);
    for (auto [input, weight] : llvm::zip_equal(inputs, weights))
      sum = emit.call("llvm.arm.smlad", {input, weight, sum});
    return sum;
  }

  /// SMMLAR divides by 2^32, so the multiplier is doubled. Where that takes
  /// 2^32 from it, the input is added back.
  Value multiplyHigh(Emitter &emit, Value input, const Column &multiplier,
                     ColumnLoader load) const override {
    Value doubled = load(
        multiplier.map([](int64_t m) { return int32_t(uint32_t(2 * m)); }));
    Value lost = emit.make<AndIOp>(
        input, load(multiplier.map([](int64_t m) { return -(m >> 30); })));
    Value product =
        emit.make<MulIOp>(emit.resize(input, 64), emit.resize(doubled, 64));
    Type wide = product.getType();
    Value rounded = emit.make<AddIOp>(product, emit.number(wide, 1LL << 31));
    return emit.make<AddIOp>(
        emit.resize(emit.make<ShRSIOp>(rounded, emit.number(wide, 32)), 32),
        lost);
  }
};

//===----------------------------------------------------------------------===//
// Helium: vectors of 16 bytes
//===----------------------------------------------------------------------===//

class Helium : public Arm {
  int64_t countLanes(unsigned bits) const override { return 128 / bits; }

  BlockShape getBlock(bool isDense, int64_t pixels) const override {
    if (isDense)
      return {2, 4, 10};
    return {divideEvenly(pixels, {4, 3}), pixels == 1 ? 8 : 4, 10};
  }

  int64_t getStepWidth(int64_t available) const override {
    return std::min<int64_t>(available, 16);
  }

  /// Assembly in a loop would rule out the instructions for low-overhead loops.
  Value pin(Emitter & /*emit*/, Value pointer) const override {
    return pointer;
  }

  /// Loads can widen four or eight bytes. Other widths mask the inputs, so that
  /// it does not matter which weights follow.
  SmallVector<Value, 2> loadStep(Emitter &emit, Address address, int64_t width,
                                 Operand operand) const override {
    if (width != 2 && llvm::isPowerOf2_64(width))
      return {emit.resize(emit.load(address, width),
                          std::min<int64_t>(128 / width, 32))};
    if (operand == Operand::Weights)
      return {emit.load(address, 16)};
    Value zeros = emit.number(VectorType::get(16, address.element), 0);
    return {emit.loadFirst(address, width, zeros)};
  }

  Value addStep(Emitter &emit, Value sum, ArrayRef<Value> inputs,
                ArrayRef<Value> weights) const override {
    if (inputs[0].getType() == sum.getType())
      return Processor::addStep(emit, sum, inputs, weights);
    // VMLADAVA: it is not unsigned, and neither subtracts nor exchanges.
    int64_t count = cast<VectorType>(inputs[0].getType()).getNumElements();
    Value no = emit.number(sum.getType(), 0);
    return emit.call(
        llvm::formatv("llvm.arm.mve.vmldava.v{0}i{1}", count, 128 / count)
            .str(),
        {no, no, no, sum, inputs[0], weights[0]});
  }

  Value rescale(Emitter &emit, Value input, const Rescale &how,
                ColumnLoader load) const override {
    Value value = breakTiesAwayFromZero(
        emit,
        emit.call("llvm.arm.mve.vqrdmulh.v4i32", {input, load(how.multiplier)}),
        how, load);
    // VRSHL: it does not saturate, it rounds, and it is not unsigned.
    Type flag = emit.builder.getI32Type();
    return emit.call("llvm.arm.mve.vshl.vector.v4i32.v4i32",
                     {value, load(how.shift.map(std::negate<>())),
                      emit.number(flag, 0), emit.number(flag, 1),
                      emit.number(flag, 0)});
  }
};
} // namespace

std::unique_ptr<Processor> Processor::get(StringRef features) {
  auto has = [&](StringRef feature) {
    return llvm::is_contained(llvm::split(features, ','), feature);
  };
  if (has("+mve") || has("+mve.fp"))
    return std::make_unique<Helium>();
  if (llvm::any_of(ArrayRef<StringRef>{"+sse2", "+avx2", "+neon", "+v",
                                       "+zve32x", "+simd128", "+altivec",
                                       "+lsx", "+msa", "+vector", "+hvx"},
                   has))
    return nullptr;
  // MIPS has another extension of this name, and early Arm cores a smaller one.
  if (has("+dsp") && !features.contains("+mips") &&
      (has("+thumb2") || !has("+v4t")))
    return std::make_unique<Dsp>();
  if (has("+v6m") && !has("+thumb2"))
    return std::make_unique<Thumb1>();
  return std::make_unique<Processor>();
}
