//! The scheduler saves cycles, as LLVM's own model of the processor counts them.

use std::fs;
use std::process::Command;

use crate::support::*;

/// Each is repeated four times, with `N` for the round and `M` for the next.
const KERNELS: [(&str, &str, &str); 5] = [
    (
        "dot product",
        "i32",
        "%a.N = load i32, ptr %p.N\n%b.N = load i32, ptr %q.N\n%c.N = mul i32 %a.N, %b.N\n%d.N = lshr i32 %c.N, 3\n%s.M = add i32 %s.N, %d.N",
    ),
    (
        "sum of squares",
        "double",
        "%a.N = load double, ptr %p.N\n%b.N = fmul double %a.N, %a.N\n%s.M = fadd double %s.N, %b.N",
    ),
    (
        "hash",
        "i64",
        "%a.N = load i64, ptr %p.N\n%b.N = mul i64 %a.N, %s.0\n%c.N = lshr i64 %b.N, 29\n%d.N = xor i64 %c.N, %b.N\n%s.M = add i64 %s.N, %d.N",
    ),
    (
        "indirect sum",
        "i64",
        "%a.N = load ptr, ptr %p.N\n%b.N = load i64, ptr %a.N\n%s.M = xor i64 %s.N, %b.N",
    ),
    (
        "conversion",
        "float",
        "%a.N = load i16, ptr %p.N\n%b.N = sitofp i16 %a.N to float\n%c.N = fmul float %b.N, %s.0\n%s.M = fadd float %s.N, %c.N",
    ),
];

fn cycles(ty: &str, step: &str, disabled: &[&str]) -> u32 {
    let mut ir = format!("define {ty} @f(ptr %p, ptr %q, {ty} %s.0) {{\n");
    for round in 0..4 {
        let addresses = format!(
            "%p.N = getelementptr i64, ptr %p, i64 {0}\n%q.N = getelementptr i64, ptr %q, i64 {0}\n",
            3 * round
        );
        ir += &(addresses + step + "\n")
            .replace(".N", &format!(".{round}"))
            .replace(".M", &format!(".{}", round + 1));
    }
    let mut options = Machine { cpu: "cortex-a53", ..AARCH64 }.options(true);
    options.disabled = disabled.iter().map(|&name| name.to_owned()).collect();
    let mut lines =
        instructions(&compile_with(targets(), &format!("{ir}ret {ty} %s.4\n}}"), &options));
    assert_eq!(lines.pop().unwrap(), "ret");
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, lines.join("\n")).unwrap();
    let report = output(
        Command::new("llvm-mca-22")
            .args(["-mtriple=aarch64", "-mcpu=cortex-a53", "-iterations=1"])
            .arg(file.path()),
    );
    report
        .lines()
        .find_map(|line| line.strip_prefix("Total Cycles:"))
        .unwrap()
        .trim()
        .parse()
        .unwrap()
}

#[test]
fn scheduling_saves_cycles_on_a_cortex_a53() {
    for (name, ty, step) in KERNELS {
        let (with, without) = (cycles(ty, step, &[]), cycles(ty, step, &["schedule"]));
        println!("{name}: {with} cycles, and {without} without the scheduler");
        assert!(with < without, "{name}");
    }
}
