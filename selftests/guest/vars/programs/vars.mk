# SPDX-License-Identifier: GPL-2.0

programs += values-O0 values-clang values-clang-O0 objects-O0 refcount-O0 marked-O0 libshared.so
packages += systemtap-sdt-dev

values-O0.from = values.c
values-O0.flags = -O0 -fstack-protector-all
values-clang.from = values.c
values-clang.cc = $(CLANG)
values-clang-O0.from = values.c
values-clang-O0.cc = $(CLANG)
values-clang-O0.flags = -O0
objects-O0.from = objects.cc
objects-O0.flags = -O0
refcount-O0.from = refcount.c
refcount-O0.flags = -O0

# The header suits every architecture, but Debian installs it only for the machine's own.
marked.flags = -idirafter /usr/include/x86_64-linux-gnu
marked-O0.from = marked.c
marked-O0.flags = $(marked.flags) -O0

copied.flags = -fno-pie -no-pie
copied.deps = libshared.so
copied.libs = -lshared

programs += locations-O0
locations.from = locations.c locations-other.c
locations.arch = x86_64
locations-O0.from = $(locations.from)
locations-O0.arch = x86_64
locations-O0.flags = -O0
