# SPDX-License-Identifier: GPL-2.0

protections.arch = arm64
protections.flags = -mbranch-protection=standard -fno-optimize-sibling-calls
protections.libs = $(bind_now)
unusual-steps.arch = arm64

call-lines.arch = x86_64
call-lines.flags = -fcf-protection
call-lines.libs = -Wl,-z,shstk
texts += call-lines.c

late-shadow-stack.arch = x86_64
late-shadow-stack.flags = $(call-lines.flags)
late-shadow-stack.libs = $(call-lines.libs)
texts += late-shadow-stack.c

# Other tests' programs, built again with PAC and BTI into $PROGRAMS/protected.
protected := flow-callers flow-callers.txt flow-jumps profile-stacks slow-calls

ifeq ($(arch)$(extra_program_flags),arm64)
files += protected

$(bin)/protected:
	@$(MAKE) --no-print-directory bin=$@ extra_program_flags=-mbranch-protection=standard \
		$(addprefix $@/,$(protected))

.PHONY: $(bin)/protected
endif
