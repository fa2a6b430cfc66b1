/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROGRAMS_VARS_H
#define PROGRAMS_VARS_H

/* A function that is called as it is written. */
#ifdef __clang__
#define PROBED __attribute__((noinline))
#else
#define PROBED __attribute__((noipa))
#endif

#define INLINED static inline __attribute__((always_inline))

/* Keeps a value alive. */
#define USE(value) __asm__ volatile("" : : "r"(value) : "memory")

#endif
