//! Long, seeded sweeps of changes to the shipped descriptions. `COUNT` in the environment sets
//! their size.

mod changes;
mod deletions;
mod differences;
mod mutations;

use std::ops::Range;

use crate::edits::Edited;
use crate::probe::PROBED;
use crate::support::*;

struct Change {
    file: String,
    place: Range<usize>,
    text: String,
}

/// Runs `test` with the change made.
fn with<T>(edited: &Edited, change: &Change, test: impl FnOnce() -> T) -> (T, String) {
    let (old, Change { file, place, text }) = (edited.read(&change.file), change);
    edited.write(file, &[&old[..place.start], text, &old[place.end..]].concat());
    let result = test();
    edited.write(file, &old);
    (
        result,
        format!(
            "{file}:{}: `{}` to `{text}`",
            old[..place.end].lines().count(),
            &old[place.clone()]
        ),
    )
}

fn machines(name: &str) -> impl Iterator<Item = Machine> {
    PROBED.into_iter().filter(move |machine| machine.triple.starts_with(name))
}

macro_rules! sweeps {
    ($($name:ident: $root:literal,)*) => {$(
        mod $name {
            #[test]
            #[ignore = "a long sweep"]
            fn mutations() {
                super::mutations::mutate(stringify!($name), $root);
            }

            #[test]
            #[ignore = "a long sweep"]
            fn deletions() {
                super::deletions::delete(stringify!($name), $root);
            }
        }
    )*};
}

sweeps! {
    aarch64: "../targets/aarch64/AArch64.td",
    arm: "../targets/arm/Arm.td",
    hexagon: "../targets/hexagon/Hexagon.td",
    m68k: "../targets/m68k/M68k.td",
    riscv64: "riscv64/RiscV.td",
}
