@ Corners of GNU as.
@ check: assembles armv7
.data
.byte 1
.align 0        @ GNU as on ARM: to 4 bytes.
.byte 2
.balign 4
.fill 1,8,-1    @ GNU: ffffffff 00000000.
.irp x          @ GNU: once.
.byte 3
.endr
.text
.syntax divided
.thumb
add r0,r1,r2    @ GNU: 1888, which sets the flags.
