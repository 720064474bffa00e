// Registers. Writing a W register clears the rest of its X register, so the two are one storage.

foreach n = 0...30 in {
  // X16 is the frame's scratch register.
  let Reserved = !eq(n, 16) in def W#n : Register<"w"#n, n>;
  def X#n : Register<"x"#n, n> {
    let SubRegs = [!cast<Register>("W"#n)];
    let AltNames = !cond(!eq(n, 16): ["ip0"], !eq(n, 17): ["ip1"], !eq(n, 29): ["fp"],
                         !eq(n, 30): ["lr"], true: []<string>);
  }
}

// Number 31 is the stack pointer in some operands, and zero in the others.
let Reserved = true in def WSP : Register<"wsp", 31>;
let SubRegs = [WSP] in def SP : Register<"sp", 31>;
let Constant = 0 in {
  def WZR : Register<"wzr", 31>;
  let SubRegs = [WZR] in def XZR : Register<"xzr", 31>;
}

class FloatRegister<string letter, int n, string part = ""> : Register<letter#n, n> {
  let SubRegs = !if(!empty(part), []<Register>, [!cast<Register>(part#n)]);
  let DwarfNumber = !add(64, n);
}

foreach n = 0...31 in {
  def B#n : FloatRegister<"b", n>;
  def H#n : FloatRegister<"h", n, "B">;
  def S#n : FloatRegister<"s", n, "H">;
  def D#n : FloatRegister<"d", n, "S">;
  // A call preserves D8 to D15, but not the upper halves of their Q registers.
  let SeparateRest = true in def V#n : FloatRegister<"v", n, "D">;
  def Q#n : FloatRegister<"q", n, "V">;
}

let Reserved = true in def NZCV : Register<"nzcv">;

// Temporaries first, then argument registers, then those that must be saved.
class IntegerOrder<string name> {
  dag Members = (add (sequence name, 8, 18), (sequence name, 0, 7), (sequence name, 19, 30));
}
class FloatOrder<string name> {
  dag Members = (add (sequence name, 16, 31), (sequence name, 0, 15));
}

def GPR32 : RegisterClass<[i32], (add IntegerOrder<"W%u">.Members, WZR)>;
def GPR64 : RegisterClass<[i64], (add IntegerOrder<"X%u">.Members, XZR)>;
def GPR32sp : RegisterClass<[i32], (add IntegerOrder<"W%u">.Members, WSP)>;
def GPR64sp : RegisterClass<[i64], (add IntegerOrder<"X%u">.Members, SP)>;

// Without them, floats are library calls on general registers.
def HasFP : Feature<"fp-armv8">;
let Predicates = [HasFP] in {
  def FPR32 : RegisterClass<[f32], FloatOrder<"S%u">.Members>;
  def FPR64 : RegisterClass<[f64], FloatOrder<"D%u">.Members>;
  def FPR128 : RegisterClass<[f128], FloatOrder<"Q%u">.Members>;
  def Vector : RegisterClass<[f128], FloatOrder<"V%u">.Members>;
  // Only assembly names these.
  let SaveSize = 1 in def FPR8 : RegisterClass<[], FloatOrder<"B%u">.Members>;
  let SaveSize = 2 in def FPR16 : RegisterClass<[], FloatOrder<"H%u">.Members>;
}
