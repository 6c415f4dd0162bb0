"""LLVM's arithmetic as C expressions. Where LLVM gives poison, which a select may drop, they give some number."""

from arena_compile.c.reader import Type, Value, refuse

OPERATORS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%", "and": "&", "or": "|", "xor": "^",
             "shl": "<<", "lshr": ">>", "ashr": ">>", "eq": "==", "ne": "!=", "gt": ">", "ge": ">=", "lt": "<",
             "le": "<="}
BINARY = ("add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "and", "or", "xor", "shl", "lshr", "ashr",
          "fadd", "fsub", "fmul", "fdiv", "frem")
CASTS = ("trunc", "zext", "sext", "fptrunc", "fpext", "fptosi", "fptoui", "sitofp", "uitofp", "ptrtoint", "inttoptr")
SAME_IN_C = ("acos", "asin", "atan", "atan2", "ceil", "copysign", "cos", "cosh", "exp", "exp2", "fabs", "floor", "fma",
             "log", "log10", "log2", "pow", "rint", "round", "sin", "sinh", "sqrt", "tan", "tanh", "trunc")
MATH = {name: name for name in SAME_IN_C} | {"roundeven": "rint", "maxnum": "fmax", "minnum": "fmin"}

# Each is printed if the code uses it.
HELPERS = {
    "from_half": """
static float from_half(uint16_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  float size = exponent == 31 ? (fraction ? NAN : INFINITY)
               : exponent     ? ldexpf((float)(fraction + 1024), exponent - 25)
                              : ldexpf((float)fraction, -24);
  return bits >> 15 ? -size : size;
}""",
    "to_half": """
static uint16_t to_half(double x) {
  unsigned sign = signbit(x) ? 0x8000u : 0u;
  int exponent = -13;
  if (!(fabs(x) < 65520))
    return (uint16_t)(sign | (isnan(x) ? 0x7e00u : 0x7c00u));
  if (fabs(x) >= 0x1p-14)
    (void)frexp(x, &exponent);
  /* A fraction that rounds up carries into the exponent. */
  return (uint16_t)(sign + (unsigned)(exponent + 13) * 1024u + (unsigned)rint(ldexp(fabs(x), 11 - exponent)));
}""",
    "count_ones": """
static unsigned count_ones(uint64_t x) {
  unsigned count = 0;
  for (; x; x &= x - 1)
    ++count;
  return count;
}""",
    "count_digits": """
static unsigned count_digits(uint64_t x) {
  unsigned count = 0, step;
  for (step = 32; step; step /= 2)
    if (x >> step) {
      x >>= step;
      count += step;
    }
  return count + (unsigned)x;
}""",
}


def narrow(type: Type, text: str) -> str:
    """Brings a result into the form in which its type is kept."""
    if type.name == "half":
        return f"to_half({text})"
    if type.is_integer and type.bits < 8 * type.size:
        return f"({type})({text}) & {(1 << type.bits) - 1}u"
    return f"({type})({text})"


def call_math(name: str, *arguments: Value) -> str:
    return f"{name}{'f' * (arguments[0].type.name != 'double')}({', '.join(x.real for x in arguments)})"


def binary(opcode: str, a: Value, b: Value) -> str:
    if opcode == "frem":
        return call_math("fmod", a, b)
    operator = OPERATORS.get(opcode) or OPERATORS[opcode[1:]]
    if opcode[0] == "f":
        return f"{a.real} {operator} {b.real}"
    if opcode in ("sdiv", "srem"):
        return f"{a.signed} {operator} {b.signed}"
    right = f"({b} % {a.type.bits}u)" if operator in ("<<", ">>") else b
    return f"{a.signed if opcode == 'ashr' else a.wide} {operator} {right}"


def compare(predicate: str, a: Value, b: Value) -> str:
    if a.type.is_integer or a.type.name == "ptr":
        left, right = (a.signed, b.signed) if predicate[0] == "s" else (a.text, b.text)
        return f"{left} {OPERATORS[predicate[-2:]]} {right}"
    unordered = f"(isnan({a.real}) || isnan({b.real}))"
    if predicate in ("uno", "ord"):
        return "!" * (predicate == "ord") + unordered
    relation = f"{a.real} {OPERATORS[predicate[1:]]} {b.real}"
    if predicate == "one":
        return f"!{unordered} && {relation}"
    return f"{unordered} || {relation}" if predicate[0] == "u" else relation


def to_integer(x: Value, type: Type, is_signed: bool) -> str:
    """Saturates, and turns NaN into 0."""
    top, suffix = type.bits - is_signed, "f" * (x.type.name != "double")
    lowest, least = (f"-0x1p{top}{suffix}", 1 << top) if is_signed else ("0", 0)
    converted = f"({type})({'' if is_signed else 'u'}int{8 * type.size}_t){x.real}"
    return (f"{x.real} >= 0x1p{top}{suffix} ? {(1 << top) - 1}u : {x.real} > {lowest} ? {converted} : "
            f"isnan({x.real}) ? 0u : {least}u")


def cast(opcode: str, x: Value, type: Type) -> str:
    if opcode in ("fptosi", "fptoui"):
        return to_integer(x, type, opcode == "fptosi")
    if opcode in ("ptrtoint", "inttoptr"):
        return f"(uintptr_t){x}"
    return x.signed if opcode in ("sext", "sitofp") else x.real


def intrinsic(name: str, type: Type, arguments: list[Value]) -> str:
    """`name` is without `llvm.` and the types."""
    a, b, c = (arguments * 3)[:3]
    if name in MATH:
        return call_math(MATH[name], *arguments)
    if name in ("smax", "smin", "umax", "umin"):
        return f"{compare(name[0] + ('gt' if name[1:] == 'max' else 'lt'), a, b)} ? {a} : {b}"
    if name in ("maximum", "minimum"):
        # NaN wins, and -0 is below +0.
        low, high = (b.real, a.real) if name == "maximum" else (a.real, b.real)
        return f"isnan({a.real}) || {low} < {high} || ({low} == {high} && signbit({low})) ? {a.real} : {b.real}"
    if name in ("fptosi.sat", "fptoui.sat"):
        return to_integer(a, type, name == "fptosi.sat")
    if name == "fmuladd":
        return f"{a.real} * {b.real} + {c.real}"
    if name == "abs":
        return f"{a.signed} < 0 ? 0u - {a.wide} : {a.wide}"
    if name == "ctlz":
        return f"{type.bits}u - count_digits({a})"
    if name == "cttz":
        return f"{a} ? count_ones(~{a.wide} & ({a.wide} - 1u)) : {type.bits}u"
    if name == "ctpop":
        return f"count_ones({a})"
    raise refuse(f"llvm.{name}")
