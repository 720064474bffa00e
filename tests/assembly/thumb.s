@ Other spellings in Thumb-2, of which GNU as makes the same bytes.

	.syntax unified
	.cpu cortex-a15
	.fpu neon-vfpv4
	.code 16

@ Registers, conditions and shifts.
	add	a1, a2, a3
	add	a4, v1, v2
	add	v3, v4, v5
	add	v6, v7, v8
	add	sb, sl, fp
	add	ip, r13, r14
	mov	r0, r15
	ADD	R8, R1, 4
	moval	r8, r1
	add	r8, r1, r2, asl #3
	add	r8, r1, r2, lsl #0
	sxtb	r8, r1, ror #0
	ssat	r0, #8, r1, asl #2

@ The result is the first operand.
	add	r8, #4
	sub	r8, r1
	rsb	r8, #1
	adc	r8, r1
	sbc	r8, r1
	and	r8, #255
	eor	r8, r1
	orr	r8, r1
	bics	r8, r1
	add	sp, #1024
	sub	sp, #1024
	mul	r8, r1
	sdiv	r0, r1
	udiv	r0, r1
	lsl	r8, #2
	lsr	r8, #32
	asr	r8, r1
	ror	r8, r1

@ Constants that another instruction holds.
	add	r0, r1, #-8
	add	r8, #-8
	sub	r0, r1, #-8
	add	sp, sp, #-8
	sub	sp, #-8
	adc	r0, r1, #-2
	sbc	r0, r1, #-2
	and	r0, r1, #-256
	bic	r0, #-256
	cmp	r0, #-2
	cmn	r0, #-2
	mov	r0, #-2
	mvn	r0, #-2
	mov	r0, #0x1234
	neg	r0, r1

@ Shifts as moves.
	mov	r8, r1, lsl #2
	mov	r8, r1, asl #2
	mov	r8, r1, lsr #2
	movs	r8, r1, asr #32
	mov	r8, r1, ror r2
	mov	r8, r1, asl r2
	mov	r8, r1, rrx
	mov	r8, r1, lsl #0

@ Addresses.
	ldr	r8, [r1]
	ldrsh	r8, [r1]
	ldrd	r2, [r1]
	strd	r2, [r1, #8]
	ldrexd	r2, r3, [r1]
	ldr	r8, [r1, r2, asl #2]
	ldr	r8, [r1, r2, lsl #0]

@ Lists.
	push	{r8}
	pop	{r8}
	pop	{pc}
	push	{r4-r8, lr}
	pop	{r4-r8, lr}
	pop	{r4-r8, pc}
	ldmia	r8, {r1, r2}
	ldmfd	r9!, {r1, r2}
	ldmea	r8, {r1, r2}
	stmia	r9!, {r1, r2}
	stmea	r8, {r1, r2}
	stmfd	r9!, {r1, r2}

@ VFP.
	vadd.f32	s0, s1
	vsub.f64	d0, d1
	vmul.f32	s0, s1
	vcmp.f32	s0, #0.0
	vcmpe.f64	d0, #0.0
	vmov	s0, s1
	vmov.32	r0, s1
	vmov.f32	s1, r0
	vldr.32	s1, [r0]
	vldr.f64	d1, [r0, #8]
	vstr.64	d1, [r0]
	vstr.f32	s1, [r0, #-4]
	vpush.64	{d8-d9}
	vpop.32	{s16, s17}
	vldm	r0, {d0-d3}
	vldm	sp!, {d8}
	vldmia.32	r0!, {s1}
	vstmia.64	r0, {d1}
	vstmdb.64	r0!, {d1}

@ The system.
	dsb
	dmb
	isb
	swi	1
	bkpt
	cpsid	fi
	cpsie	fia
	mrs	r0, cpsr
	msr	cpsr, r0
	msr	spsr_all, r0
	msr	spsr_cxsf, r0
	msr	apsr_nzcvq, r0
	msr	apsr_g, r0
	msr	apsr_nzcvqg, r0
	mrc	p15, 0, r0, cr1, cr0
	mcr	p15, 0, r0, c1, c0

@ Labels.
1:
	bcs	1b
	bcc	1b
	bal	1b
	b	elsewhere(PLT)
	bne	elsewhere(PLT)
	bl	elsewhere(PLT)
	adr	r0, 1b
	adr	r8, 2f
	adr	r0, 2f
	ldr	r0, 2f
	ldrb	r0, 2f
	ldrd	r2, 2f
	vldr.64	d0, 2f
	.balign	4, 0
2:
	.word	0, 0

@ Only in Thumb-2.
	orn	r0, r1
	orr	r0, r1, #-256
	orn	r0, #-256
	add	r0, r1, #4095
	add	r0, #-4095
	sub	r0, r1, #4095
	sub	sp, sp, #4095
	add	sp, #4095
	movs	pc, lr
	it	eq
	bleq	elsewhere(PLT)
	it	cs
	bcs	elsewhere(PLT)

@ Two bytes.
	adds	r0, r1
	subs	r0, r1
	adds	r0, r0, #200
	subs	r0, r0, #200
	add	sp, sp, #8
	sub	sp, sp, #8
	add	r0, r0, r8
	add	r0, r8, r0
	add	r0, sp, r0
	add	r0, pc
	ands	r0, r0, r1
	ands	r0, r1, r0
	eors	r0, r1, r0
	adcs	r0, r1, r0
	orrs	r0, r0, r1
	sbcs	r0, r0, r1
	bics	r0, r0, r1
	muls	r0, r1
	muls	r0, r0, r1
	negs	r0, r1
	rsbs	r0, #0
	lsls	r0, r1, #0
	lsls	r0, #2
	asrs	r0, r0, r1
	movs	r0, r1, lsr #2
	movs	r0, r0, ror r1
	ldr	r0, [r1]
	strb	r0, [r1]
	ldrh	r0, [r1]
	str	r0, [sp]
	ldmia	r0!, {r1, r2}
	ldmia	r0, {r0, r1}
	stmia	r0!, {r1, r2}
	ite	cc
	andcc	r0, r0, r1
	lslcs	r0, #1
