//! The flags, which are spelt as `llc` spells them.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};
use tdc_runtime::{Options, pass_names};

use crate::files::is_standard_stream;

/// Compiles LLVM IR text to assembly. Long flags take one dash or two.
#[derive(Parser)]
#[command(name = "tdc", version, args_override_self = true, args_conflicts_with_subcommands = true)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    /// The IR to compile, or - for standard input
    #[arg(default_value = "-")]
    pub(crate) input: PathBuf,
    /// Where to write, or - for standard output [default: the input, ending in .s]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The target triple, in place of the module's
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// The architecture, in place of the triple's
    #[arg(long, value_name = "NAME")]
    march: Option<String>,
    /// The processor, in place of the one that the IR names
    #[arg(long, value_name = "NAME")]
    mcpu: Option<String>,
    /// Features to turn on or off
    #[arg(long, value_name = "+A,-B", allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// Compile with this description, read now, in place of the built-in targets
    #[arg(long, value_name = "FILE.td")]
    pub(crate) target_file: Option<PathBuf>,
    /// 0 runs only the passes that are needed; 1, 2 and 3 run all
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 2, value_parser = clap::value_parser!(u8).range(..=3))]
    level: u8,
    /// The kind of output
    #[arg(long, value_name = "KIND", default_value = "asm", value_parser = ["asm"])]
    filetype: String,
    /// Leave these optional passes out
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    disable_pass: Vec<String>,
    /// Report to standard error which pattern was chosen for each node, and why better ones were not
    #[arg(long)]
    trace_isel: bool,
    /// Check the code after every pass
    #[arg(long)]
    verify_machineinstrs: bool,
    /// Dump each function to standard error after these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    print_after: Vec<String>,
    /// Dump each function after every pass
    #[arg(long)]
    print_after_all: bool,
    /// Write the dump after this pass, in place of assembly
    #[arg(long, value_name = "PASS")]
    stop_after: Option<String>,
    /// Report the time of each pass to standard error
    #[arg(long)]
    time_passes: bool,
    /// How many threads to use [default: one for each core]
    #[arg(short = 'j', value_name = "COUNT")]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Print what a target's tables hold
    Info {
        /// A target's name, one of its triples, or a description ending in .td
        target: String,
        /// Print JSON in place of text
        #[arg(long)]
        json: bool,
    },
}

impl Arguments {
    pub(crate) fn from_command_line() -> Arguments {
        let command = Arguments::command();
        let long_names: Vec<&str> = command
            .get_arguments()
            .filter_map(clap::Arg::get_long)
            .chain(
                command
                    .get_subcommands()
                    .flat_map(clap::Command::get_arguments)
                    .filter_map(clap::Arg::get_long),
            )
            .chain(["help", "version"])
            .collect();
        let with_two_dashes = |word: OsString| match word
            .to_str()
            .and_then(|word| word.strip_prefix('-'))
        {
            Some(flag) if flag.split('=').next().is_some_and(|name| long_names.contains(&name)) => {
                format!("--{flag}").into()
            }
            _ => word,
        };
        Arguments::parse_from(std::env::args_os().map(with_two_dashes))
    }

    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        options.triple.clone_from(&self.mtriple);
        options.architecture.clone_from(&self.march);
        options.disabled.clone_from(&self.disable_pass);
        options.trace_selection = self.trace_isel;
        options.cpu.clone_from(&self.mcpu);
        options.features = self.mattr.join(",");
        options.optimise = self.level > 0;
        options.verify = self.verify_machineinstrs;
        options.print_after = if self.print_after_all {
            pass_names().map(String::from).collect()
        } else {
            self.print_after.clone()
        };
        options.stop_after.clone_from(&self.stop_after);
        options.time_passes = self.time_passes;
        options.threads = self.threads.map_or(0, NonZeroUsize::get);
        options
    }

    pub(crate) fn output_path(&self) -> Result<PathBuf, String> {
        match (&self.output, self.input.with_extension("s")) {
            (Some(path), _) => Ok(path.clone()),
            _ if is_standard_stream(&self.input) => Ok(self.input.clone()),
            (_, path) if path == self.input => {
                Err("error: the output would replace the input; name it with -o".to_owned())
            }
            (_, path) => Ok(path),
        }
    }
}
