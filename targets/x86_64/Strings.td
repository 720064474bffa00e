// String instructions. They step `%rsi` and `%rdi`, and a prefix repeats them `%rcx` times.

// A repeated instruction does one step, and then goes back to itself while `more` holds.
multiclass String<Size size, int encoding, string name, dag step, list<string> repeats = ["rep"]> {
  defvar syntax = name#size.Suffix;
  defvar distance = (set $step, (select DF, (i64 !sub(0, size.Bytes)), (i64 size.Bytes)));
  def NAME : Bare<!add(encoding, size.W), syntax, [distance, step], size>;
  foreach k = !range(repeats) in {
    defvar more = !cond(!eq(!size(repeats), 1): (i1 1), !eq(k, 0): (seteq $x, $y),
                        true: (setne $x, $y));
    defvar repeated = repeats[k];
    let prefix = !sub(0xf3, k), hasSideEffects = true in
    def NAME#repeated : Bare<!add(encoding, size.W), repeated#" "#syntax,
                          [distance, (when RCX, !con(step, (seq (set RCX, (sub RCX, 1)),
                               (when (and (setne RCX, 1), more), (set pc, pc)))))], size>;
  }
}

defvar NextSource = (set RSI, (add RSI, $step));
defvar NextTarget = (set RDI, (add RDI, $step));
foreach i = !range(Sizes) in {
  defvar size = Sizes[i];
  defvar a = [AL, AX, EAX, RAX][i];
  defvar source = (size.Type (load RSI));
  defvar target = (size.Type (load RDI));
  defm MOVS#size.Letter : String<size, 0xa4, "movs", (seq (store source, RDI), NextSource,
                                                          NextTarget)>;
  defm STOS#size.Letter : String<size, 0xaa, "stos", (seq (store a, RDI), NextTarget)>;
  defm LODS#size.Letter : String<size, 0xac, "lods",
                                 (seq (set (member size.Registers, 0), source), NextSource), []>;
  defm CMPS#size.Letter : String<size, 0xa6, "cmps",
                                 (seq (set $x, source), (set $y, target), (compare $x, $y),
                                      NextSource, NextTarget), ["repz", "repnz"]>;
  defm SCAS#size.Letter : String<size, 0xae, "scas",
                                 (seq (set $x, a), (set $y, target), (compare $x, $y), NextTarget),
                                 ["repz", "repnz"]>;
  }
foreach size = Sizes in
  foreach stem = ["CMPS", "SCAS"] in {
    defvar syntax = " "#!tolower(stem)#size.Suffix;
    def : Alias<(ins), "repe"#syntax, (The<stem, size, "repz">.I)>;
    def : Alias<(ins), "repne"#syntax, (The<stem, size, "repnz">.I)>;
  }

def CLD : Bare<0xfc, "cld", [(set DF, 0)]>;
def STD : Bare<0xfd, "std", [(set DF, 1)]>;
