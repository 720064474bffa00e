// Loads, stores, and updates in memory.

// A step of the base register that comes next becomes part of the access. A short offset allows a
// condition.
multiclass Variants<string way, int size, list<dag> when> {
  defvar self = !cast<Instruction>(NAME);
  defvar offset = ModeOf<way, "Offset", size>.A;
  def : Peephole<(seq (self $r, (offset $base, 0)), (ADDI $base, $base, (s16short $by))),
                 (self $r, (ModeOf<way, "Step", size>.A $base, $by)), when>;
  defvar guarded = !cast<Instruction>(NAME#"if");
  defvar at = (ModeOf<"", "Near", size>.A $base, $n);
  def : Predicated<(self $r, (offset $base, $n)),
                   !if(!eq(way, "Load"), (guarded $r, $if, at), (guarded $if, $r, at))>;
}

// `type` is the size above a bit that is set for zero extension.
multiclass Load<string name, RegisterClass rc, int size, bit unsigned, SDNode op> {
  defvar type = !add(size, size, unsigned);
  let Sched = WriteLoad, mayLoad = true in {
    def NAME : Word<(outs rc:$d), (ins AddressOf<"load", size>.O:$at), "$d = "#name#"($at)",
                    [(set $d, (op $at))]> {
      bits<22> at;
      bits<3> kind = type;
      let Upper = {at{21-14}, kind, at{13-9}};
      let Lower = {at{8-0}, d};
    }
    def "if" : Guarded<(outs rc:$d), (ins AddressOf<"near", size>.O:$at), "$d = "#name#"($at)"> {
      bits<11> at;
      bits<3> kind = type;
      let Upper = {0b01000, Negated, New, 1, kind, at{10-6}};
      let Lower = {0, c{1-0}, at{5-0}, d};
    }
  }
  defm NAME : Variants<"Load", size, [(setne $r, $base), (setne (add $r, !eq(size, 3)), $base)]>;
}

defm LOADB : Load<"memb", GPR, 0, false, sextloadi8>;
defm LOADUB : Load<"memub", GPR, 0, true, zextloadi8>;
defm LOADH : Load<"memh", GPR, 1, false, sextloadi16>;
defm LOADUH : Load<"memuh", GPR, 1, true, zextloadi16>;
defm LOADW : Load<"memw", GPR, 2, false, load>;
defm LOADD : Load<"memd", Pair, 3, false, load>;

// A new value is named by how far back in the packet it is written.
class Storing<string name, RegisterClass rc, int size, bit new, Operand modes, list<dag> pattern>
    : Word<(outs), (ins rc:$t, modes:$at), name#"($at) = $t"#!if(new, ".new", ""), pattern> {
  bits<22> at;
  bits<2> Size = size;
  bits<3> Kind = !if(new, 0b101, {Size, 0});
  bits<5> Value = !if(new, {Size, t{1-0}, 0}, t);
  let Upper = !if(!eq(modes, indexed), {0b00111011, Kind, at{13-9}}, {at{21-14}, Kind, at{13-9}});
  let Lower = !if(!eq(modes, indexed), {at{8-0}, Value}, {at{8}, Value, at{7-0}});
  let Constraints = !if(new, "@forwarded $t", "");
  let ForwardsByDistance = new;
  let Sched = !if(new, WriteNewStore, WriteStore);
  let mayStore = true;
}

multiclass Store<string name, RegisterClass rc, int size, SDNode op> {
  foreach suffix = ["", "indexed"] in {
    defvar modes = !if(!empty(suffix), AddressOf<"store", size>.O, indexed);
    if !lt(size, 3) then def NAME#suffix#"new" : Storing<name, rc, size, true, modes, []>;
    def NAME#suffix : Storing<name, rc, size, false, modes, [(op $t, $at)]> {
      let Forwarding = !if(!lt(size, 3), !cast<Form>(NAME#suffix#"new"), ?);
    }
  }
  def "if" : Guarded<(outs), (ins rc:$t, AddressOf<"near", size>.O:$at), name#"($at) = $t"> {
    bits<11> at;
    bits<2> Size = size;
    let Upper = {0b01000, Negated, New, 0, Size, 0, at{10-6}};
    let Lower = {at{5}, t, at{4-0}, 0, c{1-0}};
    let Sched = WriteStore;
    let mayStore = true;
  }
  defm NAME : Variants<"Store", size, []>;
}

defm STOREB : Store<"memb", GPR, 0, truncstorei8>;
defm STOREH : Store<"memh", GPR, 1, truncstorei16>;
defm STOREW : Store<"memw", GPR, 2, store>;
defm STORED : Store<"memd", Pair, 3, store>;

def : Pat<(truncstorei8 Pair:$x, store_address0:$at), (STOREB (low $x), $at)>;
def : Pat<(truncstorei16 Pair:$x, store_address1:$at), (STOREH (low $x), $at)>;
def : Pat<(truncstorei32 Pair:$x, store_address2:$at), (STOREW (low $x), $at)>;

class AtNear<bits<8> top, int size, dag operand, string syntax, list<dag> pattern = []>
    : Word<(outs), !con((ins AddressOf<"near", size>.O:$at), operand),
           "mem"#!substr("bhw", size, 1)#"($at) "#syntax, pattern> {
  bits<11> at;
  bits<2> Size = size;
  let Upper = {top, 0, Size, at{10-6}};
}

class Update<bit constant, int size, bits<2> opcode, string sign, list<dag> pattern>
    : AtNear<{0b0011111, constant}, size, !if(constant, (ins uimm5:$t), (ins GPR:$t)),
             sign#"= "#!if(constant, "#", "")#"$t", pattern> {
  let Lower = {0, at{5-0}, opcode, t};
  let Sched = WriteMemop;
  let mayLoad = true;
  let mayStore = true;
}

multiclass InMemory<int size, SDNode put, list<SDNode> gets> {
  def store : AtNear<0b00111100, size, (ins s8:$v), "= $v", [(put (i32 $v), $at)]> {
    bits<8> v;
    let Lower = {v{7}, at{5-0}, v{6-0}};
    let Sched = WriteStore;
  }
  foreach i = 0...3 in {
    defvar op = [add, sub, and, or][i];
    defvar sign = !substr("+-&|", i, 1);
    defvar pattern = !foreach(get, gets, (put (i32 (op (get $at), $t)), $at));
    def op.Operation : Update<false, size, i, sign, pattern>;
    if !lt(i, 2) then def op.Operation#"i" : Update<true, size, i, sign, pattern>;
  }
  foreach get = gets in
    def : Pat<(put (i32 (add (get AddressOf<"near", size>.O:$at), imm:$v)), $at),
              (!cast<Instruction>(NAME#"subi") $at, (ineg $v))>;
}

defm MEMB : InMemory<0, truncstorei8, [zextloadi8, sextloadi8]>;
defm MEMH : InMemory<1, truncstorei16, [zextloadi16, sextloadi16]>;
defm MEMW : InMemory<2, store, [load]>;
