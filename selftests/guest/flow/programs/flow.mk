# SPDX-License-Identifier: GPL-2.0

programs += libflow-1.so libflow-2.so libflow-3.so
$(foreach n,1 2 3,$(eval libflow-$n.so.from = flow-library.c) \
	$(eval libflow-$n.so.flags = -DNUMBER=$n))

flow-jumps.flags = $(if $(filter-out arm,$(arch)),-freorder-blocks-and-partition)
flow-jumps.deps = libflow-1.so
flow-jumps.libs = $(bind_now) -lflow-1
flow-tasks.deps = libflow-1.so libflow-2.so libflow-3.so
flow-tasks.flags = -funwind-tables
flow-tasks.libs = $(bind_now) -Wl,--no-as-needed -lflow-1 -lflow-2
flow-throws.libs = $(bind_now)
flow-throws.arch = x86_64 arm64
flow-last-throw.arch = x86_64 arm64
flow-goroutines.arch = x86_64 arm64
flow-lines.libs = $(bind_now)

programs += flow-shapes-shstk
flow-shapes-shstk.from = flow-shapes.c flow-shapes.x86_64.S
flow-shapes-shstk.libs = -Wl,-z,shstk
flow-shapes-shstk.arch = x86_64

programs += flow-inlined
flow-inlined.from = flow-shapes.c flow-inlined.$(arch).S
flow-inlined.flags = -g0

texts += flow-lines.c

# flow_variant NAME, SUFFIX, SOURCE, COMPILER, FLAGS
define flow_variant
programs += $1-$2
$1-$2.from = $3
$1-$2.cc = $4
$1-$2.flags = $5
$1-$2.deps = $($1.deps)
$1-$2.libs = $($1.libs)
$1-$2.arch = x86_64 arm64
endef

$(eval $(call flow_variant,flow-jumps,clang,flow-jumps.c,$(CLANG),))
$(eval $(call flow_variant,flow-jumps,gcc12,flow-jumps.c,$(GCC_12),$(flow-jumps.flags)))
$(eval $(call flow_variant,flow-jumps,stripped,flow-jumps.c,,$(flow-jumps.flags) -s -rdynamic))
$(eval $(call flow_variant,flow-jumps,hardened,flow-jumps.c,,-fstack-clash-protection \
	$(if $(filter x86_64,$(arch)),-fcf-protection -fno-plt,-mbranch-protection=standard)))
$(eval $(call flow_variant,flow-lines,O0,flow-lines.c,,-O0))
$(eval $(call flow_variant,flow-lines,O3,flow-lines.c,,-O3))
$(eval $(call flow_variant,flow-lines,gcc12,flow-lines.c,$(GCC_12),))
$(eval $(call flow_variant,flow-lines,clang,flow-lines.c,$(CLANG),))
$(eval $(call flow_variant,flow-throws,clang,flow-throws.cc,$(CLANG) --driver-mode=g++,))

# Random call graphs, and what an emulator's trace says that they cost.
CALLGRAPH_SEEDS ?= 8

ifeq ($(arch),arm64)
files += callgraph
packages += qemu-user

$(bin)/callgraph: $(wildcard guest/flow/callgraph/*) $(out)/callgraph-seeds
	$(call quiet,BUILD) CXX=$(CXX) guest/flow/callgraph/build $(CALLGRAPH_SEEDS) $@

$(out)/callgraph-seeds: callgraph-force
	@mkdir -p $(@D)
	@echo $(CALLGRAPH_SEEDS) | cmp -s - $@ || echo $(CALLGRAPH_SEEDS) >$@

.PHONY: callgraph-force
endif
