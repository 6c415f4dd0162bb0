//===- Orders.h - The order of tasks that needs the least room --*- C++ -*-===//

#ifndef ARENAPLANNER_PREPARE_ORDERS_H
#define ARENAPLANNER_PREPARE_ORDERS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace mlir::arena {

/// A buffer is live from the task that makes it, or else from the start, to the
/// last task that reads it. Tasks are numbered in an order that is valid.
struct TaskGraph {
  struct Task {
    /// Earlier tasks that must run first, in ascending order.
    SmallVector<unsigned, 4> predecessors;
    /// Buffers, each listed once.
    SmallVector<unsigned, 2> reads, makes;
    /// Those of `reads` that may become its result, if they die here.
    SmallVector<unsigned, 2> reusable;
    /// Whether it comes after all earlier tasks, and before all later ones.
    /// `predecessors` say so too. The last task is one.
    bool isBarrier = false;
  };

  std::vector<Task> tasks;
  std::vector<int64_t> bufferBytes;
};

using Order = std::vector<unsigned>;

/// Finishes each branch before it starts the next.
Order getDepthFirstOrder(const TaskGraph &graph);

/// An order with the least peak, unless `steps` run out first. It keeps
/// branches together where that costs nothing.
Order findLeastPeakOrder(const TaskGraph &graph, int64_t &steps);

} // namespace mlir::arena

#endif // ARENAPLANNER_PREPARE_ORDERS_H
