# SPDX-License-Identifier: GPL-2.0

programs += libprofiled.so
libprofiled.so.from = profile-library.c
libprofiled.so.arch = x86_64 arm64
libprofiled.so.after = $(STRIP) $@

profile-faults.arch = x86_64 arm64
profile-faults.deps = libprofiled.so
profile-faults.libs = -lprofiled $(bind_now)
texts += profile-faults.cc

profile-stacks.flags = -fomit-frame-pointer -fno-optimize-sibling-calls
profile-stacks.libs = $(bind_now)
profile-stacks.arch = x86_64 arm64
