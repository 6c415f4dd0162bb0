"""The text of a compiled model's C header."""

from arena_compile.planning import Plan

DECLARATION = """
/* Runs the model. The arena has {prefix}_SIZE bytes, aligned to {prefix}_ALIGNMENT.
   Write the inputs to their offsets before each call: it overwrites them. */
#ifdef __cplusplus
extern "C"
#endif
void {function}(void *arena{extents});
"""


def format_header(plan: Plan) -> str:
    prefix = plan.name.upper()
    text = plan.macros + "\n/* The same arguments, by their role. */\n"
    for role, places in [("INPUT", plan.inputs), ("OUTPUT", plan.outputs)]:
        for index, place in enumerate(places):
            text += (f"#define {prefix}_{role}{index}_OFFSET {place.start}\n"
                     f"#define {prefix}_{role}{index}_SIZE {place.stop - place.start}\n")
    if plan.extents:
        text += "\n#include <stddef.h>\n"
    extents = "".join(f", ptrdiff_t {extent}" for extent in plan.extents)
    return text + DECLARATION.format(prefix=prefix, function=plan.function, extents=extents)
