/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The architecture that the helper itself runs on.  No other file of the helper tests it, and each
 * header below defines the same names.  host/arch/ is for the architecture of a binary.
 */
#pragma once

#include <elf.h>

#if defined(__x86_64__)
#define NATIVE_MACHINE EM_X86_64
#include "runtime/arch/x86_64.h"
#elif defined(__aarch64__)
#define NATIVE_MACHINE EM_AARCH64
#include "runtime/arch/arm64.h"
#elif defined(__arm__)
#define NATIVE_MACHINE EM_ARM
#include "runtime/arch/arm.h"
#else
/* Such a host has no module, so it only makes plans and reads reports. */
#define NATIVE_MACHINE EM_NONE
#include "runtime/arch/arm.h"
#endif
