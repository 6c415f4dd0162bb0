//===- ModelTable.h - The answers for upstream's dialects -------*- C++ -*-===//
//
// These are external models of the public interfaces. They are looked up by
// name, and not attached to a context: `computePlan` and the analyses need no
// registration, and may be called while other threads read that context. Names
// also spare us the headers of dialects that differ between releases.
//
//===----------------------------------------------------------------------===//

#ifndef ARENAPLANNER_INTERFACES_MODELS_MODELTABLE_H
#define ARENAPLANNER_INTERFACES_MODELS_MODELTABLE_H

#include "ArenaPlanner/Interfaces.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::arena {

template <typename Model>
using BufferUseModel = BufferUseOpInterface::ExternalModel<Model, Operation>;
template <typename Model>
using RegionModel = RegionExecutionOpInterface::ExternalModel<Model, Operation>;
template <typename Model>
using AllocationModel =
    SlotAllocationOpInterface::ExternalModel<Model, Operation>;

class ModelTable {
public:
  /// Each name is that of an op, or of a dialect, for all its other ops.
  template <typename Model>
  void add(std::initializer_list<StringRef> names) {
    static const Model model;
    for (StringRef name : names)
      std::get<const typename Model::Interface::Concept *>(rows[name]) = &model;
  }

  /// The model for `op`, or null.
  template <typename Concept>
  const Concept *find(Operation *op) const {
    if (!op->isRegistered())
      return nullptr;
    auto lookUp = [&](StringRef name) {
      auto row = rows.find(name);
      return row == rows.end() ? nullptr
                               : std::get<const Concept *>(row->second);
    };
    const Concept *own = lookUp(op->getName().getStringRef());
    return own ? own : lookUp(op->getDialect()->getNamespace());
  }

private:
  llvm::StringMap<std::tuple<const BufferUseOpInterface::Concept *,
                             const RegionExecutionOpInterface::Concept *,
                             const SlotAllocationOpInterface::Concept *>>
      rows;
};

// One for each file of this folder.
void addAffineModels(ModelTable &table);
void addAsyncModels(ModelTable &table);
void addGPUModels(ModelTable &table);
void addMemRefModels(ModelTable &table);
void addMPIModels(ModelTable &table);
void addSCFModels(ModelTable &table);
void addSynchronousModels(ModelTable &table);

/// Whether no result of `op` could refer to a buffer.
bool returnsOnlyData(Operation *op);

} // namespace mlir::arena

#endif // ARENAPLANNER_INTERFACES_MODELS_MODELTABLE_H
