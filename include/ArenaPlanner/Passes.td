//===- Passes.td - ArenaPlanner's passes -------------------*- tablegen -*-===//

#ifndef ARENAPLANNER_PASSES_TD
#define ARENAPLANNER_PASSES_TD

include "mlir/Pass/PassBase.td"

// Values are taken as text and parsed when the pass runs, because only then
// can an error have a location.
class TextOption<string var, string flag, string default, string text>
    : Option<var, flag, "std::string", "\"" # default # "\"", text>;
class FlagOption<string var, string flag, string text>
    : Option<var, flag, "bool", "false", text>;

defvar planOptions = [
  TextOption<"arenaMode", "arena-mode", "allocate",
    "Where the arena lives: allocate (one memref.alloc per entry function), "
    "arg (the entry function's first argument), add-arg (the pass adds that "
    "argument), global (a memref.global; not re-entrant) or stack (one "
    "memref.alloca)">,
  TextOption<"algorithm", "algorithm", "auto",
    "How offsets are chosen: auto (the smallest arena within the effort), "
    "skyline (one fast pass), best-fit or first-fit (in time order), or "
    "trivial (no reuse)">,
  TextOption<"effort", "effort", "1",
    "Multiplies the search's step limit">,
  TextOption<"alignment", "alignment", "1",
    "The least alignment of every slot, a power of two">,
  TextOption<"addressing", "addressing", "bytes",
    "bytes (an i8 arena and memref.view), typed (one pool per element type, "
    "for EmitC and SPIR-V) or offsets (keep each allocation, and give it an "
    "arena.offset)">,
  FlagOption<"requireNoHeap", "require-no-heap",
    "Make each allocation that stays on the heap an error">,
  TextOption<"budget", "budget", "",
    "The most bytes allowed in each memory space (64KiB), or in named ones "
    "(default:64KiB,workgroup:48KiB,1:512)">,
  TextOption<"tiers", "tiers", "",
    "Named memories with their capacities, fastest first "
    "(dtcm:64KiB,sram:256KiB)">,
  FlagOption<"ioInArena", "io-in-arena",
    "Place the entry functions' memref arguments in the arena, and remove "
    "them from the signature">,
  FlagOption<"poison", "poison",
    "Fill each slot with 0xFF when it starts and ends, to expose stale reads">,
  TextOption<"arenaName", "name", "arena",
    "The global's symbol and the header's prefix">,
  TextOption<"report", "report", "", "Path for the plan as JSON">,
  TextOption<"html", "html", "", "Path for the plan as an interactive picture">,
  TextOption<"header", "header", "",
    "Path for a C header with each arena's size and alignment">,
  FlagOption<"sanitize", "sanitize",
    "Tell AddressSanitizer when each slot starts and ends, and leave gaps "
    "between slots, so that it reports a late use or an overrun">,
  TextOption<"reserve", "reserve", "",
    "Half-open ranges of bytes that no slot may touch, in each memory space "
    "(0-256,0x800-0x900) or in a named space or tier (workgroup:0-64)">,
  TextOption<"workers", "workers", "",
    "Run a parallel loop that allocates on at most this many workers, each "
    "with its own slots">,
  TextOption<"trustEffects", "trust-effects", "",
    "Dialects whose ops finish on return, and do nothing to a buffer but what "
    "their memory effects declare (npu,dsp)">,
  TextOption<"tail", "tail", "auto",
    "Whether buffers with no bound go in a tail of the arena that is sized on "
    "each call: true, false, or auto (with arena-mode=allocate and no budget)">,
  Option<"overlap", "overlap", "bool", "true",
    "Let what a loop produces take the bytes of the rows that it has consumed">
];

defvar planDialects = [
  "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
  "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"
];

defvar tensorDialects = [
  "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
  "::mlir::linalg::LinalgDialect", "::mlir::scf::SCFDialect",
  "::mlir::tensor::TensorDialect"
];

def ArenaPlan : Pass<"arena-plan"> {
  let summary = "Replace heap allocations with slices of one arena";
  let description = [{
    Gives each `memref.alloc`, `memref.realloc`, `bufferization.clone` and
    allocation of [another dialect](dialects.md) a slot in an arena that is
    sized at compile time, and removes the code that freed them. Buffers that
    are never needed together share bytes. On a module the pass plans across
    calls; on any other op it plans what is inside.

    An allocation that cannot be proved safe stays exactly as it was;
    `arena-analyze` and `require-no-heap` say why. After an error the IR is
    unchanged.
  }];
  let options = planOptions;
  let dependentDialects = planDialects;
  let statistics = [
    Statistic<"numPlanned", "planned", "Allocations moved into an arena">,
    Statistic<"numSkipped", "skipped", "Allocations left on the heap">,
    Statistic<"numBytes", "arena-bytes", "Total size of the arenas">
  ];
}

