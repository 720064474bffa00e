; Sums the first n words at p.
target triple = "aarch64-unknown-linux-gnu"

define i32 @sum(ptr %p, i32 %n) {
entry:
  %is.empty = icmp slt i32 %n, 1
  br i1 %is.empty, label %done, label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %added, %loop ]
  %at = getelementptr i32, ptr %p, i32 %i
  %word = load i32, ptr %at
  %added = add i32 %total, %word
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done

done:
  %result = phi i32 [ 0, %entry ], [ %added, %loop ]
  ret i32 %result
}
