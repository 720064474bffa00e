// The flags, and the operations that set them. Each operation is a statement on a place and a value
// of one size. The flag for decimal arithmetic is left out.

def CF : Flag<FLAGS, 0>;
// The low byte of the result has an even number of ones.
def PF : Flag<FLAGS, 2>;
def ZF : Flag<FLAGS, 6>;
def NF : Flag<FLAGS, 7>;
// String instructions go downwards.
def DF : Flag<FLAGS, 10>;
def VF : Flag<FLAGS, 11>;
defvar CarryIsBorrow = true;
include "tdc/Conditions.td"

def parity_flag : PatFrag<(ops node:$r), (set PF, (not (bit_of (ctpop (i8 $r)), 0)))>;
def value_flags : PatFrag<(ops node:$r), (seq (result_flags $r), (parity_flag $r))>;
def logic_flags : PatFrag<(ops node:$r), (seq (value_flags $r), (set CF, 0), (set VF, 0))>;
defvar SpoilsValueFlags = (seq (set NF, undefined), (set ZF, undefined), (set PF, undefined));
defvar SpoilsFlags = (seq SpoilsValueFlags, (set CF, undefined), (set VF, undefined));

class Change<dag statements> : PatFrag<(ops node:$place, node:$x), statements>;
def compare : Change<(seq (sub_flags $place, $x), (parity_flag (sub $place, $x)))>;
def test : Change<(logic_flags (and $place, $x))>;
def subtract_from : Change<(seq (set $place, (sub $place, $x)), (compare $place, $x))>;
def add_to : Change<(seq (set $place, (add $place, $x)), (add_flags $place, $x),
                         (parity_flag (add $place, $x)))>;
class Logic<SDNode op> : Change<(seq (set $place, (op $place, $x)), (logic_flags (op $place, $x)))>;
class WithCarry<SDNode op, PatFrag flags>
    : Change<(seq (set $place, (op $place, $x, CF)), (flags $place, $x, CF),
                  (parity_flag (op $place, $x, CF)))>;
// `inc` and `dec` leave the carry alone.
class Step<SDNode op, SDNode overflows>
    : PatFrag<(ops node:$place), (seq (set $place, (op $place, 1)), (value_flags (op $place, 1)),
                                      (set VF, (overflows $place, 1)))>;

// Floats compare as unsigned numbers do. If they are unordered, all three flags are set.
def compare_floats : Change<(seq (set ZF, (setfueq $place, $x)), (set PF, (setfuno $place, $x)),
                                 (set CF, (setfult $place, $x)), (set NF, 0), (set VF, 0))>;
