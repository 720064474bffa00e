// Other ways to write instructions. Each must give the bytes that llvm-mc gives.
start:
	nop
	r0 = #100000
	r1 = add(sp, #70000)
	r2 = memw(fp)
	memb(r3) = lr
	if (p0) r1 = memh(r2)
	if (!p1) jump start
	if (p2) r4 = r5
	r6 = neg(r7)
	r6 = not(r7)
	r8 = zxtb(r9)
	p0 = cmp.lt(r1, r2)
	p3 = cmp.ltu(r1, r2)
	allocframe(r29, #16):raw
	r31:30 = deallocframe(r30):raw
	r31:30 = dealloc_return(r30):raw
	{ memw(r20) = r21.new; r21 = add(r22, r23) }
.Lloop:
	{ loop0(.Lloop,r3) }
	{ loop1(.Lloop,#1023) }
	{ loop0(##elsewhere,#3) }
	{ r1 = r2 }:endloop0
	{ r1 = ##1234567 } :endloop0
	{ r1 = memw(r2+#0) }:endloop1
	{ r1 = lc0 }:endloop0:endloop1
	{ sa1 = r2 }
