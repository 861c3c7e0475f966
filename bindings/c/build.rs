//! Names the shared library as `install.sh` installs it.

fn main() {
    // Released functions and structs never change, so the number never does.
    if cfg!(feature = "soname") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libjostle.so.0");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
