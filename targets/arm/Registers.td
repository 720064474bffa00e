// Registers. Each double register is a pair of single ones.

// What the procedure call standard calls them.
defvar Roles = [["a1"], ["a2"], ["a3"], ["a4"], ["v1"], ["v2"], ["v3"], ["v4"], ["v5"],
                ["v6", "sb"], ["v7", "sl"], ["v8", "fp"], ["ip"]];
foreach n = 0...12 in let AltNames = Roles[n] in def R#n : Register<"r"#n, n>;
let AltNames = ["r14"] in def LR : Register<"lr", 14>;
let Reserved = true in {
  let AltNames = ["r13"] in def SP : Register<"sp", 13>;
  let AltNames = ["r15"] in def PC : Register<"pc", 15>;
  def CPSR : Register<"cpsr">;
  def FPSCR : Register<"fpscr">;
}

foreach n = 0...31 in let DwarfNumber = !add(64, n) in def S#n : Register<"s"#n, n>;
foreach n = 0...15 in
  let SubRegs = !foreach(half, [0, 1], !cast<Register>("S"#!add(n, n, half))),
      DwarfNumber = !add(256, n) in
    def D#n : Register<"d"#n, n>;

// Only clobber lists name these.
foreach n = 0...7 in
  let SubRegs = !foreach(half, [0, 1], !cast<Register>("D"#!add(n, n, half))) in
  def Q#n : Register<"q"#n, n>;

def GPR : RegisterClass<[i32], (add (sequence "R%u", 0, 7), R12, LR, (sequence "R%u", 8, 11))>;
def GPRsp : RegisterClass<[i32], (add GPR, SP)>;
def GPRpc : RegisterClass<[i32], (add GPR, PC)>;
// An instruction whose result is `pc` jumps, which only assembly asks for.
def AnyGPR : RegisterClass<[i32], (add GPR, SP, PC)>;
def Stack : RegisterClass<[i32], (add SP)>;
// What most narrow encodings can name.
def Low : RegisterClass<[i32], (sequence "R%u", 0, 7)>;

let Predicates = [HasSingles], Alignment = 4, Status = FPSCR in {
  def SPR : RegisterClass<[f32], (sequence "S%u", 0, 31)>;
  def DPR : RegisterClass<[f64], (sequence "D%u", 0, 15)>;
}

let Reserves = [R9] in def : Feature<"reserve-r9">;
