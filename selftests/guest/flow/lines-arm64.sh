#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# lines.sh, which runs only once and so on x86-64, for the arm64 builds.
# needs: arm64 once long
exec "$(dirname "$0")/lines.sh"
