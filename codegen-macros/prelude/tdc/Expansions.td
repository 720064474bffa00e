// Expansions that every target shares. For one operation, the last rule is tried first.

def low_half : PatFrag<(ops node:$x), (and $x, (srl -1, (srl type_width, 1)))>;
def high_half : PatFrag<(ops node:$x), (srl $x, (srl type_width, 1))>;
def bits_of : PatFrag<(ops node:$x), (same_int (bitconvert $x))>;
// A signed result that overflows has the wrong sign, which picks the limit.
def limit_after : PatFrag<(ops node:$wrapped),
                          (xor (sra $wrapped, (sub type_width, 1)), (shl 1, (sub type_width, 1)))>;

// The block keeps these variables out of descriptions' way.
if true then {

defvar TopBit = (sub type_width, 1);
defvar SignMask = (shl 1, TopBit);

def : Expand<(smin $a, $b), (select (setlt $a, $b), $a, $b)>;
def : Expand<(smax $a, $b), (select (setgt $a, $b), $a, $b)>;
def : Expand<(umin $a, $b), (select (setult $a, $b), $a, $b)>;
def : Expand<(umax $a, $b), (select (setugt $a, $b), $a, $b)>;

def : Expand<(abs $a), (sub (xor $a, (sra $a, TopBit)), (sra $a, TopBit))>;
def : Expand<(abs $a), (select (setlt $a, 0), (ineg $a), $a), [select]>;

def : Expand<(srem $a, $b), (sub $a, (mul (sdiv $a, $b), $b)), [sdiv, mul]>;
def : Expand<(urem $a, $b), (sub $a, (mul (udiv $a, $b), $b)), [udiv, mul]>;

// Overflow. A signed sum overflows if its sign is that of neither operand.
def : Expand<(uaddo $a, $b), (setult (add $a, $b), $a)>;
def : Expand<(usubo $a, $b), (setult $a, $b)>;
def : Expand<(saddo $a, $b), (setlt (and (xor (add $a, $b), $a), (xor (add $a, $b), $b)), 0)>;
def : Expand<(ssubo $a, $b), (setlt (and (xor (sub $a, $b), $a), (xor $a, $b)), 0)>;
def : Expand<(umulo $a, $b), (setne (mul (double_int (zext $a)), (double_int (zext $b))),
                                    (double_int (zext (mul $a, $b))))>;
def : Expand<(smulo $a, $b), (setne (mul (double_int (sext $a)), (double_int (sext $b))),
                                    (double_int (sext (mul $a, $b))))>;
def : Expand<(umulo $a, $b), (setne (mulhu $a, $b), 0), [mulhu]>;
def : Expand<(smulo $a, $b), (setne (mulhs $a, $b), (sra (mul $a, $b), TopBit)), [mulhs]>;

// Saturation.
def : Expand<(uaddsat $a, $b), (select (setult (add $a, $b), $a), -1, (add $a, $b))>;
def : Expand<(usubsat $a, $b), (select (setult $a, $b), 0, (sub $a, $b))>;
def : Expand<(saddsat $a, $b),
             (select (setlt (and (xor (add $a, $b), $a), (xor (add $a, $b), $b)), 0),
                     (limit_after (add $a, $b)), (add $a, $b))>;
def : Expand<(ssubsat $a, $b),
             (select (setlt (and (xor $a, $b), (xor (sub $a, $b), $a)), 0),
                     (limit_after (sub $a, $b)), (sub $a, $b))>;

// Rotates, whose width is a power of two, and funnel shifts. No shift is by the full width.
def : Expand<(rotl $a, $n), (or (shl $a, (and $n, TopBit)), (srl $a, (and (ineg $n), TopBit)))>;
def : Expand<(rotr $a, $n), (or (srl $a, (and $n, TopBit)), (shl $a, (and (ineg $n), TopBit)))>;
def : Expand<(rotl $a, $n), (rotr $a, (and (ineg $n), TopBit)), [rotr]>;
def : Expand<(rotr $a, $n), (rotl $a, (and (ineg $n), TopBit)), [rotl]>;

defvar Amount = (urem $n, type_width);
def : Expand<(fshl $a, $b, $n), (or (shl $a, Amount), (srl (srl $b, 1), (sub TopBit, Amount)))>;
def : Expand<(fshr $a, $b, $n), (or (shl (shl $a, 1), (sub TopBit, Amount)), (srl $b, Amount))>;

// The high half of a product, from four products of half words.
defvar Cross = (add (mul (high_half $a), (low_half $b)),
                    (high_half (mul (low_half $a), (low_half $b))));
def : Expand<(mulhu $a, $b),
             (add (add (mul (high_half $a), (high_half $b)), (high_half Cross)),
                  (high_half (add (mul (low_half $a), (high_half $b)), (low_half Cross))))>;
def : Expand<(mulhs $a, $b),
             (sub (sub (mulhu $a, $b), (and (sra $a, TopBit), $b)), (and (sra $b, TopBit), $a))>;

// Counts of bits. All ones divided by 3, 5, 17 and 255 are 0x55..., 0x33..., 0x0f... and 0x01...
defvar Pairs = (sub $a, (and (srl $a, 1), (udiv -1, 3)));
defvar Nibbles = (add (and Pairs, (udiv -1, 5)), (and (srl Pairs, 2), (udiv -1, 5)));
defvar Bytes = (and (add Nibbles, (srl Nibbles, 4)), (udiv -1, 17));
def : Expand<(ctpop $a), (srl (mul Bytes, (udiv -1, 255)), (sub type_width, 8))>;

defvar BelowLowest = (and (not $a), (sub $a, 1));
def : Expand<(cttz $a), (ctpop BelowLowest)>;
def : Expand<(cttz $a), (sub type_width, (ctlz BelowLowest)), [ctlz]>;
def : Expand<(cttz $a), (ctlz (bitreverse $a)), [ctlz, bitreverse]>;

// The sign of a float is its top bit.
def : Expand<(fneg $a), (bitconvert (xor (bits_of $a), SignMask))>;
def : Expand<(fabs $a), (bitconvert (and (bits_of $a), (not SignMask)))>;
def : Expand<(fcopysign $a, $b),
             (bitconvert (or (and (bits_of $a), (not SignMask)), (and (bits_of $b), SignMask)))>;

def : Expand<(setfone $a, $b), (or (setfolt $a, $b), (setfogt $a, $b))>;
def : Expand<(setfueq $a, $b), (or (setfoeq $a, $b), (setfuno $a, $b))>;

}
