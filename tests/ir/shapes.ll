; Shapes that C front ends seldom write. Each check counts a failure, and main returns the count.
%big = type { i64, i8, double, i128, [3 x i32], ptr, i64, i64, i64, i64, i64, i64 }

@failures = internal global i32 0
@"odd name" = internal global i65 -2
@count.l = internal global i32 7
@boxed = internal global [2 x i64] [i64 9218868437227405313, i64 0]
@targets = internal constant [2 x ptr] [ptr blockaddress(@hops, %left), ptr blockaddress(@hops, %right)]
@unused = global ptr blockaddress(@never_jumps, %there)

define internal void @check(i1 %holds) noinline {
  %failed = xor i1 %holds, true
  %one = zext i1 %failed to i32
  %old = load i32, ptr @failures
  %new = add i32 %old, %one
  store i32 %new, ptr @failures
  ret void
}

; Too large for the result registers of any target.
define internal %big @make(i64 %a, i128 %b) {
  %1 = insertvalue %big zeroinitializer, i64 %a, 0
  %2 = insertvalue %big %1, i128 %b, 3
  %3 = insertvalue %big %2, i32 9, 4, 2
  %4 = insertvalue %big %3, double 1.5, 2
  ret %big %4
}

; Two computed jumps to the same blocks, which have phis.
define internal i32 @hops(i32 %first) {
entry:
  %slot = getelementptr ptr, ptr @targets, i32 %first
  %to = load ptr, ptr %slot
  indirectbr ptr %to, [label %left, label %right]
left:
  %a = phi i32 [ 10, %entry ], [ %c, %right ]
  ret i32 %a
right:
  %b = phi i32 [ 20, %entry ], [ %c, %right ]
  %c = add i32 %b, 1
  %again = icmp ult i32 %c, 23
  %next = select i1 %again, ptr blockaddress(@hops, %right), ptr blockaddress(@hops, %left)
  indirectbr ptr %next, [label %left, label %right]
}

define void @never_jumps() {
  br label %there
there:
  ret void
}

; Phis that rotate, in a cycle with two ways in, with a block that the text defines late.
define internal i32 @rotate(i32 %n, i1 %skip) {
entry:
  br i1 %skip, label %second, label %first
done:
  %high = mul i32 %x, 100
  %middle = mul i32 %y, 10
  %both = add i32 %high, %middle
  %all = add i32 %both, %z
  ret i32 %all
first:
  %a = phi i32 [ 1, %entry ], [ %y, %second ]
  %b = phi i32 [ 2, %entry ], [ %z, %second ]
  %c = phi i32 [ 3, %entry ], [ %x, %second ]
  %i = phi i32 [ %n, %entry ], [ %left, %second ]
  br label %second
second:
  %x = phi i32 [ 4, %entry ], [ %a, %first ]
  %y = phi i32 [ 5, %entry ], [ %b, %first ]
  %z = phi i32 [ 6, %entry ], [ %c, %first ]
  %j = phi i32 [ %n, %entry ], [ %i, %first ]
  %left = add i32 %j, -1
  %more = icmp sgt i32 %left, 0
  br i1 %more, label %first, label %done
}

; A signalling NaN must survive a load, a select, a phi and a store.
define internal void @move_float(ptr %from, ptr %to, i1 %keep) {
entry:
  %value = load double, ptr %from
  %chosen = select i1 %keep, double %value, double 1.0
  br i1 %keep, label %store, label %other
other:
  %sum = fadd double %chosen, 1.0
  br label %store
store:
  %final = phi double [ %chosen, %entry ], [ %sum, %other ]
  store double %final, ptr %to
  ret void
}

define internal i32 @extremes(i8 %x) {
  switch i8 %x, label %other [ i8 -128, label %low  i8 127, label %high  i8 126, label %low
                               i8 125, label %high  i8 124, label %low  i8 -1, label %high ]
low:
  ret i32 1
high:
  ret i32 2
other:
  ret i32 3
}

