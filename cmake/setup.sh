# shellcheck shell=bash
# Sourced by test/run, .ci/run and the examples: finds MLIR, installs what is
# missing from Debian's packages, and builds the project in build/.
#
# MLIR_DIR, the folder of MLIRConfig.cmake, chooses among several installs.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
supported_majors=(22 21 20 19)
missing=()

fail() {
  echo "error: $*" >&2
  exit 1
}

# Usage: need PROGRAM-OR-PATH PACKAGE...
need() {
  [[ $1 == /* && -e $1 ]] || command -v "$1" >/dev/null || missing+=("${@:2}")
}

apt_get() {
  local as_root=()
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "without root or sudo, cannot install: ${missing[*]}"
    as_root=(sudo)
  fi
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@"
}

install_missing() {
  ((${#missing[@]} > 0)) || return 0
  command -v apt-get >/dev/null || fail "install what Debian calls: ${missing[*]}"
  echo "Installing Debian packages: ${missing[*]}"
  # One unreachable source makes this fail, and the others may well do.
  apt_get update || true
  apt_get install -y --no-install-recommends --no-remove "${missing[@]}" >/dev/null ||
    fail "could not install: ${missing[*]}"
  missing=()
}

# Usage: cached BUILD-FOLDER VARIABLE. Prints a value from CMake's cache.
cached() {
  sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt" 2>/dev/null || true
}

# Prints the prefix of an installed MLIR whose version is supported, if any.
find_installed_mlir() {
  local tool prefix major prefixes=()
  if tool=$(command -v mlir-opt); then
    prefixes+=("$(dirname "$(realpath "$tool")")/..")
  fi
  prefixes+=("${supported_majors[@]/#//usr/lib/llvm-}" /usr/local /usr)
  for prefix in "${prefixes[@]}"; do
    for major in "${supported_majors[@]}"; do
      if grep -qs "^set(LLVM_VERSION $major\." "$prefix/lib/cmake/mlir/MLIRConfig.cmake"; then
        realpath "$prefix"
        return
      fi
    done
  done
}

# Sets mlir_prefix, and adds what the build needs to `missing`.
need_toolchain() {
  local config=${MLIR_DIR:-$(cached "$build" MLIR_DIR)}
  if [[ -f $config/MLIRConfig.cmake ]]; then
    mlir_prefix=$(realpath "$config/../../..")
  elif [[ ${MLIR_DIR:-} ]]; then
    fail "MLIR_DIR=$MLIR_DIR has no MLIRConfig.cmake"
  else
    mlir_prefix=$(find_installed_mlir)
  fi
  [[ $mlir_prefix ]] || echo "Found no MLIR ${supported_majors[-1]} to ${supported_majors[0]}."
  need_mlir "${mlir_prefix:=/usr/lib/llvm-${supported_majors[0]}}"
  need_build_tools
}

need_build_tools() {
  need g++ g++
  need cmake cmake
  need ninja ninja-build
  need python3 python3
}

# Debian splits MLIR into three packages that do not depend on each other.
need_mlir() {
  [[ $1 == /usr/lib/llvm-* ]] || return 0
  need "$1/lib/cmake/mlir" "libmlir-${1##*-}-dev"
  need "$1/lib/cmake/llvm" "llvm-${1##*-}-dev"
  need "$1/bin/mlir-opt" "mlir-${1##*-}-tools"
}

need_arm_gcc() {
  need arm-none-eabi-gcc gcc-arm-none-eabi libnewlib-arm-none-eabi
}

# On a system other than Debian, a test that lacks its tool is skipped.
need_test_tools() {
  command -v apt-get >/dev/null || return 0
  [[ -e $mlir_prefix/bin/lit ]] || need /usr/lib/llvm-22/bin/lit llvm-22-tools
  need /usr/include/gtest libgtest-dev
  need /usr/include/gmock libgmock-dev
  need /usr/include/benchmark libbenchmark-dev
  need clang-22 clang-22
  need /usr/lib/llvm-22/lib/clang/22/lib/linux libclang-rt-22-dev
  need ld.lld-22 lld-22
  need qemu-system-arm qemu-system-arm
  need_arm_gcc
  need mpicc.mpich mpich libmpich-dev
  need spirv-val spirv-tools
  need chromium chromium
  need git git
}

# Usage: build_project TARGET [CMAKE-OPTION...]
build_project() {
  local options=("-DMLIR_DIR=$mlir_prefix/lib/cmake/mlir" "${@:2}")
  local previous
  previous=$(cached "$build" MLIR_DIR)
  if [[ $previous && ! $previous -ef $mlir_prefix/lib/cmake/mlir ]]; then
    # The cache also holds the other MLIR's LLVM and tools.
    rm "$build/CMakeCache.txt"
  fi
  # A unity build parses MLIR's headers a few times, not once for each file.
  [[ -f $build/CMakeCache.txt ]] || options+=(-G Ninja -DCMAKE_UNITY_BUILD=ON)
  echo "Building with the MLIR in $mlir_prefix"
  cmake -S "$root" -B "$build" "${options[@]}" >/dev/null
  cmake --build "$build" --parallel "$(nproc)" --target "$1"
}
