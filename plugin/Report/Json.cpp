//===- Json.cpp - A Plan as JSON ------------------------------------------===//
//
// Writes the format that docs/formats.md describes, as a stream.
//
//===----------------------------------------------------------------------===//

#include "Report/Describe.h"
#include "Report/Formats.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::arena;
namespace json = llvm::json;

/// Raised when a field is removed or changes its meaning.
constexpr int kJsonVersion = 1;

/// Names in MLIR are any bytes, but JSON must be UTF-8.
static json::Value toJsonText(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

namespace {
class JsonWriter {
public:
  JsonWriter(const Plan &plan, raw_ostream &os)
      : plan(plan), out(os, /*IndentSize=*/2) {}

  void writePlan();

private:
  /// Writes an array with one object on each line, which keeps a large plan
  /// small and lets grep and diff work on it.
  template <typename Range, typename WriteFields>
  void writeRows(StringRef key, const Range &range, WriteFields writeFields) {
    out.attributeArray(key, [&] {
      for (const auto &element : range)
        out.rawValue([&](raw_ostream &os) {
          json::OStream row(os);
          row.object([&] { writeFields(row, element); });
        });
    });
  }

  void writeAllocation(json::OStream &row, unsigned index);
  void writeSlot(json::OStream &row, const Arena &arena, const Slot &slot);
  void writeTail(const Arena &arena);
  void writeArena(const Arena &arena);
  void writeOverrun(const Overrun &overrun);

  const Plan &plan;
  json::OStream out;
  /// Printing a type is slow, and a plan has few distinct ones.
  llvm::DenseMap<Type, std::string> typeNames;

  StringRef getTypeName(Type type) {
    auto [entry, isNew] = typeNames.try_emplace(type);
    if (isNew)
      llvm::raw_string_ostream(entry->second) << type;
    return entry->second;
  }
};
} // namespace

void JsonWriter::writeAllocation(json::OStream &row, unsigned index) {
  const Allocation &allocation = plan.allocations[index];
  row.attribute("name", toJsonText(describeAllocation(plan, index)));
  row.attribute("type", toJsonText(getTypeName(allocation.type)));
  row.attribute("function", toJsonText(allocation.function));
  row.attribute("location", toJsonText(describeLocation(allocation.location)));
}

void JsonWriter::writeSlot(json::OStream &row, const Arena &arena,
                           const Slot &slot) {
  if (slot.allocations.empty()) {
    row.attribute("name", describeSlot(plan, slot));
    row.attribute("type", "");
    row.attribute("function", "");
    row.attribute("location", toJsonText(describeLocation(arena.location)));
  } else {
    writeAllocation(row, slot.allocations.front());
  }
  row.attribute("offset", slot.offset);
  row.attribute("size", slot.size);
  row.attribute("alignment", slot.alignment);
  row.attributeArray("lifetime", [&] {
    for (packing::Segment segment : slot.lifetime)
      row.value(json::Array{segment.begin, segment.end});
  });
  if (slot.isPinned)
    row.attribute("pinned", true);
  if (slot.allocations.size() > 1)
    row.attributeArray("also_holds", [&] {
      for (unsigned index : llvm::drop_begin(slot.allocations))
        row.object([&] { writeAllocation(row, index); });
    });
}

void JsonWriter::writeTail(const Arena &arena) {
  const Tail &tail = *arena.tail;
  out.attribute("offset", tail.offset);
  out.attribute("arena_size", tail.size);
  out.attribute("size_function", tail.sizeFunction);
  writeRows("variables", tail.variables,
            [](json::OStream &row, const Tail::Variable &variable) {
              row.attribute("name", variable.name);
              row.attribute("argument", variable.argument);
              if (variable.dimension)
                row.attribute("dimension", *variable.dimension);
            });
  out.attribute("example_value", tail.exampleValue);
  out.attribute("example_arena_size", tail.exampleSize);
  writeRows("buffers", tail.slots,
            [&](json::OStream &row, const Tail::TailSlot &slot) {
              writeSlot(row, arena, slot.example);
              row.attribute("formula", slot.size);
            });
}

void JsonWriter::writeArena(const Arena &arena) {
  out.attribute("name", toJsonText(arena.name));
  out.attribute("function", toJsonText(arena.function));
  out.attribute("memory_space", toJsonText(arena.memorySpace));
  out.attribute("tier", toJsonText(arena.tier));
  out.attribute("element_type", toJsonText(getTypeName(arena.elementType)));
  out.attribute("size", arena.size);
  out.attribute("alignment", arena.alignment);
  out.attribute("lower_bound", arena.lowerBound);
  out.attribute("optimal", arena.isOptimal());
  out.attribute("size_without_reuse", getSizeWithoutReuse(arena));
  out.attributeObject("peak", [&] {
    ArenaPeak peak = describePeak(arena);
    out.attribute("size", peak.bytes);
    out.attribute("times", json::Array(peak.times));
    out.attribute("buffers", json::Array(peak.slots));
  });
  writeRows("buffers", arena.slots, [&](json::OStream &row, const Slot &slot) {
    writeSlot(row, arena, slot);
  });
  if (!arena.overlaps.empty())
    writeRows("overlaps", arena.overlaps,
              [&](json::OStream &row, packing::Overlap overlap) {
                row.attribute("producer", overlap.producer);
                row.attribute("consumed", overlap.consumed);
                row.attribute("lead", overlap.lead);
                row.attribute("shared", getSharedBytes(arena, overlap));
              });
  if (!arena.reserved.empty())
    out.attributeArray("reserved", [&] {
      for (packing::Range range : arena.reserved)
        out.value(json::Array{range.begin, range.end});
    });
  writeRows("ports", arena.ports, [](json::OStream &row, const Port &port) {
    row.attribute("function", toJsonText(port.function));
    row.attribute("argument", port.argument);
    row.attribute("output", port.isOutput);
    row.attribute("offset", port.offset);
    row.attribute("size", port.size);
    if (port.shapeOf)
      row.attribute("shape_of", *port.shapeOf);
    if (!port.dynamicDims.empty())
      row.attributeArray("dynamic_dimensions", [&] {
        for (auto [dim, max] : port.dynamicDims)
          row.value(json::Object{{"dimension", dim}, {"max", max}});
      });
  });
  if (arena.tail)
    out.attributeObject("tail", [&] { writeTail(arena); });
}

void JsonWriter::writeOverrun(const Overrun &overrun) {
  out.attribute("arenas", json::Array(overrun.arenas));
  out.attribute("needed", overrun.needed);
  out.attribute("allowed", overrun.allowed);
  out.attribute("lower_bound", overrun.lowerBound);
  out.attribute("message", toJsonText(describeOverrun(plan, overrun)));
  out.attributeArray("remedies", [&] {
    for (const std::string &remedy : suggestRemedies(plan, overrun))
      out.value(toJsonText(remedy));
  });
}

void JsonWriter::writePlan() {
  auto writeSkipped = [&](json::OStream &row, const Skipped &skipped) {
    writeAllocation(row, skipped.allocation);
    row.attribute("reason", skipped.reason);
    row.attribute("explanation", skipped.explanation);
    row.attribute("remedy", skipped.remedy);
    if (skipped.cause)
      row.attribute("cause", toJsonText(describeLocation(skipped.cause)));
  };
  auto writeAllocas = [](json::OStream &row, const Allocas &allocas) {
    row.attribute("function", toJsonText(allocas.function));
    row.attribute("location", toJsonText(describeLocation(allocas.location)));
    row.attribute("count", allocas.count);
    row.attribute("size", allocas.size);
    row.attribute("dynamic", allocas.isDynamic);
    row.attribute("repeats", allocas.repeats);
  };
  out.object([&] {
    out.attribute("version", kJsonVersion);
    out.attributeArray("arenas", [&] {
      for (const Arena &arena : plan.arenas)
        out.object([&] { writeArena(arena); });
    });
    writeRows("skipped", plan.skipped, writeSkipped);
    writeRows("removed", plan.removed, [&](json::OStream &row, unsigned index) {
      writeAllocation(row, index);
    });
    out.attributeArray("overruns", [&] {
      for (const Overrun &overrun : plan.overruns)
        out.object([&] { writeOverrun(overrun); });
    });
    writeRows("allocas", plan.allocas, writeAllocas);
  });
}

std::string arena::renderJson(const Plan &plan) {
  std::string text;
  llvm::raw_string_ostream os(text);
  JsonWriter(plan, os).writePlan();
  os << "\n";
  return text;
}
