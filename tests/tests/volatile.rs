//! Volatile accesses are never merged, narrowed, repeated or reordered. QEMU cannot show that.

use crate::support::*;

/// The instructions that access memory other than the stack.
fn accesses(machine: &Machine, body: &str) -> Vec<String> {
    let ir = format!(
        "define i32 @f(ptr %p, i1 %c) {{\n%p1 = getelementptr i8, ptr %p, i32 1\n%p4 = getelementptr i8, ptr %p, i32 4\n{body}\n}}"
    );
    let mut lines = instructions(&machine.compile(&ir, true));
    lines.retain(|line| line.contains("[x") || line.contains("(%a"));
    lines
}

/// Each line of `expected` is the start and a later part of one access.
#[track_caller]
fn check(body: &str, aarch64: &[(&str, &str)], m68k: &[(&str, &str)]) {
    for (machine, expected) in [(AARCH64, aarch64), (M68040, m68k), (M68000, m68k)] {
        let found = accesses(&machine, body);
        let agrees = found
            .iter()
            .zip(expected)
            .all(|(line, (start, part))| line.starts_with(start) && line.contains(part));
        assert!(agrees && found.len() == expected.len(), "on {}: {found:#?}", machine.cpu);
    }
}

#[test]
fn not_merged() {
    let bytes = "store volatile i8 1, ptr %p, align 2\nstore volatile i8 2, ptr %p1\nret i32 0";
    check(bytes, &[("strb", "#0]"), ("strb", "#1]")], &[("move.b", ",(%a"), ("move.b", ",1(%a")]);
    check(&bytes.replace("volatile", ""), &[("strh", "")], &[("move.w", "")]);
}

#[test]
fn not_paired() {
    let words = "%a = load volatile i32, ptr %p\n%b = load volatile i32, ptr %p4\n%d = sub i32 %a, %b\nret i32 %d";
    check(words, &[("ldr w", "#0]"), ("ldr w", "#4]")], &[("move.l (%a", ""), ("sub.l 4(%a", "")]);
    assert!(accesses(&AARCH64, &words.replace("volatile", ""))[0].starts_with("ldp"));
}

#[test]
fn not_narrowed_or_dropped() {
    let low_byte = "%a = load volatile i32, ptr %p\n%b = and i32 %a, 255\nret i32 %b";
    check(low_byte, &[("ldr w", "")], &[("move.l", "")]);
    check("load volatile i16, ptr %p\nret i32 0", &[("ldrh", "")], &[("move.w", "")]);
    let overwritten = "store volatile i32 1000, ptr %p\nstore volatile i32 2000, ptr %p\nret i32 0";
    check(overwritten, &[("str", ""), ("str", "")], &[("move.l #1000", ""), ("move.l #2000", "")]);
}

#[test]
fn not_repeated_or_shared() {
    let used_twice = "%a = load volatile i32, ptr %p\n%t = icmp eq i32 %a, 7\n%b = select i1 %t, i32 3, i32 %a\nret i32 %b";
    check(used_twice, &[("ldr", "")], &[("move.l", "")]);
    let read_twice = "%a = load volatile i32, ptr %p\n%b = load volatile i32, ptr %p\n%d = sub i32 %a, %b\nret i32 %d";
    check(read_twice, &[("ldr", ""), ("ldr", "")], &[("move.l", ""), ("move.l", "")]);
}

#[test]
fn not_reordered() {
    // The scheduler would like to start the load first, and the addresses differ.
    let body = "store volatile i32 1000, ptr %p\n%a = load volatile i32, ptr %p4\n%b = mul i32 %a, 5\n%d = xor i32 %b, 1\nret i32 %d";
    check(body, &[("str", ""), ("ldr", "")], &[("move.l #1000", ""), ("move.l 4(%a", "")]);
    assert!(accesses(&AARCH64, &body.replace("volatile", ""))[0].starts_with("ldr"));
}

#[test]
fn not_moved_out_of_its_block() {
    let body = "%a = load volatile i32, ptr %p\nbr i1 %c, label %yes, label %no\nyes: ret i32 %a\nno: ret i32 0";
    for machine in [AARCH64, M68040] {
        let ir = format!("define i32 @f(ptr %p, i1 %c) {{\n{body}\n}}");
        let lines = instructions(&machine.compile(&ir, true));
        let load = lines
            .iter()
            .position(|line| line.starts_with("ldr") || line.starts_with("move.l (%a"))
            .unwrap();
        let branch = lines.iter().position(|line| line.contains(".LB")).unwrap();
        assert!(load < branch, "{lines:#?}");
    }
}

/// `clr` on a 68000 reads its operand first.
#[test]
fn a_store_of_zero_does_not_read_on_a_68000() {
    assert!(accesses(&M68000, "store volatile i32 0, ptr %p\nret i32 0")[0].starts_with("move.l"));
}
