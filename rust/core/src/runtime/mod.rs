//! How kernels run: on which threads, with which instructions, and until when.

pub mod cpu;
pub mod interrupt;
pub mod parallel;
