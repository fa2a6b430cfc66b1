# SPDX-License-Identifier: GPL-2.0

# Probing the stack would touch the pages that skip_pages() leaves out.
slow-calls.flags = -fno-stack-clash-protection -fomit-frame-pointer
slow-calls.libs = $(bind_now)

programs += slow-calls-board
slow-calls-board.from = slow-calls.c
slow-calls-board.flags = -fno-stack-clash-protection -fno-omit-frame-pointer
slow-calls-board.libs = $(bind_now)
slow-calls-board.after = $(STRIP) -o $@-stripped $@
