"""Explains a plan that is over its budget in the model's own terms."""

from typing import Any

from arena_compile.tools import show

MOST_BUFFERS = 8
LONGEST_NAME = 90  # TFLite's converter joins the names of all that it fuses.


def describe_buffer(buffer: Any) -> str:
    name = show(buffer["name"])
    name = name if len(name) <= LONGEST_NAME else f"{name[:LONGEST_NAME]}..."
    return f"{buffer['size']:9} bytes  {name}"


def describe_peak(arena: Any) -> list[str]:
    buffers = [arena["buffers"][index] for index in arena["peak"]["buffers"]]
    lines = list(map(describe_buffer, buffers[:MOST_BUFFERS]))
    if rest := buffers[MOST_BUFFERS:]:
        lines.append(f"{sum(buffer['size'] for buffer in rest):9} bytes  in {len(rest)} more")
    return lines


def describe_overrun(report: Any) -> str:
    overrun = max(report["overruns"], key=lambda overrun: overrun["needed"] - overrun["allowed"])
    arenas = [report["arenas"][index] for index in overrun["arenas"]]
    needed, allowed = overrun["needed"], overrun["allowed"]
    is_tier = len(arenas) == 1 and arenas[0]["tier"]
    needs = f"needs {needed} bytes in {arenas[0]['tier']}" if is_tier else f"needs {needed} bytes"
    lines = [f"the model {needs}, which is {needed - allowed} more than the {allowed} allowed. At the peak it holds:",
             *(line for arena in arenas for line in describe_peak(arena))]
    if 0 < overrun["lower_bound"] <= allowed:
        lines.append("A longer search may find a plan that fits: try --options effort=10.")
    return "\n".join(lines)
