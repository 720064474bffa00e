// Position-independent addresses and calls, which need the 68020's long displacements.

// For the table's own symbol, `@GOTPC` means the table and not an entry in it.
defvar OffsetTable = (LEA (PCEntry offset_table));

def : Pat<(i32 Symbol<relative_global>:$s), (LEA (PCFar $s))>;
def : Pat<(i32 Symbol<got_global>:$s), (MOVEL (MemoryL (PCEntry $s)))>;
def : Pat<(i32 Symbol<got_tls_offset>:$s), (MOVEL (MemoryL (ThreadEntry OffsetTable, $s)))>;
def : Pat<(i32 Symbol<tls_index>:$s), (LEA (ThreadIndex OffsetTable, $s))>;

let Distance = long in def linked_callee : Symbol<plt_global>;
class ThroughLinkage<string name, bit links, SDNode op>
    : M68kInst<(outs), (ins linked_callee:$to), name#".l\t$to@PLTPC", [(op $to)]>, SpecialCase {
  bits<32> to;
  bits<48> Inst = {0b0110000, links, 0b11111111, to};
  let Relocation = R_68K_PLT32;
  let Predicates = [Has68020];
  let Uses = [SP];
  let Defs = [];
}
let isCall = true in def BSRlinked : ThroughLinkage<"bsr", true, call>;
let isReturn = true in def TAILlinked : ThroughLinkage<"bra", false, tail_call>;