; The access claims an alignment that it lacks, so a scaled offset cannot reach it. It must still compile.
define double @between_steps(double %x) {
  %slot = alloca [4 x i32], align 4
  %odd = getelementptr i8, ptr %slot, i32 2
  store volatile double %x, ptr %odd, align 8
  %y = load volatile double, ptr %odd, align 8
  ret double %y
}

; Making the frame may be a store, and then shares a packet with this one only in the right order.
define internal i32 @stores_first(ptr %to) {
  store i32 0, ptr %to
  %slot = alloca double
  call void @move_float(ptr @boxed, ptr %slot, i1 true)
  %zero = load i32, ptr %to
  ret i32 %zero
}

; A shift by too much is poison, but the select hides it.
define internal i32 @guarded_shifts(i32 %amount, i32 %sign) {
  %too_far = icmp ugt i32 %amount, 31
  %bit = lshr i32 1, %amount
  %one = select i1 %too_far, i32 1, i32 %bit
  %mask = ashr i32 %sign, 31
  %moved = ashr i32 %mask, %amount
  %frozen = freeze i32 %moved
  %same = ashr i32 %frozen, 31
  store volatile i32 %frozen, ptr @count.l
  %kept = load volatile i32, ptr @count.l
  %top = ashr i32 %kept, 31
  %zero = sub i32 %top, %same
  %sum = add i32 %one, %zero
  ret i32 %sum
}

define i32 @main() {
  %made = call %big @make(i64 5, i128 -170141183460469231731687303715884105727)
  %wide = extractvalue %big %made, 3
  %c1 = icmp eq i128 %wide, -170141183460469231731687303715884105727
  call void @check(i1 %c1)
  %nine = extractvalue %big %made, 4, 2
  %c2 = icmp eq i32 %nine, 9
  call void @check(i1 %c2)
  %real = extractvalue %big %made, 2
  %c3 = fcmp oeq double %real, 1.5
  call void @check(i1 %c3)

  %h0 = call i32 @hops(i32 0)
  %c4 = icmp eq i32 %h0, 10
  call void @check(i1 %c4)
  %h1 = call i32 @hops(i32 1)
  %c5 = icmp eq i32 %h1, 23
  call void @check(i1 %c5)

  %r0 = call i32 @rotate(i32 3, i1 false)
  %c6 = icmp eq i32 %r0, 312
  call void @check(i1 %c6)
  %r1 = call i32 @rotate(i32 2, i1 true)
  %c7 = icmp eq i32 %r1, 564
  call void @check(i1 %c7)

  call void @move_float(ptr @boxed, ptr getelementptr (i64, ptr @boxed, i32 1), i1 true)
  %copy = load i64, ptr getelementptr (i64, ptr @boxed, i32 1)
  %c8 = icmp eq i64 %copy, 9218868437227405313
  call void @check(i1 %c8)

  %odd = load i65, ptr @"odd name"
  %c9 = icmp eq i65 %odd, -2
  call void @check(i1 %c9)
  %seven = load i32, ptr @count.l
  %c10 = icmp eq i32 %seven, 7
  call void @check(i1 %c10)

  %e0 = call i32 @extremes(i8 -128)
  %e1 = call i32 @extremes(i8 127)
  %e2 = call i32 @extremes(i8 123)
  %e01 = add i32 %e0, %e1
  %c11 = icmp eq i32 %e01, %e2
  call void @check(i1 %c11)

  %cleared = call i32 @stores_first(ptr @count.l)
  %c12 = icmp eq i32 %cleared, 0
  call void @check(i1 %c12)

  %guarded = call i32 @guarded_shifts(i32 232, i32 -1)
  %c13 = icmp eq i32 %guarded, 1
  call void @check(i1 %c13)

  %failures = load i32, ptr @failures
  ret i32 %failures
}
