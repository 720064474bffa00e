// The calling conventions: lp64d, and those that pass fewer floats in float registers.

defvar IntegerArguments = [A0, A1, A2, A3, A4, A5, A6, A7];

// A value of two words may have one in the last register and the other on the stack.
let Splits = true in {
  def InIntegers : CCAssignToReg<IntegerArguments>;
  def InAlignedIntegers : CCAssignToReg<IntegerArguments, true>;
}
let Adjoins = true in def SavedIntegers : VaSaveArea<IntegerArguments, i64>;

// A word that arrives sign-extended is a proper `i32` already. Any other is truncated to one.
class Standard<bit usesFloats> : CallingConv {
  defvar floatArguments = [
    CCIfHalf<CCAsFloat<>>,
    CCIfArgVarArg<CCAsInteger<>>,
    CCIfType<[f32, f64], CCAssignToReg<[FA0, FA1, FA2, FA3, FA4, FA5, FA6, FA7]>>,
  ];
  defvar floatResults = [CCIfHalf<CCAsFloat<>>, CCIfType<[f32, f64], CCAssignToReg<[FA0, FA1]>>];
  let Arguments = !if(usesFloats, floatArguments, []<CCAction>) # [
    CCAsInteger<>,
    CCIfSignExtended<CCIfType<[i32], InIntegers>>,
    CCPromoteToType<i64>,
    CCIfArgVarArg<InAlignedIntegers>,
    InIntegers,
    CCAssignToStack<8, 16>,
  ];
  let Results = !if(usesFloats, floatResults, []<CCAction>) # [
    CCAsInteger<>,
    CCIfSignExtended<CCAssignToReg<[A0, A1]>>,
    CCPromoteToType<i64>,
    CCAssignToReg<[A0, A1]>,
  ];
  let CalleeSaved = (add !if(usesFloats, (sequence "FS%u", 0, 11), (add)),
                         (sequence "S%u", 1, 11), S0, RA);
  let TrustsExtension = true;
  let VaList = [VaAreaStart<0, i64, SavedIntegers>];
}

let Predicates = WidestAbi in def LP64D : Standard<true>;
let Predicates = [SingleAbi, Without<HasD>] in def LP64F : Standard<true>;
let Predicates = [SoftAbi] in def LP64 : Standard<false>;

// A handler preserves every register. FCSR comes after T6, through which it is moved.
multiclass Handler<string mode, Instruction instruction> {
  foreach floats = [true, false] in
    def : CallingConv {
      let Keywords = ["interrupt-"#mode];
      let Predicates = !if(floats, [HasF], []<Predicate>);
      let Arguments = [];
      let Results = [];
      let CalleeSaved = (add !if(floats, Floats, (add)),
                             (sub GPR, ZERO, SP, GP, TP, S0, RA),
                             !if(floats, (add FCSR), (add)), S0, RA);
      let Return = (instruction);
    }
}
defm : Handler<"machine", MRET>;
defm : Handler<"supervisor", SRET>;
