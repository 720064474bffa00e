// Aliases and other spellings, which must give the same bytes as GNU as does.

	.cpu	cortex-a53
	.arch	armv8.2-a
	.text

// Register names.
	mov	fp, lr
	mov	ip0, ip1
	ADD	X0, X1, X2

// Constants and operands of arithmetic.
	add	x0, x1, 1
	add	x0, x1, #1, lsl #0
	add	x0, x1, #1, lsl #12
	add	x0, x1, #0, lsl #12
	add	x0, x1, 4096
	add	w0, w1, #-1
	sub	x0, sp, #-4096
	add	x0, x1, #-2, lsl #12
	adds	x0, x1, #-3
	subs	w0, w1, #-3
	cmp	w0, #-1
	cmn	x0, #-5
	add	x0, sp, x1
	sub	sp, sp, x1, lsl #4
	add	w0, wsp, w1
	cmp	sp, x0
	add	x0, x1, w2, uxtb
	add	x0, x1, w2, uxth
	add	x0, x1, w2, uxtw
	add	x0, x1, x2, uxtx
	sub	w0, w1, w2, sxtb
	sub	w0, w1, w2, sxth
	sub	x0, x1, w2, sxtw
	sub	x0, x1, x2, sxtx
	and	w0, w1, -16
	orr	w0, w1, 0xffff0000
	bic	x0, x1, #15
	bic	w0, w1, #0xff

// Zero as a source or as the result.
	neg	w0, w1
	neg	x0, x1, lsl #3
	negs	x0, x1
	ngc	w0, w1
	ngcs	x0, x1
	mvn	w0, w1
	mvn	x0, x1, ror #7
	cmn	x0, x1
	cmn	x0, w1, sxtw
	tst	w0, w1, ror #3
	mneg	x0, x1, x2
	smnegl	x0, w1, w2
	umnegl	x0, w1, w2

// Moves.
	mov	x0, sp
	mov	sp, x0
	mov	wsp, w0
	mov	x0, xzr
	mov	x0, x1, lsl #2
	mov	w0, #0
	mov	w0, #65535
	mov	w0, #0x10000
	mov	w0, #-1
	mov	w0, #0xffff0000
	mov	w0, #0xfffffffe
	mov	w0, #0x1234ffff
	mov	w0, #0x55555555
	mov	x0, #0x123400000000
	mov	x0, #0x8000000000000000
	mov	x0, #-65537
	mov	x0, #0xffff1234ffffffff
	mov	x0, #0x1234ffffffffffff
	mov	x0, #0xffffffff
	mov	x2, #later
	movz	x0, #1
	movn	w0, #2
	movk	x0, #3

// Shifts and bit fields.
	ubfx	w0, w1, #3, #5
	ubfiz	x0, x1, #3, #40
	sbfx	x0, x1, #0, #64
	sbfiz	w0, w1, #31, #1
	bfxil	w0, w1, #8, #8
	bfi	x0, x1, #32, #32
	bfi	w0, w1, #0, #4
	uxtb	w0, w1
	uxth	w0, w1
	uxtb	x0, w1
	uxtw	x0, w1
	lsl	w0, w1, #0
	ror	x0, x1, #9
	lslv	w0, w1, w2
	lsrv	x0, x1, x2
	asrv	w0, w1, w2
	rorv	x0, x1, x2
	rev64	x0, x1

// Conditions.
1:
	beq	1b
	bls	1b
	blt	1b
	bcs	1b
	bcc	1b
	b.cs	1b
	cset	w0, cc
	fcmp	s0, #0
	fcmpe	d0, #0

// Addresses.
	ldr	x0, [x1]
	ldrb	w0, [sp]
	ldrh	w0, [x1]
	str	s0, [x1]
	str	q0, [x1]
	ldp	w0, w1, [x2]
	stp	x0, x1, [sp]
	ldp	q0, q1, [x2]
	ldnp	x0, x1, [x2]
	ldr	x0, [x1, x2, lsl #0]
	ldr	w0, [x1, w2, sxtw #0]
	ldr	w0, [x1, w2, uxtw #0]
	ldr	w0, [x1, x2, sxtx #0]
	ldrb	w0, [x1, x2, lsl #0]
	ldur	x0, [x1]
	ldur	x0, [x1, #8]
	ldur	x0, [x1, #-8]
	ldursh	w0, [x1, #1]
	sturb	w0, [x1, #-1]
	stur	q0, [x1, #8]
	prfm	PLDL1KEEP, [x0]
	prfm	pstl2strm, [x0, #-8]
	adrp	x0, :pg_hi21:elsewhere
	adr	x0, 1b
	ldr	w0, 1b
	.balign	8
	ldr	x0, =0x123456789abcdef0
	ldr	x1, =elsewhere
	.ltorg
	ldr	w0, =0x12345678
	.ltorg

// The system.
	isb
	sys	#0, c7, c5, #0
	mrs	x0, S3_1_C15_C2_1
	ic	ialluis
	ic	iallu
	ic	ivau, x0
	dc	zva, x1
	dc	ivac, x1
	dc	cvac, x1
	dc	cvau, x1
	dc	civac, x1
	dc	isw, x1
	dc	csw, x1
	dc	cisw, x1
	at	s1e0r, x2
	at	s1e0w, x2
	at	s1e1r, x2
	at	s1e1w, x2
	at	s1e2r, x2
	at	s1e2w, x2
	at	s1e3r, x2
	at	s1e3w, x2
	tlbi	vmalle1
	tlbi	vmalls12e1
	tlbi	alle1
	tlbi	alle2
	tlbi	alle3
	tlbi	aside1, x3
	tlbi	vaae1, x3
	tlbi	vaale1, x3
	tlbi	vae1, x3
	tlbi	vae2, x3
	tlbi	vae3, x3
	tlbi	vale1, x3
	tlbi	vale2, x3
	tlbi	vale3, x3
	tlbi	vmalle1is
	tlbi	vmalls12e1is
	tlbi	alle1is
	tlbi	alle2is
	tlbi	alle3is
	tlbi	aside1is, x3
	tlbi	vaae1is, x3
	tlbi	vaale1is, x3
	tlbi	vae1is, x3
	tlbi	vae2is, x3
	tlbi	vae3is, x3
	tlbi	vale1is, x3
	tlbi	vale2is, x3
	tlbi	vale3is, x3

// NEON.
	ld1	{v0.16b - v1.16b}, [x0]
	st1	{v2.2s - v3.2s}, [x0], #16
	not	v0.8b, v1.8b
	mov	v0.8b, v1.8b
	movi	v0.4s, #1
	movi	v0.4h, #2
	movi	v0.16b, #-128
	mvni	v0.2s, #3
	mvni	v0.8h, #3
	orr	v0.4s, #4
	bic	v0.8h, #5
	sxtl	v0.8h, v1.8b
	uxtl2	v0.2d, v1.4s
	mov	b0, v1.b[15]
	mov	d0, v1.d[1]
	mov	v0.h[7], w1
	mov	v0.d[1], x1
	mov	v0.s[1], v1.s[3]
	mov	w0, v1.s[2]
	mov	x0, v1.d[1]

	.equ	later, 13
