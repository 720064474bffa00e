// Other spellings of addresses, loads and stores.

foreach mode = [Offset, ShortOffset, WordsOffset, t2Offset] in
  def : Alias<(ins AnyGPR:$base), "[$base]", (mode $base, 0)>;

defvar BaseAndIndex = (ins AnyGPR:$base, GPR:$index);
defvar ScaledIndex = !con(BaseAndIndex, (ins amount:$by));
foreach how = Indexings in
  foreach up = [true, false] in {
    defvar name = IndexedName<how, up>.S;
    defvar start = how.Open#!if(up, "", "-")#"$index";
    def : Alias<ScaledIndex, start#", asl #$by"#how.Close,
                (!cast<Alternative>(name#"LSL") $base, $index, $by)>;
    def : Alias<BaseAndIndex, start#", lsl #0"#how.Close, (!cast<Alternative>(name) $base, $index)>;
    if up then
      foreach set_ = ["", "Short"] in
        def : Alias<BaseAndIndex, how.Open#"+$index"#how.Close,
                    (!cast<Alternative>(set_#name) $base, $index)>;
  }
def : Alias<!con(BaseAndIndex, (ins scale:$by)), "[$base, $index, asl #$by]",
            (t2Scaled $base, $index, $by)>;
def : Alias<BaseAndIndex, "[$base, $index, lsl #0]", (t2Indexed $base, $index)>;

foreach isa = Isas in {
  // The second of a pair may be left out if it is the next register.
  defvar next = (add $d, 1);
  defvar modes = !if(isa.T, "t2pair_address", "short_address");
  foreach name = ["LDRD", "STRD"] in
    def : Spelling<!tolower(name), (ins GPR:$d, AddressFor<modes, !eq(name, "LDRD")>.O:$at),
                   "$d, $at", (In<isa, name>.I $d, next, $at)>;
  def : Spelling<"ldrexd", TwoRegisters, "$d, [$n]", (In<isa, "LDREXD">.I $d, next, $n)>;
  def : Spelling<"strexd", (ins GPR:$status, GPR:$d, GPRsp:$n), "$status, $d, [$n]",
                 (In<isa, "STREXD">.I $status, $d, next, $n)>;

  defvar before = (AlternativeIn<isa, "PreIndex">.A SP, -4);
  defvar after = (AlternativeIn<isa, "PostIndex">.A SP, 4);
  def : Spelling<"push", (ins GPR:$d), "{$d}", (In<isa, "STR">.I $d, before)>;
  def : Spelling<"pop", (ins GPR:$d), "{$d}", (In<isa, "LDR">.I $d, after)>;
  def : Spelling<"pop", (ins), "{pc}", (In<isa, "LDRpc">.I after)>;
  def : Spelling<"push", (ins any_list:$regs), "{$regs}", (In<isa, "STMDBupdate">.I SP, $regs)>;
  def : Spelling<"pop", (ins any_list:$regs), "{$regs}", (In<isa, "LDMupdate">.I SP, $regs)>;
}

// The names of an access to a list, apart from its own.
class OtherNames<Direction way, bit loads> {
  list<string> All = !foreach(end, [!if(loads, way.Popping, way.Pushing)] #
                                       !if(!empty(way.Name), ["ia"], []<string>),
                              !if(loads, "ldm", "stm")#end);
}

class ListSpelling<string name, string record, string update, string end = "}">
    : Spelling<name, (ins GPRsp:$n, any_list:$regs), "$n"#update#", {$regs"#end,
               (!cast<Instruction>(record) $n, $regs)>;

foreach way = Directions in
  foreach loads = [true, false] in
    foreach name = OtherNames<way, loads>.All in {
      defvar record = !if(loads, "LDM", "STM")#!toupper(way.Name);
      foreach prefix = !if(way.InThumb, ["", "t2"], [""]) in {
        def : ListSpelling<name, prefix#record, "">;
        def : ListSpelling<name, prefix#record#"update", "!">;
      }
      def : ListSpelling<name, record#"user", "", "}^">;
      if loads then def : ListSpelling<name, record#"resume", "!", ", pc}^">;
      if !empty(way.Name) then {
        def : ListSpelling<name, "t"#record#"update", "!">;
        if loads then
          foreach i = 0...7 in
            def : Spelling<name, (ins any_list:$regs), "r"#i#", {$regs}",
                           (Thumb<"LDMover"#i>.I $regs)>;
      }
    }

// A VFP access may say how wide its registers are.
foreach isa = Isas in
  foreach f = [F32, F64] in {
    defvar regs = (ins ListOf<f>.O:$regs, pred:$p);
    defvar single = !if(f.IsDouble, "", "S");
    defvar sizes = ["."#f.Type.Size, f.Name];
    foreach size = sizes in {
      foreach name = ["VLDR", "VSTR"] in
        def : Alias<(ins f.FPR:$d, float_address:$at, pred:$p),
                    !tolower(name)#"$p"#size#"\t$d, $at", (In<isa, name#f.Suffix>.I $d, $at, $p)>;
      def : Alias<(ins f.FPR:$d, OperandIn<isa, "float_literal">.O:$at, pred:$p),
                  "vldr$p"#size#"\t$d, $at", (In<isa, "VLDRliteral"#f.Suffix>.I $d, $at, $p)>;
      foreach name = ["VPUSH", "VPOP"] in
        def : Alias<regs, !tolower(name)#"$p"#size#"\t{$regs}", (In<isa, name#single>.I $regs, $p)>;
    }
    foreach size = [""] # sizes in
      foreach name = ["VLDM", "VSTM"] in
        foreach form = [["", "", ""], ["", "!", "up"], ["ia", "", ""], ["ia", "!", "up"],
                        ["db", "!", "down"]] in
          if !or(!empty(form[0]), !not(!empty(size))) then
            def : Alias<!con((ins GPRsp:$n), regs),
                        !tolower(name)#form[0]#"$p"#size#"\t$n"#form[1]#", {$regs}",
                        (In<isa, name#f.Suffix#form[2]>.I $n, $regs, $p)>;
  }
