#!/bin/sh
# Installs the C library, its header, and its files for pkg-config and CMake: install.sh PREFIX [BUILD_DIRECTORY]
# Without a build directory, such as target/debug, it first makes a release build, with any FEATURES.
set -eu
prefix=${1:?usage: install.sh PREFIX [BUILD_DIRECTORY]}
here=$(cd "$(dirname "$0")" && pwd)
if [ $# -ge 2 ]; then
    built=$2
else
    target=${CARGO_TARGET_DIR:-$here/../../target}
    cargo build --release --locked --manifest-path "$here/Cargo.toml" --target-dir "$target" \
        --features "soname ${FEATURES-}"
    built=$target/release
fi

mkdir -p "$prefix/include" "$prefix/lib/pkgconfig" "$prefix/lib/cmake/jostle"
install -m 644 "$here/include/jostle.h" "$prefix/include"
install -m 644 "$built/libjostle_c.a" "$prefix/lib/libjostle.a"
install -m 755 "$built/libjostle_c.so" "$prefix/lib/libjostle.so.0"
ln -sf libjostle.so.0 "$prefix/lib/libjostle.so"
version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$here/Cargo.toml")
sed "s/@VERSION@/$version/" "$here/jostle.pc.in" >"$prefix/lib/pkgconfig/jostle.pc"
install -m 644 "$here/jostleConfig.cmake" "$prefix/lib/cmake/jostle"
sed "s/@VERSION@/$version/" "$here/jostleConfigVersion.cmake.in" >"$prefix/lib/cmake/jostle/jostleConfigVersion.cmake"
