//! The container: nested blocks of records, each a code and a list of numbers.
//!
//! The `llvm-bitcode` crate reads this too, but aborts on some damaged files, and refuses the fields
//! of no width that LLVM writes for small modules.

use rustc_hash::FxHashMap;

use super::{Result, block};

pub(super) const MAGIC: &[u8] = b"BC\xc0\xde";
/// Starts a header of five words, of which the third and fourth give the place of the stream.
pub(super) const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";

const MAX_NESTING: u32 = 8;
/// A field of an abbreviation may take no bits, so the size of the file does not bound their number.
const MAX_OPERANDS_PER_BYTE: usize = 64;
const CUT_SHORT: &str = "it is cut short";

pub(super) struct Block<'a> {
    pub(super) kind: u64,
    pub(super) items: Vec<Item<'a>>,
}

pub(super) enum Item<'a> {
    Block(Block<'a>),
    Record(Record<'a>),
}

pub(super) struct Record<'a> {
    pub(super) code: u64,
    pub(super) operands: Vec<u64>,
    pub(super) blob: &'a [u8],
}

/// The operands of a record that have yet to be read.
#[derive(Clone)]
pub(super) struct Fields<'r>(&'r [u64]);

/// How an abbreviation has one operand.
#[derive(Clone, Copy)]
enum Encoding {
    Literal(u64),
    Fixed(u32),
    /// Chunks of this many bits, whose top bit says that more follow.
    Variable(u32),
    /// One of 64 characters.
    Letter,
    /// A length, and that many operands in the next encoding.
    Array,
    Blob,
}

type Abbreviation = Vec<Encoding>;

struct Reader<'a> {
    bytes: &'a [u8],
    /// In bits.
    at: usize,
    operands_left: usize,
    /// The abbreviations with which each kind of block starts.
    shared: FxHashMap<u64, Vec<Abbreviation>>,
}

/// The top-level blocks, as those of one outer block.
pub(super) fn read(mut bytes: &[u8]) -> Result<Block<'_>> {
    let reader = |bytes, at| Reader { bytes, at, operands_left: 0, shared: FxHashMap::default() };
    if bytes.starts_with(WRAPPER_MAGIC) {
        let mut header = reader(bytes, 64);
        let (start, size) = (header.fixed(32)? as usize, header.fixed(32)? as usize);
        bytes = bytes.get(start..).and_then(|rest| rest.get(..size)).ok_or(CUT_SHORT)?;
    }
    if !bytes.starts_with(MAGIC) {
        return Err("it does not start as bitcode does");
    }
    let mut reader = reader(bytes, 32);
    reader.operands_left = bytes.len().saturating_mul(MAX_OPERANDS_PER_BYTE);
    let mut items = Vec::new();
    // Some archivers pad a member, and no block is as short as two words.
    while reader.at / 8 + 8 < bytes.len() && reader.fixed(2)? == 1 {
        items.push(Item::Block(reader.block(0)?));
    }
    Ok(Block { kind: u64::MAX, items })
}

impl<'a> Reader<'a> {
    /// At most 32 bits.
    fn fixed(&mut self, width: u32) -> Result<u64> {
        if self.at + width as usize > 8 * self.bytes.len() {
            return Err(CUT_SHORT);
        }
        let (rest, mut word) = (&self.bytes[self.at / 8..], [0; 8]);
        match rest.first_chunk() {
            Some(chunk) => word = *chunk,
            None => word[..rest.len()].copy_from_slice(rest),
        }
        let value = u64::from_le_bytes(word) >> (self.at % 8);
        self.at += width as usize;
        Ok(value & ((1 << width) - 1))
    }

    fn variable(&mut self, width: u32) -> Result<u64> {
        let (more, mut value) = (1 << (width - 1), 0);
        for shift in (0..64).step_by(width as usize - 1) {
            let chunk = self.fixed(width)?;
            value |= (chunk & !more) << shift;
            if chunk & more == 0 {
                return Ok(value);
            }
        }
        Err("a number has more than 64 bits")
    }

    fn align(&mut self) {
        self.at = self.at.next_multiple_of(32);
    }

    /// A number of operands, which are taken from what the file may have in all.
    fn count(&mut self, count: u64) -> Result<usize> {
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        self.operands_left = self.operands_left.checked_sub(count).ok_or("a record is too long")?;
        Ok(count)
    }

