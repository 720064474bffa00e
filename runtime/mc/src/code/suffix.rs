//! The suffix of a packet, which is stored as marks in the words of its other instructions.

use tdc_tables::Tables;

/// Marks those of `marks` that are among `bytes`, which are `offset` bytes into their packet.
pub(super) fn mark(tables: &Tables, bytes: &mut [u8], offset: usize, marks: u8) {
    let Some(rules) = tables.packets else { return };
    rewrite(tables, bytes, offset, marks, [rules.continued, rules.marked]);
}

/// Takes the marks out again, and says which there were.
pub(super) fn unmark(tables: &Tables, bytes: &mut [u8], offset: usize) -> u8 {
    let Some(rules) = tables.packets else { return 0 };
    let possible = rules.suffixes.iter().fold(0, |all, own| all | own.marks);
    rewrite(tables, bytes, offset, possible, [rules.marked, rules.continued])
}

/// Those of `marks` that are within the first `size` bytes of a packet.
pub(super) fn within(tables: &Tables, marks: u8, size: usize) -> u8 {
    let word = tables.suffixes().first().map_or(1, |own| own.word(tables));
    marks & !u8::MAX.unbounded_shl((size / word) as u32)
}

fn rewrite(
    tables: &Tables,
    bytes: &mut [u8],
    offset: usize,
    words: u8,
    [old, new]: [u32; 2],
) -> u8 {
    let (Some(rules), [first, ..]) = (tables.packets, tables.suffixes()) else { return 0 };
    let (size, mut changed) = (first.word(tables), 0);
    for (place, word) in (offset / size..8).zip(bytes.chunks_exact_mut(size)) {
        let bits = tables.read(word) as u32;
        if words >> place & 1 == 1 && bits & rules.end_mask == old {
            let bits = bits & !rules.end_mask | new;
            let each = tdc_tables::in_order(bits.into(), size, tables.big_endian);
            word.iter_mut().zip(each).for_each(|(byte, new)| *byte = new);
            changed |= 1 << place;
        }
    }
    changed
}
