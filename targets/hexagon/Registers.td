// Registers. An even register and the next form a pair, which holds 64 bits.

// R28 is the scratch register. R29 to R31 are the stack pointer, the frame pointer and the link.
defset list<Register> Generals = {
  foreach n = 0...31 in
    def R#n : Register<"r"#n, n> {
      let Reserved = !ge(n, 28);
      let AltNames = !cond(!eq(n, 29): ["sp"], !eq(n, 30): ["fp"], !eq(n, 31): ["lr"], true: []);
    }
}

foreach n = 0...15 in {
  defvar low = !mul(n, 2);
  defvar high = !add(low, 1);
  let SubRegs = Generals[low, high] in def D#n : Register<"r"#high#":"#low, low>;
}

let SizeInBits = 8 in foreach n = 0...3 in def P#n : Register<"p"#n, n>;

let Reserved = true in {
  // The user general pointer, which Linux uses as the thread pointer.
  def UGP : Register<"ugp">;
  // Where each hardware loop starts, and how many rounds it has left.
  foreach n = 0...1 in {
    def SA#n : Register<"sa"#n, !mul(n, 2)>;
    def LC#n : Register<"lc"#n, !add(!mul(n, 2), 1)>;
  }
  // The address that a locked load has reserved, and whether it still is.
  let SizeInBits = 33 in def Reservation : Register<"reservation">;
}
def : ThreadPointer<UGP>;
def ReservedAddress : Flag<Reservation, 0, 32>;
def IsReserved : Flag<Reservation, 32>;

def GPR : RegisterClass<[i32, f32], (sequence "R%u", 0, 31)>;
def Pair : RegisterClass<[i64, f64], (sequence "D%u", 0, 13)>;
// All that compounds and duplexes can name.
def Compact : RegisterClass<[i32, f32], (add (sequence "R%u", 0, 7), (sequence "R%u", 16, 23))>;
def CompactPair : RegisterClass<[i64, f64], (add (sequence "D%u", 0, 3), (sequence "D%u", 8, 11))>;
// A predicate goes from a comparison to its user. As a value, a truth is in a general register.
let SaveSize = 4 in def PR : RegisterClass<[], (sequence "P%u", 0, 3)>;

def low : PatFrag<(ops node:$x), (PART $x, 0)>;
def high : PatFrag<(ops node:$x), (PART $x, 1)>;

// A comparison fills all eight bits of a predicate, and a condition looks only at the lowest.
def as_predicate : PatFrag<(ops node:$truth), (select $truth, 0xff, 0)>;
def is_true : PatFrag<(ops node:$p), (bit_of $p, 0)>;

let Reserves = [R19] in def : Feature<"reserved-r19">;
