// SPDX-License-Identifier: GPL-2.0
/* The names of --kernel, against a table that has each kind of symbol. */
#include "lib/format.h"
#include "runtime/kernel/registers.h"
#include "runtime/kernel/sites.h"
#include "tap.h"

static const char table[] = "ffffffff81000000 T _stext\n"
			    "ffffffff81000ff0 T __pfx_vfs_read\n"
			    "ffffffff81000ff0 T __cfi_vfs_read\n"
			    "ffffffff81001000 T vfs_read\n"
			    "ffffffff81002000 t vfs_read.cold\n"
			    "ffffffff81003000 t vfs_open.part.0\n"
			    "ffffffff81004000 t lookup.isra.0\n"
			    "ffffffff81005000 t show\n"
			    "ffffffff81006000 t show\n"
			    "ffffffff81007000 T get_context_start\n"
			    "ffffffff81007000 T get_alias\n"
			    "ffffffff81008000 T __sched_text_start\n"
			    "ffffffff82000000 D vfs_data\n"
			    "ffffffffc0002000 t snd_open\t[snd_pcm]\n"
			    "ffffffffc0001000 t show\t[ext4]\n"
			    "ffffffffc0001800 t split\t[ext4]\n"
			    "ffffffffc0001900 t split.constprop.0\t[ext4]\n";
static kernel_symbol_vec symbols;

static void check_labels(const char *text, const char *expected, const char *name)
{
	struct kernel_functions found = kernel_functions_find(&symbols, text);
	__autofree char *labels = xstrdup("");

	vec_for_each(function, &found)
		append_format(&labels, " ", "%s", function->label);
	is_str(labels, expected, "%s", name);
	kernel_functions_free(&found);
}

static void check_labels_resolve(void)
{
	struct kernel_functions all = kernel_functions_find(&symbols, "*");
	size_t count = 0;

	vec_for_each(function, &all) {
		struct kernel_functions found = kernel_functions_find(&symbols, function->label);

		count += found.nr && found.items->symbol == function->symbol;
		kernel_functions_free(&found);
	}
	is(count, 11, "the label of each function selects that function");
	kernel_functions_free(&all);
}

static struct probestat_program fetch_nothing(void *, const struct kernel_function *)
{
	return (struct probestat_program){};
}

static void check_sites(void)
{
	static const char *const texts[] = { "get_*", "vfs_read", "get_a*", "get_alias%entry" };
	static struct plan plan;
	const struct plan_file *file;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		struct kernel_functions found = kernel_functions_find(&symbols, texts[i]);

		plan_add_kernel_functions(&plan, &found, false, fetch_nothing, NULL);
		kernel_functions_free(&found);
	}
	file = plan_find_kernel_functions(&plan);
	is(plan.probes.nr, 3, "aliases, and a function that two globs match, have one row");
	check(file->sites.nr == 2 && file->sites.items[0].nr_actions == 2 &&
		      file->actions.items[1].probe == 2 && file->actions.items[2].probe == 1,
	      "the probes of one address share a site");
}

static void die_missing(void *text)
{
	die_missing_kernel_function(&symbols, text);
}

static void check_error(const char *text, const char *expected, const char *name)
{
	check(!try_call(die_missing, (void *)text) && strstr(die_message, expected), "%s", name);
}

static void check_caller(u64 address, const char *expected, const char *name)
{
	__autofree char *text = kallsyms_format_caller(&symbols, PROBESTAT_CALLER_KERNEL |
									 (address & ~0ULL >> 16));

	is_str(text, expected, "%s", name);
}

static void check_clone_arguments(void)
{
	struct scanner scanner = { .whole = "$arg1", .at = "$arg1" };
	struct expr *expr = expr_parse(&scanner, false);
	struct register_fetch fetch;

	check(!compile_register_fetch(expr, "lookup.isra.0", &fetch) && !fetch.count,
	      "$arg1 has no value in a clone, whose signature may differ");
	check(!compile_register_fetch(expr, "lookup.llvm.12", &fetch) && fetch.count,
	      "$arg1 has a value in a function that LLVM has only renamed");
	expr_free(expr);
}

int main(void)
{
	FILE *file = fmemopen((void *)table, strlen(table), "r");

	kallsyms_parse(&symbols, file);
	fclose(file);
	check_labels("*vfs_*", "vfs_open.part.0 vfs_read",
		     "a glob skips padding, type hashes, cold parts and data");
	check_labels("_*", "", "a glob skips the bounds of sections");
	check_labels("lookup", "lookup", "a name finds its only clone");
	check_labels("vfs_open", "vfs_open.part.0", "a part keeps its own name");
	check_labels("split", "split split.constprop.0", "each copy has its own row");
	check_labels("show%entry", "show@ext4%entry show@vmlinux#1%entry show@vmlinux#2%entry",
		     "namesakes are labelled by module and number");
	check_labels("s*@snd-pcm", "snd_open", "a module can be spelt with a hyphen");
	check_labels_resolve();
	check_sites();
	check_error("vfs_raed", "did you mean vfs_read", "a misspelt name gets a suggestion");
	check_error("vfs_read.cold", "not the entry", "a cold part is refused by name");
	check_error("snd_open@ext4", "snd_pcm has one", "a wrong module gets the right one");
	check_error("show@ext4#0", "NAME[@MODULE[#N]]", "a malformed name gets the syntax");
	check_caller(0xffffffff8100101c, "vfs_read+0x1c", "a caller is a function and an offset");
	check_caller(0xffffffffc0002010, "snd_open@snd_pcm+0x10", "a caller has its module");
	check_caller(0xffffffffc0100000, "0xffffffffc0100000", "a caller without a symbol is raw");
	check_clone_arguments();
	return finish();
}
