/* Directives and expressions. Every section must be what GNU as makes of it. */
	.equ WIDTH, 4
	COUNT = WIDTH * 2 + 1
	.data
table:	.byte 1, -1, 'a', '\n, 0b101, 017, 0xff
	.balign 4, 0x55
	.short 1 + 2 * 3, (1 + 2) * 3, 1 << 4 + 1, 7 & 3 + 1, ~0, 10 % 4, -7 / 2, 3 > 2, !0, 1 && 2
	.long table, table + 3, outside - 4, end - table, outside - ., 2f - 1f
	.quad 0xfedcba9876543210, -2
	.float 1.5, -0.1
	.double 2.5e300
1:	.ascii "a;b#c\"", "\101\x42\t"; .asciz "two"
2:	.string "/* text */"
	.uleb128 624485, end - table
	.sleb128 -123456, 63, 64
	.fill 3, 2, 0x1234
	.space COUNT, 7
	.zero 2b - 1b
	.p2align 5,,3
	.org 256, 9
	.set step, 0
	.rept 3
	.byte step
	.set step, step + 2
	.endr
	.irp size, 1, 2, 4
	.byte \size * WIDTH
	.endr
	.macro pair first, second=9
	.if \first > 5
	.byte \first, \second
	.elseif \first == 5
	.exitm
	.else
	.byte 0
	.endif
	.byte 0xaa
	.endm
	pair 7
	pair 5
	pair 1, 2
	pair second=3, first=8
	.ifdef table
	.byte 1
	.endif
	.ifndef nowhere
	.byte 2
	.endif
end:
	.section .rodata.words, "a"
	.byte 1
	.pushsection .other, "aw"
	.byte 2
	.popsection
	.byte 3
	.previous
	.byte 4
	.lcomm scratch, 16
	.comm shared, 8, 4
