//===- Offsets.cpp - Writes each offset on its allocation -----------------===//

#include "Rewrite/Offsets.h"

using namespace mlir;
using namespace mlir::arena;

void arena::writeOffsets(const Decision &decision) {
  const Facts &facts = decision.facts;
  Builder builder(facts.program.root->getContext());
  for (unsigned procedure : llvm::seq<unsigned>(facts.procedures.size())) {
    for (auto [slot, place] :
         llvm::zip_equal(facts.procedures[procedure].slots,
                         decision.layout.procedures[procedure].slots)) {
      // The caller has a slot for it.
      if (slot.results)
        continue;
      std::optional<uint64_t> frame =
          decision.layout.getFrame(procedure, slot.scope)
              .getPart(place.pool)
              .address;
      assert(frame && "each frame is at one address");
      Attribute offset = builder.getI64IntegerAttr(
          place.offset + (place.isPinned ? 0 : *frame));
      facts.forEachSiteIn(procedure, slot.occupants, [&](unsigned site) {
        facts.program.sites[site].value.getDefiningOp()->setAttr(
            kOffsetAttrName, offset);
      });
    }
  }
}
