//! Chooses registers, numbers and memory so that an instruction's addresses are those of its case.
//!
//! An address is nearly always a sum in which some input counts once, or a power of two times. So the
//! step by which an input moves it tells what that input must be.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use tdc_sim::{Inputs, Node, Term, Terms, Values};
use tdc_tables::*;

use super::cases::{Number, Reason};
use super::program::{CASE_BYTES, CONSTANTS, Site};
use super::state::WINDOW;
use crate::noise::Noise;

const ROUNDS: usize = 8;

/// `when` that holds, a term must be in one of some places, and a multiple of `alignment`.
pub(super) struct Aim {
    pub(super) when: Term,
    pub(super) term: Term,
    pub(super) places: Vec<RangeInclusive<u64>>,
    pub(super) alignment: u64,
}

/// All that a case starts with.
pub(super) struct World {
    tables: &'static Tables,
    pub(super) site: Site,
    inputs: FxHashMap<Term, u128>,
    pub(super) window: Vec<u8>,
    pub(super) constants: Vec<u8>,
    pub(super) reads_constants: bool,
    values: Values,
}

impl Inputs for World {
    fn input(&mut self, term: Term) -> u128 {
        self.get(term)
    }

    fn load(&mut self, address: u64, bits: u32) -> u128 {
        let tables = self.tables;
        self.memory(address, bits).map_or(0, |bytes| tables.read(bytes))
    }

    fn is_among(&self, _: i64, _: OperandId) -> bool {
        true
    }
}

impl World {
    pub(super) fn new(tables: &'static Tables, site: Site, noise: &mut Noise) -> World {
        let mut bytes = |count: usize| {
            Vec::from_iter((0..count / 8).flat_map(|_| (noise.integer(64) as u64).to_le_bytes()))
        };
        let (window, constants) = (bytes(WINDOW), bytes((CASE_BYTES - CONSTANTS) as usize));
        World {
            tables,
            site,
            inputs: FxHashMap::default(),
            window,
            constants,
            reads_constants: false,
            values: Values::default(),
        }
    }

    pub(super) fn get(&self, input: Term) -> u128 {
        self.inputs.get(&input).copied().unwrap_or(0)
    }

    pub(super) fn set(&mut self, input: Term, value: u128) {
        self.inputs.insert(input, value);
    }

    pub(super) fn value(&mut self, terms: &Terms, term: Term) -> u128 {
        if let Some(constant) = terms.value(term) {
            return constant;
        }
        let mut values = std::mem::take(&mut self.values);
        values.compute(terms, &terms.reachable(&[term]), self);
        self.values = values;
        self.values[term]
    }

    fn memory(&mut self, address: u64, bits: u32) -> Option<&mut [u8]> {
        let within = |start: u64| {
            usize::try_from(address.wrapping_sub(start)).ok().filter(|&offset| offset < WINDOW)
        };
        if let Some(offset) = within(self.site.window) {
            return self.window.get_mut(offset..offset + bits as usize / 8);
        }
        let offset = within(self.site.code + CONSTANTS)?;
        self.reads_constants = true;
        self.constants.get_mut(offset..offset + bits as usize / 8)
    }

    fn is_met(&mut self, terms: &Terms, aim: &Aim) -> bool {
        let value = self.value(terms, aim.term) as u64;
        self.value(terms, aim.when) == 0
            || value.is_multiple_of(aim.alignment)
                && aim.places.iter().any(|place| place.contains(&value))
    }

    pub(super) fn aim(
        &mut self,
        terms: &Terms,
        aims: &[Aim],
        numbers: &[Number],
        noise: &mut Noise,
    ) -> Result<(), Reason> {
        for _ in 0..ROUNDS + aims.len() {
            let Some(missed) = aims.iter().find(|aim| !self.is_met(terms, aim)) else {
                return Ok(());
            };
            // Registers come first, so that numbers keep the values that they were drawn with.
            let is_free =
                |term: &Term| matches!(terms.node(*term), Node::Input(_) | Node::Load { .. });
            let mut free: Vec<Term> =
                terms.reachable(&[missed.term]).into_iter().filter(is_free).collect();
            free.sort_by_cached_key(|&term| {
                (numbers.iter().any(|own| own.input == term), noise.draw())
            });
            let is_aimed = free.iter().any(|&input| {
                let number = numbers.iter().find(|own| own.input == input);
                missed
                    .places
                    .iter()
                    .any(|place| self.solve(terms, missed, place, input, number, noise))
            });
            // Another may be too large for any one to make up for.
            if let Some(input) = noise
                .pick(&free)
                .filter(|&input| !is_aimed && numbers.iter().all(|own| own.input != input))
            {
                self.put(terms, input, 4 * noise.below(4) as u128);
            }
        }
        Err("it cannot reach the memory or the landing of a case")
    }

    /// Gives `input` a value that meets the aim, if that can be found.
    fn solve(
        &mut self,
        terms: &Terms,
        aim: &Aim,
        place: &RangeInclusive<u64>,
        input: Term,
        number: Option<&Number>,
        noise: &mut Noise,
    ) -> bool {
        let (old, bits) = (self.value(terms, input), terms.bits(aim.term));
        let middle = (place.start() + (place.end() - place.start()) / 2) & !15;
        let wanted = (middle + 16 * noise.below(2) as u64 * u64::from(middle + 32 < *place.end()))
            .max(*place.start());
        let mut with = |value| {
            self.put(terms, input, value);
            self.value(terms, aim.term)
        };
        // The address may be any word of a wider input, as when a return loads a whole record.
        let (at_zero, mut words) = (with(0), (0..terms.bits(input)).step_by(bits as usize));
        let lowest = words.find(|lowest| with(4 << lowest) != at_zero).unwrap_or(0);
        let at_step = with(4 << lowest);
        let (slope, needed) = (
            signed(at_step.wrapping_sub(at_zero), bits) / 4,
            signed(u128::from(wanted).wrapping_sub(at_zero), bits),
        );
        let value = needed.checked_div(slope).unwrap_or(0);
        let range = number.and_then(|own| {
            own.range
                .or(self.tables[own.ty].range().filter(|_| self.tables[own.ty].distance.is_none()))
        });
        self.put(terms, input, (value as u128) << lowest);
        let is_solved = range.is_none_or(|range| range.fits(value as i64))
            && self.is_met(terms, aim)
            && self.is_in_reach(number, value);
        if !is_solved {
            self.put(terms, input, old);
        }
        is_solved
    }

    fn is_in_reach(&self, number: Option<&Number>, address: i128) -> bool {
        let distance = number.and_then(|own| self.tables[own.ty].distance);
        distance
            .is_none_or(|own| address - i128::from(self.site.code) < own.range.bounds().1.into())
    }

    /// Sets an input, or the memory that a load reads.
    fn put(&mut self, terms: &Terms, input: Term, value: u128) {
        let (tables, bits) = (self.tables, terms.bits(input));
        let Node::Load { address, .. } = terms.node(input) else {
            return self.set(input, value & ones(bits));
        };
        let address = self.value(terms, address) as u64;
        for (old, new) in self
            .memory(address, bits)
            .into_iter()
            .flatten()
            .zip(tables.bytes(value, bits as usize / 8))
        {
            *old = new;
        }
    }
}
