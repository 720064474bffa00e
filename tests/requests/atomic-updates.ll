; Every `atomicrmw` gives the old value and leaves the new one. The status counts those that do not.
; check: runs aarch64,armv7,thumbv7,m68k,riscv64
@cell = global i32 0

define internal i32 @differs(i32 %expected, i32 %before) {
  %after = load i32, ptr @cell
  %is_wrong = icmp ne i32 %after, %expected
  %one = zext i1 %is_wrong to i32
  %count = add i32 %before, %one
  ret i32 %count
}

define i32 @main() {
  store i32 5, ptr @cell
  %old0 = atomicrmw xchg ptr @cell, i32 9 seq_cst
  %wrong0 = call i32 @differs(i32 9, i32 0)
  store i32 5, ptr @cell
  %old1 = atomicrmw add ptr @cell, i32 9 seq_cst
  %wrong1 = call i32 @differs(i32 14, i32 %wrong0)
  store i32 5, ptr @cell
  %old2 = atomicrmw sub ptr @cell, i32 9 seq_cst
  %wrong2 = call i32 @differs(i32 -4, i32 %wrong1)
  store i32 6, ptr @cell
  %old3 = atomicrmw and ptr @cell, i32 3 seq_cst
  %wrong3 = call i32 @differs(i32 2, i32 %wrong2)
  store i32 6, ptr @cell
  %old4 = atomicrmw nand ptr @cell, i32 3 seq_cst
  %wrong4 = call i32 @differs(i32 -3, i32 %wrong3)
  store i32 6, ptr @cell
  %old5 = atomicrmw or ptr @cell, i32 3 seq_cst
  %wrong5 = call i32 @differs(i32 7, i32 %wrong4)
  store i32 6, ptr @cell
  %old6 = atomicrmw xor ptr @cell, i32 3 seq_cst
  %wrong6 = call i32 @differs(i32 5, i32 %wrong5)
  store i32 -5, ptr @cell
  %old7 = atomicrmw max ptr @cell, i32 3 seq_cst
  %wrong7 = call i32 @differs(i32 3, i32 %wrong6)
  store i32 -5, ptr @cell
  %old8 = atomicrmw min ptr @cell, i32 3 seq_cst
  %wrong8 = call i32 @differs(i32 -5, i32 %wrong7)
  store i32 -5, ptr @cell
  %old9 = atomicrmw umax ptr @cell, i32 3 seq_cst
  %wrong9 = call i32 @differs(i32 -5, i32 %wrong8)
  store i32 -5, ptr @cell
  %old10 = atomicrmw umin ptr @cell, i32 3 seq_cst
  %wrong10 = call i32 @differs(i32 3, i32 %wrong9)
  store i32 5, ptr @cell
  %old11 = atomicrmw uinc_wrap ptr @cell, i32 5 seq_cst
  %wrong11 = call i32 @differs(i32 0, i32 %wrong10)
  store i32 4, ptr @cell
  %old12 = atomicrmw uinc_wrap ptr @cell, i32 5 seq_cst
  %wrong12 = call i32 @differs(i32 5, i32 %wrong11)
  store i32 0, ptr @cell
  %old13 = atomicrmw udec_wrap ptr @cell, i32 7 seq_cst
  %wrong13 = call i32 @differs(i32 7, i32 %wrong12)
  store i32 3, ptr @cell
  %old14 = atomicrmw udec_wrap ptr @cell, i32 7 seq_cst
  %wrong14 = call i32 @differs(i32 2, i32 %wrong13)
  store i32 3, ptr @cell
  %old15 = atomicrmw usub_cond ptr @cell, i32 7 seq_cst
  %wrong15 = call i32 @differs(i32 3, i32 %wrong14)
  store i32 9, ptr @cell
  %old16 = atomicrmw usub_cond ptr @cell, i32 7 seq_cst
  %wrong16 = call i32 @differs(i32 2, i32 %wrong15)
  store i32 3, ptr @cell
  %old17 = atomicrmw usub_sat ptr @cell, i32 7 seq_cst
  %wrong17 = call i32 @differs(i32 0, i32 %wrong16)
  store float 1.5, ptr @cell
  %old18 = atomicrmw fadd ptr @cell, float 2.0 seq_cst
  %wrong18 = call i32 @differs(i32 1080033280, i32 %wrong17)
  store float 1.5, ptr @cell
  %old19 = atomicrmw fsub ptr @cell, float 2.0 seq_cst
  %wrong19 = call i32 @differs(i32 -1090519040, i32 %wrong18)
  store float 1.5, ptr @cell
  %old20 = atomicrmw fmax ptr @cell, float 2.0 seq_cst
  %wrong20 = call i32 @differs(i32 1073741824, i32 %wrong19)
  store float 1.5, ptr @cell
  %old21 = atomicrmw fmin ptr @cell, float 2.0 seq_cst
  %wrong21 = call i32 @differs(i32 1069547520, i32 %wrong20)
  store float -0.0, ptr @cell
  %old22 = atomicrmw fmaximum ptr @cell, float 0.0 seq_cst
  %wrong22 = call i32 @differs(i32 0, i32 %wrong21)
  store float 0.0, ptr @cell
  %old23 = atomicrmw fminimum ptr @cell, float -0.0 seq_cst
  %wrong23 = call i32 @differs(i32 -2147483648, i32 %wrong22)
  %first = sub i32 %old0, 5
  %status = or i32 %wrong23, %first
  ret i32 %status
}
