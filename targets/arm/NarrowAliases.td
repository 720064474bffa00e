// Other spellings of the two-byte encodings. Tables of branches count on these being found.

class NarrowSpelling<string name, dag operands, string rest, dag result>
    : Spelling<name, operands, rest, result, narrow_pred>;

foreach op = ["ADD", "SUB"] in {
  defvar name = !tolower(op);
  def : NarrowSpelling<name, TwoRegisters, "$d, $n", (Thumb<op#"r">.I $d, $d, $n)>;
  def : NarrowSpelling<name, RegisterAndNumber, "$d, $d, #$v", (Thumb<op#"i8">.I $d, $d, $v)>;
  def : Spelling<name, RegisterAndNumber, "$d, $d, #$v", (Thumb<op#"sp">.I $d, $d, $v)>;
}
foreach rest = ["$d, $d, $n", "$d, $n, $d"] in
  def : Spelling<"add", TwoRegisters, rest, (tADDhigh $d, $d, $n)>;

defvar Commuting = ["AND", "EOR", "ADC", "ORR"];
foreach op = Commuting # ["SBC", "BIC"] in
  def : NarrowSpelling<!tolower(op), TwoRegisters, "$d, $d, $n", (Thumb<op>.I $d, $d, $n)>;
foreach op = Commuting in
  def : NarrowSpelling<!tolower(op), TwoRegisters, "$d, $n, $d", (Thumb<op>.I $d, $d, $n)>;
foreach rest = ["$d, $n", "$d, $d, $n"] in
  def : NarrowSpelling<"mul", TwoRegisters, rest, (tMUL $d, $d, $n)>;

def : NarrowSpelling<"neg", TwoRegisters, "$d, $n", (tNEG $d, $n)>;
def : NarrowSpelling<"rsb", (ins Low:$d), "$d, #0", (tNEG $d, $d)>;
def : Alias<TwoRegisters, "lsls\t$d, $n, #0", (tMOVS $d, $n)>;

foreach shift = Shifts in {
  defvar byRegister = (Thumb<shift.Record#"r">.I $d, $d, $n);
  def : NarrowSpelling<shift.Name, TwoRegisters, "$d, $d, $n", byRegister>;
  def : NarrowSpelling<"mov", TwoRegisters, "$d, $d, "#shift.Name#" $n", byRegister>;
  if !ne(shift.Name, "ror") then {
    defvar byNumber = Thumb<shift.Record#"i">.I;
    def : NarrowSpelling<shift.Name, RegisterAndNumber, "$d, #$v", (byNumber $d, $d, $v)>;
    def : NarrowSpelling<"mov", RegistersAndNumber, "$d, $n, "#shift.Name#" #$v",
                         (byNumber $d, $n, $v)>;
  }
}

foreach op = ["STR", "LDR", "STRB", "LDRB", "STRH", "LDRH"] in
  def : Spelling<!tolower(op), TwoRegisters, "$d, [$n]", (Thumb<op>.I $d, $n, 0)>;
foreach op = ["STR", "LDR"] in
  def : Spelling<!tolower(op), TwoRegisters, "$d, [$n]", (Thumb<op#"sp">.I $d, $n, 0)>;
