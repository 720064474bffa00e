; An undefined value may be any value of its type, but the bits above it still extend it.
; check: runs aarch64,riscv64,x86_64
define i64 @widen(i64 %junk, ptr %from) noinline {
entry:
  %is_null = icmp eq ptr %from, null
  br i1 %is_null, label %join, label %read
read:
  %loaded = load volatile i32, ptr %from
  br label %join
join:
  %value = phi i32 [ undef, %entry ], [ %loaded, %read ]
  %wide = sext i32 %value to i64
  ret i64 %wide
}
define i32 @main() {
  %wide = call i64 @widen(i64 81985529216486895, ptr null)
  %moved = add i64 %wide, 2147483648
  %is_outside = icmp ugt i64 %moved, 4294967295
  %status = zext i1 %is_outside to i32
  ret i32 %status
}
