	.globl _start, print
	.type _start, %function
	.type print, %function
_start:	ldr x0, =__stack_top
	mov sp, x0
	bl main
	mov x8, #93
	svc #0
print:	mov w2, w1
	mov x1, x0
	mov x0, #1
	mov x8, #64
	svc #0
	ret
