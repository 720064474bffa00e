//! `tdc mine`: runs programs, and prints the peepholes that would have saved instructions.

use std::io;
use std::path::Path;

use tdc_prove::Settings;
use tdc_prove::mine::Found;
use tdc_runtime::Target;
use tdc_runtime::simulate::{Host, Stop};

use crate::arguments::Mine;
use crate::{files, run};

/// It has no input, and drops all output.
struct Silent;

impl Host for Silent {
    fn read(&mut self, _: u64, _: &mut [u8]) -> io::Result<usize> {
        Ok(0)
    }

    fn write(&mut self, _: u64, bytes: &[u8]) -> io::Result<usize> {
        Ok(bytes.len())
    }
}

pub(crate) fn mine(targets: &[&'static Target], arguments: &Mine) -> Result<(), String> {
    let (mut machines, options) = (Vec::new(), arguments.common.options());
    for path in &arguments.programs {
        let (bytes, name) =
            (run::executable(targets, path, options.clone())?, files::display_name(path));
        let loaded = tdc_runtime::simulate::load(targets, &bytes, &options, &arguments.ram);
        let mut machine = loaded.map_err(|why| format!("{name}: error: {why}"))?;
        machine.start_profile();
        if let Stop::Fault(fault) = machine.run(&mut Silent, arguments.max_steps) {
            return Err(format!("{name}: error: {fault}"));
        }
        machines.push(machine);
        if !std::ptr::eq(machines[0].tables(), machines[machines.len() - 1].tables()) {
            return Err(format!("{name}: error: it is for another CPU than the first program"));
        }
    }
    let settings =
        Settings { program: &arguments.solver.solver, seconds: arguments.solver.timeout };
    let found = tdc_prove::mine::mine(&mut machines, arguments.pairs, &settings)
        .map_err(|why| format!("error: {why}"))?;
    if found.is_empty() {
        tdc_output::report("note: no instruction does the work of any of the hottest pairs\n")?;
    }
    let entries = found.iter().map(|Found { definition, share, example: [old, new] }| {
        format!("// Saves up to {:.2}% of the instructions, as where `{old}` becomes `{new}`.\n{definition}\n", 100.0 * share)
    });
    files::write(
        arguments.common.output.as_deref().unwrap_or(Path::new("-")),
        Vec::from_iter(entries).join("\n").as_bytes(),
    )
}
