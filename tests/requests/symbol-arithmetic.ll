; Constant expressions over symbols, in data and in code.
; check: runs all
@bytes = internal global [8 x i8] c"abcdefgh"
@other = internal global i32 0
@third = global ptr getelementptr (i8, ptr @bytes, i32 2)
@length = global i32 sub (i32 ptrtoint (ptr getelementptr (i8, ptr @bytes, i32 5) to i32), i32 ptrtoint (ptr @bytes to i32))

define i32 @main() {
  %at = load volatile ptr, ptr @third
  %letter = load i8, ptr %at
  %is_c = icmp eq i8 %letter, 99
  %length = load volatile i32, ptr @length
  %is_five = icmp eq i32 %length, 5
  %a = ptrtoint ptr @bytes to i32
  %b = ptrtoint ptr @other to i32
  %mixed = xor i32 %a, %b
  %is_same = icmp eq i32 %mixed, xor (i32 ptrtoint (ptr @bytes to i32), i32 ptrtoint (ptr @other to i32))
  %both = and i1 %is_c, %is_five
  %all = and i1 %both, %is_same
  %status = select i1 %all, i32 0, i32 1
  ret i32 %status
}
