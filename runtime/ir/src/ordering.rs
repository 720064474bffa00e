//! How an atomic operation orders the accesses around it.

crate::data! {
    /// C's `memory_order`.
    pub enum Ordering {
        Relaxed,
        Acquire,
        Release,
        AcquireRelease,
        Sequential,
    }
}

impl Ordering {
    /// From the weakest to the strongest, each with its name in C.
    pub const ALL: [(Ordering, &str); 5] = [
        (Ordering::Relaxed, "relaxed"),
        (Ordering::Acquire, "acquire"),
        (Ordering::Release, "release"),
        (Ordering::AcquireRelease, "acq_rel"),
        (Ordering::Sequential, "seq_cst"),
    ];

    pub fn named(name: &str) -> Option<Ordering> {
        Ordering::ALL.iter().find(|own| own.1 == name).map(|own| own.0)
    }

    /// Whether it promises all that `other` does.
    pub fn covers(self, other: Ordering) -> bool {
        self as u8 >= other as u8 && (self, other) != (Ordering::Release, Ordering::Acquire)
    }

    /// The weakest that covers both.
    pub fn join(self, other: Ordering) -> Ordering {
        let mut all = Ordering::ALL.iter().map(|own| own.0);
        all.find(|own| own.covers(self) && own.covers(other)).unwrap_or(Ordering::Sequential)
    }
}
