"""Usage: least_peak.py MLIR-OPT ARGUMENT... Holds arena-reorder against every order of small random graphs."""

import functools
import random
import re
import subprocess
import sys


def make_graph(rng):
    """For each op: its size, and the earlier ops that it reads. The last reads all that no other does."""
    graph = [(rng.choice([1, 2, 3, 5, 8, 13, 21]), set(rng.sample(range(n), min(n, rng.choice([0, 1, 1, 2])))))
             for n in range(rng.randint(4, 11))]
    return [*graph, (1, set(range(len(graph))).difference(*(reads for _, reads in graph)))]


def write_function(number, graph):
    """No tensor.generate can be streamed, or computed in place."""
    lines = [f"func.func private @graph{number}(%x: i8) -> tensor<1xi8> {{"]
    for n, (size, reads) in enumerate(graph):
        lines += [f"%t{n} = tensor.generate {{", "^bb0(%i: index):",
                  *(f"%e{read} = tensor.extract %t{read}[%i] : tensor<{graph[read][0]}xi8>" for read in reads),
                  "tensor.yield %x : i8", f"}} {{op = {n}}} : tensor<{size}xi8>"]
    return "\n".join([*lines, f"return %t{len(graph) - 1} : tensor<1xi8>", "}"])


def get_bytes(graph, done, op):
    wanted = set().union(*(reads for n, (_, reads) in enumerate(graph) if n not in done))
    return sum(graph[n][0] for n in done & wanted) + graph[op][0]


def get_peak(graph, order):
    return max(get_bytes(graph, set(order[:n]), op) for n, op in enumerate(order))


def get_least_peak(graph):
    @functools.cache
    def finish(done):
        return min((max(get_bytes(graph, done, op), finish(done | {op}))
                    for op, (_, reads) in enumerate(graph) if op not in done and reads <= done), default=0)

    return finish(frozenset())


graphs = [make_graph(random.Random(seed)) for seed in range(150)]
output = subprocess.run([*sys.argv[1:], "-p", "builtin.module(arena-reorder)"], check=True, text=True,
                        input="\n".join(write_function(*each) for each in enumerate(graphs)), stdout=subprocess.PIPE)
improved = 0
for number, (graph, text) in enumerate(zip(graphs, output.stdout.split("func.func")[1:], strict=True)):
    given, order = list(range(len(graph))), [int(op) for op in re.findall(r"op = (\d+)", text)]
    least = get_least_peak(graph)
    assert sorted(order) == given and get_peak(graph, order) == least, f"graph {number} can do with {least} bytes"
    assert order == given or get_peak(graph, given) > least, f"graph {number} changes for nothing"
    improved += order != given
assert improved > len(graphs) / 4