def ArenaAnalyze : Pass<"arena-analyze"> {
  let summary = "Report the plan that arena-plan would apply";
  let description = [{
    Makes the same plan as `arena-plan` and leaves the IR unchanged. Emits a
    remark for each allocation, with its slot or the reason why it stays on the
    heap, and a summary for each arena.
  }];
  let options = planOptions;
}

def ArenaOutline : Pass<"arena-outline", "::mlir::ModuleOp"> {
  let summary = "Keep planned loops as fast as they are on the heap";
  let description = [{
    LLVM knows that two results of `malloc` do not overlap, and optimizes loops
    with that. Planning hides it. This pass, which `arena-to-llvm` runs, moves
    each loop nest and linalg op into a private function, and marks as
    `llvm.noalias` each buffer that is provably distinct from the nest's others.
    LLVM inlines these functions again. It also works before `arena-plan`, and
    the arena does not grow. An `scf.for` around an integer dot product gets a
    `loop_annotation`, so that LLVM vectorizes the product itself.

    A nest that allocates, calls, or uses an atomic or unknown op stays in
    place, and the nests inside it are tried. The pass is only of use to code
    that is lowered to LLVM.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect"
  ];
}

def ArenaSelectKernels : Pass<"arena-select-kernels", "::mlir::ModuleOp"> {
  let summary = "Compile quantized layers to kernels for a small processor";
  let description = [{
    Replaces each integer layer on memrefs, in the form that
    `arena-nest-reductions` gives it, with a call of a function that computes
    several outputs at once. Weights are laid out for that function, and equal
    functions are shared. Results keep every bit, and no buffer changes.

    `+mve` selects Helium and `+dsp` Arm's DSP extension, through LLVM's
    intrinsics. Where the features name another vector unit, such as `+sse2` or
    `+neon`, the loops are left to LLVM. Any others select portable kernels.
    Lower the result with `arena-to-llvm`.
  }];
  let options = [
    TextOption<"targetFeatures", "target-features", "",
      "LLVM's features of the processor, such as +dsp,+mve">
  ];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::arith::ArithDialect",
    "::mlir::func::FuncDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
}

def ArenaInstrument : Pass<"arena-instrument", "::mlir::ModuleOp"> {
  let summary = "Mark where each step of a planned program begins";
  let description = [{
    Calls `void arena_step(int32_t number)`, which the user defines, before each
    linalg op and each call, to profile a program. A remark for each gives JSON
    with its number, the names in its locations, its callee and its constants.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect"
  ];
}

def ArenaConvertToLLVM : Pass<"arena-convert-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Convert all dialects to LLVM's with one index width";
  let description = [{
    The last step of the pipeline [`arena-to-llvm`](lowering.md), which has the
    same options. MLIR's own conversions each choose an index width, and most
    ignore the data layout. An op that stays unconverted is an error.
  }];
  let options = [
    Option<"indexBitwidth", "index-bitwidth", "unsigned", "0",
      "A narrower index than the data layout's, or 0 for that one">,
    FlagOption<"barePointers", "bare-pointers",
      "Pass each memref as a pointer, and not as a descriptor">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect"
  ];
}

defvar shrinkOptions = [
  FlagOption<"ioInArena", "io-in-arena",
    "Count the arguments and results of public functions towards the peak">,
  FlagOption<"overlap", "overlap",
    "Count on arena-plan to give the rows that a loop has consumed to its "
    "result">,
  FlagOption<"nestsReductions", "nest-reductions",
    "Count on arena-nest-reductions to remove accumulators">
];

def ArenaShrink : Pass<"arena-shrink"> {
  let summary = "Lower the peak memory of linalg on tensors";
  let description = [{
    Runs before bufferization. Finds the ops that set each block's peak, and
    fuses them into loops that compute a few rows at a time, so that
    accumulators, padded copies and the tensors between layers never exist
    whole. No element is computed twice, and results keep every bit. An
    elementwise op may instead overwrite an input that dies. Empty tensors,
    fills and broadcasts that `cse` merged are made again for each user.

    Handles linalg ops with static shapes and linear indexing maps, also those
    that pick elements from nearby rows, `tensor.pad`, reshapes, slices and
    concatenations. Other ops, and ops that do not set the peak, stay as they
    are.
  }];
  let options = shrinkOptions;
  let dependentDialects = tensorDialects;
}

def ArenaPipeline : Pass<"arena-pipeline", "::mlir::ModuleOp"> {
  let summary = "Lower TOSA or linalg on tensors to planned memrefs";
  let description = [{
    Lowers TOSA to linalg, fuses elementwise ops, runs `arena-shrink`,
    bufferizes, and runs `arena-plan` with the options given here.

    Each static tensor result of a public function becomes a trailing argument
    with the attribute `bufferize.result`. A result that is one of the
    arguments, or is that argument updated in place, is dropped instead. What
    cannot be planned is freed. After an error the IR is unchanged.
  }];
  let options = !listconcat(planOptions, [
    Option<"shrink", "shrink", "bool", "true", "Run arena-shrink">,
    TextOption<"targetFeatures", "target-features", "",
      "If given, run arena-select-kernels with them after planning">
  ]);
}

def StaticMemoryPlannerAnalysis : Pass<"static-memory-planner-analysis"> {
  let summary = "arena-plan under upstream's name, options and defaults";
  let description = [{
    Lets a pipeline that was written for upstream MLIR's planner run on a
    release that lacks it. Where the host has its own pass of this name, that
    one is kept.
  }];
  let options = [
    TextOption<"arenaMode", "arena-mode", "allocate", "allocate or arg">,
    TextOption<"algorithm", "algorithm", "trivial", "trivial or best-fit">
  ];
  let dependentDialects = planDialects;
}

//===----------------------------------------------------------------------===//
// The steps of arena-pipeline
//===----------------------------------------------------------------------===//

defvar bufferDialects = [
  "::mlir::arith::ArithDialect", "::mlir::bufferization::BufferizationDialect",
  "::mlir::linalg::LinalgDialect", "::mlir::memref::MemRefDialect",
  "::mlir::tensor::TensorDialect"
];

def ArenaCheckTensors : Pass<"arena-check-tensors", "::mlir::ModuleOp"> {
  let summary = "Refuse tensors that the later steps cannot handle";
  let description = [{
    Sparse tensors, and tensors outside the module's own functions, are errors.
    Any other encoding is dropped, as bufferization would drop it.
  }];
}

def ArenaLowerGlobals : Pass<"arena-lower-globals", "::mlir::ModuleOp"> {
  let summary = "Turn ml_program's globals and TOSA's variables into memrefs";
  let description = [{
    A loaded tensor keeps its value when the global is stored to. A variable
    without an initial value starts at zero.
  }];
  let dependentDialects = bufferDialects;
}

def ArenaMarkOwnership : Pass<"arena-mark-ownership", "::mlir::ModuleOp"> {
  let summary = "Record which buffers the program overwrites, returns and frees";
  let description = [{
    Comes before any rewrite, and leaves attributes for the later steps. An
    argument or a `bufferization.to_tensor` that is no op's destination becomes
    read-only. Allocations are marked as the program's own, and a
    `bufferization.to_buffer` that it frees or keeps becomes a copy. An
    `arena.max_shape` on an empty tensor becomes an assertion.
  }];
  let dependentDialects = bufferDialects;
}

def ArenaLowerTosa : Pass<"arena-lower-tosa", "::mlir::ModuleOp"> {
  let summary = "Lower TOSA to linalg on tensors";
  let description = [{
    Runs MLIR's conversions of TOSA, and corrects them where they are wrong:
    resizing, transposed convolutions, and a few folds. Quantized and unranked
    tensors are errors, as is an op that stays unconverted.
  }];
}

def ArenaFuse : Pass<"arena-fuse", "::mlir::ModuleOp"> {
  let summary = "Fuse elementwise ops, without repeating or moving effects";
  let description = [{
    Converts elementwise ops on tensors to linalg, and moves each into its only
    user. Both bodies must be pure, no element may be computed twice, and the
    destination that goes must be a temporary. Transposed weights are read where
    they are.
  }];
  let dependentDialects = tensorDialects;
}

def ArenaCanonicalize : Pass<"arena-canonicalize"> {
  let summary = "canonicalize, without its harmful patterns";
  let description = [{
    Holds back the patterns that miscompile an `scf.while`, move a load past a
    store, or lose a destination, a memory space or the owner of a buffer.
  }];
}

def ArenaFoldConstants : Pass<"arena-fold-constants", "::mlir::ModuleOp"> {
  let summary = "Rearrange constant tensors at compile time";
  let description = [{
    Weights that are transposed, reversed, padded or concatenated would
    otherwise be copied into the arena on each call. Reads dense constants,
    resources and constant globals. A slice or a reshape is read in place. A
    broadcast stays, and so does a pad or a concatenation that is over four
    times as large as what it is made of.
  }];
  let dependentDialects = tensorDialects;
}

def ArenaExposeRows : Pass<"arena-expose-rows", "::mlir::ModuleOp"> {
  let summary = "Rewrite ops into forms that arena-shrink can stream";
  let description = [{
    Replaces each `linalg.softmax` on tensors with MLIR's own decomposition,
    which keeps every bit. Respells upsampling by an indexing map that divides
    or by stacking a tensor on itself, and the strided insertion into a fill
    that starts a transposed convolution. A concatenation that is returned gets
    a `linalg.copy`, which a stream can end with, and which `arena-bufferize`
    removes again.
  }];
  let options = [
    FlagOption<"ioInArena", "io-in-arena",
      "Count the arguments and results of public functions towards the peak">
  ];
  let dependentDialects = !listconcat(tensorDialects,
                                      ["::mlir::math::MathDialect"]);
}

def ArenaReorder : Pass<"arena-reorder"> {
  let summary = "Run independent ops on tensors in the order of least peak";
  let description = [{
    Finds the order that keeps the fewest bytes live: exactly for small blocks,
    and within a step budget for large ones. A block keeps its order unless
    `arena-shrink` predicts a lower peak for the new one. No op moves past one
    with a side effect.
  }];
  let options = shrinkOptions;
  let dependentDialects = tensorDialects;
}

def ArenaNestReductions : Pass<"arena-nest-reductions"> {
  let summary = "Keep the running value of each reduction in a register";
  let description = [{
    Turns a linalg reduction on tensors, such as a convolution, into a parallel
    `linalg.generic` whose body loops over the terms in their old order.
  }];
  let dependentDialects = tensorDialects;
}

def ArenaBufferize : Pass<"arena-bufferize", "::mlir::ModuleOp"> {
  let summary = "Run one-shot bufferization, clear of its faults and slow paths";
  let description = [{
    Bufferizes functions with the identity layout and no alignment. A tensor
    is copied if its memref is overwritten while it is still needed, and a
    destination keeps the elements that its op does not write.
  }];
  let dependentDialects = bufferDialects;
}

def ArenaCopySharedResults
    : Pass<"arena-copy-shared-results", "::mlir::ModuleOp"> {
  let summary = "Copy the results that a caller must not overwrite";
  let description = [{
    Bufferization lets a caller overwrite a constant that a function returns, or
    a tensor that it returns twice. That caller gets a copy.
  }];
}

def ArenaDeliverResults : Pass<"arena-deliver-results", "::mlir::ModuleOp"> {
  let summary = "Return tensors through arguments";
  let description = [{
    Drops a result that is one of the arguments, and turns a static one into a
    trailing argument with the attribute `bufferize.result`. With `io-in-arena`,
    a bounded one becomes two: its elements and its shape.
  }];
  let options = [
    FlagOption<"ioInArena", "io-in-arena",
      "Give an unchanged argument an output too, since its bytes are reused">
  ];
}

def ArenaElideCopies : Pass<"arena-elide-copies", "::mlir::ModuleOp"> {
  let summary = "Compute a buffer in the place that it would be copied to";
  let description = [{
    The parts of a concatenation are written straight into it, and new state
    into the global that keeps it, unless that raises the peak.
  }];
  let options = [
    FlagOption<"ioInArena", "io-in-arena",
      "Count the arguments and results of public functions towards the peak">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}

def ArenaDeallocate : Pass<"arena-deallocate", "::mlir::ModuleOp"> {
  let summary = "Add deallocation if planning will leave a buffer on the heap";
  let description = [{
    Makes a trial plan. If that is incomplete, frees the buffers that
    bufferization made, and none that the program allocates itself.
  }];
  let options = !filter(option, planOptions, !or(
    !eq(option.argument, "arena-mode"), !eq(option.argument, "alignment"),
    !eq(option.argument, "addressing"), !eq(option.argument, "require-no-heap"),
    !eq(option.argument, "io-in-arena"), !eq(option.argument, "workers"),
    !eq(option.argument, "trust-effects"), !eq(option.argument, "tail")));
}

def ArenaLowerCopies : Pass<"arena-lower-copies"> {
  let summary = "Turn memref.copy into linalg.copy";
  let description = [{
    A strided `memref.copy` needs MLIR's runtime library, and EmitC has no copy.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect"];
}

#endif // ARENAPLANNER_PASSES_TD
