//===- Compat.h - Differences between releases of MLIR ----------*- C++ -*-===//
//
// The only file that tests the MLIR version. Each test is open-ended, so a
// newer release is taken to be like the newest that is known. Everything is a
// template, so that it includes no dialect.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_SUPPORT_COMPAT_H
#define ARENAPLANNER_SUPPORT_COMPAT_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Config/llvm-config.h"

namespace mlir::bufferization {
class ToBufferOp;
class ToMemrefOp;
} // namespace mlir::bufferization

namespace mlir::arena {

#if LLVM_VERSION_MAJOR >= 21
using ToBufferOp = bufferization::ToBufferOp;
#else
using ToBufferOp = bufferization::ToMemrefOp;
#endif

/// Before 22, expand-strided-metadata folds the address of a `memref.view` to
/// the address of its source, and drops the shift.
constexpr bool kHostFoldsViewAddresses = LLVM_VERSION_MAJOR < 22;

/// Before 20, it crashes on a copy of a tensor that goes round a loop of
/// blocks.
constexpr bool kHostBufferizesBlockLoops = LLVM_VERSION_MAJOR >= 20;

constexpr bool kHostBufferizesConcat = LLVM_VERSION_MAJOR >= 21;

/// Whether the inliner heeds `no_inline` on a `func.func`.
constexpr bool kHostHasNoInline = LLVM_VERSION_MAJOR >= 20;

template <typename OpTy, typename... Args>
OpTy create(OpBuilder &builder, Location loc, Args &&...args) {
#if LLVM_VERSION_MAJOR >= 22
  return OpTy::create(builder, loc, std::forward<Args>(args)...);
#else
  return builder.create<OpTy>(loc, std::forward<Args>(args)...);
#endif
}

/// Applies `patterns` as `canonicalize` does. `Config` is GreedyRewriteConfig.
template <typename Config, typename Patterns>
void applyTopDown(Operation *root, const Patterns &patterns) {
  Config config;
#if LLVM_VERSION_MAJOR >= 21
  using Level = decltype(config.getRegionSimplificationLevel());
  config.setUseTopDownTraversal().setRegionSimplificationLevel(Level::Normal);
#else
  config.useTopDownTraversal = true;
  config.enableRegionSimplification =
      decltype(config.enableRegionSimplification)::Normal;
#endif
  // The result is right whether or not the patterns converge.
#if LLVM_VERSION_MAJOR >= 20
  (void)applyPatternsGreedily(root, patterns, config);
#else
  (void)applyPatternsAndFoldGreedily(root, patterns, config);
#endif
}

/// Whether the layout of `type` is strided. If so, gives strides and offset.
inline bool getStridedLayout(MemRefType type, SmallVectorImpl<int64_t> &strides,
                             int64_t &offset) {
#if LLVM_VERSION_MAJOR >= 20
  return succeeded(type.getStridesAndOffset(strides, offset));
#else
  return succeeded(getStridesAndOffset(type, strides, offset));
#endif
}

} // namespace mlir::arena

/// Whether there is a mlir/IR/Remarks.h, which is too heavy to include here.
#define ARENA_PLANNER_HAS_REMARK_ENGINE (LLVM_VERSION_MAJOR >= 22)

#endif // ARENAPLANNER_SUPPORT_COMPAT_H
