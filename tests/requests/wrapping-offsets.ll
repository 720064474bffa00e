; With pointers of 32 bits, these offsets are two bytes apart, though one is negative.
; check: runs armv7,thumbv7,m68k,hexagon
@bytes = global [8 x i8] zeroinitializer, align 4
define i32 @overlap(ptr %far, i32 %x) noinline {
  %square = mul i32 %x, %x
  %late = mul i32 %square, %x
  %word = getelementptr i8, ptr %far, i32 2147483646
  store i32 %late, ptr %word
  %half = getelementptr i8, ptr %far, i32 -2147483648
  %read = load i16, ptr %half
  %wide = zext i16 %read to i32
  %second = mul i32 %wide, %wide
  %fourth = mul i32 %second, %second
  ret i32 %fourth
}
define i32 @main() {
  %slot = alloca ptr
  store volatile ptr @bytes, ptr %slot
  %near = load volatile ptr, ptr %slot
  %far = getelementptr i8, ptr %near, i32 -2147483646
  %got = call i32 @overlap(ptr %far, i32 -1)
  %is_stale = icmp eq i32 %got, 0
  %status = zext i1 %is_stale to i32
  ret i32 %status
}
