; Something for each pass to do: wide and narrow values, stores to merge, a constant to hoist, a value
; to sink, and a call that a value lives across.
declare void @report(i64)

define i64 @stages(ptr %p, i32 %n, i64 %start) {
entry:
  %second = getelementptr i8, ptr %p, i32 1
  store i8 1, ptr %p, align 2
  store i8 2, ptr %second
  %rare = mul i32 %n, %n
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i64 [ %start, %entry ], [ %added, %loop ]
  %at = getelementptr i16, ptr %p, i32 %i
  %half = load i16, ptr %at
  %wide = sext i16 %half to i32
  %mixed = lshr i32 305419896, %wide
  %term = zext i32 %mixed to i64
  %added = add i64 %total, %term
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %after

after:
  %is.zero = icmp eq i64 %added, 0
  br i1 %is.zero, label %complain, label %done

complain:
  call void @report(i64 %added)
  store i32 %rare, ptr %p
  br label %done

done:
  ret i64 %added
}
