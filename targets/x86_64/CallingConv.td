// The System V calling convention. A front end has already taken structs apart as that says.

defvar IntegerArguments = [RDI, RSI, RDX, RCX, R8, R9];
defvar FloatArguments = Xmms[0...7];
defvar XmmTypes = [f32, f64, f128] # Vector.RegTypes;
defvar AsFloats = [CCIfVector<CCAsFloat<>, 8>, CCIfHalf<CCAsFloat<>>];

let LeavesRest = true in def InIntegers : CCAssignToReg<IntegerArguments>;
def SavedIntegers : VaSaveArea<IntegerArguments, i64>;
def SavedFloats : VaSaveArea<FloatArguments, f128>;

class SystemV<list<CCAction> first = []> : CallingConv {
  let Arguments = first # AsFloats # [CCIfType<[i32, i64], InIntegers>,
                                      CCIfType<XmmTypes, CCAssignToReg<FloatArguments>>,
                                      CCAssignToStack<8, 64>];
  let Results = first # AsFloats # [CCIfType<[i32, i64], CCAssignToReg<[RAX, RDX]>>,
                            CCIfType<XmmTypes, CCAssignToReg<[XMM0, XMM1]>>,
                            CCIfType<[f80], CCAssignToReg<[ST0, ST1]>>];
  // RBP is last, so that as the frame pointer it is next to the return address.
  let CalleeSaved = (add RBX, R12, R13, R14, R15, RBP);
  let ReturnsStructAddress = true;
  let VaList = [VaBlockOffset<0, i32, SavedIntegers>, VaBlockOffset<4, i32, SavedFloats>,
                VaNextStackArgument<8, i64>, VaBlock<16, i64>];
  let Count = VaCount<RAX, FloatArguments>;
}

def TooWide : CCRefuse<"with AVX, wide vectors go in registers that the target does not describe">;
let Keywords = ["ccc", "x86_64_sysvcc", "fastcc", "coldcc"] in {
  let Predicates = [Without<HasAVX>] in def Usual : SystemV;
  let Predicates = [HasAVX] in def WithAVX : SystemV<[CCIfVector<TooWide, 32>]>;
}

// `long double` has the names that end in `l`.
foreach call = !instances<MathCall>() in
  if !eq(call.ResultType, f128) then
    def : Libcall<call.Operation, f128, f128,
                  !substr(call.Name, 0, !sub(!size(call.Name), 1))#"f128">;
def : Libcall<fpround, f16, f80, "__truncxfhf2">;
