// The combiner's algebra on integers, which every target shares. Patterns may rely on the forms that
// result: a constant is on the right, `x - c` is `x + -c`, and multiplying by 2^n is a shift.

// Rewrites an operation before any pattern sees it. The first rule that applies is used. A result has
// only operations that every target has, so that no rule can undo an expansion.
class Simplify<dag from, dag to, list<dag> when = []> {
  dag PatternToMatch = from;
  dag Result = to;
  // Each is arithmetic on matched constants that must not be 0, or a fact that must be known.
  // `type_width` is that of the first name.
  list<dag> When = when;
  // It also applies to more than 64 bits, where a constant is 64 bits with their sign above.
  bit IsForWide = false;
}

// The facts are `(has_only $x, mask)`, `(is_extended $x, bits)` for the sign extension of so many
// bits, and `(is_boolean $x)` for a 0 or 1 that has the type of a comparison.
class Fact;
def has_only : Fact;
def is_extended : Fact;
def is_boolean : Fact;

// The block keeps these variables out of descriptions' way.
if true then {

defvar TopBit = (sub type_width, 1);
defvar AllBits = (srl -1, (sub 64, type_width));
defvar IsPower = [(setgt $c, 0), (seteq (ctpop $c), 1)];
defvar IsAmount = (setult $c, type_width);
defvar IsNotSigned = (has_only $x, (srl AllBits, 1));

// Rounding towards zero means adding c - 1 to a negative value first.
defvar Biased = (add $x, (srl (sra $x, TopBit), (sub type_width, (cttz $c))));
defvar BiasedByOne = (add $x, (srl $x, TopBit));

let IsForWide = true in {
  foreach op = [add, sub, or, xor, shl, srl, sra, rotl, rotr] in
    def : Simplify<(op $x, 0), (node $x)>;
  foreach op = [mul, udiv, sdiv] in def : Simplify<(op $x, 1), (node $x)>;
  foreach op = [mul, and, mulhu, mulhs] in def : Simplify<(op $x, 0), (node 0)>;
  foreach op = [urem, srem, mulhu] in def : Simplify<(op $x, 1), (node 0)>;
  def : Simplify<(and $x, -1), (node $x)>;
  def : Simplify<(or $x, -1), (node -1)>;
  def : Simplify<(mul $x, -1), (ineg $x)>;
  def : Simplify<(sub $x, imm:$c), (add $x, (ineg $c)),
                 [(or (setle type_width, 64), (setne $c, (shl 1, 63)))]>;

  def : Simplify<(mul $x, imm:$c), (shl $x, (cttz $c)), IsPower>;
  def : Simplify<(udiv $x, imm:$c), (srl $x, (cttz $c)), IsPower>;
  def : Simplify<(urem $x, imm:$c), (and $x, (sub $c, 1)), IsPower>;
  def : Simplify<(sdiv $x, imm:$c), (udiv $x, $c), [(setgt $c, 0), IsNotSigned]>;
  def : Simplify<(srem $x, imm:$c), (urem $x, $c), [(setgt $c, 0), IsNotSigned]>;
  def : Simplify<(sdiv $x, imm:$c), (sra BiasedByOne, 1), [(seteq $c, 2)]>;
  def : Simplify<(srem $x, imm:$c), (sub $x, (and BiasedByOne, -2)), [(seteq $c, 2)]>;
  def : Simplify<(sdiv $x, imm:$c), (sra Biased, (cttz $c)), IsPower # [(setgt $c, 2)]>;
  def : Simplify<(srem $x, imm:$c), (sub $x, (and Biased, (ineg $c))), IsPower # [(setgt $c, 2)]>;

  def : Simplify<(sdiv $x, imm:$c), (ineg (sra Biased, (cttz $c))),
                 [(setlt $c, -1), (seteq (ctpop (ineg $c)), 1), (setlt (cttz $c), (umin TopBit, 63))]>;

  foreach op = [and, or] in def : Simplify<(op $x, $x), (node $x)>;
  foreach op = [sub, xor] in def : Simplify<(op $x, $x), (node 0)>;
  foreach op = [seteq, setle, setge, setule, setuge] in def : Simplify<(op $x, $x), (node 1)>;
  foreach op = [setne, setlt, setgt, setult, setugt] in def : Simplify<(op $x, $x), (node 0)>;
  foreach op = [shl, srl, sra] in def : Simplify<(op 0, $x), (node 0)>;
  def : Simplify<(add $x, (ineg $y)), (sub $x, $y)>;
  def : Simplify<(sub $x, (ineg $y)), (add $x, $y)>;
  def : Simplify<(fshl $x, $x, $n), (rotl $x, $n), [(seteq (ctpop type_width), 1)]>;
  def : Simplify<(fshr $x, $x, $n), (rotr $x, $n), [(seteq (ctpop type_width), 1)]>;

  // Comparisons at the ends of a range, and those that can be with 0.
  def : Simplify<(setult $x, 0), (node 0)>;
  def : Simplify<(setugt $x, -1), (node 0)>;
  def : Simplify<(setuge $x, 0), (node 1)>;
  def : Simplify<(setule $x, -1), (node 1)>;
  def : Simplify<(setult $x, 1), (seteq $x, 0)>;
  def : Simplify<(setule $x, 0), (seteq $x, 0)>;
  def : Simplify<(setuge $x, 1), (setne $x, 0)>;
  def : Simplify<(setugt $x, 0), (setne $x, 0)>;
  def : Simplify<(setgt $x, -1), (setge $x, 0)>;
  def : Simplify<(setlt $x, 1), (setle $x, 0), [TopBit]>;
  foreach test = [seteq, setne] in
    foreach extend = [zext, sext] in def : Simplify<(test (extend $x), 0), (test $x, 0)>;

  // What neither overflows nor carries.
  foreach op = [uaddo, usubo, saddo, ssubo] in def : Simplify<(op $x, 0), (node 0)>;
  foreach op = [usubo, ssubo] in def : Simplify<(op $x, $x), (node 0)>;
  def : Simplify<(add_carry $x, $y, 0), (add $x, $y)>;
  def : Simplify<(sub_borrow $x, $y, 0), (sub $x, $y)>;
  def : Simplify<(carry_out $x, $y, 0), (uaddo $x, $y)>;
  def : Simplify<(borrow_out $x, $y, 0), (usubo $x, $y)>;
}

def : Simplify<(and $x, imm:$c), (node 0), [(has_only $x, (not $c))]>;
def : Simplify<(and $x, imm:$c), (node $x), [(has_only $x, $c)]>;
foreach op = [add, mul, and, or, xor] in
  def : Simplify<(op (op $x, imm:$first), imm:$c), (op $x, (op $first, $c))>;

// The low bits of a sum depend only on the low bits of its terms.
  def : Simplify<(and (add (and $x, imm:$wide), imm:$step), imm:$c), (and (add $x, $step), $c),
               [(seteq (and $c, (add $c, 1)), 0), (seteq (and $c, (not $wide)), 0)]>;

// A field needs no mask that keeps all of it.
def : Simplify<(and (srl (and $x, imm:$wide), imm:$by), imm:$c), (and (srl $x, $by), $c),
               [(setult $by, type_width),
                (seteq (and (and (shl $c, $by), AllBits), (not $wide)), 0)]>;

// Any bits of a sign are as good as those at the top.
def : Simplify<(srl (and $x, imm:$mask), imm:$c),
               (srl $x, (add (sub type_width, (ctpop $mask)), $c)),
               [(is_extended $x, 1), (setgt $mask, 0), (seteq (and $mask, (add $mask, 1)), 0),
                (setult $c, (ctpop $mask))]>;

// Shifts.
defvar AreAmounts = [IsAmount, (setult $first, type_width)];
foreach op = [shl, srl, sra] in
  def : Simplify<(op $x, imm:$c), (node 0), [(setuge $c, type_width)]>;
foreach op = [shl, srl] in {
  def : Simplify<(op (op $x, imm:$first), imm:$c), (op $x, (add $first, $c)),
                 AreAmounts # [(setult (add $first, $c), type_width)]>;
  def : Simplify<(op (op $x, imm:$first), imm:$c), (node 0),
                 AreAmounts # [(setuge (add $first, $c), type_width)]>;
}
foreach op = [srl, sra] in
  def : Simplify<(shl (op $x, imm:$c), $c), (and $x, (shl -1, $c)), [IsAmount]>;
def : Simplify<(srl $x, imm:$c), (node 0), [(has_only $x, (not (shl -1, $c)))]>;
def : Simplify<(srl (shl $x, imm:$c), $c), (and $x, (srl AllBits, $c)), [IsAmount]>;
def : Simplify<(sra (shl $x, imm:$c), $c), (node $x),
               [IsAmount, (is_extended $x, (sub type_width, $c))]>;
def : Simplify<(sra $x, imm:$c), (node $x), [(is_extended $x, 1)]>;
def : Simplify<(sra (sra $x, imm:$first), imm:$c), (sra $x, (umin (add $first, $c), TopBit)),
               AreAmounts>;
def : Simplify<(sra $x, imm:$c), (srl $x, $c), [IsNotSigned]>;
foreach op = [rotl, rotr] in
  def : Simplify<(op $x, imm:$c), (op $x, (urem (and $c, AllBits), type_width)),
                 [(setuge (and $c, AllBits), type_width)]>;

// Shifting right keeps the sign.
foreach test = [setlt, setge] in
  def : Simplify<(test (sra $x, imm:$c), 0), (test $x, 0), [IsAmount]>;

// Booleans.
def : Simplify<(setne $x, 0), (node $x), [(is_boolean $x)]>;
def : Simplify<(seteq $x, 1), (node $x), [(is_boolean $x)]>;
def : Simplify<(seteq $x, 0), (xor $x, 1), [(is_boolean $x)]>;
def : Simplify<(setne $x, 1), (xor $x, 1), [(is_boolean $x)]>;
def : Simplify<(select $if, $x, 0), (and $if, $x), [(is_boolean $x)]>;
def : Simplify<(select $if, 1, $x), (or $if, $x), [(is_boolean $x)]>;

// A narrow difference that wraps is too large either way.
foreach test = [setult, setule, setugt, setuge] in
  def : Simplify<(test (and (add $x, imm:$step):$sum, imm:$mask), imm:$c), (test $sum, $c),
                 [(setge $mask, 0), (seteq (and $mask, (add $mask, 1)), 0), (has_only $x, $mask),
                  (setlt $step, 0), (setge $step, (ineg $mask)),
                  (setge $c, 0), (setle $c, (add $mask, $step))]>;

}
