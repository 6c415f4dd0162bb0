# shellcheck shell=bash
# Sourced by the examples that need Python packages.

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# Usage: use_python NAME REQUIREMENTS
# Sets `python` to an interpreter with those packages, which also finds
# arena_compile. They go to a virtual environment in the build folder, unless
# FRONTEND_PYTHON names an interpreter that has them.
use_python() {
  export PYTHONPATH=$root/python PYTHONDONTWRITEBYTECODE=1
  python=${FRONTEND_PYTHON:-}
  [[ ! $python ]] || return 0
  local environment=$build/examples/$1-venv
  python=$environment/bin/python
  if ! cmp -s "$2" "$environment/requirements.txt"; then
    echo "Installing $2 in $environment"
    python3 -m venv "$environment" || fail "Python cannot make a virtual environment"
    "$python" -m pip install --quiet --disable-pip-version-check -r "$2"
    cp "$2" "$environment"
  fi
}

# Usage: run_frontend NAME REQUIREMENTS SCRIPT|-mMODULE [ARGUMENT...]
# Runs it in the caller's folder, with this checkout's plugin.
run_frontend() {
  local caller=$PWD
  start_example "$1" 22
  use_python "$1" "$2"
  local output=$PWD
  cd "$caller" || exit
  "$python" "$3" --plugin "$build/lib/libArenaPlanner.so" --output "$output" "${@:4}"
}
