// Registers. Each double register is a pair of single ones.

foreach n = 0...12 in def R#n : Register<"r"#n, n>;
def LR : Register<"lr", 14>;
let Reserved = true in {
  def SP : Register<"sp", 13>;
  def CPSR : Register<"cpsr">;
  def FPSCR : Register<"fpscr">;
}

foreach n = 0...31 in def S#n : Register<"s"#n, n>;
foreach n = 0...15 in
  let SubRegs = !foreach(half, [0, 1], !cast<Register>("S"#!add(n, n, half))) in
    def D#n : Register<"d"#n, n>;

def GPR : RegisterClass<[i32], (add (sequence "R%u", 0, 3), R12, LR, (sequence "R%u", 4, 11))>;
def GPRsp : RegisterClass<[i32], (add GPR, SP)>;
def Stack : RegisterClass<[i32], (add SP)>;
// What most narrow encodings can name.
def Low : RegisterClass<[i32], (sequence "R%u", 0, 7)>;

let Predicates = [HasVFP2], Alignment = 4 in {
  def SPR : RegisterClass<[f32], (sequence "S%u", 0, 31)>;
  def DPR : RegisterClass<[f64], (sequence "D%u", 0, 15)>;
}

let Reserves = [R9] in def : Feature<"reserve-r9">;
