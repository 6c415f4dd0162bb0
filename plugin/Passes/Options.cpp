//===- Options.cpp - From the options' text to Settings -------------------===//
//
// Each option is parsed by itself, then against the others, and then against
// the op that the pass runs on.
//
//===----------------------------------------------------------------------===//

#include "Passes/Options.h"
#include "ArenaPlanner/Interfaces.h"
#include "Passes/ByteSize.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::arena;

constexpr uint64_t kMaxEffort = 1000000;
/// LLVM's own limit.
constexpr uint64_t kMaxAlignment = uint64_t(1) << 32;

static bool isIdentifier(StringRef name) {
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

/// Splits `name:value`, where the name may be missing.
static std::pair<StringRef, StringRef> splitName(StringRef entry) {
  if (!entry.contains(':'))
    return {"", entry};
  auto [name, value] = entry.rsplit(':');
  return {name.trim(), value};
}

namespace {
class OptionParser {
public:
  OptionParser(const ArenaPlanOptions &options, Operation *root)
      : options(options), root(root) {}

  FailureOr<Settings> run();

private:
  InFlightDiagnostic fail(StringRef option) {
    return emitError(root->getLoc()) << "invalid option '" << option << "': ";
  }

  template <typename T>
  LogicalResult parseChoice(StringRef option, StringRef text, T &value,
                            ArrayRef<std::pair<StringRef, T>> choices);
  LogicalResult parseSize(StringRef option, StringRef text, uint64_t &bytes);
  LogicalResult parseSizes(StringRef option, StringRef text,
                           std::vector<NamedSize> &sizes);
  LogicalResult parseNumbers();
  LogicalResult parseReserve();
  LogicalResult parseDialects();
  LogicalResult parseTail();
  LogicalResult checkOffsets();
  LogicalResult checkNames();
  LogicalResult checkCombination();

  const ArenaPlanOptions &options;
  Operation *root;
  Settings settings;
};
} // namespace

template <typename T>
LogicalResult
OptionParser::parseChoice(StringRef option, StringRef text, T &value,
                          ArrayRef<std::pair<StringRef, T>> choices) {
  for (const auto &[name, choice] : choices) {
    if (name == text) {
      value = choice;
      return success();
    }
  }
  return fail(option) << "'" << text << "' is not one of "
                      << llvm::join(llvm::make_first_range(choices), ", ");
}

LogicalResult OptionParser::parseSize(StringRef option, StringRef text,
                                      uint64_t &bytes) {
  if (llvm::Error error = parseByteSize(text).moveInto(bytes))
    return fail(option) << llvm::toString(std::move(error));
  return success();
}

/// Reads `name:size,name:size`, where one name may be missing.
LogicalResult OptionParser::parseSizes(StringRef option, StringRef text,
                                       std::vector<NamedSize> &sizes) {
  if (text.empty())
    return success();
  for (StringRef entry : llvm::split(text, ',')) {
    auto [name, size] = splitName(entry);
    if (name.empty() && !sizes.empty() && !size.empty() &&
        llvm::isDigit(size.front()))
      return fail(option) << "'" << text
                          << "' is ambiguous, because a comma separates "
                             "name:size entries; write numbers without commas, "
                             "and any entry without a name first";
    if (llvm::any_of(sizes, [&, name = name](const NamedSize &other) {
          return !name.empty() && name.equals_insensitive(other.name);
        }))
      return fail(option) << "'" << name << "' is given twice";
    sizes.push_back({name.str()});
    if (failed(parseSize(option, size, sizes.back().bytes)))
      return failure();
  }
  return success();
}

LogicalResult OptionParser::parseNumbers() {
  std::optional<uint64_t> effort = parseScaledDecimal(options.effort, 1000);
  if (!effort || *effort > kMaxEffort * 1000)
    return fail("effort") << "'" << options.effort
                          << "' is not a number from 0 to " << kMaxEffort
                          << " with at most three decimals";
  settings.effortInThousandths = *effort;
  if (failed(parseSize("alignment", options.alignment, settings.alignment)))
    return failure();
  if (!llvm::isPowerOf2_64(settings.alignment) ||
      settings.alignment > kMaxAlignment)
    return fail("alignment") << "'" << options.alignment
                             << "' is not a power of two from 1 to 4GiB";
  if (StringRef workers = options.workers;
      !workers.empty() &&
      (workers.getAsInteger(10, settings.workers) || settings.workers == 0 ||
       settings.workers > kMaxCopies))
    return fail("workers") << "'" << workers << "' is not a number from 1 to "
                           << kMaxCopies;
  return success(
      succeeded(parseSizes("budget", options.budget, settings.budgets)) &&
      succeeded(parseSizes("tiers", options.tiers, settings.tiers)));
}

/// Reads `begin-end,name:begin-end`.
LogicalResult OptionParser::parseReserve() {
  if (options.reserve.empty())
    return success();
  for (StringRef entry : llvm::split(options.reserve, ',')) {
    auto [name, bytes] = splitName(entry);
    auto [begin, end] = bytes.split('-');
    if (begin.trim().empty() || end.trim().empty())
      return fail("reserve")
             << "'" << entry
             << "' is not a range of bytes, such as 0-256 or 1:0x800-0x900";
    NamedRange &range = settings.reserved.emplace_back();
    range.name = name;
    if (failed(parseSize("reserve", begin, range.begin)) ||
        failed(parseSize("reserve", end, range.end)))
      return failure();
    if (range.end < range.begin)
      return fail("reserve") << "'" << entry << "' ends before it begins";
  }
  return success();
}

LogicalResult OptionParser::parseDialects() {
  if (options.trustEffects.empty())
    return success();
  MLIRContext *context = root->getContext();
  for (StringRef name : llvm::split(options.trustEffects, ',')) {
    name = name.trim();
    if (!context->getLoadedDialect(name) &&
        !llvm::is_contained(context->getAvailableDialects(), name))
      return fail("trust-effects")
             << "'" << name << "' is no registered dialect, so its ops declare "
             << "no effects; mark them " << kBorrowsAttrName << " instead";
    settings.trustedDialects.push_back(name.str());
  }
  return success();
}

LogicalResult OptionParser::checkOffsets() {
  if (!settings.writesOffsets())
    return success();
  bool storesArena = settings.mode != ArenaMode::Allocate &&
                     settings.mode != ArenaMode::Global;
  for (auto [option, isSet] : {std::pair("arena-mode", storesArena),
                               {"io-in-arena", settings.ioInArena},
                               {"poison", settings.poison},
                               {"sanitize", settings.sanitize},
                               {"tiers", !settings.tiers.empty()},
                               {"workers", settings.workers != 0}})
    if (isSet)
      return fail(option) << "it needs an arena in the program, and "
                             "addressing=offsets only writes attributes";
  settings.mode = ArenaMode::Global;
  return success();
}

/// Why there can be no tail with these options, or nothing.
static StringRef findObstacleToTail(const ArenaPlanOptions &options) {
  if (options.arenaMode == "global" || options.arenaMode == "stack")
    return "it needs arena-mode=allocate, arg or add-arg";
  if (options.addressing != "bytes")
    return "it needs addressing=bytes";
  if (!options.tiers.empty() || options.sanitize)
    return "it does not go with tiers or sanitize";
  return "";
}

bool arena::hasTail(const ArenaPlanOptions &options) {
  if (options.tail != "auto")
    return options.tail == "true" || options.tail == "1";
  // A budget promises a size, which a tail could exceed.
  return options.arenaMode == "allocate" && options.budget.empty() &&
         findObstacleToTail(options).empty();
}

LogicalResult OptionParser::parseTail() {
  if (!llvm::is_contained<StringRef>({"auto", "true", "false", "1", "0"},
                                     options.tail))
    return fail("tail") << "'" << options.tail
                        << "' is not one of auto, true, false";
  settings.hasTail = hasTail(options);
  if (!settings.hasTail)
    return success();
  if (StringRef obstacle = findObstacleToTail(options); !obstacle.empty())
    return fail("tail") << obstacle;
  if (settings.mode != ArenaMode::Allocate &&
      !root->hasTrait<OpTrait::SymbolTable>())
    return fail("tail") << "it adds a function here, so the pass has to run on "
                           "a module, not on '"
                        << root->getName() << "'";
  return success();
}

LogicalResult OptionParser::checkNames() {
  if (settings.name.empty())
    return fail("name") << "it is empty";
  for (const NamedSize &tier : settings.tiers)
    if (!isIdentifier(tier.name))
      return fail("tiers") << "'" << tier.name
                           << "' is not a name of letters, digits and "
                              "underscores; write tiers like "
                              "dtcm:64KiB,sram:256KiB";
  return success();
}

LogicalResult OptionParser::checkCombination() {
  ArenaMode mode = settings.mode;
  if (mode == ArenaMode::Arg && (settings.isTyped() || !settings.tiers.empty()))
    return fail("arena-mode") << "arg passes one i8 arena, but tiers and typed "
                                 "addressing need several; use add-arg";
  if (settings.isTyped() && !settings.tiers.empty())
    return fail("tiers") << "they need addressing=bytes";
  if (!settings.reserved.empty() && settings.isTyped())
    return fail("reserve")
           << "typed addressing has several arenas in a memory space";
  if (!settings.reserved.empty() && settings.sanitize)
    return fail("reserve") << "sanitize would forbid the reserved bytes";
  if (settings.ioInArena &&
      (mode == ArenaMode::Allocate || mode == ArenaMode::Stack))
    return fail("io-in-arena") << "callers can reach the arena only with "
                                  "arena-mode=global, arg or add-arg";

  // A nested pass runs beside those on its siblings, and must not touch them.
  if (root->hasTrait<OpTrait::SymbolTable>() || settings.writesOffsets())
    return success();
  if (mode == ArenaMode::Global || settings.sanitize)
    return fail(settings.sanitize ? "sanitize" : "arena-mode")
           << (settings.sanitize ? "it" : "global")
           << " adds a symbol, so the pass has to run on a module, not on '"
           << root->getName() << "'";
  if (root->getParentOp() && (mode == ArenaMode::AddArg || settings.ioInArena))
    return fail(settings.ioInArena ? "io-in-arena" : "arena-mode")
           << "changing a signature affects callers, so the pass has to run on "
              "a module, not on '"
           << root->getName() << "'";
  return success();
}

FailureOr<Settings> OptionParser::run() {
  using packing::Algorithm;
  settings.ioInArena = options.ioInArena;
  settings.poison = options.poison;
  settings.sanitize = options.sanitize;
  settings.name = options.arenaName;
  if (failed(parseChoice<ArenaMode>("arena-mode", options.arenaMode,
                                    settings.mode,
                                    {{"allocate", ArenaMode::Allocate},
                                     {"arg", ArenaMode::Arg},
                                     {"add-arg", ArenaMode::AddArg},
                                     {"global", ArenaMode::Global},
                                     {"stack", ArenaMode::Stack}})) ||
      failed(parseChoice<Algorithm>("algorithm", options.algorithm,
                                    settings.algorithm,
                                    {{"auto", Algorithm::Auto},
                                     {"skyline", Algorithm::Skyline},
                                     {"best-fit", Algorithm::BestFit},
                                     {"first-fit", Algorithm::FirstFit},
                                     {"trivial", Algorithm::Trivial}})) ||
      failed(parseChoice<Addressing>("addressing", options.addressing,
                                     settings.addressing,
                                     {{"bytes", Addressing::Bytes},
                                      {"typed", Addressing::Typed},
                                      {"offsets", Addressing::Offsets}})) ||
      failed(parseNumbers()) || failed(parseReserve()) ||
      failed(parseDialects()) || failed(checkNames()) ||
      failed(checkOffsets()) || failed(parseTail()) ||
      failed(checkCombination()))
    return failure();
  settings.overlap =
      options.overlap && !settings.sanitize && !settings.writesOffsets();
  return std::move(settings);
}

FailureOr<Settings> arena::parseOptions(const ArenaPlanOptions &options,
                                        Operation *root) {
  return OptionParser(options, root).run();
}
