// Registers. Bit 3 of a number tells an address register from a data register, as it does in the
// mode field of an effective address.

foreach n = 0...7 in {
  def D#n : Register<"%d"#n, n>;
  let DwarfNumber = !add(n, 16) in def FP#n : Register<"%fp"#n, n>;
}
foreach n = 0...5 in def A#n : Register<"%a"#n, !add(n, 8)>;
let AltNames = ["%fp"] in def A6 : Register<"%a6", 14>;

let Reserved = true in {
  let AltNames = ["%a7"] in def SP : Register<"%sp", 15>;
  def CCR : Register<"%ccr">;
  def FPSR : Register<"%fpsr">;
}

def XR : RegisterClass<[i32],
                       (add D0, D1, A0, A1, (sequence "D%u", 2, 7), (sequence "A%u", 2, 6), SP)>;
def DR : RegisterClass<[i32], (sequence "D%u", 0, 7)>;
def AR : RegisterClass<[i32], (add (sequence "A%u", 0, 6), SP)>;
// In the order of `movem`.
def Listed : RegisterClass<[i32], (add DR, AR)>;

// They hold extended precision, all of which a caller may rely on. A load makes a NaN quiet.
let Predicates = [HasFPU], SaveSize = 12, AltersFloats = true, Status = FPSR in
  def FPR : RegisterClass<[f32, f64], (sequence "FP%u", 0, 7)>;
defvar FloatRegisters = !foreach(n, !range(8), !cast<Register>("FP"#n));

foreach n = 0...7 in
  let Reserves = [!cast<Register>("D"#n)] in def : Feature<"reserve-d"#n>;
foreach n = 0...6 in
  let Reserves = [!cast<Register>("A"#n)] in def : Feature<"reserve-a"#n>;
