//! Static HTML that opens from a file: the page of `tdc explain`, and the manual of `tdc doc`.
//!
//! Text from users' files reaches a page in one of two ways, and stays text in both. Templates escape
//! it, or it is JSON that the scripts put only into `textContent`. Nothing here reads or writes files.

mod bits;
mod explain;
mod manual;
mod pseudocode;
mod sources;

pub use explain::explanation;
pub use manual::{Page, manual};

const STYLE: &str = include_str!("../assets/common.css");
