// Shifts and rotates: by 1, by a constant, or by `%cl`. The count is taken modulo 32, or 64 for 64
// bits. If it is then 0, no flag changes.

def Count : Only<CL, GR8>;
let WrapsAt = 8 in def count : UImm<8>;

// Each says what becomes of `$x`, what bit leaves it last, and whether a step of 1 overflows.
class Shifting<dag value, dag carry, dag overflows, bit rotates = false>
    : PatFrag<(ops node:$x, node:$given, node:$width),
              (seq (set $n, (and (i8 $given), (select (seteq $width, 64), 63, 31))),
                   (set $r, value), (set $c, carry), (set $x, $r),
                   (when $n, !if(rotates, (nothing), (value_flags $r)), (set CF, $c),
                             (set VF, (select (seteq $n, 1), overflows, (i1 (undefined))))))>;
// Nothing is said of the carry once all bits have gone.
def last_out : PatFrag<(ops node:$bit), (select (setult $n, $width), $bit, (i1 (undefined)))>;
defvar Before = (sub $n, 1);
defvar SignChanges = (xor (is_negative $r), $c);
defvar Turn = (sized $width, (zext $n));
def shift_left : Shifting<(shl $x, $n), (last_out (is_negative (shl $x, Before))), SignChanges>;
def shift_right : Shifting<(srl $x, $n), (last_out (bit_of (srl $x, Before), 0)), (is_negative $x)>;
def shift_signed : Shifting<(sra $x, $n), (bit_of (sra $x, Before), 0), (i1 0)>;
def rotate_left : Shifting<(rotl $x, Turn), (bit_of $r, 0), SignChanges, true>;
def rotate_right : Shifting<(rotr $x, Turn), (is_negative $r),
                            (is_negative (xor $r, (shl $r, 1))), true>;

multiclass Shift<Size size, string name, int number, Shifting does> {
  let reg = number, isAsmParserOnly = !eq(name, "sal") in {
    defm "1" : Changes<size, !add(0xd0, size.W), name, (ins), "", (does $operand, 1, size.Width)>;
    let Immediate = Byte.Immediate in
    defm i : Changes<size, !add(0xc0, size.W), name, (ins count:$imm), "$$$imm, ",
                     (does $operand, $imm, size.Width)>;
    defm c : Changes<size, !add(0xd2, size.W), name, (ins Count:$by), "$by, ",
                     (does $operand, $by, size.Width)>;
  }
  defvar rc = size.Registers;
  defvar once = !cast<Instruction>(NAME#"1r");
  def : Shorter<(!cast<Instruction>(NAME#"ir") $r, $r, 1), (once $r, $r)>;
  def : Alias<(ins rc:$r), name#size.Implied#"\t$$1, $r", (once $r, $r)>;
  def : Alias<(ins address:$at), name#size.Suffix#"\t$$1, $at",
              (!cast<Instruction>(NAME#"1m") $at)>;
}

foreach size = Sizes in {
  defm ROL#size.Letter : Shift<size, "rol", 0, rotate_left>;
  defm ROR#size.Letter : Shift<size, "ror", 1, rotate_right>;
  defm SHL#size.Letter : Shift<size, "shl", 4, shift_left>;
  defm SHR#size.Letter : Shift<size, "shr", 5, shift_right>;
  defm SAR#size.Letter : Shift<size, "sar", 7, shift_signed>;
  // Another name for `shl`.
  defm SAL#size.Letter : Shift<size, "sal", 4, shift_left>;
}

multiclass Shifts<SDNode op> {
  foreach size = FullSizes in {
    defvar rc = size.Held;
    defvar byCount = The<NAME, size, "cr">.I;
    def : Pat<(op rc:$x, UImm<!logtwo(size.Width)>:$n), (The<NAME, size, "ir">.I $x, $n)>;
    def : Pat<(op rc:$x, rc:$n), (byCount $x, $n)>;
    def : Pat<(op rc:$x, (and rc:$n, !sub(size.Width, 1))), (byCount $x, $n)>;
  }
  def : Pat<(op GR64:$x, (zext GR32:$n)), (The<NAME, Quad, "cr">.I $x, $n)>;
}
defm ROL : Shifts<rotl>;
defm ROR : Shifts<rotr>;
defm SHL : Shifts<shl>;
defm SHR : Shifts<srl>;
defm SAR : Shifts<sra>;

// One step through the carry.
foreach size = Sizes in {
  defvar top = !sub(size.Width, 1);
  defvar left = (seq (set $operand, (concat (slice $operand, 0, top), CF)),
                     (set CF, (is_negative $operand)),
                     (set VF, (is_negative (xor $operand, (shl $operand, 1)))));
  defvar right = (seq (set $operand, (concat CF, (slice $operand, 1, top))),
                      (set CF, (bit_of $operand, 0)), (set VF, (xor CF, (is_negative $operand))));
  let reg = 2 in defm RCL#size.Letter : Changes<size, !add(0xd0, size.W), "rcl", (ins), "", left>;
  let reg = 3 in defm RCR#size.Letter : Changes<size, !add(0xd0, size.W), "rcr", (ins), "", right>;
}

// The bits that come in are those of `$reg`.
multiclass Funnel<Size size, string name, int encoding, dag value, Shifting like> {
  defvar rc = size.Registers;
  defvar does = Shifting<value, !if(!eq(like, shift_left), (is_negative (shl $x, Before)),
                                    (bit_of (srl $x, Before), 0)), (is_negative (xor $r, $x))>;
  let Immediate = Byte.Immediate in
  defm i : Changes<size, encoding, name, (ins rc:$reg, count:$imm), "$$$imm, $reg, ",
                   (does $operand, $imm, size.Width)>;
  defm c : Changes<size, !add(encoding, 1), name, (ins rc:$reg, Count:$by), "$by, $reg, ",
                   (does $operand, $by, size.Width)>;
}
foreach size = FullSizes in {
  defm SHLD#size.Letter : Funnel<size, "shld", 0x0fa4, (fshl $x, $reg, Turn), shift_left>;
  defm SHRD#size.Letter : Funnel<size, "shrd", 0x0fac, (fshr $reg, $x, Turn), shift_right>;
  defvar rc = size.Held;
  defvar amount = UImm<!logtwo(size.Width)>;
  def : Pat<(fshl rc:$x, rc:$y, amount:$n), (The<"SHLD", size, "ir">.I $x, $y, $n)>;
  def : Pat<(fshl rc:$x, rc:$y, rc:$n), (The<"SHLD", size, "cr">.I $x, $y, $n)>;
  def : Pat<(fshr rc:$y, rc:$x, amount:$n), (The<"SHRD", size, "ir">.I $x, $y, $n)>;
  def : Pat<(fshr rc:$y, rc:$x, rc:$n), (The<"SHRD", size, "cr">.I $x, $y, $n)>;
}
