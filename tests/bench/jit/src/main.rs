//! Prints, for each program, tdc's time to compile and to run it as ratios to Cranelift's.
//!
//! Compiling counts all from the source to a function that can be called, on one thread.

mod cranelift;

use std::time::Instant;

use tdc_runtime::Options;
use tdc_runtime::jit::Jit;

const PROGRAMS: [(&str, &str); 5] = [
    ("calendar", include_str!("../programs/calendar.pocket")),
    ("digits", include_str!("../programs/digits.pocket")),
    ("primes", include_str!("../programs/primes.pocket")),
    ("recursion", include_str!("../programs/recursion.pocket")),
    ("sets", include_str!("../programs/sets.pocket")),
];

fn with_tdc(source: &str) -> (Jit, *const ()) {
    let mut options = Options::default();
    options.threads = 1;
    let mut jit = Jit::with_options(tdc_targets::ALL, options).expect("tdc has the host's CPU");
    let module = pocket::translate(source, jit.target()).expect("the program is valid");
    jit.add_module(&module).expect("the program compiles");
    let entry = jit.address("main").expect("the program has a `main`");
    (jit, entry)
}

/// The least of several times, and the last result.
fn timed<T>(rounds: usize, work: impl Fn() -> T) -> (f64, T) {
    let (mut least, mut last) = (f64::MAX, None);
    for _ in 0..rounds {
        let start = Instant::now();
        let result = work();
        (least, last) = (least.min(start.elapsed().as_secs_f64()), Some(result));
    }
    (least, last.expect("there is a round"))
}

fn run(entry: *const ()) -> (f64, i64) {
    // SAFETY: each program's `main` has this signature, and only computes.
    let main = unsafe { std::mem::transmute::<*const (), extern "C" fn() -> i64>(entry) };
    timed(5, || main())
}

fn main() {
    let mut logs = [0.0; 2];
    for (name, source) in PROGRAMS {
        let (ours, (_jit, our_entry)) = timed(200, || with_tdc(source));
        let (theirs, (_module, their_entry)) = timed(200, || cranelift::compile(source));
        let (our_run, their_run) = (run(our_entry), run(their_entry));
        assert_eq!(our_run.1, their_run.1, "`{name}` has another result");
        let ratios = [ours / theirs, our_run.0 / their_run.0];
        println!("{name:12} compiles in {:.2}, runs in {:.2}", ratios[0], ratios[1]);
        logs = [0, 1].map(|index| logs[index] + ratios[index].ln());
    }
    let [compile, run] = logs.map(|sum| (sum / PROGRAMS.len() as f64).exp());
    println!("{:12} compiles in {compile:.2}, runs in {run:.2}", "mean");
}
