//===- Devices.cpp - What the threads of a GPU share ----------------------===//
//
// Shared memory has many spellings, so on a GPU it is the memory spaces that
// are not shared that are listed.
//
//===----------------------------------------------------------------------===//

#include "Interfaces/Devices.h"
#include "Support/Footprint.h"
#include "Support/Linkage.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::arena;

static bool isGPUDialect(StringRef dialect) {
  return llvm::is_contained<StringRef>(
      {"gpu", "nvgpu", "nvvm", "amdgpu", "rocdl", "spirv", "xegpu", "xevm"},
      dialect);
}

static bool textStartsWith(Operation *op, StringRef attribute,
                           ArrayRef<StringRef> prefixes) {
  auto text = op->getAttrOfType<StringAttr>(attribute);
  return text && llvm::any_of(prefixes, [&](StringRef prefix) {
           return text.getValue().starts_with(prefix);
         });
}

bool arena::suggestsGPU(Operation *op) {
  constexpr StringRef kIntrinsics[] = {"llvm.nvvm.", "llvm.amdgcn.",
                                       "__spirv_"};
  if (isGPUDialect(op->getName().getDialectNamespace()) ||
      textStartsWith(op, "intrin", kIntrinsics))
    return true;
  if (op->getNumRegions() == 0)
    return false;
  // A parallel loop may be mapped to threads.
  if (op->hasAttr("mapping") ||
      textStartsWith(op, SymbolTable::getSymbolAttrName(), kIntrinsics) ||
      textStartsWith(op, "llvm.target_triple", {"nvptx", "amdgcn", "spir"}))
    return true;
  return llvm::any_of(op->getDiscardableAttrs(), [](NamedAttribute attribute) {
    return isGPUDialect(attribute.getName().getValue().split('.').first);
  });
}

bool arena::runsOnGPU(Operation *function) {
  for (Operation *op = function; op; op = op->getParentOp())
    if (op->getName().getDialectNamespace() == "gpu")
      return true;
  return isMarkedAsKernel(function);
}

bool arena::isKernelFunction(Operation *op) {
  auto function = dyn_cast<gpu::GPUFuncOp>(op);
  return function && function.isKernel();
}

ArrayRef<BlockArgument> arena::getWorkgroupAttributions(Operation *kernel) {
  return cast<gpu::GPUFuncOp>(kernel).getWorkgroupAttributions();
}

/// A barrier that names address spaces may not order workgroup memory.
bool arena::isWorkgroupBarrier(Operation *op) {
  return isa<gpu::BarrierOp>(op) && !op->hasAttr("address_spaces");
}

Sharing arena::getSharing(Attribute memorySpace, bool isForGPU) {
  if (!memorySpace)
    return Sharing::None;
  std::string name = StringRef(getMemorySpaceName(memorySpace)).lower();
  isForGPU |=
      name == "workgroup" ||
      isGPUDialect(memorySpace.getDialect().getNamespace()) ||
      (!isa<StringAttr>(memorySpace) && StringRef(name).contains("shared"));
  if (!isForGPU || llvm::is_contained<StringRef>(
                       {"0", "1", "5", "crossworkgroup", "function", "generic",
                        "global", "local", "private", "storagebuffer"},
                       name))
    return Sharing::None;
  return llvm::is_contained<StringRef>({"3", "shared", "workgroup"}, name)
             ? Sharing::Workgroup
             : Sharing::Unknown;
}
