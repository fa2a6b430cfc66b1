#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# changes.sh, which runs only once and so on x86-64, for arm64.
# needs: arm64 once

exec "$(dirname "$0")/changes.sh"
