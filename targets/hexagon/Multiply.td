// Multiplication. Division is left to the library.

class ByConstant<bit accumulates, dag kept, string syntax, dag value>
    : Word<(outs GPR:$d), !con(kept, (ins GPR:$s, u8:$v)), "$d "#syntax#"mpyi($s,$v)",
           [(set $d, value)]> {
  bits<8> v;
  let Upper = {0b1110000, accumulates, 0b000, s};
  let Lower = {0, v, d};
}

// The product without carries, which the optimiser makes of a loop for a checksum.
def carryless : PatFrag<(ops node:$x, node:$y),
                        !foldl((i64 0), !range(32), sum, i,
                               (xor sum, (select (bit_of $y, i), (shl (zext $x), i), 0)))>;

let Sched = WriteMul in {
  def MPYI : Binary<"mpyi", 0b11101101000, 0b000, GPR, (mul $s, $t)>;
  def MPYhigh : Binary<"mpy", 0b11101101000, 0b001, GPR, (mulhs $s, $t)>;
  def MPYUhigh : Binary<"mpyu", 0b11101101010, 0b001, GPR, (mulhu $s, $t)>;
  def MPY : Binary<"mpy", 0b11100101000, 0b000, GPR, (mul (sext $s), (sext $t)), Pair>;
  let isSelected = false in
    def MPYU : Binary<"mpyu", 0b11100101010, 0b000, GPR, (mul (zext $s), (zext $t)), Pair>;
  let isSelected = false in
    def PMPYW : Binary<"pmpyw", 0b11100101010, 0b111, GPR, (carryless $s, $t), Pair>;
  def MPYIadd : Accumulating<0b11101111000, 0, GPR, TwoRegisters, "+= mpyi($s,$t)",
                             (add $old, (mul $s, $t))>;
  def MPYIsub : Accumulating<0b11101111100, 0, GPR, TwoRegisters, "-= mpyi($s,$t)",
                             (sub $old, (mul $s, $t))>;
  def MPYIi : ByConstant<false, (ins), "= +", (mul $s, $v)>;
  def MPYIiadd : ByConstant<true, (ins Tied<GPR>:$old), "+= ", (add $old, (mul $s, $v))>;
}

def pmpyw : Intrinsic<"hexagon.M4.pmpyw">;
def : Specification<pmpyw.Name, [[i64, i32, i32]], (ins $a, $b), [(carryless (i32 $a), (i32 $b))]>;
def : Pat<(i64 (pmpyw GPR:$s, GPR:$t)), (PMPYW $s, $t)>;

// The ways for a word to be a factor of a wide product, and the register that holds it.
class Half<dag value, dag register> {
  dag Value = value;
  dag Register = register;
}
defvar Firsts = [Half<(zext GPR:$s), (node $s)>, Half<(zext32 Pair:$s), (low $s)>,
                 Half<(srl Pair:$s, 32), (high $s)>];
defvar Seconds = [Half<(zext GPR:$t), (node $t)>, Half<(zext32 Pair:$t), (low $t)>,
                  Half<(srl Pair:$t, 32), (high $t)>, Half<(node uimm32:$t), (i32 $t)>];
foreach i = !range(Firsts) in
  foreach t = Seconds[!range(i, !size(Seconds))] in
    def : Pat<(i64 (mul Firsts[i].Value, t.Value)), (MPYU Firsts[i].Register, t.Register)>;

// The cross products are added to the upper word where it is.
let Sched = WriteMul, Cost = 3, Semantics = [(set $d, (mul $a, $b))] in
  def MPYD : Pseudo<(outs EarlyClobber<Pair>:$d), (ins Pair:$a, Pair:$b)>;
def : Unfold<(MPYD $d, $a, $b),
             (seq (MPYU $d, (low $a), (low $b)),
                  (MPYIadd (high $d), (high $d), (low $a), (high $b)),
                  (MPYIadd (high $d), (high $d), (high $a), (low $b))),
             [(setne $d, $a), (setne $d, $b)]>;

class Helper<SDNode operation, ValueType type, string name>
    : Libcall<operation, type, type, "__hexagon_"#name>;

foreach mode = [MachineMode<i32, "si">, MachineMode<i64, "di">] in {
  def : Helper<sdiv, mode.Type, "div"#mode.Name#"3">;
  def : Helper<udiv, mode.Type, "udiv"#mode.Name#"3">;
  def : Helper<srem, mode.Type, "mod"#mode.Name#"3">;
  def : Helper<urem, mode.Type, "umod"#mode.Name#"3">;
}
