#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The manual and the man page build without warnings.
# packages: python3-sphinx python3-docutils

. "$(dirname "$0")/../harness/lint.bash"

check 'the manual' sphinx-build -q -W --keep-going Documentation "$OUT/manual"
check 'the man page' rst2man --strict Documentation/probestat.1.rst /dev/null
finish
