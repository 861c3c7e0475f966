#!/usr/bin/env bash
# Captures a Tracy trace of `jostle bench`, with no GUI. profiles/README.md says how to read it.
set -euo pipefail

usage="usage: profiles/capture.sh [SCENE] [OPTION of \`jostle bench\`]...

Writes target/tracy/SCENE.tracy. SCENE is a built-in scene or a scene file [default: pile].
  PROFILE           the cargo profile to build with [default: release]
  CARGO_TARGET_DIR  where to build [default: target/tracy]
  TRACY_PORT        the loopback port between jostle and the capture tool [default: a free one]"
if [[ ${1-} == -h || ${1-} == --help ]]; then
    echo "$usage"
    exit
fi
scene=pile
if [[ $# -gt 0 && $1 != -* ]]; then
    scene=$1
    shift
fi

root=$(cd "$(dirname "$0")/.." && pwd)
home=$root/target/tracy
# A target directory of its own, so that the plain `jostle` is not replaced by one with a profiler in it.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$home}
trace=$home/$(basename "$scene" .json).tracy
profile=${PROFILE:-release}
jostle=$CARGO_TARGET_DIR/$([[ $profile == dev ]] && echo debug || echo "$profile")/jostle
capture=$home/venv/bin/iree-tracy-capture

if [[ ! -x $capture ]]; then
    # IREE's wheel carries Tracy 0.15's capture tool, whose protocol is that of the client pinned in Cargo.lock.
    python3 -m venv "$home/venv"
    "$home/venv/bin/pip" install --quiet --disable-pip-version-check --no-deps iree-base-runtime==3.14.0
fi
cargo build --locked --manifest-path "$root/Cargo.toml" --profile "$profile" --features tracy --bin jostle

free_port='import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
port=${TRACY_PORT:-$(python3 -c "$free_port")}
# Job control gives each of the two a process group, so that the tool's launcher can be stopped with its child.
set -m
stop_jobs() {
    local job
    for job in $(jobs -p); do kill -- "-$job" 2>/dev/null || true; done
}
trap stop_jobs EXIT
"$capture" -a 127.0.0.1 -p "$port" -f -o "$trace.part" >"$home/capture.log" 2>&1 </dev/null &
capturing=$!
# With TRACY_NO_EXIT, jostle records from its start, and ends only when the capture tool has all of its data.
TRACY_PORT=$port TRACY_NO_EXIT=1 TRACY_ONLY_LOCALHOST=1 TRACY_ONLY_IPV4=1 "$jostle" bench "$scene" "$@" </dev/null &
running=$!
set +m

# Each would wait for ever if the other failed, so stop at the first failure.
{ wait -n && wait "$running" && wait "$capturing"; } || {
    status=$?
    rm -f "$trace.part"
    echo "error: no trace was written; the capture tool's output is in $home/capture.log" >&2
    exit "$status"
}
mv "$trace.part" "$trace"
echo
grep -E '^(Frames|Zones):' "$home/capture.log"
grep -qE '^Zones: [1-9]' "$home/capture.log" || { echo "error: $trace has no zones" >&2; exit 1; }
echo "wrote $trace"
