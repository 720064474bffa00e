// The o32 calling convention. Arguments are laid out as in a struct, whose first four words are in
// registers. Up to two floats at its start are in the FPU instead, unless the function is variadic.

let KeepsPlace = true in {
  def InSingles : CCAssignToReg<[F12, F14]>;
  def InDoubles : CCAssignToReg<[D12, D14]>;
}
let Splits = true in def InWords : CCAssignToReg<[A0, A1, A2, A3], true>;
let Adjoins = true in def SavedWords : VaSaveArea<[A0, A1, A2, A3], i32>;

def O32 : CallingConv {
  let TrustsExtension = true;
  let Arguments = [
    CCIfVarArg<CCAsInteger<>>,
    CCIfType<[f32], InSingles>,
    CCIfType<[f64], InDoubles>,
    CCUseUp<[D12, D14]>,
    CCAsInteger<>,
    CCIfInReg<CCAsBytes<>>,
    InWords,
    CCAssignToStack<4, 8>,
  ];
  let Results = [
    CCIfType<[f32], CCAssignToReg<[F0, F2]>>,
    CCIfType<[f64], CCAssignToReg<[D0, D2]>>,
    CCIfType<[i32], CCAssignToReg<[V0, V1, A0, A1]>>,
  ];
  let CalleeSaved = (add D20, D22, D24, D26, D28, D30, (sequence "S%u", 0, 7), FP, RA);
  let ReturnsStructAddress = true;
  let VaList = [VaAreaStart<0, i32, SavedWords>];
}
