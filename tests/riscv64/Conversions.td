// Changes of width, and masks.

def : Pat<(i64 (sext i32:$a)), (COPY $a)>;
def : Pat<(i64 (anyext i32:$a)), (COPY $a)>;
def : Pat<(i32 (trunc GPR:$a)), (ADDIW $a, 0)>;
def : Pat<(SExtInReg<i64, 32> GPR:$a), (ADDIW $a, 0)>;
// Unlike `slliw` and `sraiw`, these can be compressed.
foreach size = [8, 16] in
  def : Pat<(SExtInReg<i32, size> GPR:$a), (SRAI (SLLI $a, !sub(64, size)), !sub(64, size))>;

def : Pat<(i64 (zext GPR:$a)), (SRLI (SLLI $a, 32), 32)>;
// A further shift costs nothing.
foreach word = [(zext GPR:$a), (and GPR:$a, 0xffffffff)] in
  def : Pat<(i64 (shl word, uimm5:$v)), (SRLI (SLLI $a, 32), (sub 32, $v))>;

// Words that are raised to the top have their whole product in the high half.
let Predicates = [HasM] in {
  def : Pat<(i64 (mul (zext GPR:$a), (zext GPR:$b))), (MULHU (SLLI $a, 32), (SLLI $b, 32))>;
  let When = [(setgt $v, 0xffff), (setle $v, 0xffffffff)] in
    def : Pat<(i64 (mul (zext GPR:$a), imm:$v)), (MULHU (SLLI $a, 32), (i64 (shl $v, 32)))>;
}

// Operations that can give a truncated result.
def : Pat<(i32 (trunc (add GPR:$a, simm12:$v))), (ADDIW $a, $v)>;
def : Pat<(i32 (trunc (add GPR:$a, GPR:$b))), (ADDW $a, $b)>;
def : Pat<(i32 (trunc (sub GPR:$a, GPR:$b))), (SUBW $a, $b)>;
def : Pat<(i32 (trunc (mul GPR:$a, GPR:$b))), (MULW $a, $b)>;
def : Pat<(i32 (trunc (shl GPR:$a, uimm5:$v))), (SLLIW $a, $v)>;
def : Pat<(i32 (trunc (srl GPR:$a, 32))), (SRAI $a, 32)>;
let When = [(setgt $v, 32)] in def : Pat<(i32 (trunc (srl GPR:$a, uimm6:$v))), (SRLI $a, $v)>;
def : Pat<(i32 (and (trunc GPR:$a), uimm11:$v)), (ANDI $a, $v)>;

// Two shifts clear the bits above a mask that is too wide for an immediate.
let When = [(setgt $v, 2047), (seteq (and $v, (add $v, 1)), 0)] in
  foreach a = [(i64 GPR:$a), (i32 GPR:$a), (trunc GPR:$a)] in
    def : Pat<(and a, imm:$v), (SRLI (SLLI $a, (ctlz $v)), (ctlz $v))>;

// The library would look for the sign extension of an unsigned argument.
def : Expand<(f128 (uint_to_fp i32:$a)), (sint_to_fp (i64 (zext $a)))>;
