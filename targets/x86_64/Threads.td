// Thread-local variables. `Addresses.td` has those of the executable, at constant offsets from FS.

// The first word of a thread's block points at itself.
def THREAD : Instruction<(outs GR64:$reg), (ins), "movq\t%fs:0, $reg",
                         [(set $reg, thread_pointer)]>, SpecialCase {
  bits<4> reg;
  bits<32> offset = 0;
  bits<72> Inst = {offset, 0b00100101, 0b00, reg{2-0}, 0b100, 0b10001011, 0b01001, reg{3}, 0b00,
                   0b01100100};
  let Semantics = [(set $reg, FS)];
  let Sched = WriteLoad;
}

// Entries of the offset table. A linker may rewrite their instructions, so only these can have
// them.
def LocalEntry : ToSymbol<"@gottpoff", R_X86_64_GOTTPOFF>;
def LocalIndex : ToSymbol<"@tlsgd", R_X86_64_TLSGD>;
def ModuleIndex : ToSymbol<"@tlsld", R_X86_64_TLSLD>;
def Descriptor : ToSymbol<"@tlsdesc", R_X86_64_GOTPC32_TLSDESC>;
class WithEntry<Instruction like, int encoding, string name, list<Alternative> entries,
                dag more = (ins)>
    : Indirect<Quad, encoding, (outs GR64:$reg), !con(more, (ins OneOf<entries>:$rm)),
               name#"$[q]\t$rm, $reg">, SpecialCase {
  let Semantics = like.Semantics;
}
def MOVQentry : WithEntry<MOVQm, 0x8b, "mov", [LocalEntry]>;
def ADDQentry : WithEntry<ADDQmr, 0x03, "add", [LocalEntry], (ins Tied<GR64>:$old)>;
def LEAQentry : WithEntry<LEAQ, 0x8d, "lea", [LocalIndex, ModuleIndex, Descriptor]>;

def : Pat<(i64 Symbol<got_tls_offset>:$s), (MOVQentry (LocalEntry $s))>;

// A shared library calls the function in the variable's descriptor. That should change only RAX,
// but glibc before 2.40 may change the vector registers too. Naming RSP rules out the red zone.
def descriptor : Symbol<dynamic_tls_offset>;
def CALLdescriptor : Instruction<(outs), (ins descriptor:$s), "call$[q]\t*$s@tlscall(%rax)">,
                     SpecialCase {
  bits<16> Inst = 0x10ff;
  let Relocation = R_X86_64_TLSDESC_CALL;
  let Semantics = [(opaque)];
  let Defs = [RAX, RSP, ] # Xmms;
  let Uses = [RAX];
  let hasSideEffects = true;
  let Sched = WriteLoad;
}
def : Pat<(i64 descriptor:$s),
          (seq (into RAX, (LEAQentry (Descriptor $s))), (CALLdescriptor $s), (MOVQr RAX))>;
