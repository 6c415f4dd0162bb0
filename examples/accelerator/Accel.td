//===- Accel.td - A small accelerator's dialect ------------*- tablegen -*-===//
//
// The machine has an SRAM, which a DMA engine fills from the host's memory, and
// cores that divide a scratchpad among themselves. The interfaces whose names
// start with Arena_ tell ArenaPlanner what the ops do with their buffers.
//
//===----------------------------------------------------------------------===//

#ifndef ACCEL_TD
#define ACCEL_TD

include "ArenaPlanner/Interfaces.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/ViewLikeInterface.td"

def Accel_Dialect : Dialect {
  let name = "accel";
  let cppNamespace = "::mlir::accel";
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

// The planner's options call #accel.space<sram> "sram".
def Accel_Space : I32EnumAttr<"Space", "a memory of the accelerator", [
    I32EnumAttrCase<"Sram", 0, "sram">,
    I32EnumAttrCase<"Scratch", 1, "scratch">]> {
  let cppNamespace = Accel_Dialect.cppNamespace;
  let genSpecializedAttr = 0;
}
def Accel_SpaceAttr : EnumAttr<Accel_Dialect, Accel_Space, "space"> {
  let assemblyFormat = "`<` $value `>`";
}

def Accel_Token : TypeDef<Accel_Dialect, "Token"> {
  let summary = "a transfer in flight";
  let mnemonic = "token";
}

def Accel_Row : ConfinedType<MemRefRankOf<[I32], [1]>,
  [HasStaticShapePred, CPred<"isContiguous($_self)">],
  "contiguous row of i32 with a static size", "::mlir::MemRefType">;
def Accel_Tile : ConfinedType<Accel_Row, [CPred<"isTile($_self)">],
  "row in the accelerator's memory, with no layout", "::mlir::MemRefType">;

class Accel_Op<string mnemonic, list<Trait> traits = []>
    : Op<Accel_Dialect, mnemonic, traits>;

// The methods have cautious defaults, so an op lists those that it defines.
class Accel_UsesBuffers<list<string> methods = ["getBufferUse"]>
    : DeclareOpInterfaceMethods<Arena_BufferUseOpInterface, methods>;

//===----------------------------------------------------------------------===//
// Allocation
//===----------------------------------------------------------------------===//

def Accel_AllocOp : Accel_Op<"alloc", [
    DeclareOpInterfaceMethods<Arena_SlotAllocationOpInterface,
                              ["getSlotNeeds", "materializeSlot"]>]> {
  let summary = "Allocates a tile, and clears it if it is `zeroed`";
  let arguments = (ins UnitAttr:$zeroed);
  let results = (outs Res<Accel_Tile, "", [MemAlloc]>:$tile);
  let assemblyFormat = "(`zeroed` $zeroed^)? attr-dict `:` type($tile)";
}

def Accel_FreeOp : Accel_Op<"free", [Accel_UsesBuffers<>]> {
  let summary = "Frees a tile";
  let arguments = (ins Arg<Accel_Tile, "", [MemFree]>:$tile);
  let assemblyFormat = "$tile attr-dict `:` type($tile)";
}

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

def Accel_DmaOp : Accel_Op<"dma", [
    Accel_UsesBuffers<>, AllShapesMatch<["source", "target"]>]> {
  let summary = "Starts a copy between the host's memory and a tile in SRAM";
  let arguments = (ins Arg<Accel_Row, "", [MemRead]>:$source,
                       Arg<Accel_Row, "", [MemWrite]>:$target);
  let results = (outs Accel_Token:$token);
  let assemblyFormat = [{
    $source `to` $target attr-dict `:` type($source) `to` type($target)
  }];
  let hasVerifier = 1;
}

def Accel_WaitOp : Accel_Op<"wait", [Accel_UsesBuffers<["awaitsToken"]>]> {
  let summary = "Returns when a transfer has finished";
  let arguments = (ins Accel_Token:$token);
  let assemblyFormat = "$token attr-dict";
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

class Accel_KernelOp<string mnemonic, list<Trait> traits = []>
    : Accel_Op<mnemonic, traits # [Accel_UsesBuffers<>]> {
  let extraClassDefinition = [{
    arena::BufferUse $cppClass::getBufferUse(OpOperand &) {
      return arena::BufferUse::borrowed(/*alignment=*/sizeof(int32_t));
    }
  }];
}

def Accel_ClearOp : Accel_KernelOp<"clear"> {
  let summary = "Sets each element to zero";
  let arguments = (ins Arg<Accel_Row, "", [MemWrite]>:$row);
  let assemblyFormat = "$row attr-dict `:` type($row)";
}

def Accel_MacOp
    : Accel_KernelOp<"mac", [AllShapesMatch<["lhs", "rhs", "sum"]>]> {
  let summary = "Adds the product of two rows to a third, element by element";
  let arguments = (ins Arg<Accel_Row, "", [MemRead]>:$lhs,
                       Arg<Accel_Row, "", [MemRead]>:$rhs,
                       Arg<Accel_Row, "", [MemRead, MemWrite]>:$sum);
  let assemblyFormat = "$lhs `,` $rhs `into` $sum attr-dict `:` type(operands)";
}

def Accel_ReluOp : Accel_KernelOp<"relu", [
    ViewLikeOpInterface, AllTypesMatch<["viewSource", "view"]>]> {
  let summary = "Clears the negative elements in place, and returns the row";
  let arguments = (ins Arg<Accel_Row, "", [MemRead, MemWrite]>:$viewSource);
  let results = (outs Accel_Row:$view);
  let assemblyFormat = "$viewSource attr-dict `:` type($viewSource)";
}

//===----------------------------------------------------------------------===//
// Regions
//===----------------------------------------------------------------------===//

class Accel_RegionOp<string mnemonic, string method, list<Trait> traits = []>
    : Accel_Op<mnemonic, traits # [
        RecursiveMemoryEffects, SingleBlockImplicitTerminator<"YieldOp">,
        DeclareOpInterfaceMethods<Arena_RegionExecutionOpInterface, [method]>]> {
  let regions = (region SizedRegion<1>:$region);
  let hasRegionVerifier = 1;
}

def Accel_CoresOp : Accel_RegionOp<"cores", "getInductions"> {
  let summary = "Runs its body, which takes an index, on `count` cores at once";
  let arguments = (ins ConfinedAttr<I64Attr, [IntPositive]>:$count);
  let assemblyFormat = "$count $region attr-dict";
}

def Accel_RepeatOp : Accel_RegionOp<"repeat", "getControlEdges"> {
  let summary = "Runs its body `count` times, each on what the last one yields";
  let arguments = (ins ConfinedAttr<I64Attr, [IntPositive]>:$count,
                       Variadic<AnyType>:$inits);
  let results = (outs Variadic<AnyType>:$outputs);
  let assemblyFormat = [{
    $count `from` `(` $inits `)` $region attr-dict
    `:` functional-type($inits, $outputs)
  }];
}

def Accel_YieldOp : Accel_Op<"yield", [
    Pure, Terminator, ParentOneOf<["CoresOp", "RepeatOp"]>]> {
  let summary = "Ends a body";
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins), [{ /* No values. */ }]>];
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

#endif // ACCEL_TD
