//! The passes that give allocated code its frame, its order and its final form.

pub(crate) mod delay;
mod duplicate;
pub(crate) mod forward;
pub(crate) mod frame;
pub(crate) mod landings;
pub(crate) mod layout;
pub(crate) mod loops;
pub(crate) mod measure;
pub(crate) mod packetise;
pub(crate) mod pools;
pub(crate) mod relax;
pub(crate) mod tables;
pub(crate) mod unfold;
