// Directives that choose the architecture, the floating-point unit and the instruction set.

def : Directive<".syntax unified", [Without<DividedSyntax>]>;
def : Directive<".arch armv6", [Without<HasV6K>, Without<HasV6T2>]>;
def : Directive<".arch armv6k", [HasV6K, Without<HasV6T2>]>;
def : Directive<".arch armv6t2", [HasV6T2, Without<HasV7>]>;
def : Directive<".arch armv7-a", [HasV7]>;
def : Directive<".arch_extension idiv", [HasArmDivide]>;
def : Directive<".arch_extension idiv", [HasThumbDivide, Without<HasArmDivide>, IsThumb]>;
def : Directive<".fpu softvfp", [Without<HasSingles>]>;
def : Directive<".fpu vfpv3xd", [HasSingles, Without<HasVFP2>]>;
def : Directive<".fpu vfpv2", [HasVFP2, Without<HasVFP3>]>;
def : Directive<".fpu vfpv3-d16", [HasVFP3, Without<HasVFP4>]>;
def : Directive<".fpu vfpv4-d16", [HasVFP4]>;
// Tag_ABI_VFP_args, and Tag_ABI_align_preserved.
def : Directive<".eabi_attribute 28, 1", [HardFloat]>;
def : Directive<".eabi_attribute 25, 1">;
def : Directive<".arm", [IsArm]>;
def : Directive<".thumb", [IsThumb]>;

// Other names, each for the nearest thing that is described here.
multiclass Accept<string directive, list<string> names, list<Predicate> predicates = []> {
  foreach name = names in def : AcceptedDirective<directive#" "#name, predicates>;
}

defvar V6 = [Without<HasV6K>, Without<HasV6T2>];
defvar V6K = [HasV6K, Without<HasV6T2>];
defm : Accept<".arch", ["armv4", "armv4t", "armv5t", "armv5te", "armv5tej", "armv6j"], V6>;
defm : Accept<".arch", ["armv6kz", "armv6z", "armv6zk"], V6K>;
defm : Accept<".arch", ["armv7", "armv7a"], [HasV7]>;
defm : Accept<".arch", ["armv7-r"], [HasV7, HasThumbDivide]>;
defm : Accept<".arch", ["armv7ve", "armv8-a"], [HasV7, HasArmDivide]>;
defm : Accept<".arch_extension", ["fp", "mp", "sec", "simd"]>;
defm : Accept<".arch_extension", ["virt"], [HasArmDivide]>;

defm : Accept<".cpu", ["arm7tdmi", "arm920t", "arm926ej-s", "arm1136j-s", "arm1136jf-s"], V6>;
defm : Accept<".cpu", ["arm1176jz-s", "arm1176jzf-s", "mpcore"], V6K>;
defm : Accept<".cpu", ["arm1156t2-s", "arm1156t2f-s"], [HasV6T2, Without<HasV7>]>;
defm : Accept<".cpu", ["cortex-a5", "cortex-a8", "cortex-a9"], [HasV7]>;
defm : Accept<".cpu", ["cortex-a7", "cortex-a12", "cortex-a15", "cortex-a17", "cortex-a53",
                       "cortex-a72", "cortex-r5"], [HasV7, HasArmDivide]>;

defm : Accept<".fpu", ["vfp"], [HasVFP2, Without<HasVFP3>]>;
defm : Accept<".fpu", ["vfp3", "vfpv3", "vfpv3-fp16", "vfpv3-d16-fp16", "neon", "neon-vfpv3",
                       "neon-fp16"], [HasVFP3, Without<HasVFP4>]>;
defm : Accept<".fpu", ["vfpv4", "neon-vfpv4", "fp-armv8", "neon-fp-armv8"], [HasVFP4]>;

defm : Accept<".code", ["32"], [IsArm]>;
defm : Accept<".code", ["16"], [IsThumb]>;
def : AcceptedDirective<".force_thumb", [IsThumb]>;
let StartsFunction = true in def : AcceptedDirective<".thumb_func", [IsThumb]>;
def : AcceptedDirective<".syntax divided", [DividedSyntax]>;

let NamesFunction = true in def : DirectiveAlias<".thumb_set", ".set">;

// It changes only which architecture the object's attributes claim.
def : IgnoredDirective<".object_arch">;
