//! Functions so large that the compiler falls back on coarser analyses or longer jumps.

use std::fmt::Write;

use crate::support::*;

/// More values are live across more blocks than the search for exact lives will follow.
#[test]
fn many_long_lives_keep_their_values() {
    let count = 700;
    let mut ir = "@cell = global i32 0\ndefine i32 @main() {\nentry:\nbr label %top\ntop:
        %round = phi i32 [0, %entry], [%next, %j699]\n"
        .to_owned();
    for n in 0..count {
        writeln!(ir, "store volatile i32 {n}, ptr @cell\n%v{n} = load volatile i32, ptr @cell")
            .unwrap();
    }
    for n in 0..count {
        writeln!(ir, "%c{n} = icmp ne i32 %v{n}, {n}\nbr i1 %c{n}, label %bad, label %j{n}\nj{n}:")
            .unwrap();
    }
    ir += "%next = add i32 %round, 1\n%more = icmp ult i32 %next, 3
        br i1 %more, label %top, label %good\ngood:\nret i32 0\nbad:\nret i32 1\n}";
    for machine in [AARCH64, M68040] {
        let mut options = machine.options(true);
        // The allocator's checker is far slower than the allocator at this size.
        options.verify = false;
        machine.run(&compile_with(targets(), &ir, &options), &[]);
    }
}

#[test]
fn loops_nest_deeper_than_they_are_tracked() {
    let depth = 30;
    let mut ir = "@count = global i32 0\ndefine i32 @main() {\nh0:\nbr label %h1\n".to_owned();
    for n in 1..=depth {
        let inner = if n < depth { format!("h{}", n + 1) } else { format!("l{n}") };
        writeln!(ir, "h{n}:\n%i{n} = phi i32 [0, %h{}], [%n{n}, %l{n}]\nbr label %{inner}", n - 1)
            .unwrap();
        let rounds = if n % 5 == 0 { 3 } else { 1 };
        writeln!(ir, "l{n}:\n%old{n} = load i32, ptr @count\n%new{n} = add i32 %old{n}, %i{n}
            store i32 %new{n}, ptr @count\n%n{n} = add i32 %i{n}, 1\n%c{n} = icmp ult i32 %n{n}, {rounds}
            br i1 %c{n}, label %h{n}, label %l{}", n - 1).unwrap();
    }
    // Each loop of three rounds adds 3 whenever it runs: 3 + 9 + ... + 729.
    ir += "l0:\n%sum = load i32, ptr @count\n%wrong = sub i32 %sum, 1092\nret i32 %wrong\n}";
    for machine in EVERYWHERE {
        machine.run(&machine.compile(&ir, true), &[]);
    }
}

#[test]
fn a_jump_over_a_megabyte_has_its_temporary() {
    let stores =
        "store volatile i64 %v, ptr getelementptr (i8, ptr @cell, i64 8)\n".repeat(150_000);
    let ir = format!("@cell = global [2 x i64] zeroinitializer
        define i32 @main() {{\n%v = load volatile i64, ptr @cell\n%c = icmp eq i64 %v, 0
        br i1 %c, label %end, label %long, !prof !0\nlong:\n{stores}br label %end\nend:\nret i32 0\n}}
        !0 = !{{!\"branch_weights\", i32 1, i32 9}}");
    let mut options = RISCV64.options(false);
    options.verify = false;
    let assembly = compile_with(targets(), &ir, &options);
    assert!(assembly.contains("\tjump\t"));
    RISCV64.run_object(&RISCV64.own_assembler(&assembly), &[]);
}
