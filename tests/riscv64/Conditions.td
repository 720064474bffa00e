// Comparisons as values. Sign extension keeps both orders, so they serve both types.

def : Unary<"seqz", (SLTIU $d, $a, 1)>;
def : Unary<"snez", (SLTU $d, ZERO, $a)>;
def : Unary<"sltz", (SLT $d, $a, ZERO)>;
def : Unary<"sgtz", (SLT $d, ZERO, $a)>;
def : Alias<(ins GPR:$d, GPR:$a, GPR:$b), "sgt $d, $a, $b", (SLT $d, $b, $a)>;
def : Alias<(ins GPR:$d, GPR:$a, GPR:$b), "sgtu $d, $a, $b", (SLTU $d, $b, $a)>;
def : Alias<(ins GPR:$d, GPR:$a, simm12:$v), "sltu $d, $a, $v", (SLTIU $d, $a, $v)>;

// `difference` is 0 just if `$a` equals `other`.
multiclass Equality<dag other, dag difference> {
  def : Pat<!con((seteq GPR:$a), !setdagop(other, seteq)), (SLTIU difference, 1)>;
  def : Pat<!con((setne GPR:$a), !setdagop(other, setne)), (SLTU ZERO, difference)>;
}
defm : Equality<(ins 0), (COPY $a)>;
defm : Equality<(ins simm12:$v), (XORI $a, $v)>;
defm : Equality<(ins GPR:$b), (XOR $a, $b)>;

multiclass Order<string u, Instruction less, Instruction lessThanImmediate> {
  defvar lt = !cast<SDNode>("set"#u#"lt");
  defvar le = !cast<SDNode>("set"#u#"le");
  defvar gt = !cast<SDNode>("set"#u#"gt");
  defvar ge = !cast<SDNode>("set"#u#"ge");
  def : Pat<(lt GPR:$a, GPR:$b), (less $a, $b)>;
  def : Pat<(gt GPR:$a, GPR:$b), (less $b, $a)>;
  def : Pat<(ge GPR:$a, GPR:$b), (XORI (less $a, $b), 1)>;
  def : Pat<(le GPR:$a, GPR:$b), (XORI (less $b, $a), 1)>;
  def : Pat<(lt GPR:$a, simm12:$v), (lessThanImmediate $a, $v)>;
  def : Pat<(ge GPR:$a, simm12:$v), (XORI (lessThanImmediate $a, $v), 1)>;
  def : Pat<(le GPR:$a, UImm<11>:$v), (lessThanImmediate $a, (add $v, 1))>;
}
defm : Order<"", SLT, SLTI>;
defm : Order<"u", SLTU, SLTIU>;
