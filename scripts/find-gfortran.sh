#!/usr/bin/env bash
# Prints the name of a gfortran that is new enough, preferring the system's default; plain `gfortran` if there is none.
set -uo pipefail

for name in gfortran gfortran-{20..12}; do
    version=$("$name" -dumpversion 2>/dev/null) || continue
    if [ "${version%%.*}" -ge 12 ]; then
        echo "$name"
        exit
    fi
done
echo gfortran
