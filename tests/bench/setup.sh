# What the benchmarks share: their tools, and how each target is compiled, linked and run.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
shopt -s inherit_errexit
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(dirname "$(dirname "$here")")
bin=${BIN:-$root/target/release} zig=$root/target/zig/ziglang

"$root/tests/install" hyperfine time python3-pip libstb-dev libxxhash-dev duktape-dev \
    uthash-dev libjsmn-dev fonts-dejavu-core sound-theme-freedesktop
# Debian has no C library for Hexagon, and Zig brings musl.
[[ -d $zig ]] || python3 -m pip install --quiet --target "$(dirname "$zig")" ziglang==0.17.1

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

# Sets `target`, `triple`, `tdc`, `link`, `qemu`, and the flags `cflags` and `llc_flags`.
choose() {
    target=$1 tdc=$bin/tdc cflags=() llc_flags=() triple=$1-linux-gnu link=("$1-linux-gnu-gcc") qemu=("qemu-$1")
    case $1 in
    aarch64) qemu+=(-cpu cortex-a72) ;;
    armv7 | thumbv7)
        triple=$1-linux-gnueabihf cflags=(-mfpu=neon) link=(arm-linux-gnueabihf-gcc) qemu=(qemu-arm)
        # clang takes the instruction set from a flag, whatever the triple says.
        [[ $1 == armv7 ]] || cflags+=(-mthumb)
        ;;
    m68k) cflags=(-mcpu=68040) qemu+=(-cpu m68040) ;;
    riscv64) tdc=$bin/tdc-riscv64 cflags=(-march=rv64gc) llc_flags=("-mattr=+m,+a,+f,+d,+c") ;;
    hexagon)
        triple=hexagon-linux-musl qemu+=(-cpu v67)
        cflags=(-mv67 -G0 -nostdlibinc
            "-idirafter$zig/lib/libc/include/"{hexagon-linux-musl,generic-musl,{hexagon,any}-linux-any}
            -idirafter/usr/include)
        llc_flags=(-mcpu=hexagonv67 -hexagon-small-data-threshold=0)
        link=("$zig/zig" cc -target "$triple" -mcpu=hexagonv67 -O2)
        ;;
    *) echo "no benchmark for \`$1\`" >&2 && exit 2 ;;
    esac
    # A fused multiply-add would change results from one target to the next.
    cflags+=(-std=gnu11 -O2 -w -fno-pic -ffp-contract=off)
}

# Writes in.ll for a C file.
front_end() {
    clang-22 --target="$triple" "${cflags[@]}" "${@:2}" -S -emit-llvm "$1" -o in.ll
}

# Prints how many instructions a command runs under QEMU, or packets where `}` ends them. Its output goes
# to `printed`.
count_executed() {
    local end=
    [[ $target != hexagon ]] || end='}'
    # QEMU lists a block when it translates it, and then prints one line each time it runs.
    env -i timeout 600 "${qemu[@]}" -seed 1 -d in_asm,exec,nochain "$@" 2>&1 >printed |
        awk -v end="$end" '
            $0 in size { total += size[$0]; next }
            /^0x/ { listed += end == "" || index($0, end) }
            /^Trace/ { total += size[$0] = listed; listed = 0 }
            END { printf "%.0f\n", total }'
}

# Prints the mean CPU time of a command in seconds.
cpu_time() {
    hyperfine --shell=none --runs "${RUNS:-3}" --export-csv time.csv -n it "${*@Q}" &>log ||
        { cat log >&2 && exit 1; }
    awk -F, 'NR == 2 { print $5 + $6 }' time.csv
}
