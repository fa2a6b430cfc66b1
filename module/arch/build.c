// SPDX-License-Identifier: GPL-2.0
/* The sources of the kernel's architecture, for ../build.c. */
#if defined(CONFIG_X86_64)
#include "x86/decode.c"
#include "x86/emulate.c"
#elif defined(CONFIG_ARM64)
#ifdef PS_USE_VENEERS
#include "arm64/veneers.h"
#endif
#include "arm64/decode.c"
#include "arm64/emulate.c"
#elif defined(CONFIG_ARM)
#include "arm/decode.c"
#endif
