// The calling convention. With musl, unnamed arguments are passed as named ones are.

defvar Words = [R0, R1, R2, R3, R4, R5];
def SavedWords : VaSaveArea<Words, i32>;

def Musl : CallingConv {
  let Arguments = [
    CCIfByVal<CCAssignToStack<1, 4096, 8>>,
    CCIfType<[i32, f32], CCAssignToReg<Words>>,
    CCIfType<[i64, f64], CCAssignToReg<[D0, D1, D2]>>,
    CCAssignToStack<4, 8>,
  ];
  let Results = [
    CCIfType<[i32, f32], CCAssignToReg<[R0, R1]>>,
    CCIfType<[i64, f64], CCAssignToReg<[D0]>>,
  ];
  let CalleeSaved = (add (sequence "D%u", 8, 13), R30, R31);
  let VaList = [
    VaAreaStart<0, i32, SavedWords>,
    VaAreaEnd<4, i32, SavedWords>,
    VaNextStackArgument<8, i32>,
  ];
}
