# Spellings that people and other compilers use, besides those that tdc prints.
start:
	mov %eax, %ebx
	MOV %SIL, (%RDI)
	mov 8(%rsp), %r9w
	mov $0x123456789, %rax
	movq $-1, 0(%rbp)
	movl $0xffffffff, (%r13)
	movb %ah, (%rbx)
	lea (%rax,%rbx), %ecx
	lea 4 * 2(,%rdi), %rdx
	lea -128(%rsp,%r12,8), %r15
	movzx %ah, %esi
	movsb %dil, %rax
	add $1, %eax
	add $128, %eax
	addb $1, %al
	and $-16, %rsp
	cmp $0xffff, %ax
	orb $4, %dh
	test (%rdi), %eax
	xchg (%rdi), %rax
	xchg %eax, %edx
	xchg %al, %ah
	shl $1, %eax
	sal $3, %r8
	sarl $1, 4(%rdi)
	shr %cl, %bx
	imul $100, %eax
	imul $1000, (%rdi), %r10
	cdq
	cqo
	cdqe
	lock; incl (%rdi)
	lock cmpxchg %sil, (%rdi)
	lock addw $1, (%rdi)
	rep; stosb
	rep movsq
	repne scasb
	rep nop
	setz %al
	cmovnae %ebx, %eax
	jnz start
	jc 1f
	.skip 200, 0x90
1:	jmp start
	call *%rax
	jmp *8(%rax,%rcx,8)
	mov %fs:40, %rax
	mov 16(%rip), %eax
	movss start(%rip), %xmm15
	cmpl $1000, start(%rip)
	cvtsi2sd %rax, %xmm0
	cvtsi2sdl (%rax), %xmm0
	cvtsi2ssq (%rax), %xmm0
	cmpsd $2, %xmm1, %xmm0
	movd %rax, %xmm0
	fxch
	faddp
	fsubrp %st, %st(2)
	fildq (%rsp)
	fld %st(7)
	push $1
	push $1000
	.p2align 5
	ret
	.p2align 4,,10
	.nops 9
	ret
