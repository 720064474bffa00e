// Registers, by their names in the calling convention.

class Numbered<string stem, int first, int last> {
  list<string> Names = !foreach(n, !range(first, !add(last, 1)), stem#n);
}

defvar IntegerNames = ["zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1"]
                      # Numbered<"a", 0, 7>.Names # Numbered<"s", 2, 11>.Names
                      # Numbered<"t", 3, 6>.Names;
defvar FloatNames = Numbered<"ft", 0, 7>.Names # ["fs0", "fs1"] # Numbered<"fa", 0, 7>.Names
                    # Numbered<"fs", 2, 11>.Names # Numbered<"ft", 8, 11>.Names;

defset list<Register> IntegerRegisters = {
  foreach n = 0...31 in
    def !toupper(IntegerNames[n]) : Register<IntegerNames[n], n> {
      let AltNames = ["x"#n] # !if(!eq(n, 8), ["fp"], []<string>);
      let Reserved = !and(!le(n, 4), !ne(n, 1));
      let Constant = !if(n, ?, 0);
    }
}
def : ThreadPointer<TP>;
foreach n = 1...31 in let Reserves = [IntegerRegisters[n]] in def : Feature<"reserve-x"#n>;

foreach n = 0...31 in
  def !toupper(FloatNames[n]) : Register<FloatNames[n], n> {
    let AltNames = ["f"#n];
    let DwarfNumber = !add(32, n);
  }

let Reserved = true in {
  let SizeInBits = 8 in def FCSR : Register<"fcsr">;
  // The address that `lr` has reserved, and whether it still is.
  let SizeInBits = 65 in def Reservation : Register<"reservation">;
}
def FFLAGS : Flag<FCSR, 0, 5>;
def FRM : Flag<FCSR, 5, 3>;
def ReservedAddress : Flag<Reservation, 0, 64>;
def IsReserved : Flag<Reservation, 64>;

// An `i32` is always sign-extended in its register, as the instructions that end in `w` leave it.
class Integers<dag members> : RegisterClass<[i32, i64], members>;

// The allocator prefers the eight registers that every compressed instruction can name.
defvar Eight = (add A5, A4, A3, A2, A1, A0, S0, S1);
def GPR : Integers<(add Eight, A6, A7, (sequence "T%u", 0, 6), (sequence "S%u", 2, 11),
                        ZERO, RA, SP, GP, TP)>;
def GPRC : Integers<Eight>;
def NonZero : Integers<(sub GPR, ZERO)>;
def Zero : Integers<(add ZERO)>;
def Stack : Integers<(add SP)>;

// The first arguments come late, so that they are seldom in the way.
defvar Floats = (add FA5, FA4, FA3, FA2, FA1, FA0, FA6, FA7, (sequence "FT%u", 0, 11),
                     (sequence "FS%u", 0, 11));
// A single in a wider register has ones above it, which make that a NaN.
let Predicates = [HasF], Status = FCSR, UpperBits = fill_ones in
  def FPR32 : RegisterClass<[f32], Floats>;
let Predicates = [HasD] in {
  def FPR64 : RegisterClass<[f64], Floats>;
  def FPRC : RegisterClass<[f64], (add (sequence "FA%u", 0, 5), FS0, FS1)>;
}