    fn block(&mut self, depth: u32) -> Result<Block<'a>> {
        let (kind, width) = (self.variable(8)?, self.variable(4)?);
        if depth == MAX_NESTING || !(2..=32).contains(&width) {
            return Err("the header of a block is malformed");
        }
        self.align();
        let _length = self.fixed(32)?;
        let mut abbreviations = self.shared.get(&kind).cloned().unwrap_or_default();
        self.count(abbreviations.iter().map(|own| own.len() as u64).sum())?;
        let mut items = Vec::new();
        // In the block of information: the kind of block that the next abbreviations are for.
        let mut subject = None;
        loop {
            match self.fixed(width as u32)? {
                0 => break,
                1 => items.push(Item::Block(self.block(depth + 1)?)),
                2 => {
                    let abbreviation = self.abbreviation()?;
                    match subject {
                        Some(other) => self.shared.entry(other).or_default().push(abbreviation),
                        None => abbreviations.push(abbreviation),
                    }
                }
                3 => {
                    let record = self.plain_record()?;
                    if kind == block::INFORMATION && record.code == 1 {
                        subject = Some(record.fields().next()?);
                    }
                    items.push(Item::Record(record));
                }
                id => items.push(Item::Record(self.record(super::at(&abbreviations, id - 4)?)?)),
            }
        }
        self.align();
        Ok(Block { kind, items })
    }

    fn abbreviation(&mut self) -> Result<Abbreviation> {
        let mut encodings = Vec::new();
        for _ in 0..self.variable(5)? {
            if self.fixed(1)? == 1 {
                encodings.push(Encoding::Literal(self.variable(8)?));
                continue;
            }
            encodings.push(match self.fixed(3)? {
                kind @ (1 | 2) => match (kind, self.variable(5)?) {
                    (_, 0) => Encoding::Literal(0),
                    (1, width @ ..=32) => Encoding::Fixed(width as u32),
                    (_, width @ 2..=32) => Encoding::Variable(width as u32),
                    _ => return Err("a field has an impossible width"),
                },
                3 => Encoding::Array,
                4 => Encoding::Letter,
                5 => Encoding::Blob,
                _ => return Err("an abbreviation is malformed"),
            });
        }
        Ok(encodings)
    }

    fn plain_record(&mut self) -> Result<Record<'a>> {
        let (code, mut operands) = (self.variable(6)?, Vec::new());
        for _ in 0..self.variable(6)? {
            operands.push(self.variable(6)?);
        }
        Ok(Record { code, operands, blob: &[] })
    }

    fn record(&mut self, abbreviation: &[Encoding]) -> Result<Record<'a>> {
        let (&first, mut rest) = abbreviation.split_first().ok_or("an abbreviation is empty")?;
        let operands = Vec::with_capacity(self.count(rest.len() as u64)?);
        let mut record = Record { code: self.scalar(first)?, operands, blob: &[] };
        loop {
            match *rest {
                [] => break,
                [Encoding::Array, element] => {
                    let length = self.variable(6)?;
                    for _ in 0..self.count(length)? {
                        record.operands.push(self.scalar(element)?);
                    }
                    break;
                }
                [Encoding::Blob] => {
                    let length = self.variable(6)? as usize;
                    self.align();
                    let rest = self.bytes.get(self.at / 8..).ok_or(CUT_SHORT)?;
                    record.blob = rest.get(..length).ok_or(CUT_SHORT)?;
                    self.at += 8 * length;
                    self.align();
                    break;
                }
                [encoding, ..] => record.operands.push(self.scalar(encoding)?),
            }
            rest = &rest[1..];
        }
        Ok(record)
    }

    fn scalar(&mut self, encoding: Encoding) -> Result<u64> {
        const LETTERS: &[u8; 64] =
            b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
        match encoding {
            Encoding::Literal(value) => Ok(value),
            Encoding::Fixed(width) => self.fixed(width),
            Encoding::Variable(width) => self.variable(width),
            Encoding::Letter => Ok(LETTERS[self.fixed(6)? as usize].into()),
            Encoding::Array | Encoding::Blob => Err("an abbreviation is malformed"),
        }
    }
}

/// The strings of a record of metadata, whose blob has their lengths and then their bytes.
pub(super) fn strings<'a>(record: &Record<'a>) -> Result<Vec<&'a [u8]>> {
    let mut fields = record.fields();
    let (count, start) = (fields.next()?, fields.next()? as usize);
    let (bytes, mut text) = record.blob.split_at_checked(start).ok_or(CUT_SHORT)?;
    let mut lengths = Reader { bytes, at: 0, operands_left: 0, shared: FxHashMap::default() };
    let mut strings = Vec::new();
    for _ in 0..count {
        strings.push(text.split_off(..lengths.variable(6)? as usize).ok_or(CUT_SHORT)?);
    }
    Ok(strings)
}

impl Record<'_> {
    pub(super) fn fields(&self) -> Fields<'_> {
        Fields(&self.operands)
    }

    /// Later versions add operands at the end, where 0 means what leaving them out did.
    pub(super) fn field(&self, index: usize) -> u64 {
        self.operands.get(index).copied().unwrap_or(0)
    }
}

impl<'r> Fields<'r> {
    pub(super) fn next(&mut self) -> Result<u64> {
        Ok(self.take(1)?[0])
    }

    /// The next operand, or 0 at the end.
    pub(super) fn optional(&mut self) -> u64 {
        self.next().unwrap_or(0)
    }

    pub(super) fn take(&mut self, count: u64) -> Result<&'r [u64]> {
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        self.0.split_off(..count).ok_or("a record lacks operands")
    }

    pub(super) fn rest(&self) -> &'r [u64] {
        self.0
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The operands before the next 0, which is passed over.
    pub(super) fn terminated(&mut self) -> Result<&'r [u64]> {
        let text = self.take(self.0.iter().take_while(|&&byte| byte != 0).count() as u64)?;
        self.next()?;
        Ok(text)
    }

    /// Passes over the two ends of a range of integers of this width.
    pub(super) fn skip_range(&mut self, bits: u64) -> Result<()> {
        let words = if bits > 64 { self.next()? } else { 1 << 32 | 1 };
        self.take((words >> 32) + (words & 0xffff_ffff)).map(drop)
    }
}
