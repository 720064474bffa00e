; Copies the variables from ROM, clears the others, and prints what it then finds in them.
@__data_load = external global i8
@__data_start = external global i8
@__data_end = external global i8
@__bss_start = external global i8
@__bss_end = external global i8
@greeting = external global [6 x i8]
@steps = external constant [2 x ptr]
@line = common global [8 x i8] zeroinitializer

declare void @print(ptr, i32)
declare extern_weak void @absent()

define internal void @fill(ptr %to, ptr %end, ptr %from, i8 %mask) {
entry:
  br label %test
test:
  %p = phi ptr [%to, %entry], [%p.next, %step]
  %q = phi ptr [%from, %entry], [%q.next, %step]
  %more = icmp ult ptr %p, %end
  br i1 %more, label %step, label %done
step:
  %byte = load volatile i8, ptr %q
  %kept = and i8 %byte, %mask
  store volatile i8 %kept, ptr %p
  %p.next = getelementptr i8, ptr %p, i32 1
  %q.next = getelementptr i8, ptr %q, i32 1
  br label %test
done:
  ret void
}

define weak i8 @mark() {
  ret i8 63
}

define i32 @main() {
entry:
  call void @fill(ptr @__data_start, ptr @__data_end, ptr @__data_load, i8 -1)
  call void @fill(ptr @__bss_start, ptr @__bss_end, ptr @__bss_start, i8 0)
  %present = icmp ne ptr @absent, null
  br i1 %present, label %call, label %go
call:
  call void @absent()
  br label %go
go:
  call void @fill(ptr @line, ptr getelementptr (i8, ptr @line, i32 6), ptr @greeting, i8 -1)
  %step = load volatile ptr, ptr getelementptr (ptr, ptr @steps, i32 1)
  call void %step(ptr getelementptr (i8, ptr @line, i32 5))
  call void @print(ptr @line, i32 7)
  ret i32 0
}
