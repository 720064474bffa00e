//! Atomic operations are as strong as the IR asks, and no stronger.

use crate::support::*;

/// The mnemonics of a function with this body, without its return.
fn mnemonics(machine: &Machine, body: &str) -> String {
    let ir = format!("define void @f(ptr %p, i32 signext %v) {{\n{body}\nret void\n}}");
    let all = instructions(&machine.compile(&ir, true));
    let each = all[..all.len() - 1].iter().filter_map(|line| line.split([' ', '.']).next());
    Vec::from_iter(each).join(" ")
}

#[test]
fn loads_and_stores_have_only_the_barriers_that_they_need() {
    let cases = [
        (AARCH64, ["ldr", "ldar", "ldar"], ["str", "stlr", "stlr"]),
        (ARMV7, ["ldr", "ldr dmb", "ldr dmb"], ["str", "dmb str", "dmb str dmb"]),
        (RISCV64, ["lw", "lw fence", "fence lw fence"], ["sw", "fence sw", "fence sw fence"]),
        (X86_64, ["movl", "movl", "movl"], ["movl", "movl", "xchgl"]),
    ];
    for (machine, loads, stores) in cases {
        let plain = |text: String| text.replace("c lw", "lw").replace("c sw", "sw");
        for (ordering, expected) in ["monotonic", "acquire", "seq_cst"].into_iter().zip(loads) {
            let body = format!("%x = load atomic i32, ptr %p {ordering}, align 4");
            assert_eq!(plain(mnemonics(&machine, &body)), expected, "{}", machine.triple);
        }
        for (ordering, expected) in ["monotonic", "release", "seq_cst"].into_iter().zip(stores) {
            let body = format!("store atomic i32 %v, ptr %p {ordering}, align 4");
            assert_eq!(plain(mnemonics(&machine, &body)), expected, "{}", machine.triple);
        }
    }
}

#[test]
fn an_exchange_covers_both_of_its_orderings() {
    let cases = [
        ("monotonic monotonic", "ldxr", "stxr", 0),
        ("acquire acquire", "ldaxr", "stxr", 1),
        ("release monotonic", "ldxr", "stlxr", 1),
        ("release acquire", "ldaxr", "stlxr", 2),
        ("monotonic seq_cst", "ldaxr", "stlxr", 2),
    ];
    for (orderings, load, store, barriers) in cases {
        let body = format!("%x = cmpxchg ptr %p, i32 0, i32 %v {orderings}");
        let own = mnemonics(&AARCH64, &body);
        assert!(own.contains(load) && own.contains(store), "{orderings}: {own}");
        assert_eq!(mnemonics(&ARMV7, &body).matches("dmb").count(), barriers, "{orderings}");
    }
}

#[test]
fn a_fence_that_acquires_waits_only_for_loads() {
    let fence = |ordering| {
        instructions(
            &AARCH64.compile(&format!("define void @f() {{ fence {ordering}  ret void }}"), true),
        )
    };
    assert_eq!(fence("acquire"), ["dmb ishld", "ret"]);
    assert_eq!(fence("release"), ["dmb ish", "ret"]);
}

/// Two halves could be torn.
#[test]
fn a_relaxed_access_of_two_words_is_no_ordinary_one() {
    let own = mnemonics(&ARMV7, "%x = load atomic i64, ptr %p monotonic, align 8");
    assert!(own.contains("bl") && !own.contains("ldrd"), "{own}");
}
