//===- Header.cpp - A Plan as a C header ----------------------------------===//
//
// Names come from the program, so they are reduced
// to words for a macro, and escaped for a comment.
//
//===----------------------------------------------------------------------===//

#include "Report/Formats.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::arena;

/// Joins the runs of letters and digits in `name` with single underscores,
/// since C++ reserves doubled and leading ones.
static std::string toMacroWords(StringRef name) {
  SmallVector<std::string> words;
  while (!(name = name.drop_until(llvm::isAlnum)).empty()) {
    words.push_back(name.take_while(llvm::isAlnum).upper());
    name = name.drop_while(llvm::isAlnum);
  }
  return llvm::join(words, "_");
}

/// Quotes `name` so that it can hold no comment marker, trigraph or newline.
static std::string quoteInComment(StringRef name) {
  std::string text = "'";
  for (char c : name) {
    if (llvm::isPrint(c) && !StringRef("*?\\").contains(c))
      text += c;
    else
      text += "\\x" + llvm::toHex(StringRef(&c, 1));
  }
  return text + "'";
}

namespace {
class HeaderWriter {
public:
  HeaderWriter(StringRef name, raw_ostream &os)
      : name(name), prefix(toMacroWords(name)), os(os) {
    if (prefix.empty() || llvm::isDigit(prefix.front()))
      prefix = toMacroWords("arena_" + prefix);
  }

  void writePlan(const Plan &plan);

private:
  /// Defines `stem` + suffix for each value. Distinct symbols can give one
  /// stem, so it is numbered if need be. Returns the stem that was used.
  std::string define(StringRef stem,
                     ArrayRef<std::pair<StringRef, uint64_t>> values);
  std::string defineArena(StringRef stem, const Arena &arena);
  void definePorts(StringRef stem, const Arena &arena);
  void declareSizeFunction(const Arena &arena);

  StringRef name;
  std::string prefix;
  raw_ostream &os;
  llvm::StringSet<> defined;
};
} // namespace

std::string
HeaderWriter::define(StringRef stem,
                     ArrayRef<std::pair<StringRef, uint64_t>> values) {
  std::string words = toMacroWords(stem), unique = words;
  auto isTaken = [&](const auto &value) {
    return defined.contains(unique + value.first.str());
  };
  for (unsigned number = 2; llvm::any_of(values, isTaken); ++number)
    unique = words + "_" + std::to_string(number);
  for (auto [suffix, value] : values) {
    defined.insert(unique + suffix.str());
    os << "#define " << unique << suffix << " " << value << "\n";
  }
  return unique;
}

std::string HeaderWriter::defineArena(StringRef stem, const Arena &arena) {
  os << "\n/* Arena " << quoteInComment(arena.name);
  if (!arena.function.empty())
    os << " of function " << quoteInComment(arena.function);
  os << ". */\n";
  return define(stem, {{"_SIZE", arena.size},
                       {"_ALIGNMENT", arena.alignment},
                       {"_ARRAY_SIZE", std::max<uint64_t>(arena.size, 1)}});
}

void HeaderWriter::definePorts(StringRef stem, const Arena &arena) {
  for (const Port &port : arena.ports) {
    os << "\n/* Argument " << port.argument << " of "
       << quoteInComment(port.function) << ": an "
       << (port.isOutput ? "output" : "input") << ".";
    if (!port.isOutput && llvm::any_of(arena.ports, [&](const Port &other) {
          return other.isOutput && other.function == port.function &&
                 std::max(port.offset, other.offset) <
                     std::min(port.offset + port.size,
                              other.offset + other.size);
        }))
      os << "\n   An output overwrites it.";
    if (port.shapeOf)
      os << "\n   One int64_t for each dimension of what argument "
         << *port.shapeOf << " holds, densely and in row-major order.";
    for (auto [dim, max] : port.dynamicDims)
      os << "\n   Dimension " << dim
         << " is dynamic: the function takes its extent as an index, in this\n"
            "   argument's place. The elements are dense, in row-major order.";
    os << " */\n";
    std::string own = define(
        (stem + "_" + port.function + "_ARG" + Twine(port.argument)).str(),
        {{"_OFFSET", port.offset}, {"_SIZE", port.size}});
    for (auto [dim, max] : port.dynamicDims)
      define(own + "_DIM" + std::to_string(dim), {{"_MAX", max}});
  }
}

void HeaderWriter::declareSizeFunction(const Arena &arena) {
  if (!arena.tail || arena.tail->sizeFunction.empty())
    return;
  os << "\n/* The bytes that arena " << quoteInComment(arena.name)
     << " needs for a call with these sizes. Its SIZE\n"
        "   above leaves out all that depends on them. The result is over "
        "PTRDIFF_MAX if\n"
        "   it overflows. Arguments are numbered as they were before planning. "
        "*/\n"
        "#include <stddef.h>\n#ifdef __cplusplus\nextern \"C\"\n#endif\nsize_t "
     << arena.tail->sizeFunction << "(";
  llvm::interleaveComma(arena.tail->variables, os,
                        [&](const Tail::Variable &variable) {
                          os << "ptrdiff_t " << variable.name;
                        });
  os << (arena.tail->variables.empty() ? "void" : "") << ");\n";
}

void HeaderWriter::writePlan(const Plan &plan) {
  os << "/* Generated by ArenaPlanner. Do not edit.\n"
        "\n"
        "   All values are in bytes. ARRAY_SIZE is SIZE but at least 1, since "
        "C has no\n"
        "   empty arrays. This file may be included twice. It has no include "
        "guard,\n"
        "   so that the compiler reports two plans that use one name. */\n";

  auto main = llvm::find_if(
      plan.arenas, [&](const Arena &arena) { return arena.name == name; });
  if (main == plan.arenas.end())
    main = llvm::max_element(plan.arenas, [](const auto &lhs, const auto &rhs) {
      return lhs.size < rhs.size;
    });
  defineArena(prefix, *main);
  if (main->name == name)
    definePorts(prefix, *main);

  for (const Arena &arena : plan.arenas) {
    if (arena.name == name)
      continue;
    StringRef rest = arena.name;
    rest.consume_front((name + "_").str());
    definePorts(defineArena(prefix + "_" + rest.str(), arena), arena);
  }
  for (const Arena &arena : plan.arenas)
    declareSizeFunction(arena);
}

std::string arena::renderHeader(const Plan &plan, StringRef name) {
  std::string text;
  llvm::raw_string_ostream os(text);
  HeaderWriter(name, os).writePlan(plan);
  return text;
}
