//! `tdc run`: runs a program in the simulator, and says why it stopped.

mod gdb;
mod host;
mod symbols;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use tdc_runtime::simulate::{Cost, Machine, Report, Stop};
use tdc_runtime::{FileType, Memory, Options, Target};

use crate::arguments::Run;
use crate::files;
use host::System;
use symbols::Symbols;

/// The status when the program does not come to its own end. `timeout` and `env` use it likewise.
pub(crate) const FAILURE: u8 = 125;

/// Gives the program's status.
pub(crate) fn run(targets: &[&'static Target], arguments: &Run) -> Result<u8, String> {
    let (bytes, name) = (
        executable(targets, &arguments.program, arguments.common.options())?,
        files::display_name(&arguments.program),
    );
    let loaded =
        tdc_runtime::simulate::load(targets, &bytes, &arguments.common.options(), &arguments.ram);
    let mut machine = loaded.map_err(|why| format!("{name}: error: {why}"))?;
    if let Some(address) = arguments.console {
        machine.add_console(address);
    }
    if arguments.stats {
        machine.start_profile();
    }
    let symbols = Symbols::new(&bytes, machine.tables());
    let mut host = System::new(arguments.files.as_deref(), arguments.gdb.as_deref() == Some("-"))?;
    let limit = arguments.max_steps.unwrap_or(u64::MAX);

    let mut ending = Ok(Stop::Paused);
    let mut simulate = |report: &mut dyn Write| {
        ending = match &arguments.gdb {
            Some(port) => gdb::serve(&mut machine, &mut host, port),
            None if arguments.trace => Ok(trace(&mut machine, &mut host, limit, &symbols, report)?),
            None => Ok(host.run(&mut machine, limit)),
        };
        host.flush();
        if arguments.stats { statistics(&machine, &symbols, report) } else { Ok(()) }
    };
    match &arguments.common.output {
        Some(path) => tdc_output::write(path, tdc_output::Kind::Data, simulate)?,
        None => {
            let mut report = io::BufWriter::new(io::stderr());
            let written = simulate(&mut report).and_then(|()| report.flush());
            written.map_err(|why| format!("error: cannot write to standard error: {why}"))?;
        }
    }
    host.finish()?;
    let why = match ending? {
        Stop::Exited(status) => return Ok(status),
        Stop::Fault(fault) => fault.to_string(),
        _ if arguments.gdb.is_some() => "the debugger has ended the program".to_owned(),
        _ => format!("the program is still running after {} instructions", machine.instructions()),
    };
    Err(format!("{name}: error: {why}\n  at {}", symbols.describe(machine.pc())))
}

/// The program's file, or what comes of it if it is IR.
pub(crate) fn executable(
    targets: &[&'static Target],
    path: &Path,
    mut options: Options,
) -> Result<Vec<u8>, String> {
    if !path
        .extension()
        .is_some_and(|own| own.eq_ignore_ascii_case("ll") || own.eq_ignore_ascii_case("bc"))
    {
        return files::read(path);
    }
    (options.file_type, options.with_builtins) = (FileType::Object, true);
    let (object, name) =
        (crate::compile_input(targets, path, &options)?.object, files::display_name(path));
    let mut memory = Memory::default();
    memory.loads_in_place = true;
    tdc_runtime::link(targets, &[(&name, &object)], &options, &memory)
        .map_err(|why| format!("error: {why}"))
}

fn trace(
    machine: &mut Machine,
    host: &mut System,
    limit: u64,
    symbols: &Symbols,
    out: &mut dyn Write,
) -> io::Result<Stop> {
    let (digits, mut function) = (machine.tables().pointer.bits().min(32) as usize / 4, None);
    while machine.instructions() < limit {
        let Report { address, text, registers, stores, stop, .. } = machine.step(host);
        if let Stop::Fault(_) = stop {
            return Ok(stop);
        }
        let name = symbols.function(address).map(|own| own.0);
        if std::mem::replace(&mut function, name) != name {
            writeln!(out, "{}:", name.unwrap_or("?").escape_debug())?;
        }
        let registers = registers.iter().map(|(name, value)| format!("{name}={value:#x}"));
        let stores = stores.iter().map(|&(place, bytes, value)| {
            format!("[{place:#x}]=0x{value:00$x}", 2 * bytes as usize)
        });
        let line = format!(
            "  {address:0digits$x}  {text:<32}  {}",
            Vec::from_iter(registers.chain(stores)).join(" ")
        );
        writeln!(out, "{}", line.trim_end())?;
        if stop != Stop::Paused {
            return Ok(stop);
        }
    }
    Ok(Stop::Paused)
}

fn statistics(machine: &Machine, symbols: &Symbols, out: &mut dyn Write) -> io::Result<()> {
    let (mut total, mut functions) = (Cost::default(), BTreeMap::<&str, Cost>::new());
    for (address, cost) in machine.profile() {
        total += cost;
        *functions.entry(symbols.function(address).map_or("?", |own| own.0)).or_default() += cost;
    }
    writeln!(out, "instructions: {}", total.instructions)?;
    if machine.tables().packets.is_some() {
        writeln!(out, "packets: {}", total.packets)?;
    }
    writeln!(
        out,
        "cycles: {}\n\n{:>14}{:>14}{:>8}  function",
        total.cycles, "instructions", "cycles", "share"
    )?;
    let mut rows = Vec::from_iter(functions);
    rows.sort_by_key(|row| std::cmp::Reverse(row.1.cycles));
    for (name, cost) in rows {
        let share = 100.0 * cost.cycles as f64 / total.cycles.max(1) as f64;
        writeln!(
            out,
            "{:>14}{:>14}{share:>7.1}%  {}",
            cost.instructions,
            cost.cycles,
            name.escape_debug()
        )?;
    }
    Ok(())
}
