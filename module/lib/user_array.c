// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>
#include <linux/kernel.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "probestat.h"
#include "user_array.h"

#define ELEMENTS_PER_COPY 256

/* As copy_struct_from_user(), without its inline code. */
noinline int ps_copy_user_struct(void *to, size_t size, const void __user *from, size_t user_size)
{
	return copy_struct_from_user(to, size, from, user_size);
}

/*
 * Returns a copy of @array with elements of @size bytes, for kvfree(), or an ERR_PTR().  Fails with
 * -ENOSPC if it has more than @max_count elements.
 */
void *ps_copy_user_array(const struct probestat_array *array, size_t size, u32 max_count)
{
	const u8 __user *from = u64_to_user_ptr(array->address);
	u8 *copy, last;
	u32 i, count;
	int err;

	if (array->count > max_count)
		return ERR_PTR(-ENOSPC);
	if (array->count && (array->stride < size || array->stride > PAGE_SIZE))
		return ERR_PTR(-EINVAL);
	/* Probe the last byte first, so that a bad count causes no large allocation. */
	if (array->count &&
	    copy_from_user(&last, from + (size_t)array->count * array->stride - 1, 1))
		return ERR_PTR(-EFAULT);
	copy = kvmalloc_array(array->count, size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!copy)
		return ERR_PTR(-ENOMEM);

	for (i = 0; i < array->count; i += count, from += count * array->stride) {
		/* Elements of this very size have no tail to check, so one copy takes many. */
		count = array->stride == size ? min_t(u32, array->count - i, ELEMENTS_PER_COPY) : 1;
		err = ps_copy_user_struct(copy + i * size, count * size, from,
					  count * array->stride);
		if (err) {
			kvfree(copy);
			return ERR_PTR(err);
		}
		cond_resched();
	}
	return copy;
}

/* Sets the CPUs of @array in @bitmap, which has nr_cpu_ids bits.  Returns 0 or -errno. */
int ps_copy_user_cpus(unsigned long *bitmap, const struct probestat_array *array)
{
	u32 *cpus = ps_copy_user_array(array, sizeof(*cpus), U16_MAX), i;

	if (IS_ERR(cpus))
		return PTR_ERR(cpus);
	for (i = 0; i < array->count && cpus[i] < nr_cpu_ids && cpu_possible(cpus[i]); i++)
		__set_bit(cpus[i], bitmap);
	kvfree(cpus);
	return i < array->count ? -ENODEV : 0;
}
