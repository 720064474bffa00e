//! Programs for an ATmega: with avr-libc on simavr, and built and run by tdc alone.

use crate::shell::Shell;

const TDC: &str = "tdc cc --target=avr -mmcu=atmega1284p -w";
const GCC: &str = "avr-gcc -mmcu=atmega1284p";

#[test]
fn firmware_links_with_avr_libc() {
    let expected = "interrupted 20 1 935209305\nflash 9 1b00001b\nchecks 41ff 1 8\nback 7\n";
    for level in ["-O0", "-O2", "-Oz"] {
        for (stage, file) in [("-c", "avr.o"), ("-S", "avr.s")] {
            let printed = Shell::new().run(&format!(
                "{TDC} {level} -isystem /usr/lib/avr/include {stage} avr.c
                 {GCC} -Os {file} avr-serial.c -o image
                 bash simavr.sh image"
            ));
            assert_eq!(printed, expected, "{level} {stage}");
        }
    }
}

/// With `-mrelax`, avr-ld misplaces the labels that follow such a directive.
#[test]
fn no_directive_aligns_a_function() {
    let shell = Shell::new();
    shell.write("main.c", "int first(void) { return 1; } int second(void) { return 2; }");
    let assembly = shell.run(&format!("{TDC} -Oz -S main.c -o -"));
    assert!(assembly.contains("second:") && !assembly.contains("align"), "{assembly}");
}

#[test]
fn instructions_do_what_they_do_in_simavr() {
    let shell = Shell::new();
    let theirs = shell.run(&format!("{GCC} -Os avr-flags.c avr-serial.c; bash simavr.sh a.out"));
    let ours = shell.run(&format!("{TDC} -O2 avr-flags.c; tdc run a.out"));
    assert!(ours.lines().count() > 48);
    assert_eq!(ours, theirs);
}

/// The third `long` goes in `r14` to `r17`, which an epilogue restores.
#[test]
fn a_last_call_keeps_its_arguments_in_callee_saved_registers() {
    let shell = Shell::new();
    shell.write(
        "main.c",
        "__attribute__((noinline)) int last(long a, long b, long c) { return a - b + c; }
         __attribute__((noinline)) int turned(long a, long b, long c) { return last(c, a, b); }
         int main(void) { return turned(1, 20, 100); }",
    );
    assert_eq!(shell.run(&format!("{TDC} -O2 main.c; tdc run a.out || echo $?")), "119\n");
}

#[test]
fn musttail_may_pass_on_a_callee_saved_register_but_not_change_it() {
    let shell = Shell::new();
    let write = |third: &str| {
        let source = format!(
            "__attribute__((noinline)) int last(long a, long b, long c) {{ return a - b + c; }}
             __attribute__((noinline)) int first(long a, long b, long c) {{
               __attribute__((musttail)) return last(b, a, {third});
             }}
             int main(void) {{ return first(1, 20, 100); }}"
        );
        shell.write("main.c", &source);
    };
    write("c");
    assert_eq!(shell.run(&format!("{TDC} -O2 main.c; tdc run a.out || echo $?")), "119\n");
    write("c + 1");
    let error = shell.failure(&format!("{TDC} -O2 main.c"));
    assert!(error.contains("`@first`") && error.contains("which is callee-saved"), "{error}");
}

/// The stack pointer is read and written as memory, and a call would move it.
#[test]
fn code_that_reaches_the_stack_pointer_is_not_outlined() {
    let (mut source, mut calls) = ("#define SP (*(volatile unsigned *)0x5d)\n".to_owned(), vec![]);
    for n in 0..8 {
        source += &format!(
            "__attribute__((noinline)) int framed{n}(int x) {{
               volatile int kept[{n} + 1] = {{x}};
               return kept[0] + {n};
             }}
             __attribute__((noinline)) int depth{n}(unsigned above) {{ return (above - SP) * 3 + {n}; }}\n"
        );
        calls.push(format!("framed{n}(1) + depth{n}(SP)"));
    }
    let shell = Shell::new();
    shell.write("main.c", &format!("{source}int main(void) {{ return {}; }}", calls.join(" + ")));
    assert_eq!(shell.run(&format!("{TDC} -Oz main.c; tdc run a.out || echo $?")), "112\n");
}

/// All sixteen bytes are in registers at once, though fewer can take a constant.
#[test]
fn long_values_are_compared() {
    let shell = Shell::new();
    shell.write(
        "main.ll",
        "@x = global i64 2
         define i16 @main() {
           %x = load volatile i64, ptr @x
           %next = add i64 %x, 1
br label %test
         test:
           %holds = icmp uge i64 1, %x
           br i1 %holds, label %test, label %again
         again:
           %wraps = icmp sge i64 %x, %next
           br i1 %wraps, label %again, label %done
         done:
           ret i16 0
         }",
    );
    assert_eq!(shell.run(&format!("{TDC} -O0 main.ll; tdc run a.out; echo $?")), "0\n");
}

#[test]
fn a_program_runs_with_newlib() {
    let shell = Shell::new();
    shell.write(
        "main.c",
        r#"#include <setjmp.h>
        #include <stdio.h>
        volatile signed char narrow = -100;
        volatile int plain = -10000;
        volatile long wide = -1000000;
        jmp_buf back;
        __attribute__((noinline)) void *caller(void) { return __builtin_return_address(0); }
        int main(void) {
            printf("%d %d %d %d ", narrow / 7, narrow % 7, plain / 7, plain % 7);
            printf("%ld %ld %lx ", wide / 7, wide % 7, (unsigned long)wide / 16000);
            printf("%f\n", 123.5);
            if (!setjmp(back)) longjmp(back, 1);
            return (unsigned)caller() - (unsigned)main < 1000 ? 3 : 4;
        }"#,
    );
    let printed = shell.run(&format!("{TDC} -O2 main.c; tdc run a.out || echo $?"));
    assert_eq!(printed, "-14 -2 -1428 -4 -142857 -1 41854 123.500000\n3\n");
}

#[test]
fn one_bit_of_a_port_changes_in_one_instruction() {
    let shell = Shell::new();
    shell.write("bit.c", "#define P *(volatile char *)0x25\nvoid f(void) { P |= 8; P &= ~4; }");
    let assembly = shell.run(&format!("{TDC} -O2 -S bit.c -o -"));
    assert!(assembly.contains("\tsbi 5, 3\n\tcbi 5, 2\n\tret\n"), "{assembly}");
}

#[test]
fn what_a_memory_cannot_do_is_refused() {
    let cases = [
        ("store i8 1, ptr addrspace(1) %p", "addrspace(1)", "cannot be written"),
        ("load volatile i8, ptr addrspace(7) %p", "addrspace(7)", "address space 7"),
    ];
    let shell = Shell::new();
    for (line, space, expected) in cases {
        shell.write("f.ll", &format!("define void @f(ptr {space} %p) {{\n{line}\nret void\n}}"));
        let error = shell.failure("tdc -march=avr f.ll");
        assert!(error.contains(expected) && error.contains("f.ll:"), "{error}");
    }
}
