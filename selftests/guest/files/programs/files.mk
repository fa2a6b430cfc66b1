# SPDX-License-Identifier: GPL-2.0
# Two builds of equal size that differ in the probed instruction, and one with another layout.
programs += factor-5 factor-shifted
factor.flags := -DFACTOR=3 -Wl,--build-id=none
factor-5.from := factor.c
factor-5.flags := -DFACTOR=5 -Wl,--build-id=none
factor-shifted.from := factor.c
factor-shifted.flags := -DFACTOR=7 -O0
