# SPDX-License-Identifier: GPL-2.0

packages += lld-22 mold dwz systemtap-sdt-dev

copies_sources := copies.c copies-other.c

copies.from = $(copies_sources)
copies.libs = $(bind_now)

# copies_variant SUFFIX, COMPILER, FLAGS, ARCHITECTURES
define copies_variant
programs += copies-$1
copies-$1.from = $(copies_sources)
copies-$1.cc = $2
copies-$1.flags = $3
copies-$1.libs = $(bind_now)
copies-$1.arch = $(or $4,x86_64)
endef

$(eval $(call copies_variant,O0,,-O0 -no-pie -gdwarf-4))
$(eval $(call copies_variant,O3,,-O3 -gz,x86_64 arm64))
$(eval $(call copies_variant,gcc12,$(GCC_12),-fuse-ld=gold,x86_64 arm64))
$(eval $(call copies_variant,Os,,-Os -fuse-ld=mold))
$(eval $(call copies_variant,g0,,-g0))
$(eval $(call copies_variant,lto,,-flto -flto-partition=1to1))
$(eval $(call copies_variant,openmp,,-fopenmp))
$(eval $(call copies_variant,clang,$(CLANG),-fuse-ld=lld,x86_64 arm64))
$(eval $(call copies_variant,clang-O0,$(CLANG),-O0 -gdwarf-4))
$(eval $(call copies_variant,clang-lto,$(CLANG),-flto -fuse-ld=lld))
$(eval $(call copies_variant,thumb,,-mthumb,arm))

programs += merged-Os
merged.arch = x86_64
merged.libs = $(bind_now)
merged-Os.from = merged.c
merged-Os.flags = -Os
merged-Os.libs = $(bind_now)
merged-Os.arch = x86_64

programs += libcopies.so libversions.so
libcopies.so.from = $(copies_sources)
libcopies.so.flags = -DLIBRARY -fno-semantic-interposition
libcopies.so.libs = $(bind_now) -Wl,-Ttext-segment=0x30000000
libcopies.so.arch = x86_64 arm64
copies-caller.flags = -fno-builtin
copies-caller.deps = libcopies.so
copies-caller.libs = -lcopies
copies-caller.arch = x86_64 arm64
libversions.so.from = versions.c
libversions.so.libs = -Wl,--version-script=guest/names/programs/versions.map
libversions.so.arch = x86_64

programs += sizeless-stripped overloads-clang
sizeless.arch = x86_64
sizeless-stripped.from = sizeless.c
sizeless-stripped.flags = -s
sizeless-stripped.arch = x86_64
overloads.arch = x86_64
overloads-clang.from = overloads.cc
overloads-clang.cc = $(CLANG) --driver-mode=g++
overloads-clang.arch = x86_64
go-names.arch = x86_64
counted.arch = arm64

texts += copies.c

# These name their other files without a directory, so that they can be moved together.
ifeq ($(arch),x86_64)
files += copies-split copies-dwz copies-linked

$(bin)/copies-split: $(addprefix guest/names/programs/,$(copies_sources) copies.h) \
		harness/programs/flow.h
	$(call quiet,BUILD) cd $(@D) && \
		$(CC) -O2 -g -gsplit-dwarf -I$(CURDIR)/harness/programs $(bind_now) \
		-o $(@F) $(abspath $(filter %.c,$^))

$(bin)/copies-dwz: $(bin)/copies $(bin)/libcopies.so
	$(call quiet,BUILD) cp $< $@ && cp $(bin)/libcopies.so $@.other && \
		dwz -m $@.shared -M $(@F).shared $@ $@.other && rm $@.other

$(bin)/copies-linked: $(bin)/copies-Os
	$(call quiet,BUILD) objcopy --only-keep-debug $< $@.debug && \
		objcopy --strip-all --add-gnu-debuglink=$@.debug $< $@
endif
