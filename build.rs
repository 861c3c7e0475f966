//! Chooses the vector widths that the kernels are compiled for, beside the scalar one.
//!
//! That is every width of the target, or the one that `JOSTLE_WIDTH` names, which builds several times as fast. Without
//! optimisation it is none: a vector kernel is then slower than the scalar one, and can overflow a thread's stack.

use std::env;

/// Each width, and the architecture that has it.
const WIDTHS: [(&str, &str); 4] = [("sse2", "x86_64"), ("avx2", "x86_64"), ("avx512", "x86_64"), ("neon", "aarch64")];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=JOSTLE_WIDTH");
    let names = WIDTHS.map(|(name, _)| name);
    println!("cargo::rustc-check-cfg=cfg(kernels, values({}))", names.map(|name| format!("{name:?}")).join(", "));
    println!("cargo::rustc-check-cfg=cfg(every_width)");

    let chosen = env::var("JOSTLE_WIDTH").ok().filter(|name| !name.is_empty());
    if chosen.is_none() {
        println!("cargo::rustc-cfg=every_width");
    }
    if let Some(name) = chosen.as_deref().filter(|name| *name != "scalar" && !names.contains(name)) {
        println!("cargo::error=JOSTLE_WIDTH: {name:?} is not one of scalar, {}", names.join(", "));
    }
    let optimised = env::var("OPT_LEVEL").is_ok_and(|level| level != "0");
    let target = env::var("CARGO_CFG_TARGET_ARCH").unwrap_or_default();
    for (name, architecture) in WIDTHS {
        if optimised && architecture == target && chosen.as_deref().is_none_or(|chosen| chosen == name) {
            println!("cargo::rustc-cfg=kernels={name:?}");
        }
    }
}
