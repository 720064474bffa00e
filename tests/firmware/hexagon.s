	.globl _start, print
	.type _start, @function
	.type print, @function
_start:	sp = ##__stack_top
	call main
	r6 = #93
	trap0(#1)
print:	{ r0 = #1; r1 = r0; r2 = r1; r6 = #64 }
	trap0(#1)
	jumpr lr
