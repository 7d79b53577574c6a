#!/bin/sh
# Installs whatever is missing of the compilers and emulators that the tests use, on Debian or Ubuntu.
set -eu

tools="$(cd "$(dirname "$0")/.." && pwd)/.tools"
PATH="$tools/bin:$PATH"

have() {
    case $1 in
    /*) [ -e "$1" ] ;;
    *) command -v "$1" >/dev/null ;;
    esac
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

lists_fetched=
fetch_lists() {
    [ -n "$lists_fetched" ] || as_root apt-get update -qq
    lists_fetched=yes
}

apt_install() {
    fetch_lists
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

offered() {
    fetch_lists
    apt-cache policy "$1" | grep -q 'Candidate: [0-9]'
}

has_fuzzer() {
    set -- "$(clang -print-resource-dir)"/lib/*/libclang_rt.fuzzer*.a
    [ -e "$1" ]
}

missing=
while read -r sign package; do
    have "$sign" || missing="$missing $package"
done <<'END'
arm-none-eabi-gcc gcc-arm-none-eabi
riscv64-unknown-elf-gcc gcc-riscv64-unknown-elf
xtensa-lx106-elf-gcc gcc-xtensa-lx106
avr-gcc gcc-avr
/usr/lib/avr/include/avr/io.h avr-libc
/usr/share/arduino/hardware/arduino/avr/cores arduino-core-avr
qemu-system-arm qemu-system-arm
qemu-system-riscv32 qemu-system-misc
qemu-xtensa qemu-user
simavr simavr
/usr/include/simavr/sim_avr.h libsimavr-dev
/usr/include/libelf.h libelf-dev
g++ g++
clang clang
weka weka
END

if ! have apt-get; then
    echo "Without apt-get nothing is installed here, and tests that lack a tool are skipped. Missing:${missing:- none}" >&2
    exit 0
fi

# shellcheck disable=SC2086 # one word a package
[ -z "$missing" ] || apt_install $missing

if ! has_fuzzer; then
    runtimes="libclang-rt-$(clang -dumpversion | cut -d. -f1)-dev"
    apt_install "$runtimes"
fi

conda_install() {
    micromamba create -y -q -p "$tools/$1" --override-channels -c conda-forge "$2"
    mkdir -p "$tools/bin"
}

if ! have renode; then
    if have micromamba; then
        conda_install renode renode-cli=1.16.1
        # The package expects an activated environment.
        printf '%s\n' '#!/bin/sh' 'export CONDA_PREFIX="$(dirname "$(readlink -f "$0")")/../renode"' \
            'export DOTNET_ROOT="$CONDA_PREFIX/lib/dotnet" DOTNET_LTTNG=0' \
            'exec "$CONDA_PREFIX/bin/renode" "$@"' >"$tools/bin/renode"
        chmod +x "$tools/bin/renode"
    else
        echo "Renode comes from conda-forge, so the ESP32 and Pill images will not be run." >&2
        echo "To run them, install micromamba and run this again, or put renode on PATH." >&2
    fi
fi

if ! have micropython; then
    if have micromamba; then
        conda_install micropython micropython=1.29.0
        ln -sf ../micropython/bin/micropython "$tools/bin/micropython"
    elif offered micropython; then
        apt_install micropython
    else
        echo "This release has no micropython package, so the tests on the real interpreter will be skipped." >&2
        echo "To run them, install micromamba and run this again, or put MicroPython's Unix port on PATH." >&2
    fi
fi
