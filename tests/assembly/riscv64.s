# A line for each alias of the RISC-V description.

	.text

# Arithmetic
	nop
	mv	a0, a1
	mv	zero, a1
	not	a0, a1
	neg	a0, a1
	negw	a0, a1
	sext.w	a0, a1
	sext.w	a0, a0
	zext.b	a0, a1
	add	a0, a1, 100
	addw	a0, a1, -100
	slt	a0, a1, 5
	sltu	a0, a1, 5
	xor	a0, a1, 5
	or	a0, a1, 5
	and	a0, a1, 5
	sll	a0, a1, 33
	srl	a0, a1, 33
	sra	a0, a1, 33
	sllw	a0, a1, 3
	srlw	a0, a1, 3
	sraw	a0, a1, 3
	li	a0, 31
	li	a0, -2048
	li	a0, 0x1f000
	li	a0, -4096
	li	a0, 0x12345000
	add	x5, fp, x31

# Comparisons
	seqz	a0, a1
	snez	a0, a1
	sltz	a0, a1
	sgtz	a0, a1
	sgt	a0, a1, a2
	sgtu	a0, a1, a2

# Branches
1:
	beqz	a0, 1b
	bnez	a0, 1b
	beqz	t0, 1b
	bnez	t0, 1b
	bltz	a0, 1b
	bgez	a0, 1b
	bgtz	a0, 1b
	blez	a0, 1b
	bgt	a0, a1, 1b
	ble	a0, a1, 1b
	bgtu	a0, a1, 1b
	bleu	a0, a1, 1b
	c.beqz	s0, 1b
	c.bnez	s1, 1b
	j	1b
	c.j	1b
	jal	1b
	jal	zero, 2f
	beqz	a0, 2f
	j	2f
	.space	2048
2:
	jr	a0
	jr	8(a0)
	jalr	a0
	jalr	8(a0)
	jalr	t0, a0
	jalr	t0, a0, 8
	c.jr	a0
	c.jalr	a0
	ret
	call	elsewhere
	call	elsewhere@plt
	tail	elsewhere
	tail	elsewhere@plt

# Memory
	lui	a0, %hi(elsewhere)
	addi	a0, a0, %lo(elsewhere)
	lw	a1, %lo(elsewhere)(a0)
	sd	a1, %lo(elsewhere)(a0)
	lb	a0, (a1)
	lw	a0, (a1)
	ld	a0, (a1)
	sw	a0, (sp)
	fsd	f1, (sp)
	lr.w.aq	a0, 0(a1)
	amoadd.d.aqrl	a0, a1, (a2)

# Floats
	fmv.s	fa0, fa1
	fneg.s	fa0, fa1
	fabs.s	fa0, fa1
	fge.s	a0, fa0, fa1
	fgt.s	a0, fa0, fa1
	fmv.d	fa0, fa1
	fneg.d	fa0, fa1
	fabs.d	fa0, fa1
	fge.d	a0, fa0, fa1
	fgt.d	a0, fa0, fa1
	fmv.x.s	a0, fa0
	fmv.s.x	fa0, a0
	fadd.d	fa0, fa1, fa2, dyn
	fcvt.w.d	a0, fa0, rtz
	frflags	a0
	frrm	a0
	frcsr	a0
	fsflags	a0
	fsrm	a0
	fscsr	a0
	fsflags	a0, a1
	fsrm	a0, a1
	fscsr	a0, a1

# System
	ecall
	ebreak
	unimp
	fence
	fence	rw, w
	fence.i
	sfence.vma
	sfence.vma	a0
	rdcycle	a0
	rdtime	a0
	rdinstret	a0
	csrw	mstatus, a0
	csrw	mstatus, 8
	csrwi	0x300, 8
	csrrw	a0, mie, 8
	csrs	mstatus, a0
	csrs	mstatus, 8
	csrsi	0x300, 8
	csrrs	a0, mie, 8
	csrc	mstatus, a0
	csrc	mstatus, 8
	csrci	0x300, 8
	csrrc	a0, mie, 8
	csrr	a0, fflags
	csrr	a0, frm
	csrr	a0, fcsr
	csrr	a0, cycle
	csrr	a0, time
	csrr	a0, instret
	csrr	a0, sstatus
	csrr	a0, sie
	csrr	a0, stvec
	csrr	a0, scounteren
	csrr	a0, sscratch
	csrr	a0, sepc
	csrr	a0, scause
	csrr	a0, stval
	csrr	a0, sip
	csrr	a0, satp
	csrr	a0, mstatus
	csrr	a0, misa
	csrr	a0, medeleg
	csrr	a0, mideleg
	csrr	a0, mie
	csrr	a0, mtvec
	csrr	a0, mcounteren
	csrr	a0, mscratch
	csrr	a0, mepc
	csrr	a0, mcause
	csrr	a0, mtval
	csrr	a0, mip
	csrr	a0, pmpcfg0
	csrr	a0, pmpaddr0
	csrr	a0, pmpaddr7
	csrr	a0, mvendorid
	csrr	a0, marchid
	csrr	a0, mimpid
	csrr	a0, mhartid

# Compressed
	c.nop
	c.ebreak
	c.unimp
	c.addi	a0, 3
	add	a0, a0, 3
	c.addiw	a0, 3
	addw	a0, a0, 3
	c.andi	a0, 3
	and	a0, a0, 3
	c.slli	a0, 3
	sll	a0, a0, 3
	c.srli	a0, 3
	srl	a0, a0, 3
	c.srai	a0, 3
	sra	a0, a0, 3
	c.add	a0, a1
	add	a0, a1, a0
	c.sub	a0, a1
	sub	a0, a1, a0
	c.xor	a0, a1
	xor	a0, a1, a0
	c.or	a0, a1
	or	a0, a1, a0
	c.and	a0, a1
	and	a0, a1, a0
	c.subw	a0, a1
	subw	a0, a1, a0
	c.addw	a0, a1
	addw	a0, a1, a0
	c.addi16sp	sp, -64
	add	sp, sp, -64
	addi	sp, sp, 16
	c.addi4spn	a0, sp, 8
	add	a0, sp, 8
	c.mv	a0, t0
	addi	a0, t0, 0
	add	a0, zero, t0
	c.li	t0, -1
	addi	t0, zero, -1
	c.lui	t0, 0xfffff
	c.lw	a0, 72(a1)
	c.lwsp	a0, 200(sp)
	c.ld	a0, 72(a1)
	c.ldsp	a0, 200(sp)
	c.fld	fa0, 72(a1)
	c.fldsp	fa0, 200(sp)
	c.sw	a0, 72(a1)
	c.swsp	a0, 200(sp)
	c.sd	a0, 72(a1)
	c.sdsp	a0, 200(sp)
	c.fsd	fa0, 72(a1)
	c.fsdsp	fa0, 200(sp)
	.option	norvc
	nop
	ret
	mv	a0, a1
	.option	rvc
	ret
