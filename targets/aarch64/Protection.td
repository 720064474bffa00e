// Branch protection, and room for patches. All are hints, so older processors pass over them.

class NamedHint<string name, int number> : Alias<(ins), name, (HINT number)> {
  dag Use = (HINT number);
}

// These sign X30 with the stack pointer, check that, and take a signature off unchecked.
def PACIASP : NamedHint<"paciasp", 25>;
def AUTIASP : NamedHint<"autiasp", 29>;
def XPACLRI : NamedHint<"xpaclri", 7>;
def BTIcall : NamedHint<"bti c", 34>;
def BTIjump : NamedHint<"bti j", 36>;
def : NamedHint<"bti jc", 38>;
def : NamedHint<"bti", 32>;

def : SignReturn<PACIASP.Use>;
def : CheckReturn<AUTIASP.Use>;
def : CallTarget<BTIcall.Use>;
def : JumpTarget<BTIjump.Use>;
def : Nothing<(NOP)>;
def : AssemblyIntrinsic<"strip.return", "hint #7", "={x30},0">;

// Where Linux's kernel keeps its current task.
def : AssemblyIntrinsic<"guard.sp_el0", "mrs $0, sp_el0", "=r">;

// GNU_PROPERTY_AARCH64_FEATURE_1_AND.
defvar Protections = 0xc0000000;
def : Property<"branch-targets", Protections, 1>;
def : Property<"return-addresses", Protections, 2>;
def : Property<"control-stack", Protections, 4>;
