// Multiplication and division. A double product or a dividend is in the data register and the
// accumulator, or for bytes in `%ax`.

def product_flags : PatFrag<(ops node:$overflows),
                            (seq SpoilsValueFlags, (set CF, $overflows), (set VF, $overflows))>;
def product_to : PatFrag<(ops node:$place, node:$x, node:$y),
                         (seq (set $place, (mul $x, $y)), (product_flags (smulo $x, $y)))>;

let Sched = WriteMul in
foreach size = WordSizes in {
  defvar rc = size.Registers;
  defm IMUL#size.Letter : Reads<size, 0x0faf, "imul", (outs rc:$reg), (ins Tied<rc>:$old),
                                "$rm, $reg", (product_to $reg, $old, $operand)>;
  let Immediate = size.Shortened in
  defm IMUL#size.Letter#i : Reads<size, 0x69, "imul", (outs rc:$reg), (ins size.Constant:$imm),
                                  "$imm, $rm, $reg", (product_to $reg, $operand, (size.Type $imm))>,
                            ShortImmediate<size, 0x69>;
}
foreach size = WordSizes in
  def : Alias<(ins size.Constant:$v, size.Registers:$r), "imul"#size.Implied#"\t$v, $r",
              (The<"IMUL", size, "ir">.I $r, $v, $r)>;

// The operations for numbers with a sign, and for those without.
class Signedness<string letter, SDNode extend, SDNode high, SDNode overflows, SDNode quotient,
                 SDNode remainder> {
  string Letter = letter;
  int IsSigned = !eq(letter, "i");
  SDNode High = high;
  SDNode Quotient = quotient;
  SDNode Remainder = remainder;
  PatFrag Multiply = PatFrag<(ops node:$high, node:$low),
      (seq (set $high, (high $low, $operand)), (set $low, (mul $low, $operand)),
           (product_flags (overflows $low, $operand)))>;
  // A quotient that does not fit traps, as a divisor of 0 does.
  PatFrag Divide = PatFrag<(ops node:$high, node:$low, node:$width),
      (seq (set $divisor, (sized (mul $width, 2), (extend $operand))),
           (set $whole, (quotient (concat $high, $low), $divisor)),
           (when (or (is_zero $operand), (setne $whole, (extend (sized $width, $whole)))), (trap)),
           (set $low, (sized $width, $whole)),
           (set $high, (sized $width, (remainder (concat $high, $low), $divisor))), SpoilsFlags)>;
}
def Unsigned : Signedness<"", zext, mulhu, umulo, udiv, urem>;
def Signed : Signedness<"i", sext, mulhs, smulo, sdiv, srem>;

foreach sign = [Unsigned, Signed] in {
  defvar stem = !toupper(sign.Letter);
  let reg = !add(4, sign.IsSigned), Sched = WriteMul in {
    defm stem#WIDEB : Reads<Byte, 0xf6, sign.Letter#"mul", (outs), (ins), "$rm",
                            (sign.Multiply AH, AL)>;
    foreach size = WordSizes in
      defm stem#WIDE#size.Letter
          : Reads<size, 0xf7, sign.Letter#"mul", (outs size.Data:$d, size.Accumulator:$a),
                  (ins Tied<size.Accumulator, "a">:$old), "$rm", (sign.Multiply $d, $a)>;
  }
  let reg = !add(6, sign.IsSigned), Sched = WriteDiv in {
    defm stem#DIVB : Reads<Byte, 0xf6, sign.Letter#"div", (outs), (ins), "$rm",
                           (sign.Divide AH, AL, 8)>;
    foreach size = WordSizes in {
      defvar dividend = (ins Tied<size.Data, "d">:$high, Tied<size.Accumulator, "a">:$low);
      defvar divides = (sign.Divide $d, $a, size.Width);
      defm stem#DIV#size.Letter : Reads<size, 0xf7, sign.Letter#"div",
                                        (outs size.Accumulator:$a, size.Data:$d), dividend, "$rm",
                                        divides>;
      // The same with the remainder as its first result.
      defm stem#REM#size.Letter : Reads<size, 0xf7, sign.Letter#"div",
                                        (outs size.Data:$d, size.Accumulator:$a), dividend, "$rm",
                                        divides>, SpecialCase;
    }
  }

  foreach size = FullSizes in {
    defvar rc = size.Held;
    def : Pat<(sign.High rc:$x, rc:$y),
              (provides (mul $x, $y), (The<stem#"WIDE", size, "r">.I $x, $y))>;
    defvar high = !if(sign.IsSigned, (The<"SIGN", size, "">.I $x), (size.Type 0));
    def : Pat<(sign.Quotient rc:$x, rc:$y),
              (provides (sign.Remainder $x, $y), (The<stem#"DIV", size, "r">.I high, $x, $y))>;
    def : Pat<(sign.Remainder rc:$x, rc:$y),
              (provides (sign.Quotient $x, $y), (The<stem#"REM", size, "r">.I high, $x, $y))>;
  }
}

foreach size = FullSizes in {
  defvar rc = size.Held;
  def : Pat<(mul rc:$x, rc:$y), (The<"IMUL", size, "r">.I $x, $y)>;
  def : Pat<(mul rc:$x, (load address:$at)), (The<"IMUL", size, "m">.I $x, $at)>;
  defvar constant = (size.Number $v);
  def : Pat<(mul rc:$x, simm32:$v), (The<"IMUL", size, "ir">.I constant, $x)>;
  def : Pat<(size.Type (mul (load address:$at), simm32:$v)),
            (The<"IMUL", size, "im">.I constant, $at)>;
}
// A wide product leaves the two registers free.
let AddedComplexity = 3 in {
  def : Pat<(mulhu GR32:$x, uimm32:$v), (COPY (SHRQir (IMULQr (MOVLr $x), (i64 $v)), 32))>;
  def : Pat<(mulhs GR32:$x, simm32:$v),
            (COPY (SHRQir (IMULQir (NumberQ $v), (MOVSLQr $x)), 32))>;
}
