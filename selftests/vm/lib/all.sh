# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The one file that a host-side script sources.

set -euo pipefail
shopt -s inherit_errexit

# shellcheck source=selftests/vm/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=selftests/vm/lib/apt.sh
. "$VM/lib/apt.sh"
# shellcheck source=selftests/vm/lib/toolchain.sh
. "$VM/lib/toolchain.sh"
# shellcheck source=selftests/vm/lib/kernel.sh
. "$VM/lib/kernel.sh"
# shellcheck source=selftests/vm/lib/build.sh
. "$VM/lib/build.sh"
# shellcheck source=selftests/vm/lib/libraries.sh
. "$VM/lib/libraries.sh"
