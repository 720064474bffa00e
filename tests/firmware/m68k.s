	.globl _start, print
	.type _start, @function
	.type print, @function
_start:	lea __stack_top,%sp
	jsr main
	move.l %d0,%d1
	moveq #1,%d0
	trap #0
print:	movem.l %d2-%d3,-(%sp)
	moveq #4,%d0
	moveq #1,%d1
	movem.l 12(%sp),%d2-%d3
	trap #0
	movem.l (%sp)+,%d2-%d3
	rts
