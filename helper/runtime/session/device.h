/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "lib/util.h"

/*
 * Opens /dev/probestat and checks its ABI.  On failure returns -1, and sets *@error_message to the
 * cause and the remedy, for the caller to free.
 */
int device_try_open(char **error_message);
/* As device_try_open(), but dies on failure. */
int device_open(void);

/* Stores @size in the first field of @argument, and calls ioctl().  Returns 0 or an errno. */
int device_ioctl(int fd, unsigned int request, void *argument, u32 size);
