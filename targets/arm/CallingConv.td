// The procedure call standard, AAPCS, in its base form and with floats in VFP registers.

defvar CoreArguments = [R0, R1, R2, R3];
def InCore : CCAssignToReg<CoreArguments, true> { let Splits = true; }
def SavedCore : VaSaveArea<CoreArguments, i32> { let Adjoins = true; }

class InFloats<list<Register> registers, bit aligned = false> : CCAssignToReg<registers, aligned> {
  let Backfills = true;
}

class Aapcs<list<string> keywords, bit usesFloats> : CallingConv {
  // A variadic function always uses the base form.
  defvar floats = !if(usesFloats,
                      [CCIfHalf<CCAsFloat<>>, CCIfVector<CCAsFloat<>, 8>, CCIfVarArg<CCAsInteger<>>,
                       CCIfType<[f32], InFloats<Singles[0...15]>>,
                       CCIfType<[f64] # Vectors64, InFloats<Doubles[0...7], true>>,
                       CCIfType<Vectors128, InFloats<Quads[0...3]>>],
                      [CCAsInteger<>]);
  let Keywords = keywords;
  let Arguments = !listconcat(floats, [CCIfType<[i32], InCore>, CCAssignToStack<4, 8>]);
  let Results = !listconcat(floats, [CCIfType<[i32], CCAssignToReg<CoreArguments, true>>]);
  let CalleeSaved = (add (sequence "D%u", 8, 15), (sequence "R%u", 4, 11), LR);
  let TrustsExtension = true;
  let VaList = [VaAreaStart<0, i32, SavedCore>];
}

defvar Usual = ["ccc", "fastcc", "coldcc"];
defvar Handlers = ["interrupt", "interrupt-IRQ", "interrupt-FIQ", "interrupt-ABORT",
                   "interrupt-SWI", "interrupt-UNDEF"];

let Predicates = [HardFloat] in def HardAapcs : Aapcs<Usual, true>;
let Predicates = [HasSingles] in def VfpAapcs : Aapcs<["arm_aapcs_vfpcc"], true>;
// Thumb-1 pushes the low registers together with LR, and the high ones after that.
let CalleeSaved = (add (sequence "R%u", 8, 11), (sequence "R%u", 4, 7), LR) in {
  let Predicates = Thumb1 in def Thumb1Aapcs : Aapcs<Usual # ["arm_aapcscc"], false>;
  let Predicates = Baseline in def Thumb1Handler : Aapcs<Handlers, false>;
}
def BaseAapcs : Aapcs<Usual # ["arm_aapcscc"], false>;

// On the M profile the processor saves what a callee need not, so a handler is a usual function.
// ARMv7-M may be set up not to align the stack for it.
let Predicates = [IsM, HasV7], EntryAlignment = 4 in def : Aapcs<Handlers, false>;

// Elsewhere a handler preserves every register. LR is `past` bytes beyond where it returns to.
multiclass Handler<list<string> kinds, int past> {
  foreach isa = Isas in
    foreach unit = [[HasD32, HasSingles], [HasSingles], []<Feature>] in
      def : Aapcs<!foreach(kind, kinds, "interrupt"#kind), false> {
        let Predicates = isa.Needs # [NotM] # unit;
        // One push takes sixteen doubles at most, so the status stands between them.
        let CalleeSaved = (add !if(!eq(!size(unit), 2), (sub DPR, LowDPR), (add)),
                               !if(!empty(unit), (add), (add FPSCR, LowDPR)),
                               (sequence "R%u", 0, 12), LR);
        let EntryAlignment = 4;
        let Return = !if(isa.T, (t2SUBSpc past), (SUBSpc past));
      }
}
defm : Handler<["", "-IRQ", "-FIQ", "-ABORT"], 4>;
defm : Handler<["-SWI", "-UNDEF"], 0>;
