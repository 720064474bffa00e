// The calling convention, in which systems differ only over unnamed arguments.

def UsesMusl : Feature<"musl-varargs"> { let TripleParts = ["musl"]; let IsOfAbi = true; }

defvar Words = [R0, R1, R2, R3, R4, R5];
// `va_arg` takes whole words.
defvar Structs = [CCIfByVal<CCIfArgVarArg<CCAssignToStack<4, 4096>>>,
                  CCIfByVal<CCAssignToStack<1, 4096, 8>>];
defvar OnStack = CCAssignToStack<4, 8>;
defvar Scalars = [
  CCSplitVectors<>,
  CCIfType<[i32, f32], CCAssignToReg<Words, true>>,
  CCIfType<[i32], CCIfVector<CCAssignToStack<4, 4>>>,
  CCIfType<[i64, f64], CCAssignToReg<[D0, D1, D2]>>,
  OnStack,
];

class Convention : CallingConv {
  let TrustsExtension = true;
  let Results = [
    CCSplitVectors<>,
    CCIfType<[i32, f32], CCAssignToReg<[R0, R1]>>,
    CCIfType<[i64, f64], CCAssignToReg<[D0]>>,
  ];
  let CalleeSaved = (add (sequence "D%u", 8, 13), R30, R31);
}

// They go on the stack, and a `va_list` points to the next.
def Standard : Convention, Requires<[Without<UsesMusl>]> {
  let Arguments = Structs # [CCIfArgVarArg<OnStack>] # Scalars;
  let VaList = [VaNextStackArgument<0, i32>];
}

// With musl they are passed as named ones are, and the callee saves the registers.
def SavedWords : VaSaveArea<Words, i32>;
def Musl : Convention, Requires<[UsesMusl]> {
  let Arguments = Structs # Scalars;
  let VaList = [
    VaAreaStart<0, i32, SavedWords>,
    VaAreaEnd<4, i32, SavedWords>,
    VaNextStackArgument<8, i32>,
  ];
}
