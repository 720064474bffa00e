//! Uses enough of `std` to bring in most of what rustc writes. `run` compiles it with tdc.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::{cell::Cell, panic, thread};

static DROPPED: AtomicUsize = AtomicUsize::new(0);
thread_local!(static OWN: Cell<u64> = const { Cell::new(1) });

struct Counted(usize);

impl Drop for Counted {
    fn drop(&mut self) {
        DROPPED.fetch_add(self.0, Ordering::SeqCst);
    }
}

fn dive(depth: usize) -> u32 {
    let _held = Counted(depth);
    if depth == 0 { panic!("bottom at {}", black_box(7)) } else { dive(depth - 1) + 1 }
}

fn main() {
    let words = black_box("the quick brown fox jumps over the lazy dog the end größe");
    let mut counts = HashMap::new();
    words
        .split(' ')
        .cycle()
        .take(1000)
        .for_each(|word| *counts.entry(word.to_uppercase()).or_insert(0u32) += 1);
    println!("{:?}", counts.into_iter().collect::<BTreeMap<_, _>>());

    let mut queue: VecDeque<i64> = (0..black_box(500i64)).map(|n| n * n % 97 - 40).collect();
    queue.rotate_left(123);
    queue.make_contiguous().sort_by_key(|n| n.abs());
    println!(
        "{:+06} {:#x} {:>12.5e} {}",
        queue[250],
        queue[499],
        black_box(2f64).sqrt(),
        black_box(0.1f32) * 3.0
    );

    let big = black_box(3u128).pow(77);
    println!("{big} {} {:?} {}", big % 1_000_000_007, big.checked_mul(big), (big as f64).ln());
    println!(
        "{:?}",
        "-170141183460469231731687303715884105728".parse::<i128>().map(|n| n / black_box(-7))
    );

    let (total, (sender, receiver)) = (Arc::new(Mutex::new(0)), mpsc::channel());
    let spawn = |id: u64| {
        let (total, sender) = (total.clone(), sender.clone());
        thread::spawn(move || {
            for n in 0..1000 {
                OWN.set(OWN.get().wrapping_mul(31) + id);
                *total.lock().unwrap() += n * id;
            }
            sender.send(OWN.get()).unwrap();
        })
    };
    let threads: Vec<_> = (1..=4).map(spawn).collect();
    threads.into_iter().for_each(|thread| thread.join().unwrap());
    println!("{} {}", total.lock().unwrap(), receiver.try_iter().fold(0, |all, own| all ^ own));

    panic::set_hook(Box::new(|_| {}));
    let caught = panic::catch_unwind(|| dive(black_box(10))).unwrap_err();
    println!("{:?} {}", caught.downcast_ref::<String>(), DROPPED.load(Ordering::SeqCst));
}
