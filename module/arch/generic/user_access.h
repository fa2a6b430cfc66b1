/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Loads and stores of 1, 2, 4 or 8 bytes of user memory in a single access, as atomic as the
 * emulated instruction's.  They return false instead of handling a page fault.  The CPU then
 * executes the instruction, so the fault has the program's own address, signal and accounting.
 */
#ifndef PROBESTAT_ARCH_GENERIC_USER_ACCESS_H
#define PROBESTAT_ARCH_GENERIC_USER_ACCESS_H

#include <linux/uaccess.h>

static __always_inline bool ps_user_load(unsigned long address, unsigned int size, u64 *value)
{
	const void __user *from = (const void __user *)address;
	bool done = false;
	u64 loaded = 0;

	pagefault_disable();
	if (!user_access_begin(from, size))
		goto enable;
	if (size == 8)
		unsafe_get_user(loaded, (const u64 __user *)from, end);
	else if (size == 4)
		unsafe_get_user(loaded, (const u32 __user *)from, end);
	else if (size == 2)
		unsafe_get_user(loaded, (const u16 __user *)from, end);
	else
		unsafe_get_user(loaded, (const u8 __user *)from, end);
	done = true;
end:
	user_access_end();
enable:
	pagefault_enable();
	*value = loaded;
	return done;
}

static __always_inline bool ps_user_store(unsigned long address, unsigned int size, u64 value)
{
	void __user *to = (void __user *)address;
	bool done = false;

	pagefault_disable();
	if (!user_access_begin(to, size))
		goto enable;
	if (size == 8)
		unsafe_put_user(value, (u64 __user *)to, end);
	else if (size == 4)
		unsafe_put_user((u32)value, (u32 __user *)to, end);
	else if (size == 2)
		unsafe_put_user((u16)value, (u16 __user *)to, end);
	else
		unsafe_put_user((u8)value, (u8 __user *)to, end);
	done = true;
end:
	user_access_end();
enable:
	pagefault_enable();
	return done;
}

#endif
