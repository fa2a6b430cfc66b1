# SPDX-License-Identifier: GPL-2.0

# members-COMPILER-LEVEL and classes-COMPILER-LEVEL
define annotate_variant
programs += $1-$2-$3
$1-$2-$3.from = $4
$1-$2-$3.cc = $(if $(filter clang,$2),$$(CLANG))
$1-$2-$3.flags = -$3
$1-$2-$3.arch = x86_64 arm64
endef

$(foreach compiler,gcc clang,$(foreach level,O0 O2, \
	$(eval $(call annotate_variant,members,$(compiler),$(level),members.c)) \
	$(eval $(call annotate_variant,classes,$(compiler),$(level),classes.cc))))

# The plain names are the remaining kind: linked at a fixed address, with DWARF 4.
members.flags = -fno-pie -no-pie -gdwarf-4
classes.flags = $(members.flags)

sampled-board.arch = arm64
sampled-board.flags = -mbranch-protection=none -Wl,--section-start=.fixed=0x80000 \
	-Wl,--build-id=0x5a3b1ed0b0a4d5a3b1ed0b0a4d5a3b1ed0b0a4d0
sampled-board.after = $(STRIP) -o $@-stripped $@

programs += libfirst.so libsecond.so
libfirst.so.from = sampled-plugin.c
libfirst.so.flags = -DNAME=first
libsecond.so.from = sampled-plugin.c
libsecond.so.flags = -DNAME=second
