//! `tdc explain` and `tdc doc`: what they read and write. `tdc-pages` makes the HTML.

use std::ffi::OsString;
use std::path::Path;

use tdc_runtime::Target;

use crate::arguments::Explain;
use crate::{cc, chosen, files, located};

/// A source file that is larger is not shown.
const MOST_SOURCE_BYTES: u64 = 64 << 20;

pub(crate) fn explain(targets: &[&'static Target], arguments: &Explain) -> Result<(), String> {
    let (input, output) =
        (&arguments.input, arguments.common.output_path(&arguments.input, "html")?);
    let is_ir = input.extension().is_none_or(|own| own == "ll" || own == "bc");
    let (targets, ir, mut options) = if !is_ir {
        let (target, ir, options) = cc::front_end_only(targets, for_cc(arguments))?;
        (vec![target], ir, options)
    } else if !arguments.cc_flags.is_empty() {
        return Err("error: the flags after `--` are for C, and the input is IR".to_owned());
    } else {
        let (bytes, mut options) = (files::read(input)?, arguments.common.options());
        crate::arguments::set_level(&mut options, &arguments.level);
        let ir = match tdc_runtime::is_bitcode(&bytes) {
            true => tdc_runtime::bitcode_text(&bytes)
                .map_err(|error| located(input, "error", &error))?,
            false => files::text(input, bytes)?,
        };
        (chosen(targets, &arguments.common)?, ir, options)
    };
    options.print_functions.clone_from(&arguments.function);
    let stories = tdc_runtime::explain(&targets, &ir, &options).map_err(|error| match is_ir {
        true => located(input, "error", &error),
        false => cc::in_source(&files::display_name(input), &ir, "error", &error),
    })?;
    let source = |path: &str| {
        let own = std::fs::metadata(path).ok()?;
        (own.is_file() && own.len() <= MOST_SOURCE_BYTES).then_some(())?;
        Some(String::from_utf8_lossy(&std::fs::read(path).ok()?).into_owned())
    };
    let title = input.file_name().unwrap_or_default().to_string_lossy();
    files::write(&output, tdc_pages::explanation(&title, &stories, &source).as_bytes())
}

/// The command line with which `tdc cc` would compile the input.
fn for_cc(arguments: &Explain) -> Vec<OsString> {
    let (common, options) = (&arguments.common, arguments.common.options());
    let mut words = vec![format!("-O{}", arguments.level).into()];
    let named = [
        ("--target", options.choose_triple(None)),
        ("-mcpu", options.cpu),
        ("-mattr", Some(options.features).filter(|own| !own.is_empty())),
    ];
    words.extend(
        named.into_iter().filter_map(|(flag, value)| Some(format!("{flag}={}", value?).into())),
    );
    words.extend(common.target_file.iter().flat_map(|path| ["--target-file".into(), path.into()]));
    words.extend(arguments.cc_flags.iter().cloned());
    words.extend(["-S".into(), Path::new(".").join(&arguments.input).into()]);
    words
}

pub(crate) fn manual(target: &Target, folder: &Path) -> Result<(), String> {
    let pages = tdc_pages::manual(target.tables()).map_err(|why| format!("error: {why}"))?;
    std::fs::create_dir_all(folder)
        .map_err(|why| format!("error: cannot make the folder `{}`: {why}", folder.display()))?;
    pages.iter().try_for_each(|page| files::write(&folder.join(&page.name), page.text.as_bytes()))
}
