/* The system calls of Linux, which QEMU and `tdc run` both answer. */
#pragma once

#if defined __arm__ || defined __m68k__
enum { EXIT = 1, WRITE = 4 };
#elif defined __x86_64__
enum { EXIT = 60, WRITE = 1 };
#elif defined __mips__
enum { EXIT = 4001, WRITE = 4004 };
#else
enum { EXIT = 93, WRITE = 64 };
#endif

#define CALL(instruction, result, n, first, second, third)                                    \
  register long r __asm__(result), w __asm__(n) = number;                                     \
  register long x __asm__(first) = a, y __asm__(second) = b, z __asm__(third) = c;            \
  __asm__ volatile(instruction : "=r"(r) : "r"(w), "r"(x), "r"(y), "r"(z) : "memory");        \
  return r

static inline long system_call(long number, long a, long b, long c) {
#if defined __aarch64__
  CALL("svc #0", "x0", "x8", "x0", "x1", "x2");
#elif defined __arm__
  CALL("svc #0", "r0", "r7", "r0", "r1", "r2");
#elif defined __hexagon__
  CALL("trap0(#1)", "r0", "r6", "r0", "r1", "r2");
#elif defined __x86_64__
  __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
  return number;
#elif defined __m68k__
  CALL("trap #0", "d0", "d0", "d1", "d2", "d3");
#elif defined __mips__
  /* The kernel also writes `$a3`, and may change the temporaries. */
  register long r __asm__("$2") = number;
  register long x __asm__("$4") = a, y __asm__("$5") = b, z __asm__("$6") = c;
  __asm__ volatile("syscall" : "+r"(r) : "r"(x), "r"(y), "r"(z)
                   : "$3", "$7", "$8", "$9", "$10", "$11", "$12", "$13", "$14", "$15", "$24", "$25",
                     "hi", "lo", "memory");
  return r;
#else
  CALL("ecall", "a0", "a7", "a0", "a1", "a2");
#endif
}
