//! Groups of attributes, and the lists that give one to a function, its result and each parameter.

use rustc_hash::FxHashMap;

use super::stream::{Block, Fields};
use super::{Result, Translator, block, put, quoted};

/// The attributes that are words, by their numbers from 1.
const NAMES: &str = "\
    align alwaysinline byval inlinehint inreg minsize naked nest noalias nobuiltin \
    nocapture noduplicate noimplicitfloat noinline nonlazybind noredzone noreturn nounwind optsize readnone \
    readonly returned returns_twice signext alignstack ssp sspreq sspstrong sret sanitize_address \
    sanitize_thread sanitize_memory uwtable zeroext builtin cold optnone inalloca nonnull jumptable \
    dereferenceable dereferenceable_or_null convergent safestack argmemonly swiftself swifterror \
    norecurse inaccessiblememonly inaccessiblemem_or_argmemonly \
    allocsize writeonly speculatable strictfp sanitize_hwaddress nocf_check optforfuzzing \
    shadowcallstack speculative_load_hardening immarg \
    willreturn nofree nosync sanitize_memtag preallocated nomerge null_pointer_is_valid noundef byref \
    mustprogress \
    nocallback hot noprofile vscale_range swiftasync nosanitize_coverage elementtype \
    disable_sanitizer_instrumentation nosanitize_bounds allocalign \
    allocptr allockind presplitcoroutine fn_ret_thunk_extern skipprofile memory nofpclass optdebug \
    writable coro_only_destroy_when_complete \
    dead_on_unwind range sanitize_numerical_stability initializes hybrid_patchable sanitize_realtime \
    sanitize_realtime_blocking coro_elide_safe noext nodivergencesource \
    sanitize_type captures dead_on_return sanitize_alloc_token nocreateundeforpoison";

/// What a group is for: the function, its result, or from 1 on a parameter.
pub(super) const OF_FUNCTION: u64 = 0xffff_ffff;
pub(super) const OF_RESULT: u64 = 0;

#[derive(Default)]
pub(super) struct Table {
    /// Each group's text, with a space before each attribute.
    groups: Vec<String>,
    /// The group for each list, counted from 1, and place.
    members: FxHashMap<(u64, u64), usize>,
}

impl Table {
    pub(super) fn get(&self, list: u64, place: u64) -> &str {
        self.members.get(&(list, place)).map_or("", |&group| &self.groups[group])
    }
}

impl Translator<'_> {
    pub(super) fn read_attributes(&mut self, module: &Block) -> Result<()> {
        let names: Vec<&str> = NAMES.split_whitespace().collect();
        let mut groups = FxHashMap::default();
        for record in module.records_in(block::ATTRIBUTE_GROUPS) {
            let mut fields = record.fields();
            let (id, place, mut text) = (fields.next()?, fields.next()?, String::new());
            while !fields.is_empty() {
                self.attribute(&names, &mut fields, &mut text)?;
            }
            if place == OF_FUNCTION {
                put!(self.definitions, "attributes #{id} = {{{text} }}\n");
                text = format!(" #{id}");
            }
            groups.insert(id, (place, self.attributes.groups.len()));
            self.attributes.groups.push(text);
        }
        for (record, list) in module.records_in(block::ATTRIBUTE_LISTS).zip(1..) {
            for id in &record.operands {
                let &(place, group) = groups.get(id).ok_or("a group of attributes is missing")?;
                self.attributes.members.insert((list, place), group);
            }
        }
        Ok(())
    }

    fn attribute(&self, names: &[&str], fields: &mut Fields, out: &mut String) -> Result<()> {
        let form = fields.next()?;
        if form == 3 || form == 4 {
            put!(out, " {}", quoted(fields.terminated()?));
            if form == 4 {
                put!(out, "={}", quoted(fields.terminated()?));
            }
            return Ok(());
        }
        let number = fields.next()?;
        let name = super::at(names, number.wrapping_sub(1)).copied().unwrap_or_default();
        if name.is_empty() {
            put!(out, " number_{number}");
        } else {
            put!(out, " {name}");
        }
        match form {
            0 | 5 => {}
            1 => match (name, fields.next()?) {
                ("align", bytes) => put!(out, " {bytes}"),
                ("alignstack", bytes) => put!(out, "({bytes})"),
                _ => {}
            },
            6 => put!(out, "({})", self.ty(fields.next()?)?),
            7 | 8 => {
                let count = if form == 8 { fields.next()? } else { 1 };
                let bits = fields.next()?;
                for _ in 0..count {
                    fields.skip_range(bits)?;
                }
            }
            _ => return Err("an attribute has an unknown form"),
        }
        Ok(())
    }
}
