# SPDX-License-Identifier: GPL-2.0

# Its call_leaves() takes over 2,000 instructions.
programs += nested-longer
nested-longer.from = nested.c
nested-longer.flags = -DLEAF_COUNT=600
nested-longer.arch = x86_64
