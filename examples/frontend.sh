# shellcheck shell=bash
# Sourced by the examples that need Python packages.

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# Usage: run_frontend NAME SCRIPT [ARGUMENT...]
# Runs NAME/SCRIPT in the caller's folder, with the packages that NAME pins. They
# go to a virtual environment in the build folder, unless FRONTEND_PYTHON names
# an interpreter that has them.
run_frontend() {
  local caller=$PWD folder=$examples/$1 python=${FRONTEND_PYTHON:-}
  start_example "$1" 22
  if [[ ! $python ]]; then
    local environment=$build/examples/$1-venv
    python=$environment/bin/python
    if ! cmp -s "$folder/requirements.txt" "$environment/requirements.txt"; then
      echo "Installing $folder/requirements.txt in $environment"
      python3 -m venv "$environment" || fail "Python cannot make a virtual environment"
      "$python" -m pip install --quiet --disable-pip-version-check -r "$folder/requirements.txt"
      cp "$folder/requirements.txt" "$environment"
    fi
  fi
  local output=$PWD
  cd "$caller" || exit
  PYTHONPATH=$root/python "$python" -B "$folder/$2" \
    --plugin "$build/lib/libArenaPlanner.so" --output "$output" "${@:3}"
}
