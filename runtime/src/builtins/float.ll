; IEEE arithmetic on the bits of floats, rounded to the nearest. Words in capitals stand for the
; types and numbers of one format. It works a bit at a time, which is small on any CPU.
;
; A significand has its leading one at ONE, or at EIGHT when it has three more bits for rounding.
; The lowest of those is sticky: it says whether anything below it was lost.

; The significand and the exponent of a finite magnitude.
define {BITS, POWER} @__tdc_unpack_BITS(BITS %magnitude) {
entry:
  %field = lshr BITS %magnitude, FRACTION
  %stated = trunc BITS %field to POWER
  %first = call POWER @llvm.umax.POWER(POWER %stated, POWER 1)
  %below = add POWER %first, -1
  %wide = zext POWER %below to BITS
  %placed = shl BITS %wide, FRACTION
  %start = sub BITS %magnitude, %placed
  %is.zero = icmp eq BITS %magnitude, 0
  br label %lift
lift:
  %m = phi BITS [%start, %entry], [%doubled, %lift]
  %e = phi POWER [%first, %entry], [%less, %lift]
  %doubled = shl BITS %m, 1
  %less = add POWER %e, -1
  %is.normal = icmp uge BITS %m, ONE
  %done = or i1 %is.normal, %is.zero
  br i1 %done, label %end, label %lift
end:
  %half = insertvalue {BITS, POWER} undef, BITS %m, 0
  %both = insertvalue {BITS, POWER} %half, POWER %e, 1
  ret {BITS, POWER} %both
}

define BITS @__tdc_halve_BITS(BITS %m) {
  %half = lshr BITS %m, 1
  %lost = and BITS %m, 1
  %kept = or BITS %half, %lost
  ret BITS %kept
}

; The magnitude that is nearest to a significand with bits for rounding.
define BITS @__tdc_round_BITS(BITS %significand, POWER %exponent) {
entry:
  %is.zero = icmp eq BITS %significand, 0
  br i1 %is.zero, label %zero, label %test
test:
  %m = phi BITS [%significand, %entry], [%halved, %lower], [%doubled, %lift]
  %e = phi POWER [%exponent, %entry], [%more, %lower], [%less, %lift]
  %is.long = icmp uge BITS %m, SIXTEEN
  %is.tiny = icmp slt POWER %e, 1
  %lowers = or i1 %is.long, %is.tiny
  br i1 %lowers, label %lower, label %other
lower:
  %halved = call BITS @__tdc_halve_BITS(BITS %m)
  %more = add POWER %e, 1
  br label %test
other:
  %is.short = icmp ult BITS %m, EIGHT
  %less = add POWER %e, -1
  %has.room = icmp ne POWER %less, 0
  %lifts = and i1 %is.short, %has.room
  br i1 %lifts, label %lift, label %ranged
lift:
  %doubled = shl BITS %m, 1
  br label %test
ranged:
  %beyond = lshr POWER %less, 1
  %overflows = icmp uge POWER %beyond, BIAS
  br i1 %overflows, label %infinite, label %finite
finite:
  %top = lshr BITS %m, 3
  %is.odd = and BITS %top, 1
  %nudge = add BITS %is.odd, 3
  %nudged = add BITS %m, %nudge
  %rounded = lshr BITS %nudged, 3
  %wide = zext POWER %less to BITS
  %field = shl BITS %wide, FRACTION
  %magnitude = add BITS %rounded, %field
  ret BITS %magnitude
infinite:
  ret BITS INFINITY
zero:
  ret BITS 0
}

