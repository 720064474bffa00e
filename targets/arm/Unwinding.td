// The tables of the exception-handling ABI.

def : UnwindIndex<".ARM.exidx", 0x70000001, ".ARM.extab"> {
  let Distance = R_ARM_PREL31;
  let Mention = R_ARM_NONE;
  let TypeSuffix = "(target2)";
  let Routine = "__aeabi_unwind_cpp_pr1";
  let RoutineCode = 0x81;
  let Padding = 0xb0;
  let OwnResume = ["__gxx_personality_v0", "__cxa_end_cleanup"];
}

// One byte moves the stack pointer by up to 256. Beyond twice that, a LEB128 number follows.
def words_less_one : PatFrag<(ops node:$x), (sub (srl $x, 2), 1)>;
def : UnwindRelease<[(or 0x40, (words_less_one (ineg $n)))], [(setlt $n, 0), (setge $n, -256)]>;
def : UnwindRelease<[(words_less_one $n)], [(setule $n, 256)]>;
def : UnwindRelease<[(node 0x3f), (words_less_one (sub $n, 256))], [(setule $n, 512)]>;
defvar FurtherWords = (srl (sub $n, 516), 2);
def : UnwindRelease<[(node 0xb2), (or FurtherWords, 0x80), (or (srl FurtherWords, 7), 0x80),
                     (or (srl FurtherWords, 14), 0x80), (srl FurtherWords, 21)], [(setgt $n, 0)]>;

def : UnwindPop<(sequence "R%u", 0, 3), [(node 0xb1), (shl 1, $n)]>;
def : UnwindPop<(add GPR), [(or 0x80, (srl (shl 1, $n), 12)), (srl (shl 1, $n), 4)]>;
def : UnwindPop<(add DPR), [(node 0xc9), (shl $n, 4)]>;
def : UnwindSetStack<(add GPR), [(or 0x90, $n)]>;
