// Comparisons as values. Sign extension keeps both orders, so they serve both types.

def : Unary<"seqz", (SLTIU $d, $a, 1)>;
def : Unary<"snez", (SLTU $d, ZERO, $a)>;
def : Unary<"sltz", (SLT $d, $a, ZERO)>;
def : Unary<"sgtz", (SLT $d, ZERO, $a)>;
def : Alias<(ins GPR:$d, GPR:$a, GPR:$b), "sgt $d, $a, $b", (SLT $d, $b, $a)>;
def : Alias<(ins GPR:$d, GPR:$a, GPR:$b), "sgtu $d, $a, $b", (SLTU $d, $b, $a)>;

// `difference` is 0 just if `$a` equals `other`.
multiclass Equality<dag other, dag difference> {
  def : Pat<(seteq GPR:$a, other), (SLTIU difference, 1)>;
  def : Pat<(setne GPR:$a, other), (SLTU ZERO, difference)>;
}
defm : Equality<(node 0), (COPY $a)>;
defm : Equality<(node simm12:$v), (XORI $a, $v)>;
defm : Equality<(node GPR:$b), (XOR $a, $b)>;

// The semantics give `lt` on whole registers.
multiclass Order<SDNode lt, SDNode le, SDNode gt, SDNode ge, Instruction less,
                 Instruction lessThanImmediate> {
  def : Pat<(lt (i32 GPR:$a), GPR:$b), (less $a, $b)>;
  def : Pat<(gt GPR:$a, GPR:$b), (less $b, $a)>;
  def : Pat<(ge GPR:$a, GPR:$b), (XORI (less $a, $b), 1)>;
  def : Pat<(le GPR:$a, GPR:$b), (XORI (less $b, $a), 1)>;
  def : Pat<(lt (i32 GPR:$a), simm12:$v), (lessThanImmediate $a, $v)>;
  def : Pat<(ge GPR:$a, simm12:$v), (XORI (lessThanImmediate $a, $v), 1)>;
  def : Pat<(le GPR:$a, uimm11:$v), (lessThanImmediate $a, (add $v, 1))>;
}
defm : Order<setlt, setle, setgt, setge, SLT, SLTI>;
defm : Order<setult, setule, setugt, setuge, SLTU, SLTIU>;

// A mask of the sign is the sign itself, spread over the register.
def : Pat<(ineg (setlt GPR:$a, 0)), (SRAI $a, 63)>;
def : Pat<(ineg (setge GPR:$a, 0)), (XORI (SRAI $a, 63), -1)>;