define BITS @__tdc_fadd_BITS(BITS %a, BITS %b) {
entry:
  %size.a = and BITS %a, MAGNITUDE
  %size.b = and BITS %b, MAGNITUDE
  %swaps = icmp ult BITS %size.a, %size.b
  %x = select i1 %swaps, BITS %b, BITS %a
  %y = select i1 %swaps, BITS %a, BITS %b
  %size.x = and BITS %x, MAGNITUDE
  %size.y = and BITS %y, MAGNITUDE
  %differences = xor BITS %x, %y
  %is.special = icmp uge BITS %size.x, INFINITY
  br i1 %is.special, label %special, label %finite
special:
  %is.nan = icmp ne BITS %size.x, INFINITY
  %cancels = icmp eq BITS %differences, SIGN
  %invalid = or i1 %is.nan, %cancels
  %quiet = select i1 %invalid, BITS QUIET, BITS 0
  %answer = or BITS %x, %quiet
  ret BITS %answer
finite:
  %parts.x = call {BITS, POWER} @__tdc_unpack_BITS(BITS %size.x)
  %parts.y = call {BITS, POWER} @__tdc_unpack_BITS(BITS %size.y)
  %m.x = extractvalue {BITS, POWER} %parts.x, 0
  %m.y = extractvalue {BITS, POWER} %parts.y, 0
  %e.x = extractvalue {BITS, POWER} %parts.x, 1
  %e.y = extractvalue {BITS, POWER} %parts.y, 1
  %large = shl BITS %m.x, 3
  %small = shl BITS %m.y, 3
  br label %align
align:
  %m = phi BITS [%small, %finite], [%halved, %lower]
  %e = phi POWER [%e.y, %finite], [%more, %lower]
  %is.level = icmp sge POWER %e, %e.x
  %is.gone = icmp ule BITS %m, 1
  %aligned = or i1 %is.level, %is.gone
  br i1 %aligned, label %join, label %lower
lower:
  %halved = call BITS @__tdc_halve_BITS(BITS %m)
  %more = add POWER %e, 1
  br label %align
join:
  %subtracts = icmp slt BITS %differences, 0
  %negated = sub BITS 0, %m
  %term = select i1 %subtracts, BITS %negated, BITS %m
  %sum = add BITS %large, %term
  %magnitude = call BITS @__tdc_round_BITS(BITS %sum, POWER %e.x)
  %is.zero = icmp eq BITS %sum, 0
  %both = and BITS %x, %y
  %signed = select i1 %is.zero, BITS %both, BITS %x
  %sign = and BITS %signed, SIGN
  %result = or BITS %magnitude, %sign
  ret BITS %result
}

define BITS @__tdc_fsub_BITS(BITS %a, BITS %b) {
  %negated = xor BITS %b, SIGN
  %result = call BITS @__tdc_fadd_BITS(BITS %a, BITS %negated)
  ret BITS %result
}

define BITS @__tdc_fmul_BITS(BITS %a, BITS %b) {
entry:
  %size.a = and BITS %a, MAGNITUDE
  %size.b = and BITS %b, MAGNITUDE
  %differences = xor BITS %a, %b
  %sign = and BITS %differences, SIGN
  %larger = call BITS @llvm.umax.BITS(BITS %size.a, BITS %size.b)
  %is.special = icmp uge BITS %larger, INFINITY
  br i1 %is.special, label %special, label %finite
special:
  %smaller = call BITS @llvm.umin.BITS(BITS %size.a, BITS %size.b)
  %has.zero = icmp eq BITS %smaller, 0
  %is.nan = icmp ne BITS %larger, INFINITY
  %invalid = or i1 %has.zero, %is.nan
  %quiet = select i1 %invalid, BITS QUIET, BITS 0
  %answer = or BITS %larger, %quiet
  br label %end
finite:
  %parts.a = call {BITS, POWER} @__tdc_unpack_BITS(BITS %size.a)
  %parts.b = call {BITS, POWER} @__tdc_unpack_BITS(BITS %size.b)
  %m.a = extractvalue {BITS, POWER} %parts.a, 0
  %m.b = extractvalue {BITS, POWER} %parts.b, 0
  %e.a = extractvalue {BITS, POWER} %parts.a, 1
  %e.b = extractvalue {BITS, POWER} %parts.b, 1
  %factor = shl BITS %m.a, 4
  br label %step
step:
  %sum = phi BITS [0, %finite], [%next, %step]
  %rest = phi BITS [%m.b, %finite], [%fewer, %step]
  %halved = call BITS @__tdc_halve_BITS(BITS %sum)
  %bit = trunc BITS %rest to i1
  %term = select i1 %bit, BITS %factor, BITS 0
  %next = add BITS %halved, %term
  %fewer = lshr BITS %rest, 1
  %more = icmp ne BITS %fewer, 0
  br i1 %more, label %step, label %round
round:
  %powers = add POWER %e.a, %e.b
  %unbiased = sub POWER %powers, BIAS
  %e = add POWER %unbiased, -1
  %product = call BITS @__tdc_round_BITS(BITS %next, POWER %e)
  br label %end
end:
  %magnitude = phi BITS [%answer, %special], [%product, %round]
  %result = or BITS %magnitude, %sign
  ret BITS %result
}

