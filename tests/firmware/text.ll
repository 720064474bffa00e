; The other half of the program: a variable, a table of pointers and a strong definition.
@greeting = global [6 x i8] c"hello\00"
@steps = constant [2 x ptr] [ptr null, ptr @end_line]
@line = common global [4 x i8] zeroinitializer

define i8 @mark() {
  ret i8 33
}

define internal void @end_line(ptr %at) {
  %mark = call i8 @mark()
  store i8 %mark, ptr %at
  %next = getelementptr i8, ptr %at, i32 1
  store i8 10, ptr %next
  ret void
}
