	.syntax unified
	.globl _start, print
	.type _start, %function
	.type print, %function
_start:	ldr r0, =__stack_top
	mov sp, r0
	bl main
	movs r7, #1
	svc #0
print:	push {r7, lr}
	mov r2, r1
	mov r1, r0
	movs r0, #1
	movs r7, #4
	svc #0
	pop {r7, pc}