define BITS @__tdc_fdiv_BITS(BITS %a, BITS %b) {
entry:
  %size.a = and BITS %a, MAGNITUDE
  %size.b = and BITS %b, MAGNITUDE
  %differences = xor BITS %a, %b
  %sign = and BITS %differences, SIGN
  %larger = call BITS @llvm.umax.BITS(BITS %size.a, BITS %size.b)
  %is.special = icmp uge BITS %larger, INFINITY
  %by.zero = icmp eq BITS %size.b, 0
  %is.unusual = or i1 %is.special, %by.zero
  br i1 %is.unusual, label %special, label %finite
special:
  %is.nan = icmp ugt BITS %larger, INFINITY
  %are.equal = icmp eq BITS %size.a, %size.b
  %invalid = or i1 %is.nan, %are.equal
  %by.infinity = icmp eq BITS %size.b, INFINITY
  %limit = select i1 %by.infinity, BITS 0, BITS INFINITY
  %answer = select i1 %invalid, BITS NAN, BITS %limit
  br label %end
finite:
  %parts.a = call {BITS, POWER} @__tdc_unpack_BITS(BITS %size.a)
  %parts.b = call {BITS, POWER} @__tdc_unpack_BITS(BITS %size.b)
  %m.a = extractvalue {BITS, POWER} %parts.a, 0
  %m.b = extractvalue {BITS, POWER} %parts.b, 0
  %e.a = extractvalue {BITS, POWER} %parts.a, 1
  %e.b = extractvalue {BITS, POWER} %parts.b, 1
  br label %step
step:
  %q = phi BITS [0, %finite], [%longer, %step]
  %rest = phi BITS [%m.a, %finite], [%doubled, %step]
  %left = phi POWER [FRACTION, %finite], [%fewer, %step]
  %fits = icmp uge BITS %rest, %m.b
  %taken = select i1 %fits, BITS %m.b, BITS 0
  %reduced = sub BITS %rest, %taken
  %doubled = shl BITS %reduced, 1
  %digit = zext i1 %fits to BITS
  %moved = shl BITS %q, 1
  %longer = or BITS %moved, %digit
  %fewer = add POWER %left, -1
  %more = icmp ne POWER %fewer, -5
  br i1 %more, label %step, label %round
round:
  %is.inexact = icmp ne BITS %reduced, 0
  %sticky = zext i1 %is.inexact to BITS
  %m = or BITS %longer, %sticky
  %powers = sub POWER %e.a, %e.b
  %biased = add POWER %powers, BIAS
  %e = add POWER %biased, -1
  %quotient = call BITS @__tdc_round_BITS(BITS %m, POWER %e)
  br label %end
end:
  %magnitude = phi BITS [%answer, %special], [%quotient, %round]
  %result = or BITS %magnitude, %sign
  ret BITS %result
}

; 0 for less, 1 for equal, 2 for greater and 3 for unordered.
define i8 @__tdc_compare_BITS(BITS %a, BITS %b) {
  %size.a = and BITS %a, MAGNITUDE
  %size.b = and BITS %b, MAGNITUDE
  %negated.a = sub BITS 0, %size.a
  %negated.b = sub BITS 0, %size.b
  %below.a = icmp slt BITS %a, 0
  %below.b = icmp slt BITS %b, 0
  %x = select i1 %below.a, BITS %negated.a, BITS %size.a
  %y = select i1 %below.b, BITS %negated.b, BITS %size.b
  %order = call i8 @llvm.scmp.i8.BITS(BITS %x, BITS %y)
  %ordered = add i8 %order, 1
  %larger = call BITS @llvm.umax.BITS(BITS %size.a, BITS %size.b)
  %is.nan = icmp ugt BITS %larger, INFINITY
  %result = select i1 %is.nan, i8 3, i8 %ordered
  ret i8 %result
}
