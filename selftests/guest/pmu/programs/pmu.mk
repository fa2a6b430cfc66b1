# SPDX-License-Identifier: GPL-2.0
operations.arch := x86_64

programs += step-clock.so
step-clock.so.from := step-clock.c
step-clock.so.arch := x86_64
