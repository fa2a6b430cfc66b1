# SPDX-License-Identifier: GPL-2.0

programs += regression-slower
regression-slower.from = regression.c regression.arm64.S
regression-slower.flags = -DEXTRA=1
regression-slower.arch = arm64

# One statement follows another, so each line's cost is plain.
known-faults.flags = -O0

files += format-1.json
$(bin)/format-1.json: fixtures/format-1.json
	@install -D -m 644 $< $@
