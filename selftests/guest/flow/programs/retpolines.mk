# SPDX-License-Identifier: GPL-2.0

programs += flow-retpolines-inline flow-retpolines-clang
flow-retpolines.arch = x86_64
flow-retpolines.flags = -fcf-protection=none -mindirect-branch=thunk -mfunction-return=thunk
flow-retpolines-inline.arch = x86_64
flow-retpolines-inline.from = flow-retpolines.c
flow-retpolines-inline.flags = -fcf-protection=none -mindirect-branch=thunk-inline
flow-retpolines-clang.arch = x86_64
flow-retpolines-clang.from = flow-retpolines.c
flow-retpolines-clang.cc = $(CLANG)
flow-retpolines-clang.flags = -std=gnu23 -mretpoline
