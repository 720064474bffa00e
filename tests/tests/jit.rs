//! Code that is compiled into the test's own process, and called there.

use std::mem::transmute;

use pocket::session::Session;
use tdc_runtime::jit::Jit;

use crate::support::*;

fn jit() -> Jit {
    Jit::with_options(targets(), verifying()).unwrap()
}

fn call(jit: &Jit, name: &str, argument: i64) -> i64 {
    unsafe {
        transmute::<*const (), extern "C" fn(i64) -> i64>(jit.address(name).unwrap())(argument)
    }
}

const COUNTER: &str = r#"
@count = global i64 5
@steps = internal constant [2 x ptr] [ptr @twice, ptr @next]
@zeros = common global [9000 x i64] zeroinitializer
@base = external dso_local global i64
declare dso_local i64 @twice(i64)
declare extern_weak void @absent()
define internal i64 @next(i64 %x) {
  %y = add i64 %x, 1
  ret i64 %y
}
define i64 @step(i64 %which) {
  %place = getelementptr ptr, ptr @steps, i64 %which
  %step = load ptr, ptr %place
  %old = load i64, ptr @count
  %new = call i64 %step(i64 %old)
  store i64 %new, ptr @count
  %last = load i64, ptr getelementptr (i64, ptr @zeros, i64 8999)
  %none = add i64 %last, ptrtoint (ptr @absent to i64)
  %base = load i64, ptr @base
  %more = add i64 %base, %none
  %sum = add i64 %new, %more
  %result = tail call i64 @twice(i64 %sum)
  ret i64 %result
}"#;

fn with_counter() -> Jit {
    static BASE: i64 = 100;
    extern "C" fn twice(x: i64) -> i64 {
        2 * x
    }
    let mut jit = jit();
    jit.define("twice", twice as *const ());
    jit.define("base", (&raw const BASE).cast());
    jit.add_ir(COUNTER).unwrap();
    jit
}

#[test]
fn code_reaches_its_own_data_and_the_callers_symbols() {
    let mut jit = with_counter();
    assert_eq!([0, 1, 0].map(|which| call(&jit, "step", which)), [220, 222, 244]);
    assert_eq!(jit.address("next"), None);
    let later = "@count = external global i64
        define i64 @step(i64 %x) { %y = load i64, ptr @count\n ret i64 %y }";
    jit.add_ir(later).unwrap();
    assert_eq!(call(&jit, "step", 0), 22);
}

#[test]
fn no_page_is_both_writable_and_executable() {
    let mut jit = with_counter();
    jit.add_ir("@fixed = constant ptr @fixed").unwrap();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let permissions = |name| {
        let address = jit.address(name).unwrap().addr();
        let has_it = |line: &&str| {
            let mut ends =
                line.split(['-', ' ']).map(|own| usize::from_str_radix(own, 16).unwrap());
            (ends.next().unwrap()..ends.next().unwrap()).contains(&address)
        };
        maps.lines().find(has_it).unwrap().split(' ').nth(1).unwrap()
    };
    assert_eq!(["step", "fixed", "count"].map(permissions), ["r-xp", "r--p", "rw-p"]);
}

#[test]
fn what_cannot_be_loaded_is_refused_and_leaves_nothing() {
    let cases = [
        ("declare void @g()\ndefine void @f() { call void @g()\n ret void }", "nothing defines `g`"),
        ("@f = thread_local global i32 1", "thread-local"),
        ("@f = global i32 1, align 1048576", "more than a page"),
        ("target triple = \"m68k-linux-gnu\"\n@f = global i32 1", "m68k"),
        (
            "@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @f, ptr null}]
             define void @f() { ret void }",
            "constructors",
        ),
    ];
    for (ir, expected) in cases {
        let mut jit = jit();
        let error = jit.add_ir(ir).unwrap_err().to_string();
        assert!(error.contains(expected) && jit.address("f").is_none(), "{error}");
    }
}

#[test]
fn the_example_language_answers_entry_by_entry() {
    let mut session = Session::new().unwrap();
    let mut enter = |text: &str| unsafe { session.enter(text) };
    assert_eq!(enter(&read("../examples/pocket/primes.pocket")), Ok(None));
    assert_eq!(enter("fibonacci(20) + is_prime(97) # a comment\r\n"), Ok(Some(6766)));
    assert!(enter("fn broken() { return missing(); }").unwrap_err().contains("no such function"));
    assert!(enter("broken()").is_err());
    assert_eq!(enter("fn is_prime(a, b) { return a - b; }"), Ok(None));
    assert_eq!(enter("is_prime(fibonacci(10), 60)"), Ok(Some(-5)));
    assert_eq!(enter("let x = 1; while x < 9 { x = x * 2; }"), Ok(None));
}
