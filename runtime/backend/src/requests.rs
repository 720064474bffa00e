//! Refuses what a module asks for as a whole, if the target cannot honour it.

use tdc_ir::{Fault, Linking, Module, Result, Statement};
use tdc_tables::{Op, Tables, is_among};

use crate::{Options, RelocationModel};
use tdc_cpu::Cpu;

pub(crate) fn check_module(module: &Module, tables: &Tables, is_foreign: bool) -> Result<()> {
    let refuse = |what, why: String| Err(Fault::new(module.origin_of(what), why));
    let (settings, name) = (&module.settings, tables.name);
    if (module.pointer, module.big_endian) != (tables.pointer, tables.big_endian) {
        let why = format!("the module's pointer size or byte order is not that of `{name}`");
        return refuse(Statement::DataLayout, why);
    }
    if let Some(abi) = settings.abi.as_deref().filter(|_| !is_foreign) {
        tables.check_abi(abi).or_else(|why| refuse(Statement::Abi, why))?;
    }
    if let Some(model) = &settings.code_model
        && !is_among(model, tables.accepted.code_models)
    {
        return refuse(
            Statement::CodeModel,
            format!("`{name}` does not support the code model `{model}`"),
        );
    }
    if let Some(register) = &settings.guard_register
        && !is_among(register, tables.accepted.thread_registers)
        && tables.intrinsics.iter().all(|own| own.name.strip_prefix("guard.") != Some(register))
    {
        return refuse(
            Statement::Guard,
            format!("`{name}` cannot keep the stack guard beside `{register}`"),
        );
    }
    let is_thread_local = settings.guard_is_thread_local.unwrap_or(tables.thread_guard.is_some());
    if settings.guard_offset.is_some_and(|offset| offset != 0) && !is_thread_local {
        return refuse(
            Statement::Guard,
            "only a thread's stack guard can have an offset".to_owned(),
        );
    }
    Ok(())
}

/// What the code is to be linked into.
pub(crate) fn linking(module: &Module, tables: &Tables, options: &Options) -> Linking {
    let has_offset_table = tables.legal.iter().any(|own| own.signature.op == Op::GotGlobal);
    match (options.relocation_model, module.settings.linking) {
        (Some(RelocationModel::Static), _) => Linking::Static,
        (Some(RelocationModel::Scattered), _) => Linking::Scattered,
        (Some(_), Linking::Static) => Linking::Library,
        // clang writes this flag unasked, and such a target's executables have fixed addresses.
        (None, Linking::Executable) if !has_offset_table => Linking::Static,
        (_, linking) => linking,
    }
}

pub(crate) fn check_linking(cpu: &Cpu, linking: Linking) -> Result<(), String> {
    if cpu.addressing.linking != linking {
        return Err("the target has no position-independent code for this processor".to_owned());
    }
    Ok(())
}
