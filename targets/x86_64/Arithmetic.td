// The eight operations that share their encodings, and those with one operand.

// With an immediate, `number` is in ModRM. The accumulator also has a form without that byte.
multiclass Operation<Size size, string name, int number, Change change> {
  defvar rc = size.Registers;
  defvar encoding = !add(!mul(number, 8), size.W);
  defm r : Changes<size, encoding, name, (ins rc:$reg), "$reg, ", (change $operand, $reg),
                   Lockings>;
  let Semantics = [(change $reg, (size.Type (load $rm)))] in
  def mr : Indirect<size, !add(encoding, 2), (outs rc:$reg), (ins Tied<rc>:$old, address:$rm),
                    name#size.Implied#"\t$rm, $reg">;
  let reg = number, Immediate = size.Shortened in
  defm i : Changes<size, !add(0x80, size.W), name, (ins size.Constant:$imm), "$imm, ",
                   (change $operand, (size.Type $imm)), Lockings>, ShortImmediate<size>;
  let Immediate = size.Immediate, Semantics = [(change $a, (size.Type $imm))] in
  def ia : Plain<size, !add(encoding, 4), (outs size.Accumulator:$a),
                 (ins Tied<size.Accumulator>:$old, size.Constant:$imm),
                 name#size.Implied#"\t$imm, $a">, SpecialCase;
}

multiclass Selected<Size size, string name, int number, Change change, SDNode op> {
  defm NAME : Operation<size, name, number, change>;
  defvar rc = size.Held;
  defvar stem = !toupper(name);
  if !ge(size.Width, 32) then {
    def : Pat<(op rc:$x, rc:$y), (The<stem, size, "rr">.I $x, $y)>;
    def : Pat<(op rc:$x, (load address:$at)), (The<stem, size, "mr">.I $x, $at)>;
    if !ne(op, sub) then def : Pat<(op rc:$x, size.Constant:$v), (The<stem, size, "ir">.I $x, $v)>;
  }
  let KeepsAccesses = true in
  foreach get = size.Loads in {
    def : Pat<(size.Store (op (get address:$at), rc:$y), $at), (The<stem, size, "rm">.I $at, $y)>;
    if !ne(op, sub) then
      def : Pat<(size.Store (size.HeldType (op (get address:$at), size.Constant:$v)), $at),
                (The<stem, size, "im">.I $at, $v)>;
  }
}

foreach size = Sizes in {
  defm ADD#size.Letter : Selected<size, "add", 0, add_to, add>;
  defm OR#size.Letter : Selected<size, "or", 1, Logic<or>, or>;
  defm ADC#size.Letter : Operation<size, "adc", 2, WithCarry<add_carry, add_carry_flags>>;
  defm SBB#size.Letter : Operation<size, "sbb", 3, WithCarry<sub_borrow, sub_borrow_flags>>;
  defm AND#size.Letter : Selected<size, "and", 4, Logic<and>, and>;
  defm SUB#size.Letter : Selected<size, "sub", 5, subtract_from, sub>;
  defm XOR#size.Letter : Selected<size, "xor", 6, Logic<xor>, xor>;

  let reg = 0 in
  defm INC#size.Letter : Changes<size, !add(0xfe, size.W), "inc", (ins), "",
                                 (Step<add, saddo> $operand), Lockings>;
  let reg = 1 in
  defm DEC#size.Letter : Changes<size, !add(0xfe, size.W), "dec", (ins), "",
                                 (Step<sub, ssubo> $operand), Lockings>;
  let reg = 2 in
  defm NOT#size.Letter : Changes<size, !add(0xf6, size.W), "not", (ins), "",
                                 (set $operand, (not $operand)), Lockings>;
  let reg = 3 in
  defm NEG#size.Letter : Changes<size, !add(0xf6, size.W), "neg", (ins), "",
                                 (seq (set $operand, (ineg $operand)),
                                      (compare (size.Type 0), $operand)), Lockings>;
}

foreach size = FullSizes in {
  defvar rc = size.Held;
  def : Pat<(not rc:$x), (The<"NOT", size, "r">.I $x)> { let AddedComplexity = 1; }
  def : Pat<(ineg rc:$x), (The<"NEG", size, "r">.I $x)>;
  def : Pat<(store (size.Type (not (load address:$at))), $at), (The<"NOT", size, "m">.I $at)>;
  def : Pat<(store (size.Type (ineg (load address:$at))), $at), (The<"NEG", size, "m">.I $at)>;

  defvar plus = The<"ADD", size, "ir">.I;
  let AltersFlags = true in {
    def : Shorter<(plus $r, $r, (size.Number 1)), (The<"INC", size, "r">.I $r, $r)>;
    def : Shorter<(plus $r, $r, (size.Number -1)), (The<"DEC", size, "r">.I $r, $r)>;
    defvar inMemory = The<"ADD", size, "im">.I;
    def : Shorter<(inMemory $at, (size.Number 1)), (The<"INC", size, "m">.I $at)>;
    def : Shorter<(inMemory $at, (size.Number -1)), (The<"DEC", size, "m">.I $at)>;
    def : Shorter<(plus $r, $r, (size.Number 128)),
                  (The<"SUB", size, "ir">.I $r, $r, (size.Number -128))>;
  }
  foreach stem = ["ADD", "OR", "ADC", "SBB", "AND", "SUB", "XOR"] in
    foreach constant = size.Constants in
      def : Shorter<(The<stem, size, "ir">.I $r, $r, (constant $v)),
                    (The<stem, size, "ia">.I $r, $r, (constant $v)), IsLong<size, constant>.When>;
}
// A mask without a sign clears the upper half for nothing.
let AddedComplexity = 1, When = [(setne $v, 255), (setne $v, 0xffff), (setne $v, 0xffffffff)] in
def : Pat<(and GR64:$x, uimm32:$v), (COPY (ANDLir $x, (NumberL (i32 $v))))>;
