/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/probestat: open() creates a session, and ioctl(), read() and poll() operate on it. */
#ifndef PROBESTAT_INTERFACE_DEVICE_H
#define PROBESTAT_INTERFACE_DEVICE_H

#include <linux/miscdevice.h>

extern struct miscdevice ps_device;

#endif
