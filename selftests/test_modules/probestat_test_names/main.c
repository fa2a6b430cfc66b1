// SPDX-License-Identifier: GPL-2.0
/* Functions for --kernel to name.  Writing N to the parameter "run" calls them in N rounds. */
#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/module.h>

#include "other.h"

struct names_request {
	const char *label;
	int size;
};

static int names_total;

static __probed void names_duplicate(int amount)
{
	WRITE_ONCE(names_total, names_total + amount);
}

static __always_inline void names_inlined(void)
{
	WRITE_ONCE(names_total, 100);
}

static __probed void names_forbidden(void)
{
	names_inlined();
}

NOKPROBE_SYMBOL(names_forbidden);

static __probed int names_scale(const struct names_request *request, int factor)
{
	return request->size * factor;
}

static __probed void names_sleep(void)
{
	msleep(20);
}

static int run_rounds(const char *text, const struct kernel_param *parameter)
{
	int count, err = kstrtoint(text, 0, &count);
	int i;

	for (i = 1; !err && i <= count; i++) {
		struct names_request request = { .label = "round", .size = i };

		names_forbidden();
		names_scale(&request, -3);
		names_duplicate(1);
		names_call_other_file();
		names_sleep();
	}
	return err;
}

static const struct kernel_param_ops run_ops = { .set = run_rounds };
module_param_cb(run, &run_ops, NULL, 0200);

MODULE_DESCRIPTION("Functions for the tests of probestat --kernel");
MODULE_LICENSE("GPL");
